#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/pairs/tuple_sampler.hpp>
#include <pairrank/ustat/detail/moments.hpp>
#include <pairrank/ustat/detail/value_sums.hpp>

namespace pairrank::detail {

/// Finds the overlaps on one sample's rows among the first draws of a pass. Those are enough, since the other draws
/// could refine the standard error by only a few percent, and each would cost a write to a random address.
class OverlapCounter {
 public:
  OverlapCounter(SampleShape shape, std::int64_t draws) : shape_(shape) {
    // See each row a few times, and keep the noise in `single` / n well under the sampling variance, total / B.
    const auto rows = double(shape.rows);
    const double wanted = std::max(double(pilot_draws()), 8 * double(draws) / std::sqrt(rows));
    draws_ = wanted < double(draws) ? std::int64_t(wanted) : draws;
    if (shape.rows / 4 <= draws_) by_row_.resize(shape.rows);
  }

  /// How many draws it looks at.
  [[nodiscard]] std::int64_t draws() const { return draws_; }

  /// How many it needs before `stop_if_clear`.
  [[nodiscard]] std::int64_t pilot_draws() const { return 4 * std::clamp<Index>(shape_.rows, 1 << 12, 1 << 20); }

  /// Looks at no draws after the `done` first if these show `single` well clear of its noise: only a kernel that is
  /// nearly degenerate needs more.
  void stop_if_clear(std::int64_t done) {
    if (done >= draws_) return;
    TupleMoments pilot{.count = double(done), .sum = seen_.sum, .squares = seen_.squares, .overlaps = {by_rows()}};
    pilot.overlaps[0].cross -= shape_.degree * seen_.squares;
    const Covariances seen = pilot.about(pilot.mean());
    if (seen.shared[0] && *seen.shared[0] * std::sqrt(pilot.overlaps[0].pairs) > 32 * seen.total) draws_ = done;
  }

  /// `rows` has a run as long as `values` for each slot of this sample; the values are those of draws `first` on.
  void add(std::int64_t first, const Index* rows, std::span<const double> values) {
    const Index count = std::clamp<Index>(draws_ - first, 0, std::ssize(values));
    const ValueSums sums = sum_centred(values.data(), count, 0);
    seen_.sum += sums.sum;
    seen_.squares += sums.squares;
    for (int slot = 0; slot < shape_.degree; ++slot, rows += values.size()) {
      if (by_row_.empty()) {
        for (Index i = 0; i < count; ++i) visits_.emplace_back(rows[i], values[i]);
      } else {
        for (Index i = 0; i < count; ++i) by_row_[rows[i]].add(values[i]);
      }
    }
  }

  /// `repeats` is the chance that two draws that share a row are the same tuple; those are not overlaps.
  [[nodiscard]] Overlaps finish(double repeats) {
    std::ranges::sort(visits_);
    for (std::size_t i = 0; i < visits_.size(); ++i) {
      if (i == 0 || visits_[i].first != visits_[i - 1].first) by_row_.emplace_back();
      by_row_.back().add(visits_[i].second);
    }
    const Overlaps overlaps = by_rows();
    if (overlaps.pairs == 0 || repeats >= 1) return {};
    const double repeated = repeats * overlaps.pairs;
    return {.pairs = overlaps.pairs - repeated,
            .linear = overlaps.linear - repeated * seen_.sum / double(draws_),
            .cross = overlaps.cross - (shape_.degree + repeated / double(draws_)) * seen_.squares};
  }

 private:
  struct RowTotal {
    double count = 0;
    double sum = 0;

    void add(double value) {
      count += 1;
      sum += value;
    }
  };

  [[nodiscard]] Overlaps by_rows() const {
    Overlaps overlaps;
    for (const RowTotal& row : by_row_) overlaps.add_row(row.count, row.sum);
    return overlaps;
  }

  SampleShape shape_;
  std::int64_t draws_;
  ValueSums seen_;
  std::vector<RowTotal> by_row_;
  std::vector<std::pair<Index, double>> visits_;  // in place of `by_row_` when rows far outnumber draws
};

}  // namespace pairrank::detail
