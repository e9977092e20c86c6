#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include <pairrank/fairness/penalties.hpp>
#include <pairrank/learn/check_gradient.hpp>

#include "fixtures.hpp"

namespace pairrank::testing {
namespace {

Win logistic_win(double bandwidth) {
  return [=](double lead) { return 1 / (1 + std::exp(-lead / bandwidth)); };
}

/// All the rows as a batch, whose scores can be changed.
struct WholeBatch {
  explicit WholeBatch(const ScoredRows& scored)
      : rows(detail::all_rows(scored.size())),
        weights(scored.weights),
        scores(Eigen::Map<const RowMatrix<double>>(scored.scores.data(), scored.size(), 1)) {}

  [[nodiscard]] Batch<double> batch() const { return {0, rows, weights, scores}; }
  [[nodiscard]] LossAndGradient<double> of(const BatchLoss<double> auto& loss) const {
    BatchGradient<double> gradient{.scores = RowMatrix<double>::Zero(scores.rows(), 1)};
    const double value = loss(batch(), gradient);
    return {value, gradient.scores};
  }
  double slope_error(const std::function<LossAndGradient<double>(std::span<const double>)>& loss) {
    const std::span<const double> view(scores.data(), scores.size());
    return check_gradient(scores, loss(view).gradient, [&] { return loss(view).value; }).error;
  }

