#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/pairs/product.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/ustat/detail/bound_kernel.hpp>
#include <pairrank/ustat/detail/complete_pass.hpp>
#include <pairrank/ustat/estimate.hpp>
#include <pairrank/ustat/kernel.hpp>
#include <pairrank/ustat/row_kernels.hpp>

namespace pairrank {

namespace detail {

/// One of the three means that make up the MMD.
struct MmdTerm {
  double mean = 0;
  double spread = 0;  ///< The root of the mean square of h - centre.
  std::vector<double> block_totals;
  std::vector<double> row_effects;     ///< The mean of h - `mean` over each row's pairs.
  std::vector<double> column_effects;  ///< The same for the second sample, if there is one.
  std::optional<HoeffdingComponents> components;

  MmdTerm(const CompleteKernel& kernel, double centre, const Walk& walk, const BlockTotals& totals_of) {
    const Shapes& shapes = kernel.shapes;
    const double pairs = count_tuples(shapes);
    check_symmetric(kernel, pairs);
    const PairSums sums = sum_all_pairs(kernel, centre, {}, walk, totals_of);
    block_totals = sums.block_totals;
    spread = std::sqrt(sums.squares / pairs);
    const double shift = sums.sum / pairs;
    mean = centre + shift;
    Covariances seen{.total = sums.squares / pairs - shift * shift};
    const auto effects_of = [&](std::vector<double> totals, Index others) {
      for (double& total : totals) total = total / double(others) - shift;
      add_row_means(seen, shapes, totals);
      return totals;
    };
    if (shapes.size() == 1) {
      row_effects = effects_of(sums.on_both_sides(), shapes[0].rows - 1);
    } else {
      row_effects = effects_of(sums.rows, shapes[1].rows);
      column_effects = effects_of(sums.columns, shapes[0].rows);
    }
    components = raw_components(shapes, seen, complete_weights(shapes));
  }
};

/// Within the first sample, within the second, and across.
using MmdTerms = std::array<MmdTerm, 3>;

/// `totals_of` gets the numbers of the pooled rows, `xs` first, and all its values are about one centre.
template <Sample X, Sample Z, class Kernel>
MmdTerms mmd_terms(std::string_view function, const X& xs, const Z& zs, const Kernel& kernel, const RunOptions& options,
                   const BlockTotals& totals_of = {}) {
  static_assert(std::same_as<Kernel, AsGiven<Kernel>>, "pairrank: the kernel of an MMD must itself be symmetric");
  const Index count = item_count(xs);
  check_shapes(function, {{count, 2}, {item_count(zs), 2}});
  if constexpr (DenseExpression<X> && DenseExpression<Z>)
    if (!X::IsVectorAtCompileTime) check_same_width(function, xs.cols(), zs.cols());
  ThreadTeam team(function, options.threads);
  std::optional<double> centre;
  const auto term = [&](std::string_view stage, RowPair first, const auto&... parts) {
    const std::string name = concatenate(function, ", ", stage);
    const BoundKernel bound(kernel, parts...);
    const CompleteKernel complete = bound.complete(name);
    if (!centre || !totals_of) centre = complete.typical_value();
    const BlockTotals pooled = [&](const RowMatrix<double>& values, Index row, Index column) {
      return totals_of(values, first.first + row, first.second + column);
    };
    return MmdTerm(complete, *centre, {team, options.progress, stage}, totals_of ? pooled : BlockTotals());
  };
  return {term("pairs within xs", {0, 0}, with_degree<2>(xs)),
          term("pairs within zs", {count, count}, with_degree<2>(zs)),
          term("pairs across", {0, count}, with_degree<1>(xs), with_degree<1>(zs))};
}

/// The MMD's kernel has degrees (2, 2), but it is a sum of kernels of two arguments, so its variance is known exactly.
inline UStatistic combine_mmd(const MmdTerms& terms) {
  const MmdTerm& within_x = terms[0];
  const MmdTerm& within_z = terms[1];
  const MmdTerm& across = terms[2];
  const Shapes shapes{{std::ssize(within_x.row_effects), 2}, {std::ssize(within_z.row_effects), 2}};
  const auto n = double(shapes[0].rows);
  const auto m = double(shapes[1].rows);
  const double pairs = n * (n - 1) / 2 + m * (m - 1) / 2 + n * m;
  UStatistic estimate = make_estimate(within_x.mean + within_z.mean - 2 * across.mean, pairs, shapes, {}, {});
  if (!within_x.components || !within_z.components || !across.components) return estimate;
  const double in_x = std::max(within_x.components->interaction, 0.0);
  const double in_z = std::max(within_z.components->interaction, 0.0);
  const double between = std::max(across.components->interaction, 0.0);
  // The variance of a row's effect, less the noise that the interactions leave in its estimate.
  const auto single = [&](std::vector<double> own, std::span<const double> other, double rows, double interaction,
                          double other_rows) {
    for (Index row = 0; row < std::ssize(own); ++row) own[row] = (rows - 1) / (rows - 2) * own[row] - other[row];
    const double seen = total_of_squares(own) / (rows - 1);
    return std::max(seen - interaction / (rows - 2) - between / other_rows, 0.0);
  };
  const double of_x = single(within_x.row_effects, across.row_effects, n, in_x, m);
  const double of_z = single(within_z.row_effects, across.column_effects, m, in_z, n);
  estimate.components = {{2, 2}, {of_x, of_z}, in_x + in_z + between};
  estimate.standard_error = std::sqrt(4 * of_x / n + 4 * of_z / m + 2 * in_x / (n * (n - 1)) +
                                      2 * in_z / (m * (m - 1)) + 4 * between / (n * m));
  return estimate;
}

}  // namespace detail

/// The unbiased estimate of the squared maximum mean discrepancy (Gretton and others, 2012), which may be negative:
/// the mean of `kernel` within `xs`, plus that within `zs`, less twice that across them. O((n + m)^2) time, O(n + m)
/// memory. `tuples` counts pairs. The standard error holds when the two laws are equal too.
/// @throws std::invalid_argument if a sample has under two rows, their widths differ, or the kernel is not finite.
template <Sample X, SampleLike<X> Z, TupleKernel<ItemOf<X>, ItemOf<X>> Kernel>
[[nodiscard]] UStatistic squared_mmd(const X& xs, const Z& zs, const Kernel& kernel, const RunOptions& options = {}) {
  return detail::combine_mmd(detail::mmd_terms("squared_mmd", xs, zs, kernel, options));
}

/// The unbiased estimate of 2 E|X - Z| - E|X - X'| - E|Z - Z'|, which is 0 only for equal laws: the squared MMD of
/// `EnergyKernel`. It throws as `squared_mmd` does.
template <Sample X, SampleLike<X> Z>
  requires TupleKernel<EnergyKernel, ItemOf<X>, ItemOf<X>>
[[nodiscard]] UStatistic energy_distance(const X& xs, const Z& zs, const RunOptions& options = {}) {
  return detail::combine_mmd(detail::mmd_terms("energy_distance", xs, zs, EnergyKernel(), options));
}

struct TwoSampleOptions {
  Index permutations = 499;  ///< The least p-value is 1 / (permutations + 1).
  std::uint64_t seed = 0;
  int threads = 0;  ///< 0 for one on each core. The result does not depend on it.
  ProgressCallback progress{};
};

struct TwoSampleTest {
  UStatistic distance{};  ///< The squared MMD.
  double p_value = 1;     ///< If the two laws are equal, it is at most a with a chance of at most a.
};

namespace detail {

/// Ways to cut the pooled rows into two samples of the given sizes. The first is the one that was given.
class Relabellings {
 public:
  Relabellings(Index xs, Index zs, const TwoSampleOptions& options)
      : xs_(xs), zs_(zs), ways_(options.permutations + 1), in_first_((xs + zs) * ways_) {
    std::vector<Index> order = all_rows(xs + zs);
    RandomStream random(options.seed, 0x7065726d);
    for (Index way = 0; way < ways_; ++way) {
      for (Index place = 0; place < xs; ++place) in_first_[order[place] * ways_ + way] = 1;
      random.shuffle(order);
    }
  }

