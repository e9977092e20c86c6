#pragma once
// Jobs under mpirun. ranks.cpp is the one file that knows whether the application was built with MPI.

#include <functional>
#include <optional>
#include <vector>

#include <pairrank/core/workers.hpp>

namespace pairrank::app {

/// The rank that the launcher of our own MPI gave this process, or 0. It is known without starting MPI.
int launched_rank();

/// Whether Slurm has started several tasks that cannot share the work.
std::optional<Warning> unshared_tasks_warning();

/// Under a launcher, whether this rank is bound to too few cores for the `threads` that were asked for.
std::optional<Warning> binding_warning(int threads);

/// The processes that run a job, as `Workers` for the library: this one alone, or all the MPI ranks.
class Ranks {
 public:
  /// Starts MPI if a launcher started several processes. It ends with the last copy of the result.
  /// @throws Error if MPI does not see the processes that the launcher started.
  static Ranks all_launched();

  [[nodiscard]] int size() const { return processes_; }
  [[nodiscard]] int processes() const { return processes_; }
  [[nodiscard]] int process() const { return process_; }
  [[nodiscard]] bool is_first() const { return process_ == 0; }
  [[nodiscard]] std::vector<Message> exchange(std::vector<Message> outgoing) const;

  /// Runs `step` on every rank. If it fails on one, it fails on all, so that none is left waiting.
  void together(const std::function<void()>& step) const;

 private:
  int processes_ = 1;
  int process_ = 0;
  std::function<std::vector<Message>(std::vector<Message>)> exchange_;
};

}  // namespace pairrank::app
