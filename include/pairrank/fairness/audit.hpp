#pragma once

#include <array>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/fairness/detail/cell_bootstrap.hpp>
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
