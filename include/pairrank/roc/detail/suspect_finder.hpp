#pragma once
// Ranks rows and pairs of identities by medians, which one bad row cannot move and a large identity cannot flood.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/detail/best.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/roc/detail/count/highest_pairs.hpp>
#include <pairrank/roc/detail/identities.hpp>
#include <pairrank/roc/detail/pass/passes.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>
#include <pairrank/roc/detail/pass/source.hpp>
#include <pairrank/roc/pair_roc_options.hpp>
#include <pairrank/roc/suspects.hpp>

namespace pairrank::detail {

/// All of `rows`, or `most` of them at even steps.
inline std::vector<Index> evenly_spaced(std::span<const Index> rows, Index most) {
  const Index count = std::min(most, std::ssize(rows));
  std::vector<Index> chosen(count);
  for (Index k = 0; k < count; ++k) chosen[k] = rows[k * std::ssize(rows) / count];
  return chosen;
}

inline bool is_more_suspect(const SuspectRow& a, const SuspectRow& b) {
  return std::tie(a.mate_score, a.row) < std::tie(b.mate_score, b.row);
}

template <Real Score>
class SuspectFinder {
 public:
  SuspectFinder(const Scorer<Score>& scorer, const Roll& identities, const SuspectOptions& options)
      : scorer_(scorer),
        identities_(identities),
        count_(options.count),
        run_options_{.threads = options.threads, .progress = options.progress},
        passes_("find_suspects", run_options_, alone_),
        left_(identities.of_rows()),
        right_(identities.of_columns()) {
    check_at_least("find_suspects", "count", count_, 1);
    if (left_.size() == 0 || right_.size() == 0 || std::ranges::max(identities.codes) == 0)
      reject("find_suspects", "there is no pair of rows of two identities", cure("pass at least two identities"));
  }

  Suspects find() && {
    const std::vector<double> medians = mate_medians(Side::left);
    const std::vector<Index> typical = typical_rows(left_, medians);
    const Cohort first(typical, identities_.of_rows());
    if (is_one_set()) return {suspect_rows(medians), alike_identities(pairs_within(first).impostor)};
    const Cohort second(typical_rows(right_, mate_medians(Side::right)), identities_.of_columns());
    return {suspect_rows(medians), alike_identities(pairs_across(first, second).impostor)};
  }

 private:
  /// A median of so many rows of an identity is steady enough, and keeps the time linear.
  static constexpr Index kMostRows = 32;

  enum class Side { left, right };

  /// Of two middle scores, the one that gives the labels the benefit of the doubt is taken.
  enum class Middle { lower, upper };

  [[nodiscard]] bool is_one_set() const { return !identities_.gallery_start; }

  [[nodiscard]] static std::span<const Index> rows_of(const Cohort& cohort, int identity) {
    const Span positions = cohort.positions_of(identity);
    return std::span(cohort.rows).subspan(positions.begin, positions.size());
  }

  [[nodiscard]] double median_score(std::span<const RowPair> pairs, Middle middle) const {
    std::vector<double> scores(pairs.size());
    scorer_.score_listed(pairs, scores.data());
    const auto median = scores.begin() + (std::ssize(scores) - (middle == Middle::lower ? 1 : 0)) / 2;
    std::ranges::nth_element(scores, median);
    return *median;
  }

  /// For each row of one side, the median of its scores with its mates, or NaN if it has none.
  [[nodiscard]] std::vector<double> mate_medians(Side side) {
    constexpr Index kRowsInATask = 256;
    const bool is_left = side == Side::left;
    const std::span<const int> codes = is_left ? identities_.of_rows() : identities_.of_columns();
    const Index rows = std::ssize(codes);
    std::vector<double> medians(rows, std::numeric_limits<double>::quiet_NaN());
    passes_.team().for_each(divide_up(rows, kRowsInATask), [&](Index task, int thread) {
      const Index first = task * kRowsInATask;
      if (thread == 0) report_or_cancel(run_options_.progress, {"suspect rows", first, rows});
      std::vector<RowPair> pairs;
      for (Index row = first; row < std::min(first + kRowsInATask, rows); ++row) {
        pairs.clear();
        for (const Index mate : evenly_spaced(rows_of(is_left ? right_ : left_, codes[row]), kMostRows))
          if (!is_one_set() || mate != row) pairs.push_back(is_left ? RowPair{row, mate} : RowPair{mate, row});
        if (!pairs.empty()) medians[row] = median_score(pairs, Middle::upper);
      }
    });
    return medians;
  }

