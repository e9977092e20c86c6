#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <tuple>
#include <vector>

#include <pairrank/core/detail/best.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/roc/detail/count/best_candidates.hpp>
#include <pairrank/roc/detail/count/highest_pairs.hpp>
#include <pairrank/roc/detail/identities.hpp>
#include <pairrank/roc/detail/pass/passes.hpp>
#include <pairrank/roc/suspects.hpp>

namespace pairrank {
namespace detail {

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

/// Ranks rows and pairs of identities by medians, which one bad row cannot move and a large identity cannot flood.
class SuspectFinder {
 public:
  template <Real Score>
  SuspectFinder(const Scorer<Score>& scorer, const RowCodes& identities, const SuspectOptions& options)
      : source_(Source::of_scorer(scorer)),
        identities_(identities),
        count_(options.count),
        passes_("find_suspects", options.threads, options.progress),
        left_(identities.of_rows()),
        right_(identities.of_columns()) {
    check_at_least("find_suspects", "count", count_, 1);
    if (left_.size() == 0 || right_.size() == 0 || greatest(identities.codes) == 0)
      reject("find_suspects", "there is no pair of rows of two identities", cure("pass at least two identities"));
  }

  Suspects find() && {
    const std::vector<double> medians = mate_medians(Side::left);
    const std::vector<Index> typical = typical_rows(left_, medians);
    const RowsByIdentity first(typical, identities_.of_rows());
    if (is_one_set()) return {suspect_rows(medians), alike_identities(pairs_within(first).impostor)};
    const RowsByIdentity second(typical_rows(right_, mate_medians(Side::right)), identities_.of_columns());
    return {suspect_rows(medians), alike_identities(pairs_across(first, second).impostor)};
  }

 private:
  /// A median of so many rows of an identity is steady enough, and keeps the time linear.
  static constexpr Index kMostRows = 32;

  enum class Side { left, right };

  /// Of two middle scores, the one that gives the labels the benefit of the doubt is taken.
  enum class Middle { lower, upper };

  [[nodiscard]] bool is_one_set() const { return !identities_.gallery_start; }

  [[nodiscard]] static std::span<const Index> rows_of(const RowsByIdentity& listed, int identity) {
    const Span positions = listed.positions_of(identity);
    return std::span(listed.rows).subspan(positions.begin, positions.size());
  }

  [[nodiscard]] double median_score(std::span<const RowPair> pairs, Middle middle) const {
    std::vector<double> scores(pairs.size());
    source_.scorer->score_listed(pairs, scores.data());
    const auto median = scores.begin() + (std::ssize(scores) - (middle == Middle::lower ? 1 : 0)) / 2;
    std::nth_element(scores.begin(), median, scores.end());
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
      if (thread == 0) report_or_cancel(passes_.walk({}).progress, {"suspect rows", first, rows});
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
  [[nodiscard]] static std::vector<Index> typical_rows(const RowsByIdentity& listed, std::span<const double> medians) {
    std::vector<Index> typical;
    for (Index identity = 0; identity < listed.classes(); ++identity) {
      const std::span<const Index> rows = listed.rows_of(identity);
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
    set.make_holes(identities_.of_rows(), identities_.of_columns());
    BestCandidates nearest(set, 1, passes_.threads());
    passes_.run_here("nearest strangers", source_.over(set), {&nearest});
    for (Index k = 0; k < std::ssize(suspects); ++k) {
      const std::vector<Candidate> strangers = nearest.best_first(k);
      if (strangers.empty()) refuse_overwritten();
      suspects[k].nearest_row = strangers[0].row;
      suspects[k].nearest_score = strangers[0].score;
    }
  }

  /// `typical_pairs` has one pair of rows for each pair of identities. The highest of them are scored in full.
  [[nodiscard]] std::vector<ScoredPair> alike_identities(const PairSet& typical_pairs) {
    constexpr Index kShortestShortlist = 1000;
    constexpr Index kShortlistedForEach = 10;
    const Index wanted = std::min<Index>(count_, typical_pairs.pairs());
    const Index length = std::max(kShortestShortlist, kShortlistedForEach * wanted);
    const auto source = source_.over(typical_pairs);
    const PairNames names = is_one_set() ? PairNames::lower_row_first : PairNames::probe_first;
    HighestPairs highest(source, length, -HUGE_VAL, names, passes_.threads());
    passes_.run_here("alike identities", source, {&highest});

    std::vector<ScoredPair> shortlist = highest.highest_first();
    passes_.team().for_each(std::ssize(shortlist), [&](Index k, int) {
      shortlist[k].score = median_score(pairs_between_identities(shortlist[k]), Middle::lower);
    });
    sort_highest_first(shortlist);
    shortlist.resize(wanted);
    return shortlist;
  }

  [[nodiscard]] std::vector<RowPair> pairs_between_identities(const ScoredPair& of) const {
    const std::vector<Index> columns = evenly_spaced(right_.rows_of(identities_.of_columns()[of.second]), kMostRows);
    std::vector<RowPair> pairs;
    for (const Index row : evenly_spaced(left_.rows_of(identities_.of_rows()[of.first]), kMostRows))
      for (const Index column : columns) pairs.push_back({row, column});
    return pairs;
  }

  Source source_;
  const RowCodes& identities_;
  Index count_;
  Passes passes_;
  RowsByIdentity left_, right_;  ///< The probes and the gallery, or the one set twice.
};

template <Real Score>
Suspects suspects_of(const Scorer<Score>& scorer, const RowCodes& identities, const SuspectOptions& options) {
  return SuspectFinder(scorer, identities, options).find();
}
PAIRRANK_COMPILED_ONCE(suspects_of);

}  // namespace detail

/// Lists likely labelling mistakes, each once: rows that are unlike their own identity, and pairs of identities that
/// look like one person. The worst pairs of `evaluate` show one bad row again with each of its mates.
///
/// Medians are over at most 32 evenly spaced rows of an identity. The most typical rows of all identities are compared
/// first, and the highest of those pairs (1,000, or 10 times `count`) are then ranked by their medians. So time is
/// linear in the rows, plus one screened pass over the pairs of identities.
/// @throws std::invalid_argument for a single identity, a row that cannot be scored, or lengths that differ.
/// @throws Cancelled if the progress callback stops it.
template <Sample X, LabelRange L, Similarity<X> S>
[[nodiscard]] Suspects find_suspects(const X& embeddings, const L& identities, const S& similarity,
                                     const SuspectOptions& options = {}) {
  const detail::RowCodes codes = detail::coded_identities("find_suspects", embeddings, identities);
  return detail::with_scorer("find_suspects", embeddings, similarity,
                             [&](const auto& scorer) { return detail::suspects_of(scorer, codes, options); });
}

/// The same for probes that are unlike their mates in the gallery, and for identities of probes that look like another
/// one of the gallery.
template <Sample X, LabelRange L, SampleLike<X> Y, LabelsLike<L> M, Similarity<X> S>
[[nodiscard]] Suspects find_suspects(const X& probes, const L& probe_identities, const Y& gallery,
                                     const M& gallery_identities, const S& similarity,
                                     const SuspectOptions& options = {}) {
  const detail::RowCodes codes =
      detail::coded_identities("find_suspects", probes, probe_identities, gallery, gallery_identities);
  return detail::with_scorer("find_suspects", probes, gallery, similarity,
                             [&](const auto& scorer) { return detail::suspects_of(scorer, codes, options); });
}

}  // namespace pairrank
