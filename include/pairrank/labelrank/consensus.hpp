#pragma once
// One ranking that sums up many (thesis 3.3). `wins(k, l)` is how often item k came before item l: the result of
// `pairwise_wins`, or counts of your own. Its diagonal is ignored. Each function throws std::invalid_argument unless
// it is square, finite and at least 0.

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/sum.hpp>
#include <pairrank/labelrank/detail/kemeny_search.hpp>
#include <pairrank/labelrank/pairwise_wins.hpp>

namespace pairrank {
namespace detail {

/// For each item, its majorities won less those lost, and its wins less its losses.
inline std::vector<std::pair<int, double>> net_standings(const RowMatrix<double>& wins) {
  std::vector<std::pair<int, double>> standings(wins.rows());
  for (Index k = 0; k < wins.rows(); ++k)
    for (Index l = 0; l < wins.rows(); ++l) {
      standings[k].first += int(wins(k, l) > wins(l, k)) - int(wins(k, l) < wins(l, k));
      standings[k].second += wins(k, l) - wins(l, k);
    }
  return standings;
}

}  // namespace detail

/// By wins less losses, which for whole rankings is by mean place. The lower item comes first among equals.
[[nodiscard]] inline Ranking borda_ranking(const RowMatrix<double>& wins) {
  detail::check_wins("borda_ranking", wins);
  const auto standings = detail::net_standings(wins);
  return detail::best_first(wins.rows(), wins.rows(), [&](int item) { return standings[item].second; });
}

/// By the number of items beaten in a majority, a draw counting one half; then as `borda_ranking`. If the majorities
/// hold no draw and no cycle, this is the one Kemeny ranking.
[[nodiscard]] inline Ranking copeland_ranking(const RowMatrix<double>& wins) {
  detail::check_wins("copeland_ranking", wins);
  const auto standings = detail::net_standings(wins);
  return detail::best_first(wins.rows(), wins.rows(), [&](int item) { return standings[item]; });
}

struct KemenyOptions {
  /// The most items that are searched exhaustively, in O(K 2^K) time and 9 * 2^K bytes. At most 24.
  Index exact_limit = 20;
};

struct KemenyResult {
  Ranking ranking{};
  double disagreements = 0;  ///< The wins that `ranking` reverses: the sum of its Kendall distances to the rankings.
  bool exact = true;         ///< If false, no move of one item improves `ranking`, but another ranking may be better.
};

/// The ranking that reverses the fewest wins. The items are cut into groups of which each beats all later ones, as
/// every optimum respects those. A group within `exact_limit` is solved exactly, and a larger one by local search.
[[nodiscard]] inline KemenyResult kemeny_ranking(const RowMatrix<double>& wins, const KemenyOptions& options = {}) {
  detail::check_wins("kemeny_ranking", wins);
  if (options.exact_limit < 1 || options.exact_limit > 24)
    reject("kemeny_ranking", option("exact_limit"), " is ", options.exact_limit, cure("pass 1 to 24"));
  KemenyResult result{.ranking = copeland_ranking(wins)};
  Ranking& order = result.ranking;
  for (Index begin = 0, end = 1; begin < wins.rows(); begin = end++) {
    for (Index place = begin; place < end; ++place)
      for (Index later = end; later < wins.rows(); ++later)
        if (wins(order[later], order[place]) >= wins(order[place], order[later])) end = later + 1;
    const auto group = std::span(order).subspan(begin, end - begin);
    if (std::ssize(group) <= options.exact_limit) {
      detail::order_exactly(wins, group);
    } else {
      detail::order_by_moves(wins, group);
      result.exact = false;
    }
  }
  detail::CompensatedSum reversed;
  for (Index place = 0; place < wins.rows(); ++place)
    for (Index later = place + 1; later < wins.rows(); ++later) reversed += wins(order[later], order[place]);
  result.disagreements = reversed.value();
  return result;
}

}  // namespace pairrank
