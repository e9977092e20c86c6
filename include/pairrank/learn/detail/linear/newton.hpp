#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <Eigen/Cholesky>

#include <pairrank/core/types.hpp>
#include <pairrank/learn/binary_learner.hpp>
#include <pairrank/learn/detail/linear/linear_problem.hpp>
#include <pairrank/learn/detail/linear/prefetch_row.hpp>
#include <pairrank/learn/detail/optimise/lbfgs.hpp>

namespace pairrank::detail {

/// The inverse of an estimate of a Hessian, which BFGS corrects by the steps taken since it was made.
template <Real Scalar>
class InverseHessian {
 public:
  /// Reads the lower triangle. Damps it by as little as lets it be factored, so that collinear features do no harm.
  void reset(Eigen::MatrixXd hessian) {
    corrections_.clear();
    for (double& entry : hessian.diagonal()) entry = entry > 0 ? entry : 1;
    const double least = std::max<double>(std::numeric_limits<Scalar>::epsilon(), kLeastDamping);
    for (double damping = least; damping < kMostDamping; damping *= kDampingGrowth) {
      hessian.diagonal() *= 1 + damping;
      if (factor_.compute(hessian).info() == Eigen::Success) return;
    }
  }

  void correct(Eigen::VectorXd step, Eigen::VectorXd gradient_change) {
    corrections_.remember(std::move(step), std::move(gradient_change));
  }

  [[nodiscard]] Eigen::VectorXd times(Eigen::VectorXd gradient) const {
    return corrections_.times(std::move(gradient), [&](Eigen::VectorXd& vector) {
      if (factor_.info() == Eigen::Success) factor_.solveInPlace(vector);
    });
  }

 private:
  // Shares of the diagonal: from just above its rounding, in about ten tries, to where nothing else is left.
  static constexpr double kLeastDamping = 1e-13;
  static constexpr double kMostDamping = 1e3;
  static constexpr double kDampingGrowth = 30;
  using Square = std::conditional_t<Real<Scalar>, Eigen::MatrixXd, void>;  // dependent, so compiled only when used

