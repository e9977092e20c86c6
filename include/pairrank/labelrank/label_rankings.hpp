#pragma once

#include <algorithm>
#include <concepts>
#include <iterator>
#include <string_view>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/progress.hpp>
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
