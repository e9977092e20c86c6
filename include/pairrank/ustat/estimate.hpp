#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/core/normal.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>

namespace pairrank {

/// Hoeffding's split of a kernel's variance. For two samples of degree 1, `single` is the thesis's (sigma_1^2,
/// sigma_2^2) and `interaction` its sigma_0^2 (chapter 6); for one sample of degree 2, chapter 4 calls them sigma_0^2
/// and sigma_1^2.
struct HoeffdingComponents {
  std::vector<int> degrees{};    ///< Of each sample.
  std::vector<double> single{};  ///< For each sample, the variance of E[h | one of its items].
  double interaction = 0;        ///< The rest, which takes two or more items to explain.

  /// The variance of h on one tuple.
  [[nodiscard]] double total() const {
    double sum = interaction;
    for (std::size_t sample = 0; sample < single.size(); ++sample) sum += degrees.at(sample) * single[sample];
    return sum;
  }
};

namespace detail {

// The variance of each estimator is linear in the Hoeffding components, so it is kept as their weights.

using Shapes = std::vector<SampleShape>;

/// A weight for each sample's `single`, then one for `interaction`.
using VarianceWeights = std::vector<double>;

inline double weigh(const VarianceWeights& weights, const HoeffdingComponents& components) {
  double variance = weights.back() * components.interaction;
  for (Index sample = 0; sample + 1 < std::ssize(weights); ++sample)
    variance += weights[sample] * components.single[sample];
  return variance;
}

inline void check_shapes(std::string_view function, const Shapes& shapes) {
  for (Index sample = 0; const auto [rows, degree] : shapes) {
    if (rows < degree)
      reject(function, shapes.size() == 1 ? "the sample" : concatenate("sample ", sample, " (counting from 0)"),
             " has ", rows, rows == 1 ? " row" : " rows", " but the kernel takes ", degree, " from it",
             cure("pass at least ", degree));
    ++sample;
  }
}

/// The shapes of samples of `rows` rows, for components that a user has given.
inline Shapes checked_shapes(std::string_view function, const HoeffdingComponents& components,
                             std::span<const Index> rows) {
  if (rows.empty() || components.degrees.size() != rows.size() || components.single.size() != rows.size())
    reject(function, option("rows"), ", ", option("degrees"), " and ", option("single"), " have ", rows.size(), ", ",
           components.degrees.size(), " and ", components.single.size(), " entries",
           cure("pass one of each for each sample"));
  const auto check_component = [&](double component) {
    if (!std::isfinite(component) || component < 0)
      reject(function, "a component is ", component, cure("pass finite variances of 0 or more"));
  };
  check_component(components.interaction);
  Shapes shapes;
  for (Index sample = 0; sample < std::ssize(rows); ++sample) {
    check_component(components.single[sample]);
    check_at_least(function, "degrees", components.degrees[sample], 1);
    shapes.push_back({rows[sample], components.degrees[sample]});
  }
  check_shapes(function, shapes);
  return shapes;
}

inline void check_draws(std::string_view function, const Shapes& shapes, std::int64_t tuples, Replacement replacement) {
  check_at_least(function, "tuples", tuples, 1);
  if (replacement == Replacement::without && double(tuples) > count_tuples(shapes))
    reject(function, option("tuples"), " is ", tuples, " but there are only ", std::int64_t(count_tuples(shapes)),
           cure("draw fewer"), cure("with replacement"));
}

/// Of the complete statistic. A term of the decomposition weighs the chance that a random tuple holds its rows.
/// `interaction` gets the greatest such chance: exact for two arguments, and an upper bound for more.
/// With `resampled_from`, the samples of degree 1 were drawn with replacement from samples of those shapes.
inline VarianceWeights complete_weights(const Shapes& shapes, const Shapes* resampled_from = nullptr) {
  VarianceWeights weights(std::ssize(shapes) + 1);
  double likeliest_row = 0;
  double likeliest_two = 0;
  for (Index sample = 0; sample < std::ssize(shapes); ++sample) {
    const auto [rows, degree] = shapes[sample];
    double chance = degree / double(rows);
    if (resampled_from != nullptr && degree == 1) chance += (1 - chance) / double((*resampled_from)[sample].rows);
    weights[sample] = degree * chance;
    likeliest_two = std::max(likeliest_two, chance * likeliest_row);
    if (degree > 1) likeliest_two = std::max(likeliest_two, chance * (degree - 1) / double(rows - 1));
    likeliest_row = std::max(likeliest_row, chance);
  }
  weights.back() = likeliest_two;
  return weights;
}

/// Of the mean of `draws` random tuples, from the `weights` of the mean of all.
inline VarianceWeights sampled_weights(VarianceWeights weights, const Shapes& shapes, std::int64_t draws,
                                       Replacement replacement) {
  double noise = 1 / double(draws);
  if (replacement == Replacement::without) {
    const double all = count_tuples(shapes);
    noise *= double(draws) >= all ? 0 : 1 - double(draws - 1) / (all - 1);
  }
  for (Index k = 0; double& weight : weights) {
    const double of_one_tuple = k < std::ssize(shapes) ? shapes[k++].degree : 1;
    weight += noise * (of_one_tuple - weight);
  }
  return weights;
}

}  // namespace detail

/// An estimate of a kernel's mean, and how sure it is when rows are independent draws.
struct UStatistic {
  double value = 0;
  /// Covers the draw of the rows and of any tuples or partitions. None if a sample has under twice its degree in rows,
  /// or too few tuples were seen.
  std::optional<double> standard_error{};
  std::optional<HoeffdingComponents> components{};  ///< Estimates; present when `standard_error` is.
  double tuples = 0;                                ///< How many were averaged; rounded above 2^53.
  std::vector<Index> rows{};                        ///< The size of each sample.
  /// What the mean is known to lie in; `interval` keeps within it.
  Interval range{-std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};

  /// value +- z sqrt(standard_error^2 + 2 z^2 W), where W is the part of Var(U_n) that is due to `interaction`.
  /// W is of order 1 / n^2, so this is the normal interval unless the kernel is degenerate or nearly so. There the law
  /// is not normal and the standard error moves with the estimate; the added term keeps the coverage.
  /// Strictly inside a finite `range`, the interval is taken on the logit scale, so it leans away from the nearer end.
  /// @throws std::invalid_argument if there is no standard error.
  [[nodiscard]] Interval interval(double confidence = 0.95) const {
    detail::check_level("UStatistic::interval", "confidence", confidence);
    if (!standard_error || !components)
      reject("UStatistic::interval", "there is no standard error", cure("use more rows or more tuples"));
    const auto weights = detail::complete_weights(detail::checked_shapes("UStatistic::interval", *components, rows));
    const double degenerate = weights.back() * components->interaction;
    const double z = -normal_quantile((1 - confidence) / 2);
    const double reach = z * std::sqrt(*standard_error * *standard_error + 2 * z * z * degenerate);
    const double below = value - range.low;
    const double above = range.high - value;
    if (std::isfinite(below + above) && below > 0 && above > 0) {
      const double factor = std::exp(reach / below + reach / above);  // on the odds, below / above
      return {value - below * above * (1 - 1 / factor) / (above + below / factor),
              value + below * above * (1 - 1 / factor) / (below + above / factor)};
    }
    return {std::clamp(value - reach, range.low, range.high), std::clamp(value + reach, range.low, range.high)};
  }
};

}  // namespace pairrank
