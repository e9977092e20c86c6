// The manual's names for U-statistics, weights, trees, label ranking and fairness, used as it shows them.

#include <cmath>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include <pairrank/fairness/audit.hpp>
#include <pairrank/fairness/fit_fair_forest.hpp>
#include <pairrank/fairness/fit_fair_score.hpp>
#include <pairrank/fairness/losses.hpp>
#include <pairrank/labelrank/consensus.hpp>
#include <pairrank/labelrank/fit_bradley_terry.hpp>
#include <pairrank/labelrank/ova.hpp>
#include <pairrank/labelrank/ovo.hpp>
#include <pairrank/labelrank/places.hpp>
#include <pairrank/pairrank.hpp>
#include <pairrank/synthetic/dyadic_tree.hpp>
#include <pairrank/synthetic/two_groups.hpp>
#include <pairrank/treerank/fit_forest.hpp>
#include <pairrank/treerank/fit_tree.hpp>
#include <pairrank/treerank/importance.hpp>
#include <pairrank/treerank/print.hpp>
#include <pairrank/treerank/stumps.hpp>
#include <pairrank/ustat/auc.hpp>
#include <pairrank/ustat/bounds.hpp>
#include <pairrank/ustat/complete.hpp>
#include <pairrank/ustat/concordance.hpp>
#include <pairrank/ustat/distributed.hpp>
#include <pairrank/ustat/incomplete.hpp>
#include <pairrank/ustat/kendall.hpp>
#include <pairrank/ustat/mmd.hpp>
#include <pairrank/ustat/planner.hpp>
#include <pairrank/ustat/spread.hpp>
#include <pairrank/ustat/vus.hpp>
#include <pairrank/weighting/censoring.hpp>
#include <pairrank/weighting/positive_unlabelled.hpp>
#include <pairrank/weighting/shares.hpp>
#include <pairrank/weighting/weights.hpp>

#include "support/catch.hpp"

