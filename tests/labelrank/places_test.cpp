#include <cmath>
#include <limits>
#include <vector>

#include <pairrank/labelrank/places.hpp>
#include <pairrank/learn/logistic.hpp>
#include <pairrank/learn/mlp.hpp>
#include <pairrank/learn/stump.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {
namespace {

constexpr double kUnplaced = std::numeric_limits<double>::quiet_NaN();

void check_same_duels(const OvoRanker<int, LinearScore>& a, const OvoRanker<int, LinearScore>& b, double tolerance) {
  for (Index high = 1; high < std::ssize(a.classes()); ++high)
    for (Index low = 0; low < high; ++low) {
      CHECK((a.duel(low, high).coefficients() - b.duel(low, high).coefficients()).norm() <= tolerance);
      CHECK_THAT(a.duel(low, high).intercept(), WithinAbs(b.duel(low, high).intercept(), tolerance));
    }
}

}  // namespace

TEST_CASE("places that only put one label first give the duels of that label") {
  const auto [rows, labels] = blobs(120, 3, 4, 1, 1);
  Eigen::MatrixXi places = Eigen::MatrixXi::Constant(120, 4, 2);
  for (Index row = 0; row < 120; ++row) places(row, labels[row]) = 1;
  check_same_duels(fit_ovo_from_places(rows, places, LogisticLearner{}).model,
                   fit_ovo(rows, labels, LogisticLearner{}).model, 0);
}

TEST_CASE("duels recover the rankings behind partial ones, and a weight counts as copies") {
  const RowMatrix<double> tastes = normal_rows<double>(3, 5, 1);
  const RowMatrix<double> rows = normal_rows<double>(1500, 3, 2);
  RowMatrix<double> places = rows.lazyProduct(tastes);
  RandomStream random(3);
  for (Index i = 0; i < places.size(); ++i)
    if (random.uniform() < 0.5) places.data()[i] = kUnplaced;
  const auto model = fit_ovo_from_places(rows, places, LogisticLearner{}, {.threads = 1}).model;
  const RowMatrix<double> fresh = normal_rows<double>(300, 3, 4);
  const RowMatrix<double> truth = fresh.lazyProduct(tastes);
  CHECK(mean_kendall_tau(rank_labels(fresh, model), truth).value() > 0.95);
  check_same_duels(model, fit_ovo_from_places(rows, places, LogisticLearner{}, {.threads = 3}).model, 0);

  const RepeatedRows copies(1500, 5);
  check_same_duels(
      fit_ovo_from_places(rows, places, copies.weights, LogisticLearner{}).model,
      fit_ovo_from_places(take_rows(rows, copies.rows), take_rows(places, copies.rows), LogisticLearner{}).model, 0.01);
}

TEST_CASE("a pair that all rows order alike, or that none orders, gets one answer everywhere") {
  // Label 2 always beats 1, and 1 always beats 0. No row has both 0 and 2.
  const RowMatrix<double> rows = normal_rows<double>(40, 2, 1);
  RowMatrix<double> places(40, 3);
  for (Index row = 0; row < 40; row += 2) places.middleRows(row, 2) << 2, 1, kUnplaced, kUnplaced, 2, 1;
  const auto check = [&](const auto& learner) {
    const auto ranked = rank_labels(normal_rows<double>(30, 2, 2), fit_ovo_from_places(rows, places, learner).model);
    CHECK(ranked.rankings == std::vector(30, Ranking{2, 1, 0}));
    CHECK(ranked.cyclic == std::vector(30, false));
  };
  check(LogisticLearner{});
  check(StumpLearner{});
  check(MlpLearner{.hidden = {8}, .steps = 200, .learning_rate = 0.03});
  const LinearScore agreed = fit_ovo_from_places(rows, places, LogisticLearner{}).model.duel(0, 1);
  CHECK(agreed.coefficients().norm() < 1e-6);
  CHECK_THAT(agreed.intercept(), WithinAbs(std::log(20.5 / 0.5), 1e-4));
}

TEST_CASE("Kendall's tau counts only the pairs that a row orders") {
  const LabelRankings<int> ranked{.classes = {0, 1, 2, 3}, .rankings = std::vector(4, Ranking{2, 0, 3, 1})};
  const RowMatrix<double> places{{1, 2, 3, 4}, {2, kUnplaced, 1, 1}, {7, 7, 7, kUnplaced}, {3, 1, 4, 2}};
  const double whole = 1 - 2 * double(kendall_distance({2, 0, 3, 1}, {0, 1, 2, 3})) / 6;
  CHECK_THAT(mean_kendall_tau(ranked, places).value(), WithinAbs((whole + 0 - 1) / 3, 1e-15));
  CHECK_THAT(mean_kendall_tau(ranked, places, std::vector{0, 1, 5, 3}).value(), WithinAbs(-0.75, 1e-15));
  CHECK(!mean_kendall_tau(ranked, RowMatrix<double>::Ones(4, 4)));
  CHECK_THROWS_WITH(mean_kendall_tau(ranked, places.leftCols(3)), says("one for each of the 4 labels"));
  const LabelRankings<int> cut{.classes = {0, 1, 2, 3}, .rankings = std::vector(4, Ranking{2, 0})};
  CHECK_THROWS_WITH(mean_kendall_tau(cut, places), says("pass whole rankings"));
}

TEST_CASE("a fit from places refuses a label of which nothing is known") {
  const RowMatrix<double> rows = normal_rows<double>(2, 2, 1);
  const auto fit = [&](const RowMatrix<double>& places) { return fit_ovo_from_places(rows, places, StumpLearner{}); };
  CHECK_THROWS_WITH(fit(RowMatrix<double>{{1, 2, kUnplaced}, {2, 1, kUnplaced}}), says("no row orders label 2"));
  CHECK_THROWS_WITH(fit(RowMatrix<double>::Ones(2, 1)), says("two labels or more"));
  CHECK_THROWS_WITH(fit(RowMatrix<double>::Ones(3, 2)), says("`places`"));
}

}  // namespace pairrank::testing
