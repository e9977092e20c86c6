#pragma once
// The program under mpirun. This is the one file that knows whether it was built with MPI.

#include <cstdlib>
#include <optional>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/workers.hpp>

#ifdef PAIRRANK_WITH_MPI
#include <pairrank/core/mpi.hpp>
#endif

#include "command.hpp"

namespace pairrank::cli {

#ifdef PAIRRANK_WITH_MPI

/// Starts MPI only under a launcher, since starting it takes longer than a small job does.
class Launch {
 public:
  Launch() {
    for (const char* const variable : {"OMPI_COMM_WORLD_SIZE", "PMI_RANK", "PMIX_RANK"})
      if (std::getenv(variable) != nullptr && !session_) session_.emplace();
    if (session_) ranks_.emplace();
  }
  [[nodiscard]] const MpiWorkers* ranks() const { return ranks_ ? &*ranks_ : nullptr; }
  [[nodiscard]] bool is_first() const { return !ranks_ || ranks_->process() == 0; }

 private:
  std::optional<MpiSession> session_;
  std::optional<MpiWorkers> ranks_;
};

/// Calls `use` with the MPI ranks, or else with this process alone.
auto with_workers(const Context& context, auto&& use) {
  return context.ranks != nullptr ? use(*context.ranks) : use(LocalWorkers(1));
}

#else

struct Launch {
  [[nodiscard]] static const MpiWorkers* ranks() { return nullptr; }
  [[nodiscard]] static bool is_first() { return true; }
};

auto with_workers(const Context& /*context*/, auto&& use) { return use(LocalWorkers(1)); }

#endif

inline bool is_first_rank(const Context& context) {
  return with_workers(context, [](const auto& workers) { return workers.process() == 0; });
}

/// Runs `step` on every rank. If it fails on one, it fails on all, so that none is left waiting.
void on_all_ranks(const Context& context, auto&& step) {
  with_workers(context, [&](const auto& workers) { detail::Cluster(workers).run(step); });
}

}  // namespace pairrank::cli
