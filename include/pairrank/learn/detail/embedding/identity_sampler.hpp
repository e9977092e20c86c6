#pragma once

#include <algorithm>
#include <iterator>
#include <span>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/random.hpp>

namespace pairrank::detail {

/// Draws batches of distinct rows, listed by identity, in time that does not depend on the data's size. Three quarters
/// are small groups of one identity, every identity being as likely, so that large ones do not take over the genuine
/// pairs. The rest are uniform rows, which lets in the identities that have only one.
class IdentitySampler {
 public:
  /// There are two identities or more, one of them with two rows, and at least `batch_size` >= 4 rows.
  IdentitySampler(const RowsByClass& identities, Index batch_size, Index rows_per_identity)
      : identities_(&identities), batch_size_(batch_size), group_size_(rows_per_identity) {
    for (Index code = 0; code < identities.classes(); ++code)
      if (identities.positions(code).size() > 1) repeated_.push_back(code);
  }

  void operator()(RandomStream& random, std::vector<Index>& rows) const {
    const Index count = std::ssize(identities_->rows);
    const Index grouped = batch_size_ * 3 / 4;
    Span own;
    while (grouped - std::ssize(rows) >= 2) {
      own = identities_->positions(repeated_[random.below(std::ssize(repeated_))]);
      draw_distinct(own, std::min({group_size_, own.size(), grouped - std::ssize(rows)}), random, rows);
    }
    const Index outsider = random.below(count - own.size());  // there is always an impostor pair
    rows.push_back(outsider < own.begin ? outsider : outsider + own.size());
    for (std::vector<Index> sorted;;) {
      const auto drawn = rows.begin() + std::ssize(sorted);
      std::sort(drawn, rows.end());
      sorted.resize(rows.size());
      std::merge(rows.begin(), drawn, drawn, rows.end(), sorted.begin());
      sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
      rows = sorted;
      if (std::ssize(rows) == batch_size_) break;
      while (std::ssize(rows) < batch_size_) rows.push_back(random.below(count));
    }
    for (Index& row : rows) row = identities_->rows[row];
  }

 private:
  /// Floyd's method.
  static void draw_distinct(Span from, Index count, RandomStream& random, std::vector<Index>& positions) {
    const Index before = std::ssize(positions);
    for (Index top = from.end - count; top < from.end; ++top) {
      const Index drawn = from.begin + random.below(top - from.begin + 1);
      positions.push_back(std::find(positions.begin() + before, positions.end(), drawn) == positions.end() ? drawn
                                                                                                           : top);
    }
  }

  const RowsByClass* identities_;
  Index batch_size_;
  Index group_size_;
  std::vector<Index> repeated_;
};

}  // namespace pairrank::detail
