#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <tuple>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/progress.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/workers.hpp>
#include <pairrank/ustat/detail/bound_kernel.hpp>
#include <pairrank/ustat/detail/distributed_pass.hpp>
#include <pairrank/ustat/detail/held_sample.hpp>
#include <pairrank/ustat/estimate.hpp>
#include <pairrank/ustat/kernel.hpp>

namespace pairrank {

/// `rounds` and `tuples` choose among the thesis's four estimators: neither gives 6.6, `tuples` 6.7, `rounds` 6.8, and
/// both 6.9. See `plan_distributed`. All processes pass the same, but for `threads` and `progress`.
struct DistributedOptions {
  std::int64_t rounds = 1;               ///< T: how many times the rows are dealt.
  std::optional<std::int64_t> tuples{};  ///< B, drawn by each worker in each round; none for all its tuples.
  PartitionScheme scheme = PartitionScheme::prop_swor;
  std::uint64_t seed = 0;
  int threads = 0;  ///< In this process; 0 for one on each core. The result does not depend on it.
  ProgressCallback progress{};
};

/// In each round, deals the rows to the workers and averages `kernel` over tuples that lie within one worker. Each
/// worker's mean weighs as many tuples as it holds, so uneven or empty shares cause no bias.
///
/// Each process passes its own shard of each sample, of any size; the sample is the shards joined in process order.
/// All get the same result, which depends on the number of workers but not on where they run. `samples` is as for
/// `u_statistic`. Items that travel between processes are copied as bytes, so they must hold no pointer.
/// @throws std::invalid_argument as `u_statistic` does, or if no worker ever holds a tuple. What one process throws,
/// all throw.
template <class... Parts, GeneralisedKernel<Parts...> Kernel, Workers W>
[[nodiscard]] UStatistic distributed_u_statistic(const std::tuple<Parts...>& samples, const Kernel& kernel,
                                                 const W& workers, const DistributedOptions& options = {}) {
  static constexpr std::string_view kName = "distributed_u_statistic";
  detail::Cluster cluster(workers);
  UStatistic estimate;
  cluster.run([&] {
    auto held = std::make_from_tuple<std::tuple<detail::HeldSample<Parts>...>>(samples);
    const auto erase = [&](auto&... sample) {
      return detail::ShardedKernel{
          .function = kName,
          .shapes = {sample.checked_shape(cluster, kName)...},
          .move = [&](Index moved,
                      const detail::Deal& deal) { ((moved-- == 0 ? sample.move(cluster, deal) : void()), ...); },
          .lend =
              [&](Index worker, const std::function<void(detail::CompleteKernel)>& use) {
                use(detail::BoundKernel(kernel, sample.of(worker)...).complete(kName));
              }};
    };
    const detail::ShardedKernel sharded = std::apply(erase, held);
    detail::ThreadTeam team(kName, options.threads);
    const DistributedDesign design{cluster.size(), options.rounds, options.tuples, options.scheme};
    estimate = detail::DistributedPass(cluster, sharded, design, options.seed).run(team, options.progress);
  });
  return estimate;
}

/// For a one-sample kernel of degree 2.
template <Sample X, TupleKernel<ItemOf<X>, ItemOf<X>> Kernel, Workers W>
[[nodiscard]] UStatistic distributed_u_statistic(const X& xs, const Kernel& kernel, const W& workers,
                                                 const DistributedOptions& options = {}) {
  return distributed_u_statistic(std::tuple{with_degree<2>(xs)}, kernel, workers, options);
}

/// For a two-sample kernel of degrees (1, 1).
template <Sample X, Sample Z, TupleKernel<ItemOf<X>, ItemOf<Z>> Kernel, Workers W>
[[nodiscard]] UStatistic distributed_u_statistic(const X& xs, const Z& zs, const Kernel& kernel, const W& workers,
                                                 const DistributedOptions& options = {}) {
  return distributed_u_statistic(std::tuple{with_degree<1>(xs), with_degree<1>(zs)}, kernel, workers, options);
}

}  // namespace pairrank
