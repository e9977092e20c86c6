#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <mutex>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>
#include <pairrank/roc/detail/count/edge_index.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>

namespace pairrank::detail {

/// Counts scores in the bins of an `EdgeIndex`, dropping those under its lowest edge with one vector compare. So the
/// first of its totals is 0.
///
/// With few edges each thread has its own counters. With many, that would miss the cache on every score and multiply
/// the memory, so a thread gathers a large batch, sorts it into parts by value, and counts a part at a time in shared
/// counters under that part's lock.
template <Real Score>
class Histogram final : public DenseReducer<Score> {
 public:
  /// `spare_bytes` is for the threads' counters or batches, beyond one set of counters.
  Histogram(const EdgeIndex<Score>& index, int threads, Index spare_bytes)
      : DenseReducer<Score>(threads, index.lowest_edge(), index.bins()),
        index_(index),
        shared_(index.bins() * 8 * threads > std::min(spare_bytes, kOwnCounterBytes)),
        batch_size_(shared_ ? shared_batch_size(index.bins(), threads, spare_bytes) : kLeastBatch),
        part_shift_(int(std::bit_width(std::uint64_t((index.cells() - 1) / kParts)))),
        lanes_(threads) {}

  void start_stretch() override { shared_counts_.assign(shared_ ? index_.bins() + kParts : 0, 0); }

  void add_runs(std::span<const Run<Score>> runs, int thread) override {
    const Score floor = index_.lowest_edge();
    for (const Run<Score>& run : runs) {
      const Index count = std::ssize(run.scores);
      Lane& lane = lane_with_room(thread, count);
      lane.size += kernels_.keep_at_least(run.scores.data(), count, floor, &lane.batch[lane.size]);
      if (lane.size >= batch_size_) flush(thread);
    }
  }

  void add_hits(std::span<const ScoredPair> hits, int thread) override {
    Lane& lane = lane_with_room(thread, 0);
    for (const ScoredPair& hit : hits) {
      if (hit.score >= index_.lowest_edge()) lane.batch[lane.size++] = Score(hit.score);
      if (lane.size >= batch_size_) flush(thread);
    }
  }

  void end_stretch(Cluster& cluster) override {
    for (int thread = 0; thread < std::ssize(lanes_); ++thread) {
      flush(thread);
      lanes_[thread] = {};
    }
    if (shared_) {
      this->add_to_totals(cluster, close_up_parts());
    } else {
      Reducer::end_stretch(cluster);
    }
  }

  void restore(SavedCounts& saved) override {
    Reducer::restore(saved);
    std::int64_t pairs_left = saved.pairs_done();
    for (const std::int64_t count : this->totals()) {
      saved.require(count <= pairs_left);
      pairs_left -= count;
    }
  }

 private:
  static constexpr Index kOwnCounterBytes = Index(32) << 20;
  static constexpr Index kLeastBatch = 1024;
  static constexpr Index kParts = 256;

  struct alignas(64) Lane {
    std::vector<Score> batch;
    Index size = 0;
    std::vector<Score> parted;
  };

  /// With a score for each edge among them, the threads' batches use each line of counters several times.
  static Index shared_batch_size(Index bins, int threads, Index spare_bytes) {
    const Index wanted = std::clamp<Index>(bins / 2 / threads, Index(1) << 20, Index(1) << 24);
    return std::clamp(spare_bytes / threads / Index(2 * sizeof(Score)), kLeastBatch, wanted);
  }

  Lane& lane_with_room(int thread, Index run) {
    Lane& lane = lanes_[thread];
    const Index room = batch_size_ + run + simd::kCompressSlack;
    // Growing by more than is needed saves copying a large batch for each longer run.
    if (std::ssize(lane.batch) < room) lane.batch.resize(room + kLeastBatch);
    return lane;
  }

  void count(std::span<const Score> scores, std::int64_t* counts) const {
    index_.for_each_bin(scores, [counts](Index, std::uint32_t bin) { ++counts[bin]; });
  }

  void flush(int thread) {
    Lane& lane = lanes_[thread];
    if (lane.size == 0) return;
    const auto batch = std::span<const Score>(lane.batch).first(std::exchange(lane.size, 0));
    if (!shared_) return count(batch, this->counters_of(thread));
    const auto part_of = [search = index_.search(), shift = part_shift_](Score score) {
      return search.cell_of(score) >> shift;
    };
    std::array<std::uint32_t, kParts + 1> starts{};
    for (const Score score : batch) ++starts[part_of(score) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    lane.parted.resize(lane.batch.size());
    auto next = starts;
    for (const Score score : batch) lane.parted[next[part_of(score)]++] = score;
    // Threads start at different parts, or they would queue behind one another.
    const Index first_part = thread * kParts / std::ssize(lanes_);
    for (Index step = 0; step < kParts; ++step) {
      const Index part = (first_part + step) % kParts;
      if (starts[part] == starts[part + 1]) continue;
      const std::scoped_lock lock(locks_[part]);
      // Neighbouring parts share the bin between their edges, so each part's counters are moved up by its number.
      count(std::span(lane.parted).subspan(starts[part], starts[part + 1] - starts[part]),
            shared_counts_.data() + part);
    }
  }

  Words close_up_parts() {
    const auto first_bin = [&](Index part) {
      return 2 * Index(index_.search().edges_before(std::min(part << part_shift_, index_.cells())));
    };
    for (Index part = 1; part < kParts; ++part)
      for (Index bin = first_bin(part); bin <= first_bin(part + 1); ++bin)
        shared_counts_[bin] += std::exchange(shared_counts_[bin + part], 0);
    shared_counts_.resize(index_.bins());
    return std::move(shared_counts_);
  }

  const EdgeIndex<Score>& index_;
  const simd::Kernels<Score>& kernels_ = simd::kernels<Score>();
  bool shared_;
  Index batch_size_;
  int part_shift_;
  std::vector<Lane> lanes_;
  Words shared_counts_;
  std::array<std::mutex, kParts> locks_;
};

/// A weight for each row and each column of a set. A pair weighs their product.
struct RowWeights {
  std::vector<double> rows;
  std::vector<double> columns;
  double total;  ///< Of all the pairs.
};

/// As `Histogram`, for pairs of unequal weight. It adds in fixed point, so that the order does not matter.
template <Real Score>
class WeightedHistogram final : public Reducer {
 public:
  WeightedHistogram(const EdgeIndex<Score>& index, const RowWeights& weights, int threads)
      : Reducer(threads, index.lowest_edge(), index.bins()),
        index_(index),
        weights_(weights),
        unit_(0x1p62 / weights.total) {}

  void add_hits(std::span<const ScoredPair> hits, int thread) override {
    std::int64_t* sums = counters_of(thread);
    index_.for_each_hit(hits, [&](const ScoredPair& hit, std::uint32_t bin) {
      sums[bin] += std::int64_t(weights_.rows[hit.first] * weights_.columns[hit.second] * unit_);
    });
  }

  [[nodiscard]] double weight_in(Index bin) const { return double(totals()[bin]) / unit_; }

 private:
  const EdgeIndex<Score>& index_;
  const RowWeights& weights_;
  double unit_;
};

}  // namespace pairrank::detail
