#pragma once

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/roc/detail/groups.hpp>

namespace pairrank::detail {

/// The rows of an evaluation, ordered by identity and then by group. A *position* is a place in that order, and a
/// *part* is one identity's rows in one group: a person may be young in some rows and old in others.
struct Population {
  struct Part {
    int identity;
    int slot;  ///< Its group, or the last slot if it has none.
    Span positions;
  };

  Cohort cohort;
  int groups;
  std::vector<Span> identities;  ///< The positions of each.
  std::vector<Part> parts;
  std::vector<int> part_at;                     ///< For each position.
  std::vector<std::vector<int>> parts_in_slot;  ///< Ascending, so by identity.

  /// `rows` has one or more of each identity. `group_codes` is empty if there are no groups.
  Population(std::vector<Index> rows, std::span<const int> codes, std::span<const int> group_codes, int group_count)
      : cohort(by_group(std::move(rows), group_codes), codes), groups(group_count), parts_in_slot(slots()) {
    for (Index position = 0; position < cohort.size(); ++position) {
      const int identity = cohort.identities[position];
      const int group = group_codes.empty() ? kNoGroup : group_codes[cohort.rows[position]];
      const int slot = group == kNoGroup ? groups : group;
      if (identity == std::ssize(identities)) identities.push_back({position, position});
      if (parts.empty() || parts.back().identity != identity || parts.back().slot != slot) {
        parts_in_slot[slot].push_back(int(parts.size()));
        parts.push_back({identity, slot, {position, position}});
      }
      identities.back().end = parts.back().positions.end = position + 1;
      part_at.push_back(int(parts.size()) - 1);
    }
  }

  [[nodiscard]] int slots() const { return groups + 1; }
  [[nodiscard]] Index identity_count() const { return std::ssize(identities); }

  [[nodiscard]] std::vector<Index> rows_in(int slot) const {
    std::vector<Index> rows;
    for (const int part : parts_in_slot[slot])
      for (Index at = parts[part].positions.begin; at < parts[part].positions.end; ++at)
        rows.push_back(cohort.rows[at]);
    return rows;
  }

  /// Calls `visit(position, scores)` with the scores of each position against the later ones of its identity.
  /// `genuine` is from `all_scores`.
  template <Real Score>
  void for_each_genuine_run(const std::vector<Score>& genuine, auto&& visit) const {
    std::span<const Score> rest = genuine;
    for (Index position = 0; position < cohort.size(); ++position) {
      const Index count = identities[cohort.identities[position]].end - position - 1;
      if (count > 0) visit(position, rest.first(count));
      rest = rest.subspan(count);
    }
  }

 private:
  static std::vector<Index> by_group(std::vector<Index> rows, std::span<const int> group_codes) {
    if (!group_codes.empty()) sort_by_key(rows, [&](Index row) { return group_codes[row]; });
    return rows;
  }
};

}  // namespace pairrank::detail
