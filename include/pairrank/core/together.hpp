#pragma once

#include <functional>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/workers.hpp>

namespace pairrank {

/// Runs `step`, such as reading a shard, on every process. If it throws on one, it throws on all, so that none is left
/// waiting for the others in a later call.
inline void run_together(const WorkersRef& workers, const std::function<void()>& step) {
  detail::Cluster(workers).run(step);
}

}  // namespace pairrank
