// The calls that measure a matcher, spelt as the manual spells them, on sets small enough to work out by hand.

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/pairs/hamming.hpp>
#include <pairrank/pairs/pair_samplers.hpp>
#include <pairrank/pairs/pool_templates.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>
#include <pairrank/roc/cap_rows.hpp>
#include <pairrank/roc/choose_threshold.hpp>
#include <pairrank/roc/compare_matchers.hpp>
#include <pairrank/roc/distance.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/evaluate_trials.hpp>
#include <pairrank/roc/find_suspects.hpp>
#include <pairrank/roc/identify.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/requirements.hpp>
#include <pairrank/roc/roc_curve.hpp>
#include <pairrank/roc/search_intervals.hpp>
#include <pairrank/roc/thinned_points.hpp>
#include <pairrank/roc/trials.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

/// Three people on a line. The genuine distances are 1, 2 and 7, and the impostor distances under 7 are 4 and 6.
struct PeopleOnALine {
  std::vector<float> places{0, 1, 10, 12, 16, 23};
  Eigen::Map<const RowMatrix<float>> rows{places.data(), 6, 1};
  std::vector<int> people{0, 0, 1, 1, 2, 2};
};

}  // namespace

static_assert(Real<float> && NumberRange<std::vector<int>> && LabelRange<std::vector<std::string>>);
static_assert(LabelsLike<std::vector<int>, std::vector<long>> &&
              !LabelsLike<std::vector<int>, std::vector<std::string>>);
static_assert(DenseExpression<RowsRef<float>> && RealMatrix<Row<double>> && NumberRows<std::vector<std::vector<int>>>);
static_assert(Sample<std::vector<std::string>> && SampleLike<RowMatrix<float>, RowsRef<float>> &&
              Workers<LocalWorkers>);
static_assert(PackedSimilarity<Cosine> && PairCallable<Dot, Row<float>> && !TileSimilarity<Dot, float>);
static_assert(Similarity<Euclidean, RowMatrix<float>> && Cosine::comparison() == Comparison::cosine);

TEST_CASE_METHOD(PeopleOnALine, "the manual's exact curve") {
  const RocCurve curve = pair_roc(rows, people, Euclidean{}, {.max_fpr = 1, .thresholds = {-20}, .threads = 1});
  const OperatingPoint point = curve.at_fpr(0.1);
  CHECK((point.tpr == 2.0 / 3 && point.fnr == 1.0 / 3 && point.fpr == 0 && point.threshold == -4));
  CHECK((point.false_accepts == 0 && point.false_rejects == 1 && !point.below_resolution));
  CHECK(curve.at_threshold(-20).false_accepts == 1);
  CHECK_THAT(curve.auc(), WithinRel(34.0 / 36));
  CHECK_THAT(curve.partial_auc(1.0 / 6), WithinRel(1.0 / 9));
  CHECK_THAT(*curve.eer(), WithinRel(1.0 / 6));
  CHECK(thinned_points(curve, 2).back().fpr == 1);
  CHECK(pair_roc(rows, people, Euclidean{}, LocalWorkers(2)).auc() == curve.auc());
  CHECK(pair_roc(rows, people, rows, people, Euclidean{}).genuine_pairs() == 12);
  CHECK(pair_roc(rows, people, std::vector{1, 1, 1, 1, 0, 0}, Euclidean{}).auc() == 1);
  CHECK(pair_roc(rows, people, Euclidean{}, {.sessions = std::vector{0, 1, 0, 1, 0, 0}}).auc() == 1);

  const RocCurve sampled = pair_roc(rows, people, Euclidean{}, {.false_accepts = 500});
  CHECK(sampled.sampling()->impostor_share == 1);
  CHECK(tpr_sampling_interval(sampled, 0.1).low == point.tpr);
  CHECK(sampling_intervals_at(sampled, -4).tpr.high == point.tpr);
  CHECK_THROWS_AS(pair_roc(rows, people, Euclidean{}, {.progress = [](const auto&) { return Flow::stop; }}), Cancelled);
}

