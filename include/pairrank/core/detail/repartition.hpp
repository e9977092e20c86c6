#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/detail/keyed_permutation.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/core/workers.hpp>

namespace pairrank::detail {

/// This process's part of a sample, which is all the processes' parts joined in order.
struct Shard {
  Span rows;
  Index total = 0;
};

/// Collective.
inline Shard locate_shard(Cluster& cluster, Index local_rows) {
  const std::vector<Index> sizes = cluster.gather(std::span<const Index>(&local_rows, 1));
  const Index first = std::reduce(sizes.begin(), sizes.begin() + cluster.process());
  return {.rows = {first, first + local_rows}, .total = std::reduce(sizes.begin(), sizes.end())};
}

/// Collective. Refuses a seed, a width or any other integer on which the processes differ.
inline void check_same_everywhere(Cluster& cluster, std::string_view function, const Phrase& what,
                                  std::uint64_t value) {
  const std::vector<std::uint64_t> values = cluster.gather(std::span<const std::uint64_t>(&value, 1));
  for (int process = 1; process < cluster.processes(); ++process)
    if (values[process] != values[0])
      reject(function, what, " is ", values[0], " on process 0 but ", values[process], " on process ", process,
             cure("pass the same on all"));
}

/// For each worker, local or not, the rows of this process's shard that go to it: ascending, counted within the shard.
using Deal = std::vector<std::vector<Index>>;

/// Where this process's rows go in one round. Needs no communication, and what a worker ends up with does not depend
/// on how the sample is sharded. `sample` tells apart the samples of one call.
inline Deal deal_rows(const Shard& shard, int workers, PartitionScheme scheme, std::uint64_t seed, std::uint64_t round,
                      std::uint64_t sample) {
  constexpr std::uint64_t kPurpose = 0x6465616c;  // keeps these draws apart from others with the same seed
  RandomStream random(RandomStream(seed, kPurpose).bits(), round, sample);
  const auto [first, last] = shard.rows;
  Deal deal(workers);
  for (std::vector<Index>& rows : deal) rows.reserve(divide_up(shard.rows.size(), workers));
  if (scheme == PartitionScheme::prop_swor) {
    std::vector<Index> positions(shard.rows.size());
    KeyedPermutation(shard.total, random).read(first, positions);
    for (Index row = 0; const Index position : positions)
      deal[share_holding(shard.total, workers, position)].push_back(row++);
  } else if (scheme == PartitionScheme::swor) {
    const std::uint64_t key = random.bits();
    for (Index row = first; row < last; ++row) deal[RandomStream(key, 0, row).below(workers)].push_back(row - first);
  } else {
    for (int worker = 0; worker < workers; ++worker) {
      for (Index left = even_share(shard.total, workers, worker).size(); left > 0; --left)
        if (const Index row = random.below(shard.total); first <= row && row < last)
          deal[worker].push_back(row - first);
      std::sort(deal[worker].begin(), deal[worker].end());
    }
  }
  return deal;
}

/// Above degree 1 a worker keeps one copy of a row: a tuple that held it twice would bias the mean.
inline void drop_copies(Deal& deal) {
  for (std::vector<Index>& rows : deal) rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
}

/// Collective. Sends each dealt row, the `row_bytes` bytes at `address_of(row)`, to the process of its worker. Returns
/// the rows of each local worker, end to end, in the order of the whole sample.
std::vector<Message> move_row_bytes(Cluster& cluster, const Deal& deal, std::size_t row_bytes, auto address_of) {
  std::vector<Message> outgoing(cluster.processes());
  for (int to = 0; to < cluster.processes(); ++to) {
    const auto lists = std::span(deal).subspan(cluster.workers_of(to).begin, cluster.workers_of(to).size());
    std::size_t length = 1;  // the status that the cluster appends
    for (const auto& rows : lists) length += sizeof(std::size_t) + rows.size() * row_bytes;
    outgoing[to].reserve(length);
    for (const auto& rows : lists) {
      const std::size_t bytes = rows.size() * row_bytes;
      append_bytes(outgoing[to], std::span(&bytes, 1));
      for (const Index row : rows)
        append_bytes(outgoing[to], std::span(reinterpret_cast<const std::byte*>(address_of(row)), row_bytes));
    }
  }
  std::vector<Message> held(cluster.local_workers().size());
  for (Message& message : cluster.exchange(std::move(outgoing))) {
    std::span<const std::byte> rest = message;
    for (Message& rows : held) {
      std::size_t bytes = 0;
      rest = take_bytes(rest, std::span(&bytes, 1));
      append_bytes(rows, rest.first(bytes));
      rest = rest.subspan(bytes);
    }
    message = Message();
  }
  return held;
}

/// Collective. The rows that `deal` gives to each local worker. `rows` has the same columns, one or more, everywhere.
template <class Scalar>
std::vector<RowMatrix<Scalar>> move_rows(Cluster& cluster, const Deal& deal, const RowsRef<Scalar>& rows) {
  std::vector<RowMatrix<Scalar>> held;
  if (cluster.processes() == 1) {
    for (const std::vector<Index>& dealt : deal) {
      RowMatrix<Scalar>& copy = held.emplace_back(std::ssize(dealt), rows.cols());
      for (Index i = 0; i < copy.rows(); ++i) copy.row(i) = rows.row(dealt[i]);
    }
    return held;
  }
  const std::size_t row_bytes = rows.cols() * sizeof(Scalar);
  const auto address_of = [&](Index row) { return rows.data() + row * rows.outerStride(); };
  for (Message& bytes : move_row_bytes(cluster, deal, row_bytes, address_of)) {
    RowMatrix<Scalar>& copy = held.emplace_back(Index(bytes.size() / row_bytes), rows.cols());
    take_bytes(std::exchange(bytes, {}), std::span(copy.data(), copy.size()));
  }
  return held;
}

}  // namespace pairrank::detail
