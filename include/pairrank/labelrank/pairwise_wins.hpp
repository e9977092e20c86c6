#pragma once

#include <cmath>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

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

}  // namespace pairrank
