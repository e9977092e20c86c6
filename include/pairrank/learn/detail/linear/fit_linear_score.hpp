#pragma once

#include <concepts>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/learn/detail/linear/newton.hpp>
#include <pairrank/learn/linear_score.hpp>

namespace pairrank::detail {

/// 1 for a positive and -1 for a negative.
inline std::vector<double> signs_of(std::span<const int> positive) {
  std::vector<double> signs;
  signs.reserve(positive.size());
  for (const int flag : positive) signs.push_back(2 * flag - 1);
  return signs;
}

/// By Newton's method where factoring a Hessian is cheap beside a pass over the rows, else by L-BFGS.
template <class Centred>
Fit<LinearMap> solve_one_output(const Centred& data, std::span<const double> targets, std::span<const double> weights,
                                ScalarLoss loss, const LinearMap& start, const LinearSettings& settings) {
  using Scalar = typename Centred::Scalar;
  const WeightShares shares(weights);
  if constexpr (std::same_as<Centred, CentredRows<Scalar>>) {
    constexpr Index kAlwaysNewton = 32;
    constexpr Index kNeverNewton = 2048;
    const Index width = data.rows.cols();
    if (width <= kAlwaysNewton || (width < data.rows.rows() && width <= kNeverNewton))
      return NewtonSolver<Scalar>(data, targets, shares.each, loss, settings.l2 / shares.total).run(start, settings);
  }
  const auto mean_loss = [&](const RowMatrix<Scalar>& scores, RowMatrix<Scalar>& slopes) {
    CompensatedSum sum;
    for (Index row = 0; row < scores.rows(); ++row) {
      sum += shares.each[row] * loss.value(scores(row, 0), targets[row]);
      slopes(row, 0) += Scalar(shares.each[row] * loss.slopes(scores(row, 0), targets[row]).first);
    }
    return sum.value();
  };
  return solve_by_lbfgs<Scalar>(data, shares, mean_loss, start, settings);
}

template <class Centred>
Fit<LinearScore> as_linear_score(const Centred& data, Fit<LinearMap> fit) {
  return {LinearScore(fit.model.col(0).head(data.rows.cols()), data.intercept(fit.model, 0)), fit.status,
          std::move(fit.history), fit.step};
}

}  // namespace pairrank::detail
