#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/Cholesky>

#include <pairrank/learn/detail/linear_problem.hpp>
#include <pairrank/learn/detail/scalar_loss.hpp>

namespace pairrank::detail {

/// Newton's method for a linear score under a convex loss. Early Hessians come from a sample of the rows, drawn in
/// proportion to their curvature; the sample doubles at each step, so late ones are exact.
template <Real Scalar>
class NewtonSolver {
 public:
  /// The objective is the sum of share * loss + decay / 2 * |coefficients|^2.
  NewtonSolver(const CentredRows<Scalar>& data, std::span<const double> targets, std::span<const double> shares,
               ScalarLoss loss, double decay)
      : rows_(data.rows), width_(rows_.cols()), targets_(targets), shares_(shares), loss_(loss), decay_(decay) {}

  Fit<LinearMap> run(const LinearMap& start, const LinearSettings& settings) {
    point_ = start.col(0);
    scores_ = point_.isZero(0) ? Eigen::VectorXd(Eigen::VectorXd::Zero(rows_.rows())) : scores_of(point_);
    const Move none{Eigen::VectorXd::Zero(width_ + 1), Eigen::VectorXd::Zero(rows_.rows())};
    slopes_along(none, 0);
    double value = value_along(none, 0);
    const double noise = kEpsilon * kEpsilon * value;
    double sample = loss_.kind == ScalarLoss::Kind::squared ? kInfinity : std::max(4 * double(width_), 256.0);
    Fit<LinearMap> fit{.model = {}, .status = FitStatus::step_limit, .history = {{0, value}}};
    while (fit.step < settings.steps && fit.status == FitStatus::step_limit) {
      const Eigen::VectorXd gradient = this->gradient();
      Move move{.direction = -solve(hessian(sample), gradient), .scores = {}};
      move.scores = scores_of(move.direction);
      const double gain = -gradient.dot(move.direction);
      const double length = gain > noise ? advance(move, gain, value) : 0;
      fit.history.push_back({++fit.step, value});
      if (length == 0 || gain <= settings.tolerance * value) {
        fit.status = FitStatus::converged;
      } else if (asks_to_stop(settings.progress, {"Newton steps", fit.step, settings.steps})) {
        fit.status = FitStatus::stopped;
      }
      sample *= length < 0.5 ? 4 : 2;
    }
    fit.model = point_;
    return fit;
  }

 private:
  static constexpr double kEpsilon = std::numeric_limits<Scalar>::epsilon();
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  /// A direction, and what a unit step along it adds to each score.
  struct Move {
    Eigen::VectorXd direction;
    Eigen::VectorXd scores;
  };

  [[nodiscard]] Eigen::VectorXd scores_of(const Eigen::VectorXd& point) const {
    const Eigen::RowVectorX<Scalar> coefficients = point.head(width_).transpose().template cast<Scalar>();
    Eigen::VectorXd scores(rows_.rows());
    for (Index row = 0; row < rows_.rows(); ++row)
      scores[row] = double(rows_.row(row).dot(coefficients)) + point[width_];
    return scores;
  }

  [[nodiscard]] double value_along(const Move& move, double length) const {
    CompensatedSum sum;
    for (Index row = 0; row < rows_.rows(); ++row)
      sum += shares_[row] * loss_.value(scores_[row] + length * move.scores[row], targets_[row]);
    return sum.value() + decay_ / 2 * (point_ + length * move.direction).head(width_).squaredNorm();
  }

  /// The objective's derivatives along a move. Leaves each row's own in `slopes_`.
  LossSlopes slopes_along(const Move& move, double length) {
    const auto direction = move.direction.head(width_);
    LossSlopes sum{decay_ * direction.dot(point_.head(width_) + length * direction), decay_ * direction.squaredNorm()};
    slopes_.resize(rows_.rows());
    for (Index row = 0; row < rows_.rows(); ++row) {
      const double change = move.scores[row];
      const LossSlopes own = loss_.slopes(scores_[row] + length * change, targets_[row]);
      slopes_[row] = {shares_[row] * own.first, shares_[row] * own.second};
      sum.first += slopes_[row].first * change;
      sum.second += slopes_[row].second * change * change;
    }
    return sum;
  }