  std::vector<Index> rows;
  std::vector<double> weights;
  RowMatrix<double> scores;
};

TEST_CASE("the smoothed AUCs equal their sums over all pairs") {
  ScoredRows rows = scored_rows(70, 3, 0.4, 2);
  rows.scores[9] = GENERATE(0.0, 5000.0);  // too far for its exponential
  const Win win = logistic_win(0.3);
  CHECK_THAT(smoothed_auc_loss(rows.scores, rows.labels(), rows.weights, {.bandwidth = 0.3}).value,
             WithinAbs(1 - auc_by_pairs(rows, {0}, {1}, win), 1e-12));
  for (const AucParity parity : kAucParities)
    CHECK_THAT(smoothed_auc_gap(rows.scores, rows.labels(), parity, {2, 1}, rows.weights, {.bandwidth = 0.3}).value,
               WithinAbs(gap_by_pairs(rows, parity, 2, 1, win), 1e-12));
}

TEST_CASE("drawn pairs estimate a smoothed gap without bias") {
  const ScoredRows rows = scored_rows(70, 2, 0.8, 3);
  const SmoothedAucOptions drawn{.pairs = 100'000};
  CHECK_THAT(smoothed_auc_gap(rows.scores, rows.labels(), AucParity::xauc, {}, rows.weights, drawn).value,
             WithinAbs(gap_by_pairs(rows, AucParity::xauc, 0, 1, logistic_win(0.5)), 0.006));
}

TEST_CASE("a smoothed ROC gap compares the shares above a threshold") {
  const GroupedLabels labels(std::vector{0, 0, 0, 0, 1}, 1, std::vector{0, 0, 1, 1, 1});
  const std::vector scores{-9., 1., 9., 9., 0.};
  const SmoothedThreshold sharp{.threshold = 1, .bandwidth = 0.01};
  CHECK_THAT(smoothed_roc_gap(scores, labels, ClassSide::negatives, {}, sharp).value, WithinAbs(0.75, 1e-12));
  CHECK_THROWS_WITH(smoothed_roc_gap(scores, labels, ClassSide::positives), says("the group '0' has no positives"));
  CHECK_THROWS_WITH(smoothed_auc_gap(scores, labels, AucParity::xauc), says("the group '0' has no positives"));
}

TEST_CASE("the smoothed losses' gradients match finite differences") {
  const ScoredRows rows = scored_rows(40, 3, 0.4, 4);
  const GroupedLabels labels = rows.labels();
  const SmoothedAucOptions options{.pairs = GENERATE(0, 50)};
  WholeBatch all(rows);
  CHECK(all.slope_error([&](auto s) { return smoothed_auc_loss(s, labels, rows.weights, options); }) < 1e-6);
  for (const AucParity parity : kAucParities)
    CHECK(all.slope_error([&](auto s) { return smoothed_auc_gap(s, labels, parity, {}, rows.weights, options); }) <
          1e-6);
  CHECK(all.slope_error([&](auto s) {
    return smoothed_roc_gap(s, labels, ClassSide::positives, {}, {0.5, 0.7}, rows.weights);
  }) < 1e-6);
}

TEST_CASE("an AUC penalty is the sum of its multipliers times the smoothed gaps") {
  const ScoredRows rows = scored_rows(90, 3, 0.6, 5);
  WholeBatch all(rows);
  AucPenalty penalty(rows.labels(), AucParity::fnr, {.weights = rows.weights});
  CHECK(all.of(penalty).gradient.isZero(0));
  penalty.adapt(all.batch());
  const std::vector<double> multipliers = penalty.multipliers();
  double sum = 0;
  std::size_t next = 0;
  for (const auto& [a, b] : {std::pair(0, 1), std::pair(0, 2), std::pair(1, 2)}) {
    CHECK(multipliers.at(next) * gap_by_pairs(rows, AucParity::fnr, a, b) > 0);
    sum += multipliers.at(next++) * gap_by_pairs(rows, AucParity::fnr, a, b, logistic_win(0.5));
  }
  CHECK_THAT(all.of(penalty).value, WithinAbs(sum, 1e-12));
  CHECK(all.slope_error([&](auto) { return all.of(penalty); }) < 1e-6);
}

TEST_CASE("the sign rule takes equal steps up to the strength") {
  const ScoredRows rows = scored_rows(90, 2, 1, 6);
  const WholeBatch all(rows);
  AucPenalty penalty(rows.labels(), AucParity::xauc,
                     {.strength = 2, .rule = MultiplierRule::sign, .multiplier_rate = 0.375});
  for (const double expected : {0.75, 1.5, 2.0, 2.0}) {
    penalty.adapt(all.batch());
    CHECK(penalty.multipliers() == std::vector{expected});
  }
}

TEST_CASE("a ROC penalty has the gradient of its value, which no shift or scaling of the scores changes") {
  const ScoredRows rows = scored_rows(120, 3, 0.8, 7);
  WholeBatch all(rows);
  RocPenalty penalty(rows.labels(), {{0.25}, {0.5}}, {.level_strengths = {1, 0}});
  penalty.adapt(all.batch());
  CHECK(penalty.multipliers().at(2) > 0);
  CHECK(penalty.multipliers().at(3) == 0);
  CHECK(all.slope_error([&](auto) { return all.of(penalty); }) < 1e-6);
  const double value = all.of(penalty).value;
  CHECK(value > 0);
  all.scores = 40 * all.scores.array() - 1000;
  CHECK_THAT(all.of(penalty).value, WithinRel(value, 1e-10));
}

TEST_CASE("a batch that lacks a cell leaves out the terms that need it, and moves no multiplier") {
  const ScoredRows rows = scored_rows(60, 2, 1, 8);
  WholeBatch all(rows);
  AucPenalty by_auc(rows.labels(), AucParity::intra);
  RocPenalty by_roc(rows.labels(), {{}, {0.5}});
  by_auc.adapt(all.batch());
  by_roc.adapt(all.batch());
  const std::vector before{by_auc.multipliers(), by_roc.multipliers()};
  for (Index& row : all.rows)
    if (RowSet{1, 1}.holds(rows, row)) row = 2;  // a negative of that group
  by_auc.adapt(all.batch());
  by_roc.adapt(all.batch());
  CHECK(std::vector{by_auc.multipliers(), by_roc.multipliers()} == before);
  CHECK_THAT(all.of(by_auc).value,
             WithinAbs(before[0][0] * (auc_by_pairs(rows, {0, 0}, {1, 0}, logistic_win(0.5)) - 0.5), 1e-12));
  CHECK(all.of(by_roc).gradient.isZero(0));
  all.rows.assign(all.rows.size(), 0);
  CHECK(all.of(AucLoss(rows.labels())).value == 0.5);
  CHECK(all.of(AucLoss(rows.labels())).gradient.isZero(0));
}

TEST_CASE("a penalty refuses a constraint that the data leave undefined") {
  const GroupedLabels lacking(std::vector{0, 1, 0, 0}, 1, std::vector{0, 0, 1, 1});
  CHECK_THROWS_WITH(AucPenalty(lacking, AucParity::intra), says("the group '1' has no positives"));
  CHECK_THROWS_WITH(RocPenalty(lacking, {}), says("the group '1' has no positives"));
  CHECK_NOTHROW(RocPenalty(lacking, {.positives = {}}));
  CHECK_THROWS_WITH(RocPenalty(lacking, {{}, {}}), says("there is no level"));
  CHECK_THROWS_WITH(RocPenalty(lacking, {{1}, {}}), says("`level` is 1"));
  CHECK_THROWS_WITH(AucPenalty(scored_rows(9, 1, 0, 0).labels(), AucParity::fpr), says("every row is in the group"));
}

}  // namespace
}  // namespace pairrank::testing
