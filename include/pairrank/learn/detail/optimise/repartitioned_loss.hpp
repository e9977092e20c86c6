#pragma once
// Repartitioned SGD (thesis 6.4), apart from what is summed over the tuples.

#include <cstdint>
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
#include <pairrank/core/progress.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/learn/detail/optimise/training_loop.hpp>
#include <pairrank/learn/train_options.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>

namespace pairrank::detail {

/// How a fit deals its rows and draws its tuples.
struct SgdDesign {
  std::string_view function;
  Index tuples;
  Index repartition_every;
  PartitionScheme scheme;
  std::uint64_t seed;
  int threads;
};

/// The loop's part of `options`. A stop on one process stops all at the same checkpoint.
TrainOptions checked_train_options(Cluster& cluster, std::string_view function, const auto& options) {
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
                     .progress = [&](const Progress& progress) {
                       return cluster.any(asks_to_stop(options.progress, progress)) ? Flow::stop : Flow::proceed;
                     }};
  if constexpr (requires { options.patience; }) train.patience = options.patience;
  check_train_options(function, train);
  return train;
}

/// Collective. Processes that began apart would add up gradients taken at different points, silently.
template <Real Scalar>
void check_same_start(Cluster& cluster, const Eigen::VectorX<Scalar>& parameters, const SgdDesign& design,
                      const TrainOptions& train) {
  Digest start;
  start.add(design.seed, train.steps, design.tuples, design.repartition_every, int(design.scheme), int(train.optimiser),
            train.learning_rate, int(train.schedule), train.momentum, train.weight_decay, train.check_every,
            train.patience);
  for (const Scalar parameter : parameters) start.add(parameter);
  const std::uint64_t digest = start.value();
  if (cluster.any(cluster.gather<std::uint64_t>({&digest, 1}).front() != digest))
    reject(design.function, "the processes have different options or starting models", cure("pass the same on all"));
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

  RepartitionedLoss(Cluster& cluster, std::vector<DealtSample> samples, const SgdDesign& design)
      : cluster_(cluster),
        samples_(std::move(samples)),
        design_(design),
        team_(design.function, design.threads),
        scratch_(team_.size()) {}

  [[nodiscard]] int threads() const { return team_.size(); }

  double operator()(Index step, Vector& gradient, const SumOverTuples& sum_over) {
    deal(design_.repartition_every == 0 ? 0 : step / design_.repartition_every);
    const Index length = gradient.size() + 2;
    reports_.setZero(cluster_.local_workers().size(), length);
    team_.for_each(reports_.rows(), [&](Index worker, int thread) { report(step, worker, thread, sum_over); });
    Eigen::VectorXd total(length);
    cluster_.add_in_order<double>(std::span(reports_.data(), reports_.size()), std::span(total.data(), length));
    const double weight = total[0];
    if (weight == 0)
      reject(design_.function, "at step ", step, " none of the ", cluster_.size(), " workers holds a ",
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
    const bool never_changes = cluster_.size() == 1 && design_.scheme != PartitionScheme::prop_swr;
    if (round_ && (*round_ == round || never_changes)) return;
    round_ = round;
    held_.assign(cluster_.local_workers().size(), {});
    for (Index k = 0; k < std::ssize(samples_); ++k) {
      const DealtSample& sample = samples_[k];
      Deal dealt = deal_rows(sample.shard, cluster_.size(), design_.scheme, design_.seed, round, k);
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
    scratch.drawn.resize(width() * design_.tuples);
    TupleSampler(held_[worker], {.seed = design_.seed, .step = turn}).draw(0, scratch.drawn);
    scratch.gradient.setZero(reports_.cols() - 2);
    const double loss = sum_over(worker, thread, scratch.drawn, scratch.gradient);
    const double per_tuple = weight / double(design_.tuples);
    reports_.row(worker) << weight, per_tuple * loss, per_tuple * scratch.gradient.transpose().template cast<double>();
  }

  Cluster& cluster_;
  std::vector<DealtSample> samples_;
  SgdDesign design_;
  ThreadTeam team_;
  std::vector<Scratch> scratch_;                // for each thread
  std::vector<std::vector<SampleShape>> held_;  // for each local worker
  RowMatrix<double> reports_;                   // a row for each local worker
  std::optional<Index> round_;
};

}  // namespace pairrank::detail
