#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/fairness/grouped_scores.hpp>

namespace pairrank::detail {

using CellStatistic = std::function<std::optional<double>(const GroupedScores&)>;

/// `cell` is ascending, and so needs no second sort. One row cannot show its spread, and gives an empty tally.
inline Tally resample_cell(std::span<const WeightedScore<double>> cell, RandomStream random) {
  Tally tally;
  const Index size = std::ssize(cell);
  if (size < 2) return tally;
  std::vector<int> counts(size);
  for (Index draw = 0; draw < size; ++draw) ++counts[random.below(size)];
  tally.reserve_more(size);
  for (Index i = size - 1; i >= 0; --i) tally.append(cell[i].score, counts[i] * cell[i].weight);
  return tally;
}

/// Each statistic's values on the resamples, ascending; none if it is undefined on them.
inline std::vector<std::vector<double>> bootstrap_cells(CellScores cells, std::span<const CellStatistic> statistics,
                                                        Index resamples, std::uint64_t seed, ThreadTeam& team,
                                                        const ProgressCallback& progress) {
  constexpr Index kMostValues = Index(1) << 27;
  if (std::ssize(statistics) * resamples > kMostValues)
    reject("audit_scores", resamples, " resamples of ", statistics.size(), " figures would take over 1 GiB",
           cure("pass fewer resamples, groups or levels"));
  for (auto& cell : cells) radix_sort(std::span(cell), [](const WeightedScore<double>& row) { return row.score; });
  std::vector<std::vector<double>> draws(statistics.size(), std::vector<double>(resamples));
  std::atomic<Index> done = 0;
  team.for_each(resamples, [&](Index draw, int thread) {
    std::vector<Tally> tallies;
    tallies.reserve(cells.size());
    for (Index cell = 0; cell < std::ssize(cells); ++cell)
      tallies.push_back(resample_cell(cells[cell], RandomStream(seed, draw, cell)));
    const GroupedScores resampled(std::move(tallies));
    for (Index k = 0; k < std::ssize(statistics); ++k)
      draws[k][draw] = statistics[k](resampled).value_or(std::numeric_limits<double>::quiet_NaN());
    ++done;
    if (thread == 0) report_or_cancel(progress, {"resamples", done, resamples});
  });
  for (std::vector<double>& values : draws) {
    if (std::isnan(values.front())) values.clear();
    sort_ascending(values);
  }
  return draws;
}

/// How far a resample's inter-group ROC curve strays from that of `exact`, on a fine grid of the range's levels.
inline CellStatistic distance_from(const GroupedScores& exact, ClassSide side, Interval range, GroupPair pair) {
  constexpr int kSteps = 128;
  const auto curve_of = [=](const GroupedScores& scores) {
    const Tally& first = tallies_of(scores)[cell_of(side, pair.first)];
    const Tally& second = tallies_of(scores)[cell_of(side, pair.second)];
    std::vector<double> shares;
    for (int step = 0; step <= kSteps && first.size() > 0 && second.size() > 0; ++step)
      shares.push_back(share_at_level(first, second, std::lerp(range.low, range.high, double(step) / kSteps)));
    return shares;
  };
  return [curve_of, centre = curve_of(exact)](const GroupedScores& scores) -> std::optional<double> {
    const std::vector<double> shares = curve_of(scores);
    if (shares.empty()) return std::nullopt;
    double distance = 0;
    for (int step = 0; step <= kSteps; ++step) distance = std::max(distance, std::abs(shares[step] - centre[step]));
    return distance;
  };
}

inline double sorted_quantile(std::span<const double> ascending, double share) {
  const double place = share * double(ascending.size() - 1);
  return std::lerp(ascending[std::size_t(place)], ascending[std::size_t(std::ceil(place))], place - std::floor(place));
}

inline double bootstrap_deviation(std::span<const double> values) {
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / double(values.size());
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / double(values.size() - 1));
}

}  // namespace pairrank::detail