  /// Steps to near the least point of the line, which on almost separable data lies far beyond Newton's step.
  /// Returns the length, or 0 if rounding hides any lower point.
  double advance(const Move& move, double gain, double& value) {
    double low = 0;
    double high = kInfinity;
    double length = 1;
    for (int trial = 0; trial < 60; ++trial) {
      const LossSlopes slopes = slopes_along(move, length);
      if (std::abs(slopes.first) <= gain / 10) {
        const double reached = value_along(move, length);
        if (slopes.first <= 0 || reached <= value + 4 * std::numeric_limits<double>::epsilon() * value) {
          point_ += length * move.direction;
          scores_ += length * move.scores;
          value = reached;
          return length;
        }
      }
      (slopes.first < 0 ? low : high) = length;
      const double next = std::min(length - slopes.first / slopes.second, 8 * length);
      length = next > low && next < high ? next : (low + std::min(high, 8 * length)) / 2;
    }
    return 0;
  }

  [[nodiscard]] Eigen::VectorXd gradient() const {
    constexpr Index kRun = 128;  // rows summed in their own precision
    Eigen::VectorXd gradient = decay_ * point_;
    gradient[width_] = 0;
    Eigen::RowVectorX<Scalar> sum(width_);
    for (Index first = 0; first < rows_.rows(); first += kRun) {
      sum.setZero();
      for (Index row = first; row < std::min(first + kRun, rows_.rows()); ++row) {
        gradient[width_] += slopes_[row].first;
        // Far smaller slopes would be subnormal in float, which is slow.
        if (std::abs(slopes_[row].first) > 1e-25) sum += Scalar(slopes_[row].first) * rows_.row(row);
      }
      gradient.head(width_) += sum.transpose().template cast<double>();
    }
    return gradient;
  }

  /// The lower triangle, from at most about `sample` rows: those of high curvature, and evenly spaced others.
  [[nodiscard]] Eigen::MatrixXd hessian(double sample) const {
    constexpr Index kBlockRows = 256;
    constexpr Index kPanel = 64;
    const Index size = width_ + 1;
    double total = 0;
    for (const LossSlopes& slopes : slopes_) total += slopes.second;
    const double quantum = std::max(total / sample, 1e-25);
    RowMatrix<Scalar> block(std::min(kBlockRows, rows_.rows()), size);
    RowMatrix<Scalar> part(size, size);
    Eigen::MatrixXd sum = Eigen::MatrixXd::Zero(size, size);
    part.setZero();
    Index filled = 0;
    double carried = quantum / 2;
    for (Index row = 0; row < rows_.rows(); ++row) {
      const double curvature = slopes_[row].second;
      if (curvature < quantum) carried += curvature;
      if (curvature >= quantum || carried >= quantum) {
        if (curvature < quantum) carried -= quantum;
        const auto root = Scalar(std::sqrt(std::max(curvature, quantum)));
        block.row(filled).head(width_) = root * rows_.row(row);
        block(filled++, width_) = root;
      }
      if (filled < block.rows() && row + 1 < rows_.rows()) continue;
      for (Index begin = 0; begin < size; begin += kPanel) {
        const Index count = std::min(kPanel, size - begin);
        multiply(block.block(0, 0, filled, begin + count).transpose(), block.block(0, begin, filled, count),
                 part.block(0, begin, begin + count, count));
      }
      sum += part.transpose().template cast<double>();
      filled = 0;
    }
    sum.diagonal().head(width_).array() += decay_;
    return sum;
  }

  /// Damped by as little as lets it be factored, so that collinear features do no harm.
  static Eigen::VectorXd solve(Eigen::MatrixXd hessian, const Eigen::VectorXd& gradient) {
    for (double& entry : hessian.diagonal()) entry = entry > 0 ? entry : 1;
    using Square = std::conditional_t<Real<Scalar>, Eigen::MatrixXd, void>;  // dependent, so compiled only when used
    Eigen::LLT<Square> factor;
    for (double damping = std::max(kEpsilon, 1e-13); damping < 1e3; damping *= 30) {
      hessian.diagonal() *= 1 + damping;
      if (factor.compute(hessian).info() == Eigen::Success) return factor.solve(gradient);
    }
    return gradient;
  }

  const RowMatrix<Scalar>& rows_;
  Index width_;
  std::span<const double> targets_;
  std::span<const double> shares_;
  ScalarLoss loss_;
  double decay_;
  Eigen::VectorXd point_;
  Eigen::VectorXd scores_;
  std::vector<LossSlopes> slopes_;
};

}  // namespace pairrank::detail
