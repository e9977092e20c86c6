#pragma once
// The two ways through `fit_proc_score`: with the library's own network, and with a user's model.

#include <utility>
#include <vector>

#include <pairrank/learn/network.hpp>
#include <pairrank/learn/standardise.hpp>
#include <pairrank/proc/detail/score_task.hpp>
#include <pairrank/proc/score_fit.hpp>

namespace pairrank::detail {

/// Adds any hidden layers beside a linear score. The loss ignores the scores' scale, so the linear part is given length
/// 1, at which one set of rates serves all data.
template <Real Scalar>
Network<Scalar> widened_score(const Network<Scalar>& linear, const ScoreFitOptions& options) {
  const bool deep = !options.hidden.empty();
  Network<Scalar> network = random_network<Scalar>(
      {.inputs = linear.shape().inputs, .hidden = options.hidden, .shortcut = deep ? Shortcut::linear : Shortcut::none},
      {.seed = options.seed});
  network.weights(deep ? network.layers() : 0) = linear.weights(0).normalized();
  return network;
}

/// Moves the standardisation into the layers that read the rows.
template <Real Scalar>
Network<Scalar> on_raw_rows(Network<Scalar> network, const Standardiser& standardiser) {
  const auto absorb = [&](Index layer, Index layer_of_biases) {
    auto weights = network.weights(layer);
    for (Index k = 0; k < weights.rows(); ++k) {
      weights.row(k) /= standardiser.deviation()[k];
      network.biases(layer_of_biases) -= standardiser.mean()[k] * weights.row(k).transpose();
    }
  };
  absorb(0, 0);
  if (network.shape().shortcut == Shortcut::linear) absorb(network.layers(), network.layers() - 1);
  return network;
}

template <Real Scalar>
ScoreFit fit_network_score(const RowsRef<Scalar>& rows, std::vector<bool> is_positive, const ScoreFitOptions& options) {
  constexpr double kLogisticRate = 0.1;  // it suits any standardised features
  check_training_rows<Scalar>(ScoreTask::kName, "rows", rows, 4);
  const ScoreTask task(std::move(is_positive), options);
  const std::vector<Index>& training = task.split().training;
  const Standardiser standardiser =
      fit_standardiser(take_rows(rows, training), take_entries(task.weights(), training)).model;
  const RowMatrix<Scalar> standardised = standardiser.transform(rows);

  const auto linear = task.warm_up(standardised, Network<Scalar>({.inputs = rows.cols()}), kLogisticRate, false);
  const Network<Scalar> start = widened_score(linear.model, options);
  RatedFit<Network<Scalar>> run = task.descend(standardised, start, linear.status);
  run.fit.model = on_raw_rows(std::move(run.fit.model), standardiser);
  return task.conclude<ScoreFit>(rows, on_raw_rows(start, standardiser), std::move(run));
}

template <DifferentiableModel Model>
ProcScoreFit<Model> fit_given_score(const RowsRef<typename Model::Scalar>& rows, std::vector<bool> is_positive,
                                    const Model& given, const ScoreFitOptions& options) {
  check_training_rows<typename Model::Scalar>(ScoreTask::kName, "rows", rows, 4);
  if (!options.hidden.empty())
    reject(ScoreTask::kName, option("hidden"), " shapes the default model", cure("drop it"),
           cure("drop ", option("start")));
  const ScoreTask task(std::move(is_positive), options);
  const auto outputs = model_outputs(take_rows(rows, task.split().held_out), given);
  if (outputs.cols() != 1)
    reject(ScoreTask::kName, option("start"), " has ", outputs.cols(), " outputs", cure("pass a model with one"));
  if (!outputs.allFinite())
    reject(ScoreTask::kName, option("start"), " gives a score that is not finite", cure("pass a sound model"));

  const auto warm_up = [&](double rate, Index, bool) { return task.warm_up(rows, given, rate, true); };
  const double lowest = ScoreTask::lowest_rate(rows.cols());
  const Fit<Model> warm = fit_at_best_rate<Model>(0, lowest, ScoreTask::kLogisticSteps, false, warm_up).fit;
  // A model that comes trained for the target may be better there than its logistic version.
  const Model& start = task.held_out_loss(rows, warm.model) < task.held_out_loss(rows, given) ? warm.model : given;
  return task.conclude<ProcScoreFit<Model>>(rows, start, task.descend(rows, start, warm.status));
}

}  // namespace pairrank::detail
