#pragma once

#include <algorithm>
#include <concepts>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/learn/detail/linear/weighted_classes.hpp>
#include <pairrank/learn/logistic.hpp>
#include <pairrank/learn/mlp.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/learn/softmax.hpp>

namespace pairrank {

/// A network with one logit for each class.
template <class Label, Real Scalar>
class SoftmaxClassifier {
 public:
  /// @throws std::invalid_argument unless `classes` is strictly ascending and has one label for each output.
  SoftmaxClassifier(std::vector<Label> classes, Network<Scalar> network)
      : classes_(std::move(classes)), network_(std::move(network)) {
    detail::check_classes("SoftmaxClassifier", classes_);
    if (network_.shape().outputs != std::ssize(classes_))
      reject("SoftmaxClassifier", "the network has ", network_.shape().outputs, " outputs for ", classes_.size(),
             " classes", cure("pass one output for each class"));
  }

  [[nodiscard]] const std::vector<Label>& classes() const { return classes_; }
  [[nodiscard]] Index columns() const { return network_.shape().inputs; }
  [[nodiscard]] const Network<Scalar>& network() const { return network_; }

 private:
  std::vector<Label> classes_;
  Network<Scalar> network_;
};

/// For each row, the probability of each of `model.classes()`.
/// @throws std::invalid_argument for a row that is not finite, or so large that a logit is not.
template <RealMatrix Matrix, class Label, Real Scalar>
[[nodiscard]] RowMatrix<double> class_probabilities(const Matrix& rows, const SoftmaxClassifier<Label, Scalar>& model) {
  RowMatrix<double> result = model_outputs(rows, model.network()).template cast<double>();
  detail::check_finite<double>("class_probabilities", "logits", result);
  for (auto row : result.rowwise()) {
    row = (row.array() - row.maxCoeff()).exp();
    row /= row.sum();
  }
  return result;
}

/// The learners that have a softmax form.
template <class L>
concept SoftmaxLearner = std::same_as<L, LogisticLearner> || std::same_as<L, MlpLearner>;

namespace detail {

/// Softmax regression holds the logits of all rows at once, and a network only those of a batch.
template <Real Scalar, SoftmaxLearner Learner>
void check_logits_fit(const WeightedClasses& sample, Index features, const ClassifierOptions& options) {
  const Index held = std::same_as<Learner, MlpLearner> ? 1 : std::ssize(sample.rows);
  check_model_fits("fit_softmax", sample.classes, double(sample.classes) * double(held + features) * sizeof(Scalar),
                   options);
}

template <Real Scalar, class Rows>
PenalisedFit<Network<Scalar>> fit_logits(const Rows& rows, const WeightedClasses& sample,
                                         const LogisticLearner& learner, const ClassifierOptions& options) {
  constexpr std::string_view kName = "fit_softmax";
  check_logistic(kName, learner);
  Network<Scalar> network({.inputs = rows.cols(), .outputs = sample.classes});
  const auto data = centred(kName, rows, sample.weights);
  const auto solve = [&](std::span<const double> weights, const LinearMap& start, const LinearSettings& settings) {
    const WeightShares shares(weights);
    std::vector<double> mean_one = shares.each;
    for (double& weight : mean_one) weight *= double(rows.rows());
    const auto loss = [&](const RowMatrix<Scalar>& logits, RowMatrix<Scalar>& slopes) {
      return add_cross_entropy<Scalar>(kName, logits, sample.codes, mean_one, slopes);
    };
    return solve_by_lbfgs<Scalar>(data, shares, loss, start, settings);
  };
  const auto trial = [&](std::span<const double> training, std::span<const double> held_out, double l2,
                         LinearMap& map) {
    map = solve(training, map, {l2, learner.steps, std::max(learner.tolerance, kFoldTolerance), {}}).model;
    RowMatrix<Scalar> unused = RowMatrix<Scalar>::Zero(rows.rows(), sample.classes);
    return add_cross_entropy<Scalar>(kName, data.scores(map), sample.codes, held_out, unused);
  };
  const LinearMap zero = data.zero_map(sample.classes);
  const double l2 = learner.folds == 0 ? learner.l2
                                       : PenaltySearch(sample.codes, sample.weights, learner.folds, options.seed)
                                             .best(learner.candidates, learner.l2, zero, trial, options.progress);
  Fit<LinearMap> fit = solve(sample.weights, zero, {l2, learner.steps, learner.tolerance, options.progress});
  network.weights(0) = fit.model.topRows(rows.cols()).template cast<Scalar>();
  for (Index k = 0; k < sample.classes; ++k) network.biases(0)[k] = Scalar(data.intercept(fit.model, k));
  return {{std::move(network), fit.status, std::move(fit.history), fit.step}, l2};
}

template <Real Scalar, class Rows>
PenalisedFit<Network<Scalar>> fit_logits(const Rows& rows, const WeightedClasses& sample, const MlpLearner& learner,
                                         const ClassifierOptions& options) {
  const SoftmaxLoss loss(sample.codes);
  return {fit_mlp<Scalar>("fit_softmax", rows, sample.weights, sample.classes, refer_to_loss<Scalar>(loss), learner,
                          options.seed, options.progress),
          learner.weight_decay * WeightShares(sample.weights).total};
}

}  // namespace detail

/// Softmax regression (with a `LogisticLearner`, by L-BFGS) or its MLP (with an `MlpLearner`): the learner's settings
/// under the weighted cross-entropy of all classes at once. A class whose rows all have weight 0 is left out.
/// @throws std::invalid_argument for a negative weight, a row that is not finite, fewer than two classes, or logits
/// that would pass `memory_limit`.
template <RealMatrix Matrix, LabelRange L, NumberRange W, SoftmaxLearner Learner>
[[nodiscard]] auto fit_softmax(const Matrix& rows, const L& labels, const W& weights, const Learner& learner,
                               const ClassifierOptions& options = {}) {
  using Scalar = typename Matrix::Scalar;
  using Model = SoftmaxClassifier<LabelOf<L>, Scalar>;
  const RowsRef<Scalar> data(rows.matrix());
  auto [classes, sample] = detail::weighted_classes<Scalar>("fit_softmax", data, labels, weights);
  detail::check_logits_fit<Scalar, Learner>(sample, data.cols(), options);
  auto fit = std::ssize(sample.rows) == data.rows()
                 ? detail::fit_logits<Scalar>(data, sample, learner, options)
                 : detail::fit_logits<Scalar>(RowsRef<Scalar>(take_rows(data, sample.rows)), sample, learner, options);
  return PenalisedFit<Model>{
      {Model(std::move(classes), std::move(fit.model)), fit.status, std::move(fit.history), fit.step}, fit.l2};
}

/// The same with every weight 1.
template <RealMatrix Matrix, LabelRange L, SoftmaxLearner Learner>
[[nodiscard]] auto fit_softmax(const Matrix& rows, const L& labels, const Learner& learner,
                               const ClassifierOptions& options = {}) {
  return fit_softmax(rows, labels, std::vector(rows.rows(), 1.0), learner, options);
}

}  // namespace pairrank
