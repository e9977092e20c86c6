#pragma once

#include <functional>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/detail/repartition.hpp>
#include <pairrank/learn/detail/optimise/repartitioned_loss.hpp>
#include <pairrank/learn/u_statistic_fit_options.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>

namespace pairrank::detail {

inline Index tuples_drawn(const UStatisticFitOptions& options) { return options.pairs.value_or(options.tuples); }

/// Collective: the loop's part of `options`.
template <Real Scalar>
TrainOptions checked_train_options(Cluster& cluster, std::string_view function, const UStatisticFitOptions& options,
                                   const Eigen::VectorX<Scalar>& start) {
  check_at_least(function, options.pairs ? "pairs" : "tuples", tuples_drawn(options), 1);
  check_at_least(function, "repartition_every", options.repartition_every, 0);
  TrainOptions train{.optimiser = options.optimiser,
                     .steps = options.steps,
                     .learning_rate = options.learning_rate,
                     .schedule = options.schedule,
                     .momentum = options.momentum,
                     .weight_decay = options.weight_decay,
                     .check_every = options.check_every,
                     .patience = options.patience,
                     .seed = options.seed,
                     .progress = stopping_together(cluster, options.progress)};
  Digest settings;
  settings.add(tuples_drawn(options), options.repartition_every, int(options.scheme));
  check_same_run(cluster, function, train, start, settings);
  return train;
}

/// A `HeldSample` without its type.
struct DealtSample {
  SampleShape shape;
  std::function<void(const Deal&)> reach;
  std::function<void(std::span<Index> places, const Deal&)> find;

  /// Collective. It refers to `held`.
  DealtSample(Cluster& cluster, std::string_view function, auto& held)
      : shape(held.locate(cluster, function)),
        reach([&held](const Deal& deal) { held.reach(deal.size(), deal); }),
        find([&held](std::span<Index> places, const Deal& deal) { held.find(places, deal); }) {}
};

/// The `RepartitionedLoss` of tuples drawn within workers (thesis equation 6.21), each of which weighs as many tuples
/// as it holds.
template <Real Scalar>
class DealtTuples {
  using Vector = Eigen::VectorX<Scalar>;

 public:
  /// Sums the losses of the tuples that a worker drew, and adds their gradients. `drawn` counts within the worker's
  /// hands, is laid out as by `TupleSampler::draw`, and may be overwritten.
  using SumOverTuples = FunctionRef<double(const Turn& turn, std::span<Index> drawn, Vector& gradient)>;

  DealtTuples(Cluster& cluster, std::vector<DealtSample> samples, std::string_view function,
              const UStatisticFitOptions& options)
      : cluster_(cluster),
        samples_(std::move(samples)),
        function_(function),
        options_(options),
        loss_(cluster, function, options.threads, is_fixed() ? 0 : options.repartition_every, tuples_drawn(options),
              [this](Index round) { return deal(round); }),
        drawn_(loss_.threads()) {
    for (const DealtSample& sample : samples_) width_ += sample.shape.degree;
  }

  [[nodiscard]] int threads() const { return loss_.threads(); }
  [[nodiscard]] Index held(Index worker, Index sample) const { return held_[worker][sample].rows; }

  /// Turns positions within a worker's hand into positions in `HeldSample::reached()`.
  void find(Index worker, Index sample, std::span<Index> positions) const {
    const Index first = deals_[sample].hand(worker).begin;
    for (Index& position : positions) position += first;
    samples_[sample].find(positions, deals_[sample]);
  }

  /// The same for whole tuples.
  void find(Index worker, std::span<Index> drawn) const {
    for (Index sample = 0; sample < std::ssize(samples_); ++sample) {
      const Index length = samples_[sample].shape.degree * tuples_drawn(options_);
      find(worker, sample, drawn.first(length));
      drawn = drawn.subspan(length);
    }
  }

  double operator()(Index step, Vector& gradient, SumOverTuples sum_over) {
    const std::optional<double> loss = loss_(step, gradient, [&](const Turn& turn, Vector& sum) {
      std::vector<Index>& drawn = drawn_[turn.thread];
      drawn.resize(width_ * tuples_drawn(options_));
      TupleSampler(held_[turn.worker], {.seed = options_.seed, .step = turn.number}).draw(0, drawn);
      return sum_over(turn, drawn, sum);
    });
    if (!loss)
      reject(function_, "at step ", step, " none of the ", cluster_.size(), " workers holds a ",
             width_ == 2 ? "pair" : "whole tuple", cure("use fewer workers"), cure("PartitionScheme::prop_swor"));
    return *loss;
  }

 private:
  [[nodiscard]] bool is_fixed() const { return cluster_.size() == 1 && options_.scheme != PartitionScheme::prop_swr; }

  std::vector<double> deal(Index round) {
    deals_.clear();
    held_.assign(cluster_.local_workers().size(), {});
    for (const DealtSample& sample : samples_) {
      const DealKey key{options_.scheme, options_.seed, round, std::ssize(deals_)};
      const auto [rows, degree] = sample.shape;
      const Deal& dealt = deals_.emplace_back(rows, degree, cluster_.size(), cluster_.local_workers(), key);
      sample.reach(dealt);
      for (Index worker = 0; worker < std::ssize(held_); ++worker)
        held_[worker].push_back({dealt.hand(worker).size(), degree});
    }
    std::vector<double> weights;
    weights.reserve(held_.size());
    for (const std::vector<SampleShape>& shapes : held_) weights.push_back(count_tuples(shapes));
    return weights;
  }

  Cluster& cluster_;
  std::vector<DealtSample> samples_;
  std::string_view function_;
  const UStatisticFitOptions& options_;
  RepartitionedLoss<Scalar> loss_;
  std::vector<std::vector<Index>> drawn_;       // for each thread
  std::vector<Deal> deals_;                     // for each sample
  std::vector<std::vector<SampleShape>> held_;  // for each local worker
  Index width_ = 0;
};

}  // namespace pairrank::detail
