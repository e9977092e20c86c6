#pragma once
// Compares derivatives that you wrote with central differences.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <string_view>
#include <utility>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/model.hpp>

namespace pairrank {

/// A value left at 0 follows the precision of the point.
struct GradientCheckOptions {
  double step = 0;       ///< How far an entry moves, times its size if that is above 1: 1e-6, or 1e-3 in `float`.
  double tolerance = 0;  ///< The largest `error` that passes: 1e-5, or 1e-2 in `float`.
};

struct GradientCheck {
  bool passed = false;
  double error = 0;      ///< The largest gap between the two gradients, as a share of the largest entry of either.
  Index entry = 0;       ///< Where that gap is. A matrix's entries are counted row by row.
  double given = 0;      ///< Your derivative there.
  double estimated = 0;  ///< The central difference there.
};

namespace detail {

inline constexpr std::string_view kCheckGradient = "check_gradient";

/// `value` reads `entry`, which is put back even if it throws.
template <Real Scalar>
double central_difference(Scalar& entry, double step, const std::function<double()>& value) {
  const Scalar centre = entry;
  const auto value_at = [&](Scalar moved) {
    entry = moved;
    try {
      const double result = value();
      entry = centre;
      return result;
    } catch (...) {
      entry = centre;
      throw;
    }
  };
  const auto reach = Scalar(step * std::max(1.0, std::abs(double(centre))));
  const Scalar above = centre + reach;
  const Scalar below = centre - reach;
  if (above == below)
    reject(kCheckGradient, option("step"), " is ", step, ", which is lost in rounding", cure("pass a larger one"));
  const double rise = value_at(above) - value_at(below);
  return rise / (double(above) - double(below));
}

/// Random slopes, under which a wrong derivative of any one output shows in the sum.
template <Real Scalar>
RowMatrix<Scalar> random_slopes(Index rows, Index columns) {
  RandomStream random(0);
  RowMatrix<Scalar> slopes(rows, columns);
  for (Index k = 0; k < slopes.size(); ++k) slopes.data()[k] = Scalar(random.normal());
  return slopes;
}

}  // namespace detail

/// Checks that `gradient` is that of `value()` with respect to `point`, a vector or a matrix which `value` reads: a
/// model's `parameters()`, say, or a batch's scores. Each entry is moved up and down in turn, and put back. A kink
/// within a step of the point, as of a hinge, fails a right gradient; check at a random point.
/// @throws std::invalid_argument if the shapes differ, `value` is not finite, or both gradients are 0 throughout.
template <RealMatrix Point, RealMatrix Gradient>
[[nodiscard]] GradientCheck check_gradient(Point& point, const Gradient& gradient, const std::function<double()>& value,
                                           const GradientCheckOptions& options = {}) {
  using detail::kCheckGradient;
  constexpr bool kFloat = std::same_as<typename Point::Scalar, float>;
  constexpr GradientCheckOptions kUsual = kFloat ? GradientCheckOptions{1e-3, 1e-2} : GradientCheckOptions{1e-6, 1e-5};
  detail::check_zero_or_more(kCheckGradient, "step", options.step);
  detail::check_zero_or_more(kCheckGradient, "tolerance", options.tolerance);
  if (gradient.rows() != point.rows() || gradient.cols() != point.cols())
    reject(kCheckGradient, option("gradient"), " is ", gradient.rows(), " by ", gradient.cols(), " but ",
           option("point"), " is ", point.rows(), " by ", point.cols(), cure("give one derivative for each entry"));
  const double step = options.step > 0 ? options.step : kUsual.step;
  const RowMatrix<double> given = gradient.matrix().template cast<double>();  // a copy, since `value` may overwrite it

  GradientCheck check;
  double largest_gap = -1;
  double largest_entry = 0;
  for (Index entry = 0; entry < given.size(); ++entry) {
    const double derivative = given.data()[entry];
    const double estimate = detail::central_difference(point(entry / given.cols(), entry % given.cols()), step, value);
    if (!std::isfinite(estimate))
      reject(kCheckGradient, "the value is not finite when entry ", entry, " moves", cure("check at another point"));
    if (!std::isfinite(derivative)) return {false, HUGE_VAL, entry, derivative, estimate};
    largest_entry = std::max({largest_entry, std::abs(derivative), std::abs(estimate)});
    if (std::abs(derivative - estimate) <= largest_gap) continue;
    largest_gap = std::abs(derivative - estimate);
    check = {.entry = entry, .given = derivative, .estimated = estimate};
  }
  if (largest_entry == 0)
    reject(kCheckGradient, "the value is flat here, so nothing would be checked", cure("check at another point"));
  check.error = largest_gap / largest_entry;
  check.passed = check.error <= (options.tolerance > 0 ? options.tolerance : kUsual.tolerance);
  return check;
}

/// Checks a model's `backward` against its `forward` on a few rows. The entries are those of its parameters.
template <RealMatrix Matrix, DifferentiableModel Model>
[[nodiscard]] GradientCheck check_gradient(const Matrix& rows, Model model, const GradientCheckOptions& options = {}) {
  using Scalar = typename Model::Scalar;
  const RowsRef<Scalar> data(rows.matrix().template cast<Scalar>());
  detail::check_training_rows<Scalar>(detail::kCheckGradient, "rows", data, 1);
  typename Model::Tape tape{};
  const RowMatrix<Scalar> outputs = model.forward(data, tape);
  const RowMatrix<Scalar> slopes = detail::random_slopes<Scalar>(outputs.rows(), outputs.cols());
  RowMatrix<Scalar> overwritten = slopes;
  Eigen::VectorX<Scalar> gradient = Eigen::VectorX<Scalar>::Zero(model.parameters().size());
  // Two halves give the whole only if `backward` adds to the gradient, as it must.
  for (int half = 0; half < 2; ++half) {
    overwritten = slopes / 2;
    model.backward(data, std::as_const(tape), overwritten, gradient);
  }
  const auto value = [&] {
    const RowMatrix<Scalar> moved = model.forward(data, tape);
    return moved.template cast<double>().cwiseProduct(slopes.template cast<double>()).sum();
  };
  return check_gradient(model.parameters(), gradient, value, options);
}

/// Checks a similarity's `add_gradient` against its scores of all the pairs of a few rows.
template <RealMatrix Matrix, DifferentiableSimilarity S>
[[nodiscard]] GradientCheck check_gradient(const Matrix& rows, S similarity, const GradientCheckOptions& options = {}) {
  using Scalar = typename S::Scalar;
  const RowMatrix<Scalar> data = rows.matrix().template cast<Scalar>();
  detail::check_training_rows<Scalar>(detail::kCheckGradient, "rows", data, 2);
  const RowMatrix<Scalar> slopes = detail::random_slopes<Scalar>(data.rows(), data.rows());
  const auto for_each_pair = [&](const auto& visit) {
    for (Index first = 0; first < data.rows(); ++first)
      for (Index second = first + 1; second < data.rows(); ++second)
        visit(detail::row_at(data, first), detail::row_at(data, second), slopes(first, second));
  };
  Eigen::VectorX<Scalar> gradient = Eigen::VectorX<Scalar>::Zero(similarity.parameters().size());
  for_each_pair([&](const Row<Scalar>& a, const Row<Scalar>& b, Scalar slope) {
    similarity.add_gradient(a, b, slope, gradient);
  });
  const auto value = [&] {
    double sum = 0;
    for_each_pair([&](const Row<Scalar>& a, const Row<Scalar>& b, double slope) { sum += slope * similarity(a, b); });
    return sum;
  };
  return check_gradient(similarity.parameters(), gradient, value, options);
}

}  // namespace pairrank
