#pragma once
// The scores themselves, with the bits that they have inside `pair_roc`.

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/progress.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank {

/// For calls whose only settings are how they run.
struct RunOptions {
  int threads = 0;  ///< 0 means one for each core. No result depends on it.
  ProgressCallback progress{};
};

namespace detail {

inline void check_listed_pairs(std::string_view function, std::span<const RowPair> pairs, Index first_rows,
                               Index second_rows) {
  for (Index i = 0; i < std::ssize(pairs); ++i) {
    const auto [first, second] = pairs[i];
    if (first < 0 || first >= first_rows || second < 0 || second >= second_rows)
      reject(function, option("pairs"), " is (", first, ", ", second, ") ", at_row(i),
             cure("pass rows from (0, 0) to (", first_rows - 1, ", ", second_rows - 1, ")"));
  }
}

// A benchmark's list is often a large part of some rows by some columns. The kernels score a pair several times faster
// in a tile than alone, and to the same bits, so it pays to score the whole rectangle and pick from it.

/// The distinct rows on one side of a list, in the order in which they come.
struct ListedSide {
  std::vector<Index> rows;
  std::vector<std::int32_t> place_of;  ///< For each row of the sample, its place in `rows`, or -1.

  void add(Index row) {
    if (row >= std::ssize(place_of)) place_of.resize(row + 1, -1);
    if (place_of[row] >= 0) return;
    place_of[row] = std::int32_t(rows.size());
    rows.push_back(row);
  }
};

/// Writes the scores of `pairs` if they fill enough of a rectangle, and returns whether they did.
template <Real Score>
bool score_if_dense(const Scorer<Score>& scorer, std::span<const RowPair> pairs, ThreadTeam& team, double* scores) {
  constexpr Index kFewestPairs = Index(1) << 16;  // fewer do not repay the packing of the columns
  constexpr Index kMostCellsForAPair = 5;
  // A user's own similarity gains nothing from tiles, and should not see pairs that were not listed.
  if (scorer.operands() == nullptr || std::ssize(pairs) < kFewestPairs) return false;
  ListedSide left;
  ListedSide right;
  for (const auto [first, second] : pairs) {
    left.add(first);
    right.add(second);
    if (left.rows.size() * right.rows.size() > kMostCellsForAPair * pairs.size()) return false;
  }

  const Index width = std::ssize(right.rows);
  const PairSet rectangle{left.rows, right.rows, {Staircase::rectangle(std::ssize(left.rows), width)}};
  const std::vector<Score> cells = all_scores(scorer, rectangle, {team, {}});
  for (const auto [first, second] : pairs) *scores++ = cells[left.place_of[first] * width + right.place_of[second]];
  return true;
}

template <Real Score>
void score_pair_list(const Scorer<Score>& scorer, std::span<const RowPair> pairs, const RunOptions& options,
                     double* scores) {
  if (const KernelOperands<Score>* operands = scorer.operands(); operands != nullptr && operands->order_matters()) {
    // A list says which row is the probe, as two sets do.
    const PackedRows<Score> gallery = operands->right;
    return score_pair_list(PackedScorer<Score>(operands->left, gallery, operands->form), pairs, options, scores);
  }
  constexpr Index kTask = 4096;
  constexpr Index kStretch = Index(1) << 21;  // bounds the memory of a dense part of the list
  ThreadTeam team("pair_scores", options.threads);
  const Index count = std::ssize(pairs);
  for (Index start = 0; start < count; start += kStretch) {
    const Index length = std::min(kStretch, count - start);
    if (score_if_dense(scorer, pairs.subspan(start, length), team, scores + start)) {
      report_or_cancel(options.progress, {"listed pairs", start, count});
      continue;
    }
    team.for_each(divide_up(length, kTask), [&](Index task, int thread) {
      const Index first = start + task * kTask;
      if (thread == 0) report_or_cancel(options.progress, {"listed pairs", first, count});
      scorer.score_listed(pairs.subspan(first, std::min(kTask, count - first)), scores + first);
    });
  }
  report_or_cancel(options.progress, {"listed pairs", count, count});
}
PAIRRANK_COMPILED_ONCE(score_pair_list);

template <Real Score>
RowMatrix<double> score_rectangle(const Scorer<Score>& scorer, Index probes, Index gallery, const RunOptions& options) {
  ThreadTeam team("score_matrix", options.threads);
  RowMatrix<double> matrix(probes, gallery);
  score_tiles(scorer, probes_by_gallery(probes, gallery), {team, options.progress}, [&](const Tile<Score>& tile, int) {
    tile.for_each_run([&](Index row, Index column, std::span<const Score> scores) {
      std::copy(scores.begin(), scores.end(), &matrix(row, column));
    });
  });
  return matrix;
}

}  // namespace detail

/// The score of each listed pair of rows, in memory linear in the list.
/// @throws std::invalid_argument for a row out of range, or data that the similarity cannot score.
template <Sample X, Similarity<X> S>
[[nodiscard]] Eigen::VectorXd pair_scores(const X& embeddings, std::span<const RowPair> pairs, const S& similarity,
                                          const RunOptions& options = {}) {
  detail::check_listed_pairs("pair_scores", pairs, detail::item_count(embeddings), detail::item_count(embeddings));
  Eigen::VectorXd scores(std::ssize(pairs));
  detail::with_scorer("pair_scores", embeddings, similarity,
                      [&](const auto& scorer) { detail::score_pair_list(scorer, pairs, options, scores.data()); });
  return scores;
}

/// The same where each pair's `first` is a row of `probes` and its `second` a row of `gallery`.
template <Sample X, SampleLike<X> Y, Similarity<X> S>
[[nodiscard]] Eigen::VectorXd pair_scores(const X& probes, const Y& gallery, std::span<const RowPair> pairs,
                                          const S& similarity, const RunOptions& options = {}) {
  detail::check_listed_pairs("pair_scores", pairs, detail::item_count(probes), detail::item_count(gallery));
  Eigen::VectorXd scores(std::ssize(pairs));
  detail::with_scorer("pair_scores", probes, gallery, similarity,
                      [&](const auto& scorer) { detail::score_pair_list(scorer, pairs, options, scores.data()); });
  return scores;
}

/// The score of every probe (a row of the result) against every gallery item (a column). This is the one call that
/// stores all its pairs, at 8 bytes each; `pair_roc` and `identify` do not need it.
template <Sample X, SampleLike<X> Y, Similarity<X> S>
[[nodiscard]] RowMatrix<double> score_matrix(const X& probes, const Y& gallery, const S& similarity,
                                             const RunOptions& options = {}) {
  return detail::with_scorer("score_matrix", probes, gallery, similarity, [&](const auto& scorer) {
    return detail::score_rectangle(scorer, detail::item_count(probes), detail::item_count(gallery), options);
  });
}

}  // namespace pairrank
