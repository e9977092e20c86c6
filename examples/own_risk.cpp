// Any risk that averages a loss over tuples can be minimised on workers. Here a metric is learned from triplets, and
// rows are clustered from pairs.

#include <cmath>
#include <iostream>
#include <tuple>

#include <pairrank/core/random.hpp>
#include <pairrank/learn/fit_u_statistic.hpp>

using Row = pairrank::Row<double>;

struct Weights {
  using Scalar = double;
  Eigen::VectorXd values;
  Eigen::VectorXd& parameters() { return values; }
};

int main() try {
  // Two classes differ in their first feature alone.
  pairrank::RandomStream random(1);
  pairrank::RowMatrix<double> rows = pairrank::RowMatrix<double>::NullaryExpr(400, 3, [&] { return random.normal(); });
  rows.col(0).head(200).array() += 2;
  rows.col(0).tail(200).array() -= 2;

  // The distance is the sum of (weight * difference)^2. The anchor should be nearer its mate than the other, by 1.
  const auto hinge = [](const Row& anchor, const Row& mate, const Row& other, const Weights& metric,
                        Eigen::VectorXd& gradient) {
    const auto excess = (anchor - mate).array().square() - (anchor - other).array().square();
    const double loss = 1 + (metric.values.array().square() * excess).sum();
    if (loss <= 0) return 0.0;
    gradient.array() += 2 * metric.values.array() * excess;
    return loss;
  };
  const auto either_anchor = [&](const Row& a, const Row& b, const Row& other, const Weights& metric,
                                 Eigen::VectorXd& gradient) {
    return hinge(a, b, other, metric, gradient) + hinge(b, a, other, metric, gradient);
  };
  const std::tuple samples{pairrank::with_degree<2>(rows.topRows(200)), pairrank::with_degree<1>(rows.bottomRows(200))};
  const auto metric = pairrank::fit_u_statistic(samples, Weights{Eigen::VectorXd::Ones(3)}, either_anchor,
                                                pairrank::LocalWorkers(8), {.steps = 300, .learning_rate = 1e-3});

  // A hyperplane splits the rows softly. A pair costs its squared distance, times the chance of sharing a side.
  const auto scatter = [](const Row& a, const Row& b, const Weights& plane, Eigen::VectorXd& gradient) {
    const double side_a = std::tanh(plane.values.dot(a));
    const double side_b = std::tanh(plane.values.dot(b));
    const double half_distance = (a - b).squaredNorm() / 2;
    gradient += half_distance * (side_b * (1 - side_a * side_a) * a + side_a * (1 - side_b * side_b) * b);
    return half_distance * (1 + side_a * side_b);
  };
  const auto split = pairrank::fit_u_statistic(std::tuple{pairrank::with_degree<2>(rows)},
                                               Weights{Eigen::VectorXd::Constant(3, 0.1)}, scatter, {.steps = 300});

  std::cout << "The metric weighs the features " << metric.model.values.transpose() << '\n'
            << "The clusters are split along " << split.model.values.normalized().transpose() << '\n';
  const auto favours_first = [](const Eigen::VectorXd& values) {
    return values[0] > 2 * values.tail(2).cwiseAbs().maxCoeff();
  };
  return favours_first(metric.model.values) && favours_first(split.model.values) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
