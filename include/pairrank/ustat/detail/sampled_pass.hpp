#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/sum.hpp>
#include <pairrank/pairs/tile_driver.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>
#include <pairrank/ustat/detail/erased_kernel.hpp>
#include <pairrank/ustat/detail/inference.hpp>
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

/// The draws of one task. The batches that an `OverlapCounter` wants are kept, end to end.
struct DrawnPart {
  static constexpr Index kBatch = 256;

  std::int64_t first = 0;
  ValueSums sums{};
  std::vector<Index> rows{};
  std::vector<double> values{};
};

inline DrawnPart sum_draws(const ErasedKernel& kernel, const DrawRows& draw, const TwoChoices* choices, double centre,
                           Span draws, std::int64_t kept) {
  if (choices != nullptr && kernel.sum_drawn && draws.begin >= kept)  // the loop below names a tuple that is not finite
    if (const ValueSums sums = kernel.sum_drawn(*choices, draws, centre); std::isfinite(sums.sum))
      return {draws.begin, sums};
  const int width = kernel.width();
  DrawnPart part{.first = draws.begin};
  const Index keeping = round_up(draws.within({0, kept}).size(), DrawnPart::kBatch);
  part.rows.reserve(keeping * width);
  part.values.reserve(keeping);
  std::vector<Index, Eigen::aligned_allocator<Index>> rows;
  alignas(64) std::array<double, DrawnPart::kBatch> values{};
  for (Index first = draws.begin; first < draws.end; first += DrawnPart::kBatch) {
    const Index count = std::min(DrawnPart::kBatch, draws.end - first);
    rows.resize(count * width);
    draw(first, rows);
    kernel.evaluate(rows.data(), count, values.data());
    const ValueSums batch = sum_centred(values.data(), count, centre);
    if (!std::isfinite(batch.sum)) kernel.check_finite(rows.data(), count);
    part.sums.sum += batch.sum;
    part.sums.squares += batch.squares;
    if (first >= kept) continue;
    part.rows.insert(part.rows.end(), rows.begin(), rows.end());
    part.values.insert(part.values.end(), values.begin(), values.begin() + count);
  }
  for (double& value : part.values) value -= centre;
  return part;
}

/// A pass over `draws` tuples from `draw`, among which a row's tuples repeat with the chances `repeats`, by sample.
/// `choices`, if given, makes the same tuples.
inline TupleMoments drawn_moments(const ErasedKernel& kernel, const DrawRows& draw, std::int64_t draws, double centre,
                                  std::span<const double> repeats, const Walk& walk,
                                  const TwoChoices* choices = nullptr) {
  std::vector<OverlapCounter> counters;
  std::int64_t pilot = 0;
  for (const SampleShape& shape : kernel.shapes)
    pilot = std::max(pilot, counters.emplace_back(shape, draws).pilot_draws());
  CompensatedSum sum;
  CompensatedSum squares;
  InOrder<DrawnPart> parts(walk.team.size(), [&](const DrawnPart& part) {
    sum += part.sums.sum;
    squares += part.sums.squares;
    const Index* rows = part.rows.data();
    for (Index at = 0; at < std::ssize(part.values); at += DrawnPart::kBatch) {
      const auto values = std::span(part.values).subspan(at, std::min(DrawnPart::kBatch, std::ssize(part.values) - at));
      for (std::size_t sample = 0; sample < counters.size(); ++sample) {
        counters[sample].add(part.first + at, rows, values);
        rows += kernel.shapes[sample].degree * values.size();
      }
    }
  });
  const Index task_size = DrawnPart::kBatch * std::clamp<Index>(draws / (64 * DrawnPart::kBatch), 1, 32);
  const auto run = [&](Span tasks) {
    const std::int64_t kept = std::ranges::max_element(counters, {}, &OverlapCounter::draws)->draws();
    walk.team.for_each(tasks.size(), [&](Index number, int thread) {
      const Index first = (tasks.begin + number) * task_size;
      const Span own{first, first + std::min<Index>(task_size, draws - first)};
      parts.run(tasks.begin + number, [&] { return sum_draws(kernel, draw, choices, centre, own, kept); });
      if (thread == 0 && own.end < draws) report_or_cancel(walk.progress, {walk.stage, own.end, draws});
    });
  };
  const Index pilot_tasks = divide_up(std::min(pilot, draws), task_size);
  run({0, pilot_tasks});
  for (OverlapCounter& counter : counters) counter.stop_if_clear(pilot_tasks * task_size);
  run({pilot_tasks, (draws - 1) / task_size + 1});
  report_or_cancel(walk.progress, {walk.stage, draws, draws});
  check_no_overflow(kernel.function, sum.value());
  TupleMoments moments{.centre = centre, .count = double(draws), .sum = sum.value(), .squares = squares.value()};
  for (std::size_t sample = 0; sample < counters.size(); ++sample)
    moments.overlaps.push_back(counters[sample].finish(repeats[sample]));
  return moments;
}

/// A pass over `draws` uniform tuples.
inline TupleMoments sampled_moments(const ErasedKernel& kernel, std::int64_t draws, const TupleSamplerOptions& sampling,
                                    const Walk& walk) {
  const TupleSampler sampler(kernel.shapes, sampling);
  const DrawRows draw = [&](std::uint64_t first, std::span<Index> rows) { sampler.draw(first, rows); };
  std::vector<double> repeats;
  for (const auto [rows, degree] : kernel.shapes)
    repeats.push_back(sampling.replacement == Replacement::with ? double(rows) / degree / sampler.tuples() : 0);
  return drawn_moments(kernel, draw, draws, kernel.typical_value(draw, draws), repeats, walk, choices_of(sampler));
}

}  // namespace pairrank::detail
