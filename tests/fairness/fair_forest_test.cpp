#include <cmath>
#include <cstdint>
#include <vector>

#include <pairrank/fairness/fit_fair_forest.hpp>
#include <pairrank/synthetic/two_groups.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

GroupedLabels labels_in(const synthetic::GroupedSample& sample) { return {sample.labels, 1, sample.groups}; }

GroupedScores measured_on(const synthetic::GroupedSample& sample, const RankingForest& forest) {
  return grouped_scores(item_scores(sample.rows, forest), labels_in(sample));
}

RankingForest uncorrected(const RankingForest& forest) { return {forest.trees(), forest.aggregation()}; }

/// The first column is normal, and higher by 1 for a positive. The second is the group, which hints at the class.
synthetic::GroupedSample with_unequal_base_rates(Index count, std::uint64_t seed) {
  synthetic::GroupedSample sample{RowMatrix<double>(count, 2), {}, {}};
  RandomStream random(seed);
  for (Index row = 0; row < count; ++row) {
    const auto group = int(random.below(2));
    const int positive = int(random.uniform() < 0.25 + 0.4 * group);
    sample.rows.row(row) << random.normal() + positive, group;
    sample.groups.push_back(group);
    sample.labels.push_back(positive);
  }
  return sample;
}

}  // namespace

TEST_CASE("a fair forest reaches the optimum of example 10.11") {
  const auto sample = synthetic::GroupedSquare::sample(40'000, 0);
  const auto test = synthetic::GroupedSquare::sample(100'000, 1);
  const auto fit = fit_fair_forest(sample.rows, labels_in(sample), AucParity::intra,
                                   {.strengths = {1}, .weight_decays = {0.01}}, {.trees = 10, .min_leaf = 50});
  const GroupedScores found = measured_on(test, fit.model);
  CHECK(found.auc().value() > 0.733 - 0.01);
  CHECK(std::abs(found.auc_gap(AucParity::intra).value()) < 0.03);
  CHECK(std::abs(measured_on(test, uncorrected(fit.model)).auc_gap(AucParity::intra).value()) > 0.2);
}

TEST_CASE("a fair forest closes the gaps between two ROC curves") {
  const auto sample = with_unequal_base_rates(10'000, 0);
  const auto test = with_unequal_base_rates(50'000, 1);
  const auto fit = fit_fair_forest(sample.rows, labels_in(sample), RocLevels{},
                                   {.strengths = {1}, .weight_decays = {0.01}, .steps = 1000}, {.trees = 10});
  const GroupedScores found = measured_on(test, fit.model);
  CHECK(found.auc().value() > 0.75);  // the first column alone is fair, and has 0.760
  for (const auto gap : found.gaps(RocLevels{})) CHECK(std::abs(gap.value()) < 0.05);
  CHECK(measured_on(test, uncorrected(fit.model)).roc_gap(ClassSide::negatives, 0.25).value() > 0.3);
}

TEST_CASE("a fair forest is the model that was judged, on any threads, and no tree sees the validation rows") {
  const auto sample = synthetic::GroupedSquare::sample(1500, 2);
  const GroupedLabels labels = labels_in(sample);
  const ForestOptions forest{.trees = 5,
                             .replacement = Replacement::without,
                             .aggregation = GENERATE(ForestAggregation::rank, ForestAggregation::log_likelihood_ratio)};
  FairOptions options{.strengths = {1}, .steps = 60, .batch_size = 64, .learning_rate = 0.03, .threads = 1};
  const auto fit = fit_fair_forest(sample.rows, labels, AucParity::xauc, options, forest);
  const Eigen::VectorXd scores = item_scores(take_rows(sample.rows, fit.validation_rows), fit.model);
  const GroupedScores judged = grouped_scores(scores, labels.subset(fit.validation_rows));
  CHECK_THAT(judged.auc().value(), WithinAbs(fit.chosen.auc, 1e-4));
  CHECK_THAT(judged.auc_gap(AucParity::xauc).value(), WithinAbs(fit.chosen.gaps.at(0), 1e-3));
  CHECK(fit.model.trees()[0].nodes()[0].examples == labels.rows() - std::ssize(fit.validation_rows));
  options.threads = 3;
  CHECK(fit_fair_forest(sample.rows, labels, AucParity::xauc, options, forest).model.corrections() ==
        fit.model.corrections());
}

TEST_CASE("the gradient of a forest's corrections is that of its scores") {
  const auto sample = synthetic::GroupedSquare::sample(400, 3);
  const ForestOptions options{.trees = 3, .min_leaf = 2};
  const auto examples = detail::labelled_examples("test", sample.rows, sample.labels, 1, {});
  const RankingForest forest = fit_ranking_forest(sample.rows, sample.labels, 1, options).model;
  const detail::ForestCorrector corrector(forest, examples, options);
  detail::CellCorrections model = corrector.start();
  RandomStream random(1);
  RowMatrix<float> slopes(400, 1);
  for (float& slope : slopes.reshaped()) slope = float(random.normal());
  Eigen::VectorXf gradient = Eigen::VectorXf::Zero(model.parameters().size());
  model.backward(corrector.inputs(), {}, slopes, gradient);
  // The scores are linear in the parameters, so a unit vector gives one derivative.
  for (Index k = 0; k < gradient.size(); ++k) {
    model.parameters() = Eigen::VectorXf::Unit(gradient.size(), k);
    CHECK_THAT(model_outputs(corrector.inputs(), model).col(0).dot(slopes.col(0)), WithinAbs(gradient[k], 1e-3));
  }
}

TEST_CASE("a fair forest can be stopped, finds nothing in constant rows, and refuses what it would ignore") {
  const auto sample = synthetic::GroupedSquare::sample(400, 3);
  const GroupedLabels labels = labels_in(sample);
  const auto stop_growing = [](const Progress& now) { return now.stage == "trees" ? Flow::stop : Flow::proceed; };
  const auto stopped = fit_fair_forest(sample.rows, labels, AucParity::intra, {.threads = 1, .progress = stop_growing});
  CHECK(stopped.status == FitStatus::stopped);
  CHECK(stopped.model.trees().size() == 1);
  CHECK(fit_fair_forest(RowMatrix<double>::Ones(400, 2), labels, AucParity::intra, {.steps = 5}).status ==
        FitStatus::no_improvement);
  CHECK_THROWS_WITH(fit_fair_forest(sample.rows, labels, AucParity::intra, {}, {.seed = 1}),
                    says("set them in `options`"));
  CHECK_THROWS_WITH(fit_fair_forest(sample.rows.topRows(9), labels, AucParity::intra),
                    says("`labels` has 400 entries"));
  const std::vector<RankingTree>& trees = stopped.model.trees();
  CHECK_THROWS_WITH(RankingForest(trees, ForestAggregation::rank, {}), says("0 lists for 1 trees"));
  CHECK_THROWS_WITH(RankingForest(trees, ForestAggregation::rank, {{1.0}}), says("a finite correction for each"));
}

}  // namespace pairrank::testing
