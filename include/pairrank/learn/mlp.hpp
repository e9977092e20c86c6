#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/learn/binary_learner.hpp>
#include <pairrank/learn/detail/linear/linear_problem.hpp>
#include <pairrank/learn/fit_model.hpp>
#include <pairrank/learn/network.hpp>

namespace pairrank {

/// A ReLU network under the logistic loss, trained by Adam with a rate that decays to 0. The margin is the log-odds.
/// Rows are drawn in proportion to their weights, so only the weights' ratios matter. Features are centred and scaled
/// all alike: standardise those whose units differ. Ends as `step_limit`, `stopped` or `diverged`.
struct MlpLearner {
  std::vector<Index> hidden{64};  ///< The width of each hidden layer.
  Index steps = 1000;
  Index batch_size = 128;
  double learning_rate = 3e-3;
  double weight_decay = 1e-3;  ///< Adds weight_decay / 2 * |weights|^2 to the mean loss.

  [[nodiscard]] Index parameters(Index features) const {
    return detail::layer_places({.inputs = features, .hidden = hidden}).back().end();
  }

  template <Real Scalar>
  [[nodiscard]] Fit<Network<Scalar>> operator()(const BinarySample<Scalar>& sample) const;
};

namespace detail {

/// Draws through the cumulative weights, so that a row of weight 2 is drawn exactly when one of two copies would be.
inline BatchSampler sampler_by_weight(std::span<const double> weights, Index batch_size) {
  std::vector<double> cumulative(weights.size());
  std::partial_sum(weights.begin(), weights.end(), cumulative.begin());
  return [cumulative = std::move(cumulative), batch_size](RandomStream& random, std::vector<Index>& rows) {
    for (Index i = 0; i < batch_size; ++i)
      rows.push_back(std::ranges::lower_bound(cumulative, (1 - random.uniform()) * cumulative.back()) -
                     cumulative.begin());
  };
}

/// Trains on the rows times `scale`. It changes them in place.
template <Real Scalar>
Fit<Network<Scalar>> train_on_batches(std::string_view function, CentredRows<Scalar>& data, Scalar scale,
                                      const BatchSampler& sampler, Network<Scalar> start, LossRef<Scalar> loss,
                                      const TrainOptions& options) {
  data.rows *= scale;
  return fit_batches(function, data.rows, {.sampler = sampler}, std::move(start), std::move(loss), {}, options);
}

/// Trains on centred rows of unit mean variance, and folds that change into the first layer.
template <Real Scalar, class Rows>
Fit<Network<Scalar>> fit_mlp(std::string_view function, const Rows& rows, std::span<const double> weights,
                             Index outputs, LossRef<Scalar> loss, const MlpLearner& learner, std::uint64_t seed,
                             const ProgressCallback& progress) {
  check_at_least(function, "batch_size", learner.batch_size, 1);
  auto data = centred(function, rows, weights);
  const double variance = data.total_variance(WeightShares(weights).each);
  const auto scale = Scalar(variance > 0 ? std::sqrt(double(rows.cols()) / variance) : 1);
  const NetworkShape shape{.inputs = rows.cols(), .hidden = learner.hidden, .outputs = outputs};
  const TrainOptions options{.steps = learner.steps,
                             .learning_rate = learner.learning_rate,
                             .schedule = RateSchedule::cosine,
                             .weight_decay = learner.weight_decay,
                             .seed = seed,
                             .progress = progress};
  auto fit = train_on_batches(function, data, scale, sampler_by_weight(weights, learner.batch_size),
                              random_network<Scalar>(shape, {.seed = seed}), std::move(loss), options);
  auto first = fit.model.weights(0);
  first *= scale;
  for (Index j = 0; j < rows.cols(); ++j) fit.model.biases(0) -= Scalar(data.centre[j]) * first.row(j).transpose();
  return fit;
}

template <class Sample>
auto train_learner(const MlpLearner& learner, const Sample& sample) {
  using Scalar = typename std::remove_cvref_t<decltype(sample.rows)>::Scalar;
  const auto mean_loss = [&](const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) {
    const ScalarLoss loss{ScalarLoss::Kind::logistic};
    const auto count = double(batch.rows.size());
    double sum = 0;
    for (Index i = 0; i < batch.scores.rows(); ++i) {
      const double sign = 2 * sample.positive[batch.rows[i]] - 1;
      sum += loss.value(batch.scores(i, 0), sign);
      const double slope = loss.slopes(batch.scores(i, 0), sign).first;
      if (std::abs(slope) > 1e-15) gradient.scores(i, 0) += Scalar(slope / count);  // no slow subnormals in float
    }
    return sum / count;
  };
  return fit_mlp<Scalar>("MlpLearner", sample.rows, sample.weights, 1, refer_to_loss<Scalar>(mean_loss), learner,
                         sample.seed, sample.progress);
}

}  // namespace detail

template <Real Scalar>
Fit<Network<Scalar>> MlpLearner::operator()(const BinarySample<Scalar>& sample) const {
  return detail::train_learner(*this, sample);
}

}  // namespace pairrank
