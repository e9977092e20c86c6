#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/progress.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/sum.hpp>
#include <pairrank/pairs/tile_driver.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>
#include <pairrank/ustat/detail/erased_kernel.hpp>
#include <pairrank/ustat/detail/inference.hpp>
#include <pairrank/ustat/detail/pair_pass.hpp>
#include <pairrank/ustat/detail/value_sums.hpp>

namespace pairrank::detail {

/// A kernel with the inner loop of a complete pass: `row_terms` or `group_terms` if it takes two arguments, else
/// `evaluate_run`.
struct CompleteKernel : ErasedKernel {
  bool cheap = false;        ///< Its arguments are numbers.
  SumAlongRow row_terms{};   ///< If it is cheap.
  GroupTerms group_terms{};  ///< Unless it is cheap and on one sample.
  /// Writes h of `tuple` and of the next count - 1 tuples, which differ from it in the first row alone.
  std::function<void(const Index* tuple, Index count, double* values)> evaluate_run{};

  [[nodiscard]] BlockShape block_shape(const Grouping& grouping) const {
    if (terms_in_tiles) return {768, tile_columns};  // enough rows to repay packing the columns
    return cheap ? BlockShape{std::max<Index>(256 / grouping.size, 32), 1024} : BlockShape{64, 256};
  }

  [[nodiscard]] SumAlongRow rows_of(const Block& block, const Grouping& grouping) const {
    if (row_terms && grouping.size == 1) return row_terms;
    return along_rows(terms_in_tiles ? terms_in_tiles(block) : group_terms, block, grouping);
  }
};

inline PairSums sum_all_pairs(const CompleteKernel& kernel, double centre, const Grouping& grouping, const Walk& walk,
                              const BlockTotals& totals_of = {}) {
  const Index groups = divide_up(kernel.shapes.front().rows, grouping.size);
  const Index columns = kernel.shapes.back().rows;
  const Staircase region =
      kernel.shapes.size() == 1 ? Staircase::upper_triangle(groups) : Staircase::rectangle(groups, columns);
  PairSums all = sum_region(region, columns, kernel.block_shape(grouping), walk, [&](const Block& block, int) {
    const SumAlongRow sum_row = kernel.rows_of(block, grouping);
    PairSums sums = totals_of ? sum_and_show(block, sum_row, centre, totals_of) : sum_block(block, sum_row, centre);
    if (std::isfinite(sums.sum)) return sums;
    for (Index group = block.rows.begin; group < block.rows.end; ++group) {
      const Span span = block.columns_of(group);
      for (const Index row : grouping.rows_of(group)) {
        std::vector<Index> pairs(2 * span.size(), row);
        std::iota(pairs.begin() + span.size(), pairs.end(), span.begin);
        kernel.check_finite(pairs.data(), span.size());
      }
    }
    return sums;
  });
  check_no_overflow(kernel.function, all.sum);
  return all;
}

/// Visits tuples in the order of their ranks, a run of first rows at a time.
class TupleOdometer {
 public:
  TupleOdometer(const Shapes& shapes, std::int64_t rank) {
    for (Index offset = 0; const auto [rows, degree] : shapes) {
      for (int place = 0; place < degree; ++place) slots_.push_back({place, place + 1 == degree ? rows : 0, offset});
      offset += rows;
    }
    tuple_.resize(slots_.size());
    unrank_tuple(rank, shapes, tuple_.data(), 1);
  }

  [[nodiscard]] const std::vector<Index>& tuple() const { return tuple_; }
  /// Where the row in `slot` is among the rows of all the samples, end to end.
  [[nodiscard]] Index position(Index slot) const { return slots_[slot].offset + tuple_[slot]; }
  [[nodiscard]] Index run_length() const { return limit(0) - tuple_[0]; }

