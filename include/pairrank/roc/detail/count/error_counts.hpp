#pragma once
// Who makes the errors at one threshold. These counts are all that the intervals are inferred from.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/core/wide_integer.hpp>
#include <pairrank/roc/detail/population.hpp>

namespace pairrank::detail {

struct RejectCounts {
  std::vector<double> by_identity;
  std::vector<double> by_part;  ///< Of the pairs with both rows in the part.
};

/// The fixed-point 1 for the weight 1 / rows of an identity: the largest at which no identity's sum overflows.
inline std::int64_t weight_unit(const Population& people) {
  const Index largest = std::ranges::max(people.identities, {}, &Span::size).size();
  return std::numeric_limits<std::int64_t>::max() / (largest * people.identity_count());
}

struct AcceptCounts {
  /// For each part, its false accepts with each slot, and then the sum of the other rows' weights.
  std::vector<std::int64_t> table;
  Index width;
  // These two are known only where every two rows of different identities are a pair.
  Uint128 squares = 0;  ///< Over pairs of identities, of their false accepts.
  Uint128 sized = 0;    ///< Over pairs of identities, of their false accepts times their pairs.

  explicit AcceptCounts(const Population& people)
      : table(people.parts.size() * (people.slots() + 1)), width(people.slots() + 1) {}

  [[nodiscard]] double between(Index part, Index slot) const { return double(table[part * width + slot]); }
  [[nodiscard]] double weighted(Index part) const { return between(part, width - 1); }
};

/// Which impostor pairs an evaluation has.
enum class Coverage {
  all_pairs,
  random_sample,
  chosen_pairs,  ///< Probes against a gallery, or a list of trials.
};

/// Who has how many pairs: the errors that a matcher would make if it got every pair wrong.
struct Census {
  Coverage coverage;
  RejectCounts genuine;
  std::optional<AcceptCounts> impostor{};  ///< None for all pairs, which are counted from the sizes of the parts.
};

}  // namespace pairrank::detail
