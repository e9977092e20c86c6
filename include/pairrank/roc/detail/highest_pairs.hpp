#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <iterator>
#include <mutex>
#include <tuple>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank::detail {

/// Keeps the highest pairs that any thread offers. Of equal scores the lower rows win, whatever their order of arrival.
class HighestPairs {
 public:
  /// At least `count` pairs, or else all, reach `floor`.
  HighestPairs(Index count, double floor) : count_(count), floor_(floor) {}

  /// A pair under this will not be kept. It rises as pairs come.
  [[nodiscard]] double floor() const { return floor_.load(std::memory_order_relaxed); }

  void offer(Index row, Index other_row, double score) {
    if (score < floor()) return;
    const std::scoped_lock lock(mutex_);
    heap_.push_back({std::min(row, other_row), std::max(row, other_row), score});
    std::ranges::push_heap(heap_, comes_first);
    if (std::ssize(heap_) <= count_) return;
    std::ranges::pop_heap(heap_, comes_first);
    heap_.pop_back();
    floor_ = heap_.front().score;
  }

  [[nodiscard]] std::vector<ScoredPair> highest_first() && {
    std::ranges::sort_heap(heap_, comes_first);
    return std::move(heap_);
  }

 private:
  static bool comes_first(const ScoredPair& a, const ScoredPair& b) {
    return std::tie(b.score, a.first, a.second) < std::tie(a.score, b.first, b.second);
  }

  Index count_;
  std::atomic<double> floor_;
  std::mutex mutex_;
  std::vector<ScoredPair> heap_;
};

}  // namespace pairrank::detail
