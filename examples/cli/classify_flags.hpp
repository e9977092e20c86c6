#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/io/models/table_classifier_fit.hpp>

#include "command.hpp"

namespace pairrank::cli {

/// Which label ranker to fit.
class RankerFlags {
 public:
  std::string method = "ovo";
  std::string learner = "logistic";

  void declare(Flags& flags, TableClassifierOptions& options);

  /// Refuses a flag that the learner would ignore, and completes `options`.
  void settle(const Context& context, TableClassifierOptions& options);

 private:
  LogisticLearner logistic_;
  MlpLearner mlp_;
  Index steps_ = 1000;
  std::int64_t mebibytes_ = 256;
  RestrictedFlags restricted_;
};

struct RowWeights {
  std::vector<double> values{};
  std::vector<InputRecord> inputs{};  ///< The file of shares, if one was read.
};

/// How the target population differs from a table's rows.
struct WeightingFlags {
  std::string target, stratum, weight;
  std::optional<double> ceiling;

  void declare(Flags& flags);

  [[nodiscard]] bool given() const { return !target.empty() || !weight.empty(); }

  /// One for each row. `label` is the column of classes, if the rows have classes.
  [[nodiscard]] RowWeights weights(const Table& table, const std::string& label, Findings& findings) const;

 private:
  [[nodiscard]] std::vector<double> from_shares(const Table& table, const std::string& label,
                                                std::vector<InputRecord>& inputs) const;
};

}  // namespace pairrank::cli
