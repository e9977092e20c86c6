#pragma once

#include <cmath>
#include <iterator>
#include <string_view>
#include <vector>

#include <pairrank/learn/binary_learner.hpp>
#include <pairrank/learn/detail/linear/newton.hpp>
#include <pairrank/learn/standardise.hpp>

namespace pairrank {

struct LeastSquaresOptions {
  double l2 = 0;
  ProgressCallback progress{};
};

/// Minimises the sum of weight * (score - target)^2 + l2 * |coefficients|^2, with a free intercept, in double and in
/// O(n d^2) time. With collinear features, it gives one of the many optima. `classifier_margins` gives predictions.
/// @throws std::invalid_argument for a negative weight, or a row or a target that is not finite.
template <RealMatrix Matrix, NumberRange T, NumberRange W>
[[nodiscard]] Fit<LinearScore> fit_least_squares(const Matrix& rows, const T& targets, const W& weights,
                                                 const LeastSquaresOptions& options = {}) {
  constexpr std::string_view kName = "fit_least_squares";
  using Double = decltype(typename Matrix::Scalar() * 1.0);  // dependent, so the solver is compiled only when used
  const RowsRef<Double> given(rows.matrix().template cast<Double>());
  detail::check_training_rows<Double>(kName, "rows", given, 1);
  detail::check_length(kName, "targets", std::ssize(targets), "rows", given.rows());
  detail::check_zero_or_more(kName, "l2", options.l2);
  const std::vector<double> all = detail::weights_as_counts(kName, weights, given.rows());
  std::vector<double> values = detail::as_doubles(targets);
  const Eigen::Map<RowMatrix<double>> column(values.data(), given.rows(), 1);
  detail::check_finite<double>(kName, "targets", column);
  // The solvers' tolerances suit targets of unit size.
  const Standardiser scale = fit_standardiser(column, all).model;
  if (!std::isfinite(column.squaredNorm()))
    reject(kName, "the squares of ", option("targets"), " overflow", cure("scale them down"));
  for (double& value : values) value = (value - scale.mean()[0]) / scale.deviation()[0];
  const detail::CentredRows<Double> data(kName, given, all);
  auto fit = detail::solve_one_output(data, values, all, {detail::ScalarLoss::Kind::squared}, data.zero_map(1),
                                      {options.l2, 10000, 1e-16, options.progress});
  fit.model *= scale.deviation()[0];
  fit.model(given.cols(), 0) += scale.mean()[0];
  return detail::as_linear_score(data, {.model = fit.model, .status = fit.status});
}

/// The same with every weight 1.
template <RealMatrix Matrix, NumberRange T>
[[nodiscard]] Fit<LinearScore> fit_least_squares(const Matrix& rows, const T& targets,
                                                 const LeastSquaresOptions& options = {}) {
  return fit_least_squares(rows, targets, std::vector(rows.rows(), 1.0), options);
}

}  // namespace pairrank
