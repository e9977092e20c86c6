#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <sstream>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#ifdef __linux__
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>
#endif

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/function_ref.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank {

#ifdef __linux__
// A container may run on every core, and yet be granted the time of only a few. More threads than that are slower.
namespace detail {

/// Empty if the system has no such setting.
inline std::string kernel_setting(const std::string& path) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::array<char, 8192> text;
  const ssize_t size = ::read(file, text.data(), text.size());
  ::close(file);
  return {text.data(), std::size_t(std::max<ssize_t>(size, 0))};
}

/// The cores' worth of time that one control group grants, in either version of the interface, or infinity.
inline double quota_of_group(const std::string& folder) {
  std::istringstream fields(kernel_setting(folder + "/cpu.max") + kernel_setting(folder + "/cpu.cfs_quota_us") +
                            kernel_setting(folder + "/cpu.cfs_period_us"));
  double quota = 0;
  double period = 0;
  return fields >> quota >> period && quota > 0 && period > 0 ? quota / period : HUGE_VAL;
}

/// The least quota of this process's groups and of those above them. Tests pass another `root` for the system's files.
inline double cpu_quota(const std::string& root = {}) {
  double least = HUGE_VAL;
  std::istringstream groups(kernel_setting(root + "/proc/self/cgroup"));
  // Each line is "number:controllers:path". The second version names no controllers.
  for (std::string number, controllers, path;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() && concatenate(",", controllers, ",").find(",cpu,") == std::string::npos) continue;
    const std::string top = root + (controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    // A container may see its own group at the top, whatever the path says.
    least = std::min(least, quota_of_group(top));
    for (; path.size() > 1 && path.front() == '/'; path.resize(path.rfind('/')))
      least = std::min(least, quota_of_group(top + path));
  }
  return least;
}

}  // namespace detail
#endif

/// The number of cores that the calling thread may run on, which is what `threads = 0` stands for. It is less than the
/// machine has under taskset, a batch scheduler, an MPI launcher that binds its ranks, or a container's CPU quota.
[[nodiscard]] inline int usable_cores() {
  static const int kOfMachine = int(std::max(1U, std::thread::hardware_concurrency()));
  int cores = kOfMachine;
#ifdef __linux__
  static const double kQuota = std::ceil(detail::cpu_quota());
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) cores = CPU_COUNT(&allowed);
  if (kQuota < cores) cores = int(kQuota);
#endif
  return cores;
}

namespace detail {

/// Threads that wait to be lent to a job. Eigen's pool is not used, since it hangs if a thread cannot start.
class HelperThreads {
 public:
  HelperThreads() = default;
  HelperThreads(const HelperThreads&) = delete;
  HelperThreads& operator=(const HelperThreads&) = delete;
  ~HelperThreads() {
    post([this] { closing_ = true; });
    for (std::thread& thread : threads_) thread.join();
  }

  [[nodiscard]] int size() const { return int(std::ssize(threads_)); }

  /// Starts threads until there are `count`. Returns false if the system refuses one.
  [[nodiscard]] bool grow_to(int count) {
    try {
      while (size() < count) threads_.emplace_back([this] { serve(); });
    } catch (const std::exception&) {
      return false;
    }
    return true;
  }

  /// Calls `job(0)` here, and meanwhile `job(1)` to `job(seats)` on the helpers that wake in time. Returns when all
  /// those calls have. `job` must not throw, and `job(0)` must be able to do all the work alone.
  void run(int seats, FunctionRef<void(int seat)> job) {
    post([&] {
      job_ = &job;
      seats_ = seats;
      seats_taken_ = 0;
    });
    job(0);
    std::unique_lock lock(mutex_);
    seats_ = 0;
    wait(lock, job_done_, [this] { return working_ == 0; });
  }

 private:
  /// Waking a sleeping thread takes about this long, and the jobs of a training step follow one another sooner.
  static constexpr std::chrono::microseconds kPollBeforeSleep{100};

  void post(FunctionRef<void()> change) {
    const std::scoped_lock lock(mutex_);
    change();
    ++posts_;
    posted_.notify_all();
  }

  /// `is_ready` reads only atomics, so it can be polled without the lock.
  static void wait(std::unique_lock<std::mutex>& lock, std::condition_variable& signal, FunctionRef<bool()> is_ready) {
    lock.unlock();
    const auto deadline = std::chrono::steady_clock::now() + kPollBeforeSleep;
    while (!is_ready() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    lock.lock();
    signal.wait(lock, is_ready);
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (!closing_) {
      const std::uint64_t seen = posts_;
      if (seats_taken_ < seats_) take_seat(lock);
      wait(lock, posted_, [&] { return posts_ != seen; });
    }
  }

  void take_seat(std::unique_lock<std::mutex>& lock) {
    const int seat = ++seats_taken_;
    ++working_;
    lock.unlock();
    (*job_)(seat);
    lock.lock();
    if (--working_ == 0) job_done_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable job_done_;
  std::atomic<std::uint64_t> posts_ = 0;
  std::atomic<int> working_ = 0;
  const FunctionRef<void(int)>* job_ = nullptr;
  int seats_ = 0;
  int seats_taken_ = 0;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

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
  void for_each(Index tasks, FunctionRef<void(Index task, int thread)> body) {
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

    void work(FunctionRef<void(Index, int)> body, int thread) {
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
