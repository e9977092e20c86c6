#pragma once
// Pairs that a list should not hold: a row with itself, and two rows more than once.

#include <algorithm>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/error.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>
#include <pairrank/pairs/row_pair.hpp>

namespace pairrank {
namespace detail {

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
  const auto label = [&](Index k) { return !genuine.empty() && genuine[k]; };
  PairFaults faults;
  for (Index k = 0; k < std::ssize(pairs); ++k)
    if (pairs[k][0] == pairs[k][1]) faults.with_itself.add(k, k);
  std::vector<Index> repeats;
  for_each_repeat(std::ssize(pairs), rows, rows_of, [&](Index k, Index earlier) {
    if (label(k) != label(earlier)) faults.contradicted.add(k, earlier);
    repeats.insert(repeats.end(), {earlier, k});
  });

  const auto trial = [&](Index k) { return std::tuple(rows_of(k), folds.empty() ? 0 : folds[k], label(k)); };
  std::ranges::sort(repeats, {}, [&](Index k) { return std::tuple(trial(k), pairs[k][0], k); });
  repeats.erase(std::unique(repeats.begin(), repeats.end()), repeats.end());
  for (Index at = 1; at < std::ssize(repeats); ++at) {
    const Index a = repeats[at - 1], b = repeats[at];
    if (trial(a) == trial(b))
      (pairs[a] == pairs[b] ? faults.duplicated : faults.mirrored).add(std::max(a, b), std::min(a, b));
  }
  return faults;
}

inline Diagnostic as_listed_cure() { return cure("count the list as it stands with ", option("as_listed")); }

/// `place_of` says where a pair is, as "line 7" does. A pair in both orders is two trials of one label, and passes.
inline void refuse_pair_faults(const PairFaults& faults, const std::function<std::string(Index)>& place_of) {
  const auto refuse_any = [&](const FaultyPairs& faulty, const char* fault, const char* advice) {
    if (faulty.count == 0) return;
    const std::string other = faulty.earlier == faulty.first ? "" : " " + place_of(faulty.earlier);
    reject("check_pairs", place_of(faulty.first), fault, other,
           faulty.count > 1 ? concatenate(", and ", faulty.count - 1, " more are like it") : "", cure(advice),
           as_listed_cure());
  };
  refuse_any(faults.duplicated, " is a duplicate of", "remove one");
  refuse_any(faults.contradicted, " has another label than the same pair has in", "remove the wrong one");
  refuse_any(faults.with_itself, " compares a sample with itself", "remove such self trials");
}

}  // namespace detail

/// Does for pairs in memory what `read_pair_list` does for a file. `genuine` may be empty.
/// @throws std::invalid_argument for a pair of a row with itself, a duplicate, or a pair with two labels.
inline void check_pairs(std::span<const RowPair> pairs, const std::vector<bool>& genuine = {}) {
  if (!genuine.empty()) detail::check_length("check_pairs", "genuine", std::ssize(genuine), "pairs", std::ssize(pairs));
  std::vector<detail::CodePair> codes;
  codes.reserve(pairs.size());
  Index rows = 0;
  for (const auto [first, second] : pairs) {
    rows = std::max({rows, first + 1, second + 1});
    if (std::min(first, second) < 0 || rows > std::numeric_limits<detail::KeyCode>::max())
      reject("check_pairs", "pair ", codes.size(), " is (", first, ", ", second, ")",
             cure("pass rows from 0 to 2^32 - 2"));
    codes.push_back({detail::KeyCode(first), detail::KeyCode(second)});
  }
  detail::refuse_pair_faults(detail::find_pair_faults(codes, genuine, {}, rows),
                             [](Index pair) { return concatenate("pair ", pair); });
}

}  // namespace pairrank
