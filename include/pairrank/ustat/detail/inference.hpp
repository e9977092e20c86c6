#pragma once
// From what a pass saw to components and a standard error: the same steps for every estimator.

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/ustat/detail/value_sums.hpp>
#include <pairrank/ustat/estimate.hpp>

namespace pairrank::detail {

inline void check_no_overflow(std::string_view function, double sum) {
  if (!std::isfinite(sum)) reject(function, "the sum of the kernel's values overflows", cure("scale the kernel down"));
}

/// Mean products of kernel values, taken about the estimate.
struct Covariances {
  double total = 0;  ///< Of a tuple with itself.
  /// For each sample, of two different tuples that share one of its rows; none if no two did.
  std::vector<std::optional<double>> shared{};
  Shapes within{};  ///< Of the parts of the samples that the tuples were formed in; empty for the whole.
};

/// Sums over ordered pairs (a, b) of different tuples that share a row of one sample, with g = h - centre.
struct Overlaps {
  double pairs = 0;
  double linear = 0;  ///< Of g(a).
  double cross = 0;   ///< Of g(a) g(b).

  /// Adds the pairs among the `count` tuples of one row, whose g add up to `sum`. Each tuple's product with itself is
  /// included, for the caller to take off `cross`.
  void add_row(double count, double sum) {
    pairs += count * (count - 1);
    linear += (count - 1) * sum;
    cross += sum * sum;
  }
};

/// What a pass over tuples saw. Sums are taken about a typical value, so that squares do not cancel.
struct TupleMoments {
  double centre = 0;
  double count = 0;
  double sum = 0;
  double squares = 0;
  std::vector<Overlaps> overlaps{};  ///< For each sample.

  /// Correctly rounded where the sums are exact, as they are for an indicator.
  [[nodiscard]] double mean() const { return sum == 0 ? centre : (centre * count + sum) / count; }

  /// Adds the next sample of a complete pass, from the sum over each row's tuples.
  void add_sample(std::span<const double> row_sums, int degree) {
    Overlaps& own = overlaps.emplace_back();
    const double tuples_of_row = count * degree / double(row_sums.size());
    for (const double row_sum : row_sums) own.add_row(tuples_of_row, row_sum);
    own.cross -= degree * squares;
  }

  void recentre(double to) {
    const double move = to - centre;
    for (Overlaps& own : overlaps) {
      own.cross += move * (move * own.pairs - 2 * own.linear);
      own.linear -= move * own.pairs;
    }
    squares += move * (move * count - 2 * sum);
    sum -= move * count;
    centre = to;
  }

  void merge(TupleMoments other) {
    if (count == 0) centre = other.mean();
    overlaps.resize(other.overlaps.size());
    other.recentre(centre);
    count += other.count;
    sum += other.sum;
    squares += other.squares;
    for (Index sample = 0; sample < std::ssize(overlaps); ++sample) {
      overlaps[sample].pairs += other.overlaps[sample].pairs;
      overlaps[sample].linear += other.overlaps[sample].linear;
      overlaps[sample].cross += other.overlaps[sample].cross;
    }
  }

