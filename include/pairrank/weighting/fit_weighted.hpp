#pragma once
// Weighted empirical risk minimisation for any differentiable model. Only the weights' ratios matter. Each function
// ends as `fit_model` does, and throws std::invalid_argument for a negative weight or a row that is not finite.

#include <algorithm>
#include <concepts>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/learn/binary_learner.hpp>
#include <pairrank/learn/fit_model.hpp>
#include <pairrank/learn/margin_losses.hpp>
#include <pairrank/weighting/weights.hpp>

namespace pairrank {

/// `loss(row, outputs, slopes)` returns the loss of the model's outputs for that row of the data, and writes its
/// derivative with respect to each in `slopes`, which arrives as zeros. It need not know of weights.
template <class L, class Scalar>
concept RowLoss = requires(const L& loss, Index row, std::span<const Scalar> outputs, std::span<Scalar> slopes) {
  { loss(row, outputs, slopes) } -> std::convertible_to<double>;
};

/// Trains `start` to minimise the weighted mean of `loss` over the rows. A row of weight 0 is never shown to it.
template <RealMatrix Matrix, NumberRange W, DifferentiableModel Model, RowLoss<typename Model::Scalar> Loss>
[[nodiscard]] Fit<Model> fit_weighted(const Matrix& rows, const W& weights, Model start, const Loss& loss,
                                      const TrainOptions& options = {}) {
  using Scalar = typename Model::Scalar;
  const auto mean_loss = [&](const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) {
    const auto width = std::size_t(batch.scores.cols());
    detail::CompensatedSum sum;
    for (Index i = 0; i < batch.scores.rows(); ++i) {
      const double share = batch.weights[i] / double(batch.rows.size());
      if (share == 0) continue;
      const std::span<Scalar> slopes(&gradient.scores(i, 0), width);
      sum += share * double(loss(batch.rows[i], std::span<const Scalar>(&batch.scores(i, 0), width), slopes));
      for (Scalar& slope : slopes) slope *= Scalar(share);
    }
    return sum.value();
  };
  return detail::fit_batches("fit_weighted", rows.matrix().template cast<Scalar>(),
                             {.weights = detail::given_weights("fit_weighted", weights, rows.rows())}, std::move(start),
                             detail::refer_to_loss<Scalar>(mean_loss), {}, options);
}

namespace detail {

/// The chance that, of two rows drawn by weight, the first has the higher grade.
inline double ordered_pair_share(const std::vector<double>& grades, const std::vector<double>& mean_one) {
  std::vector<Index> order = all_rows(std::ssize(grades));
  std::ranges::sort(order, {}, [&](Index row) { return grades[row]; });
  double lower = 0;
  double tied = 0;
  CompensatedSum sum;
  for (Index place = 0; place < std::ssize(order); ++place) {
    if (place > 0 && grades[order[place]] != grades[order[place - 1]]) lower += std::exchange(tied, 0);
    tied += mean_one[order[place]];
    sum += mean_one[order[place]] * lower;
  }
  return sum.value() / double(grades.size()) / double(grades.size());
}

template <DifferentiableModel Model, MarginLoss Loss, class Scalar = typename Model::Scalar>
Fit<Model> fit_graded_pairs(std::string_view function, const RowsRef<typename Model::Scalar>& rows,
                            const std::vector<double>& grades, const std::vector<double>& weights, Model start,
                            const Loss& loss, const TrainOptions& options) {
  check_length(function, "grades", std::ssize(grades), "rows", rows.rows());
  check_scores(function, "grades", grades);
  const double ordered = ordered_pair_share(grades, with_mean_one(function, weights));
  if (ordered == 0)
    reject(function, "all rows of weight above 0 have one grade", cure("pass rows of two grades or more"));
  const bool drawn = options.batch_size != 0 && options.optimiser != Optimiser::lbfgs;
  if (drawn) check_at_least(function, "batch_size", options.batch_size, 2);
  const auto mean_loss = [&](const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) {
    if (batch.scores.cols() != 1)
      reject(function, "the model has ", batch.scores.cols(), " outputs", cure("pass a model with one"));
    const Index count = batch.scores.rows();
    // Fixed in advance: dividing by the batch's own weight of pairs would bias the gradient.
    const double unit = 1 / (ordered * double(count) * double(count - Index(drawn)));
    std::vector<Index> order = all_rows(count);
    const auto grade = [&](Index i) { return grades[batch.rows[i]]; };
    std::ranges::sort(order, {}, [&](Index i) { return std::pair(grade(i), i); });
    CompensatedSum sum;
    for (const Index high : order)
      for (const Index low : order) {
        if (grade(low) >= grade(high)) break;
        const double share = unit * batch.weights[high] * batch.weights[low];
        const LossAndSlope own = loss(double(batch.scores(high, 0)) - double(batch.scores(low, 0)));
        sum += share * own.value;
        gradient.scores(high, 0) += Scalar(share * own.slope);
        gradient.scores(low, 0) -= Scalar(share * own.slope);
      }
    return sum.value();
  };
  return fit_batches(function, rows, {.weights = weights}, std::move(start), refer_to_loss<Scalar>(mean_loss), {},
                     options);
}

}  // namespace detail

/// Trains the scoring function `start` to rank rows of higher grade first; two grades make bipartite ranking. It
/// minimises the weighted mean of loss(s(higher) - s(lower)) over the pairs of unequal grades, where a pair weighs the
/// product of its rows' weights. A step takes all such pairs of its batch, so its time is quadratic in that.
template <RealMatrix Matrix, NumberRange G, NumberRange W, DifferentiableModel Model, MarginLoss Loss>
[[nodiscard]] Fit<Model> fit_weighted_pairs(const Matrix& rows, const G& grades, const W& weights, Model start,
                                            const Loss& loss, const TrainOptions& options = {}) {
  constexpr std::string_view kName = "fit_weighted_pairs";
  return detail::fit_graded_pairs(kName, rows.matrix().template cast<typename Model::Scalar>(),
                                  detail::as_doubles(grades), detail::given_weights(kName, weights, rows.rows()),
                                  std::move(start), loss, options);
}

}  // namespace pairrank
