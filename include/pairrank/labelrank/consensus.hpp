#pragma once
// One ranking that sums up many (thesis 3.3). `wins(k, l)` is how often item k came before item l: the result of
// `pairwise_wins`, or counts of your own. Its diagonal is ignored. Each function throws std::invalid_argument unless
// it is square, finite and at least 0.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/sum.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/labelrank/ranking.hpp>
#include <pairrank/learn/detail/row_checks.hpp>

namespace pairrank {
namespace detail {

inline void check_wins(std::string_view function, const RowMatrix<double>& wins) {
  if (wins.rows() != wins.cols() || wins.rows() == 0)
    reject(function, option("wins"), " is ", wins.rows(), " by ", wins.cols(),
           cure("pass a row and a column for each item"));
  for (Index winner = 0; winner < wins.rows(); ++winner)
    for (Index loser = 0; loser < wins.cols(); ++loser)
      if (const double count = wins(winner, loser); std::isnan(count) || count < 0 || count > 1e100)
        reject(function, option("wins"), " is ", count, " ", at_row(winner), ", column ", loser,
               cure("pass counts from 0 to 1e100"));
}

}  // namespace detail

/// Entry (k, l) is the weight of the rankings that put item k before item l. It is all that a consensus depends on.
/// Without `weights`, each is 1. Takes O(n K^2) time.
/// @throws std::invalid_argument without a ranking, for a negative weight, or for over 8,192 items (512 MiB).
[[nodiscard]] inline RowMatrix<double> pairwise_wins(std::span<const Ranking> rankings,
                                                     std::span<const double> weights = {}) {
  constexpr Index kMostItems = 8192;
  if (rankings.empty()) reject("pairwise_wins", option("rankings"), " is empty", cure("pass at least one"));
  const Index items = std::ssize(rankings.front());
  if (items > kMostItems) reject("pairwise_wins", "there are ", items, " items", cure("pass at most ", kMostItems));
  const std::vector<double> all = detail::weights_or_ones("pairwise_wins", weights, std::ssize(rankings));
  RowMatrix<double> wins = RowMatrix<double>::Zero(items, items);
  for (Index voter = 0; voter < std::ssize(rankings); ++voter) {
    const std::vector<int> places = detail::checked_places("pairwise_wins", rankings[voter], items);
    for (Index k = 0; k < items; ++k)
      for (Index l = 0; l < items; ++l) wins(k, l) += places[k] < places[l] ? all[voter] : 0;
  }
  return wins;
}

namespace detail {

// Two ways to order some items so that they reverse few wins.

/// Entry `set * items + k` is the wins of item k over those members of `opponents` that the bits of `set` name.
inline std::vector<double> wins_over_subsets(const RowMatrix<double>& wins, std::span<const int> items,
                                             std::span<const int> opponents) {
  std::vector<double> sums(items.size() << opponents.size());
  for (std::size_t set = 1; set < std::size_t(1) << opponents.size(); ++set)
    for (std::size_t k = 0; k < items.size(); ++k)
      sums[set * items.size() + k] =
          sums[(set & (set - 1)) * items.size() + k] + wins(items[k], opponents[std::countr_zero(set)]);
  return sums;
}

/// Dynamic programming over subsets: the best order of a set ends with some item, after the best order of the rest.
inline void order_exactly(const RowMatrix<double>& wins, std::span<int> items) {
  const std::size_t count = items.size();
  const std::size_t half = count / 2;
  const std::vector<double> over_low = wins_over_subsets(wins, items, items.first(half));
  const std::vector<double> over_high = wins_over_subsets(wins, items, items.subspan(half));
  std::vector<double> least(std::size_t(1) << count, HUGE_VAL);
  std::vector<std::uint8_t> last(least.size());
  least[0] = 0;
  for (std::size_t set = 1; set < least.size(); ++set)
    for (std::size_t left = set; left != 0; left &= left - 1) {
      const int k = std::countr_zero(left);
      const std::size_t rest = set ^ (std::size_t(1) << k);
      const double reversed = least[rest] + over_low[(rest & ((std::size_t(1) << half) - 1)) * count + k] +
                              over_high[(rest >> half) * count + k];
      if (reversed > least[set]) continue;
      least[set] = reversed;
      last[set] = std::uint8_t(k);
    }
  const std::vector<int> given(items.begin(), items.end());
  for (std::size_t set = least.size() - 1; set != 0; set ^= std::size_t(1) << last[set])
    items[std::popcount(set) - 1] = given[last[set]];
}

/// The place to which moving the item at `from` gains most; `from` if none gains more than rounding could explain.
inline Index best_move(const RowMatrix<double>& wins, std::span<const int> items, Index from) {
  Index best = from;
  double most = 0;
  for (const Index way : {-1, 1}) {
    double gain = 0;
    double summed = 0;
    for (Index to = from + way; to >= 0 && to < std::ssize(items); to += way) {
      const double lead = wins(items[to], items[from]) - wins(items[from], items[to]);
      gain += double(way) * lead;
      summed += std::abs(lead);
      if (gain <= std::max(most, 1e-12 * summed)) continue;
      most = gain;
      best = to;
    }
  }
  return best;
}

/// Moves one item at a time to its best place, until none gains. A sweep takes O(K^2) time.
inline void order_by_moves(const RowMatrix<double>& wins, std::span<int> items) {
  for (bool moved = true; moved;) {
    moved = false;
    for (Index from = 0; from < std::ssize(items); ++from) {
      const Index to = best_move(wins, items, from);
      const auto first = items.begin();
      if (to < from) std::rotate(first + to, first + from, first + from + 1);
      if (to > from) std::rotate(first + from, first + from + 1, first + to + 1);
      moved = moved || to != from;
    }
  }
}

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