TEST_CASE_METHOD(PeopleOnALine, "the manual's evaluations") {
  const std::vector<std::string> groups{"a", "a", "a", "a", "b", "b"};
  const EvaluateOptions options{.fprs = {0.1}, .guard = true, .worst_pairs = 1};
  const Evaluation found = evaluate(rows, people, groups, Euclidean{}, options);
  const auto& point = found.points[0];
  const ErrorRate& misses = point.fnr;
  const Interval limits = point.tpr_interval.value();
  CHECK((misses.errors == 1 && misses.pairs == 3 && misses.kish_size == 3 && limits.contains(point.tpr)));
  CHECK((found.groups[1].name == "b" && point.groups[1].fnr.value == 1 && point.fpr_matrix[0][1].pairs == 8));
  CHECK(point.disparity.fnr.gap == 1);
  CHECK((found.highest_impostors[0].score == -16 && found.lowest_genuine[0].score == -49));
  CHECK((!point.guard->threshold && !point.guard->refusal.empty()));
  CHECK(found.warnings[0].kind == Caveat::few_identities);
  CHECK_THAT(found.warnings[0].message, says("there are 3 identities"));
  CHECK(compare_matchers(found, found).points[0].tpr_difference.value == 0);
  CHECK(judge(found, Requirements{.min_tpr = 0.7}).verdict == Verdict::undecided);
  CHECK(cap_rows_per_identity(people, 1).size() == 3);
  CHECK(find_suspects(rows, people, Euclidean{}).rows[0].nearest_row == 3);

  const std::vector<RowPair> pairs{{0, 1}, {4, 5}, {3, 4}, {0, 5}};
  const Eigen::VectorXd scores = pair_scores(rows, pairs, Euclidean{});
  CHECK(scores[2] == score_matrix(rows, rows, Euclidean{})(3, 4));
  CHECK(evaluate_trials(scores, pairs, people).auc.value == 0.75);
}

TEST_CASE_METHOD(PeopleOnALine, "the manual's searches") {
  const Identification found = identify(rows, people, Euclidean{}, IdentifyOptions{.retrieval = true});
  CHECK(found.cmc(3) == std::vector{5.0 / 6, 5.0 / 6, 1.0});
  CHECK_THAT(found.retrieval().map, WithinRel((5 + 1.0 / 3) / 6));
  CHECK(search_intervals(found, people).cmc[0].interval->contains(5.0 / 6));
  const auto pooled = pool_templates(rows, people);
  CHECK((pooled.rows(1, 0) == 11 && pooled.templates == std::vector{0, 1, 2}));
}

TEST_CASE("the manual's measures of given scores") {
  const std::vector scores{3.0, 1.0, 2.0, 0.0};
  const std::vector is_genuine{1, 1, 0, 0};
  const RocCurve curve = labelled_roc_curve(scores, is_genuine, 1);
  const RocCurve perfect = roc_curve(std::vector{1.0}, std::vector{-1.0});
  CHECK((curve.auc() == 0.75 && sup_distance(curve, perfect) == 0.5 && l1_distance(curve, perfect) == 0.25));
  const DetectionCostOptions even{.target_prior = 0.5};
  CHECK((bayes_threshold(even) == 0 && min_dcf(curve, even).value == 0.5 && actual_dcf(curve, even).value == 1));
  CHECK(detection_cost(curve.at_fpr(0), even) == 0.5);
  CHECK_THAT(cllr(perfect), WithinRel(std::log2(1 + std::exp(-1.0))));
  CHECK(min_cllr(perfect) == 0);
  CHECK(choose_threshold(curve).threshold == 1.5);
  CHECK(transfer_threshold(curve, perfect).evaluation.tpr == 0);
  CHECK(fold_accuracy(scores, is_genuine, std::vector{0, 1, 0, 1}).mean == 0.5);
  CHECK(errors_by_group(scores, is_genuine, std::vector{0, 1, 0, 1}, 1.5).groups[0].fpr.value == 1);
  CHECK(disparity(std::vector{0.25, 0.5}, std::vector{0.5, 0.5}).fdr == 0.875);
  CHECK(neyman_pearson_threshold(scores, 0.6).threshold > 3);
}

TEST_CASE_METHOD(PeopleOnALine, "the manual's samplers and codes") {
  CHECK((GenuinePairSampler(people).size() == 3 && ImpostorPairSampler(people).size() == 12));
  CHECK(TupleSampler({{6, 2}}).tuples() == 15);
  CHECK(RandomStream(1, 2).normal() == RandomStream(1, 2).normal());
  CHECK(Hamming{}(std::vector<std::uint8_t>{0b101}, std::vector<std::uint8_t>{0b110}) == -2);
  CHECK(usable_cores() >= 1);
}

}  // namespace pairrank::testing
