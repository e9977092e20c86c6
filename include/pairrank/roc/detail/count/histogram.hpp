#pragma once
// Reducers that weigh the scores in each bin of an `EdgeIndex`. They drop the scores under its lowest edge.
// Their `for_each_bin_from_top` calls `visit(bin, weight)`, and may give one bin's weight in several parts.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>
#include <pairrank/roc/detail/count/edge_index.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>
#include <pairrank/roc/detail/pass/source.hpp>

namespace pairrank::detail {

/// Counters for millions of bins, which all threads share. A search and a count would each miss the cache, so the
/// scores are first gathered by value in *parts*, and a part's are counted together, under its lock.
template <Real Score>
class PartedCounts {
 public:
  static constexpr Index kParts = 1024;

  /// What one thread has gathered.
  struct Batch {
    std::vector<std::vector<Score>> parts;
    Index size = 0;
  };

  explicit PartedCounts(const EdgeIndex<Score>& index)
      : index_(index),
        shift_(int(std::bit_width(std::uint64_t((index.cells() - 1) / kParts)))),
        low_bits_(index.bins() + kParts),
        parts_(kParts) {}

  void gather(std::span<const Score> scores, Batch& batch) const {
    batch.parts.resize(kParts);
    batch.size += std::ssize(scores);
    const simd::EdgeSearch<Score> search = index_.search();
    const int shift = shift_;
    std::vector<Score>* parts = batch.parts.data();
    for (const Score score : scores) parts[search.cell_of(score) >> shift].push_back(score);
  }

  /// Threads start at different parts, or they would queue behind one another.
  void count(Batch& batch, Index first_part) {
    for (Index step = 0; step < std::ssize(batch.parts); ++step) {
      const Index part = (first_part + step) % kParts;
      if (batch.parts[part].empty()) continue;
      const std::scoped_lock lock(parts_[part].lock);
      std::uint16_t* counts = counters_of(part);
      std::vector<std::uint32_t>& carries = parts_[part].carries;
      index_.for_each_bin(batch.parts[part], [&](Index, std::uint32_t bin) {
        if (++counts[bin] == 0) carries.push_back(bin);
      });
      batch.parts[part].clear();
    }
    batch.size = 0;
  }

  void for_each_bin_from_top(auto&& visit) {
    for (Index part = kParts - 1; part >= 0; --part) {
      std::vector<std::uint32_t>& carries = parts_[part].carries;
      std::sort(carries.begin(), carries.end());
      auto carry = carries.rbegin();
      const std::uint16_t* counts = counters_of(part);
      for (Index bin = first_bin(part + 1), first = first_bin(part); bin >= first; --bin) {
        std::int64_t count = counts[bin];
        for (; carry != carries.rend() && *carry == bin; ++carry) count += std::int64_t(1) << 16;
        visit(bin, count);
      }
    }
  }

 private:
  struct Part {
    std::mutex lock;
    std::vector<std::uint32_t> carries;  ///< A bin for each time that its counter came round to 0.
  };

  /// Neighbouring parts share the bin between their edges, so each part's counters are moved up by its number.
  std::uint16_t* counters_of(Index part) { return low_bits_.data() + part; }

  [[nodiscard]] Index first_bin(Index part) const {
    return 2 * Index(index_.search().edges_before(std::min(part << shift_, index_.cells())));
  }

  const EdgeIndex<Score>& index_;
  int shift_;
  std::vector<std::uint16_t> low_bits_;
  std::vector<Part> parts_;
};

/// For pairs of weight 1. Each thread has counters of its own, unless those would be too many for the cache.
template <Real Score>
class Histogram final : public DenseReducer<Score> {
 public:
  /// `spare_bytes` is for the threads' counters or batches. Shared counters become `totals`, at four times their size,
  /// only if those are `needed`, to be saved or sent to other processes.
  Histogram(const EdgeIndex<Score>& index, int threads, Index spare_bytes, bool totals_are_needed)
      : DenseReducer<Score>(threads, index.lowest_edge(), index.bins()),
        index_(index),
        is_shared_(index.bins() * 8 * threads > std::min(spare_bytes, kOwnCounterBytes)),
        totals_are_needed_(totals_are_needed),
        batch_size_(batch_size(index.bins(), threads, spare_bytes)),
        lanes_(threads) {}

  void start_stretch() override {
    if (is_shared_) shared_.emplace(index_);
  }

  void add_runs(std::span<const Run<Score>> runs, int thread) override {
    const Score floor = index_.lowest_edge();
    for (const Run<Score>& run : runs) {
      const Index count = std::ssize(run.scores);
      Lane& lane = lane_with_room(thread, count);
      lane.size += kernels_.keep_at_least(run.scores.data(), count, floor, &lane.kept[lane.size]);
      if (lane.size >= kScoresAtOnce) count_kept(thread);
    }
  }

  void add_hits(std::span<const ScoredPair> hits, int thread) override {
    Lane& lane = lane_with_room(thread, 0);
    for (const ScoredPair& hit : hits) {
      if (hit.score >= index_.lowest_edge()) lane.kept[lane.size++] = Score(hit.score);
      if (lane.size >= kScoresAtOnce) count_kept(thread);
    }
  }

