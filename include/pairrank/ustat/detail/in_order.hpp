#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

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

}  // namespace pairrank::detail
