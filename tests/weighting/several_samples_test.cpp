#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/weighting/several_samples.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

struct BiasedSample {
  Index rows;
  std::function<double(RandomStream&)> draw;
  std::function<double(double)> bias;
};

/// Of the standard normal population, tilted so that its mean is `mean`.
BiasedSample shifted_sample(Index rows, double mean, double factor = 1) {
  return {rows, [=](RandomStream& random) { return mean + random.normal(); },
          [=](double x) { return factor * std::exp(mean * x); }};
}

/// Of a uniform population, seen only from `low` to `high`.
BiasedSample window_sample(Index rows, double low, double high) {
  return {rows, [=](RandomStream& random) { return low + (high - low) * random.uniform(); },
          [=](double x) { return double(x >= low && x < high); }};
}

struct PooledDraws {
  std::vector<double> values;
  std::vector<int> samples;
  RowMatrix<double> biases;

  explicit PooledDraws(const std::vector<BiasedSample>& sources) {
    RandomStream random(1);
    for (int k = 0; k < std::ssize(sources); ++k)
      for (Index row = 0; row < sources[k].rows; ++row) {
        values.push_back(sources[k].draw(random));
        samples.push_back(k);
      }
    biases.resize(std::ssize(values), std::ssize(sources));
    for (Index row = 0; row < biases.rows(); ++row)
      for (Index k = 0; k < biases.cols(); ++k) biases(row, k) = sources[k].bias(values[row]);
  }

  [[nodiscard]] std::vector<double> weights() const { return debiasing_weights(samples, biases); }

  /// Of predicting 0, under the squared loss.
  [[nodiscard]] double risk(const std::vector<double>& row_weights) const {
    double sum = 0;
    for (Index row = 0; row < biases.rows(); ++row) sum += row_weights[row] * values[row] * values[row];
    return sum / double(biases.rows());
  }
  [[nodiscard]] double pooled_risk() const { return risk(std::vector<double>(values.size(), 1)); }
};

}  // namespace

TEST_CASE("several biased samples give the target's risk, which pooling them does not") {
  const PooledDraws tilted({shifted_sample(8000, -1.5), shifted_sample(4000, 1), shifted_sample(8000, 3)});
  CHECK_THAT(tilted.risk(tilted.weights()), WithinAbs(1, 0.03));
  CHECK(tilted.pooled_risk() > 5);
  // No one of these sees the whole population, and the first and the last meet only through the second.
  const PooledDraws windows(
      {window_sample(16'000, 0, 0.4), window_sample(6000, 0.3, 0.7), window_sample(2000, 0.6, 1)});
  CHECK_THAT(windows.risk(windows.weights()), WithinAbs(1. / 3, 0.015));
  CHECK(windows.pooled_risk() < 0.2);
}

TEST_CASE("the weights of several samples solve Vardi's equations, whatever the biases' factors") {
  const PooledDraws draws({shifted_sample(300, -1), shifted_sample(50, 0.5), shifted_sample(200, 2)});
  const std::vector<double> weights = draws.weights();
  const Eigen::Vector3d means = draws.biases.transpose() * Row<double>(weights.data(), 550) / 550;
  const Eigen::Vector3d shares = Eigen::Vector3d(300, 50, 200) / 550;
  const std::vector<double> rescaled =
      PooledDraws({shifted_sample(300, -1, 1e-200), shifted_sample(50, 0.5, 7), shifted_sample(200, 2, 1e200)})
          .weights();
  for (Index row = 0; row < 550; ++row) {
    CHECK_THAT(weights[row] * draws.biases.row(row).dot(shares.cwiseQuotient(means)), WithinAbs(1, 1e-6));
    CHECK_THAT(rescaled[row], WithinRel(weights[row], 1e-6));
  }
}

TEST_CASE("one biased sample weighs the inverse of its bias") {
  const auto weights = debiasing_weights(std::vector<std::string>(3, "web"), RowMatrix<float>{{1}, {2}, {4}});
  CHECK_THAT(weights[0], WithinRel(12. / 7, 1e-12));
  CHECK_THAT(weights[2], WithinRel(3. / 7, 1e-12));
}

TEST_CASE("a long chain of samples is tied together by its links") {
  std::vector<BiasedSample> chain;
  chain.reserve(12);
  for (int k = 0; k < 12; ++k) chain.push_back(shifted_sample(500, 1.5 * ((5 * k) % 12) - 8));
  const PooledDraws draws(chain);
  CHECK_THAT(draws.risk(draws.weights()), WithinAbs(1, 0.1));
}

TEST_CASE("samples that do not overlap are refused") {
  const auto refused = says("does not overlap sample 0");
  CHECK_THROWS_WITH(PooledDraws({window_sample(100, 0, 0.5), window_sample(100, 0.5, 1)}).weights(),
                    says("sample 1 does not overlap sample 0"));
  // The biases are above 0 everywhere, but no row lies between the two.
  CHECK_THROWS_WITH(PooledDraws({shifted_sample(1000, -5), shifted_sample(1000, 5)}).weights(), refused);
  // Each overlaps another, in two camps.
  CHECK_THROWS_WITH(PooledDraws({window_sample(100, 0, 0.3), window_sample(100, 0.5, 0.8), window_sample(100, 0.1, 0.4),
                                 window_sample(100, 0.6, 1)})
                        .weights(),
                    refused);
  // The wide one could have drawn the narrow one's rows, but drew none there, so they might weigh nothing.
  CHECK_THROWS_WITH(PooledDraws({window_sample(100, 0, 1), window_sample(100, 0, 1e-9)}).weights(), refused);
}

TEST_CASE("biases that cannot be right are refused") {
  const std::vector<std::string> samples{"web", "studio"};
  CHECK_THROWS_WITH(debiasing_weights(samples, RowMatrix<double>{{1, 0}, {1, 1}}),
                    says("sample 'web' has a bias of 0 at row 0"));
  CHECK_THROWS_WITH(debiasing_weights(samples, RowMatrix<double>{{1, 1}, {1, -2}}), says("is -2 at row 1"));
  CHECK_THROWS_WITH(debiasing_weights(samples, RowMatrix<double>{{1}, {1}}), says("1 columns for 2 samples"));
  CHECK_THROWS_WITH(debiasing_weights(samples, RowMatrix<double>{{1, 1}}), says("`samples` has 2 entries"));
}

}  // namespace pairrank::testing
