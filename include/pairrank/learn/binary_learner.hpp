#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/fit.hpp>
#include <pairrank/learn/model.hpp>
#include <pairrank/pairs/detail/callables.hpp>

namespace pairrank {

/// What a binary learner is given, valid during the call only. The rows are finite, the weights are finite and at
/// least 0, and each class has a row of weight above 0.
template <Real Scalar>
struct BinarySample {
  const RowsRef<Scalar>& rows;
  std::span<const int> positive;  ///< 1 or 0 for each row.
  std::span<const double> weights;
  std::uint64_t seed = 0;       ///< For a learner that draws.
  ProgressCallback progress{};  ///< For a learner that takes long.
};

/// Gives a row a margin, which is above 0 for the positive class and larger when surer: a callable on a `Row`, or a
/// `DifferentiableModel` with one output. Laws: equal rows get equal margins, and concurrent calls are safe.
template <class C, class Scalar>
concept BinaryClassifier = std::copy_constructible<C> &&
                           requires(const std::conditional_t<DifferentiableModel<C>, detail::AnyScore, C>& classifier,
                                    const Row<Scalar>& row) {
                             { classifier(row) } -> std::convertible_to<double>;
                           };

namespace detail {

/// A learner's result as a `Fit`, whether or not it was one.
template <class Result>
auto as_fit(Result result) {
  if constexpr (requires { result.model, result.status; }) {
    return result;
  } else {
    return Fit<Result>{.model = std::move(result)};
  }
}

}  // namespace detail

/// The classifier that a learner makes from rows of this precision.
template <class L, class Scalar>
using ClassifierOf =
    decltype(detail::as_fit(std::declval<std::invoke_result_t<const L&, const BinarySample<Scalar>&>>()).model);

/// `learner(sample)` returns a `BinaryClassifier`, or a `Fit` of one. A lambda is enough.
/// Laws: a row of weight 2 counts as two rows of weight 1; the result depends on the sample alone and does not refer to
/// it; concurrent calls are safe. Optional: `learner.parameters(features)`, how many numbers a classifier holds.
/// Models: `StumpLearner`, `LogisticLearner`, `SvmLearner`, `MlpLearner`.
template <class L, class Scalar>
concept BinaryLearner = requires(const L& learner, const BinarySample<Scalar>& sample) { learner(sample); } &&
                        BinaryClassifier<ClassifierOf<L, Scalar>, Scalar>;

/// The options of every fit that takes a learner. The learner itself holds what is particular to it.
struct ClassifierOptions {
  std::uint64_t seed = 0;
  int threads = 0;                                    ///< For a fit of many classifiers; each takes one thread.
  std::int64_t memory_limit = std::int64_t(1) << 30;  ///< In bytes, of the model of many classifiers.
  ProgressCallback progress{};
};

namespace detail {

std::vector<double> as_doubles(const NumberRange auto& values) { return {std::begin(values), std::end(values)}; }

/// Checked weights, one for each of `count` rows.
std::vector<double> given_weights(std::string_view function, const NumberRange auto& weights, Index count) {
  check_length(function, "weights", std::ssize(weights), "rows", count);
  std::vector<double> all = weights_or_ones(function, as_doubles(weights), count);
  if (count > 0 && std::ranges::max(all) > 1e100)
    reject(function, option("weights"), " has a value above 1e100", cure("rescale them"));
  return all;
}

/// The same for a penalised fit, where a weight counts rows. Weights that average under 1, as shares that sum to 1 do,
/// are no such counts and would let the penalty outweigh the data, so they are scaled to average 1.
std::vector<double> weights_as_counts(std::string_view function, const NumberRange auto& weights, Index count) {
  std::vector<double> all = given_weights(function, weights, count);
  const auto counted = double(count - std::count(all.begin(), all.end(), 0.0));
  if (const double mean = std::accumulate(all.begin(), all.end(), 0.0) / counted; mean < 1)
    for (double& weight : all) weight /= mean;
  return all;
}

/// 1 for each entry above 0, else 0.
std::vector<int> as_flags(std::string_view function, std::string_view name, const NumberRange auto& values) {
  std::vector<int> flags;
  for (const double value : as_doubles(values)) {
    if (value != 1 && value != 0 && value != -1)
      reject(function, option(name), " is ", value, " ", at_row(std::ssize(flags)),
             cure("pass 1 for yes, 0 or -1 for no"));
    flags.push_back(int(value > 0));
  }
  return flags;
}

template <Real Scalar, BinaryClassifier<Scalar> C>
Eigen::VectorXd margins_of(std::string_view function, const RowsRef<Scalar>& rows, const C& classifier) {
  Eigen::VectorXd margins(rows.rows());
  if constexpr (DifferentiableModel<C>) {
    margins = item_scores(rows, classifier);
  } else {
    check_row_parameters<C, Row<Scalar>>();
    for (Index row = 0; row < rows.rows(); ++row) margins[row] = classifier(row_at(rows, row));
  }
  if (margins.hasNaN())
    reject(function, "a classifier gave a margin of NaN", cure("make it return a number for every row"));
  return margins;
}

}  // namespace detail

/// Checks the data and runs `learner` on it. `positive` is 1 or true for a positive row, and 0 or -1 for a negative.
/// @throws std::invalid_argument for a negative weight, a row that is not finite, or a class without weight.
template <RealMatrix Matrix, NumberRange P, NumberRange W, BinaryLearner<typename Matrix::Scalar> Learner>
[[nodiscard]] auto fit_binary(const Matrix& rows, const P& positive, const W& weights, const Learner& learner,
                              const ClassifierOptions& options = {}) {
  using Scalar = typename Matrix::Scalar;
  const RowsRef<Scalar> data(rows.matrix());
  detail::check_training_rows<Scalar>("fit_binary", "rows", data, 2);
  detail::check_length("fit_binary", "positive", std::ssize(positive), "rows", data.rows());
  const std::vector<int> flags = detail::as_flags("fit_binary", "positive", positive);
  const std::vector<double> all = detail::weights_as_counts("fit_binary", weights, data.rows());
  std::array<double, 2> totals{};
  for (Index row = 0; row < data.rows(); ++row) totals[flags[row]] += all[row];
  if (totals[0] == 0 || totals[1] == 0)
    reject("fit_binary", "no ", totals[0] == 0 ? "negative" : "positive", " row has a weight above 0",
           cure("pass rows of both classes"));
  return detail::as_fit(learner(BinarySample<Scalar>{data, flags, all, options.seed, options.progress}));
}

/// The same with every weight 1.
template <RealMatrix Matrix, NumberRange P, BinaryLearner<typename Matrix::Scalar> Learner>
[[nodiscard]] auto fit_binary(const Matrix& rows, const P& positive, const Learner& learner,
                              const ClassifierOptions& options = {}) {
  return fit_binary(rows, positive, std::vector(rows.rows(), 1.0), learner, options);
}

/// Each row's margin, ready for `roc_curve`. @throws std::invalid_argument for a row that is not finite.
template <RealMatrix Matrix, BinaryClassifier<typename Matrix::Scalar> Classifier>
[[nodiscard]] Eigen::VectorXd classifier_margins(const Matrix& rows, const Classifier& classifier) {
  using Scalar = typename Matrix::Scalar;
  const RowsRef<Scalar> data(rows.matrix());
  detail::check_finite<Scalar>("classifier_margins", "rows", data);
  return detail::margins_of<Scalar>("classifier_margins", data, classifier);
}

/// Maps a row x to coefficients . x + intercept. Models `BinaryClassifier`.
class LinearScore {
 public:
  /// @throws std::invalid_argument unless there is a coefficient and all is finite.
  LinearScore(Eigen::VectorXd coefficients, double intercept)
      : coefficients_(std::move(coefficients)), intercept_(intercept) {
    if (coefficients_.size() == 0 || !std::isfinite(intercept) || !detail::all_finite(coefficients_))
      reject("LinearScore", "there is no coefficient, or one is not finite", cure("pass finite numbers"));
  }

  [[nodiscard]] const Eigen::VectorXd& coefficients() const { return coefficients_; }
  [[nodiscard]] double intercept() const { return intercept_; }

  template <Real Scalar>
  [[nodiscard]] double operator()(const Row<Scalar>& row) const {
    detail::check_model_width("LinearScore", row.size(), coefficients_.size());
    return coefficients_.dot(row.template cast<double>()) + intercept_;
  }

 private:
  Eigen::VectorXd coefficients_;
  double intercept_;
};

}  // namespace pairrank