  /// `steps` is at most `run_length()`.
  void advance(Index steps) {
    tuple_[0] += steps;
    for (Index slot = 0; slot + 1 < std::ssize(tuple_) && tuple_[slot] == limit(slot); ++slot) {
      tuple_[slot] = slots_[slot].place;
      ++tuple_[slot + 1];
    }
  }

 private:
  struct Slot {
    Index place;   // within its sample, and so its least row
    Index rows;    // of its sample for a last slot; 0 for the others, which the next slot bounds
    Index offset;  // the rows of the samples before
  };

  [[nodiscard]] Index limit(Index slot) const { return slots_[slot].rows > 0 ? slots_[slot].rows : tuple_[slot + 1]; }

  std::vector<Slot> slots_;
  std::vector<Index> tuple_;
};

struct RowSums {
  std::vector<double> rows;  ///< Of all the samples, end to end.
  CompensatedSum sum{};
  double squares = 0;
};

inline RowSums sum_ranks(const CompleteKernel& kernel, double centre, Span ranks, Index total_rows) {
  constexpr Index kLongestRun = 512;
  std::array<double, kLongestRun> values{};
  RowSums sums{.rows = std::vector<double>(total_rows)};
  TupleOdometer odometer(kernel.shapes, ranks.begin);
  for (Index left = ranks.size(); left > 0;) {
    const Index count = std::min({left, odometer.run_length(), kLongestRun});
    kernel.evaluate_run(odometer.tuple().data(), count, values.data());
    const ValueSums run = sum_centred_into(values.data(), count, centre, &sums.rows[odometer.position(0)]);
    if (!std::isfinite(run.sum)) {
      std::vector<Index> tuple = odometer.tuple();
      for (Index i = 0; i < count; ++i, ++tuple[0]) kernel.check_finite(tuple.data(), 1);
    }
    for (Index slot = 1; slot < std::ssize(odometer.tuple()); ++slot) sums.rows[odometer.position(slot)] += run.sum;
    sums.sum += run.sum;
    sums.squares += run.squares;
    odometer.advance(count);
    left -= count;
  }
  return sums;
}

inline void sum_all_tuples(const CompleteKernel& kernel, const Walk& walk, TupleMoments& moments) {
  Index total_rows = 0;
  Index tuples = 1;
  for (const auto [rows, degree] : kernel.shapes) {
    total_rows += rows;
    tuples *= Index(count_subsets(rows, degree));
  }
  const Index task_size = std::max<Index>(1 << 14, 16 * total_rows);  // dwarfs the cost of a task's own row sums
  RowSums all{.rows = std::vector<double>(total_rows)};
  InOrder<RowSums> parts(walk.team.size(), [&](const RowSums& part) {
    add_at(all.rows, 0, part.rows);
    all.sum += part.sum.value();
    all.squares += part.squares;
  });
  walk.team.for_each(divide_up(tuples, task_size), [&](Index task, int thread) {
    const Span ranks{task * task_size, std::min(tuples, (task + 1) * task_size)};
    parts.run(task, [&] { return sum_ranks(kernel, moments.centre, ranks, total_rows); });
    if (thread == 0 && ranks.end < tuples) report_or_cancel(walk.progress, {walk.stage, ranks.end, tuples});
  });
  report_or_cancel(walk.progress, {walk.stage, tuples, tuples});
  moments.sum = all.sum.value();
  moments.squares = all.squares;
  check_no_overflow(kernel.function, moments.sum);
  for (Index first = 0; const auto [rows, degree] : kernel.shapes) {
    moments.add_sample(std::span(all.rows).subspan(first, rows), degree);
    first += rows;
  }
}

/// A pass over all tuples, of which there is at least one.
inline TupleMoments complete_moments(const CompleteKernel& kernel, const Walk& walk) {
  constexpr double kMostTuples = 0x1p60;
  const double tuples = count_tuples(kernel.shapes);
  if (tuples > kMostTuples)
    reject(kernel.function, "there are ", tuples, " tuples, and at most 2^60 can be visited",
           cure("draw a sample of them, as incomplete_u_statistic does"));
  TupleMoments moments{.centre = kernel.typical_value(), .count = tuples};
  if (kernel.evaluate_run) {
    sum_all_tuples(kernel, walk, moments);
    return moments;
  }
  const PairSums sums = sum_all_pairs(kernel, moments.centre, {}, walk);
  moments.sum = sums.sum;
  moments.squares = sums.squares;
  if (kernel.shapes.size() == 1) {
    moments.add_sample(sums.on_both_sides(), 2);
  } else {
    moments.add_sample(sums.rows, 1);
    moments.add_sample(sums.columns, 1);
  }
  return moments;
}

/// Sums by row, by column and in squares cost more than a cheap kernel does. Random groups of rows are independent
/// items too, and the mean of h over a group is a kernel whose components are h's, divided by the size of the group
/// where they involve its rows. So every pair counts towards the error, at the cost of one addition.
inline UStatistic grouped_u_statistic(const CompleteKernel& kernel, Index group, const Walk& walk) {
  constexpr std::uint64_t kPurpose = 0x67726f7570;
  const Shapes& shapes = kernel.shapes;
  Grouping grouping{group, all_rows(shapes[0].rows)};
  RandomStream(kPurpose, kPurpose).shuffle(grouping.order);
  const double centre = kernel.typical_value();
  const ProgressCallback in_pairs = [&](const Progress& progress) {
    const std::int64_t pairs = shapes[0].rows * shapes[1].rows;
    const std::int64_t done = progress.done == progress.total ? pairs : std::min(progress.done * group, pairs - 1);
    return asks_to_stop(walk.progress, {progress.stage, done, pairs}) ? Flow::stop : Flow::proceed;
  };
  const PairSums sums = sum_all_pairs(kernel, centre, grouping, {walk.team, in_pairs, walk.stage});
  const auto whole_groups = std::span(sums.rows).first(shapes[0].rows / group);
  const TupleMoments all{.centre = centre, .count = count_tuples(shapes), .sum = sums.sum};

  const Shapes grouped{{std::ssize(whole_groups), 1}, shapes[1]};
  const auto size = double(group);
  TupleMoments of_groups{.centre = centre * size,
                         .count = count_tuples(grouped),
                         .sum = std::accumulate(whole_groups.begin(), whole_groups.end(), 0.0),
                         .squares = sums.squares};
  of_groups.add_sample(whole_groups, 1);
  of_groups.add_sample(sums.columns, 1);
  auto components = raw_components(grouped, of_groups.about(of_groups.mean()), complete_weights(grouped));
  if (components) {  // these are of a group's sum, not of its mean
    components->single[0] /= size;
    components->single[1] /= size * size;
    components->interaction /= size;
  }
  return make_estimate(all.mean(), all.count, shapes, components, complete_weights(shapes));
}

inline UStatistic complete_u_statistic(const CompleteKernel& kernel, bool exact_error, const Walk& walk) {
  constexpr Index kLeastGroups = 128;  // leaves a relative noise of at most about 6% in the standard error
  constexpr Index kLargestGroup = 256;
  constexpr double kLeastGroupedPairs = 0x1p26;
  const Shapes& shapes = kernel.shapes;
  check_shapes(kernel.function, shapes);
  check_symmetric(kernel, count_tuples(shapes));
  const Index group = std::min(shapes[0].rows / kLeastGroups, kLargestGroup);
  if (!exact_error && kernel.cheap && kernel.group_terms && shapes.size() == 2 && group > 1 &&
      count_tuples(shapes) >= kLeastGroupedPairs)
    return grouped_u_statistic(kernel, group, walk);
  const TupleMoments moments = complete_moments(kernel, walk);
  return infer(moments.mean(), moments.count, shapes, moments.about(moments.mean()), complete_weights(shapes));
}

}  // namespace pairrank::detail
