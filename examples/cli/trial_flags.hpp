#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <pairrank/io/trials.hpp>
#include <pairrank/roc/curve.hpp>

#include "command.hpp"

namespace pairrank::cli {

/// The flags that say how to read a file of scored trials.
struct TrialFlags {
  std::string format, trials, group, score_column, subset;
  bool skip_failed = false;
  // A command that reads embeddings too has these flags already, and copies their values here.
  char decimal = 0;
  TableHeader header = TableHeader::detect;

  void declare(Flags& flags, const std::string& heading = "Options");
  void declare_decimal_and_header(Flags& flags);

  [[nodiscard]] TrialFormat parsed_format() const;
  [[nodiscard]] TrialFileOptions options() const;

  /// For a search, which needs the probes. The scores come back negated if they are `distances`.
  [[nodiscard]] Trials read(const std::string& path, bool distances, Findings& findings) const;
};

/// One set of scores, in a file of trials or in a list for each class.
struct ScoreFiles {
  std::string path, genuine, impostor;

  [[nodiscard]] bool given() const { return !path.empty() || !genuine.empty(); }
  [[nodiscard]] std::string name() const { return path.empty() ? genuine + " and " + impostor : path; }
};

/// The scores come back negated if they are `distances`. With `histogram`, the impostors are in PyEER's histogram.
class ScoreSet {
 public:
  ScoreSet(const ScoreFiles& files, const TrialFlags& flags, bool distances, bool histogram);
  explicit ScoreSet(Trials trials);

  /// Of two lists, it holds only the failures and the inputs.
  [[nodiscard]] const Trials& trials() const { return trials_; }
  [[nodiscard]] const std::vector<double>& impostor() const { return impostor_; }
  [[nodiscard]] RocCurve curve() const;

 private:
  void read_lists(const ScoreFiles& files, const TrialFlags& flags, bool histogram);

  Trials trials_;
  std::vector<double> genuine_, impostor_;
  std::vector<std::int64_t> impostor_counts_;
};

}  // namespace pairrank::cli
