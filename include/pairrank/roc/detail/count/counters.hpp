#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/detail/pass/saved_counts.hpp>

namespace pairrank::detail {

/// Sums to which each thread adds in a copy of its own. Most reducers keep their counts here.
class Counters {
 public:
  Counters(Index size, int threads) : size_(size), lanes_(threads) {}

  [[nodiscard]] Index size() const { return size_; }

  /// A thread that never asks takes no memory.
  std::int64_t* of_thread(int thread) {
    if (lanes_[thread].empty()) lanes_[thread].resize(size_);
    return lanes_[thread].data();
  }

  /// Moves what all threads and processes have counted to the totals.
  void end_stretch(Cluster& cluster) {
    Words fresh;
    for (Words& lane : lanes_) absorb(fresh, std::exchange(lane, {}));
    end_stretch(cluster, std::move(fresh));
  }

  /// The same for a reducer whose threads have counted elsewhere.
  void end_stretch(Cluster& cluster, Words fresh) {
    fresh.resize(size_);
    cluster.add_counts(fresh);
    absorb(totals_, std::move(fresh));
  }

  /// Once a stretch has ended or been restored.
  [[nodiscard]] std::span<const std::int64_t> totals() const { return totals_; }

  void save(Words& words) const { words.insert(words.end(), totals_.begin(), totals_.end()); }

  void restore(SavedCounts& saved) {
    const std::span<const std::int64_t> words = saved.take(size_);
    saved.require(std::ranges::all_of(words, [](std::int64_t count) { return count >= 0; }));
    totals_.assign(words.begin(), words.end());
  }

 private:
  static void absorb(Words& sums, Words more) {
    if (sums.empty()) {
      sums = std::move(more);
    } else {
      std::transform(more.begin(), more.end(), sums.begin(), sums.begin(), std::plus{});
    }
  }

  Index size_;
  std::vector<Words> lanes_;
  Words totals_;
};

/// Gives a kind of reducer, such as `DenseReducer`, counters that it merges, saves and restores.
template <class Kind>
class Counting : public Kind {
 public:
  void end_stretch(Cluster& cluster) override { counts_.end_stretch(cluster); }
  void save(Words& words) const final { counts_.save(words); }
  void restore(SavedCounts& saved) override { counts_.restore(saved); }
  [[nodiscard]] Index counters() const final { return counts_.size(); }

 protected:
  explicit Counting(Counters counts, auto... for_kind) : Kind(for_kind...), counts_(std::move(counts)) {}

  Counters counts_;
};

}  // namespace pairrank::detail
