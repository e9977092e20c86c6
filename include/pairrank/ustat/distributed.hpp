#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/detail/repartition.hpp>
#include <pairrank/core/progress.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/sum.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/core/workers.hpp>
#include <pairrank/ustat/detail/bound_kernel.hpp>
#include <pairrank/ustat/detail/complete_pass.hpp>
#include <pairrank/ustat/detail/held_sample.hpp>
#include <pairrank/ustat/detail/sampled_pass.hpp>
#include <pairrank/ustat/estimate.hpp>
#include <pairrank/ustat/kernel.hpp>
#include <pairrank/ustat/variance.hpp>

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

namespace detail {

/// The samples and the kernel of a distributed call, without their types.
struct ShardedKernel {
  std::string_view function;
  Shapes shapes;  ///< Of the whole samples.
  /// Collective: replaces what the local workers hold of one sample.
  std::function<void(Index sample, const Deal& deal)> fetch;
  /// Lends the kernel on one hand of each sample.
  std::function<void(std::span<const Span> hands, const std::function<void(CompleteKernel)>& use)> lend;
};

/// What a worker tells the others after a round, as numbers that can be sent.
struct WorkerReport {
  Shapes held;
  TupleMoments moments{};

  static Index length(Index samples) { return 4 + 4 * samples; }

  void write(double* out) const {
    out = std::ranges::copy(std::array{moments.centre, moments.count, moments.sum, moments.squares}, out).out;
    for (std::size_t sample = 0; sample < held.size(); ++sample) {
      const Overlaps own = moments.count > 0 ? moments.overlaps[sample] : Overlaps{};
      out = std::ranges::copy(std::array{double(held[sample].rows), own.pairs, own.linear, own.cross}, out).out;
    }
  }

  static WorkerReport read(const Shapes& whole, const double* in) {
    WorkerReport report{whole, {in[0], in[1], in[2], in[3]}};
    for (SampleShape& shape : report.held) {
      in += 4;
      shape.rows = Index(in[0]);
      report.moments.overlaps.push_back({in[1], in[2], in[3]});
    }
    return report;
  }
};

/// The one algorithm behind the thesis's estimators 6.6 to 6.9, on any workers. All of it is collective.
class DistributedPass {
 public:
  DistributedPass(Cluster& cluster, const ShardedKernel& kernel, const DistributedDesign& design, std::uint64_t seed)
      : cluster_(cluster), kernel_(kernel), design_(design), seed_(seed), whole_(kernel.shapes) {
    const std::string_view function = kernel.function;
    check_design(function, design);
    check_same_everywhere(cluster, function, option("seed"), seed);
    check_same_everywhere(cluster, function, option("rounds"), design.rounds);
    check_same_everywhere(cluster, function, option("tuples"), design.tuples.value_or(0));
    check_same_everywhere(cluster, function, option("scheme"), std::uint64_t(design.scheme));
    check_shapes(function, whole_);
  }

  UStatistic run(ThreadTeam& team, const ProgressCallback& progress) {
    RoundVariance variance(whole_, design_.scheme, design_.tuples);
    TupleMoments pooled;
    CompensatedSum weighted;
    const Index length = WorkerReport::length(std::ssize(whole_));
    for (std::int64_t round = 0; round < design_.rounds; ++round) {
      deal(round);
      const std::vector<double> reports = cluster_.gather<double>(work(round, team, progress));
      std::vector<Shapes> held;
      for (Index worker = 0; worker < design_.workers; ++worker) {
        const WorkerReport report = WorkerReport::read(whole_, &reports[worker * length]);
        held.push_back(report.held);
        if (report.moments.count == 0) continue;
        pooled.merge(report.moments);
        weighted += variance.weight_of(report.held) * (report.moments.mean() - pooled.centre);
      }
      variance.add_round(held);
    }
    if (pooled.count == 0)
      reject(kernel_.function, "none of the ", design_.workers, " workers ever held a whole tuple",
             cure("use fewer workers"));
    report_or_cancel(progress, {"rounds", design_.rounds, design_.rounds});
    const double value = pooled.centre + weighted.value() / variance.weight();
    Covariances seen = pooled.about(value);
    seen.within = effective_share();
    return infer(value, pooled.count, whole_, seen, variance.total());
  }

