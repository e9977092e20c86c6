#pragma once
// The job `classify`: learn to rank the labels of a table's rows, for a population that may differ from the table's.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/fit_status.hpp>
#include <pairrank/tables/fit_encoder.hpp>

#include "app/context.hpp"
#include "app/inputs/tables.hpp"
#include "app/present/document.hpp"
#include "app/ranking_quality.hpp"
#include "app/restriction.hpp"

namespace pairrank::app {

struct ClassifyRequest {
  std::string path{}, out{};
  char decimal = 0;
  std::string label{};                ///< The column to predict,
  std::vector<std::string> places{};  ///< or a column for each label, which holds its place, or one of whole rankings.
  TableEncoderOptions encoding{};
  Weighting weighting{};
  double validation_share = 0.2;  ///< The rows held out of a second fit, which is measured. 0 for none.

  std::string method = "ovo";        ///< Or "softmax".
  std::string learner = "logistic";  ///< Or "svm" or "mlp". An option that it would ignore is refused.
  Index steps = 1000;
  std::int64_t mebibytes = 256;  ///< The largest model to fit.
  std::uint64_t seed = 0;
  std::optional<double> l2{}, learning_rate{}, weight_decay{};
  std::optional<int> folds{};
  std::vector<Index> hidden{};
};

struct ClassifyResult {
  std::string out{}, method{}, learner{};
  Index rows = 0;
  Index features = 0;
  Index classes = 0;
  FitStatus status = FitStatus::converged;
  bool weighted = false;
  double effective_rows = 0;  ///< What the rows are worth under their weights.
  std::optional<RankingQuality> validation{};
  std::vector<InputRecord> inputs{};
  std::vector<Warning> warnings{};
};

/// The options that only some learners read.
std::vector<Restriction> restrictions(const ClassifyRequest& request);

ClassifyResult classify(const ClassifyRequest& request, const Context& context);

Document render(const ClassifyResult& result, const RenderOptions& options);

}  // namespace pairrank::app
