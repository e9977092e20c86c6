#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/progress.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/labelrank/ranking.hpp>
#include <pairrank/learn/binary_learner.hpp>

namespace pairrank {

struct RankLabelsOptions {
  Index top = 0;  ///< Keep this many labels for each row. With 0, or more than there are, all.
  int threads = 0;
  ProgressCallback progress{};
};

/// What `rank_labels` gives for each row.
template <class Label>
struct LabelRankings {
  std::vector<Label> classes{};     ///< Ascending.
  std::vector<Ranking> rankings{};  ///< Positions in `classes`, from the most likely label down.
  std::vector<bool> cyclic{};       ///< Whether the row's duels hold a cycle. Always false for a model without duels.

  /// The label that a row has at a place, counting from 0.
  [[nodiscard]] Label label(Index row, Index place = 0) const { return classes.at(rankings.at(row).at(place)); }
};

namespace detail {

/// A row's standing for each class: its wins, then what breaks their ties.
using Standings = std::vector<std::pair<int, double>>;

/// Fills in the standings, which arrive as zeros, of each row of a block.
template <Real Scalar>
using StandingsOf = std::function<void(const RowsRef<Scalar>& block, std::span<Standings> standings)>;

/// In a tournament without a cycle, and only there, no two players have won equally often.
inline bool has_equal_wins(const Standings& standings) {
  std::vector<bool> taken(standings.size());
  for (const auto& standing : standings) {
    if (taken[standing.first]) return true;
    taken[standing.first] = true;
  }
  return false;
}

/// Ranks a block of rows at a time, so that only the result grows with their number.
template <Real Scalar, class Label>
LabelRankings<Label> rank_blocks(const RowsRef<Scalar>& rows, Index features, const std::vector<Label>& classes,
                                 bool duels, const StandingsOf<Scalar>& standings_of,
                                 const RankLabelsOptions& options) {
  constexpr Index kBlockRows = 192;
  check_model_width("rank_labels", rows.cols(), features);
  check_finite<Scalar>("rank_labels", "rows", rows);
  check_at_least("rank_labels", "top", options.top, 0);
  const Index count = std::ssize(classes);
  const Index top = options.top == 0 ? count : std::min(options.top, count);
  std::vector<Ranking> rankings(rows.rows());
  std::vector<std::uint8_t> cyclic(rows.rows());
  std::atomic<std::int64_t> done = 0;
  ThreadTeam("rank_labels", options.threads).for_each(divide_up(rows.rows(), kBlockRows), [&](Index task, int thread) {
    if (thread == 0) report_or_cancel(options.progress, {"rows ranked", done, rows.rows()});
    const Index first = task * kBlockRows;
    std::vector<Standings> block(std::min(kBlockRows, rows.rows() - first), Standings(count));
    standings_of(rows.middleRows(first, std::ssize(block)), block);
    for (Index row = first; const Standings& standings : block) {
      if (std::ranges::any_of(standings, [](const auto& standing) { return std::isnan(standing.second); }))
        reject("rank_labels", "the margins overflow ", at_row(row), cure("drop or repair that row"));
      rankings[row] = best_first(count, top, [&](int code) { return standings[code]; });
      cyclic[row++] = duels && has_equal_wins(standings);
    }
    done += std::ssize(block);
  });
  return {classes, std::move(rankings), {cyclic.begin(), cyclic.end()}};
}

/// Standings by one score for each class.
void stand_by_score(const RealMatrix auto& scores, std::span<Standings> standings) {
  for (Index row = 0; row < scores.rows(); ++row)
    for (Index code = 0; code < scores.cols(); ++code) standings[row][code].second = double(scores(row, code));
}

}  // namespace detail

/// The weighted share of rows whose true label is not among their first `k`. A label that the model does not know is
/// a miss. @throws std::invalid_argument if there is no row, or the rankings were cut shorter than `k`.
template <class Label, LabelsLike<std::vector<Label>> L, NumberRange W>
[[nodiscard]] double top_k_error(const LabelRankings<Label>& ranked, const L& labels, const W& weights, Index k) {
  const Index rows = std::ssize(ranked.rankings);
  detail::check_length("top_k_error", "labels", std::ssize(labels), "rankings", rows);
  detail::check_at_least("top_k_error", "k", k, 1);
  if (rows == 0) reject("top_k_error", "there are no rows", cure("pass at least one"));
  const std::vector<double> all = detail::given_weights("top_k_error", weights, rows);
  const Index places = std::min(k, std::ssize(ranked.classes));
  detail::CompensatedSum missed;
  detail::CompensatedSum total;
  Index row = 0;
  for (const auto& truth : labels) {
    const Ranking& ranking = ranked.rankings[row];
    if (std::ssize(ranking) < places)
      reject("top_k_error", option("k"), " is ", k, " but only ", ranking.size(), " labels were kept",
             cure("raise ", option("top")));
    const auto is_truth = [&](int code) { return ranked.classes.at(code) == Label(truth); };
    if (std::none_of(ranking.begin(), ranking.begin() + places, is_truth)) missed += all[row];
    total += all[row++];
  }
  return missed.value() / total.value();
}

/// The same with every weight 1.
template <class Label, LabelsLike<std::vector<Label>> L>
[[nodiscard]] double top_k_error(const LabelRankings<Label>& ranked, const L& labels, Index k = 1) {
  return top_k_error(ranked, labels, std::vector(ranked.rankings.size(), 1.0), k);
}

}  // namespace pairrank
