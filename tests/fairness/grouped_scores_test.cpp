#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include <pairrank/fairness/grouped_scores.hpp>

#include "fixtures.hpp"

namespace pairrank::testing {
namespace {

ScoredRows tied_rows(Index count, int groups) {
  ScoredRows rows = scored_rows(count, groups, 0.4, count);
  for (double& score : rows.scores) score = std::round(2 * score);
  return rows;
}

/// Two groups with these negatives, and one positive each.
GroupedScores with_negatives(std::vector<double> first, const std::vector<double>& second) {
  std::vector<int> groups(first.size(), 0);
  groups.resize(first.size() + second.size(), 1);
  std::vector<int> classes(groups.size(), 0);
  first.insert(first.end(), second.begin(), second.end());
  for (const int group : {0, 1}) {
    first.push_back(0);
    classes.push_back(1);
    groups.push_back(group);
  }
  return grouped_scores(first, GroupedLabels(classes, 1, groups));
}

TEST_CASE("every AUC gap equals its definition over all pairs") {
  const int groups = GENERATE(2, 3);
  const ScoredRows rows = tied_rows(GENERATE(6, 23, 150), groups);
  const GroupedScores measured = grouped_scores(rows.scores, rows.labels(), rows.weights);
  const int a = groups - 1;
  CHECK_THAT(measured.auc().value(), WithinAbs(auc_by_pairs(rows, {0}, {1}), 1e-12));
  CHECK_THAT(measured.auc(a, 0).value(), WithinAbs(auc_by_pairs(rows, {0, a}, {1, 0}), 1e-12));
  for (const AucParity parity : kAucParities) {
    CAPTURE(to_string(parity));
    CHECK_THAT(measured.auc_gap(parity, {a, 0}).value(), WithinAbs(gap_by_pairs(rows, parity, a, 0), 1e-12));
  }
  const auto auc = [&](RowSet lower, RowSet higher) { return auc_by_pairs(rows, lower, higher); };
  const std::array elementary{auc({0, 0}, {0, 1}) - 0.5, 0.5 - auc({1, 0}, {1, 1}),
                              auc({0, 0}, {1, 0}) - auc({0, 0}, {1, 1}), auc({0, 0}, {1, 1}) - auc({0, 1}, {1, 0}),
                              auc({0, 1}, {1, 0}) - auc({0, 1}, {1, 1})};
  for (std::size_t l = 0; l < elementary.size(); ++l) {
    Gamma unit;
    unit.weights[l] = 1;
    CHECK_THAT(measured.auc_gap(unit).value(), WithinAbs(elementary[l], 1e-12));
  }
}

TEST_CASE("the Gamma of a named constraint has that constraint's gap") {
  const ScoredRows rows = tied_rows(90, 2);
  const GroupedScores measured = grouped_scores(rows.scores, rows.labels(), rows.weights);
  for (const AucParity parity : kAucParities)
    CHECK_THAT(measured.auc_gap(gamma_of(parity, rows.labels(), rows.weights)).value(),
               WithinAbs(gap_by_pairs(rows, parity, 0, 1), 1e-12));
  CHECK(gamma_of(AucParity::intra, rows.labels()).weights == std::array<double, 5>{0, 0, 1, 1, 1});
  CHECK_THROWS_WITH(gamma_of(AucParity::intra, tied_rows(20, 3).labels()), says("there are 3 groups"));
}

TEST_CASE("two mixtures have a Gamma just when they pass the test of Theorem 10.4") {
  const ScoredRows rows = tied_rows(60, 2);
  const auto auc_of = [&](const MixtureAuc& mixtures) {
    double sum = 0;
    for (int i = 0; i < 4; ++i)
      for (int j = 0; j < 4; ++j)
        sum += mixtures.lower[i] * mixtures.higher[j] * auc_by_pairs(rows, {i / 2, i % 2}, {j / 2, j % 2});
    return sum;
  };
  const MixtureAuc left{{0.5, 0.2, 0.2, 0.1}, {0.1, 0.2, 0.3, 0.4}};
  const MixtureAuc right{{0.15, 0.35, 0.05, 0.45}, {0.02, 0.08, 0.7, 0.2}};
  CHECK_THAT(grouped_scores(rows.scores, rows.labels(), rows.weights).auc_gap(gamma_of(left, right).value()).value(),
             WithinAbs(auc_of(left) - auc_of(right), 1e-12));
  CHECK_FALSE(gamma_of(left, {{1, 0, 0, 0}, {0, 0, 1, 0}}));
  CHECK_THROWS_WITH(gamma_of(left, {{1, 1, 0, 0}, {0, 0, 1, 0}}), says("shares add up to 2"));
}

TEST_CASE("a ROC gap is the second group's share above the first's quantile, less the level") {
  const GroupedScores measured = with_negatives({1, 2, 3, 4, 5, 6, 7, 8}, {3.5, 6.5, 7.5, 9});
  CHECK(measured.roc_gap(ClassSide::negatives, 0.125) == 0.5 - 0.125);
  CHECK(measured.roc_gap(ClassSide::negatives, 0.25) == 0.75 - 0.25);
  CHECK(measured.roc_gap(ClassSide::negatives, 0.25, {1, 0}) == 0.125 - 0.25);
  CHECK(measured.sup_roc_gap(ClassSide::negatives) == 0.5);
  CHECK(measured.sup_roc_gap(ClassSide::negatives, {0.5, 1}) == 0.375);
  CHECK(measured.gaps(RocLevels{{0.25}, {0.5}}) == std::vector<std::optional<double>>{0.5, 0.0});
}

TEST_CASE("equal laws have no ROC gap, however many scores tie") {
  const GroupedScores measured = with_negatives({1, 1, 1, 2}, {1, 2, 1, 1, 2, 1, 1, 1});
  for (const double level : {0.1, 0.25, 0.6})
    CHECK_THAT(measured.roc_gap(ClassSide::negatives, level).value(), WithinAbs(0, 1e-15));
  CHECK(measured.sup_roc_gap(ClassSide::negatives) == 0);
}

TEST_CASE("the largest ROC gap is the Kolmogorov distance, and the limit of a fine grid over a range") {
  const ScoredRows rows = GENERATE(tied_rows(120, 2), scored_rows(120, 2, 0.4, 1));
  const GroupedScores measured = grouped_scores(rows.scores, rows.labels(), rows.weights);
  const auto share_above = [&](int group, double threshold) {
    std::array<double, 2> sums{};
    for (Index row = 0; row < rows.size(); ++row)
      if (RowSet{1, group}.holds(rows, row)) sums[rows.scores[row] > threshold ? 1 : 0] += rows.weights[row];
    return sums[1] / (sums[0] + sums[1]);
  };
  double distance = 0;
  for (const double score : rows.scores)
    distance = std::max(distance, std::abs(share_above(0, score) - share_above(1, score)));
  CHECK_THAT(measured.sup_roc_gap(ClassSide::positives).value(), WithinAbs(distance, 1e-12));
  double largest = 0;
  for (int step = 7000; step <= 9000; ++step)
    largest = std::max(largest, std::abs(measured.roc_gap(ClassSide::positives, step / 1e4).value()));
  CHECK_THAT(measured.sup_roc_gap(ClassSide::positives, {0.7, 0.9}).value(), WithinAbs(largest, 3e-4));
}

TEST_CASE("a measure that needs a class which a group lacks has no value") {
  const GroupedLabels labels(std::vector{0, 1, 0, 0}, 1, std::vector{0, 0, 1, 1});
  const GroupedScores measured = grouped_scores(std::vector{1., 3., 2., 4.}, labels);
  CHECK_THAT(measured.auc().value(), WithinAbs(2. / 3, 1e-15));
  for (const AucParity parity :
       {AucParity::intra, AucParity::fnr, AucParity::equality_gap, AucParity::xauc, AucParity::reference})
    CHECK_FALSE(measured.auc_gap(parity));
  CHECK(measured.auc_gap(AucParity::fpr) == 0.5);
  CHECK_FALSE(measured.roc_gap(ClassSide::positives, 0.5));
  CHECK_FALSE(measured.sup_roc_gap(ClassSide::positives));
  CHECK_THROWS_WITH(gamma_of(AucParity::fnr, labels), says("the group '1' has no positives"));
  const GroupedScores weightless = grouped_scores(std::vector{1., 3., 2., 4.}, labels, std::vector{1., 1., 0., 0.});
  for (const AucParity parity : kAucParities) CHECK_FALSE(weightless.auc_gap(parity));
}

TEST_CASE("the measures refuse what they cannot compare") {
  const std::vector classes{0, 1, 0, 1};
  const std::vector scores{1., 2., 3., 4.};
  CHECK_THROWS_WITH(GroupedLabels(classes, 1, std::vector<std::string>{"a", "a", "", "b"}),
                    says("the group is missing at row 2"));
  CHECK_THROWS_WITH(GroupedLabels(classes, 2, classes), says("no label equals `positive`"));
  CHECK_THROWS_WITH(scored_rows(70, 33, 0, 0).labels(), says("there are 33 groups and the limit is 32"));
  const GroupedScores alone = grouped_scores(scores, GroupedLabels(classes, 1, std::vector(4, 7)));
  CHECK_THROWS_WITH(alone.auc_gap(AucParity::intra), says("but there is 1"));
  CHECK_THROWS_WITH(alone.gaps(RocLevels{}), says("but there is 1"));
  const GroupedLabels labels(classes, 1, std::vector{0, 0, 1, 1});
  const GroupedScores measured = grouped_scores(scores, labels);
  for (const double level : {0., 1., -0.5, double(NAN)})
    CHECK_THROWS_WITH(measured.roc_gap(ClassSide::negatives, level), says("`level` is"));
  CHECK_THROWS_WITH(measured.sup_roc_gap(ClassSide::negatives, {0.5, 0.2}), says("pass the lower level first"));
  CHECK_THROWS_WITH(measured.auc_gap(Gamma{}), says("Gamma is all zeros"));
  CHECK_THROWS_WITH(grouped_scores(std::vector<double>{1, NAN, 3, 4}, labels), says("NaN at row 1"));
}

}  // namespace
}  // namespace pairrank::testing
