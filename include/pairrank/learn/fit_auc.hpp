#pragma once

#include <optional>
#include <span>
#include <utility>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/workers.hpp>
#include <pairrank/learn/auc_fit_options.hpp>
#include <pairrank/learn/detail/optimise/auc_objective.hpp>
#include <pairrank/learn/fit.hpp>
#include <pairrank/learn/fit_objective.hpp>
#include <pairrank/learn/margin_losses.hpp>
#include <pairrank/learn/model.hpp>

namespace pairrank {
namespace detail {

template <DifferentiableModel Model>
Fit<Model> fit_auc_on(Cluster& cluster, const RowsRef<typename Model::Scalar>& positives,
                      const RowsRef<typename Model::Scalar>& negatives, Model start, MarginLosses losses,
                      const AucFitOptions& options) {
  std::optional<Fit<Model>> fit;
  cluster.run([&] {
    check_at_least(kFitAucName, "pairs", options.pairs, 1);
    const TrainOptions train = checked_train_options(cluster, kFitAucName, options);
    check_same_start(cluster, start.parameters(), design_of(options), train);
    fit = fit_objective(std::move(start),
                        AucObjective<Model>(cluster, positives, negatives, std::move(losses), options), train);
  });
  return std::move(*fit);
}

}  // namespace detail

/// Trains the scoring function `start` to rank `positives` above `negatives`, by repartitioned SGD (thesis 6.4). At
/// each step every worker draws pairs among the rows that it holds, and its gradient weighs as many pairs as it holds.
///
/// Each process passes its own shard of each class, and all get the same fit, which depends on the number of workers
/// but not on where they run. Ends as `fit_objective` does. No worker sees a whole batch, so `observe` is not called.
/// @throws std::invalid_argument for an empty class, a value that is not finite, or a model of several outputs. What
/// one process throws, all throw.
template <RealMatrix Positives, RealMatrix Negatives, DifferentiableModel Model, MarginLoss Loss, Workers W>
[[nodiscard]] Fit<Model> fit_auc(const Positives& positives, const Negatives& negatives, Model start, const Loss& loss,
                                 const W& workers, const AucFitOptions& options = {}) {
  using Scalar = typename Model::Scalar;
  const auto losses = [&loss](std::span<double> margins) {
    double sum = 0;
    for (double& margin : margins) {
      const LossAndSlope own = loss(margin);
      sum += own.value;
      margin = own.slope;
    }
    return sum;
  };
  detail::Cluster cluster(workers);
  return detail::fit_auc_on(cluster, positives.matrix().template cast<Scalar>(),
                            negatives.matrix().template cast<Scalar>(), std::move(start), losses, options);
}

/// The same on one worker, which draws among all pairs.
template <RealMatrix Positives, RealMatrix Negatives, DifferentiableModel Model, MarginLoss Loss>
[[nodiscard]] Fit<Model> fit_auc(const Positives& positives, const Negatives& negatives, Model start, const Loss& loss,
                                 const AucFitOptions& options = {}) {
  return fit_auc(positives, negatives, std::move(start), loss, LocalWorkers(1), options);
}

}  // namespace pairrank
