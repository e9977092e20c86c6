#pragma once

#include <iterator>
#include <span>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// Rows of which only the entries other than 0 are held.
class SparseRows {
 public:
  using Scalar = float;
  struct Entry {
    int column;
    float value;
  };

  explicit SparseRows(Index columns) : columns_(columns) {}

  void append(Entry entry) { entries_.push_back(entry); }
  void end_row() { starts_.push_back(std::ssize(entries_)); }

  [[nodiscard]] Index rows() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] Index cols() const { return columns_; }
  [[nodiscard]] std::span<const Entry> row(Index row) const {
    return {entries_.data() + starts_[row], entries_.data() + starts_[row + 1]};
  }

  /// A copy of the rows named, in that order.
  [[nodiscard]] SparseRows subset(std::span<const Index> chosen) const {
    SparseRows taken(columns_);
    for (const Index number : chosen) {
      for (const Entry entry : row(number)) taken.append(entry);
      taken.end_row();
    }
    return taken;
  }

 private:
  Index columns_;
  std::vector<Entry> entries_;
  std::vector<Index> starts_{0};
};

}  // namespace pairrank::detail
