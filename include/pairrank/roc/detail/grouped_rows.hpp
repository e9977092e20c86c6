#pragma once

#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/roc/detail/groups.hpp>
#include <pairrank/roc/detail/identities.hpp>

namespace pairrank::detail {

/// The part of each row and each column of a `PairSet`.
struct PartsOfSet {
  std::vector<int> rows;
  std::vector<int> columns;
};

/// The rows of an evaluation, ordered by identity and then by group. A *position* is a place in that order, and a
/// *part* is one identity's rows in one group: a person may be young in some rows and old in others.
struct GroupedRows {
  struct Part {
    int identity;
    int slot;  ///< Its group, or the last slot if it has none.
    Span positions;
    double weight = 0;  ///< Of its rows together.
  };

  RowsByIdentity listed;  ///< Of joint rows.
  int groups;
  std::vector<Span> identities;          ///< The positions of each.
  std::vector<double> identity_weights;  ///< Of the rows of each together.
  std::vector<Part> parts;
  std::vector<int> part_at;                     ///< For each position.
  std::vector<std::vector<int>> parts_in_slot;  ///< Ascending, so by identity.

  /// Identities without one of `rows` get no number. The spans have an entry for each joint row, or none at all.
  GroupedRows(std::vector<Index> rows, const RowCodes& coded, std::span<const int> group_codes, int group_count,
              std::span<const double> weights)
      : listed(by_group(std::move(rows), group_codes), coded.codes),
        groups(group_count),
        parts_in_slot(slots()),
        gallery_start_(coded.gallery_start.value_or(0)),
        position_of_(coded.codes.size()) {
    for (Index position = 0; position < listed.size(); ++position) {
      if (identities.empty() || position == identities.back().end) {
        identities.push_back(listed.positions(listed.identities[position]));
        identity_weights.push_back(0);
      }
      const int identity = int(identities.size()) - 1;
      const int group = group_codes.empty() ? kNoGroup : group_codes[listed.rows[position]];
      const int slot = group == kNoGroup ? groups : group;
      if (parts.empty() || parts.back().identity != identity || parts.back().slot != slot) {
        parts_in_slot[slot].push_back(int(parts.size()));
        parts.push_back({identity, slot, {position, position}});
      }
      parts.back().positions.end = position + 1;
      const double weight = weights.empty() ? 1 : weights[listed.rows[position]];
      parts.back().weight += weight;
      identity_weights.back() += weight;
      part_at.push_back(int(parts.size()) - 1);
      position_of_[listed.rows[position]] = int(position);
    }
  }

  [[nodiscard]] int slots() const { return groups + 1; }
  [[nodiscard]] Index identity_count() const { return std::ssize(identities); }

  /// What an identity counts for where all count equally: 1, or its rows' mean weight.
  [[nodiscard]] double mean_weight(Index identity) const {
    return identity_weights[identity] / double(identities[identity].size());
  }

  [[nodiscard]] Index rows_in(int slot) const {
    Index rows = 0;
    for (const int part : parts_in_slot[slot]) rows += parts[part].positions.size();
    return rows;
  }

  [[nodiscard]] Index position_of_row(const PairSet& set, Index row) const { return position_of_[set.row_ids[row]]; }
  [[nodiscard]] Index position_of_column(const PairSet& set, Index column) const {
    return position_of_[gallery_start_ + set.column_ids[column]];
  }

  [[nodiscard]] PartsOfSet parts_of(const PairSet& set) const {
    PartsOfSet found{std::vector<int>(set.row_ids.size()), std::vector<int>(set.column_ids.size())};
    for (Index row = 0; row < std::ssize(found.rows); ++row) found.rows[row] = part_at[position_of_row(set, row)];
    for (Index column = 0; column < std::ssize(found.columns); ++column)
      found.columns[column] = part_at[position_of_column(set, column)];
    return found;
  }

  /// The rows and columns of a set that lie in `slot`.
  [[nodiscard]] Selection select(const PartsOfSet& of_set, int slot) const {
    const auto places_in_slot = [&](const std::vector<int>& part_of) {
      std::vector<Index> places;
      for (Index place = 0; place < std::ssize(part_of); ++place)
        if (parts[part_of[place]].slot == slot) places.push_back(place);
      return places;
    };
    return {places_in_slot(of_set.rows), places_in_slot(of_set.columns)};
  }

 private:
  static std::vector<Index> by_group(std::vector<Index> rows, std::span<const int> group_codes) {
    if (!group_codes.empty()) sort_by_key(rows, [&](Index row) { return group_codes[row]; });
    return rows;
  }

  Index gallery_start_;
  std::vector<int> position_of_;  ///< For each joint row that is in use.
};

}  // namespace pairrank::detail
