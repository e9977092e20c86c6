#pragma once
// Two ways to order some items so that they reverse few wins.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank::detail {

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

}  // namespace pairrank::detail
