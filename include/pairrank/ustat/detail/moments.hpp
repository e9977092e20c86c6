#pragma once

#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/ustat/detail/inference.hpp>

namespace pairrank::detail {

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
  void add_sample(const Eigen::Ref<const Eigen::ArrayXd>& row_sums, int degree) {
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

}  // namespace pairrank::detail
