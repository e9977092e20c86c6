#pragma once
// Pairs that a list should not hold: a row with itself, and two rows more than once.

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>

namespace pairrank::detail {

/// How many pairs have a fault, and the first of them in the list.
struct FaultyPairs {
  Index count = 0;
  Index first = 0;
  Index earlier = 0;  ///< The pair that `first` repeats.

  void add(Index pair, Index repeated) {
    if (count++ > 0 && pair > first) return;
    first = pair;
    earlier = repeated;
  }
};

struct PairFaults {
  FaultyPairs with_itself;
  FaultyPairs duplicated;    ///< In the same order and fold, with the same label.
  FaultyPairs mirrored;      ///< Likewise, but in the other order.
  FaultyPairs contradicted;  ///< In either order and any fold, with the other label.
};

/// Takes time linear in the pairs and the rows, unless pairs repeat.
inline PairFaults find_pair_faults(std::span<const CodePair> pairs, const std::vector<bool>& genuine,
                                   std::span<const int> folds, Index rows) {
  const auto rows_of = [&](Index k) {
    return CodePair{std::min(pairs[k][0], pairs[k][1]), std::max(pairs[k][0], pairs[k][1])};
  };
  PairFaults faults;
  for (Index k = 0; k < std::ssize(pairs); ++k)
    if (pairs[k][0] == pairs[k][1]) faults.with_itself.add(k, k);
  std::vector<Index> repeats;
  for_each_repeat(std::ssize(pairs), rows, rows_of, [&](Index k, Index earlier) {
    if (genuine[k] != genuine[earlier]) faults.contradicted.add(k, earlier);
    repeats.insert(repeats.end(), {earlier, k});
  });

  const auto trial = [&](Index k) { return std::tuple(rows_of(k), folds.empty() ? 0 : folds[k], bool(genuine[k])); };
  std::ranges::sort(repeats, {}, [&](Index k) { return std::tuple(trial(k), pairs[k][0], k); });
  repeats.erase(std::unique(repeats.begin(), repeats.end()), repeats.end());
  for (Index at = 1; at < std::ssize(repeats); ++at) {
    const Index a = repeats[at - 1], b = repeats[at];
    if (trial(a) == trial(b))
      (pairs[a] == pairs[b] ? faults.duplicated : faults.mirrored).add(std::max(a, b), std::min(a, b));
  }
  return faults;
}

}  // namespace pairrank::detail
