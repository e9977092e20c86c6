#pragma once
// Each identity's part in 1 - AUC: the impostors above its genuine pairs, and the genuine pairs under its impostors.

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/interval.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/count/edge_index.hpp>
#include <pairrank/roc/detail/count/genuine_by_part.hpp>
#include <pairrank/roc/detail/grouped_rows.hpp>
#include <pairrank/roc/detail/infer/jackknife.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank::detail {

/// For each identity, the sum over its genuine pairs of the share of impostors above them. A tie counts one half.
template <Real Score>
std::vector<double> genuine_losses(const GroupedRows& people, const CurveData& curve, const EdgeIndex<Score>& bins,
                                   const GenuineByPart<Score>& genuine) {
  std::vector<double> share_above(bins.bins() / 2);  // for each distinct genuine score, from the lowest up
  auto edge = share_above.rbegin();
  for_each_segment(curve, [&](const Vertex& before, const Vertex& after) {
    if (after.genuine > before.genuine) *edge++ = (before.impostor + after.impostor) / 2 / curve.impostor.total();
    return true;
  });
  const std::vector<Score>& scores = genuine.pairs().scores;
  std::vector<double> loss_of(scores.size());
  // A hole may lie over every edge, and is never read.
  share_above.push_back(0);
  bins.for_each_bin(scores, [&](Index pair, std::uint32_t bin) { loss_of[pair] = share_above[bin / 2]; });
  std::vector<double> losses(people.identities.size());
  genuine.pairs().for_each_run([&](const Run<Score>& run) {
    for (const double loss : std::span(loss_of).subspan(run.scores.data() - scores.data(), run.scores.size()))
      losses[genuine.identity_of(run)] += loss;
  });
  return losses;
}

/// For each identity, the sum over its impostor pairs of the share of genuine pairs under them.
inline std::vector<double> impostor_losses(const GroupedRows& people, const CurveData& curve,
                                           std::span<const std::int64_t> halves_lost) {
  std::vector<double> losses(people.identities.size());
  for (Index position = 0; position < people.listed.size(); ++position)
    losses[people.listed.identities[position]] += double(halves_lost[position]) / (2 * curve.genuine.total());
  return losses;
}

/// The loss 1 - AUC gets the limits of a rate. On real data a few people who are never recognised carry most of it, and
/// a sample that lacks them looks certain. So the upper limit has room for one more such person, whose pairs lose half,
/// among the `identities` that have genuine pairs.
inline Influence auc_influence(const Jackknife& genuine, const Jackknife& impostor, double identities,
                               double confidence) {
  const double loss = genuine.rate();
  if (!genuine.has_limits() || !impostor.has_limits() || loss <= 0 || loss >= 1) return {};
  std::vector<double> residuals = genuine.residuals();
  for (Index i = 0; i < std::ssize(residuals); ++i) residuals[i] += impostor.residuals()[i];
  const ResidualVariance variance = ResidualVariance::of(residuals);
  if (!variance.degrees_of_freedom) return {};
  const double size = loss * (1 - loss) / variance.value / squared(variance.widening(confidence));
  const Interval losses = clopper_pearson(loss, size, confidence);
  const double unseen_loss = 0.5 / identities;
  return {Interval{std::max(1 - losses.high - unseen_loss, 0.0), 1 - losses.low}, std::move(residuals)};
}

}  // namespace pairrank::detail
