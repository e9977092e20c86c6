#pragma once
// A reducer turns the scores of a pass into counts. Its counts are whole numbers or lists of pairs, so they merge
// exactly, in any order, across threads, processes and checkpoints.

#include <atomic>
#include <cstdint>
#include <iterator>
#include <limits>
#include <span>
#include <vector>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/find_pairs.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>
#include <pairrank/roc/detail/pass/saved_counts.hpp>

namespace pairrank::detail {

template <Real Score>
inline constexpr Score kInfiniteScore = std::numeric_limits<Score>::infinity();

/// The scores of one row against neighbouring columns, by their places in a `PairSet`.
template <Real Score>
struct Run {
  Index row;
  Index column;
  std::span<const Score> scores;
};

/// Room for one thread to find the high scores of a run.
template <Real Score>
class Places {
 public:
  /// The places in `scores` that reach `floor`. They last until the next call.
  std::span<std::int32_t> reaching(std::span<const Score> scores, Score floor) {
    if (places_.size() < scores.size() + simd::kCompressSlack) places_.resize(scores.size() + simd::kCompressSlack);
    return std::span(places_).first(find_at_least_(scores.data(), std::ssize(scores), floor, places_.data()));
  }

 private:
  decltype(simd::Kernels<Score>::find_at_least) find_at_least_ = simd::kernels<Score>().find_at_least;
  std::vector<std::int32_t> places_;
};

template <Real Score>
class Reducer {
 public:
  Reducer(const Reducer&) = delete;
  Reducer& operator=(const Reducer&) = delete;
  virtual ~Reducer() = default;

  /// The least score of `row` that this needs. It may rise during the pass, and lower scores may come all the same.
  [[nodiscard]] Score floor(Index row) const { return floors_[row * floor_stride_].load(std::memory_order_relaxed); }

  /// Threads call these two at once. A pair comes in a run where its tile was scored whole, and else as a hit.
  virtual void add_runs(std::span<const Run<Score>> runs, int thread) = 0;
  virtual void add_hits(std::span<const Hit<Score>> hits, int thread) = 0;

  /// A pass is made of stretches of columns. After each, this adds what all threads and processes found to the totals.
  virtual void end_stretch(Cluster& cluster) = 0;
  virtual void start_stretch() {}

  virtual void save(Words& words) const = 0;
  virtual void restore(SavedCounts& saved) = 0;

  /// About how many numbers `end_stretch` has to merge.
  [[nodiscard]] virtual Index counters() const { return 0; }

  /// A reducer that needs order returns the identity of each column, ascending. One thread then takes a whole *strip*
  /// of columns that splits no identity. Its rows come in order, unless it is a wide strip of a single identity.
  [[nodiscard]] virtual std::span<const int> strip_identities() const { return {}; }
  virtual void start_strip(Span /*columns*/, int /*thread*/) {}

 protected:
  /// With `rows` of 1, all rows share one floor.
  explicit Reducer(Score floor, Index rows = 1) : floors_(rows), floor_stride_(rows > 1 ? 1 : 0) {
    for (std::atomic<Score>& each : floors_) each.store(floor, std::memory_order_relaxed);
  }

  /// Threads may race here, since the lower of two valid floors is valid too.
  void raise_floor(Index row, Score value) {
    if (value > floor(row)) floors_[row * floor_stride_].store(value, std::memory_order_relaxed);
  }

 private:
  std::vector<std::atomic<Score>> floors_;
  Index floor_stride_;
};

template <Real Score>
using Reducers = std::vector<Reducer<Score>*>;

/// For a reducer that expects to need most scores, and so takes every pair in a run.
template <Real Score>
class DenseReducer : public Reducer<Score> {
 public:
  using Reducer<Score>::Reducer;

  void add_hits(std::span<const Hit<Score>> hits, int thread) final {
    for (const Hit<Score>& hit : hits) {
      const Run<Score> alone{hit.row, hit.column, {&hit.score, 1}};
      if (hit.score >= this->floor(hit.row)) this->add_runs({&alone, 1}, thread);
    }
  }
};

/// For a reducer that expects few scores to reach its floor, and so takes every pair as a hit.
template <Real Score>
class SparseReducer : public Reducer<Score> {
 public:
  void add_runs(std::span<const Run<Score>> runs, int thread) final {
    Buffers& own = buffers_[thread];
    own.hits.clear();
    for (const Run<Score>& run : runs)
      for (const Index place : own.places.reaching(run.scores, this->floor(run.row)))
        own.hits.push_back({run.row, run.column + place, run.scores[place]});
    if (!own.hits.empty()) this->add_hits(own.hits, thread);
  }

 protected:
  SparseReducer(int threads, Score floor, Index rows = 1) : Reducer<Score>(floor, rows), buffers_(threads) {}

 private:
  struct alignas(64) Buffers {
    Places<Score> places;
    std::vector<Hit<Score>> hits;
  };

  std::vector<Buffers> buffers_;
};

}  // namespace pairrank::detail
