#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/helper_threads.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank {

/// The number of cores that the calling thread may run on, which is what `threads = 0` stands for. It is less than the
/// machine has under taskset, a batch scheduler or an MPI launcher that binds its ranks.
[[nodiscard]] inline int usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return int(std::max(1U, std::thread::hardware_concurrency()));
}

namespace detail {

inline constexpr int kMaxThreads = 4096;

/// The threads of one public call: the caller's own, and helpers that start when first needed.
class ThreadTeam {
 public:
  /// `threads` is the option of that name, where 0 means one for each core.
  ThreadTeam(std::string_view function, int threads) : size_(threads == 0 ? usable_cores() : threads) {
    if (threads < 0 || threads > kMaxThreads)
      reject(function, option("threads"), " is ", threads, cure("pass 1 to ", kMaxThreads),
             cure("0 for one on each core"));
  }

  [[nodiscard]] int size() const { return size_; }

  /// Calls `body(task, thread)` for each task from 0 to tasks - 1, handing them out in order. `thread` is below
  /// `size()`, and 0 is the caller. After an exception no new task starts, and the one from the lowest task is
  /// rethrown, so the message does not depend on the number of threads. `body` must not use this team.
  void for_each(Index tasks, const std::function<void(Index task, int thread)>& body) {
    const int helpers = int(std::min<Index>(size_, tasks)) - 1;
    if (helpers <= 0) {
      for (Index task = 0; task < tasks; ++task) body(task, 0);
      return;
    }
    start_helpers(helpers);
    TaskQueue queue(tasks);
    helpers_->run(helpers, [&](int thread) { queue.work(body, thread); });
    queue.rethrow_failure();
  }

 private:
  class TaskQueue {
   public:
    explicit TaskQueue(Index tasks) : tasks_(tasks), failed_task_(tasks) {}

    void work(const std::function<void(Index, int)>& body, int thread) {
      for (Index task = next_++; task < tasks_; task = next_++) {
        try {
          body(task, thread);
        } catch (...) {
          fail(task);
        }
      }
    }

    void rethrow_failure() const {
      if (error_) std::rethrow_exception(error_);
    }

   private:
    void fail(Index task) {
      next_ = tasks_;
      const std::scoped_lock lock(mutex_);
      if (task > failed_task_) return;
      failed_task_ = task;
      error_ = std::current_exception();
    }

    Index tasks_;
    std::atomic<Index> next_ = 0;
    std::mutex mutex_;
    Index failed_task_;
    std::exception_ptr error_;
  };

  /// No result depends on the number of threads, so if the system refuses one the team goes on with fewer.
  void start_helpers(int wanted) {
    if (!helpers_) helpers_ = std::make_unique<HelperThreads>();
    while (!helpers_->grow_to(std::min(wanted, most_helpers_))) {
      // The stacks of those that did start may have taken all the memory that the work needs, so give most back.
      most_helpers_ = std::min(helpers_->size() / 2, usable_cores() - 1);
      helpers_.reset();
      helpers_ = std::make_unique<HelperThreads>();
    }
  }

  int size_;
  int most_helpers_ = kMaxThreads;
  std::unique_ptr<HelperThreads> helpers_;
};

}  // namespace detail
}  // namespace pairrank
