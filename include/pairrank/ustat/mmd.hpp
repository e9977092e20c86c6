#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/ustat/detail/bound_kernel.hpp>
#include <pairrank/ustat/detail/complete_pass.hpp>
#include <pairrank/ustat/estimate.hpp>
#include <pairrank/ustat/kernel.hpp>

namespace pairrank {

/// exp(-|a - b|^2 / (2 bandwidth^2)), on numbers or rows.
class GaussianKernel {
 public:
  /// @throws std::invalid_argument unless `bandwidth` is finite and above 0.
  explicit GaussianKernel(double bandwidth) : slope_(-0.5 / (bandwidth * bandwidth)) {
    if (bandwidth <= 0 || !std::isfinite(bandwidth) || !std::isfinite(slope_))
      reject("GaussianKernel", option("bandwidth"), " is ", bandwidth, cure("pass a finite value above 0"));
  }

  double operator()(double a, double b) const { return std::exp(slope_ * (a - b) * (a - b)); }
  template <DenseExpression Item>
  double operator()(const Item& a, const Item& b) const {
    return std::exp(slope_ * double((a - b).matrix().squaredNorm()));
  }

 private:
  double slope_;
};

namespace detail {

/// One of the three means that make up the MMD.
struct MmdTerm {
  double mean = 0;
  std::vector<double> row_effects;     ///< The mean of h - `mean` over each row's pairs.
  std::vector<double> column_effects;  ///< The same for the second sample, if there is one.
  std::optional<HoeffdingComponents> components;

  MmdTerm(const CompleteKernel& kernel, const Walk& walk) {
    const Shapes& shapes = kernel.shapes;
    const double centre = kernel.typical_value();
    const PairSums sums = sum_all_pairs(kernel, centre, {}, walk);
    const double pairs = count_tuples(shapes);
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

/// The MMD's kernel has degrees (2, 2), but it is a sum of kernels of two arguments, so its variance is known exactly.
inline UStatistic combine_mmd(const MmdTerm& within_x, const MmdTerm& within_z, const MmdTerm& across) {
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
  constexpr std::string_view kName = "squared_mmd";
  detail::check_shapes(kName, {{detail::item_count(xs), 2}, {detail::item_count(zs), 2}});
  if constexpr (DenseExpression<X> && DenseExpression<Z>)
    if (!X::IsVectorAtCompileTime && xs.cols() != zs.cols())
      reject(kName, option("xs"), " has ", xs.cols(), " columns but ", option("zs"), " has ", zs.cols(),
             cure("pass the same features"));
  detail::ThreadTeam team(kName, options.threads);
  const auto term = [&](std::string_view stage, const auto&... parts) {
    const std::string function = concatenate(kName, ", ", stage);
    return detail::MmdTerm(detail::BoundKernel(kernel, parts...).complete(function), {team, options.progress, stage});
  };
  const detail::MmdTerm within_x = term("pairs within xs", with_degree<2>(xs));
  const detail::MmdTerm within_z = term("pairs within zs", with_degree<2>(zs));
  return detail::combine_mmd(within_x, within_z, term("pairs across", with_degree<1>(xs), with_degree<1>(zs)));
}

}  // namespace pairrank
