#pragma once
// A reducer turns the scores of a pass into counts. Its counts are whole numbers or lists of pairs, so they merge
// exactly, in any order, across threads, processes and checkpoints.

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>

namespace pairrank::detail {

/// The form in which reducers are saved.
using Words = std::vector<std::int64_t>;

inline std::int64_t word_of(double score) { return std::bit_cast<std::int64_t>(score); }

/// The power of two that stands for a weight of 1, in counters that add up to `total` or less. Being a power of two, it
/// leaves whole weights exact.
inline double fixed_point_unit(double total) { return std::ldexp(1.0, 61 - std::ilogb(total)); }

/// Of a value that is not negative. `std::llround` is a call, which costs more than the rest of a count.
inline std::int64_t nearest_whole(double value) {
  return std::int64_t(value + 0.5);  // NOLINT(bugprone-incorrect-roundings)
}

[[noreturn]] inline void refuse_damaged(std::string_view function) {
  reject(function, "the checkpoint is damaged, since its counts do not fit these pairs", cure("start without it"));
}

/// Hands each reducer of a pass the words that it saved, and refuses any that cannot be right.
class SavedCounts {
 public:
  SavedCounts(std::string_view function, std::span<const std::int64_t> words, std::int64_t pairs_done)
      : function_(function), rest_(words), pairs_done_(pairs_done) {}

  /// Whether the next word is a score. Read as a whole number, any score but 0 is negative or beyond all counts.
  [[nodiscard]] bool has_score_next() const { return !is_spent() && std::uint64_t(rest_.front()) >> 56 != 0; }

  [[nodiscard]] std::int64_t pairs_done() const { return pairs_done_; }
  [[nodiscard]] bool is_spent() const { return rest_.empty(); }

  void require(bool holds) const {
    if (!holds) refuse_damaged(function_);
  }

  std::span<const std::int64_t> take(Index count) {
    require(count <= std::ssize(rest_));
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }

  Index take_below(Index limit) {
    const Index value = take(1).front();
    require(value >= 0 && value < limit);
    return value;
  }

  /// The length of a list that follows.
  Index take_length() { return take_below(std::ssize(rest_)); }

  double take_score() {
    const auto score = std::bit_cast<double>(take(1).front());
    require(!std::isnan(score));
    return score;
  }

 private:
  std::string_view function_;
  std::span<const std::int64_t> rest_;
  std::int64_t pairs_done_;
};

/// The least `Score` that a pair needs to be accepted at `threshold`.
template <Real Score>
Score least_score_reaching(double threshold) {
  using Limits = std::numeric_limits<Score>;
  if (threshold > double(Limits::max())) return Limits::infinity();
  if (threshold < double(Limits::lowest())) return std::isinf(threshold) ? -Limits::infinity() : Limits::lowest();
  const auto nearest = Score(threshold);
  return double(nearest) >= threshold ? nearest : std::nextafter(nearest, Limits::infinity());
}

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

/// Derive from this if few scores reach the floor. Every pair then comes as a hit, whatever its precision.
class Reducer {
 public:
  Reducer(const Reducer&) = delete;
  Reducer& operator=(const Reducer&) = delete;
  virtual ~Reducer() = default;

  /// The least score of `row` that this needs. It may rise during the pass, and lower scores may come all the same.
  [[nodiscard]] double floor(Index row) const { return floors_[row * floor_stride_].load(std::memory_order_relaxed); }

  /// Threads call this at once.
  virtual void add_hits(std::span<const ScoredPair> hits, int thread) = 0;
  [[nodiscard]] virtual bool is_dense() const { return false; }

  /// A pass is made of stretches of columns. After each, this adds what all threads and processes found to the totals.
  /// It and the next three serve the counters, so a reducer that keeps anything else overrides them.
  virtual void end_stretch(Cluster& cluster) {
    Words fresh;
    for (Words& own : of_threads_) absorb(fresh, std::exchange(own, {}));
    add_to_totals(cluster, std::move(fresh));
  }
  virtual void save(Words& words) const { words.insert(words.end(), totals_.begin(), totals_.end()); }
  virtual void restore(SavedCounts& saved) {
    const std::span<const std::int64_t> words = saved.take(counters_);
    for (const std::int64_t count : words) saved.require(count >= 0);
    totals_.assign(words.begin(), words.end());
  }
  /// About how many numbers `end_stretch` has to merge.
  [[nodiscard]] virtual Index counters() const { return counters_; }
  virtual void start_stretch() {}

  /// The counters' sums, once a stretch has ended or been restored.
  [[nodiscard]] std::span<const std::int64_t> totals() const { return totals_; }

  /// Whether it is faster if a few rows meet all their columns before the next rows come.
  [[nodiscard]] virtual bool prefers_whole_rows() const { return false; }

  /// A reducer that needs order returns the identity of each column, ascending. One thread then takes a whole *strip*
  /// of columns that splits no identity. Its rows come in order, unless it is a wide strip of a single identity.
  [[nodiscard]] virtual std::span<const int> strip_identities() const { return {}; }

 protected:
  /// With `rows` of 1, all rows share one floor.
  Reducer(int threads, double floor, Index counters = 0, Index rows = 1)
      : floors_(rows), floor_stride_(rows > 1 ? 1 : 0), counters_(counters), of_threads_(threads) {
    for (std::atomic<double>& each : floors_) each.store(floor, std::memory_order_relaxed);
  }

  void set_shared_floor(double value) { floors_.front().store(value, std::memory_order_relaxed); }

  /// Threads may race here, since the lower of two valid floors is valid too.
  void raise_floor(Index row, double value) {
    if (value > floor(row)) floors_[row * floor_stride_].store(value, std::memory_order_relaxed);
  }

  /// Each thread adds to a copy of its own. A thread that never asks takes no memory.
  std::int64_t* counters_of(int thread) {
    if (of_threads_[thread].empty()) of_threads_[thread].resize(counters_);
    return of_threads_[thread].data();
  }

  /// `fresh` is what this process has counted in the stretch.
  void add_to_totals(Cluster& cluster, Words fresh) {
    fresh.resize(counters_);
    cluster.add_counts(fresh);
    absorb(totals_, std::move(fresh));
  }

 private:
  static void absorb(Words& sums, Words more) {
    if (sums.empty()) {
      sums = std::move(more);
    } else {
      std::transform(more.begin(), more.end(), sums.begin(), sums.begin(), std::plus{});
    }
  }

  std::vector<std::atomic<double>> floors_;
  Index floor_stride_;
  Index counters_;
  std::vector<Words> of_threads_;
  Words totals_;
};

using Reducers = std::vector<Reducer*>;

/// Derive from this if most scores reach the floor. The pairs of a tile that was scored whole then come in runs, and
/// only the others as hits. `Score` must be the precision of the source.
template <Real Score>
class DenseReducer : public Reducer {
 public:
  [[nodiscard]] bool is_dense() const final { return true; }
  virtual void add_runs(std::span<const Run<Score>> runs, int thread) = 0;

 protected:
  using Reducer::Reducer;
};

}  // namespace pairrank::detail
