#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>
#include <pairrank/ustat/detail/value_sums.hpp>
#include <pairrank/ustat/estimate.hpp>

namespace pairrank::detail {

/// Writes the rows of the draws from `first` on, as `TupleSampler::draw` does.
using DrawRows = std::function<void(std::uint64_t first, std::span<Index> rows)>;

/// A kernel on its samples, behind a call that takes a batch of tuples, so that the passes need not be templates.
struct ErasedKernel {
  std::string_view function;
  Shapes shapes;
  /// Writes h of `count` tuples, laid out as `TupleSampler::draw` writes them.
  std::function<void(const Index* rows, Index count, double* values)> evaluate;
  /// For messages: the user's number for a row of a sample, if the samples are parts of theirs.
  std::function<Index(Index sample, Index row)> original_row{};
  /// For a kernel of two numbers: draws these pairs and sums h - centre in one loop, where each hides the other's cost.
  std::function<ValueSums(const TwoChoices& choices, Span draws, double centre)> sum_drawn{};

  [[nodiscard]] int width() const {
    return std::accumulate(shapes.begin(), shapes.end(), 0, [](int sum, SampleShape s) { return sum + s.degree; });
  }

  /// Names the first of these tuples on which h is not finite, if there is one.
  void check_finite(const Index* rows, Index count) const {
    std::vector<double> values(count);
    evaluate(rows, count, values.data());
    const auto bad = std::ranges::find_if_not(values, [](double value) { return std::isfinite(value); });
    if (bad == values.end()) return;
    std::string tuple;
    rows += bad - values.begin();
    for (Index sample = 0, slot = 0; sample < std::ssize(shapes); ++sample) {
      for (int taken = 0; taken < shapes[sample].degree; ++taken, ++slot) {
        const Index row = rows[slot * count];
        tuple += concatenate(slot == 0 ? "" : ", ", original_row ? original_row(sample, row) : row);
      }
    }
    reject(function, "the kernel is ", std::isnan(*bad) ? "NaN" : "infinite", " on rows (", tuple,
           ") (counting from 0)", cure("repair those rows or the kernel"));
  }

  /// The median of h on the first few of `draws` tuples: close to most values, whatever the outliers.
  [[nodiscard]] double typical_value(const DrawRows& draw, std::int64_t draws) const {
    const Index trials = std::min<Index>(draws, 5);
    std::vector<Index> rows(trials * width());
    draw(0, rows);
    std::vector<double> values(trials);
    evaluate(rows.data(), trials, values.data());
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
      check_finite(rows.data(), trials);
    std::ranges::sort(values);
    return values[trials / 2];
  }

  /// The same among all tuples.
  [[nodiscard]] double typical_value() const {
    const TupleSampler sampler(shapes);
    return typical_value([&](std::uint64_t first, std::span<Index> rows) { sampler.draw(first, rows); }, INT64_MAX);
  }
};

}  // namespace pairrank::detail
