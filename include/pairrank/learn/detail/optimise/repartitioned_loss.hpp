#pragma once
// Repartitioned SGD (thesis 6.4), apart from what a worker computes on the rows that it holds.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/detail/digest.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/learn/fit_objective.hpp>

namespace pairrank::detail {

/// Collective. Processes that began apart would add up gradients taken at different points, silently.
inline void check_same_settings(Cluster& cluster, std::string_view function, const Digest& settings) {
  const std::uint64_t digest = settings.value();
  if (cluster.any(cluster.gather<std::uint64_t>({&digest, 1}).front() != digest))
    reject(function, "the processes have different labels, options or starting models", cure("pass the same on all"));
}

/// A stop on one process stops all at the same checkpoint. The result refers to `cluster`.
inline ProgressCallback stopping_together(Cluster& cluster, ProgressCallback callback) {
  return [&cluster, callback = std::move(callback)](const Progress& progress) {
    return cluster.any(asks_to_stop(callback, progress)) ? Flow::stop : Flow::proceed;
  };
}

/// Collective. Checks that all processes begin the same run, of which `settings` holds the caller's part.
template <Real Scalar>
void check_same_run(Cluster& cluster, std::string_view function, const TrainOptions& train,
                    const Eigen::VectorX<Scalar>& start, Digest settings) {
  if (train.optimiser == Optimiser::lbfgs)
    reject(function, option("optimiser"), " is lbfgs, which cannot follow a loss on random pairs",
           cure("pass sgd or adam"));
  check_train_options(function, train);
  settings.add(train.seed, train.steps, int(train.optimiser), train.learning_rate, int(train.schedule), train.momentum,
               train.weight_decay, train.check_every, train.patience, train.adapt_every);
  for (const Scalar parameter : start) settings.add(parameter);
  check_same_settings(cluster, function, settings);
}

/// One worker's part in one step.
struct Turn {
  Index worker;  ///< Counted among those of this process.
  int thread;
  std::uint64_t number;  ///< A key for its draws, which no other worker or step has.
};

/// The weighted mean of the workers' losses, and its gradient. All of it is collective, and every process gets the same
/// bits, so their copies of the model never part.
template <Real Scalar>
class RepartitionedLoss {
  using Vector = Eigen::VectorX<Scalar>;

 public:
  /// Deals the rows for a round, and returns what each local worker then weighs. One of weight 0 sits the round out.
  using DealRound = std::function<std::vector<double>(Index round)>;
  /// Returns the sum of a worker's losses, and adds that of their gradients.
  using Work = FunctionRef<double(const Turn& turn, Vector& gradient)>;

  /// A round lasts `every` steps, or for ever if that is 0. A worker's sum has `terms` terms.
  RepartitionedLoss(Cluster& cluster, std::string_view function, int threads, Index every, Index terms, DealRound deal)
      : cluster_(cluster),
        team_(function, threads),
        every_(every),
        terms_(terms),
        deal_(std::move(deal)),
        sums_(team_.size()) {}

  [[nodiscard]] int threads() const { return team_.size(); }

  /// None if every worker sits out.
  std::optional<double> operator()(Index step, Vector& gradient, Work work) {
    if (const Index round = every_ == 0 ? 0 : step / every_; round != round_) {
      weights_ = deal_(round);
      round_ = round;
    }
    const Index length = gradient.size() + 2;
    reports_.setZero(cluster_.local_workers().size(), length);
    const auto first = std::uint64_t(step * cluster_.size() + cluster_.local_workers().begin);
    team_.for_each(reports_.rows(), [&](Index worker, int thread) { report({worker, thread, first + worker}, work); });
    Eigen::VectorXd total(length);
    cluster_.add_in_order<double>(std::span(reports_.data(), reports_.size()), std::span(total.data(), length));
    const double weight = total[0];
    if (weight == 0) return std::nullopt;
    gradient += (total.tail(gradient.size()) / weight).template cast<Scalar>();
    return total[1] / weight;
  }

 private:
  /// A worker's weight, then its mean loss and gradient times that.
  void report(const Turn& turn, Work work) {
    const double weight = weights_[turn.worker];
    if (weight == 0) return;
    Vector& sum = sums_[turn.thread];
    sum.setZero(reports_.cols() - 2);
    const double loss = work(turn, sum);
    const double per_term = weight / double(terms_);
    reports_.row(turn.worker) << weight, per_term * loss, per_term * sum.transpose().template cast<double>();
  }

  Cluster& cluster_;
  ThreadTeam team_;
  Index every_;
  Index terms_;
  DealRound deal_;
  std::vector<Vector> sums_;     // for each thread
  std::vector<double> weights_;  // for each local worker
  RowMatrix<double> reports_;    // likewise
  Index round_ = -1;
};

}  // namespace pairrank::detail
