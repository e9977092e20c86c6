#pragma once
// Pairs that a list should not hold: a row with itself, and two rows more than once.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/listed_keys.hpp>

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

/// The positions of the pairs, grouped by their lower row and otherwise in order.
inline std::vector<std::uint32_t> by_lower_row(std::span<const ListedPair> pairs, Index rows) {
  std::vector<Index> next(rows + 1);
  std::vector<std::uint32_t> order(pairs.size());  // no text within the limit has more lines
  for (const auto [first, second] : pairs) ++next[std::min(first, second) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (Index k = 0; k < std::ssize(pairs); ++k) order[next[std::min(pairs[k][0], pairs[k][1])]++] = std::uint32_t(k);
  return order;
}

/// Takes time linear in the pairs and the rows, unless pairs repeat.
inline PairFaults find_pair_faults(std::span<const ListedPair> pairs, const std::vector<bool>& genuine,
                                   std::span<const int> folds, Index rows) {
  const auto rows_of = [&](Index k) -> std::pair<Index, Index> { return std::minmax(pairs[k][0], pairs[k][1]); };
  PairFaults faults;
  std::vector<Index> last_with(rows, -1), repeats;
  for (const Index k : by_lower_row(pairs, rows)) {
    const auto [lower, higher] = rows_of(k);
    if (lower == higher) faults.with_itself.add(k, k);
    Index& earlier = last_with[higher];
    if (earlier < 0 || rows_of(earlier).first != lower) {
      earlier = k;
      continue;
    }
    if (genuine[k] != genuine[earlier]) faults.contradicted.add(k, earlier);
    repeats.insert(repeats.end(), {earlier, k});
  }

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

inline Index tests_used_in_enrolment(std::span<const ListedPair> pairs, const ListedSamples& samples) {
  const auto is_enrolled = [&](const ListedPair& pair) {
    return std::ranges::binary_search(samples.enrolled, std::pair<Index, Index>(std::minmax(pair[0], pair[1])));
  };
  return samples.enrolled.empty() ? 0 : std::ranges::count_if(pairs, is_enrolled);
}

/// A sentence for each kind of fault that leaves the list usable. `line_of` gives the line of a pair.
std::vector<std::string> pair_doubts(const PairFaults& faults, auto&& line_of) {
  std::vector<std::string> doubts;
  const auto counted = [](const FaultyPairs& faulty) {
    return concatenate(faulty.count, faulty.count == 1 ? " pair" : " pairs");
  };
  const auto lines = [&](const FaultyPairs& faulty) {
    return concatenate("first on lines ", line_of(faulty.earlier), " and ", line_of(faulty.first));
  };
  if (faults.with_itself.count > 0)
    doubts.push_back(concatenate("it has ", counted(faults.with_itself), " of a row with itself, first on line ",
                                 line_of(faults.with_itself.first),
                                 "; such self trials are scored as listed, and match perfectly, so remove them"));
  if (faults.contradicted.count > 0)
    doubts.push_back(concatenate("it lists ", counted(faults.contradicted), " twice with two labels, ",
                                 lines(faults.contradicted), "; both are scored, so remove the wrong one"));
  if (faults.mirrored.count > 0)
    doubts.push_back(concatenate("it lists ", counted(faults.mirrored), " twice, once in each order, ",
                                 lines(faults.mirrored), "; both are scored, so remove one unless the order matters"));
  return doubts;
}

}  // namespace pairrank::detail
