#pragma once
// Which rows of a sample go to which worker, and how they get there.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/detail/function_ref.hpp>
#include <pairrank/core/detail/keyed_permutation.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/core/workers.hpp>

namespace pairrank::detail {

/// Collective. Refuses a seed, a width or any other integer on which the processes differ.
inline void check_same_everywhere(Cluster& cluster, std::string_view function, const Phrase& what,
                                  std::uint64_t value) {
  const std::vector<std::uint64_t> values = cluster.gather(std::span<const std::uint64_t>(&value, 1));
  for (int process = 1; process < cluster.processes(); ++process)
    if (values[process] != values[0])
      reject(function, what, " is ", values[0], " on process 0 but ", values[process], " on process ", process,
             cure("pass the same on all"));
}

struct DealKey {
  PartitionScheme scheme = PartitionScheme::prop_swor;
  std::uint64_t seed = 0;
  Index round = 0;
  Index sample = 0;  ///< Tells apart the samples of one call.
};

/// The rows of a sample that some of the workers hold in one round. It needs no communication, and does not depend on
/// where the rows or the workers are. Those workers' hands lie end to end, and a *place* counts along them.
class Deal {
 public:
  /// Above `degree` 1 a worker keeps one copy of a row: a tuple that held it twice would bias the mean.
  Deal(Index rows, int degree, int workers, Span own, const DealKey& key) {
    constexpr std::uint64_t kPurpose = 0x6465616c;  // keeps these draws apart from others with the same seed
    constexpr Index kLongestListed = 1 << 16;
    const RandomStream random(RandomStream(key.seed, kPurpose).bits(), key.round, key.sample);
    if (key.scheme == PartitionScheme::prop_swor && (rows > kLongestListed || workers == 1)) {
      // Listing a long deal would cost far more than the few rows that a round of training reads of it.
      if (workers > 1) shuffled_.emplace(rows, random);
      first_ = even_share(rows, workers, own.begin).begin;
      for (Index worker = own.begin; worker < own.end; ++worker)
        ends_.push_back(even_share(rows, workers, worker).end - first_);
      return;
    }
    for (std::vector<Index>& hand : hands_of(rows, workers, own, key.scheme, random)) {
      if (key.scheme == PartitionScheme::prop_swr) std::sort(hand.begin(), hand.end());
      listed_.insert(listed_.end(), hand.begin(), degree > 1 ? std::unique(hand.begin(), hand.end()) : hand.end());
      ends_.push_back(std::ssize(listed_));
    }
  }

  [[nodiscard]] Index size() const { return ends_.back(); }
  /// The places of one worker, counted among those whose hands these are.
  [[nodiscard]] Span hand(Index worker) const { return {worker == 0 ? 0 : ends_[worker - 1], ends_[worker]}; }

  /// Replaces each place with the row that lies there.
  void operator()(std::span<Index> places) const {
    for (Index& place : places) place = listed_.empty() ? first_ + place : listed_[place];
    if (shuffled_) shuffled_->look_up(places);
  }

 private:
  static std::vector<std::vector<Index>> hands_of(Index rows, int workers, Span own, PartitionScheme scheme,
                                                  RandomStream random) {
    std::vector<std::vector<Index>> hands(own.size());
    const auto give = [&](Index worker, Index row) {
      if (own.begin <= worker && worker < own.end) hands[worker - own.begin].push_back(row);
    };
    if (scheme == PartitionScheme::prop_swor) {
      const KeyedPermutation positions(rows, random);
      for (Index row = 0; row < rows; ++row) give(share_holding(rows, workers, Index(positions[row])), row);
    } else if (scheme == PartitionScheme::swor) {
      const std::uint64_t key = random.bits();
      for (Index row = 0; row < rows; ++row) give(RandomStream(key, 0, row).below(workers), row);
    } else {
      for (Index worker = 0; worker < own.end; ++worker)
        for (Index left = even_share(rows, workers, worker).size(); left > 0; --left) give(worker, random.below(rows));
    }
    return hands;
  }

  std::vector<Index> ends_;
  std::vector<Index> listed_;
  std::optional<KeyedPermutation> shuffled_;
  Index first_ = 0;
};

/// Replaces places with the rows that are wanted there, as a `Deal` does.
using RowsAt = FunctionRef<void(std::span<Index> places)>;

/// Where the rows of a sample are. The sample is the processes' shards, joined in order.
class Shards {
 public:
  /// Collective. `cluster` must outlive this.
  Shards(Cluster& cluster, Index own_rows)
      : cluster_(&cluster), ends_(cluster.gather(std::span<const Index>(&own_rows, 1))) {
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    own_ = {ends_[cluster.process()] - own_rows, ends_[cluster.process()]};
  }

  [[nodiscard]] Index rows() const { return ends_.back(); }
  [[nodiscard]] Span own() const { return own_; }
  [[nodiscard]] int processes() const { return cluster_->processes(); }
  [[nodiscard]] int owner(Index row) const {
    return int(std::upper_bound(ends_.begin(), ends_.end(), row) - ends_.begin());
  }

  /// Collective. Calls `use` on the rows wanted at the places 0 to `count` - 1, a slice at a time, and as often on
  /// every process. The slices are so short that what is in transit adds little to a shard's memory.
  void for_each_slice(Index count, RowsAt rows_at, Index row_bytes,
                      FunctionRef<void(std::span<const Index> rows)> use) const {
    constexpr Index kSlices = 64;
    constexpr Index kLeastBytes = 1 << 16;
    const Index length = std::max(rows() / processes() / kSlices, divide_up(kLeastBytes, row_bytes));
    std::vector<Index> slice;
    for (Index first = 0; cluster_->any(first < count); first += length) {
      slice.resize(std::clamp<Index>(count - first, 0, length));
      std::iota(slice.begin(), slice.end(), first);
      rows_at(slice);
      use(slice);
    }
  }

  /// Collective. Calls `take` on the bytes of each of `rows`, in order. `address_of` finds a row of this shard.
  void fetch(std::span<const Index> rows, std::size_t row_bytes, FunctionRef<const void*(Index)> address_of,
             FunctionRef<void(const std::byte*)> take) const {
    std::vector<Message> requests(processes());
    for (const Index& row : rows) append_bytes(requests[owner(row)], std::span(&row, 1));
    std::vector<Message> answers;
    for (const Message& request : cluster_->exchange(std::move(requests))) {
      std::vector<Index> asked(request.size() / sizeof(Index));
      take_bytes(request, std::span(asked));
      Message& answer = answers.emplace_back();
      answer.reserve(asked.size() * row_bytes + 1);  // and the status that the cluster appends
      for (const Index row : asked)
        append_bytes(answer, std::span(static_cast<const std::byte*>(address_of(row - own_.begin)), row_bytes));
    }
    answers = cluster_->exchange(std::move(answers));
    std::vector<std::size_t> taken(processes());
    for (const Index row : rows) {
      const int from = owner(row);
      take(&answers[from][taken[from]++ * row_bytes]);
    }
  }

 private:
  Cluster* cluster_;
  std::vector<Index> ends_;
  Span own_;
};

}  // namespace pairrank::detail