  /// For each identity, the first of the rows that are most like their mates.
  [[nodiscard]] static std::vector<Index> typical_rows(const Cohort& cohort, std::span<const double> medians) {
    std::vector<Index> typical;
    for (Index identity = 0; identity < cohort.classes(); ++identity) {
      const std::span<const Index> rows = cohort.rows_of(identity);
      if (rows.empty()) continue;
      Index best = rows[0];
      for (const Index row : rows)
        if (medians[row] > medians[best]) best = row;
      typical.push_back(best);
    }
    return typical;
  }

  [[nodiscard]] std::vector<SuspectRow> suspect_rows(std::span<const double> medians) {
    Best<SuspectRow, is_more_suspect> worst(count_);
    for (Index row = 0; row < std::ssize(medians); ++row) {
      const Index of_its_identity = right_.positions_of(identities_.of_rows()[row]).size();
      const bool has_strangers = of_its_identity < right_.size();
      if (std::isnan(medians[row]) || !has_strangers) continue;
      worst.offer({.row = row, .mates = of_its_identity - (is_one_set() ? 1 : 0), .mate_score = medians[row]});
    }
    std::vector<SuspectRow> suspects = worst.sorted();
    if (!suspects.empty()) find_nearest_strangers(suspects);
    return suspects;
  }

  void find_nearest_strangers(std::vector<SuspectRow>& suspects) {
    PairSet set = probes_by_gallery(std::ssize(suspects), right_.size());
    for (Index k = 0; k < std::ssize(suspects); ++k) set.row_ids[k] = suspects[k].row;
    const ScoredPair none{0, right_.size(), -std::numeric_limits<double>::infinity()};
    std::vector<std::vector<ScoredPair>> by_thread(passes_.threads(), std::vector(suspects.size(), none));
    score_tiles(scorer_, set, passes_.walk("nearest strangers"), [&](const Tile<Score>& tile, int thread) {
      tile.for_each_run([&](Index row, Index first_column, std::span<const Score> scores) {
        const int own_identity = identities_.of_rows()[set.row_ids[row]];
        ScoredPair& nearest = by_thread[thread][row];
        for (Index k = 0; k < std::ssize(scores); ++k) {
          const ScoredPair pair{0, first_column + k, scores[k]};
          if (is_higher_pair(pair, nearest) && identities_.of_columns()[pair.second] != own_identity) nearest = pair;
        }
      });
    });
    for (Index k = 0; k < std::ssize(suspects); ++k) {
      ScoredPair nearest = none;
      for (const std::vector<ScoredPair>& found : by_thread) nearest = std::min(nearest, found[k], is_higher_pair);
      suspects[k].nearest_row = nearest.second;
      suspects[k].nearest_score = nearest.score;
    }
  }

  /// `typical_pairs` has one pair of rows for each pair of identities. The highest of them are scored in full.
  [[nodiscard]] std::vector<AlikeIdentities> alike_identities(const PairSet& typical_pairs) {
    constexpr Index kShortestShortlist = 1000;
    constexpr Index kShortlistedForEach = 10;
    const Index wanted = std::min<Index>(count_, typical_pairs.pairs());
    const Index length = std::max(kShortestShortlist, kShortlistedForEach * wanted);
    const auto source = Source<Score>::of_tiles(scorer_, typical_pairs);
    const PairNames names = is_one_set() ? PairNames::lower_row_first : PairNames::probe_first;
    HighestPairs<Score> highest(source, length, -kInfiniteScore<Score>, names, passes_.threads());
    passes_.run_here<Score>("alike identities", source, {&highest});

    std::vector<ScoredPair> shortlist = highest.highest_first();
    passes_.team().for_each(std::ssize(shortlist), [&](Index k, int) {
      shortlist[k].score = median_score(pairs_between_identities(shortlist[k]), Middle::lower);
    });
    std::ranges::sort(shortlist, is_higher_pair);
    std::vector<AlikeIdentities> alike;
    for (const ScoredPair& pair : std::span(shortlist).first(wanted))
      alike.push_back({pair.first, pair.second, pair.score});
    return alike;
  }

  [[nodiscard]] std::vector<RowPair> pairs_between_identities(const ScoredPair& of) const {
    const std::vector<Index> columns = evenly_spaced(right_.rows_of(identities_.of_columns()[of.second]), kMostRows);
    std::vector<RowPair> pairs;
    for (const Index row : evenly_spaced(left_.rows_of(identities_.of_rows()[of.first]), kMostRows))
      for (const Index column : columns) pairs.push_back({row, column});
    return pairs;
  }

  const Scorer<Score>& scorer_;
  const Roll& identities_;
  Index count_;
  PairRocOptions run_options_;
  Cluster alone_;
  Passes passes_;
  Cohort left_, right_;  ///< The probes and the gallery, or the one set twice.
};

}  // namespace pairrank::detail
