#include <cmath>
#include <cstdint>
#include <vector>

#include <pairrank/proc/fit_bilinear.hpp>
#include <pairrank/ustat/risks.hpp>

#include "support/catch.hpp"
#include "support/noisy_identities.hpp"

namespace pairrank::testing {
namespace {

Eigen::MatrixXd random_symmetric(Index size, std::uint64_t seed) {
  const Eigen::MatrixXd square = normal_rows<double>(size, size, seed);
  return square + square.transpose();
}

/// The least over multipliers m >= 0 of |P - m N| + m * bound, which no feasible A can exceed, by ternary search.
double dual_value(const detail::BilinearProblem<double>& problem, double bound) {
  const auto dual = [&](double m) { return (problem.genuine - m * problem.impostor).norm() + m * bound; };
  double low = 0;
  double high = 1e4;
  for (int round = 0; round < 120; ++round) {
    const double third = (high - low) / 3;
    if (dual(low + third) <= dual(high - third)) {
      high -= third;
    } else {
      low += third;
    }
  }
  return dual(low);
}

detail::BilinearProblem<double> problem_by_definition(const NoisyIdentities& data) {
  const Index size = data.rows.cols();
  detail::BilinearProblem<double> sums{Eigen::MatrixXd::Zero(size, size), Eigen::MatrixXd::Zero(size, size)};
  double genuine = 0;
  const Index count = data.rows.rows();
  for (Index i = 0; i < count; ++i)
    for (Index j = 0; j < count; ++j) {
      if (i == j) continue;
      const bool same = data.identities[i] == data.identities[j];
      genuine += double(same);
      for (Index k = 0; k < size; ++k)
        (same ? sums.genuine : sums.impostor).row(k) += data.rows(i, k) * data.rows.row(j);
    }
  return {sums.genuine / genuine, sums.impostor / (double(count * (count - 1)) - genuine)};
}

}  // namespace

TEST_CASE("the bilinear closed form is feasible and leaves no duality gap, in every case") {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    RandomStream random(seed);
    const Index size = 1 + random.below(5);
    detail::BilinearProblem<double> problem{random_symmetric(size, 2 * seed), random_symmetric(size, 2 * seed + 1)};
    if (seed % 8 == 0) problem.genuine.setZero();
    if (seed % 8 == 1) problem.impostor.setZero();
    if (seed % 8 == 2) problem.genuine = random.normal() * problem.impostor;
    if (seed % 8 == 3) problem.genuine = problem.impostor + 1e-9 * problem.genuine;
    const double reach = problem.impostor.norm();
    const double bound = (2.4 * random.uniform() - 1.2) * (reach > 0 ? reach : 1);
    const Eigen::MatrixXd solution = problem.constrained(bound);
    CAPTURE(seed, bound, reach);
    CHECK(solution.norm() <= 1 + 1e-12);
    if (bound < -reach) {
      CHECK_THAT(detail::frobenius(problem.impostor, solution), WithinAbs(-reach, 1e-12));
    } else {
      CHECK(detail::frobenius(problem.impostor, solution) <= bound + 1e-12);
      CHECK_THAT(detail::frobenius(problem.genuine, solution), WithinAbs(dual_value(problem, bound), 1e-9));
    }
  }
}

TEST_CASE("fit_bilinear solves the problem of the pairs themselves, with more columns than rows too") {
  const Index columns = GENERATE(5, 60);
  auto data = noisy_identities(41, 6, columns, 0.5, 1);
  data.rows.col(columns - 1).setConstant(2);
  data.rows.rowwise().normalize();
  const detail::BilinearProblem<double> problem = problem_by_definition(data);
  const auto fit = fit_bilinear(data.rows, data.identities, {.level = 0.45, .allowance = 0.04});
  const SimilarityRisks means = similarity_risks(data.rows, data.identities, fit.model);
  CHECK(fit.status == FitStatus::converged);
  CHECK_THAT((1 + means.impostor.value) / 2, WithinAbs(0.49, 1e-10));
  CHECK_THAT(means.genuine.value, WithinAbs(dual_value(problem, -0.02), 1e-9));
  CHECK_THAT(fit.genuine_risk, WithinAbs((1 + means.genuine.value) / 2, 1e-10));

  const auto penalised = fit_bilinear(data.rows, data.identities, {.multiplier = 3});
  const SimilarityRisks traded = similarity_risks(data.rows, data.identities, penalised.model);
  CHECK_THAT(traded.genuine.value - 3 * traded.impostor.value,
             WithinAbs((problem.genuine - 3 * problem.impostor).norm(), 1e-10));

  const auto refused = fit_bilinear(data.rows, data.identities, {.level = 0.01});
  CHECK(refused.status == FitStatus::infeasible);
  CHECK_THAT(refused.smallest_level, WithinAbs((1 - problem.impostor.norm()) / 2, 1e-12));
  CHECK(fit_bilinear(data.rows, data.identities, {.level = refused.smallest_level + 1e-9}).status ==
        FitStatus::converged);
}

TEST_CASE("fit_bilinear names what is wrong with its arguments") {
  const auto data = noisy_identities(10, 5, 2, 1, 2);
  CHECK_THROWS_WITH(fit_bilinear(data.rows, data.identities, {.level = 2}), says("`level` is 2"));
  CHECK_THROWS_WITH(fit_bilinear(data.rows, data.identities, {.multiplier = -1}), says("`multiplier` is -1"));
  CHECK_THROWS_WITH(fit_bilinear(data.rows, std::vector(10, 1)), says("have one identity"));
}

}  // namespace pairrank::testing