namespace pairrank::testing::manual_of_the_thesis {
namespace {

using Numbers = std::vector<double>;

auto about(double value) { return WithinAbs(value, 1e-9); }

TEST_CASE("the manual's U-statistics") {
  const Numbers xs{1, 2, 4, 8, 16};
  const auto gap = [](double a, double b) { return std::abs(a - b); };
  const UStatistic all = u_statistic(xs, gap);
  const auto [low, high] = all.interval(0.95);
  CHECK_THAT(all.value, about(7.2));
  CHECK_THAT(low + high, about(14.4));
  CHECK(all.tuples == 10);
  CHECK(u_statistic(std::tuple{with_degree<2>(xs)}, gap, {.exact_error = true}).value == all.value);
  CHECK_THAT(incomplete_u_statistic(xs, gap, {.tuples = 10, .replacement = Replacement::without}).value, about(7.2));
  CHECK_THAT(u_statistic(xs, symmetrised([](double a, double b) { return a - b + 1; })).value, about(1));
  CHECK_THAT(u_statistic(xs, of_squared_distance([](double square) { return square / 2; })).value, about(37.2));
  CHECK_THAT(u_statistic(xs, of_dot_product([](double dot) { return dot; })).value, about(31));
  CHECK_THAT(distributed_u_statistic(xs, gap, LocalWorkers(1), {.rounds = 2}).value, about(7.2));

  const auto& components = all.components.value();
  const double error = all.standard_error.value();
  CHECK_THAT(complete_variance(components, all.rows), about(error * error));
  const auto tuples = plan_incomplete(components, all.rows, 1.1 * error);
  CHECK(incomplete_variance(components, all.rows, tuples, Replacement::with) <= 1.21 * error * error);
  const auto design = plan_distributed(components, all.rows, 2, 1.1 * error, {.max_tuples = 1});
  CHECK(distributed_variance(components, all.rows, design) <= 1.21 * error * error);
}

TEST_CASE("the manual's stock statistics and bounds") {
  const Numbers xs{1, 2, 4, 8, 16};
  const std::vector grades{0, 1, 0, 1, 1};
  CHECK_THAT(sample_variance(xs).value, about(37.2));
  CHECK_THAT(gini_mean_difference(xs).value, about(7.2));
  CHECK_THAT(kendall_tau(xs, xs).tau_a.value, about(1));
  CHECK_THAT(auc_statistic(Numbers{2, 8, 16}, Numbers{1, 4}).value, about(5. / 6));
  CHECK_THAT(vus_statistic(xs, grades).value, about(5. / 6));
  CHECK_THAT(concordance_index(xs, grades, xs).index.value, about(0));
  CHECK_THAT(squared_mmd(Numbers{0, 0}, Numbers{1, 1}, GaussianKernel(1)).value, about(2 - 2 * std::exp(-0.5)));

  CHECK_THAT(energy_distance(Numbers{0, 0}, Numbers{1, 1}).value, about(2));
  CHECK(two_sample_test(xs, xs, EnergyKernel(), {.permutations = 19}).p_value == 1);

  CHECK_THAT(complete_deviation_bound(200, 1), about(std::sqrt(std::log(40) / 200)));
  CHECK(incomplete_deviation_bound(100, 1) == complete_deviation_bound(200, 1));
  CHECK(risk_deviation_bound(200, 0.5, 1) == 2 * complete_deviation_bound(200, 1));
  CHECK(pointwise_roc_bound(200, 0.5, 1) > risk_deviation_bound(200, 0.5, 1));
  CHECK(complete_vc_bound(800, 2) < complete_vc_bound(200, 2));
  CHECK(incomplete_vc_bound(200, 400, 2) < incomplete_vc_bound(200, 100, 2));
}

TEST_CASE("the manual's weights") {
  const std::vector strata{0, 0, 0, 1};
  const Numbers weights = stratum_weights(strata, uniform_shares(strata));
  CHECK_THAT(weights[3], about(2));
  CHECK(class_weights(strata, shares_of(strata)) == Numbers(4, 1));
  CHECK(class_stratum_weights(strata, strata, {{{0, 0}, 0.5}, {{1, 1}, 0.5}}) == weights);
  CHECK_THAT(effective_sample_size(weights), about(3));
  CHECK_THAT(clip_weights(weights, 1.5)[3], about(1.5));
  CHECK_THAT(pu_weights(strata, 0.5)[3], about(4));
  CHECK(pu_posteriors(Numbers{1, 2, 3, 4}, strata, 0.5) == Numbers{0, 0, 0, 1});
  CHECK_THAT(kaplan_meier(Numbers{1, 2, 3}, std::vector{0, 1, 1}).at(2), about(0.5));
  CHECK_THAT(censoring_weights(Numbers{1, 2, 3}, std::vector{0, 1, 1})[1], about(1.5));
}

TEST_CASE("the manual's trees and forests") {
  const RowMatrix<double> rows{{0}, {1}, {2}, {10}, {11}, {12}};
  const std::vector labels{0, 0, 0, 1, 1, 1};
  const std::vector<std::string> names{"age"};
  const TreeFit<RankingTree> tree = fit_ranking_tree(rows, labels, 1, StumpLeafRank{}, {.depth = 1, .min_leaf = 1});
  CHECK(tree.positives == 3);
  CHECK(tree.model.training_auc() == 1);
  CHECK(tree.model.roc_knots().size() == 3);
  CHECK(item_scores(rows, tree.model)[5] == 2);
  CHECK(feature_importance(tree.model)[0] == 0.5);
  CHECK_THAT(to_text(tree.model, names), says("if age > 6"));
  CHECK_THAT(to_graphviz(tree.model), says("digraph"));

  const SimilarityTree pairs =
      fit_similarity_tree(rows, labels, StockMap::max_min, SquareLeafRank{}, {.min_leaf = 1}).model;
  CHECK(pair_feature_names(pairs, names) == std::vector<std::string>{"max(age)", "min(age)"});
  const SimilarityForest forest = fit_similarity_forest(rows, labels, {.trees = 5, .min_leaf = 1}).model;
  CHECK(forest(rows.row(0), rows.row(1)) > forest(rows.row(0), rows.row(5)));
  const RankingForest items = fit_ranking_forest(rows, labels, 1, {.trees = 5, .min_leaf = 1}).model;
  CHECK(item_scores(rows, RankingForest(items.trees(), ForestAggregation::posterior))[5] > 0.5);
}

TEST_CASE("the manual's label ranking") {
  const RowMatrix<double> rows{{0}, {1}, {10}, {11}};
  const std::vector<std::string> labels{"tea", "tea", "juice", "juice"};
  const auto side_of_five = [](const BinarySample<double>& sample) {
    return [sign = sample.positive[0] == 1 ? -1 : 1](Row<double> x) { return sign * (x[0] - 5); };
  };
  const auto ranked = rank_labels(rows, fit_ovo(rows, labels, side_of_five).model);
  CHECK(ranked.label(0, 1) == "juice");
  CHECK_FALSE(ranked.cyclic[0]);
  CHECK(top_k_error(rank_labels(rows, fit_ova(rows, labels, side_of_five).model, {.top = 1}), labels, 1) == 0);
  const RowMatrix<double> places{{1, 2}, {1, 2}, {2, 1}, {2, NAN}};
  CHECK(mean_kendall_tau(rank_labels(rows, fit_ovo_from_places(rows, places, side_of_five).model), places) == 1);
  CHECK(synthetic::DyadicTree{}.sample(3, 0).labels.size() == 3);
}

TEST_CASE("the manual's rankings") {
  const Ranking best = ranking_by_score(Numbers{2, 1, 3});
  const Ranking reversed{1, 0, 2};
  CHECK(places_of(best) == std::vector{1, 2, 0});
  CHECK(kendall_distance(best, reversed) == 3);
  CHECK(footrule_distance(best, reversed) == 4);
  CHECK(spearman_distance(best, reversed) == 8);
  CHECK(hamming_distance(best, reversed) == 2);

  const RowMatrix<double> wins = pairwise_wins(std::vector{best, reversed}, Numbers{2, 1});
  CHECK(borda_ranking(wins) == best);
  CHECK(copeland_ranking(wins) == best);
  CHECK(kemeny_ranking(wins, {.exact_limit = 20}).exact);
  CHECK(ranking_by_score(fit_bradley_terry(wins, {.prior = 0.1}).model.strengths()) == best);
  RandomStream random(0);
  CHECK_THAT(Mallows(best, 0).probability(reversed), about(1. / 6));
  CHECK_THAT(PlackettLuce({2, 1, 3}).log_probability(best), about(std::log(1. / 3)));
  CHECK(Thurstone({200, 100, 300}).draw(random) == best);
}

TEST_CASE("the manual's measures of fairness") {
  const GroupedLabels labels(std::vector{0, 1, 0, 1}, 1, std::vector{0, 0, 1, 1});
  const Numbers scores{0, 100, 300, 200};
  const auto measured = grouped_scores(scores, labels);
  CHECK(measured.auc_gap(gamma_of(AucParity::intra, labels)) == 1);
  CHECK(measured.roc_gap(ClassSide::negatives, 0.25) == 0.75);
  CHECK(measured.sup_roc_gap(ClassSide::positives) == 1);
  const FairnessAudit audit = audit_scores(scores, labels, {.resamples = 0});
  CHECK(audit.pairs[0].parities[std::size_t(AucParity::intra)].value == 1);
  CHECK_FALSE(gamma_of(MixtureAuc{{1, 0, 0, 0}, {0, 0, 1, 0}}, MixtureAuc{{1, 0, 0, 0}, {0, 1, 0, 0}}));
  CHECK_THAT(smoothed_auc_loss(scores, labels).value, about(0.5));
  CHECK_THAT(smoothed_auc_gap(scores, labels, AucParity::intra).value, about(1));
  CHECK_THAT(smoothed_roc_gap(scores, labels, ClassSide::negatives).value, about(0.5));
}

TEST_CASE("the manual's fair fits") {
  const auto [rows, classes, groups] = synthetic::GroupedSquare::sample(400, 0);
  const GroupedLabels labels(classes, 1, groups);
  const FairOptions brief{.strengths = {0, 1}, .weight_decays = {0.01}, .hidden = {}, .steps = 5, .batch_size = 32};
  const auto fit = fit_fair_score(rows, labels, RocLevels{.negatives = {0.1}, .positives = {}}, brief);
  const TradeOff& strongest = fit.curve.at(1);
  CHECK(strongest.strength == 1);
  CHECK(strongest.gap.has_value());
  const FairFit<RankingForest> forest = fit_fair_forest(rows, labels, NoConstraint{}, brief, {.trees = 2});
  CHECK(forest.model.corrections().size() == 2);
}

}  // namespace
}  // namespace pairrank::testing::manual_of_the_thesis
