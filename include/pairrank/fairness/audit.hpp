#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/fairness/grouped_scores.hpp>
#include <pairrank/roc/error_rate.hpp>

namespace pairrank {

struct AuditOptions {
  RocLevels levels{};
  Interval range{0, 1};           ///< The levels over which the largest ROC gap is sought.
  std::optional<Gamma> gamma{};   ///< A constraint of your own to measure too.
  std::vector<double> weights{};  ///< One for each row, or none. A resampled row keeps its weight.
  Index resamples = 1000;         ///< From 20 to 100,000, or 0 for no intervals.
  double confidence = 0.95;
  std::uint64_t seed = 0;
  int threads = 0;  ///< 0 means one for each core. No result depends on it.
  ProgressCallback progress{};
};

/// It has no value if it needs a class that a group lacks, and no interval if that class has a single row.
struct AuditFigure : IntervalEstimate {
  std::optional<double> standard_error{};
};

struct GroupAudit {
  std::string name{};
  Index negatives = 0;  ///< Rows of weight above 0.
  Index positives = 0;
  AuditFigure auc{};  ///< Within the group.
};

/// Delta_H or Delta_G.
struct SideAudit {
  std::vector<AuditFigure> gaps{};  ///< At each of the side's levels.
  AuditFigure sup{};                ///< Over the range. Its interval comes from a band around the whole curve.
};

struct PairAudit {
  GroupPair groups{};
  std::array<AuditFigure, 5> elementary{};                  ///< C_1 to C_5.
  std::array<AuditFigure, kAucParities.size()> parities{};  ///< In the order of `kAucParities`.
  AuditFigure gamma{};                                      ///< If one was given.
  SideAudit negatives{};
  SideAudit positives{};
};

struct FairnessAudit {
  AuditFigure auc{};
  std::vector<GroupAudit> groups{};
  std::vector<PairAudit> pairs{};  ///< Every two groups, the lower number first.
};

namespace detail {

using CellStatistic = std::function<std::optional<double>(const GroupedScores&)>;

/// Resamples the rows within each cell. The scores are sorted once, so that one sweep gives the AUCs of all the cells.
class CellResampler {
 public:
  /// One row cannot show its spread, so its cell is taken to be empty.
  explicit CellResampler(CellScores rows) : cells_(rows.size()) {
    for (Index number = 0; number < std::ssize(rows); ++number)
      if (rows[number].size() > 1) add_cell(number, rows[number]);
    radix_sort(std::span(sweep_), [&](const Step& step) { return score_of(step); });
    for (Index at = 0; at + 1 < std::ssize(sweep_); ++at)
      sweep_[at].ties_with_next = score_of(sweep_[at]) == score_of(sweep_[at + 1]);
  }

  [[nodiscard]] GroupedScores resample(std::uint64_t seed, Index draw) const {
    std::vector<std::vector<double>> masses;
    masses.reserve(cells_.size());
    for (const Cell& cell : cells_) masses.push_back(draw_masses(cell, RandomStream(seed, draw, masses.size())));
    const std::vector<Sides> wins = doubled_wins(masses);
    std::vector<double> totals;
    std::vector<Tally> tallies;
    for (std::vector<double>& running : masses) {
      std::partial_sum(running.begin(), running.end(), running.begin());
      const Cell& cell = cells_[tallies.size()];
      tallies.push_back(Tally::of_running(cell.scores, std::move(running)));
      totals.push_back(cell.unit * tallies.back().total());
    }
    return GroupedScores(std::move(tallies), [&](Index lower, Index higher) {
      const Sides& against_group = wins[(higher * std::ssize(cells_) + lower) / 2];
      return against_group[lower % 2] / (2 * totals[lower] * totals[higher]);
    });
  }

 private:
  using Sides [[gnu::vector_size(16)]] = double;  // a group's negatives and positives

  struct Cell {
    std::vector<double> scores;         // distinct, descending
    std::vector<std::uint32_t> levels;  // each row's place in `scores`, from the lowest row up
    std::vector<double> weights;        // of those rows; empty if each is 1
    double unit = 1;                    // a power of two, which keeps the products of two cells' weights in range
  };

  /// One distinct score of one cell.
  struct Step {
    std::uint32_t level;
    std::uint16_t cell;
    bool ties_with_next;
  };

  [[nodiscard]] double score_of(const Step& step) const { return cells_[step.cell].scores[step.level]; }

