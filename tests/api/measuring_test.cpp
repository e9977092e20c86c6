#include <array>
#include <cmath>
#include <string>
#include <tuple>
#include <vector>

#include "everything.hpp"

namespace user {

TEST_CASE("core") {
  const EncodedLabels<LabelOf<Labels>> encoded = encode_labels(Labels{7, 3, 7});
  CHECK(encoded.codes == Labels{1, 0, 1});
  CHECK(to_string(FitStatus::converged) == "converged");
  CHECK(Interval{0, 1}.contains(0.5));
  CHECK_THAT(normal_cdf(normal_quantile(0.25)), near(0.25));

  RandomStream random(1, 2, 3);
  CHECK(random.bits() == RandomStream(1, 2, 3).bits());
  CHECK((random.below(5) < 5 && random.uniform() < 1 && std::isfinite(random.normal())));
  Labels order{0, 1, 2};
  random.shuffle(order);
  CHECK(std::ranges::is_permutation(order, Labels{0, 1, 2}));

  const LocalWorkers workers(3);
  CHECK((workers.size() == 3 && workers.processes() == 1 && workers.process() == 0));
  CHECK(workers.exchange({Message(2)}).at(0).size() == 2);
#ifdef PAIRRANK_WITH_MPI
  static_assert(Workers<MpiWorkers> && std::constructible_from<MpiWorkers, MPI_Comm, int>);
  static_assert(std::default_initializable<MpiSession> && std::default_initializable<MpiWorkers>);
#endif
}

TEST_CASE("similarities and samplers") {
  const Rows rows{{3, 4}, {1, 0}, {0, 2}};
  const std::vector<RowPair> pairs{{0, 1}};
  CHECK_THAT(pair_scores(rows, pairs, Cosine{}, RunOptions{})[0], near(0.6));
  CHECK(pair_scores(rows, rows, pairs, Dot{})[0] == 3);
  CHECK(score_matrix(rows, rows, Euclidean{})(1, 2) == -5);

  const Bilinear form(Rows{{1, 0}, {0, -1}});
  const Bilinear copy(form.factor(), form.negative_coordinates());
  CHECK_THAT(copy(rows.row(0), rows.row(2)), near(-8));
  CHECK((copy.comparison() == Comparison::dot && copy.embed(rows).rows() == 3));

  RandomStream random(0);
  const GenuinePairSampler genuine(Labels{5, 5, 6});
  CHECK((genuine.size() == 1 && genuine[0] == pairs[0] && genuine.draw(random) == pairs[0]));
  const PairSampler<PairKind::impostor> impostor = ImpostorPairSampler(Labels{5, 5, 6});
  CHECK(impostor.draw(4, 1, 2).at(3) == impostor.draw_at(3, 1, 2));

  const TupleSampler sampler({SampleShape{4, 2}}, TupleSamplerOptions{.replacement = Replacement::without});
  std::array<Index, 2> tuple{};
  sampler.draw(0, tuple);
  CHECK((sampler.width() == 2 && sampler.tuples() == 6 && tuple[0] != tuple[1]));
}

TEST_CASE("curves from scores") {
  const Numbers genuine{2, 4}, impostor{1, 3}, ones{1, 1}, scores{1, 2, 3, 4};
  const Labels labels{0, 1, 0, 1};
  const RocCurve curve = roc_curve(genuine, impostor);
  CHECK((curve.auc() == 0.75 && curve.eer() == 0.5 && curve.max_fpr() == 1 && curve.partial_auc(1) == 0.75));
  CHECK((curve.genuine_pairs() == 2 && curve.impostor_pairs() == 2 && curve.points().back().fpr == 1));
  CHECK((curve.at_fpr(0).tpr == 0.5 && curve.at_threshold(2).fpr == 0.5));
  CHECK(sup_distance(curve, roc_curve(genuine, impostor, ones, ones)) == 0);
  CHECK(l1_distance(curve, labelled_roc_curve(scores, labels, 1)) == 0);
  CHECK(labelled_roc_curve(scores, labels, 1, Numbers(4, 2)).auc() == 0.75);
  CHECK_THAT(min_dcf(curve, {.target_prior = 0.5}).value, near(0.5));
  CHECK(min_cllr(curve) <= cllr(curve));

  CHECK(fold_accuracy(Numbers{1, 4, 1, 4}, labels, Labels{0, 0, 1, 1}).mean == 1);
  CHECK(errors_by_group(scores, labels, Labels{0, 0, 1, 1}, 2.5).groups.at(1).fpr.errors == 1);
  CHECK_THAT(disparity(Numbers{0.1, 0.2}, Numbers{0.3, 0.3}).fpr.ratio.value(), near(2));
  CHECK_FALSE(neyman_pearson_threshold(impostor, 0.01).refusal.empty());
  CHECK(identify(scores, labels, Labels{0, 0, 1, 1}).cmc(1).at(0) == 1);
}

TEST_CASE("curves over all pairs") {
  const auto [rows, identities, classes, groups] = People();
  CHECK(pair_roc(rows, identities, Cosine{}, {.max_fpr = 0.1}).at_fpr(0.01).tpr == 1);
  CHECK(pair_roc(rows, identities, Cosine{}, LocalWorkers(2)).genuine_pairs() == 48);
  CHECK(pair_roc(rows, identities, Numbers(32, 2), Cosine{}).auc() == 1);
  CHECK(pair_roc(rows, identities, rows, identities, Cosine{}).genuine_pairs() == 128);
  const ProgressCallback stop = [](const Progress&) { return Flow::stop; };
  CHECK_THROWS_AS(pair_roc(rows, identities, Cosine{}, {.progress = stop}), Cancelled);
  CHECK(cap_rows_per_identity(identities, 2, 1).size() == 16);

  const Evaluation plain = evaluate(rows, identities, Cosine{}, {.fprs = {0.1}});
  const Evaluation grouped = evaluate(rows, identities, groups, Cosine{}, {.fprs = {0.1}});
  CHECK(grouped.groups.size() == 2);
  CHECK(compare_matchers(plain, plain).auc_difference.value == 0);

  const Identification found = identify(rows, identities, rows, identities, Cosine{}, {.candidates = 2});
  CHECK((found.mated_probes() == 32 && found.non_mated_probes() == 0 && found.at_threshold(0, 1).fnir == 0));
  const Identification open({ProbeSearch{.candidates = {{0, 0.25}}}, found.searches().at(0)});
  CHECK(open.at_fpir(0, 1).fnir == 0);
}

TEST_CASE("U-statistics") {
  const Numbers xs{1, 2, 3, 4, 5, 6}, ones(6, 1);
  const auto product = [](double x, double z) { return x * z; };
  const std::tuple<WithDegree<1, Numbers>, WithDegree<1, Numbers>> samples{with_degree<1>(xs), with_degree<1>(ones)};
  const UStatistic complete = u_statistic(xs, ones, product);
  CHECK((complete.value == 3.5 && complete.interval(0.9).contains(3.5)));
  CHECK((u_statistic(samples, product).value == 3.5 && u_statistic(ones, product).value == 1));

  const IncompleteOptions all{.tuples = 36, .replacement = Replacement::without};
  CHECK_THAT(incomplete_u_statistic(samples, product, all).value, near(3.5));
  CHECK_THAT(incomplete_u_statistic(xs, ones, product, all).value, near(3.5));
  CHECK(incomplete_u_statistic(ones, product, {.tuples = 5}).value == 1);

  const LocalWorkers workers(2);
  CHECK_THAT(distributed_u_statistic(samples, product, workers).value, near(3.5));
  CHECK_THAT(distributed_u_statistic(xs, ones, product, workers, {.rounds = 2}).value, near(3.5));
  CHECK(distributed_u_statistic(ones, product, workers).value == 1);
}

TEST_CASE("stock U-statistics") {
  const Numbers xs{1, 2, 3, 4, 5, 6};
  const Labels grades{0, 0, 1, 1, 2, 2};
  CHECK(auc_statistic(xs, xs).value == 0.5);
  CHECK_THAT(sample_variance(xs).value, near(3.5));
  CHECK_THAT(gini_mean_difference(xs).value, near(7.0 / 3));
  CHECK(kendall_tau(xs, xs).concordant == 15);
  CHECK(concordance_index(xs, Labels(6, 1), Numbers{6, 5, 4, 3, 2, 1}).concordant == 15);
  CHECK_THAT(vus_statistic(xs, grades).value, near(1));
  CHECK_THAT(squared_mmd(Numbers(3, 0), Numbers(3, 1), GaussianKernel(1)).value, near(2 - 2 * std::exp(-0.5)));
  const People people;
  CHECK(within_cluster_scatter(people.rows, people.identities).value < 1e-3);
  CHECK(similarity_risks(people.rows, people.identities, Cosine{}).genuine.value > 0.99);
}

TEST_CASE("variances, plans and bounds") {
  const HoeffdingComponents components{.degrees = {1, 1}, .single = {1, 2}, .interaction = 4};
  const std::vector<Index> rows{100, 100};
  const double complete = complete_variance(components, rows);
  CHECK_THAT(complete, near(0.03 + 4e-4));
  CHECK(components.total() == 7);
  const auto tuples = plan_incomplete(components, rows, 0.2, Replacement::with);
  CHECK(incomplete_variance(components, rows, tuples, Replacement::with) <= 0.04);
  CHECK(distributed_variance(components, rows, plan_distributed(components, rows, 4, 0.2)) <= 0.04);

  CHECK(complete_deviation_bound(200, 10, 0.9) == incomplete_deviation_bound(100, 10, 0.9));
  CHECK(risk_deviation_bound(200, 0.5, 10, 0.9) < pointwise_roc_bound(200, 0.5, 10, 0.9));
  CHECK(incomplete_vc_bound(200, 100'000, 3, 0.9) < complete_vc_bound(200, 3, 0.9));
}

TEST_CASE("the thesis's distributions") {
  using namespace synthetic;
  const NoiseMargin margin(0.5);
  for (const LabelledSample& drawn : {DyadicTree{}.sample(9, 0), margin.sample(9, 0), PowerDensities{}.sample(9, 0),
                                      QuarterCircle::sample(9, 0), SphereCaps::sample(9, 0), TwoHalves::sample(9, 0)})
    CHECK(drawn.rows.rows() == 9);
  for (const GroupedSample& drawn : {GroupedSquare::sample(9, 0), GroupedRings{}.sample(9, 0)})
    CHECK(drawn.groups.size() == 9);
  CHECK(DyadicTree{.depth = 2}.posterior(0.3).size() >= 4);
  CHECK(PowerDensities{}.risk(PowerDensities{}.optimal_threshold()) < PowerDensities{}.risk(0.1));
  CHECK(margin.tpr(0.5) >= margin.fpr(0.5));
  for (const double chance :
       {margin.posterior(0.3), NoiseMargin::entry(0.2, 0.3), NoiseMargin::kLevel, QuarterCircle::posterior(0.3, 0.4),
        QuarterCircle::optimal_tpr(0.1), TwoHalves::pair_posterior(0.1, 0.2)})
    CHECK(Interval{0, 1}.contains(chance));
  CHECK((QuarterCircle::kOptimalAuc > TwoHalves::kOptimalAuc && SphereCaps::means().rows() == 3));
}

TEST_CASE("rankings of labels") {
  const Ranking order = ranking_by_score(Numbers{1, 3, 2}), plain{0, 1, 2};
  CHECK(places_of(order) == Labels{2, 0, 1});
  CHECK((kendall_distance(order, plain) == 2 && footrule_distance(order, plain) == 4));
  CHECK((spearman_distance(order, plain) == 6 && hamming_distance(order, plain) == 3));

  const Rows wins = pairwise_wins(std::vector{order, plain}, Numbers{3, 1});
  CHECK((borda_ranking(wins) == order && copeland_ranking(wins) == order && kemeny_ranking(wins).ranking == order));
  const PlackettLuce fitted = fit_bradley_terry(wins, {.prior = 0.1}).model;
  CHECK(ranking_by_score(fitted.strengths()) == order);

  RandomStream random(0);
  const Mallows mallows(order, 50);
  CHECK((mallows.draw(random) == mallows.mode() && mallows.concentration() == 50));
  CHECK_THAT(std::log(mallows.probability(plain)), near(mallows.log_probability(plain)));
  CHECK_THAT(std::log(fitted.probability(plain)), near(fitted.log_probability(plain)));
  CHECK(PlackettLuce({1, 1e20, 1e10}).draw(random) == order);
  const Thurstone thurstone({0, 200, 100}, {1, 1, 1});
  CHECK((thurstone.draw(random) == order && thurstone.means().size() == thurstone.deviations().size()));
}

TEST_CASE("weights") {
  const Labels labels{0, 0, 0, 1};
  const Shares<int> uniform = uniform_shares(labels);
  CHECK(shares_of(labels).at(0) == 0.75);
  CHECK_THAT(class_weights(labels, uniform).back(), near(2));
  CHECK(stratum_weights(labels, uniform) == class_weights(labels, uniform));
  CHECK_THAT(class_stratum_weights(labels, labels, {{{0, 0}, 0.5}, {{1, 1}, 0.5}}).back(), near(2));
  CHECK(biased_subsample(labels, uniform).size() <= 4);
  CHECK_THAT(effective_sample_size(clip_weights(Numbers{1, 5}, 1)), near(2));
  const Numbers importance = importance_weights(Rows{{1}, {3}}, [](Row<double> row) { return row[0]; });
  CHECK_THAT(importance[1] / importance[0], near(3));
  CHECK_THAT(estimate_shares(Rows{{1, 0}, {1, 0}, {1, 0}, {0, 1}}, uniform).model.at(0), near(0.75));

  const Numbers times{1, 2, 3, 4};
  const Labels observed{1, 0, 1, 1};
  CHECK(kaplan_meier(times, observed).at(1) == 0.75);
  CHECK(censoring_weights(times, observed) == censoring_weights(times, observed, Labels(4, 0)));
  CHECK(pu_weights(labels, 0.5).size() == pu_weights(labels, 0.5, pu_posteriors(times, labels, 0.5)).size());
}

TEST_CASE("measures of fairness") {
  const Numbers scores{1, 3, 2, 4, 1, 2, 3, 4};
  const GroupedLabels labels(Labels{0, 0, 1, 1, 0, 0, 1, 1}, 1, Labels{0, 0, 0, 0, 1, 1, 1, 1});
  CHECK((labels.rows() == 8 && labels.groups() == 2 && labels.names().at(1) == "1" && labels.cells().back() == 3));
  CHECK(labels.subset(std::vector<Index>{0, 7}).rows() == 2);
  CHECK(GroupedLabels(Labels{0, 1}, 1, EncodedLabels<std::string>{{0, 1}, {"a", "b"}}).names().at(0) == "a");

  const GroupedScores measured = grouped_scores(scores, labels, Numbers(8, 1));
  CHECK((measured.groups() == 2 && measured.auc(0, 0) == 0.75 && measured.auc() > 0.75));
  const double gap = measured.auc_gap(AucParity::intra, GroupPair{0, 1}).value();
  CHECK_THAT(std::abs(gap), near(0.25));
  CHECK_THAT(measured.auc_gap(AucConstraint(gamma_of(AucParity::intra, labels))).value(), near(gap));
  CHECK(gamma_of(MixtureAuc{{1, 0, 0, 0}, {0, 1, 0, 0}}, MixtureAuc{{0, 0, 1, 0}, {0, 0, 0, 1}}).has_value());
  CHECK(std::abs(*measured.roc_gap(ClassSide::negatives, 0.25)) <= measured.sup_roc_gap(ClassSide::negatives));
  CHECK(measured.gaps(FairConstraint(NoConstraint{})).empty());
  CHECK(audit_scores(scores, labels, {.resamples = 0}).pairs.at(0).parities[0].value == gap);
  CHECK(to_string(kAucParities[0]) == "intra");

  const SmoothedAucOptions sharp{.bandwidth = 1e-3};
  CHECK_THAT(smoothed_auc_loss(scores, labels, {}, sharp).value, near(1 - *measured.auc()));
  CHECK_THAT(smoothed_auc_gap(scores, labels, AucParity::intra, {}, {}, sharp).value, near(gap));
  CHECK_THAT(smoothed_roc_gap(scores, labels, ClassSide::positives, {}, {2.5, 1e-3}).value, near(0.5));
}

}  // namespace user
