#include <cmath>
#include <vector>

#include <pairrank/learn/check_gradient.hpp>
#include <pairrank/metric/fit_mmc.hpp>

#include "support/catch.hpp"
#include "support/noisy_identities.hpp"

namespace pairrank::testing {
namespace {

/// The objective and the constraint for the map L, with their derivatives with respect to A = L L'.
struct MmcByDefinition {
  double distance = 0;
  double square = 0;
  Eigen::MatrixXd distance_slope;
  Eigen::MatrixXd square_slope;

  MmcByDefinition(const NoisyIdentities& data, const EmbeddingSimilarity<Network<double>>& model)
      : distance_slope(Eigen::MatrixXd::Zero(data.rows.cols(), data.rows.cols())), square_slope(distance_slope) {
    const RowMatrix<double> points = model.embed(data.rows);
    const detail::PairCounts counts(detail::RowsByClass::of(data.identities));
    for (Index i = 0; i < points.rows(); ++i)
      for (Index j = 0; j < i; ++j) {
        const double length = (points.row(i) - points.row(j)).norm();
        const Eigen::VectorXd step = data.rows.row(i) - data.rows.row(j);
        if (data.identities[i] == data.identities[j]) {
          square += length * length / counts.genuine;
          square_slope += step * step.transpose() / counts.genuine;
        } else {
          distance += length / counts.impostor;
          distance_slope += step * step.transpose() / (2 * length * counts.impostor);
        }
      }
  }
};

}  // namespace

TEST_CASE("the mean impostor distance has the gradient that finite differences give") {
  auto data = noisy_identities(270, 5, 2, 1, 1);  // more rows than one block
  const std::vector<RowPair> pairs = ImpostorPairSampler(data.identities).draw(500, 0);
  const auto count = double(ImpostorPairSampler(data.identities).size());
  const bool listed = GENERATE(false, true);
  detail::ThreadTeam team("test", 1);
  RowMatrix<double> slopes;
  const auto mean = [&] {
    slopes.setZero(270, 2);
    return listed ? detail::mean_listed_distance(data.rows, pairs, slopes)
                  : detail::mean_impostor_distance(data.rows, data.identities, count, slopes, team);
  };
  mean();
  CHECK(check_gradient(data.rows, RowMatrix<double>(slopes), mean, {.step = 1e-5}).error < 1e-5);
}

TEST_CASE("MMC on all pairs meets the optimality conditions of the convex problem") {
  auto data = noisy_identities(103, 8, 6, 3, 2);
  data.rows.col(0) = 100 * data.rows.col(0).array() + 1e4;
  const auto fit = fit_mmc(data.rows, data.identities, {.impostors = MmcImpostors::all, .tolerance = 1e-7});
  const MmcByDefinition at(data, fit.model);
  CHECK(fit.status == FitStatus::converged);
  CHECK_THAT(at.square, WithinAbs(1, 1e-9));
  CHECK_THAT(at.distance, WithinRel(-fit.history.back().loss, 1e-9));
  // By homogeneity the multiplier is half the objective. No direction may then gain more than it costs.
  const Eigen::MatrixXd gain = at.distance_slope - at.distance / 2 * (1 + 1e-5) * at.square_slope;
  CHECK(Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(gain).eigenvalues().maxCoeff() < 0);
}

TEST_CASE("MMC on a sample of the impostors comes near MMC on all, whatever the threads") {
  const auto data = noisy_identities(400, 8, 6, 3, 3);
  const auto fitted = [&](MmcImpostors impostors, Index draws, int threads) {
    return MmcByDefinition(
        data, fit_mmc(data.rows, data.identities, {.impostors = impostors, .draws = draws, .threads = threads}).model);
  };
  const double best = fitted(MmcImpostors::all, 0, 1).distance;
  CHECK(fitted(MmcImpostors::all, 0, 3).distance == best);
  for (const auto& sampled : {fitted(MmcImpostors::pairs, 2000, 2), fitted(MmcImpostors::tuples, 60, 2)}) {
    CHECK_THAT(sampled.square, WithinAbs(1, 1e-9));
    CHECK(sampled.distance < best);
    CHECK(sampled.distance > 0.99 * best);
  }
}

TEST_CASE("MMC's tuples use the rows of an identity equally often") {
  const std::vector codes{0, 1, 2, 0, 1, 2, 1, 2, 2};
  std::vector<int> uses(codes.size());
  for (const RowPair pair :
       detail::mmc_sample(detail::RowsByClass::of(codes), codes, {.impostors = MmcImpostors::tuples, .draws = 12})) {
    CHECK(codes[pair.first] != codes[pair.second]);
    ++uses[pair.first];
    ++uses[pair.second];
  }
  CHECK(uses == std::vector{12, 8, 6, 12, 8, 6, 8, 6, 6});
}

TEST_CASE("MMC ignores a constant feature, and asks for a ridge where it is unbounded") {
  auto data = noisy_identities(60, 10, 4, 1, 4);
  data.rows.col(3).setConstant(5);
  CHECK(fit_mmc(data.rows, data.identities).model.embed(data.rows).cols() == 3);
  const auto wide = noisy_identities(30, 10, 50, 1, 5);
  CHECK_THROWS_WITH(fit_mmc(wide.rows, wide.identities), says("in 9 of 29 directions"));
  const auto fit = fit_mmc(wide.rows, wide.identities, {.impostors = MmcImpostors::all, .ridge = 0.1});
  const double variance = (wide.rows.rowwise() - wide.rows.colwise().mean()).squaredNorm() / (29 * 50);
  CHECK_THAT(MmcByDefinition(wide, fit.model).square + 0.1 * variance * fit.model.model().parameters().squaredNorm(),
             WithinAbs(1, 1e-9));
}

}  // namespace pairrank::testing
