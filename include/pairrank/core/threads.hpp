#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <thread>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>

#if __has_include(<Eigen/ThreadPool>)
#include <Eigen/ThreadPool>
#else
#include <unsupported/Eigen/CXX11/ThreadPool>
#endif

namespace pairrank::detail {

inline constexpr int kMaxThreads = 4096;

/// The threads of one public call: the caller's own, and a pool that starts when first needed.
class ThreadTeam {
 public:
  /// `threads` is the option of that name, where 0 means one for each core.
  ThreadTeam(std::string_view function, int threads) : size_(threads) {
    if (threads < 0 || threads > kMaxThreads)
      reject(function, "`threads` is ", threads, "; pass 1 to ", kMaxThreads, ", or 0 for one on each core");
    if (threads == 0) size_ = int(std::max(1U, std::thread::hardware_concurrency()));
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
    if (!pool_) pool_ = std::make_unique<Eigen::ThreadPool>(size_ - 1);
    Run run(tasks, helpers + 1);
    for (int thread = 1; thread <= helpers; ++thread) pool_->Schedule([&, thread] { run.work(body, thread); });
    run.work(body, 0);
    run.finish();
  }

 private:
  class Run {
   public:
    Run(Index tasks, int threads) : tasks_(tasks), failed_task_(tasks), working_(threads) {}

    void work(const std::function<void(Index, int)>& body, int thread) {
      for (Index task = next_++; task < tasks_; task = next_++) {
        try {
          body(task, thread);
        } catch (...) {
          fail(task);
        }
      }
      const std::scoped_lock lock(mutex_);
      if (--working_ == 0) idle_.notify_one();
    }

    void finish() {
      std::unique_lock lock(mutex_);
      idle_.wait(lock, [this] { return working_ == 0; });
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
    std::condition_variable idle_;
    Index failed_task_;
    std::exception_ptr error_;
    int working_;
  };

  int size_;
  std::unique_ptr<Eigen::ThreadPool> pool_;
};

}  // namespace pairrank::detail
