#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/progress.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/pairs/pair_samplers.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/ustat/detail/pair_pass.hpp>
#include <pairrank/ustat/detail/sampled_pass.hpp>
#include <pairrank/ustat/estimate.hpp>
#include <pairrank/ustat/row_kernels.hpp>

namespace pairrank {

struct RiskOptions {
  std::optional<std::int64_t> impostor_pairs{};  ///< B, drawn uniformly with replacement; none for all.
  std::uint64_t seed = 0;
  int threads = 0;  ///< 0 for one on each core. The result does not depend on it.
  ProgressCallback progress{};
};

/// The thesis's R+ and R-. The standard errors are for rows drawn independently from a fixed set of identities; they
/// leave out the variation from one set of identities to another.
struct SimilarityRisks {
  UStatistic genuine{};   ///< The mean similarity of pairs of one identity.
  UStatistic impostor{};  ///< The mean similarity of the other pairs.
};

namespace detail {

inline constexpr std::string_view kRisksName = "similarity_risks";

template <PairKind Kind>
DrawRows pair_draws(const PairSampler<Kind>& sampler, std::uint64_t seed) {
  return [&sampler, seed](std::uint64_t first, std::span<Index> rows) {
    const std::size_t count = rows.size() / 2;
    for (std::size_t i = 0; i < count; ++i) {
      const RowPair pair = sampler.draw_at(first + i, seed);
      rows[i] = pair.first;
      rows[count + i] = pair.second;
    }
  };
}

template <Real Score>
UStatistic mean_over_set(const Scorer<Score>& scorer, const PairSet& set, double centre, const Walk& walk) {
  const Index rows = std::ssize(set.row_ids);
  const PairSums sums = sum_region(set.regions[0], rows, scorer.shape().block, walk, [&](const Block& block, int) {
    return sum_block(block, along_rows(tile_terms(scorer, set, block, std::identity()), block, {}), centre);
  });
  if (!std::isfinite(sums.sum))
    reject(kRisksName, "the similarity is infinite on some pair, or its sum overflows",
           cure("pass one with a finite mean"));
  const auto pairs = double(set.pairs());
  const double shift = sums.sum / pairs;
  // Each row meets one span of later columns, so counting the earlier rows that meet it takes one running sum.
  std::vector<double> pairs_of_row(rows + 1);
  for (const Span span : set.regions[0].columns) {
    pairs_of_row[span.begin] += 1;
    pairs_of_row[span.end] -= 1;
  }
  std::partial_sum(pairs_of_row.begin(), pairs_of_row.end(), pairs_of_row.begin());
  std::vector<double> row_sums = sums.on_both_sides();
  for (Index row = 0; row < rows; ++row)
    row_sums[row] -= shift * (pairs_of_row[row] + double(set.regions[0].columns[row].size()));
  return infer_from_some_pairs(TupleMoments{centre, pairs, sums.sum}.mean(), pairs, row_sums,
                               sums.squares - shift * sums.sum);
}

/// The components are those of the complete mean's kernel, (h - value) 1{impostor} / share, as the draws estimate them.
inline UStatistic mean_over_draws(const ErasedKernel& kernel, std::span<const int> codes, std::int64_t draws,
                                  std::uint64_t seed, const Walk& walk) {
  const ImpostorPairSampler sampler(codes);
  const auto rows = double(codes.size());
  const auto pairs = double(sampler.size());
  std::vector<double> sizes(std::ranges::max(codes) + 1);
  for (const int code : codes) ++sizes[code];
  double overlapping = 0;  // ordered pairs of impostor pairs that share a row, a pair with itself included
  for (const double size : sizes) overlapping += size * (rows - size) * (rows - size);
  const DrawRows draw = pair_draws(sampler, seed);
  const TupleMoments moments =
      drawn_moments(kernel, draw, draws, kernel.typical_value(draw, draws), std::array{2 * pairs / overlapping}, walk);
  Covariances seen = moments.about(moments.mean());
  const double spread = seen.total;
  const double share = pairs / count_tuples(kernel.shapes);
  seen.total /= share;
  if (seen.shared[0]) *seen.shared[0] *= (overlapping - 2 * pairs) / (rows * (rows - 1) * (rows - 2) * share * share);
  const VarianceWeights complete = complete_weights(kernel.shapes);
  UStatistic estimate = infer(moments.mean(), moments.count, kernel.shapes, seen, complete);
  if (draws == 1 || !estimate.standard_error)
    return make_estimate(estimate.value, estimate.tuples, kernel.shapes, {}, {});
  estimate.standard_error = std::hypot(*estimate.standard_error, std::sqrt(std::max(spread, 0.0) / double(draws - 1)));
  return estimate;
}

template <Real Score>
SimilarityRisks measure_risks(const Scorer<Score>& scorer, std::span<const int> codes, const RiskOptions& options) {
  const LabelledPairs pairs = pairs_within(RowsByIdentity(codes));
  if (pairs.genuine.pairs() == 0)
    reject(kRisksName, "there are no genuine pairs", cure("pass two rows of one identity"));
  if (pairs.impostor.pairs() == 0)
    reject(kRisksName, "there are no impostor pairs", cure("pass rows of two identities"));
  ThreadTeam team(kRisksName, options.threads);
  const Walk walk{team, options.progress};
  const ErasedKernel kernel{kRisksName, {{std::ssize(codes), 2}}, [&](const Index* rows, Index count, double* values) {
                              score_tuples(scorer, rows, count, values);
                            }};
  const auto typical = [&](const auto& sampler) {
    return kernel.typical_value(pair_draws(sampler, 0), sampler.size());
  };
  return {
      mean_over_set(scorer, pairs.genuine, typical(GenuinePairSampler(codes)), walk.named("genuine pairs")),
      options.impostor_pairs
          ? mean_over_draws(kernel, codes, *options.impostor_pairs, options.seed, walk.named("impostor pairs"))
          : mean_over_set(scorer, pairs.impostor, typical(ImpostorPairSampler(codes)), walk.named("impostor pairs"))};
}

}  // namespace detail

/// The mean of a similarity over all genuine pairs, and over all or B random impostor pairs, in O(n) memory.
/// @throws std::invalid_argument if either kind of pair is missing, B is under 1, or the similarity is not finite.
template <Sample X, LabelRange Identities, Similarity<X> S>
[[nodiscard]] SimilarityRisks similarity_risks(const X& embeddings, const Identities& identities, const S& similarity,
                                               const RiskOptions& options = {}) {
  detail::check_length(detail::kRisksName, "identities", Index(std::size(identities)), "embeddings",
                       detail::item_count(embeddings));
  if (options.impostor_pairs) detail::check_at_least(detail::kRisksName, "impostor_pairs", *options.impostor_pairs, 1);
  const std::vector<int> codes = encode_labels(identities).codes;
  return detail::with_scorer(detail::kRisksName, embeddings, similarity,
                             [&](const auto& scorer) { return detail::measure_risks(scorer, codes, options); });
}

}  // namespace pairrank
