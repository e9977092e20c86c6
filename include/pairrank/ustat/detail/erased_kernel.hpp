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
#include <pairrank/ustat/detail/pair_pass.hpp>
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
  /// For a kernel on the pair engine's tiles: the values of a block of up to `tile_columns` columns, row after row.
  std::function<GroupTerms(const Block& block)> terms_in_tiles{};
  Index tile_columns = 0;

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

// Probes try a kernel on a few tuples, to catch the mistakes that would give a wrong result without any other sign.

/// A small part of a pass over `tuples` tuples, laid out as `TupleSampler::draw` writes them. In every other one a
/// sample's first two rows are neighbours: in a sorted sample they share a label, which random rows seldom do.
inline std::vector<Index> probe_tuples(const ErasedKernel& kernel, double tuples) {
  const double affordable = std::clamp(tuples / (64.0 * kernel.width()), 32.0, 4096.0);
  const auto count = Index(std::min(affordable, 2 * count_tuples(kernel.shapes)));
  std::vector<Index> rows(count * kernel.width());
  TupleSampler(kernel.shapes).draw(0, rows);
  for (Index slot = 0; const SampleShape& shape : kernel.shapes) {
    for (Index i = 1; i < count && shape.degree > 1; i += 2) rows[(slot + 1) * count + i] = rows[slot * count + i] + 1;
    slot += shape.degree;
  }
  return rows;
}

inline std::vector<double> values_on(const ErasedKernel& kernel, std::span<const Index> rows) {
  std::vector<double> values(rows.size() / kernel.width());
  kernel.evaluate(rows.data(), std::ssize(values), values.data());
  return values;
}

/// Beyond what summing in another order explains, even in `float`.
inline double rounding_allowance(std::span<const double> values) {
  double largest = 0;
  for (const double value : values)
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  return 1e-4 * largest;
}

/// Swaps each two adjacent arguments from one sample, since such swaps make every order. Values that are not finite are
/// left to the pass, which names their rows.
inline void check_symmetric(const ErasedKernel& kernel, double tuples) {
  if (kernel.width() == std::ssize(kernel.shapes)) return;
  const std::vector<Index> rows = probe_tuples(kernel, tuples);
  const std::vector<double> values = values_on(kernel, rows);
  const Index count = std::ssize(values);
  const double allowance = rounding_allowance(values);
  const auto check_swap = [&](Index slot) {
    std::vector<Index> swapped = rows;
    std::swap_ranges(&swapped[slot * count], &swapped[(slot + 1) * count], &swapped[(slot + 1) * count]);
    const std::vector<double> others = values_on(kernel, swapped);
    for (Index i = 0; i < count; ++i)
      if (const double gap = std::abs(values[i] - others[i]); std::isfinite(gap) && gap > allowance)
        reject(kernel.function, "the kernel is not symmetric: it changes when arguments ", slot + 1, " and ", slot + 2,
               " are swapped, so the result would depend on the order of the rows",
               cure("pass symmetrised(kernel), which averages over the orders"));
  };
  for (Index first = 0; const SampleShape& shape : kernel.shapes) {
    for (Index slot = first; slot + 1 < first + shape.degree; ++slot) check_swap(slot);
    first += shape.degree;
  }
}

/// For a `loss` whose every evaluation should add to `gradient`, which is left at 0. The gradient is probed too, since
/// a model that starts at 0 often has the same loss in any order.
template <Real Scalar>
void check_risk(const ErasedKernel& loss, std::span<Scalar> gradient, double tuples) {
  std::vector<Index> tuple(loss.width());
  std::vector<double> once(gradient.size());
  const auto gradient_in_one_number = [&] {
    double unused = 0;
    std::ranges::fill(gradient, Scalar(0));
    loss.evaluate(tuple.data(), 1, &unused);
    std::ranges::copy(gradient, once.begin());
    loss.evaluate(tuple.data(), 1, &unused);
    const double allowance = rounding_allowance(once);
    double mixture = 0;
    for (Index k = 0; k < std::ssize(once); ++k) {
      if (std::isfinite(once[k]) && std::abs(once[k]) > allowance && double(gradient[k]) == once[k])
        reject(loss.function, "the kernel overwrites entry ", k, " of the gradient, which holds other tuples' parts",
               cure("add to the gradient with +="));
      mixture += once[k] / double(k + 2);
    }
    return mixture;
  };
  ErasedKernel slope = loss;
  slope.evaluate = [&](const Index* rows, Index count, double* values) {
    for (Index i = 0; i < count; ++i) {
      for (Index slot = 0; slot < std::ssize(tuple); ++slot) tuple[slot] = rows[slot * count + i];
      values[i] = gradient_in_one_number();
    }
  };
  values_on(slope, probe_tuples(slope, tuples));
  check_symmetric(loss, tuples);
  check_symmetric(slope, tuples);
  std::ranges::fill(gradient, Scalar(0));
}

}  // namespace pairrank::detail
