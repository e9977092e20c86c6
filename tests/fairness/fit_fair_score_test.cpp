#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <pairrank/fairness/fit_fair_score.hpp>
#include <pairrank/synthetic/two_groups.hpp>

#include "../../examples/thesis/distributions.hpp"
#include "fixtures.hpp"

namespace pairrank::testing {
namespace {

using synthetic::GroupedSample;

GroupedLabels labels_of(const GroupedSample& sample) { return {sample.labels, 1, sample.groups}; }

GroupedScores measured_on(const GroupedSample& sample, const Network<double>& model) {
  return grouped_scores(item_scores(sample.rows, model), labels_of(sample));
}

FairOptions linear_options() { return {.weight_decays = {0.01}, .hidden = {}, .steps = 1000, .learning_rate = 0.05}; }

/// The first column is the score of `scored_rows`, and the second the group. Higher groups have more positives, so the
/// best score lifts them.
GroupedSample shifted_groups(Index count, int groups, std::uint64_t seed) {
  const ScoredRows scored = scored_rows(count, groups, 0, seed);
  GroupedSample sample{RowMatrix<double>(count, 2), scored.classes, scored.groups};
  for (Index row = 0; row < count; ++row) sample.rows.row(row) << scored.scores[row], scored.groups[row] - 1;
  return sample;
}

TEST_CASE("an AUC constraint finds the fair linear score of example 10.11") {
  const GroupedSample data = synthetic::GroupedSquare::sample(20'000, 0);
  const auto fit = fit_fair_score(data.rows, labels_of(data), AucParity::intra, linear_options());
  const GroupedScores test = measured_on(synthetic::GroupedSquare::sample(50'000, 1), fit.model);
  CHECK(fit.status == FitStatus::step_limit);
  CHECK_THAT(test.auc().value(), WithinAbs(0.733, 0.015));
  CHECK_THAT(test.auc_gap(AucParity::intra).value(), WithinAbs(0, 0.04));
  REQUIRE(fit.curve.size() == 4);
  CHECK_THAT(fit.curve.front().auc, WithinAbs(0.787, 0.015));
  CHECK_THAT(fit.curve.front().gap.value(), WithinAbs(0.274, 0.05));
  const Eigen::VectorXd held_out = item_scores(take_rows(data.rows, fit.validation_rows), fit.model);
  CHECK(grouped_scores(held_out, labels_of(data).subset(fit.validation_rows)).auc_gap(AucParity::intra) ==
        fit.chosen.gaps.at(0));
}

TEST_CASE("workers find that score too") {
  const GroupedSample data = synthetic::GroupedSquare::sample(20'000, 0);
  FairOptions options = linear_options();
  options.strengths = {1};
  options.batch_size = 64;
  const auto start = random_network<double>({.inputs = 2});
  const auto fit = fit_fair_score(data.rows, labels_of(data), start, AucParity::intra, LocalWorkers(4), options);
  const GroupedScores test = measured_on(synthetic::GroupedSquare::sample(50'000, 1), fit.model);
  CHECK(fit.status == FitStatus::step_limit);
  CHECK_THAT(test.auc().value(), WithinAbs(0.733, 0.015));
  CHECK_THAT(test.auc_gap(AucParity::intra).value(), WithinAbs(0, 0.04));
}

TEST_CASE("a ROC constraint finds the fair linear score of example 10.12") {
  const GroupedSample data = synthetic::GroupedRings{}.sample(20'000, 0);
  const auto fit = fit_fair_score(data.rows, labels_of(data), RocLevels{{0.75}, {}}, linear_options());
  const GroupedScores test = measured_on(synthetic::GroupedRings{}.sample(50'000, 1), fit.model);
  CHECK(fit.status == FitStatus::step_limit);
  CHECK(fit.curve.front().gap > 0.3);
  CHECK_THAT(test.auc().value(), WithinAbs(0.751, 0.015));
  CHECK_THAT(test.roc_gap(ClassSide::negatives, 0.75).value(), WithinAbs(0, 0.04));
}

TEST_CASE("a constraint holds between each two of three groups") {
  const FairConstraint constraint = GENERATE(FairConstraint(AucParity::xauc), FairConstraint(RocLevels{}));
  const GroupedSample data = shifted_groups(20'000, 3, 0);
  const auto fit = fit_fair_score(data.rows, labels_of(data), constraint, linear_options());
  CHECK(fit.curve.front().gap > 0.2);
  const GroupedScores test = measured_on(shifted_groups(50'000, 3, 1), fit.model);
  for (const auto gap : test.gaps(constraint)) CHECK_THAT(gap.value(), WithinAbs(0, 0.04));
  CHECK_THAT(test.auc().value(), WithinAbs(0.760, 0.01));  // of the first column alone
}

TEST_CASE("a run that leaves its constraint unmet says so") {
  const GroupedSample data = synthetic::GroupedSquare::sample(4000, 2);
  FairOptions options = linear_options();
  options.strengths = {0.01};
  const auto fit = fit_fair_score(data.rows, labels_of(data), AucParity::intra, options);
  CHECK(fit.status == FitStatus::constraint_unmet);
  CHECK(fit.chosen.gap > 0.1);
}

TEST_CASE("a refit learns from the validation rows too, and is judged on all the rows") {
  const GroupedSample data = synthetic::GroupedSquare::sample(4000, 2);
  FairOptions options = linear_options();
  const auto fit = [&] { return fit_fair_score(data.rows, labels_of(data), AucParity::intra, options); };
  options.strengths = {1};
  const auto plain = fit();
  options.refit = true;
  const auto refitted = fit();
  CHECK_FALSE(plain.refitted);
  CHECK(refitted.chosen.auc == plain.chosen.auc);
  CHECK(refitted.model.parameters() != plain.model.parameters());
  CHECK(refitted.status == FitStatus::step_limit);
  CHECK(refitted.refitted.value().gaps.at(0) == measured_on(data, refitted.model).auc_gap(AucParity::intra));
}

TEST_CASE("sample weights change what is learned") {
  const GroupedSample data = synthetic::GroupedSquare::sample(6000, 3);
  FairOptions options = linear_options();
  const auto lean = [&] {
    const auto model = fit_fair_score(data.rows, labels_of(data), NoConstraint{}, options).model;
    return model.parameters()[0] / (model.parameters()[0] + model.parameters()[1]);
  };
  CHECK_THAT(lean(), WithinAbs(0.15, 0.1));
  for (const int group : data.groups) options.weights.push_back(group == 0 ? 0.85 / 0.15 : 0.15 / 0.85);
  CHECK_THAT(lean(), WithinAbs(0.85, 0.1));
}

TEST_CASE("a fair fit is the same on any number of threads, and can be stopped") {
  const GroupedSample data = synthetic::GroupedRings{}.sample(600, 4);
  FairOptions options{.hidden = {4}, .steps = 60, .batch_size = 32, .threads = 1};
  const auto fit = [&] { return fit_fair_score(data.rows, labels_of(data), RocLevels{}, options); };
  const Eigen::VectorXd alone = fit().model.parameters();
  options.threads = 3;
  CHECK(fit().model.parameters() == alone);
  options.threads = 1;
  options.progress = [](const Progress&) { return Flow::stop; };
  CHECK(fit().status == FitStatus::stopped);
}

TEST_CASE("constant scores do not pass for fair") {
  const GroupedSample data = synthetic::GroupedRings{}.sample(200, 5);
  const RowMatrix<double> blank = RowMatrix<double>::Zero(200, 2);
  CHECK(fit_fair_score(blank, labels_of(data), RocLevels{}, {.hidden = {}, .steps = 40}).status ==
        FitStatus::no_improvement);
}

TEST_CASE("a fair fit refuses data on which its constraint is undefined") {
  GroupedSample data = synthetic::GroupedRings{}.sample(200, 6);
  const auto fit = [&](const FairConstraint& constraint) {
    return fit_fair_score(data.rows, labels_of(data), constraint, {.hidden = {}, .steps = 1});
  };
  CHECK_THROWS_WITH(fit(RocLevels{{0}, {}}), says("`level` is 0"));
  CHECK_THROWS_WITH(fit(RocLevels{{}, {}}), says("there is no level"));
  for (std::size_t row = 0; row < data.labels.size(); ++row) data.labels[row] *= data.groups[row];
  CHECK_THROWS_WITH(fit(AucParity::xauc), says("the group '0' has no positives among the training rows"));
  std::ranges::fill(data.groups, 0);
  CHECK_THROWS_WITH(fit(AucParity::xauc), says("every row is in the group '0'"));
  CHECK_FALSE(fit(NoConstraint{}).chosen.gap);
}

}  // namespace
}  // namespace pairrank::testing