  [[nodiscard]] Covariances about(double estimate) const {
    TupleMoments centred = *this;
    centred.recentre(estimate);
    Covariances seen{.total = centred.squares / count};
    for (const Overlaps& own : centred.overlaps) {
      seen.shared.emplace_back();
      if (own.pairs > 0) seen.shared.back() = own.cross / own.pairs;
    }
    return seen;
  }
};

/// Adds a sample of a complete statistic. `row_means` is, for each row, the mean of h - estimate over its tuples.
inline void add_row_means(Covariances& seen, const Shapes& shapes, std::span<const double> row_means) {
  const auto [rows, degree] = shapes[seen.shared.size()];
  const double own = double(rows) / degree / count_tuples(shapes);  // one over the tuples of a row
  seen.shared.emplace_back();
  if (own < 1) seen.shared.back() = (total_of_squares(row_means) / double(rows) - own * seen.total) / (1 - own);
}

/// Tuples of three or more items that share one row may share others, whose `single` then adds to their covariance.
/// Takes that off: a linear system that is diagonal but for one term common to all the samples.
inline void remove_other_rows(const Shapes& shapes, std::vector<double>& single) {
  int width = 0;
  for (const auto [rows, degree] : shapes) {
    if (rows < 2 * Index(degree)) return;
    width += degree;
  }
  if (width <= 2) return;
  const auto diagonal = [&](Index sample) {
    const auto rows = double(shapes[sample].rows);
    return (rows - shapes[sample].degree) * (rows - shapes[sample].degree) / (rows * (rows - 1));
  };
  double common = 0;
  double scale = 1;
  for (Index sample = 0; const auto [rows, degree] : shapes) {
    const double weight = degree * degree / double(rows) / diagonal(sample);
    common += weight * single[sample++];
    scale += weight;
  }
  for (Index sample = 0; sample < std::ssize(shapes); ++sample)
    single[sample] = (single[sample] - common / scale) / diagonal(sample);
}

/// The components if the estimate has variance `offset`, by which products about it fall short on average.
/// What the tuples leave open goes to the smallest sample that it could belong to, where it weighs most.
inline HoeffdingComponents components_given(const Shapes& shapes, const Covariances& seen, double offset) {
  HoeffdingComponents components{.interaction = seen.total + offset};
  std::optional<Index> open;
  for (Index sample = 0; sample < std::ssize(shapes); ++sample) {
    components.degrees.push_back(shapes[sample].degree);
    components.single.push_back(seen.shared[sample] ? *seen.shared[sample] + offset : 0);
    if (!seen.shared[sample] && (!open || shapes[sample].rows < shapes[*open].rows)) open = sample;
  }
  if (!open) remove_other_rows(seen.within.empty() ? shapes : seen.within, components.single);
  for (Index sample = 0; sample < std::ssize(shapes); ++sample)
    components.interaction -= shapes[sample].degree * components.single[sample];
  if (open) components.single[*open] = std::exchange(components.interaction, 0) / shapes[*open].degree;
  return components;
}

/// For a complete statistic of two arguments these are the unbiased estimates, which may be negative.
inline std::optional<HoeffdingComponents> raw_components(const Shapes& shapes, const Covariances& seen,
                                                         const VarianceWeights& weights) {
  if (std::ranges::any_of(shapes, [](SampleShape shape) { return shape.rows < 2 * Index(shape.degree); }))
    return std::nullopt;
  // The variance is linear in the offset, and equal to it.
  Covariances nothing{.shared = seen.shared, .within = seen.within};
  for (auto& shared : nothing.shared)
    if (shared) shared = 0;
  const double slope = weigh(weights, components_given(shapes, nothing, 1));
  const double offset = weigh(weights, components_given(shapes, seen, 0)) / (1 - slope);
  if (slope > 1 - 1e-9 || !std::isfinite(offset)) return std::nullopt;
  return components_given(shapes, seen, offset);
}

/// Makes every component a possible one, keeping their total.
inline HoeffdingComponents clamped(HoeffdingComponents components) {
  const double total = std::max(components.total(), 0.0);
  components.interaction = 0;
  for (double& single : components.single) single = std::max(single, 0.0);
  const double explained = components.total();
  if (explained > total)
    for (double& single : components.single) single *= total / explained;
  components.interaction = std::max(total - explained, 0.0);
  return components;
}

inline UStatistic make_estimate(double value, double tuples, const Shapes& shapes,
                                const std::optional<HoeffdingComponents>& raw, const VarianceWeights& weights) {
  UStatistic estimate{.value = value, .tuples = tuples};
  for (const SampleShape& shape : shapes) estimate.rows.push_back(shape.rows);
  if (raw) {
    estimate.components = clamped(*raw);
    estimate.standard_error = std::sqrt(weigh(weights, *estimate.components));
  }
  return estimate;
}

inline UStatistic infer(double value, double tuples, const Shapes& shapes, const Covariances& seen,
                        const VarianceWeights& weights) {
  return make_estimate(value, tuples, shapes, raw_components(shapes, seen, weights), weights);
}

/// For all pairs of one sample. Of h - value, `row_sums` has the sum over each row's pairs, and `squares` the sum of
/// squares over all pairs.
inline UStatistic infer_from_pairs(double value, std::vector<double> row_sums, double squares) {
  const Shapes shapes{{std::ssize(row_sums), 2}};
  const double pairs = count_tuples(shapes);
  Covariances seen{.total = squares / pairs};
  for (double& sum : row_sums) sum /= double(row_sums.size() - 1);
  add_row_means(seen, shapes, row_sums);
  return infer(value, pairs, shapes, seen, complete_weights(shapes));
}

/// For a mean over `counted` of the pairs of one sample, chosen by the rows' own labels. To first order its error is
/// that of the U-statistic with kernel (h - value) 1{counted} / share. The sums are over the counted pairs.
inline UStatistic infer_from_some_pairs(double value, double counted, std::vector<double> row_sums, double squares) {
  const double share = counted / count_tuples(Shapes{{std::ssize(row_sums), 2}});
  for (double& sum : row_sums) sum /= share;
  UStatistic estimate = infer_from_pairs(value, std::move(row_sums), squares / (share * share));
  estimate.tuples = counted;
  if (counted < 2) {
    estimate.standard_error.reset();
    estimate.components.reset();
  }
  return estimate;
}

}  // namespace pairrank::detail
