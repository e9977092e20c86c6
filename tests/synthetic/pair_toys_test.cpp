#include <array>

#include <pairrank/synthetic/noise_margin.hpp>
#include <pairrank/synthetic/sphere_caps.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("NoiseMargin's rates are those of its samples") {
  const synthetic::NoiseMargin law(GENERATE(0.1, 0.5, 0.9));
  CHECK_THAT(law.fpr(0.5), WithinAbs(0.26, 1e-12));
  CHECK_THAT(law.tpr(0.5), WithinAbs(0.74, 1e-12));
  const auto [rows, labels] = law.sample(200'000, 1);
  for (const double t : {0.2, 0.45, 0.7}) {
    std::array<double, 2> inside{};
    std::array<double, 2> pairs{};
    for (Index row = 0; row < rows.rows(); row += 2) {
      const int kind = int(labels[row] == labels[row + 1]);
      inside[kind] += double(synthetic::NoiseMargin::entry(rows(row, 0), rows(row + 1, 0)) <= t);
      pairs[kind] += 1;
    }
    CHECK_THAT(inside[0] / pairs[0], WithinAbs(law.fpr(t), 0.01));
    CHECK_THAT(inside[1] / pairs[1], WithinAbs(law.tpr(t), 0.01));
  }
}

TEST_CASE("SphereCaps' classes have the means that it states") {
  const auto [rows, labels] = synthetic::SphereCaps::sample(30'000, 2);
  Eigen::Matrix3d sums = Eigen::Matrix3d::Zero();
  for (Index row = 0; row < rows.rows(); ++row) sums.row(labels[row]) += rows.row(row);
  CHECK((sums / 10'000 - synthetic::SphereCaps::means()).cwiseAbs().maxCoeff() < 0.025);
}

}  // namespace pairrank::testing
