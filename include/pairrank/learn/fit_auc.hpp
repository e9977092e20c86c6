#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/workers.hpp>
#include <pairrank/learn/detail/optimise/dealt_tuples.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/fit_objective.hpp>
#include <pairrank/learn/margin_losses.hpp>
#include <pairrank/learn/model.hpp>
#include <pairrank/ustat/auc.hpp>
#include <pairrank/ustat/detail/held_sample.hpp>

namespace pairrank {
namespace detail {

inline constexpr std::string_view kFitAucName = "fit_auc";

/// Replaces each margin with the slope of its loss, and returns the sum of the losses.
using MarginLosses = std::function<double(std::span<double> margins)>;

/// One class of an AUC objective: this process's shards, and what its workers hold in this round.
template <Real Scalar>
struct RankedClass {
  const RowMatrix<double>& validation;
  HeldRows<Scalar> held;
  DealtSample dealt;
  bool validated;

  /// Collective.
  RankedClass(Cluster& cluster, std::string_view name, const RowsRef<Scalar>& rows,
              const RowMatrix<double>& validation_rows)
      : validation(validation_rows),
        held({rows}),
        dealt(cluster, kFitAucName, held),
        validated(cluster.any(validation.rows() > 0)) {
    if (dealt.shape.rows == 0) reject(kFitAucName, option(name), " has no rows", cure("pass at least one"));
    check_training_rows<Scalar>(kFitAucName, name, rows, 0);
    if (validation.rows() > 0 && validation.cols() != rows.cols())
      reject(kFitAucName, option(concatenate("validation_", name)), " has ", validation.cols(), " columns but ",
             option(name), " has ", rows.cols(), cure("pass the same features"));
    check_finite<double>(kFitAucName, concatenate("validation_", name), validation);
  }
};

/// The `DealtTuples` of margins, as an `Objective`. A worker's rows go through the model as one batch, which is
/// far faster for a network than a pair at a time.
template <DifferentiableModel Model>
class AucObjective {
  using Scalar = typename Model::Scalar;
  using Vector = Eigen::VectorX<Scalar>;

 public:
  AucObjective(Cluster& cluster, const RowsRef<Scalar>& positives, const RowsRef<Scalar>& negatives,
               MarginLosses losses, const UStatisticFitOptions& options)
      : cluster_(cluster),
        classes_{{{cluster, "positives", positives, options.validation_positives},
                  {cluster, "negatives", negatives, options.validation_negatives}}},
        losses_(std::move(losses)),
        pairs_(tuples_drawn(options)),
        loss_(cluster, {classes_[0].dealt, classes_[1].dealt}, kFitAucName, options),
        scratch_(loss_.threads()) {
    if (positives.cols() != negatives.cols())
      reject(kFitAucName, option("positives"), " has ", positives.cols(), " columns but ", option("negatives"), " has ",
             negatives.cols(), cure("pass the same features"));
    if (classes_[0].validated != classes_[1].validated)
      reject(kFitAucName, "only one class has validation rows", cure("pass some of each"), cure("none"));
  }

  double operator()(const Model& model, Index step, Vector& gradient) {
    return loss_(step, gradient, [&](const Turn& turn, std::span<Index> drawn, Vector& sum) {
      return sum_over_pairs(model, turn.worker, drawn, scratch_[turn.thread], sum);
    });
  }

  std::optional<double> validate(const Model& model, Index) {
    if (!classes_[0].validated) return std::nullopt;
    std::array<std::vector<double>, 2> scores;
    for (int side = 0; side < 2; ++side) {
      const RowMatrix<double>& rows = classes_[side].validation;
      const Eigen::VectorXd own = rows.rows() > 0 ? item_scores(rows, model) : Eigen::VectorXd();
      scores[side] = cluster_.gather(std::span(own.data(), own.size()));
      if (std::ranges::any_of(scores[side], [](double score) { return std::isnan(score); })) return NAN;
    }
    return 1 - count_auc(std::move(scores[0]), std::move(scores[1])).value;
  }

 private:
  struct Scratch {
    std::vector<Index> rows;
    std::vector<double> margins;
    RowMatrix<Scalar> batch;
    RowMatrix<Scalar> slopes;
    typename Model::Tape tape{};
  };

  /// Copies the drawn rows to the batch, or all the held rows if those are fewer, and renumbers the draws to match.
  void fill_batch(Index worker, std::span<Index> both, Scratch& scratch) const {
    const auto taken = [&](int side) { return std::min(loss_.held(worker, side), pairs_); };
    for (int side = 0; side < 2; ++side) {
      const auto drawn = both.subspan(side * pairs_, pairs_);
      scratch.rows = all_rows(taken(side));
      if (loss_.held(worker, side) > pairs_) std::swap_ranges(drawn.begin(), drawn.end(), scratch.rows.begin());
      loss_.find(worker, side, scratch.rows);
      const auto reached = classes_[side].held.reached().sample;
      scratch.batch.resize(taken(0) + taken(1), reached.cols());
      Index next = side * taken(0);
      for (Index& row : drawn) row += next;
      for (const Index row : scratch.rows) scratch.batch.row(next++) = reached.row(row);
    }
  }

  /// `drawn` holds the positive of each pair, then the negative of each.
  double sum_over_pairs(const Model& model, Index worker, std::span<Index> drawn, Scratch& scratch, Vector& gradient) {
    fill_batch(worker, drawn, scratch);
    const RowMatrix<Scalar> scores = model.forward(scratch.batch, scratch.tape);
    if (scores.cols() != 1)
      reject(kFitAucName, "the model has ", scores.cols(), " outputs", cure("pass a model with one"));
    scratch.margins.resize(pairs_);
    for (Index i = 0; i < pairs_; ++i)
      scratch.margins[i] = double(scores(drawn[i], 0)) - double(scores(drawn[pairs_ + i], 0));
    const double loss = losses_(scratch.margins);
    scratch.slopes.setZero(scores.rows(), 1);
    for (Index i = 0; i < pairs_; ++i) {
      scratch.slopes(drawn[i], 0) += Scalar(scratch.margins[i]);
      scratch.slopes(drawn[pairs_ + i], 0) -= Scalar(scratch.margins[i]);
    }
    model.backward(scratch.batch, std::as_const(scratch.tape), scratch.slopes, gradient);
    return loss;
  }

  Cluster& cluster_;
  std::array<RankedClass<Scalar>, 2> classes_;  // the positives first
  MarginLosses losses_;
  Index pairs_;
  DealtTuples<Scalar> loss_;
  std::vector<Scratch> scratch_;  // for each thread
};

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
                                 const W& workers, const UStatisticFitOptions& options = {}) {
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
  return detail::on_workers(workers, [&](detail::Cluster& cluster) {
    const RowsRef<Scalar> above(positives.matrix().template cast<Scalar>());
    const RowsRef<Scalar> below(negatives.matrix().template cast<Scalar>());
    const TrainOptions train = detail::checked_train_options(cluster, detail::kFitAucName, options, start.parameters());
    return fit_objective(std::move(start), detail::AucObjective<Model>(cluster, above, below, losses, options), train);
  });
}

/// The same on one worker, which draws among all pairs.
template <RealMatrix Positives, RealMatrix Negatives, DifferentiableModel Model, MarginLoss Loss>
[[nodiscard]] Fit<Model> fit_auc(const Positives& positives, const Negatives& negatives, Model start, const Loss& loss,
                                 const UStatisticFitOptions& options = {}) {
  return fit_auc(positives, negatives, std::move(start), loss, LocalWorkers(1), options);
}

}  // namespace pairrank
