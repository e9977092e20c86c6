#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/roc/detail/count/error_counts.hpp>
#include <pairrank/roc/detail/population.hpp>

namespace pairrank::detail {

/// All that counting a false accept needs to know of one of its rows, in one cache line.
struct Member {
  Index offset;  ///< Of its part, in the table of `AcceptCounts`.
  std::int64_t weight;
  Index size;  ///< Of its identity.
  int identity;
  int slot;
};

/// Those of the rows and the columns of a `PairSet`.
class Members {
 public:
  Members(const Population& people, const PartsOfSet& parts, Coverage coverage)
      : rows_(listed(people, parts.rows, coverage)) {
    if (parts.columns != parts.rows) columns_ = listed(people, parts.columns, coverage);
  }

  [[nodiscard]] std::span<const Member> rows() const { return rows_; }
  [[nodiscard]] std::span<const Member> columns() const { return columns_.empty() ? rows_ : columns_; }

 private:
  static std::vector<Member> listed(const Population& people, std::span<const int> parts, Coverage coverage) {
    // Where the pairs were chosen, the sizes of two identities do not tell how many pairs they have.
    const std::int64_t unit = coverage == Coverage::chosen_pairs ? 0 : weight_unit(people);
    std::vector<Member> members;
    members.reserve(parts.size());
    for (const int part : parts) {
      const int identity = people.parts[part].identity;
      const Index size = people.identities[identity].size();
      members.push_back({Index(part) * (people.slots() + 1), unit / size, size, identity, people.parts[part].slot});
    }
    return members;
  }

  std::vector<Member> rows_;
  std::vector<Member> columns_;  ///< Empty if they are the rows.
};

}  // namespace pairrank::detail
