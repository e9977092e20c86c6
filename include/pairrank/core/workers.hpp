#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>

namespace pairrank {

/// What one process sends to another.
using Message = std::vector<std::byte>;

/// `size()` workers, spread evenly and in order over `processes()` processes, of which this one is `process()`.
/// `exchange(outgoing)` is called by all the processes together, each with one message for each process, itself
/// included; it returns what each process sent to this one. Laws: all processes agree on `size()` and `processes()`,
/// and 1 <= processes() <= size(). Models: `LocalWorkers`, and `MpiWorkers` in core/mpi.hpp.
template <class W>
concept Workers = requires(const W& workers, std::vector<Message> outgoing) {
  { workers.size() } -> std::convertible_to<int>;
  { workers.processes() } -> std::convertible_to<int>;
  { workers.process() } -> std::convertible_to<int>;
  { workers.exchange(std::move(outgoing)) } -> std::same_as<std::vector<Message>>;
};

/// Workers that all live in this process. Their number decides how the data is split, and so the result; the
/// `threads` option decides how many run at once, and never changes it.
class LocalWorkers {
 public:
  explicit LocalWorkers(int workers = 1) : size_(workers) {
    detail::check_at_least("LocalWorkers", "workers", workers, 1);
  }

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] static int processes() { return 1; }
  [[nodiscard]] static int process() { return 0; }
  [[nodiscard]] static std::vector<Message> exchange(std::vector<Message> outgoing) { return outgoing; }

 private:
  int size_;
};

/// Any `Workers`, as an option holds them. They must outlive it. By default there is one worker, in this process.
class WorkersRef {
 public:
  WorkersRef() = default;

  template <Workers W>
    requires(!std::same_as<W, WorkersRef>)
  WorkersRef(const W& workers)
      : size_(workers.size()),
        processes_(workers.processes()),
        process_(workers.process()),
        exchange_([&workers](std::vector<Message> outgoing) { return workers.exchange(std::move(outgoing)); }) {}

  template <Workers W>
    requires(!std::same_as<W, WorkersRef>)
  WorkersRef(const W&& workers) = delete;

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] int processes() const { return processes_; }
  [[nodiscard]] int process() const { return process_; }
  [[nodiscard]] std::vector<Message> exchange(std::vector<Message> outgoing) const {
    return exchange_(std::move(outgoing));
  }

 private:
  int size_ = 1;
  int processes_ = 1;
  int process_ = 0;
  std::function<std::vector<Message>(std::vector<Message>)> exchange_ = LocalWorkers::exchange;
};

/// How rows are dealt to workers (thesis 6.3.3 to 6.3.5).
enum class PartitionScheme {
  prop_swor,  ///< Each sample is shuffled and cut into equal shares.
  prop_swr,   ///< Each worker draws an equal share of each sample, with replacement.
  swor,       ///< Each row goes to a worker of its own random choice, so shares vary and may be empty.
};

}  // namespace pairrank
