#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// The values that cut `numbers` into `parts` equal shares, and those that cut its distinct values so. The first kind
/// alone would spend every knot on 0 in a column that is mostly 0, and the second would ignore where the rows lie.
/// Gives none for fewer than three knots, since a single ramp says no more than the number does.
inline std::vector<double> ramp_knots(std::vector<double> numbers, Index parts) {
  if (parts == 0 || numbers.empty()) return {};
  std::vector<double> knots;
  const auto add_quantiles = [&] {
    for (Index part = 0; part <= parts; ++part) knots.push_back(numbers[part * (std::ssize(numbers) - 1) / parts]);
  };
  const auto drop_repeats = [](std::vector<double>& sorted) {
    sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  };
  std::ranges::sort(numbers);
  add_quantiles();
  drop_repeats(numbers);
  add_quantiles();
  std::ranges::sort(knots);
  drop_repeats(knots);
  if (knots.size() < 3) return {};
  return knots;
}

}  // namespace pairrank::detail
