#pragma once

#include <optional>
#include <span>
#include <vector>

#include <pairrank/core/sum.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/pair_weights.hpp>

namespace pairrank::detail {

/// Sums over spans of some weights. A difference of running sums would lose the light ones that follow a heavy one.
class SpanSums {
 public:
  explicit SpanSums(const std::vector<double>& weights) : size_(std::ssize(weights)), tree_(size_) {
    tree_.insert(tree_.end(), weights.begin(), weights.end());
    for (Index node = size_ - 1; node > 0; --node) tree_[node] = tree_[2 * node] + tree_[2 * node + 1];
  }

  [[nodiscard]] double of(Span span) const {
    double sum = 0;
    for (Index begin = span.begin + size_, end = span.end + size_; begin < end; begin /= 2, end /= 2) {
      if (begin % 2 == 1) sum += tree_[begin++];
      if (end % 2 == 1) sum += tree_[--end];
    }
    return sum;
  }

 private:
  Index size_;
  std::vector<double> tree_;  ///< Each node is the sum of the two at twice its place.
};

/// A weight for each row of the two samples that a `PairSet` lists. An impostor pair weighs their product.
struct PairWeights {
  std::vector<double> rows;
  std::vector<double> columns;
  WeightsOf drawn;

  /// From those of one sample, or of the probes and then the gallery.
  static PairWeights of_joint_rows(const std::vector<double>& weights, std::optional<Index> gallery_start,
                                   WeightsOf drawn) {
    return {{weights.begin(), weights.begin() + gallery_start.value_or(std::ssize(weights))},
            {weights.begin() + gallery_start.value_or(0), weights.end()},
            drawn};
  }

  /// Of the pair at those places in `set`.
  [[nodiscard]] double of_genuine(const PairSet& set, Index row, Index column) const {
    return rows[set.row_ids[row]] * mate_weight(drawn, columns[set.column_ids[column]]);
  }

  /// Of all the pairs of `set` together.
  [[nodiscard]] double of_impostors(const PairSet& set) const {
    const SpanSums sums(values_at<double>(columns, set.column_ids));
    CompensatedSum total;
    for (const Staircase& region : set.regions)
      for (Index row = 0; row < std::ssize(region.columns); ++row)
        set.for_each_piece(row, region.columns[row],
                           [&](Span piece) { total += rows[set.row_ids[row]] * sums.of(piece); });
    return total.value();
  }

  /// Kish's: the mean square of a random pair's weight, over its squared mean.
  [[nodiscard]] double design_effect(const PairSet& set) const {
    const auto of_side = [](const std::vector<double>& weights) {
      double sum = 0;
      double squares = 0;
      for (const double weight : weights) {
        sum += weight;
        squares += weight * weight;
      }
      return double(weights.size()) * squares / (sum * sum);
    };
    return of_side(values_at<double>(rows, set.row_ids)) * of_side(values_at<double>(columns, set.column_ids));
  }
};

}  // namespace pairrank::detail
