#pragma once
// Each identity's part in 1 - AUC: the impostors above its genuine pairs, and the genuine pairs under its impostors.

#include <cmath>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/detail/beta.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/count/edge_index.hpp>
#include <pairrank/roc/detail/count/genuine_by_part.hpp>
#include <pairrank/roc/detail/infer/jackknife.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>
#include <pairrank/roc/detail/population.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank::detail {

/// For each identity, the sum over its genuine pairs of the share of impostors above them. A tie counts one half.
template <Real Score>
std::vector<double> genuine_losses(const Population& people, const CurveData& curve, const EdgeIndex<Score>& bins,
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
inline std::vector<double> impostor_losses(const Population& people, const CurveData& curve,
                                           std::span<const std::int64_t> halves_lost) {
  std::vector<double> losses(people.identities.size());
  for (Index position = 0; position < people.cohort.size(); ++position)
    losses[people.cohort.identities[position]] += double(halves_lost[position]) / (2 * curve.genuine.total());
  return losses;
}

/// Limits on the logit scale, since a few hard identities carry the loss and skew it.
inline Influence auc_influence(const Jackknife& genuine, const Jackknife& impostor, double confidence) {
  const double loss = genuine.rate();
  if (!genuine.has_limits() || !impostor.has_limits() || loss <= 0 || loss >= 1) return {};
  std::vector<double> residuals = genuine.residuals();
  for (Index i = 0; i < std::ssize(residuals); ++i) residuals[i] += impostor.residuals()[i];
  const auto [variance, degrees_of_freedom] = ResidualVariance::of(residuals);
  if (!degrees_of_freedom) return {};
  const double centre = std::log((1 - loss) / loss);
  const double margin =
      student_quantile((1 + confidence) / 2, *degrees_of_freedom) * std::sqrt(variance) / (loss * (1 - loss));
  return {Interval{inverse_logit(centre - margin), inverse_logit(centre + margin)}, std::move(residuals)};
}

}  // namespace pairrank::detail
