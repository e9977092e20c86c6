#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <iterator>
#include <mutex>
#include <thread>
#include <vector>

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank::detail {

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
  void run(int seats, const std::function<void(int seat)>& job) {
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

  void post(const std::function<void()>& change) {
    const std::scoped_lock lock(mutex_);
    change();
    ++posts_;
    posted_.notify_all();
  }

  /// `is_ready` reads only atomics, so it can be polled without the lock.
  static void wait(std::unique_lock<std::mutex>& lock, std::condition_variable& signal,
                   const std::function<bool()>& is_ready) {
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
  const std::function<void(int)>* job_ = nullptr;
  int seats_ = 0;
  int seats_taken_ = 0;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace pairrank::detail
