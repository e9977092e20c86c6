#pragma once
// What the statistics that work by sorting share.

#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// A checked copy of values that need only a rank, so may be infinite.
std::vector<double> ranked_values(std::string_view function, std::string_view name, const NumberRange auto& values) {
  check_scores(function, name, values);
  return {std::begin(values), std::end(values)};
}

/// A checked copy of values that enter sums.
std::vector<double> summed_values(std::string_view function, std::string_view name, const NumberRange auto& values) {
  std::vector<double> copy = ranked_values(function, name, values);
  for (Index row = 0; row < std::ssize(copy); ++row)
    if (std::isinf(copy[row]))
      reject(function, option(name), " is infinite ", at_row(row), cure("drop or repair that row"));
  return copy;
}

/// The distinct values of a sample, ascending, each with its rows.
class Levels {
 public:
  explicit Levels(std::span<const double> values) : rows_(ascending_order(values)), level_of_(values.size()) {
    for (Index at = 0; at < std::ssize(rows_); ++at) {
      if (at == 0 || values[rows_[at]] != values[rows_[at - 1]]) starts_.push_back(at);
      level_of_[rows_[at]] = std::ssize(starts_) - 1;
    }
    starts_.push_back(std::ssize(rows_));
  }

  [[nodiscard]] Index size() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] const std::vector<Index>& ascending_rows() const { return rows_; }
  [[nodiscard]] Index of(Index row) const { return level_of_[row]; }
  [[nodiscard]] Index count(Index level) const { return starts_[level + 1] - starts_[level]; }
  [[nodiscard]] std::span<const Index> rows(Index level) const {
    return std::span(rows_).subspan(starts_[level], count(level));
  }

 private:
  std::vector<Index> rows_;
  std::vector<Index> level_of_;
  std::vector<Index> starts_;
};

/// How many of some values are below, equal to and above another.
struct Standing {
  std::int64_t below = 0;
  std::int64_t equal = 0;
  std::int64_t above = 0;
};

/// A growing collection of levels (Fenwick's tree): each operation takes O(log levels) time.
class LevelCounter {
 public:
  explicit LevelCounter(Index levels) : tree_(levels + 1), counts_(levels) {}

  void insert(Index level) {
    ++size_;
    ++counts_[level];
    for (Index node = level + 1; node < std::ssize(tree_); node += node & -node) ++tree_[node];
  }

  [[nodiscard]] Standing standing(Index level) const {
    std::int64_t below = 0;
    for (Index node = level; node > 0; node -= node & -node) below += tree_[node];
    return {below, counts_[level], size_ - below - counts_[level]};
  }

 private:
  std::vector<std::int64_t> tree_;
  std::vector<std::int64_t> counts_;
  std::int64_t size_ = 0;
};

}  // namespace pairrank::detail
