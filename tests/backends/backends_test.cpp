// Each back end against its formula, written out with Eigen's plain algebra.

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include <Eigen/Dense>

#include <pairrank/backends/counted_plda.hpp>
#include <pairrank/backends/fit_lda.hpp>
#include <pairrank/backends/fit_score_norm.hpp>
#include <pairrank/backends/fit_whitening.hpp>
#include <pairrank/pairs/scores.hpp>

#include "support/catch.hpp"
#include "support/noisy_identities.hpp"

namespace pairrank::testing {
namespace {

using Eigen::MatrixXd;
using Eigen::RowVectorXd;

constexpr Index kPeople = 12;

/// Identities of two sizes, away from the origin.
NoisyIdentities offset_people(Index columns) {
  NoisyIdentities data = noisy_identities(54, kPeople, columns, 0.7, 1);
  data.rows.array() += 1;
  return data;
}

MatrixXd cosines_of(const MatrixXd& left, const MatrixXd& right) {
  return left.rowwise().normalized() * right.rowwise().normalized().transpose();
}

struct ClassMoments {
  MatrixXd means;
  Eigen::VectorXd counts = Eigen::VectorXd::Zero(kPeople);
  MatrixXd residuals;

  ClassMoments(const MatrixXd& rows, const std::vector<int>& identities)
      : means(MatrixXd::Zero(kPeople, rows.cols())), residuals(rows) {
    for (const int identity : identities) ++counts[identity];
    for (Index row = 0; row < rows.rows(); ++row) means.row(identities[row]) += rows.row(row) / counts[identities[row]];
    for (Index row = 0; row < rows.rows(); ++row) residuals.row(row) -= means.row(identities[row]);
  }
};

MatrixXd inverse_root(const MatrixXd& deviations, double shrinkage) {
  const MatrixXd scatter = deviations.transpose() * deviations;
  MatrixXd shrunk = (1 - shrinkage) * scatter;
  shrunk.diagonal().array() += shrinkage * scatter.trace() / double(scatter.rows());
  return Eigen::SelfAdjointEigenSolver<MatrixXd>(shrunk).operatorInverseSqrt();
}

double log_density(const Eigen::VectorXd& point, const MatrixXd& covariance) {
  return -(point.dot(covariance.inverse() * point) + std::log(covariance.determinant())) / 2;
}

void check_scores_of(const auto& fitted, const RowMatrix<double>& probes, const MatrixXd& expected) {
  const auto model = fitted.with_lengths({});  // the formulas hold for rows of any scale
  const RowMatrix<double> scores = score_matrix(probes, probes, model);
  CHECK_THAT((scores - expected).cwiseAbs().maxCoeff(), WithinAbs(0, 1e-8));
  CHECK(model(probes.row(2), probes.row(0)) == scores(2, 0));
}

}  // namespace

TEST_CASE("centring and whitening equal their formulas") {
  const Index columns = GENERATE(6, 70);  // fewer than the rows, and more
  const ColumnCentring centring = GENERATE(ColumnCentring::none, ColumnCentring::mean, ColumnCentring::standardise);
  const auto [rows, identities] = offset_people(columns);
  const RowMatrix<double> probes = normal_rows<double>(9, columns, 7);
  const RowVectorXd mean = double(centring != ColumnCentring::none) * rows.colwise().mean();
  RowVectorXd gains = RowVectorXd::Ones(columns);
  if (centring == ColumnCentring::standardise) gains = (rows.rowwise() - mean).colwise().norm().cwiseInverse();
  const MatrixXd prepared = (probes.rowwise() - mean) * gains.asDiagonal();
  check_scores_of(fit_centring(rows, centring).model, probes, cosines_of(prepared, prepared));

  const MatrixXd units = MatrixXd((rows.rowwise() - mean) * gains.asDiagonal()).rowwise().normalized();
  const MatrixXd within = ClassMoments(units, identities).residuals.normalized();
  const MatrixXd total = (units.rowwise() - units.colwise().mean()).normalized();
  for (const double share : {0.0, 0.4, 1.0}) {
    MatrixXd deviations(2 * rows.rows(), columns);
    deviations << std::sqrt(1 - share) * within, std::sqrt(share) * total;
    const MatrixXd whitened = prepared * inverse_root(deviations, 0.3);
    const auto fit = fit_whitening(rows, identities, {.shrinkage = 0.3, .centring = centring, .total_share = share});
    check_scores_of(fit.model, probes, cosines_of(whitened, whitened));
  }
}

TEST_CASE("rows too wide for a square matrix are whitened as narrow ones are") {
  const auto [rows, identities] = offset_people(6);
  const auto padded = [](const RowMatrix<double>& narrow) {
    RowMatrix<double> wide = RowMatrix<double>::Zero(narrow.rows(), 1200);
    wide.leftCols(6) = narrow;
    return wide;
  };
  // The pull r trace / d is then a smaller share of the trace, so this narrow shrinkage is the same as 0.9.
  const double narrow_shrinkage = 0.9 / 200 / (0.1 + 0.9 / 200);
  const auto narrow =
      fit_whitening(rows, identities, {.shrinkage = narrow_shrinkage, .centring = ColumnCentring::mean});
  const auto wide = fit_whitening(padded(rows), identities, {.shrinkage = 0.9, .centring = ColumnCentring::mean});
  const RowMatrix<double> probes = normal_rows<double>(9, 6, 7);
  check_scores_of(wide.model, padded(probes), score_matrix(probes, probes, narrow.model.with_lengths({})));
  CHECK(wide.model.model().parameters().size() < 20'000);
  CHECK_THROWS_WITH(fit_centring(padded(rows), ColumnCentring::standardise), says("at most 1024 columns"));
}

TEST_CASE("LDA and PLDA equal their formulas") {
  constexpr Index kKept = 4;
  const auto [rows, identities] = offset_people(6);
  const RowMatrix<double> probes = normal_rows<double>(9, 6, 7);
  const RowVectorXd mean = rows.colwise().mean();
  const MatrixXd units = (rows.rowwise() - mean).rowwise().normalized();
  const ClassMoments moments(units, identities);
  const MatrixXd whitening = inverse_root(moments.residuals, 0);
  const MatrixXd apart = (moments.means.rowwise() - units.colwise().mean()) * whitening;
  const Eigen::SelfAdjointEigenSolver<MatrixXd> axes(apart.transpose() * moments.counts.asDiagonal() * apart);
  const auto reduced = [&](const MatrixXd& some) -> MatrixXd {
    const MatrixXd projected = (some.rowwise() - mean) * whitening * axes.eigenvectors().rightCols(kKept);
    return std::sqrt(double(kKept)) * projected.rowwise().normalized();
  };
  const MatrixXd points = reduced(probes);
  check_scores_of(fit_lda(rows, identities, {.dimensions = kKept}).model, probes, cosines_of(points, points));

  const ClassMoments classes(reduced(rows), identities);
  const RowVectorXd centre = classes.means.colwise().mean();
  MatrixXd between = MatrixXd::Identity(kKept, kKept);
  MatrixXd within = between;
  for (int round = 0; round < 10; ++round) {
    MatrixXd next_between = MatrixXd::Zero(kKept, kKept);
    MatrixXd next_within = classes.residuals.transpose() * classes.residuals;
    for (Index person = 0; person < kPeople; ++person) {
      const double count = classes.counts[person];
      const Eigen::VectorXd own = (classes.means.row(person) - centre).transpose();
      const MatrixXd doubt = (between.inverse() + count * within.inverse()).inverse();
      const Eigen::VectorXd guess = count * doubt * within.inverse() * own;
      next_between += doubt + guess * guess.transpose();
      next_within += count * (doubt + (own - guess) * (own - guess).transpose());
    }
    between = next_between / double(kPeople);
    within = next_within / double(rows.rows());
  }
  MatrixXd one_person(2 * kKept, 2 * kKept);
  one_person << between + within, between, between, between + within;
  MatrixXd ratios(9, 9);
  for (Index i = 0; i < ratios.size(); ++i) {
    Eigen::VectorXd pair(2 * kKept);
    pair << (points.row(i / 9) - centre).transpose(), (points.row(i % 9) - centre).transpose();
    ratios(i) = log_density(pair, one_person) - log_density(pair.head(kKept), between + within) -
                log_density(pair.tail(kKept), between + within);
  }
  check_scores_of(fit_plda(rows, identities, {.lda = {.dimensions = kKept}}).model, probes, ratios);
}

TEST_CASE("Z-, T- and adaptive S-norm equal their formulas") {
  const RowMatrix<double> cohort = normal_rows<double>(40, 5, 1);
  const RowMatrix<double> probes = normal_rows<double>(9, 5, 2);
  const Index top = GENERATE(7, 300);
  MatrixXd by_probe = cosines_of(probes, probes);
  for (Index row = 0; row < probes.rows(); ++row) {
    Eigen::ArrayXd scores = cosines_of(cohort, probes.row(row));
    std::ranges::sort(scores, std::greater{});
    const Eigen::ArrayXd highest = scores.head(std::min<Index>(top, 40));
    const double deviation = std::sqrt((highest - highest.mean()).square().mean());
    by_probe.row(row) = (by_probe.row(row).array() - highest.mean()) / deviation;
  }
  const auto cosine = fit_centring(cohort, ColumnCentring::none).model;
  const auto model = [&](ScoreNorm kind) { return fit_score_norm(cohort, cosine, {.kind = kind, .top = top}).model; };
  check_scores_of(model(ScoreNorm::z), probes, by_probe);
  check_scores_of(model(ScoreNorm::t), probes, by_probe.transpose());
  check_scores_of(model(ScoreNorm::s), probes, (by_probe + by_probe.transpose()) / 2);
  CHECK_THROWS_WITH(fit_score_norm(cohort, model(ScoreNorm::s)), says("not a plain cosine"));
}

TEST_CASE("PLDA with S-norm, and with the counts of templates, equal their formulas") {
  const auto [rows, identities] = offset_people(6);
  const auto plain = fit_plda(rows, identities, {.lda = {.dimensions = 3}}).model;
  const auto normalised = fit_score_norm(rows, plain, {.top = 54}).model;
  const RowMatrix<double> probes = rows.topRows(9);
  const MatrixXd with_cohort = score_matrix(probes, rows, plain);
  const MatrixXd ratios = with_cohort.leftCols(9);
  MatrixXd by_probe = ratios;
  for (Index row = 0; row < 9; ++row) {
    const Eigen::ArrayXd scores = with_cohort.row(row);
    by_probe.row(row) = (ratios.row(row).array() - scores.mean()) / std::sqrt((scores - scores.mean()).square().mean());
  }
  check_scores_of(normalised, probes, (by_probe + by_probe.transpose()) / 2);

  for (const auto& model : {plain, normalised}) {
    const CountedPlda counted(model);
    const RowMatrix<double> singles = counted.templates(counted.points(probes), std::vector<Index>(9, 1));
    CHECK(score_matrix(singles, singles, counted).isApprox(score_matrix(probes, probes, model), 1e-9));
  }

  // Three rows against two: the joint density of all five in each direction.
  const CountedPlda counted(plain);
  const RowMatrix<double> points = counted.points(probes.topRows(5));
  double expected = 0;
  for (Index k = 0; k < 3; ++k) {
    const auto density = [&](Index first, Index count) {
      return log_density(points.col(k).segment(first, count),
                         MatrixXd::Identity(count, count).array() + plain.plda()->between()[k]);
    };
    expected += density(0, 5) - density(0, 3) - density(3, 2);
  }
  RowMatrix<double> means(2, 3);
  means << points.topRows(3).colwise().mean(), points.bottomRows(2).colwise().mean();
  const RowMatrix<double> templates = counted.templates(means, std::vector<Index>{3, 2});
  CHECK_THAT(score_matrix(templates, templates, counted)(0, 1), WithinAbs(expected, 1e-9));
}

TEST_CASE("a drawn cohort lies where the people do, and holds none of them") {
  NoisyIdentities data = noisy_identities(400, 300, 16, 1, 1);
  data.rows.array() += 1;
  const auto cosine = fit_centring(data.rows, ColumnCentring::none).model;
  const auto norm = fit_score_norm(data.rows, data.identities, cosine).model.cohort_norm().value();
  CHECK_FALSE(norm.of_people());
  const MatrixXd cosines = cosines_of(norm.cohort(), data.rows);
  CHECK(cosines.maxCoeff() < 0.99);
  CHECK_THAT(cosines.mean(), WithinAbs(cosines_of(data.rows, data.rows).mean(), 0.03));
}

TEST_CASE("the back ends name what is wrong with their data") {
  const auto [rows, identities] = offset_people(6);
  CHECK_THROWS_WITH(fit_whitening(rows, detail::all_rows(54)), says("no two of the rows share an identity"));
  CHECK_THROWS_WITH(fit_whitening(rows, identities, {.shrinkage = 2}), says("`shrinkage` is 2"));
  CHECK_THROWS_WITH(fit_whitening(RowMatrix<double>::Ones(54, 4).eval(), identities), says("point the same way"));
  CHECK_THROWS_WITH(fit_lda(rows, identities, {.dimensions = 7}), says("differ in only 6 directions"));
  CHECK_THROWS_WITH(fit_plda(rows, std::vector{0, 1}), says("`identities` has 2 entries"));
}

}  // namespace pairrank::testing
