#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <pairrank/pairs/pair_samplers.hpp>
#include <pairrank/roc/cap_rows.hpp>

#include "app/append.hpp"
#include "app/engine/measuring.hpp"
#include "app/engine/pair_lists.hpp"

namespace pairrank::app {
namespace {

std::vector<int> identities_at(const Samples& samples, const std::vector<Index>& rows) {
  std::vector<int> identities;
  identities.reserve(rows.size());
  for (const Index row : rows) identities.push_back(samples.identities[row]);
  return identities;
}

}  // namespace

std::vector<Index> rows_in_use(const Samples& samples, Index cap, std::uint64_t seed) {
  if (cap > 0) return cap_rows_per_identity(samples.identities, cap, seed);
  std::vector<Index> rows(samples.rows.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

double impostor_pairs_of(const Samples& samples, const std::vector<Index>& rows) {
  const auto among = [](const std::vector<int>& identities) { return double(ImpostorPairSampler(identities).size()); };
  if (!samples.gallery) return among(identities_at(samples, rows));
  std::vector<int> both = samples.identities;
  append(both, samples.gallery_identities);
  return among(both) - among(samples.identities) - among(samples.gallery_identities);
}

RocCurve curve_of_random_pairs(const Samples& samples, const std::vector<Index>& rows, std::uint64_t seed,
                               int threads) {
  constexpr Index kDraws = 200'000;  // enough for a smooth histogram, and scored in a moment
  const std::vector<int> identities = identities_at(samples, rows);
  std::vector<RowPair> pairs = GenuinePairSampler(identities).draw(kDraws, seed, 0);
  append(pairs, ImpostorPairSampler(identities).draw(kDraws, seed, 1));
  for (RowPair& pair : pairs) pair = {rows[pair.first], rows[pair.second]};
  const Eigen::VectorXd scores = score_pairs(samples, pairs, {.threads = threads});
  return curve_of_scores({{scores.data(), kDraws}, {scores.data() + kDraws, kDraws}});
}

bool has_both_labels(const PairList& list) {
  const auto genuine = std::count(list.genuine.begin(), list.genuine.end(), true);
  return genuine > 0 && genuine < std::ssize(list.genuine);
}

RocCurve curve_of_list(const PairList& list, const Eigen::VectorXd& scores) {
  std::vector<double> genuine;
  std::vector<double> impostor;
  impostor.reserve(scores.size());
  for (Index k = 0; k < scores.size(); ++k) (list.genuine[k] ? genuine : impostor).push_back(scores[k]);
  return curve_of_scores({genuine, impostor});
}

std::optional<FoldAccuracy> accuracy_over_folds(const PairList& list, const Eigen::VectorXd& scores) {
  if (std::none_of(list.folds.begin(), list.folds.end(), [](int fold) { return fold > 0; })) return std::nullopt;
  return fold_accuracy(scores, list.genuine, list.folds);
}

std::vector<GuardedThreshold> independent_guards(std::span<const double> impostor, const RocCurve& curve,
                                                 const ReportedPoints& points) {
  std::vector<GuardedThreshold> guards;
  for (const double target : points.rates) {
    GuardedThreshold guard = neyman_pearson_threshold(impostor, target, {points.confidence});
    if (guard.threshold) guard.tpr = curve.at_threshold(*guard.threshold).tpr;
    guards.push_back(std::move(guard));
  }
  return guards;
}

TrialGroups groups_at(const Trials& trials, std::optional<double> threshold) {
  if (threshold) return errors_by_group(trials.scores, trials.genuine, trials.groups, *threshold);
  // Not even a threshold of infinity rejects an infinite score, so finite scores stand in.
  const std::vector<double> finite_scores(trials.scores.size(), 0.0);
  return errors_by_group(finite_scores, trials.genuine, trials.groups, HUGE_VAL);
}

}  // namespace pairrank::app
