#pragma once
// Opt-in: needs MPI's header and library (CMake: link MPI::MPI_CXX).

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <stdexcept>
#include <utility>
#include <vector>

#include <mpi.h>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/workers.hpp>

namespace pairrank {
namespace detail {

inline bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

}  // namespace detail

/// Starts MPI and ends it on destruction, unless the program has started it itself. MPI starts once in a process.
class MpiSession {
 public:
  MpiSession() : owner_(!detail::mpi_is_running()) {
    int provided = 0;
    if (owner_) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  }
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession() {
    if (owner_ && detail::mpi_is_running()) MPI_Finalize();
  }

 private:
  bool owner_;
};

/// `Workers` on the ranks of a communicator. All its ranks construct it together, and make each call on it together.
/// MPI is called only on the thread that calls the library, and on a private copy of the communicator.
class MpiWorkers {
 public:
  /// `workers` is 0 for one on each rank; with more, each rank holds several.
  /// @throws std::invalid_argument if MPI is not running, or `workers` is below the number of ranks or varies by rank.
  explicit MpiWorkers(MPI_Comm communicator = MPI_COMM_WORLD, int workers = 0) {
    if (!detail::mpi_is_running()) reject("MpiWorkers", "MPI is not running", cure("make an MpiSession first"));
    MPI_Comm_size(communicator, &ranks_);
    MPI_Comm_rank(communicator, &rank_);
    size_ = workers == 0 ? ranks_ : workers;
    int least = 0;
    int most = 0;
    MPI_Allreduce(&size_, &least, 1, MPI_INT, MPI_MIN, communicator);
    MPI_Allreduce(&size_, &most, 1, MPI_INT, MPI_MAX, communicator);
    if (least != most)
      reject("MpiWorkers", option("workers"), " is ", least, " on one rank but ", most, " on another",
             cure("pass the same on all"));
    if (size_ < ranks_)
      reject("MpiWorkers", option("workers"), " is ", size_, " on ", ranks_, " ranks",
             cure("pass at least one for each rank"));
    MPI_Comm_dup(communicator, &communicator_);
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);  // ranks cannot agree on anything over a broken link
  }
  MpiWorkers(const MpiWorkers&) = delete;
  MpiWorkers& operator=(const MpiWorkers&) = delete;
  ~MpiWorkers() {
    if (detail::mpi_is_running()) MPI_Comm_free(&communicator_);
  }

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] int processes() const { return ranks_; }
  [[nodiscard]] int process() const { return rank_; }

  /// Messages may be of any length.
  [[nodiscard]] std::vector<Message> exchange(std::vector<Message> outgoing) const {
    std::vector<Message> incoming = make_room(outgoing);
    std::vector<MPI_Request> requests;
    for (int turn = 1; turn < ranks_; ++turn) {
      const int peer = (rank_ + turn) % ranks_;
      for (std::size_t at = 0; at < incoming[peer].size(); at += kPieceBytes)
        MPI_Irecv(&incoming[peer][at], piece(incoming[peer], at), MPI_BYTE, peer, 0, communicator_,
                  &requests.emplace_back());
      for (std::size_t at = 0; at < outgoing[peer].size(); at += kPieceBytes)
        MPI_Isend(&outgoing[peer][at], piece(outgoing[peer], at), MPI_BYTE, peer, 0, communicator_,
                  &requests.emplace_back());
    }
    MPI_Waitall(int(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    incoming[rank_] = std::move(outgoing[rank_]);
    return incoming;
  }

 private:
  static constexpr std::size_t kPieceBytes = std::size_t(1) << 30;  // MPI counts in `int`

  static int piece(const Message& message, std::size_t at) { return int(std::min(kPieceBytes, message.size() - at)); }

  [[nodiscard]] std::vector<Message> make_room(const std::vector<Message>& outgoing) const {
    std::vector<std::uint64_t> sent(ranks_);
    std::vector<std::uint64_t> due(ranks_);
    for (int peer = 0; peer < ranks_; ++peer) sent[peer] = peer == rank_ ? 0 : outgoing.at(peer).size();
    MPI_Alltoall(sent.data(), 1, MPI_UINT64_T, due.data(), 1, MPI_UINT64_T, communicator_);
    std::vector<Message> incoming(ranks_);
    int short_rank = ranks_;
    try {
      for (int peer = 0; peer < ranks_; ++peer) incoming[peer].resize(due[peer]);
    } catch (const std::bad_alloc&) {
      short_rank = rank_;
    }
    // The others must hear of it before they send, or they would wait for ever.
    MPI_Allreduce(MPI_IN_PLACE, &short_rank, 1, MPI_INT, MPI_MIN, communicator_);
    if (short_rank < ranks_)
      throw std::runtime_error(
          concatenate("pairrank::MpiWorkers: rank ", short_rank, " has no memory for what it is sent; use more ranks"));
    return incoming;
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  int ranks_ = 1;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace pairrank