  void add_cell(Index number, std::span<WeightedScore<double>> rows) {
    radix_sort(rows, [](const WeightedScore<double>& row) { return row.score; });
    Cell& cell = cells_[number];
    cell.levels.resize(rows.size());
    for (Index row = std::ssize(rows) - 1; row >= 0; --row) {
      if (cell.scores.empty() || cell.scores.back() != rows[row].score) {
        sweep_.push_back({std::uint32_t(cell.scores.size()), std::uint16_t(number), false});
        cell.scores.push_back(rows[row].score);
      }
      cell.levels[row] = std::uint32_t(cell.scores.size() - 1);
    }
    if (std::ranges::all_of(rows, [](const WeightedScore<double>& row) { return row.weight == 1; })) return;
    for (const WeightedScore<double>& row : rows) cell.weights.push_back(row.weight);
    cell.unit = std::ldexp(1.0, -std::ilogb(std::ranges::max(cell.weights)));
  }

  /// The weight that a resample puts on each of a cell's scores.
  static std::vector<double> draw_masses(const Cell& cell, RandomStream random) {
    const Index size = std::ssize(cell.levels);
    std::vector<std::uint16_t> copies(size);  // small, so that the random writes stay in cache
    for (Index draw = 0; draw < size; ++draw) ++copies[random.below(size)];
    std::vector<double> masses(cell.scores.size());
    for (Index row = 0; row < size; ++row)
      masses[cell.levels[row]] += copies[row] * (cell.weights.empty() ? 1 : cell.weights[row]);
    return masses;
  }

  /// For each cell and each group, twice the weight of the pairs that the cell wins, a tie counting one half.
  [[nodiscard]] std::vector<Sides> doubled_wins(const std::vector<std::vector<double>>& masses) const {
    constexpr std::array<Sides, 2> kSide{Sides{1, 0}, Sides{0, 1}};
    const Index groups = std::ssize(cells_) / 2;
    std::vector<Sides> wins(cells_.size() * groups);
    std::vector<Sides> below(groups);
    std::vector<std::pair<const double*, double>> sources;  // each cell's masses and unit, side by side for the loop
    sources.reserve(cells_.size());
    for (const Cell& cell : cells_) sources.emplace_back(masses[sources.size()].data(), cell.unit);
    const auto mass_of = [&](const Step& step) {
      return sources[step.cell].first[step.level] * sources[step.cell].second;
    };
    const auto beat_those_below = [&](const Step& step, double mass) {
      for (Index group = 0; group < groups; ++group) wins[step.cell * groups + group] += mass * below[group];
    };
    const auto pass = [&](const Step& step, double mass) { below[step.cell / 2] += mass * kSide[step.cell % 2]; };
    for (auto first = sweep_.begin(); first != sweep_.end(); ++first) {
      if (!first->ties_with_next) {
        const Step step = *first;
        const double mass = mass_of(step);
        beat_those_below(step, 2 * mass);
        pass(step, mass);
        continue;
      }
      const auto last = std::find_if(first, sweep_.end(), [](const Step& step) { return !step.ties_with_next; });
      const std::span tied(first, last + 1);
      for (const Step& step : tied) beat_those_below(step, mass_of(step));
      for (const Step& step : tied) pass(step, mass_of(step));
      for (const Step& step : tied) beat_those_below(step, mass_of(step));
      first = last;
    }
    return wins;
  }