  Eigen::LLT<Square> factor_;
  BfgsMemory<double> corrections_;
};

/// Newton's method for a linear score under a convex loss. A Hessian comes from a sample of the rows, drawn in
/// proportion to their curvature. One that costs more than a step is kept while the curvatures hold still and the steps
/// gain fast. Where they do not, the sample grows until the Hessian is exact.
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
    double sample = loss_.kind == ScalarLoss::Kind::squared ? kInfinity : first_sample();
    Fit<LinearMap> fit{.model = {}, .status = FitStatus::step_limit, .history = {{0, value}}};
    InverseHessian<Scalar> inverse;
    Eigen::VectorXd last_step;
    Eigen::VectorXd last_gradient;
    double last_gain = kInfinity;
    bool renew = true;
    const double negligible_slope = std::max(kEpsilon, kNegligibleShare * std::sqrt(settings.tolerance));
    while (fit.step < settings.steps && fit.status == FitStatus::step_limit) {
      const Eigen::VectorXd gradient = this->gradient(negligible_slope);
      renew = renew || curvatures_have_drifted();
      if (renew) {
        inverse.reset(hessian(sample));
        at_hessian_ = slopes_;
      } else {
        inverse.correct(last_step, gradient - last_gradient);
      }
      Move move{.direction = -inverse.times(gradient), .scores = {}};
      const double gain = -gradient.dot(move.direction);
      // A last step is worth its pass over the rows only from a new Hessian, where it squares the error.
      const bool worthwhile = gain > noise && (renew || gain > settings.tolerance * value);
      if (worthwhile) move.scores = scores_of(move.direction);
      const double length = worthwhile ? advance(move, gain, value) : 0;
      ++fit.step;
      fit.history.push_back({fit.step, value});
      if (length == 0 || gain <= settings.tolerance * value) {
        fit.status = FitStatus::converged;
      } else if (asks_to_stop(settings.progress, {"Newton steps", fit.step, settings.steps})) {
        fit.status = FitStatus::stopped;
      }
      const bool cheap = hessian_is_cheap(sample);
      const bool overshot = length < kShortStep;
      const bool old_hessian_is_slow = !renew && gain > kSlowGain * last_gain;
      renew = cheap || overshot || old_hessian_is_slow;
      // The sample doubles with each new Hessian, and doubles again if it misled the step and costs little.
      if (renew) sample *= 2;
      if (overshot && cheap) sample *= 2;
      last_step = length * move.direction;
      last_gradient = gradient;
      last_gain = gain;
    }
    fit.model = point_;
    return fit;
  }

 private:
  static constexpr double kEpsilon = std::numeric_limits<Scalar>::epsilon();
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();
  /// A step cut to under this share of Newton's shows that the Hessian was wrong.
  static constexpr double kShortStep = 0.5;
  /// A Hessian is kept only while each step leaves at most this share of the last one's gain.
  static constexpr double kSlowGain = 0.25;
  /// Of the error that the tolerance allows in the gradient, the share that may come from leaving rows out.
  static constexpr double kNegligibleShare = 0.1;
  /// Slopes and curvatures under this would make subnormal products in float, which are slow.
  static constexpr double kLeastNormal = 1e-25;

  /// A direction, and what a unit step along it adds to each score.
  struct Move {
    Eigen::VectorXd direction;
    Eigen::VectorXd scores;
  };

  /// Enough rows for a well-conditioned estimate of a matrix of this width.
  [[nodiscard]] double first_sample() const {
    constexpr double kRowsForEachColumn = 8;
    constexpr double kFewestRows = 256;
    return std::max(kRowsForEachColumn * double(width_), kFewestRows);
  }

  /// Whether a Hessian costs no more than the passes over all rows that a step makes anyway.
  [[nodiscard]] bool hessian_is_cheap(double sample) const {
    constexpr Index kNarrow = 32;
    constexpr double kPassesInStep = 8;
    return width_ <= kNarrow || sample * double(width_) <= kPassesInStep * double(rows_.rows());
  }

  [[nodiscard]] Eigen::VectorXd scores_of(const Eigen::VectorXd& point) const {
    const Eigen::VectorX<Scalar> coefficients = point.head(width_).template cast<Scalar>();
    const Eigen::VectorX<Scalar> products = rows_ * coefficients;
    return products.template cast<double>().array() + point[width_];
  }

  [[nodiscard]] bool curvatures_have_drifted() const {
    double change = 0;
    double total = 0;
    for (Index row = 0; row < rows_.rows(); ++row) {
      change += std::abs(slopes_[row].second - at_hessian_[row].second);
      total += slopes_[row].second;
    }
    return change > total / 2;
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
    constexpr int kTrials = 60;        // enough halvings to exhaust a double
    constexpr double kFlatness = 10;   // the slope must fall by this factor
    constexpr double kMostGrowth = 8;  // where the curvature vanishes, Newton's guess is far too long
    double low = 0;
    double high = kInfinity;
    double length = 1;
    for (int trial = 0; trial < kTrials; ++trial) {
      const LossSlopes slopes = slopes_along(move, length);
      if (std::abs(slopes.first) <= gain / kFlatness) {
        const double reached = value_along(move, length);
        if (slopes.first <= 0 || reached <= value + 4 * std::numeric_limits<double>::epsilon() * value) {
          point_ += length * move.direction;
          scores_ += length * move.scores;
          value = reached;
          return length;
        }
      }
      (slopes.first < 0 ? low : high) = length;
      const double next = std::min(length - slopes.first / slopes.second, kMostGrowth * length);
      length = next > low && next < high ? next : (low + std::min(high, kMostGrowth * length)) / 2;
    }
    return 0;
  }

  /// Leaves out the rows whose slope is under `negligible` times the mean: most, where the classes lie far apart.
  [[nodiscard]] Eigen::VectorXd gradient(double negligible) const {
    constexpr Index kRun = 128;  // rows summed in their own precision
    Eigen::VectorXd gradient = decay_ * point_;
    gradient[width_] = 0;
    for (const LossSlopes& slopes : slopes_) gradient[width_] += slopes.first;
    double total = 0;
    for (const LossSlopes& slopes : slopes_) total += std::abs(slopes.first);
    const double least = std::max(negligible * total / double(rows_.rows()), kLeastNormal);
    std::vector<Index> counted(rows_.rows());
    Index count = 0;
    for (Index row = 0; row < rows_.rows(); ++row) {
      counted[count] = row;
      count += Index(std::abs(slopes_[row].first) > least);
    }
    const auto term = [&](Index k) { return Scalar(slopes_[counted[k]].first) * rows_.row(counted[k]); };
    Eigen::RowVectorX<Scalar> sum(width_);
    for (Index k = 0; k < count;) {
      const Index end = std::min(k + kRun, count);
      sum.setZero();
      for (; k + 4 <= end; k += 4) {
        for (Index soon = k + 8; soon < std::min(k + 12, count); ++soon) prefetch_row(rows_, counted[soon]);
        sum += (term(k) + term(k + 1)) + (term(k + 2) + term(k + 3));
      }
      for (; k < end; ++k) sum += term(k);
      gradient.head(width_) += sum.transpose().template cast<double>();
    }
    return gradient;
  }

  /// The lower triangle, from at most about `sample` rows: those of high curvature, and evenly spaced others.
  [[nodiscard]] Eigen::MatrixXd hessian(double sample) const {
    constexpr Index kBlockRows = 256;
    constexpr Index kPanel = 32;
    constexpr Index kRun = 8;  // blocks summed in their own precision
    const Index size = width_ + 1;
    double total = 0;
    for (const LossSlopes& slopes : slopes_) total += slopes.second;
    const double quantum = std::max(total / sample, kLeastNormal);
    RowMatrix<Scalar> block(std::min(kBlockRows, rows_.rows()), size);
    RowMatrix<Scalar> part(size, size);
    Eigen::MatrixXd sum = Eigen::MatrixXd::Zero(size, size);
    part.setZero();
    Index filled = 0;
    Index blocks = 0;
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
                 part.block(0, begin, begin + count, count), blocks % kRun == 0 ? Into::overwrite : Into::add);
      }
      if (++blocks % kRun == 0 || row + 1 == rows_.rows()) sum += part.transpose().template cast<double>();
      filled = 0;
    }
    sum.diagonal().head(width_).array() += decay_;
    return sum;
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
  std::vector<LossSlopes> at_hessian_;
};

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
