// Fits a line to y = x^2 where x will be about 1, from a sample in which it is about 0. The best line there is 2 x.

#include <cmath>
#include <exception>
#include <iostream>
#include <span>
#include <vector>

#include <pairrank/learn/network.hpp>
#include <pairrank/weighting/fit_weighted.hpp>

int main() try {
  using namespace pairrank;
  RowMatrix<double> rows(50000, 1);
  RandomStream random(0);
  for (double& x : rows.col(0)) x = random.normal();

  // The density of N(1, 1) over that of N(0, 1), up to a factor.
  const std::vector<double> weights = importance_weights(rows, [](Row<double> x) { return std::exp(x[0]); });
  const auto squared_error = [&](Index row, std::span<const double> outputs, std::span<double> slopes) {
    slopes[0] = outputs[0] - rows(row, 0) * rows(row, 0);
    return slopes[0] * slopes[0] / 2;
  };
  const Network<double> line({.inputs = 1});
  const auto fit = fit_weighted(rows, weights, line, squared_error, {.optimiser = Optimiser::lbfgs});

  const double slope = fit.model.weights(0)(0, 0);
  std::cout << rows.rows() << " rows count as " << effective_sample_size(weights) << ", and give slope " << slope
            << '\n';
  return std::abs(slope - 2) < 0.5 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