  std::vector<Cell> cells_;
  std::vector<Step> sweep_;  // ascending
};

/// Each statistic's values on the resamples, ascending; none if it is undefined on them.
inline std::vector<std::vector<double>> bootstrap_cells(CellScores cells, std::span<const CellStatistic> statistics,
                                                        Index resamples, std::uint64_t seed, ThreadTeam& team,
                                                        const ProgressCallback& progress) {
  constexpr Index kMostValues = Index(1) << 27;
  if (std::ssize(statistics) * resamples > kMostValues)
    reject("audit_scores", resamples, " resamples of ", statistics.size(), " figures would take over 1 GiB",
           cure("pass fewer resamples, groups or levels"));
  const CellResampler resampler(std::move(cells));
  std::vector<std::vector<double>> draws(statistics.size(), std::vector<double>(resamples));
  std::atomic<Index> done = 0;
  team.for_each(resamples, [&](Index draw, int thread) {
    const GroupedScores resampled = resampler.resample(seed, draw);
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

/// One figure of an audit, and how to compute it.
struct AuditEntry {
  AuditFigure* figure;
  CellStatistic statistic;
};

inline void list_side(SideAudit& audit, ClassSide side, std::span<const double> levels, GroupPair pair,
                      std::vector<AuditEntry>& entries) {
  audit.gaps.resize(levels.size());
  for (std::size_t k = 0; k < levels.size(); ++k)
    entries.push_back({&audit.gaps[k], [=](const GroupedScores& s) { return s.roc_gap(side, levels[k], pair); }});
}

inline std::vector<AuditEntry> list_figures(FairnessAudit& audit, const AuditOptions& options) {
  std::vector<AuditEntry> entries{{&audit.auc, [](const GroupedScores& scores) { return scores.auc(); }}};
  for (Index group = 0; group < std::ssize(audit.groups); ++group)
    entries.push_back({&audit.groups[group].auc, [=](const GroupedScores& s) { return s.auc(group, group); }});
  for (PairAudit& pair : audit.pairs) {
    const auto list_gap = [&](AuditFigure& figure, AucConstraint constraint) {
      entries.push_back({&figure, [constraint, groups = pair.groups](const GroupedScores& scores) {
                           return scores.auc_gap(constraint, groups);
                         }});
    };
    for (std::size_t l = 0; l < pair.elementary.size(); ++l) {
      Gamma unit;
      unit.weights[l] = 1;
      list_gap(pair.elementary[l], unit);
    }
    for (std::size_t k = 0; k < kAucParities.size(); ++k) list_gap(pair.parities[k], kAucParities[k]);
    if (options.gamma) list_gap(pair.gamma, *options.gamma);
    list_side(pair.negatives, ClassSide::negatives, options.levels.negatives, pair.groups, entries);
    list_side(pair.positives, ClassSide::positives, options.levels.positives, pair.groups, entries);
  }
  return entries;
}

inline void check_audit(const GroupedLabels& labels, const AuditOptions& options) {
  constexpr std::string_view kName = "audit_scores";
  constexpr Index kMostResamples = 100'000;
  check_several_groups(kName, labels.names());
  check_roc_levels(kName, options.levels);
  check_level_range(kName, options.range);
  check_level(kName, "confidence", options.confidence);
  if (options.resamples != 0 && (options.resamples < 20 || options.resamples > kMostResamples))
    reject(kName, option("resamples"), " is ", options.resamples, cure("pass 20 to ", kMostResamples),
           cure("0 for no intervals"));
}

inline FairnessAudit audit_cells(CellScores cells, const GroupedLabels& labels, const AuditOptions& options) {
  FairnessAudit audit;
  for (Index group = 0; group < labels.groups(); ++group)
    audit.groups.push_back({labels.names()[group], std::ssize(cells[2 * group]), std::ssize(cells[2 * group + 1])});
  for (const GroupPair pair : all_group_pairs(labels.groups())) audit.pairs.push_back({pair});
  const GroupedScores exact = tally_cells("audit_scores", cells);
  std::vector<CellStatistic> statistics;
  const std::vector<AuditEntry> entries = list_figures(audit, options);
  for (const AuditEntry& entry : entries) {
    entry.figure->value = entry.statistic(exact);
    statistics.push_back(entry.statistic);
  }
  std::vector<AuditFigure*> sups;
  for (PairAudit& pair : audit.pairs)
    for (const ClassSide side : {ClassSide::negatives, ClassSide::positives}) {
      sups.push_back(side == ClassSide::negatives ? &pair.negatives.sup : &pair.positives.sup);
      sups.back()->value = exact.sup_roc_gap(side, options.range, pair.groups);
      statistics.push_back(distance_from(exact, side, options.range, pair.groups));
    }
  if (options.resamples == 0) return audit;

  ThreadTeam team("audit_scores", options.threads);
  auto draws = bootstrap_cells(std::move(cells), statistics, options.resamples, options.seed, team, options.progress);
  const double tail = (1 - options.confidence) / 2;
  for (std::size_t k = 0; k < entries.size(); ++k) {
    if (draws[k].empty()) continue;
    entries[k].figure->interval = Interval{sorted_quantile(draws[k], tail), sorted_quantile(draws[k], 1 - tail)};
    entries[k].figure->standard_error = bootstrap_deviation(draws[k]);
  }
  // Noise only ever raises a supremum, so its own percentiles would rule out 0 even for equal groups.
  for (std::size_t k = 0; k < sups.size(); ++k) {
    const std::vector<double>& distances = draws[entries.size() + k];
    if (distances.empty()) continue;
    const double reach = sorted_quantile(distances, options.confidence);
    sups[k]->interval = Interval{std::max(0.0, *sups[k]->value - reach), std::min(1.0, *sups[k]->value + reach)};
  }
  return audit;
}

}  // namespace detail

/// Every fairness measure of the scores, with percentile intervals from resampling the rows within each class of each
/// group. Rows are taken to be independent. Time is O(n log n + resamples * n * groups).
/// @throws std::invalid_argument if there is one group, a score is NaN, or a level is outside (0, 1).
template <NumberRange Scores>
[[nodiscard]] FairnessAudit audit_scores(const Scores& scores, const GroupedLabels& labels,
                                         const AuditOptions& options = {}) {
  detail::check_audit(labels, options);
  return detail::audit_cells(detail::scores_by_cell("audit_scores", scores, labels, options.weights), labels, options);
}

}  // namespace pairrank
