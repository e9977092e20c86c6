#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/ustat/detail/inference.hpp>
#include <pairrank/ustat/detail/ranks.hpp>
#include <pairrank/ustat/estimate.hpp>

namespace pairrank {

struct KendallTau {
  UStatistic tau_a{};  ///< (concordant - discordant) / pairs: the U-statistic of sgn(x - x') sgn(y - y').
  /// The same over sqrt((pairs - tied_x) (pairs - tied_y)), which can reach 1 despite ties. None if a variable is
  /// constant. Its standard error is by the delta method.
  std::optional<UStatistic> tau_b{};
  std::int64_t concordant = 0;
  std::int64_t discordant = 0;
  std::int64_t tied_x = 0;  ///< Pairs with equal x, whatever their y.
  std::int64_t tied_y = 0;
};

namespace detail {

/// For each row, how many rows agree with it in order less how many disagree. Counts those pairs in `tau` too.
inline std::vector<double> agreements_by_row(const Levels& xs, const Levels& ys, Index rows, KendallTau& tau) {
  std::vector<double> balances(rows);
  for (const bool upwards : {true, false}) {
    LevelCounter passed(ys.size());
    for (Index step = 0; step < xs.size(); ++step) {
      const auto tied = xs.rows(upwards ? step : xs.size() - 1 - step);
      for (const Index row : tied) {
        const Standing others = passed.standing(ys.of(row));
        balances[row] += double(upwards ? others.below - others.above : others.above - others.below);
        if (!upwards) continue;
        tau.concordant += others.below;
        tau.discordant += others.above;
      }
      for (const Index row : tied) passed.insert(ys.of(row));
    }
  }
  return balances;
}

inline std::int64_t tied_pairs(const Levels& levels) {
  std::int64_t tied = 0;
  for (Index level = 0; level < levels.size(); ++level) tied += levels.count(level) * (levels.count(level) - 1) / 2;
  return tied;
}

inline KendallTau count_kendall(std::span<const double> x_values, std::span<const double> y_values) {
  const Index n = std::ssize(x_values);
  const Levels xs(x_values);
  const Levels ys(y_values);
  KendallTau tau{.tied_x = tied_pairs(xs), .tied_y = tied_pairs(ys)};
  const std::vector<double> row_balance = agreements_by_row(xs, ys, n, tau);

  const std::int64_t pairs = n * (n - 1) / 2;
  const std::int64_t untied = tau.concordant + tau.discordant;
  const auto balance = double(tau.concordant - tau.discordant);
  const auto squared = [](std::int64_t count, double value) { return double(count) * value * value; };
  const double a = balance / double(pairs);
  std::vector<double> row_sums = row_balance;
  for (double& sum : row_sums) sum -= double(n - 1) * a;
  tau.tau_a = infer_from_pairs(
      a, row_sums, squared(tau.concordant, 1 - a) + squared(tau.discordant, 1 + a) + squared(pairs - untied, a));
  tau.tau_a.range = {-1, 1};

  const std::int64_t in_x = pairs - tau.tied_x;
  const std::int64_t in_y = pairs - tau.tied_y;
  if (in_x == 0 || in_y == 0) return tau;
  const double root = std::sqrt(double(in_x) * double(in_y));
  const double b = std::clamp(balance / root, -1.0, 1.0);
  // To first order, the error is that of the kernel: per_sign sgn sgn - per_x 1{x != x'} - per_y 1{y != y'}.
  const double per_sign = double(pairs) / root;
  const double per_x = b / 2 * double(pairs) / double(in_x);
  const double per_y = b / 2 * double(pairs) / double(in_y);
  const auto apart = [&](const Levels& levels, Index row) { return double(n - levels.count(levels.of(row))); };
  for (Index row = 0; row < n; ++row)
    row_sums[row] = per_sign * row_balance[row] - per_x * apart(xs, row) - per_y * apart(ys, row);
  tau.tau_b = infer_from_pairs(b, std::move(row_sums),
                               squared(tau.concordant, per_sign - per_x - per_y) +
                                   squared(tau.discordant, per_sign + per_x + per_y) + squared(in_x - untied, per_x) +
                                   squared(in_y - untied, per_y));
  tau.tau_b->range = {-1, 1};
  return tau;
}

}  // namespace detail

/// Kendall's rank correlation of paired values, in O(n log n) time.
/// @throws std::invalid_argument for under two rows, unequal lengths or a NaN.
template <NumberRange X, NumberRange Y>
[[nodiscard]] KendallTau kendall_tau(const X& xs, const Y& ys) {
  detail::check_length("kendall_tau", "ys", Index(std::size(ys)), "xs", Index(std::size(xs)));
  detail::check_shapes("kendall_tau", {{Index(std::size(xs)), 2}});
  const std::vector<double> x_values = detail::ranked_values("kendall_tau", "xs", xs);
  return detail::count_kendall(x_values, detail::ranked_values("kendall_tau", "ys", ys));
}

}  // namespace pairrank
