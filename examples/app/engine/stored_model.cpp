#include <memory>
#include <variant>

#include <pairrank/backends/counted_plda.hpp>
#include <pairrank/io/models/similarity_file.hpp>
#include <pairrank/matcher/drift.hpp>

#include "app/engine/measuring.hpp"
#include "app/engine/stored_model.hpp"

namespace pairrank::app {
namespace {

/// Gives `otherwise` for a model that is no embedding.
template <class Result>
Result of_embedding(const LoadedModel& model, const auto& call, Result otherwise) {
  const AnySimilarity& any = model.stored->model;
  if (const auto* const narrow = std::get_if<EmbeddingSimilarity<Network<float>>>(&any)) return call(*narrow);
  if (const auto* const wide = std::get_if<EmbeddingSimilarity<Network<double>>>(&any)) return call(*wide);
  return otherwise;
}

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
  return of_embedding(model, [](const auto& embedding) { return embedding.lengths().has_value(); }, false);
}

std::optional<CountedScoring> counted_scoring(const LoadedModel& model) {
  const auto of_model = [](const auto& embedding) { return counted_scoring_of(embedding); };
  return of_embedding(model, of_model, std::optional<CountedScoring>());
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
