#pragma once

#include <atomic>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>
#include <pairrank/roc/detail/pass/source.hpp>

namespace pairrank::detail {

/// Keeps every pair that reaches a floor, so that later passes need not score again. It gives up past its capacity.
class Tail final : public Reducer {
 public:
  /// Each pair is held twice while the threads' lists are joined.
  static constexpr Index kBytesPerPair = 2 * sizeof(KeptPair);

  /// If it `may_be_absent` from a checkpoint, and is, its floor becomes infinite.
  Tail(const PairSet& set, double floor, Index capacity, int threads, bool may_be_absent = false)
      : Reducer(threads, floor),
        set_(set),
        capacity_(capacity),
        may_be_absent_(may_be_absent),
        lanes_(threads),
        kept_{floor} {}

  void add_hits(std::span<const ScoredPair> hits, int thread) override {
    if (has_given_up()) return;
    std::vector<KeptPair>& own = lanes_[thread].pairs;
    const Index before = std::ssize(own);
    for (const ScoredPair& hit : hits)
      if (hit.score >= kept_.floor) own.push_back({std::int32_t(hit.first), std::int32_t(hit.second), hit.score});
    count_ += std::ssize(own) - before;
    if (has_given_up()) raise_floor(0, HUGE_VAL);
  }

  void end_stretch(Cluster& cluster) override {
    std::int64_t fresh = count_ - settled_;
    cluster.add_counts({&fresh, 1});
    settle_at(settled_ + fresh);
    std::vector<KeptPair> own;
    for (Lane& lane : lanes_) append(own, std::exchange(lane.pairs, {}));
    if (cluster.processes() > 1) own = cluster.gather<KeptPair>(own);
    append(kept_.pairs, std::move(own));
  }

  void save(Words& words) const override {
    words.insert(words.end(), {word_of(kept_.floor), settled_});
    for (const auto& [row, column, score] : kept_.pairs) words.insert(words.end(), {row, column, word_of(score)});
  }

  /// Version 2 chose another floor, and saved no tail where it did not want one.
  void restore(SavedCounts& saved) override {
    const bool was_saved = saved.has_score_next() || !may_be_absent_;
    kept_.floor = was_saved ? saved.take_score() : HUGE_VAL;
    set_shared_floor(kept_.floor);
    if (was_saved) settle_at(saved.take_below(saved.pairs_done() + 1));
    if (has_given_up()) return;
    while (std::ssize(kept_.pairs) < settled_)
      kept_.pairs.push_back({std::int32_t(saved.take_below(std::ssize(set_.row_ids))),
                             std::int32_t(saved.take_below(std::ssize(set_.column_ids))), saved.take_score()});
  }

  /// None if it gave up.
  [[nodiscard]] std::optional<KeptPairs> kept() && {
    if (has_given_up()) return std::nullopt;
    return std::move(kept_);
  }

 private:
  struct alignas(64) Lane {
    std::vector<KeptPair> pairs;
  };

  [[nodiscard]] bool has_given_up() const { return count_ > capacity_; }

  void settle_at(std::int64_t count) {
    settled_ = count;
    count_ = count;
    if (!has_given_up()) return;
    raise_floor(0, HUGE_VAL);
    kept_.pairs = std::vector<KeptPair>();
  }

  void append(std::vector<KeptPair>& pairs, std::vector<KeptPair> more) const {
    if (has_given_up()) return;
    if (pairs.empty()) {
      pairs = std::move(more);
    } else {
      pairs.insert(pairs.end(), more.begin(), more.end());
    }
  }

  const PairSet& set_;
  Index capacity_;
  bool may_be_absent_;
  std::vector<Lane> lanes_;
  KeptPairs kept_;
  std::int64_t settled_ = 0;             ///< The pairs that all processes found in the stretches that have ended.
  std::atomic<std::int64_t> count_ = 0;  ///< Those, and what this process has found since.
};

}  // namespace pairrank::detail
