#include <cstdint>
#include <string>
#include <vector>

#include <pairrank/fairness/fit_fair_similarity.hpp>
#include <pairrank/learn/check_gradient.hpp>
#include <pairrank/proc/loss.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {
namespace {

struct GroupedPeople {
  RowMatrix<double> rows;
  std::vector<int> identities, groups;
};

/// Three rows of each person. Those of the last group share an offset, so cosine confuses them more.
GroupedPeople crowded_people(Index people, int groups, std::uint64_t seed) {
  constexpr Index kColumns = 12;
  const RowMatrix<double> centres = normal_rows<double>(people, kColumns, 2 * seed);
  GroupedPeople data{0.5 * normal_rows<double>(3 * people, kColumns, 2 * seed + 1), {}, {}};
  for (int row = 0; row < 3 * people; ++row) {
    data.identities.push_back(row / 3);
    data.groups.push_back(row / 3 % groups);
    data.rows.row(row) += centres.row(row / 3);
    if (data.groups.back() == groups - 1) data.rows(row, 0) += 3;
  }
  return data;
}

constexpr ProcLoss kRateLoss{.fpr = 0.01};

EmbeddingFitOptions short_run() { return {.fpr = 0.01, .steps = 300, .learning_rate = 0.01, .threads = 1}; }

EvaluatedPoint errors_of(const GroupedPeople& people, const RowMatrix<double>& embeddings) {
  return evaluate(embeddings, people.identities, people.groups, Cosine{}, {.fprs = {0.01}, .max_fpr = 0.01}).points[0];
}

TEST_CASE("a fair similarity gives new people of each group the same FPR") {
  const int groups = GENERATE(2, 3);
  const GroupedPeople data = crowded_people(1500, groups, 0);
  const GroupedPeople test = crowded_people(3000, groups, 1);
  const auto fit = fit_fair_similarity(data.rows, data.identities, data.groups, kRateLoss, {}, short_run());
  const EvaluatedPoint cosine = errors_of(test, test.rows);
  const EvaluatedPoint fair = errors_of(test, fit.model.embed(test.rows));
  CHECK(fit.status == FitStatus::step_limit);
  CHECK(fit.start_by_group.disparity.fpr.ratio > 3);
  CHECK(cosine.disparity.fpr.ratio > 3);
  CHECK(fair.disparity.fpr.ratio.value() < 1.15);
  CHECK(fit.training.fpr.ratio.value() < 1.1);
  CHECK(fair.tpr > cosine.tpr);
}

TEST_CASE("on request the FNRs are equalised too") {
  // Each group is told apart by six columns of its own, and the first group's are the cleaner.
  const auto draw = [](Index people, std::uint64_t seed) {
    GroupedPeople data = crowded_people(people, 2, seed);
    const RowMatrix<double> centres = normal_rows<double>(people, 6, 2 * seed);
    data.rows = 0.5 * normal_rows<double>(3 * people, 12, 2 * seed + 1);
    data.rows.leftCols(6) *= 0.6;
    for (Index row = 0; row < 3 * people; ++row)
      data.rows.row(row).segment(6 * Index(data.groups[row]), 6) += centres.row(row / 3);
    return data;
  };
  const GroupedPeople data = draw(1500, 0);
  const GroupedPeople test = draw(3000, 1);
  const auto spread = [&](const RateParity& parity) {
    EmbeddingFitOptions options = short_run();
    options.insist = true;  // only a higher FNR for the first group can make them equal
    const auto fit = fit_fair_similarity(data.rows, data.identities, data.groups, kRateLoss, parity, options);
    return errors_of(test, fit.model.embed(test.rows)).disparity;
  };
  CHECK(spread({}).fnr.ratio > 2);
  const Disparity both = spread({.fnr = true});
  CHECK(both.fnr.ratio.value() < 1.25);
  CHECK(both.fpr.ratio.value() < 1.25);
}

TEST_CASE("a similarity that leaves the rates apart says so") {
  const GroupedPeople data = crowded_people(600, 2, 2);
  EmbeddingFitOptions options = short_run();
  options.steps = 2;
  CHECK(fit_fair_similarity(data.rows, data.identities, data.groups, kRateLoss, {}, options).status ==
        FitStatus::constraint_unmet);
}

TEST_CASE("the rate penalty has the gradient of its value in the scores, the threshold and the bandwidth") {
  const GroupedPeople data = crowded_people(10, 2, 3);
  RowMatrix<double> scores = 0.3 * normal_rows<double>(30, 30, 4);
  for (Index row = 0; row < 30; ++row) scores.row(row).array() += 0.2 * data.groups[row];
  const std::vector<Index> rows = detail::all_rows(30);
  std::vector<double> weights;
  weights.reserve(rows.size());
  for (const Index row : rows) weights.push_back(0.5 + double(row % 4));
  Eigen::Vector2d sigmoid(0.2, 0.25);
  BatchGradient<double> gradient;
  const auto call = [&](RateParityPenalty& penalty) {
    gradient = {.scores = RowMatrix<double>::Zero(30, 30)};
    return penalty(Batch<double>{0, rows, weights, scores, sigmoid[0], sigmoid[1], data.identities}, gradient);
  };
  RateParityPenalty warmed(data.groups, {.fnr = GENERATE(false, true)});
  for (int step = 0; step < 5; ++step) call(warmed);
  const auto value = [&] {
    RateParityPenalty copy = warmed;
    return call(copy);
  };
  CHECK(value() > 0);
  const BatchGradient<double> slopes = gradient;
  CHECK(check_gradient(scores, slopes.scores, value).error < 1e-6);
  CHECK(check_gradient(sigmoid, Eigen::Vector2d(slopes.threshold, slopes.bandwidth), value).error < 1e-6);

  SECTION("and none on a batch of one group") {
    const std::vector<Index> of_one_group(30, 0);
    gradient.scores.setZero();
    CHECK(warmed(Batch<double>{0, of_one_group, weights, scores, 0.2, 0.25, data.identities}, gradient) == 0);
    CHECK(gradient.scores.isZero(0));
  }
}

TEST_CASE("a group's rates count a genuine pair once for a person's weight, and twice for its rows'") {
  const GroupedPeople data = crowded_people(10, 2, 4);
  const RowMatrix<double> scores = normal_rows<double>(30, 30, 5);
  const std::vector<Index> rows = detail::all_rows(30);
  std::vector<double> weights(data.identities.begin(), data.identities.end());
  for (double& weight : weights) weight += 1;
  const WeightsOf drawn = GENERATE(WeightsOf::people, WeightsOf::rows);
  const detail::BatchErrors errors(Batch<double>{0, rows, weights, scores, 0.2, 0.25, data.identities, drawn},
                                   data.groups, 2);
  for (const bool genuine : {false, true}) {
    double erring = 0;
    double total = 0;
    for (Index j = 0; j < 30; ++j)
      for (Index i = 0; i < j; ++i) {
        if (data.groups[i] + data.groups[j] < 2 || (data.identities[i] == data.identities[j]) != genuine) continue;
        const double weight = weights[i] * (genuine && drawn == WeightsOf::people ? 1 : weights[j]);
        total += weight;
        erring += weight * double((scores(i, j) >= 0.2) != genuine);
      }
    CHECK_THAT((genuine ? errors.false_rejects : errors.false_accepts).counted(1), WithinRel(erring / total, 1e-12));
  }
}

TEST_CASE("a fair similarity refuses groups whose rates are undefined") {
  GroupedPeople data = crowded_people(300, 2, 5);
  const auto fit = [&](const auto& groups) {
    return fit_fair_similarity(data.rows, data.identities, groups, kRateLoss, {}, short_run());
  };
  CHECK_THROWS_WITH(
      fit_fair_similarity(data.rows, data.identities, data.groups, ProcLoss{.comparison = Comparison::dot}),
      says("does not compare by cosine"));
  std::vector<std::string> names(900, "a");
  CHECK_THROWS_WITH(fit(names), says("every row is in the group 'a'"));
  names[0] = "b";
  CHECK_THROWS_WITH(fit(names), says("the group 'b' has no impostor pair"));
  names[4] = "";
  CHECK_THROWS_WITH(fit(names), says("the group is missing at row 4"));
  data.groups.pop_back();
  CHECK_THROWS_WITH(fit(data.groups), says("`groups` has 899"));
}

}  // namespace
}  // namespace pairrank::testing
