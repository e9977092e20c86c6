#pragma once
// What the linear learners share. Each minimises the sum of weight * loss over the rows + l2 / 2 * |coefficients|^2.

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/learn/minimise.hpp>
#include <pairrank/pairs/product.hpp>

namespace pairrank::detail {

/// The first two derivatives of a loss with respect to the score.
struct LossSlopes {
  double first = 0;
  double second = 0;
};

/// A convex loss of one score. The target is 1 or -1, or any number for `squared`.
struct ScalarLoss {
  enum class Kind { logistic, squared_hinge, rounded_hinge, squared };
  Kind kind = Kind::logistic;
  double rounding = 1;  ///< The hinge's corner is a parabola over this width.

  [[nodiscard]] double value(double score, double target) const {
    if (kind == Kind::squared) return (score - target) * (score - target) / 2;
    const double margin = score * target;
    if (kind == Kind::logistic) {
      const double odds = std::exp(-std::abs(margin));
      // As exact as log1p, and faster: the second term puts back what rounding took from the sum.
      const double sum = 1 + odds;
      return std::log(sum) + (odds - (sum - 1)) + std::max(-margin, 0.0);
    }
    const double shortfall = std::max(1 - margin, 0.0);
    if (kind == Kind::squared_hinge) return shortfall * shortfall;
    return shortfall < rounding ? shortfall * shortfall / (2 * rounding) : shortfall - rounding / 2;
  }

  [[nodiscard]] LossSlopes slopes(double score, double target) const {
    if (kind == Kind::squared) return {score - target, 1};
    const double margin = score * target;
    if (kind == Kind::logistic) {
      const double odds = std::exp(-std::abs(margin));
      const double likelier = 1 / (1 + odds);
      return {-target * (margin > 0 ? odds * likelier : likelier), odds * likelier * likelier};
    }
    const double shortfall = 1 - margin;
    if (shortfall <= 0) return {};
    if (kind == Kind::squared_hinge) return {-2 * target * shortfall, 2};
    return shortfall <= rounding ? LossSlopes{-target * shortfall / rounding, 1 / rounding} : LossSlopes{-target, 0};
  }
};

/// A column for each output: a coefficient for each centred feature, then the intercept.
using LinearMap = RowMatrix<double>;

/// Rows about their weighted mean, where the intercept hardly interacts with the coefficients.
template <Real Number>
struct CentredRows {
  using Scalar = Number;
  Eigen::RowVectorX<Scalar> centre;
  RowMatrix<Scalar> rows;

  CentredRows(std::string_view function, const RowsRef<Scalar>& data, std::span<const double> weights)
      : centre(data.row(std::ranges::max_element(weights) - weights.begin())), rows(data.rows(), data.cols()) {
    // Any point near the mean serves, so the rows' own precision will do. From a row, a constant column stays exact.
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    Eigen::RowVectorX<Scalar> shift = Eigen::RowVectorX<Scalar>::Zero(data.cols());
    for (Index row = 0; row < data.rows(); ++row) shift += Scalar(weights[row] / total) * (data.row(row) - centre);
    centre += shift;
    Scalar squares = 0;
    for (Index row = 0; row < data.rows(); ++row) {
      rows.row(row) = data.row(row) - centre;
      squares += rows.row(row).squaredNorm();
    }
    if (!std::isfinite(squares))
      reject(function, "the squares of ", option("rows"), " overflow", cure("scale the rows down"));
  }

  [[nodiscard]] LinearMap zero_map(Index outputs) const { return LinearMap::Zero(rows.cols() + 1, outputs); }

  [[nodiscard]] RowMatrix<Scalar> scores(const LinearMap& map) const {
    const RowMatrix<Scalar>& narrowed = map.template cast<Scalar>();
    RowMatrix<Scalar> result = product(rows, narrowed.topRows(rows.cols()));
    result.rowwise() += narrowed.row(rows.cols());
    return result;
  }

  /// The intercept of one output for rows that are not centred.
  [[nodiscard]] double intercept(const LinearMap& map, Index output) const {
    double value = map(rows.cols(), output);
    for (Index j = 0; j < rows.cols(); ++j) value -= double(centre[j]) * map(j, output);
    return value;
  }

  /// For each column of `slopes`, the sum of the rows times their slopes.
  [[nodiscard]] RowMatrix<Scalar> weighted_sums(const RowMatrix<Scalar>& slopes) const {
    return product(slopes.transpose(), rows);
  }