  /// For each way, the part of its squared MMD that a block's `values` make. The block's rows and columns are numbered
  /// from `first_row` and `first_column` among the pooled rows. All the ways share one matrix product.
  template <RealMatrix Values>
  [[nodiscard]] std::vector<double> parts(const Values& values, Index first_row, Index first_column) const {
    Values flags(values.cols(), ways_);
    std::copy_n(&in_first_[first_column * ways_], flags.size(), flags.data());
    const Values with_first = product(values, flags);
    const double within_first = 2 / (double(xs_) * double(xs_ - 1));
    const double within_second = 2 / (double(zs_) * double(zs_ - 1));
    const double across = -2 / (double(xs_) * double(zs_));
    std::vector<double> sums(ways_);
    for (Index row = 0; row < values.rows(); ++row) {
      const double with_all = values.row(row).sum();
      const std::uint8_t* own = &in_first_[(first_row + row) * ways_];
      const std::array<double, 2> with_each_first{across, within_first};
      const std::array<double, 2> with_each_second{within_second, across};
      for (Index way = 0; way < ways_; ++way)
        sums[way] += with_each_first[own[way]] * with_first(row, way) +
                     with_each_second[own[way]] * (with_all - with_first(row, way));
    }
    return sums;
  }

 private:
  Index xs_;
  Index zs_;
  Index ways_;
  std::vector<std::uint8_t> in_first_;  // for each row, then each way
};

}  // namespace detail

/// Tests whether `xs` and `zs` come from one law, by how often dealing their rows anew gives as large a squared MMD.
/// The level is exact at any size. Each pair is scored once; memory is a byte for each row and permutation.
/// @throws std::invalid_argument as `squared_mmd` does, or unless `permutations` is from 1 to 100,000.
template <Sample X, SampleLike<X> Z, TupleKernel<ItemOf<X>, ItemOf<X>> Kernel>
[[nodiscard]] TwoSampleTest two_sample_test(const X& xs, const Z& zs, const Kernel& kernel,
                                            const TwoSampleOptions& options = {}) {
  constexpr std::string_view kName = "two_sample_test";
  constexpr Index kMostPermutations = 100'000;
  if (options.permutations < 1 || options.permutations > kMostPermutations)
    reject(kName, option("permutations"), " is ", options.permutations, cure("pass 1 to ", kMostPermutations));
  const detail::Relabellings ways(detail::item_count(xs), detail::item_count(zs), options);
  const detail::MmdTerms terms = detail::mmd_terms(
      kName, xs, zs, kernel, {options.threads, options.progress},
      [&](const RowMatrix<double>& values, Index row, Index column) { return ways.parts(values, row, column); });

  std::vector<double> distances(options.permutations + 1);
  for (const detail::MmdTerm& term : terms) detail::add_at(distances, 0, term.block_totals);
  // Rounding must not split a tie, as between equal rows that trade places.
  double scale = 0;
  for (const detail::MmdTerm& term : terms) scale += term.spread;
  const auto reached =
      std::ranges::count_if(distances, [&](double own) { return own >= distances[0] - 1e-12 * scale; });
  return {detail::combine_mmd(terms), double(reached) / double(distances.size())};
}

}  // namespace pairrank
