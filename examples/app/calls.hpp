#pragma once
// What Python can ask for and the program has no command for. Only the Python package compiles calls/.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <pairrank/backends/llr.hpp>
#include <pairrank/pairs/pair_weights.hpp>
#include <pairrank/roc/curve_counts.hpp>
#include <pairrank/roc/identification.hpp>
#include <pairrank/roc/sampling_intervals.hpp>
#include <pairrank/roc/search_intervals.hpp>

#include "app/checks/identities.hpp"
#include "app/inputs/sources.hpp"
#include "app/measurement.hpp"

namespace pairrank::app {

using OwnedRows = std::variant<RowMatrix<float>, RowMatrix<double>>;

/// Whole numbers count equal scores.
using ItemWeights = std::variant<std::monostate, std::span<const std::int64_t>, std::span<const double>>;

/// Either class may lack weights, and then each of its scores counts once.
struct ClassScores {
  ByClass<double> scores{};
  ItemWeights genuine_weights{}, impostor_weights{};
  ScoreReading reading{};
};

Measurement measure_classes(const ClassScores& classes, const Context& context);

struct PairScoresRequest {
  SamplesSource samples{};
  std::vector<RowPair> pairs{};  ///< With a gallery, the second of each is one of its rows.
};

struct PairScores {
  Eigen::VectorXd scores{};
  std::vector<Warning> warnings{};
};

PairScores score_listed_pairs(const PairScoresRequest& request, const Context& context);

struct TemplatesRequest {
  RowsInMemory rows{};  ///< With their `templates`, and any `media`.
  Reading reading{};
  std::optional<std::span<const double>> weights{};
  bool unit_length = false;
};

struct Templates {
  OwnedRows rows{};
  std::vector<std::string> names{};  ///< In ascending order.
  std::vector<int> pooled_into{};    ///< Each given row's place among them.
};

Templates pool_into_templates(const TemplatesRequest& request, const Context& context);

struct FoldsRequest {
  std::span<const double> scores{}, is_genuine{}, folds{};
};

FoldAccuracy judge_folds(const FoldsRequest& request, const Context& context);

struct RememberedBatches;

/// Where a loss keeps so many `rows` of its recent batches. Copies share them.
struct LossMemory {
  explicit LossMemory(Index most_rows);

  Index rows;
  std::shared_ptr<RememberedBatches> batches;
};

/// What is not given is as in `ProcLoss`.
struct LossRequest {
  RowsInMemory batch{};
  Reading reading{};
  std::optional<std::span<const double>> weights{};
  std::optional<WeightsOf> weights_of{};
  std::optional<double> fpr{}, max_fpr{}, smoothing{};
  std::string comparison = "cosine";
  std::optional<LossMemory> memory{};
};

struct Loss {
  double value = 0;
  OwnedRows gradient{};
  std::vector<Warning> warnings{};
};

/// A training loop must outlive a bad batch. One that is not finite gives NaN, as any other loss does, and one without
/// genuine or impostor pairs gives 0.
Loss proc_loss(const LossRequest& request, const Context& context);

struct OpenedModel {
  LoadedModel model{};
  std::vector<Warning> warnings{};  ///< About its threshold.
};

OpenedModel open_model(const ModelFile& file, const Context& context);
void save_loaded_model(const LoadedModel& model, const std::string& path);

LlrModel open_llr(const std::string& path);
void save_llr(const LlrModel& model, const std::string& path);

// Options that Python gives by name.
IdentityWeighting identity_weighting_named(const std::string& name);
WeightsOf weights_of_named(const std::string& name);

/// The method of `learn` that one of the library's `Backend` names stands for.
std::string method_of_backend(const std::string& backend);

/// About the `point` that was read at a target rate.
std::vector<Warning> doubts_at(const RocCurve& curve, const OperatingPoint& point, double fpr);
std::vector<Warning> doubts_at(const Identification& found, const OpenSetPoint& point, double fpir);

}  // namespace pairrank::app
