#pragma once
// Sums whose bits depend neither on the number of threads nor on the width of the vectors.

#include <array>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <utility>

#include <pairrank/core/sum.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// Lets threads compute the parts of tasks 0, 1, ... at once, and adds them up in task order, so that the total has the
/// same bits on any number of threads. Tasks must start in order, as `ThreadTeam` starts them.
template <class Part>
class InOrder {
 public:
  /// `is_skipped` names the tasks that will never be run.
  InOrder(int threads, std::function<void(const Part&)> add, std::function<bool(Index)> is_skipped = {})
      : window_(kWaitingPerThread * Index(threads)), add_(std::move(add)), is_skipped_(std::move(is_skipped)) {
    pass_skipped();
  }

  void run(Index task, const std::function<Part()>& compute) {
    try {
      hand_in(task, compute());
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      abandoned_ = true;
      advanced_.notify_all();
      throw;
    }
  }

 private:
  static constexpr Index kWaitingPerThread = 8;

  void hand_in(Index task, Part part) {
    std::unique_lock lock(mutex_);
    advanced_.wait(lock, [&] { return abandoned_ || task == next_ || std::ssize(waiting_) < window_; });
    waiting_.emplace(task, std::move(part));
    while (auto ready = waiting_.extract(next_)) {
      add_(ready.mapped());
      ++next_;
      pass_skipped();
    }
    advanced_.notify_all();
  }

  void pass_skipped() {
    while (is_skipped_ && is_skipped_(next_)) ++next_;
  }

  Index window_;
  std::function<void(const Part&)> add_;
  std::function<bool(Index)> is_skipped_;
  std::mutex mutex_;
  std::condition_variable advanced_;
  std::map<Index, Part> waiting_;
  Index next_ = 0;
  bool abandoned_ = false;
};

inline double total_of(std::span<const double> values) {
  CompensatedSum total;
  for (const double value : values) total += value;
  return total.value();
}

inline double total_of_squares(std::span<const double> values) {
  CompensatedSum total;
  for (const double value : values) total += value * value;
  return total.value();
}

/// Adds `values` to the entries of `totals` from `first` on.
inline void add_at(std::span<double> totals, Index first, std::span<const double> values) {
  for (const double value : values) totals[first++] += value;
}

struct ValueSums {
  double sum = 0;
  double squares = 0;
};

// Sums are kept in lanes, which fixes their order and so lets the loops vectorise without -ffast-math. A loop over the
// lanes of one vector is marked `unroll 1`, since GCC would otherwise unroll it first and then fail to vectorise it.
inline constexpr int kVectorLanes = 8;

/// Sums `value_at(position)` - centre and its square. With `Keep`, also adds each to its entry of `totals`.
template <bool Keep>
ValueSums sum_terms(const auto value_at, Index count, double centre, double* __restrict totals) {
  constexpr int kLanes = 4 * kVectorLanes;
  ValueSums total;
  Index at = 0;
  if (count >= kLanes) {
    std::array<double, kLanes> sums{};
    std::array<double, kLanes> squares{};
    for (; at + kLanes <= count; at += kLanes) {
#pragma GCC unroll 4
      for (int part = 0; part < kLanes; part += kVectorLanes) {
#pragma GCC unroll 1
        for (int lane = 0; lane < kVectorLanes; ++lane) {
          const double value = value_at(at + part + lane) - centre;
          sums[part + lane] += value;
          squares[part + lane] += value * value;
          if constexpr (Keep) totals[at + part + lane] += value;
        }
      }
    }
    const auto fold = [](const std::array<double, kLanes>& lanes, int lane) {
      return (lanes[lane] + lanes[lane + kVectorLanes]) +
             (lanes[lane + 2 * kVectorLanes] + lanes[lane + 3 * kVectorLanes]);
    };
    for (int lane = 0; lane < kVectorLanes; ++lane) {
      total.sum += fold(sums, lane);
      total.squares += fold(squares, lane);
    }
  }
  for (; at < count; ++at) {
    const double value = value_at(at) - centre;
    total.sum += value;
    total.squares += value * value;
    if constexpr (Keep) totals[at] += value;
  }
  return total;
}

inline ValueSums sum_centred(const double* values, Index count, double centre) {
  return sum_terms<false>([values](Index at) { return values[at]; }, count, centre, nullptr);
}

/// Also adds each value - centre to its entry of `totals`, which must not overlap `values`.
inline ValueSums sum_centred_into(const double* values, Index count, double centre, double* totals) {
  return sum_terms<true>([values](Index at) { return values[at]; }, count, centre, totals);
}

}  // namespace pairrank::detail
