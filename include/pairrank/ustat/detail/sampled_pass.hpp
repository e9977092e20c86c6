#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/sum.hpp>
#include <pairrank/pairs/tile_driver.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>
#include <pairrank/ustat/detail/erased_kernel.hpp>
#include <pairrank/ustat/detail/in_order.hpp>
#include <pairrank/ustat/detail/moments.hpp>
#include <pairrank/ustat/detail/overlap_counter.hpp>
#include <pairrank/ustat/detail/value_sums.hpp>

namespace pairrank::detail {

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
      const Span own{first, first + std::min(task_size, draws - first)};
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
