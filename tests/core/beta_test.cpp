#include <cmath>
#include <numbers>

#include <pairrank/core/detail/beta.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("beta_cdf: closed forms, and a binomial tail") {
  const double x = GENERATE(1e-12, 0.01, 0.3, 0.97);
  CHECK_THAT(detail::beta_cdf(x, 0.5, 0.5), WithinRel(2 / std::numbers::pi * std::asin(std::sqrt(x)), 1e-12));
  CHECK_THAT(detail::beta_cdf(x, 3.7, 1), WithinRel(std::pow(x, 3.7), 1e-12));
  CHECK_THAT(detail::beta_cdf(x, 1, 1e12), WithinRel(-std::expm1(1e12 * std::log1p(-x)), 1e-11));
  CHECK_THAT(detail::beta_cdf(x, 3, 2), WithinRel(4 * x * x * x * (1 - x) + x * x * x * x, 1e-12));
}

TEST_CASE("beta_quantile inverts beta_cdf, from tiny shapes to huge ones") {
  const double probability = GENERATE(1e-6, 0.025, 0.5, 0.975);
  const double a = GENERATE(0.05, 1.0, 40.5, 1e6);
  const double b = GENERATE(2.5, 1e4, 1e13);
  CAPTURE(probability, a, b);
  CHECK_THAT(detail::beta_cdf(detail::beta_quantile(probability, a, b), a, b), WithinRel(probability, 1e-8));
}

TEST_CASE("student_quantile: closed forms, and the normal limit") {
  const double p = GENERATE(0.001, 0.4, 0.975);
  CHECK_THAT(detail::student_quantile(p, 1), WithinRel(std::tan(std::numbers::pi * (p - 0.5)), 1e-10));
  CHECK_THAT(detail::student_quantile(p, 2), WithinRel((2 * p - 1) / std::sqrt(2 * p * (1 - p)), 1e-10));
  CHECK_THAT(detail::student_quantile(p, 1e10), WithinRel(normal_quantile(p), 1e-8));
  CHECK(detail::student_quantile(0.5, 3) == 0);
  CHECK_THROWS_WITH(detail::student_quantile(p, 0), says("`degrees_of_freedom` is 0"));
}

}  // namespace pairrank::testing
