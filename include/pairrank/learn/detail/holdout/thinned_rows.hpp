#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/random.hpp>

namespace pairrank::detail {

/// At most about `limit` of the rows, with no identity dominating. Identities keep two rows if they can.
inline std::vector<Index> thinned_rows(const RowsByClass& identities, Index limit, std::uint64_t seed) {
  // An identity's pairs grow as the square of its rows. It keeps twice its share of the limit, or else this many.
  constexpr Index kRowsEach = 20;
  const Index limit_each = std::max(kRowsEach, 2 * limit / std::max<Index>(identities.classes(), 1));
  std::vector<Index> order = all_rows(identities.classes());
  RandomStream random(seed);
  random.shuffle(order);
  // So that there is a genuine pair.
  const auto repeated = std::ranges::find_if(order, [&](Index code) { return identities.positions(code).size() > 1; });
  if (repeated != order.end()) std::iter_swap(order.begin(), repeated);
  const double share = std::min(1.0, double(limit) / double(identities.rows.size()));
  std::vector<Index> rows;
  for (Index taken = 0; taken < std::ssize(order) && (taken < 2 || std::ssize(rows) < limit); ++taken) {
    std::vector<Index> own(identities.rows_of(order[taken]).begin(), identities.rows_of(order[taken]).end());
    random.shuffle(own);
    const Index wanted = std::clamp<Index>(Index(share * double(own.size())), 2, limit_each);
    rows.insert(rows.end(), own.begin(), own.begin() + std::min(wanted, std::ssize(own)));
  }
  std::ranges::sort(rows);
  return rows;
}

}  // namespace pairrank::detail
