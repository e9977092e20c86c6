#include <memory>
#include <variant>

#include <pairrank/backends/counted_plda.hpp>
#include <pairrank/io/models/similarity_file.hpp>
#include <pairrank/matcher/drift.hpp>

#include "app/engine/measuring.hpp"
#include "app/engine/stored_model.hpp"

namespace pairrank::app {
namespace {

std::optional<CountedScoring> counted_scoring_of(const auto& /*no_embedding*/) { return std::nullopt; }

template <Real Scalar>
std::optional<CountedScoring> counted_scoring_of(const EmbeddingSimilarity<Network<Scalar>>& model) {
  const auto& norm = model.cohort_norm();
  if (!model.plda() || (norm && norm->kind() != ScoreNorm::s)) return std::nullopt;
  const auto counted = std::make_shared<const CountedPlda<Scalar>>(model);
  const auto points = [counted](const StoredMatrix& rows) -> StoredMatrix {
    return SharedRows(counted->points(in_double(rows)));
  };
  const auto templates = [counted](const StoredMatrix& means, std::span<const Index> counts) -> StoredMatrix {
    return SharedRows(counted->templates(in_double(means), counts));
  };
  return CountedScoring{Matcher(*counted), points, templates};
}

}  // namespace

LoadedModel load_model(const ModelFile& file) {
  return {file.path, std::make_shared<const StoredSimilarity>(load_similarity(file.path))};
}

Matcher matcher_of(const LoadedModel& model) { return Matcher(model.stored->model); }

bool guards_lengths(const LoadedModel& model) {
  return std::visit([](const auto& similarity) { return similarity.lengths().has_value(); }, model.stored->model);
}

std::optional<CountedScoring> counted_scoring(const LoadedModel& model) {
  return std::visit([](const auto& similarity) { return counted_scoring_of(similarity); }, model.stored->model);
}

DriftCheck drift_of(const StoredMatrix& rows, const LoadedModel& model, int threads) {
  const auto& calibration = model.stored->calibration;
  if (!calibration || !calibration->drift) return {};
  const Matcher matcher = matcher_of(model);
  const auto check = [&](const auto& matrix) { return check_drift(matrix, matcher, *calibration->drift, threads); };
  const Drift drift = std::visit(check, rows);
  if (!drift.detected) return {false};
  return {true, {drift_warning(drift)}};
}

std::optional<SavedThreshold> saved_threshold(const LoadedModel& model) {
  const std::optional<CalibratedThreshold>& saved = model.stored->calibration;
  return saved ? std::optional(SavedThreshold{saved->threshold, saved->fpr}) : std::nullopt;
}

std::optional<Comparison> plain_comparison(const LoadedModel& model) {
  const auto of = [](const auto& similarity) -> std::optional<Comparison> {
    if constexpr (requires { similarity.crowding(); })
      if (!similarity.crowding() && !similarity.cohort_norm() && !similarity.plda()) return similarity.comparison();
    return std::nullopt;
  };
  return std::visit(of, model.stored->model);
}

}  // namespace pairrank::app