 private:
  /// The rows of a worker, or as many distinct rows as would be drawn twice equally often.
  [[nodiscard]] Shapes effective_share() const {
    Shapes share = typical_share(whole_, design_, design_.workers / 2);
    for (std::size_t sample = 0; sample < share.size(); ++sample) {
      auto& [rows, degree] = share[sample];
      if (design_.scheme == PartitionScheme::prop_swr && degree == 1 && rows > 0)
        rows = std::llround(double(rows) / (1 + double(rows - 1) / double(whole_[sample].rows)));
    }
    return share;
  }

  void deal(Index round) {
    deals_.clear();
    for (const auto [rows, degree] : whole_) {
      const DealKey key{design_.scheme, seed_, round, std::ssize(deals_)};
      kernel_.fetch(key.sample, deals_.emplace_back(rows, degree, design_.workers, cluster_.local_workers(), key));
    }
  }

  [[nodiscard]] WorkerReport report_of(CompleteKernel kernel, Index local_worker, std::int64_t round,
                                       const Walk& walk) const {
    if (count_tuples(kernel.shapes) == 0) return {kernel.shapes};
    kernel.original_row = [&](Index sample, Index row) {
      row += deals_[sample].hand(local_worker).begin;
      deals_[sample]({&row, 1});
      return row;
    };
    const Index worker = cluster_.local_workers().begin + local_worker;
    if (round == 0) check_symmetric(kernel, design_.tuples ? double(*design_.tuples) : count_tuples(kernel.shapes));
    if (!design_.tuples) return {kernel.shapes, complete_moments(kernel, walk)};
    const TupleSamplerOptions sampling{.seed = seed_, .step = std::uint64_t(round * design_.workers + worker)};
    return {kernel.shapes, sampled_moments(kernel, *design_.tuples, sampling, walk)};
  }

  /// The reports of the local workers. Threads take a worker each if there are enough, or else share each in turn.
  std::vector<double> work(std::int64_t round, ThreadTeam& team, const ProgressCallback& progress) const {
    const Span local = cluster_.local_workers();
    const Index length = WorkerReport::length(std::ssize(whole_));
    std::vector<double> reports(local.size() * length);
    const ProgressCallback silent;
    const ProgressCallback relay = [&](const Progress&) {
      return asks_to_stop(progress, {"rounds", round, design_.rounds}) ? Flow::stop : Flow::proceed;
    };
    const auto run_worker = [&](Index index, const Walk& walk) {
      std::vector<Span> hands;
      hands.reserve(deals_.size());
      for (const Deal& dealt : deals_) hands.push_back(dealt.hand(index));
      kernel_.lend(hands, [&](CompleteKernel kernel) {
        report_of(std::move(kernel), index, round, walk).write(&reports[index * length]);
      });
    };
    if (local.size() < 2 * Index(team.size())) {
      for (Index index = 0; index < local.size(); ++index) run_worker(index, {team, relay});
    } else {
      team.for_each(local.size(), [&](Index index, int thread) {
        ThreadTeam alone(kernel_.function, 1);
        run_worker(index, {alone, thread == 0 ? relay : silent});
      });
    }
    return reports;
  }

  Cluster& cluster_;
  const ShardedKernel& kernel_;
  DistributedDesign design_;
  std::uint64_t seed_;
  Shapes whole_;
  std::vector<Deal> deals_;
};

}  // namespace detail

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
  return detail::on_workers(workers, [&](detail::Cluster& cluster) {
    auto held = std::make_from_tuple<std::tuple<detail::HeldSample<Parts>...>>(samples);
    const auto fetch = [&](Index number, const detail::Deal& deal) {
      std::apply([&](auto&... sample) { ((number-- == 0 ? sample.fetch(deal.size(), deal) : void()), ...); }, held);
    };
    const auto lend = [&](std::span<const detail::Span> hands, const std::function<void(detail::CompleteKernel)>& use) {
      [&]<std::size_t... K>(std::index_sequence<K...>) {
        use(detail::BoundKernel(kernel, std::get<K>(held).held(hands[K])...).complete(kName));
      }(std::index_sequence_for<Parts...>());
    };
    const auto locate = [&](auto&... sample) { return detail::Shapes{sample.locate(cluster, kName)...}; };
    const detail::ShardedKernel sharded{kName, std::apply(locate, held), fetch, lend};
    detail::ThreadTeam team(kName, options.threads);
    const DistributedDesign design{cluster.size(), options.rounds, options.tuples, options.scheme};
    return detail::DistributedPass(cluster, sharded, design, options.seed).run(team, options.progress);
  });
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
