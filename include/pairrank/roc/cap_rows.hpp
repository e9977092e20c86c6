#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank {
namespace detail {

inline std::vector<Index> capped_rows(std::span<const int> codes, Index most, std::uint64_t seed) {
  const RowsByClass by_identity(codes);
  std::vector<Index> kept;
  for (Index identity = 0; identity < by_identity.classes(); ++identity) {
    const std::span<const Index> rows = by_identity.rows_of(identity);
    const Index first = std::ssize(kept);
    kept.insert(kept.end(), rows.begin(), rows.end());
    if (std::ssize(rows) <= most) continue;
    // Keyed by a row and not by the code, which depends on how the labels are spelt.
    RandomStream(seed, 0, rows.front()).shuffle(std::span(kept).subspan(first));
    kept.resize(first + most);
  }
  std::sort(kept.begin(), kept.end());
  return kept;
}

}  // namespace detail

/// The rows, ascending, that are left when each identity keeps at most `max_rows`, drawn at random. These are the rows
/// that `evaluate` uses under its `max_rows_per_identity`.
/// @throws std::invalid_argument if `max_rows` is under 1.
template <LabelRange L>
[[nodiscard]] std::vector<Index> cap_rows_per_identity(const L& identities, Index max_rows, std::uint64_t seed = 0) {
  detail::check_at_least("cap_rows_per_identity", "max_rows", max_rows, 1);
  return detail::capped_rows(encode_labels(identities).codes, max_rows, seed);
}

}  // namespace pairrank
