#include <cmath>
#include <stdexcept>

#include <pairrank/learn/check_gradient.hpp>
#include <pairrank/learn/network.hpp>

#include "support/catch.hpp"
#include "support/own_models.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {

TEST_CASE("check_gradient passes a right gradient, names a wrong entry, and puts the point back") {
  Eigen::MatrixXd point{{1, 2, 3}, {4e6, 5, 6}};  // stored by column
  const Eigen::MatrixXd before = point;
  const auto value = [&] { return point.array().log().sum(); };
  RowMatrix<double> gradient = point.cwiseInverse();
  CHECK(check_gradient(point, gradient, value).passed);
  gradient(0, 1) = 0.75;
  const GradientCheck check = check_gradient(point, gradient, value);
  CHECK((!check.passed && check.entry == 1 && check.given == 0.75));
  CHECK_THAT(check.estimated, WithinAbs(0.5, 1e-7));
  CHECK_THAT(check.error, WithinAbs(0.25, 1e-7));
  CHECK(check_gradient(point, gradient, value, {.tolerance = 0.3}).passed);
  gradient(1, 2) = NAN;
  CHECK(check_gradient(point, gradient, value, {.tolerance = 0.3}).entry == 5);
  CHECK_THROWS_WITH(check_gradient(point, gradient, []() -> double { throw std::runtime_error("mine"); }), "mine");
  CHECK(point == before);
}

TEST_CASE("check_gradient refuses a check that would show nothing") {
  Eigen::Vector2d point(1, 2);
  const auto flat = [] { return 1.0; };
  CHECK_THROWS_WITH(check_gradient(point, Eigen::Vector2d(0, 0), flat), says("flat here"));
  CHECK_FALSE(check_gradient(point, Eigen::Vector2d(0, 1), flat).passed);
  CHECK_THROWS_WITH(check_gradient(point, point, [] { return HUGE_VAL; }), says("not finite"));
  CHECK_THROWS_WITH(check_gradient(point, Eigen::VectorXd::Ones(3), flat), says("is 3 by 1"));
  CHECK_THROWS_WITH(check_gradient(point, point, flat, {.step = 1e-20}), says("lost in rounding"));
}

TEST_CASE("check_gradient takes a model or a similarity, and finds one that overwrites the gradient") {
  struct Overwriting : SquaresScore {
    static void backward(const RowsRef<double>& rows, const Tape& tape, RowMatrix<double>& slopes,
                         Eigen::VectorXd& gradient) {
      gradient.setZero();
      SquaresScore::backward(rows, tape, slopes, gradient);
    }
  };
  struct Unscaled : WeightedGaps {
    static void add_gradient(const Row<double>& a, const Row<double>& b, double /*slope*/, Eigen::VectorXd& gradient) {
      WeightedGaps::add_gradient(a, b, 1, gradient);
    }
  };
  const RowMatrix<double> rows = normal_rows<double>(6, 3, 1);
  const Eigen::VectorXd weights = Eigen::Vector3d(1, -2, 0.5);
  CHECK(check_gradient(rows, SquaresScore{weights}).passed);
  CHECK_FALSE(check_gradient(rows, Overwriting{{weights}}).passed);
  CHECK(check_gradient(rows, WeightedGaps{weights}).passed);
  CHECK_FALSE(check_gradient(rows, Unscaled{{weights}}).passed);
  CHECK(check_gradient(rows, random_network<float>({.inputs = 3, .hidden = {4}, .outputs = 2})).passed);
}

}  // namespace pairrank::testing