  void end_stretch(Cluster& cluster) override {
    for (int thread = 0; thread < std::ssize(lanes_); ++thread) {
      count_kept(thread);
      if (shared_) shared_->count(lanes_[thread].batch, 0);
      lanes_[thread] = {};
    }
    if (!shared_) return Reducer::end_stretch(cluster);
    if (!totals_are_needed_) return;
    Words fresh(index_.bins());
    shared_->for_each_bin_from_top([&](Index bin, std::int64_t count) { fresh[bin] += count; });
    shared_.reset();
    this->add_to_totals(cluster, std::move(fresh));
  }

  void restore(SavedCounts& saved) override {
    Reducer::restore(saved);
    std::int64_t pairs_left = saved.pairs_done();
    for (const std::int64_t count : this->totals()) {
      saved.require(count <= pairs_left);
      pairs_left -= count;
    }
  }

  void for_each_bin_from_top(auto&& visit) {
    if (shared_)
      return shared_->for_each_bin_from_top([&](Index bin, std::int64_t count) { visit(bin, double(count)); });
    for (Index bin = index_.bins() - 1; bin >= 0; --bin) visit(bin, double(this->totals()[bin]));
  }

 private:
  static constexpr Index kOwnCounterBytes = Index(32) << 20;
  static constexpr Index kScoresAtOnce = 1024;

  struct alignas(64) Lane {
    std::vector<Score> kept;
    Index size = 0;
    typename PartedCounts<Score>::Batch batch;
  };

  /// With a score for each edge among them, the threads' batches use each line of counters several times.
  static Index batch_size(Index bins, int threads, Index spare_bytes) {
    const Index wanted = std::clamp<Index>(bins / 2 / threads, Index(1) << 20, Index(1) << 23);
    return std::min(spare_bytes / threads / Index(2 * sizeof(Score)), wanted);
  }

  Lane& lane_with_room(int thread, Index run) {
    Lane& lane = lanes_[thread];
    if (const Index room = kScoresAtOnce + run + simd::kCompressSlack; std::ssize(lane.kept) < room)
      lane.kept.resize(room);
    return lane;
  }

  void count_kept(int thread) {
    Lane& lane = lanes_[thread];
    const auto kept = std::span<const Score>(lane.kept).first(std::exchange(lane.size, 0));
    if (kept.empty()) return;
    if (!shared_) {
      std::int64_t* counts = this->counters_of(thread);
      return index_.for_each_bin(kept, [counts](Index, std::uint32_t bin) { ++counts[bin]; });
    }
    shared_->gather(kept, lane.batch);
    if (lane.batch.size >= batch_size_)
      shared_->count(lane.batch, thread * PartedCounts<Score>::kParts / std::ssize(lanes_));
  }

  const EdgeIndex<Score>& index_;
  const simd::Kernels<Score>& kernels_ = simd::kernels<Score>();
  bool is_shared_;
  bool totals_are_needed_;
  Index batch_size_;
  std::vector<Lane> lanes_;
  std::optional<PartedCounts<Score>> shared_;
};

/// For pairs of unequal weight. It adds in fixed point, so that the order does not matter.
template <Real Score>
class WeightedHistogram final : public DenseReducer<Score> {
 public:
  WeightedHistogram(const EdgeIndex<Score>& index, const Source& source, int threads)
      : DenseReducer<Score>(threads, index.lowest_edge(), index.bins()),
        index_(index),
        unit_(fixed_point_unit(source.total_weight)),
        rows_(values_at<double>(source.weights->rows, source.set->row_ids)),
        columns_(values_at<double>(source.weights->columns, source.set->column_ids)) {}

  void add_runs(std::span<const Run<Score>> runs, int thread) override {
    std::int64_t* sums = this->counters_of(thread);
    for (const Run<Score>& run : runs) {
      const double scaled = rows_[run.row] * unit_;
      const double* columns = &columns_[run.column];
      index_.for_each_bin(run.scores, [&](Index k, std::uint32_t bin) { sums[bin] += rounded(scaled * columns[k]); });
    }
  }

  void add_hits(std::span<const ScoredPair> hits, int thread) override {
    std::int64_t* sums = this->counters_of(thread);
    index_.for_each_hit(hits, [&](const ScoredPair& hit, std::uint32_t bin) {
      sums[bin] += rounded(rows_[hit.first] * unit_ * columns_[hit.second]);
    });
  }

  void for_each_bin_from_top(auto&& visit) const {
    for (Index bin = index_.bins() - 1; bin > 0; --bin) visit(bin, double(this->totals()[bin]) / unit_);
  }

 private:
  /// No pair vanishes, however light.
  static std::int64_t rounded(double weight) { return std::max<std::int64_t>(nearest_whole(weight), 1); }

  const EdgeIndex<Score>& index_;
  double unit_;
  std::vector<double> rows_;
  std::vector<double> columns_;
};

}  // namespace pairrank::detail
