// The calls that make scores, or read them.

#include <algorithm>
#include <cmath>
#include <set>

#include "app/calls.hpp"
#include "app/checks/choices.hpp"
#include "app/checks/labels.hpp"
#include "app/engine/measuring.hpp"
#include "app/inputs/rows.hpp"
#include "app/present/figures.hpp"
#include "app/scores.hpp"

namespace pairrank::app {
namespace {

template <class Weight>
std::vector<Weight> weights_or_ones(const ItemWeights& weights, std::size_t scores) {
  if (const auto* const counts = std::get_if<std::span<const std::int64_t>>(&weights))
    return {counts->begin(), counts->end()};
  if (const auto* const shares = std::get_if<std::span<const double>>(&weights))
    return {shares->begin(), shares->end()};
  return std::vector<Weight>(scores, 1);
}

template <class Weight>
Measurement measure_weighted(const ClassScores& classes, const Context& context) {
  const auto genuine = weights_or_ones<Weight>(classes.genuine_weights, classes.scores.genuine.size());
  const auto impostor = weights_or_ones<Weight>(classes.impostor_weights, classes.scores.impostor.size());
  return scores(
      {.scores = ScoresInMemory{classes.scores, ByClass<Weight>{genuine, impostor}}, .reading = classes.reading},
      context);
}

}  // namespace

Measurement measure_classes(const ClassScores& classes, const Context& context) {
  const auto either_has = [&]<class Weight>(Weight /*kind*/) {
    return std::holds_alternative<std::span<const Weight>>(classes.genuine_weights) ||
           std::holds_alternative<std::span<const Weight>>(classes.impostor_weights);
  };
  if (either_has(double())) return measure_weighted<double>(classes, context);
  if (either_has(std::int64_t())) return measure_weighted<std::int64_t>(classes, context);
  return scores({.scores = ScoresInMemory{classes.scores}, .reading = classes.reading}, context);
}

PairScores score_listed_pairs(const PairScoresRequest& request, const Context& context) {
  const Samples samples = read_samples(request.samples, {.labelled = false});
  return {score_pairs(samples, request.pairs, {.threads = context.threads, .progress = context.progress}),
          samples.warnings};
}

Templates pool_into_templates(const TemplatesRequest& request, const Context& /*context*/) {
  RowsInMemory given{request.rows.name, read_rows(request.rows, request.reading, {.labelled = false})};
  Embeddings& data = given.data;
  const LabelSpelling spelling = spelling_named(request.reading.spelling);
  unify_labels({&data.templates}, "templates", spelling);
  unify_labels({&data.media}, "media", spelling);
  if (request.weights) {
    check_label_count("weights", request.weights->size(), data.rows());
    data.weights.assign(request.weights->begin(), request.weights->end());
  }
  const auto owned = []<class Value>(const SharedRows<Value>& rows) { return OwnedRows(RowMatrix<Value>(rows)); };
  const std::set<std::string> names(data.templates.begin(), data.templates.end());
  return {std::visit(owned, pool_rows(given, request.unit_length).vectors),
          {names.begin(), names.end()},
          identity_codes(data.templates)};
}

FoldAccuracy judge_folds(const FoldsRequest& request, const Context& /*context*/) {
  const auto missing = std::ranges::find_if(request.folds, [](double fold) { return std::isnan(fold); });
  if (missing != request.folds.end()) refuse_missing_label("folds", missing - request.folds.begin());
  const std::set<double> distinct(request.folds.begin(), request.folds.end());
  const std::vector<double> ascending(distinct.begin(), distinct.end());
  std::vector<int> places;
  places.reserve(request.folds.size());
  for (const double fold : request.folds)
    places.push_back(int(std::ranges::lower_bound(ascending, fold) - ascending.begin()));
  return fold_accuracy(request.scores, request.is_genuine, places);
}

IdentityWeighting identity_weighting_named(const std::string& name) {
  return IdentityWeighting(choice_among({"never", "where_few_dominate", "always"}, "identity_weighting", name));
}

WeightsOf weights_of_named(const std::string& name) {
  return choice_among({"rows", "people"}, "weights_of", name) == 0 ? WeightsOf::rows : WeightsOf::people;
}

std::vector<Warning> doubts_at(const RocCurve& curve, const OperatingPoint& point, double fpr) {
  if (!point.below_resolution || fpr == 0) return {};
  return {Warning(count_text(curve.impostor_pairs()), " impostor pairs cannot show an FPR of ", fpr,
                  ", so this is the TPR with no false accept")};
}

std::vector<Warning> doubts_at(const Identification& found, const OpenSetPoint& point, double fpir) {
  if (!point.below_resolution || fpir == 0) return {};
  return {Warning(count_text(found.non_mated_probes()), " probes without a mate cannot show an FPIR of ", fpir,
                  ", so this is the FNIR with no false alarm")};
}

}  // namespace pairrank::app