  /// Of each feature, with a share of the whole for each row.
  [[nodiscard]] Eigen::VectorXd mean_squares(std::span<const double> shares) const {
    Eigen::VectorXd squares = Eigen::VectorXd::Zero(rows.cols());
    for (Index row = 0; row < rows.rows(); ++row)
      squares += shares[row] * rows.row(row).transpose().template cast<double>().cwiseAbs2();
    return squares;
  }

  [[nodiscard]] double total_variance(std::span<const double> shares) const {
    double variance = 0;
    for (Index row = 0; row < rows.rows(); ++row) variance += shares[row] * double(rows.row(row).squaredNorm());
    return variance;
  }
};

/// The learners reach their rows only through this, so that sparse_learning.hpp can give them rows of another kind.
template <Real Scalar>
CentredRows<Scalar> centred(std::string_view function, const RowsRef<Scalar>& rows, std::span<const double> weights) {
  return {function, rows, weights};
}

/// Weights divided by their total.
struct WeightShares {
  double total;
  std::vector<double> each;

  explicit WeightShares(std::span<const double> weights)
      : total(std::accumulate(weights.begin(), weights.end(), 0.0)), each(weights.begin(), weights.end()) {
    for (double& share : each) share /= total;
  }
};

struct LinearSettings {
  double l2;
  Index steps;
  double tolerance;  ///< The share of the objective that may be left to gain.
  ProgressCallback progress;

  void check(std::string_view function) const {
    check_at_least(function, "steps", steps, 1);
    check_above_zero(function, "tolerance", tolerance);
  }
};

/// Returns the weighted mean loss of the scores, and adds its gradient to `slopes`.
template <Real Scalar>
using ScoresLoss = std::function<double(const RowMatrix<Scalar>& scores, RowMatrix<Scalar>& slopes)>;

/// For each row of a map, a step that changes the objective by about 1.
template <class Centred>
Eigen::VectorXd natural_steps(const Centred& data, std::span<const double> shares, double decay) {
  constexpr double kTypicalCurvature = 0.05;
  const auto& rows = data.rows;
  const Index width = rows.cols();
  Eigen::VectorXd squares = Eigen::VectorXd::Zero(width + 1);
  squares.head(width) = data.mean_squares(shares);
  // Unequal steps would leave the span of the rows, which holds the optimum and is small when they are few.
  if (rows.rows() <= width) squares.head(width).setConstant(squares.sum() / double(rows.rows()));
  squares[width] = 1;
  for (double& entry : squares) entry = entry > 0 ? 1 / std::sqrt(kTypicalCurvature * entry + decay) : 0;
  return squares;
}

/// Solves by the training loop's quasi-Newton method.
template <Real Scalar, class Centred>
Fit<LinearMap> solve_by_lbfgs(const Centred& data, const WeightShares& shares, const ScoresLoss<Scalar>& loss,
                              const LinearMap& start, const LinearSettings& settings) {
  const Index width = data.rows.cols();
  const double decay = settings.l2 / shares.total;
  const Eigen::VectorXd units = natural_steps(data, shares.each, decay);
  const auto map_at = [&](const PlainParameters& moves) {
    LinearMap map = start;
    for (Index i = 0; i < map.size(); ++i) map.data()[i] += units[i / map.cols()] * moves.values[i];
    return map;
  };
  RowMatrix<Scalar> slopes;
  const auto objective = [&](const PlainParameters& moves, Index, Eigen::VectorXd& gradient) {
    const LinearMap map = map_at(moves);
    slopes.setZero(data.rows.rows(), map.cols());
    const double value = loss(data.scores(map), slopes);
    const auto sums = data.weighted_sums(slopes);
    for (Index output = 0; output < map.cols(); ++output) {
      for (Index j = 0; j < width; ++j)
        gradient[j * map.cols() + output] = units[j] * (double(sums(output, j)) + decay * map(j, output));
      gradient[width * map.cols() + output] = units[width] * slopes.col(output).template cast<double>().sum();
    }
    return value + decay / 2 * map.topRows(width).squaredNorm();
  };
  // In these units, what is left to gain is about the squared norm of the gradient.
  Fit<PlainParameters> fit = fit_objective(PlainParameters{Eigen::VectorXd::Zero(start.size())}, objective,
                                           {.optimiser = Optimiser::lbfgs,
                                            .steps = settings.steps,
                                            .check_every = 10,
                                            .tolerance = std::sqrt(settings.tolerance) / 10,
                                            .memory = 20,
                                            .progress = settings.progress});
  return {map_at(fit.model), fit.status, std::move(fit.history), fit.step};
}

}  // namespace pairrank::detail
