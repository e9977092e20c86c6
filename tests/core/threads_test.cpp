#include <atomic>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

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

TEST_CASE("a negative thread count is refused") {
  CHECK_THROWS_WITH(detail::ThreadTeam("pair_roc", -1),
                    "pairrank::pair_roc: `threads` is -1; pass 1 to 4096, or 0 for one on each core");
}

}  // namespace pairrank::testing
