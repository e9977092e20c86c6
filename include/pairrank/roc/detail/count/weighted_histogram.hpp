#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/find_pairs.hpp>
#include <pairrank/roc/detail/count/counters.hpp>
#include <pairrank/roc/detail/count/edge_index.hpp>
#include <pairrank/roc/detail/count/genuine_bins.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>

namespace pairrank::detail {

/// A weight for each row and each column of a set. A pair weighs their product.
struct RowWeights {
  std::vector<double> rows;
  std::vector<double> columns;
  double total;  ///< Of all the pairs.
};

/// As `Histogram`, for pairs of unequal weight. It adds in fixed point, so that the order does not matter.
template <Real Score>
class WeightedHistogram final : public Counting<SparseReducer<Score>> {
 public:
  WeightedHistogram(const EdgeIndex<Score>& index, const RowWeights& weights, int threads)
      : Counting<SparseReducer<Score>>({index.bins(), threads}, threads, index.lowest_edge()),
        index_(index),
        weights_(weights),
        unit_(0x1p62 / weights.total) {}

  void add_hits(std::span<const Hit<Score>> hits, int thread) override {
    std::int64_t* sums = this->counts_.of_thread(thread);
    for_each_bin_of(index_, hits, [&](const Hit<Score>& hit, std::uint32_t bin) {
      sums[bin] += std::int64_t(weights_.rows[hit.row] * weights_.columns[hit.column] * unit_);
    });
  }

  [[nodiscard]] double weight_in(Index bin) const { return double(this->counts_.totals()[bin]) / unit_; }

 private:
  const EdgeIndex<Score>& index_;
  const RowWeights& weights_;
  double unit_;
};

}  // namespace pairrank::detail
