#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include <pairrank/core/threads.hpp>
#include <pairrank/core/together.hpp>

#include "app/ranks.hpp"
#include "app/wording.hpp"

#ifdef PAIRRANK_WITH_MPI
#include <pairrank/core/mpi.hpp>
#endif

namespace pairrank::app {
namespace {

#ifdef PAIRRANK_WITH_MPI
constexpr bool kBuiltWithMpi = true;
#else
constexpr bool kBuiltWithMpi = false;
#endif

/// The first of these numbers that a launcher has put in the environment.
std::optional<int> from_launcher(std::initializer_list<const char*> variables) {
  for (const char* const variable : variables)
    if (const char* const value = std::getenv(variable); kBuiltWithMpi && value != nullptr) return std::atoi(value);
  return std::nullopt;
}

std::optional<int> rank_from_launcher() { return from_launcher({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"}); }

}  // namespace

int launched_rank() {
#ifdef OPEN_MPI
  return from_launcher({"OMPI_COMM_WORLD_RANK", "PMIX_RANK"}).value_or(0);
#else
  return from_launcher({"PMI_RANK", "PMIX_RANK"}).value_or(0);
#endif
}

std::optional<Warning> unshared_tasks_warning() {
  const int tasks = from_launcher({"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"}).value_or(1);
  const bool is_a_task = from_launcher({"SLURM_STEP_NUM_TASKS"}) || from_launcher({"SLURM_PROCID"}) > 0;
  if (rank_from_launcher() || !is_a_task || tasks <= 1) return std::nullopt;
  return Warning("each of Slurm's ", tasks, " tasks does the whole job, since they were started without MPI",
                 cure("use mpirun"), cure("pass --mpi=pmix to srun"));
}

std::optional<Warning> binding_warning(int threads) {
  if (!rank_from_launcher()) return std::nullopt;
  const int cores = usable_cores();
  const int machine_cores = int(std::thread::hardware_concurrency());
  if (cores >= machine_cores) return std::nullopt;
  const std::optional<int> ranks_here = from_launcher({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"});
  const bool crowded = threads > cores;
  const bool leaves_cores_idle = threads == 0 && ranks_here && *ranks_here * cores < machine_cores;
  if (!crowded && !leaves_cores_idle) return std::nullopt;
  const std::string harm = crowded ? "its " + std::to_string(threads) + " threads take turns" : "others stay idle";
  return Warning("rank ", *rank_from_launcher(), " is bound to ", cores, " of the ", machine_cores, " cores, so ", harm,
                 cure("pass --bind-to none to mpirun"));
}

Ranks Ranks::all_launched() {
  Ranks ranks;
#ifdef PAIRRANK_WITH_MPI
  const std::optional<int> launched = from_launcher({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"});
  if (!rank_from_launcher() || launched == 1) return ranks;
  struct Started {
    MpiSession session;
    MpiWorkers workers;
  };
  const std::shared_ptr<const Started> mpi(new Started);
  ranks.processes_ = mpi->workers.processes();
  ranks.process_ = mpi->workers.process();
  if (ranks.process_ != rank_from_launcher() || ranks.processes_ != launched.value_or(ranks.processes_))
    refuse("the launcher belongs to another MPI than this program was built with, so the ranks cannot share the work",
           cure("use the mpirun of that MPI"), cure("build the program with the launcher's"));
  ranks.exchange_ = [mpi](std::vector<Message> outgoing) { return mpi->workers.exchange(std::move(outgoing)); };
#endif
  return ranks;
}

std::vector<Message> Ranks::exchange(std::vector<Message> outgoing) const {
  return exchange_ ? exchange_(std::move(outgoing)) : outgoing;
}

void Ranks::together(const std::function<void()>& step) const { run_together(*this, step); }

}  // namespace pairrank::app
