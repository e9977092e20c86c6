#pragma once
// Repartitioned SGD (thesis 6.4), apart from what is summed over the tuples.

#include <functional>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/detail/digest.hpp>
#include <pairrank/core/detail/repartition.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/learn/fit_objective.hpp>
#include <pairrank/learn/u_statistic_fit_options.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>

namespace pairrank::detail {

inline Index tuples_drawn(const UStatisticFitOptions& options) { return options.pairs.value_or(options.tuples); }

/// Collective: the loop's part of `options`. A stop on one process stops all at the same checkpoint.
template <Real Scalar>
TrainOptions checked_train_options(Cluster& cluster, std::string_view function, const UStatisticFitOptions& options,
                                   const Eigen::VectorX<Scalar>& start) {
  check_at_least(function, options.pairs ? "pairs" : "tuples", tuples_drawn(options), 1);
  check_at_least(function, "repartition_every", options.repartition_every, 0);
  if (options.optimiser == Optimiser::lbfgs)
    reject(function, option("optimiser"), " is lbfgs, which cannot follow a loss on random pairs",
           cure("pass sgd or adam"));
  TrainOptions train{.optimiser = options.optimiser,
                     .steps = options.steps,
                     .learning_rate = options.learning_rate,
                     .schedule = options.schedule,
                     .momentum = options.momentum,
                     .weight_decay = options.weight_decay,
                     .check_every = options.check_every,
                     .patience = options.patience,
                     .progress = [&](const Progress& progress) {
                       return cluster.any(asks_to_stop(options.progress, progress)) ? Flow::stop : Flow::proceed;
                     }};
  check_train_options(function, train);
  // Processes that began apart would add up gradients taken at different points, silently.
  Digest settings;
  settings.add(options.seed, train.steps, tuples_drawn(options), options.repartition_every, int(options.scheme),
               int(train.optimiser), train.learning_rate, int(train.schedule), train.momentum, train.weight_decay,
               train.check_every, train.patience);
  for (const Scalar parameter : start) settings.add(parameter);
  const std::uint64_t digest = settings.value();
  if (cluster.any(cluster.gather<std::uint64_t>({&digest, 1}).front() != digest))
    reject(function, "the processes have different options or starting models", cure("pass the same on all"));
  return train;
}

struct DealtSample {
  Shard shard;
  int degree;
  /// Collective: replaces what the local workers hold, and returns how many rows each now has.
  std::function<std::vector<Index>(const Deal&)> move;
};

/// The mean loss of tuples drawn within workers (thesis equation 6.21), and its gradient. All of it is collective, and
/// every process gets the same bits, so their copies of the model never part.
template <Real Scalar>
class RepartitionedLoss {
  using Vector = Eigen::VectorX<Scalar>;

 public:
  /// Returns the sum of the losses of the tuples that a local worker drew, and adds that of their gradients. `drawn` is
  /// laid out as by `TupleSampler::draw`, and may be overwritten.
  using SumOverTuples = std::function<double(Index worker, int thread, std::span<Index> drawn, Vector& gradient)>;

  RepartitionedLoss(Cluster& cluster, std::vector<DealtSample> samples, std::string_view function,
                    const UStatisticFitOptions& options)
      : cluster_(cluster),
        samples_(std::move(samples)),
        function_(function),
        options_(options),
        team_(function, options.threads),
        scratch_(team_.size()) {}

  [[nodiscard]] int threads() const { return team_.size(); }

  double operator()(Index step, Vector& gradient, const SumOverTuples& sum_over) {
    deal(options_.repartition_every == 0 ? 0 : step / options_.repartition_every);
    const Index length = gradient.size() + 2;
    reports_.setZero(cluster_.local_workers().size(), length);
    team_.for_each(reports_.rows(), [&](Index worker, int thread) { report(step, worker, thread, sum_over); });
    Eigen::VectorXd total(length);
    cluster_.add_in_order<double>(std::span(reports_.data(), reports_.size()), std::span(total.data(), length));
    const double weight = total[0];
    if (weight == 0)
      reject(function_, "at step ", step, " none of the ", cluster_.size(), " workers holds a ",
             width() == 2 ? "pair" : "whole tuple", cure("use fewer workers"), cure("PartitionScheme::prop_swor"));
    gradient += (total.tail(gradient.size()) / weight).template cast<Scalar>();
    return total[1] / weight;
  }

 private:
  struct Scratch {
    std::vector<Index> drawn;
    Vector gradient;
  };

  [[nodiscard]] Index width() const {
    Index rows = 0;
    for (const DealtSample& sample : samples_) rows += sample.degree;
    return rows;
  }

  void deal(Index round) {
    const bool never_changes = cluster_.size() == 1 && options_.scheme != PartitionScheme::prop_swr;
    if (round_ && (*round_ == round || never_changes)) return;
    round_ = round;
    held_.assign(cluster_.local_workers().size(), {});
    for (Index k = 0; k < std::ssize(samples_); ++k) {
      const DealtSample& sample = samples_[k];
      Deal dealt = deal_rows(sample.shard, cluster_.size(), options_.scheme, options_.seed, round, k);
      if (sample.degree > 1) drop_copies(dealt);
      const std::vector<Index> sizes = sample.move(dealt);
      for (Index worker = 0; worker < std::ssize(held_); ++worker)
        held_[worker].push_back({sizes[worker], sample.degree});
    }
  }

  /// A local worker's weight, which is the number of tuples that it holds, then its loss and gradient times that.
  void report(Index step, Index worker, int thread, const SumOverTuples& sum_over) {
    const double weight = count_tuples(held_[worker]);
    if (weight == 0) return;
    Scratch& scratch = scratch_[thread];
    const auto turn = std::uint64_t(step * cluster_.size() + cluster_.local_workers().begin + worker);
    scratch.drawn.resize(width() * tuples_drawn(options_));
    TupleSampler(held_[worker], {.seed = options_.seed, .step = turn}).draw(0, scratch.drawn);
    scratch.gradient.setZero(reports_.cols() - 2);
    const double loss = sum_over(worker, thread, scratch.drawn, scratch.gradient);
    const double per_tuple = weight / double(tuples_drawn(options_));
    reports_.row(worker) << weight, per_tuple * loss, per_tuple * scratch.gradient.transpose().template cast<double>();
  }

  Cluster& cluster_;
  std::vector<DealtSample> samples_;
  std::string_view function_;
  const UStatisticFitOptions& options_;
  ThreadTeam team_;
  std::vector<Scratch> scratch_;                // for each thread
  std::vector<std::vector<SampleShape>> held_;  // for each local worker
  RowMatrix<double> reports_;                   // a row for each local worker
  std::optional<Index> round_;
};

}  // namespace pairrank::detail
