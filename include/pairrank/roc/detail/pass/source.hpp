#pragma once

#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/detail/scorer.hpp>

namespace pairrank::detail {

/// A pair by its places in a `PairSet`, in half the room of a `Hit`.
template <Real Score>
struct KeptPair {
  std::int32_t row;
  std::int32_t column;
  Score score;
};

/// Every pair of a set that reaches `floor`. Those of a set with regions are listed row by row.
template <Real Score>
struct KeptPairs {
  Score floor;
  std::vector<KeptPair<Score>> pairs{};
};

/// Where a pass gets the scores of some pairs: from the kept pairs if they go low enough, and else from tiles.
template <Real Score>
struct Source {
  const Scorer<Score>* scorer;  ///< Null for a list of trials, which are all kept.
  const PairSet* set;
  std::int64_t pairs;  ///< Less the holes.
  double weight = 1;   ///< Of each pair.
  std::optional<KeptPairs<Score>> kept{};
  std::unique_ptr<const PairSet> own_set{};

  /// Both must outlive the source.
  static Source of_tiles(const Scorer<Score>& scorer, const PairSet& set, double weight = 1) {
    return {&scorer, &set, set.pairs_that_count(), weight};
  }

  [[nodiscard]] bool keeps_down_to(Score floor) const { return kept && kept->floor <= floor; }

  /// The pairs whose row and column are both chosen.
  [[nodiscard]] Source part(const Selection& chosen) const {
    auto part_set = std::make_unique<const PairSet>(subset(*set, chosen));
    Source result{scorer, part_set.get(), part_set->pairs_that_count(), weight, std::nullopt, std::move(part_set)};
    if (!kept) return result;
    const std::vector<int> rows = new_places(chosen.rows, std::ssize(set->row_ids));
    const std::vector<int> columns = new_places(chosen.columns, std::ssize(set->column_ids));
    result.kept = {kept->floor};
    for (const auto& [row, column, score] : kept->pairs)
      if (rows[row] >= 0 && columns[column] >= 0) result.kept->pairs.push_back({rows[row], columns[column], score});
    if (scorer == nullptr) result.pairs = std::ssize(result.kept->pairs);
    return result;
  }

 private:
  /// -1 for a place that is not chosen.
  static std::vector<int> new_places(std::span<const Index> chosen, Index count) {
    std::vector<int> places(count, -1);
    for (Index place = 0; place < std::ssize(chosen); ++place) places[chosen[place]] = int(place);
    return places;
  }
};

}  // namespace pairrank::detail
