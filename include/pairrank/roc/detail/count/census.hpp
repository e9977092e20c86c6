#pragma once
// How many impostor pairs each part has with each group, in a time that is linear in the rows.

#include <cstdint>
#include <iterator>
#include <span>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/tile_driver.hpp>
#include <pairrank/roc/detail/count/error_counts.hpp>
#include <pairrank/roc/detail/count/members.hpp>
#include <pairrank/roc/detail/pass/saved_counts.hpp>
#include <pairrank/roc/detail/pass/source.hpp>
#include <pairrank/roc/detail/population.hpp>

namespace pairrank::detail {

/// For each of `columns`, the rows of `region` that meet it.
inline Staircase transposed(const Staircase& region, Index columns) {
  Staircase turned;
  turned.columns.reserve(columns);
  for (Index column = 0; column < columns; ++column)
    turned.columns.push_back(region.rows_meeting({column, column + 1}));
  return turned;
}

/// Adds `times` the pair with `other` to the entries of one part.
inline void add_partner(std::span<std::int64_t> entries, const Member& other, int times) {
  entries[other.slot] += times;
  entries.back() += times * other.weight;
}

/// Credits each of `own` with the `others` in its span. Spans only move right, so a sliding sum holds them.
inline void count_partners(const Staircase& region, std::span<const Member> own, std::span<const Member> others,
                           AcceptCounts& counts) {
  Words inside(counts.width);
  Span window;
  for (Index row = 0; row < std::ssize(own); ++row) {
    const Span span = region.columns[row];
    if (span.empty()) continue;
    for (; window.end < span.end; ++window.end) add_partner(inside, others[window.end], 1);
    for (; window.begin < span.begin; ++window.begin) add_partner(inside, others[window.begin], -1);
    for (Index entry = 0; entry < counts.width; ++entry) counts.table[own[row].offset + entry] += inside[entry];
  }
}

template <Real Score>
AcceptCounts impostor_census(const Population& people, const Source<Score>& source, const Members& members) {
  AcceptCounts counts(people);
  const auto add_pair = [&](Index row, Index column, int times) {
    const Member& left = members.rows()[row];
    const Member& right = members.columns()[column];
    add_partner(std::span(counts.table).subspan(left.offset, counts.width), right, times);
    add_partner(std::span(counts.table).subspan(right.offset, counts.width), left, times);
  };
  if (source.scorer == nullptr)
    for (const KeptPair<Score>& pair : source.kept->pairs) add_pair(pair.row, pair.column, 1);
  for (const Staircase& region : source.set->regions) {
    count_partners(region, members.rows(), members.columns(), counts);
    count_partners(transposed(region, std::ssize(members.columns())), members.columns(), members.rows(), counts);
  }
  source.set->for_each_row_of_holes([&](Index row, std::span<const Index> holes) {
    for (const Index column : holes) add_pair(row, column, -1);
  });
  return counts;
}

}  // namespace pairrank::detail
