#include <atomic>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <pthread.h>
#include <sched.h>

#include <pairrank/core/threads.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("a team runs each task once, with thread 0 on the caller") {
  detail::ThreadTeam team("test", GENERATE(1, 2, 7));
  for (const Index tasks : {0, 1, 3, 1000}) {
    std::vector<int> runs(tasks);
    std::atomic<int> misplaced = 0;
    const auto caller = std::this_thread::get_id();
    team.for_each(tasks, [&](Index task, int thread) {
      ++runs[task];
      if (thread >= team.size() || (thread == 0) != (std::this_thread::get_id() == caller)) ++misplaced;
    });
    CHECK(runs == std::vector<int>(tasks, 1));
    CHECK(misplaced == 0);
  }
}

TEST_CASE("the exception of the lowest failing task reaches the caller") {
  detail::ThreadTeam team("test", GENERATE(1, 2, 7));
  const auto fail_late = [](Index task, int) {
    if (task >= 40) throw std::runtime_error(std::to_string(task));
  };
  CHECK_THROWS_WITH(team.for_each(100, fail_late), "40");
}

TEST_CASE("a team's threads work at the same time") {
  constexpr int kThreads = 3;
  detail::ThreadTeam team("test", kThreads);
  for (int round = 0; round < 20; ++round) {
    std::atomic<int> arrived = 0;
    std::vector<int> tasks_of(kThreads);
    team.for_each(kThreads, [&](Index, int thread) {
      ++tasks_of[thread];
      ++arrived;
      while (arrived < kThreads) std::this_thread::yield();
    });
    CHECK(tasks_of == std::vector<int>(kThreads, 1));
  }
}

#ifdef __GLIBC__
TEST_CASE("a team whose threads cannot start does the work without them") {
  pthread_attr_t usual;
  pthread_attr_t impossible;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, std::size_t(1) << 60);
  REQUIRE(pthread_setattr_default_np(&impossible) == 0);
  std::vector<int> thread_of(500, -1);
  detail::ThreadTeam("test", 128).for_each(500, [&](Index task, int thread) { thread_of[task] = thread; });
  pthread_setattr_default_np(&usual);
  pthread_attr_destroy(&usual);
  pthread_attr_destroy(&impossible);
  CHECK(thread_of == std::vector<int>(500, 0));
}

TEST_CASE("the default number of threads follows the CPU affinity") {
  int cores = 0;
  int team_size = 0;
  std::thread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof(one), &one);
    cores = usable_cores();
    team_size = detail::ThreadTeam("test", 0).size();
  }).join();
  CHECK(cores == 1);
  CHECK(team_size == 1);
}

TEST_CASE("the CPU quota is the least of the groups above the process, in both versions of the interface") {
  const std::filesystem::path root = std::filesystem::temp_directory_path() / concatenate("pairrank-quota-", getpid());
  const auto write = [&](const std::string& name, const std::string& text) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  };
  CHECK(std::isinf(detail::cpu_quota(root)));
  write("proc/self/cgroup", "0::/pod/job");
  write("sys/fs/cgroup/pod/job/cpu.max", "max 100000");
  CHECK(std::isinf(detail::cpu_quota(root)));
  write("sys/fs/cgroup/pod/cpu.max", "250000 100000");
  CHECK(detail::cpu_quota(root) == 2.5);

  write("proc/self/cgroup", "3:cpuset:/pod\n2:cpu,cpuacct:/docker/abc");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
  CHECK(std::isinf(detail::cpu_quota(root)));
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000");
  CHECK(detail::cpu_quota(root) == 0.5);
  std::filesystem::remove_all(root);
}
#endif

TEST_CASE("a negative thread count is refused") {
  CHECK_THROWS_WITH(detail::ThreadTeam("pair_roc", -1),
                    "pairrank::pair_roc: `threads` is -1; pass 1 to 4096, or 0 for one on each core");
}

}  // namespace pairrank::testing
