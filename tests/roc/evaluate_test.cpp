#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/compare_matchers.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "roc/crowd.hpp"
#include "support/instruction_sets.hpp"

namespace pairrank::testing {
namespace {

void check_point(const EvaluatedPoint& point, const OracleEvaluation& oracle) {
  const double threshold = point.threshold.value_or(HUGE_VAL);
  CAPTURE(threshold);
  const OracleRate fpr = oracle.fpr(threshold);
  const OracleRate fnr = oracle.fnr(threshold);
  check_error_rate(point.fpr, fpr);
  check_error_rate(point.fnr, fnr);
  CHECK_THAT(*point.identity_weighted_fpr.value, WithinRel(fpr.balanced().rate(), 1e-9));
  CHECK_THAT(*point.identity_weighted_fnr.value, WithinRel(fnr.balanced().rate(), 1e-9));
  CHECK(point.identity_weighted_fpr.interval.value().contains(*point.identity_weighted_fpr.value));
  check_limits(point.identity_weighted_fnr.interval,
               *detail::ReweighedRate(detail::counted_equally(fnr.counts())).estimate(0.95).interval);
  const std::vector<std::string> names{"a", "b", "c"};
  for (int g = 0; g < 3; ++g) {
    check_error_rate(point.groups[g].fnr, oracle.fnr(threshold, names[g]));
    CHECK(point.groups[g].fpr.value == point.fpr_matrix[g][g].value);
    for (int h = g; h < 3; ++h) check_error_rate(point.fpr_matrix[h][g], oracle.fpr(threshold, names[g], names[h]));
  }
  if (!point.target_fpr) return check_limits(point.tpr_interval, {1 - fnr.limits().high, 1 - fnr.limits().low});
  CHECK(point.threshold == oracle.roc.threshold_at(*point.target_fpr));
  check_limits(point.tpr_interval, oracle.tpr_limits(*point.target_fpr));
  CHECK(point.guard->threshold == oracle.guarded(*point.target_fpr));
  CHECK(point.guard->refusal.empty() == point.guard->threshold.has_value());
}

std::vector<Caveat> caveats_of(const Evaluation& evaluation) {
  std::vector<Caveat> kinds;
  kinds.reserve(evaluation.warnings.size());
  for (const EvaluationWarning& warning : evaluation.warnings) kinds.push_back(warning.kind);
  return kinds;
}

std::vector<int> equal_identities(int identities, int rows_each) {
  std::vector<int> labels;
  for (int identity = 0; identity < identities; ++identity) labels.insert(labels.end(), rows_each, identity);
  return labels;
}

}  // namespace

TEST_CASE("evaluate: every figure equals its definition") {
  // A weak matcher, a nearly perfect one, heavy ties, and an identity wider than a block.
  const Crowd crowd = GENERATE(Crowd(0.8), Crowd(0.1), Crowd(0.8, 12, true), Crowd(0.8, 600));
  const double max_fpr = GENERATE(1.0, 0.05);
  CAPTURE(crowd.rows.rows(), crowd.rows(0, 0), max_fpr);
  const Evaluation found = crowd.evaluated(
      {.fprs = {0.05, 2e-4, 0.01}, .thresholds = {8, -1e9, 1e9}, .max_fpr = max_fpr, .guard = true, .worst_pairs = 25});
  const OracleEvaluation oracle = crowd.oracle();
  oracle.roc.check(found.curve);
  REQUIRE(found.points.size() == 6);
  for (const EvaluatedPoint& point : found.points) check_point(point, oracle);
  CHECK(found.auc.value.has_value() == (max_fpr == 1));
  if (max_fpr == 1) check_limits(found.auc.interval, oracle.auc_limits(*found.eer.value));
  CHECK(found.highest_impostors == oracle.worst(false, 25));
  CHECK(found.lowest_genuine == oracle.worst(true, 25));
  CHECK(found.ungrouped_rows == std::ranges::count(crowd.groups, ""));
  for (const EvaluatedGroup& group : found.groups) {
    std::vector<Index> rows;
    std::vector<int> identities;
    for (Index row = 0; row < crowd.rows.rows(); ++row) {
      if (crowd.groups[row] != group.name) continue;
      rows.push_back(row);
      identities.push_back(crowd.identities[row]);
    }
    CHECK(group.rows == std::ssize(rows));
    OracleRoc::of(oracle.scores(rows, rows), identities).check(*group.curve);
  }
}

TEST_CASE("evaluate: no figure depends on the threads, the memory limit, the kernel or screening") {
  const Crowd crowd(0.8, GENERATE(12, 600));
  EvaluateOptions options{
      .fprs = {0.05, 1e-3}, .thresholds = {3}, .max_fpr = GENERATE(1.0, 0.05), .worst_pairs = 9, .threads = 1};
  const std::vector<double> expected = figures_of(crowd.evaluated(options));
  options.threads = 3;
  for_each_instruction_set([&] {
    with_screening(detail::Screening::always, [&] { CHECK(figures_of(crowd.evaluated(options)) == expected); });
  });
  options.memory_limit = 1 << 15;
  if (crowd.rows.rows() > 600) options.memory_limit = 1 << 21;
  CHECK(figures_of(crowd.evaluated(options)) == expected);
}

TEST_CASE("evaluate: a callable in double, with infinite scores") {
  const Crowd crowd(0.8);
  const auto similarity = [](const auto& x, const auto& y) {
    const double score = x.dot(y);
    return score > 22 || score < -4 ? score * HUGE_VAL : score;
  };
  const Evaluation found = evaluate(crowd.rows, crowd.identities, crowd.groups, similarity,
                                    {.fprs = {0.02}, .thresholds = {HUGE_VAL}, .guard = true, .worst_pairs = 5000});
  const OracleEvaluation oracle{score_matrix(crowd.rows, crowd.rows, similarity), crowd.identities, crowd.groups};
  for (const EvaluatedPoint& point : found.points) check_point(point, oracle);
  check_limits(found.auc.interval, oracle.auc_limits(*found.eer.value));
  CHECK(found.highest_impostors == oracle.worst(false, 5000));
  CHECK(found.lowest_genuine == oracle.worst(true, 5000));
}

TEST_CASE("evaluate: a cut too deep to hold is found in a sample, to nearly the same limits") {
  const Crowd crowd(0.1, 1500);
  const Evaluation found = crowd.evaluated({.fprs = {0.25}, .guard = true});
  const OracleEvaluation oracle = crowd.oracle();
  const EvaluatedPoint& point = found.points[0];
  REQUIRE(oracle.allowed(0.25) > std::max(65536.0, 2 * double(point.fpr.errors)));
  CHECK_THAT(point.tpr_interval->low, WithinAbs(oracle.tpr_limits(0.25).low, 1e-3));
  CHECK(point.guard->threshold == oracle.guarded(0.25));
}

TEST_CASE("evaluate: with equal identities, weighting them changes no limit") {
  const std::vector<int> identities = equal_identities(80, 4);
  const auto rows = clustered_rows<float>(identities, 12, 0.8, 1);
  const EvaluatedPoint point =
      evaluate(rows, identities, Dot{}, {.fprs = {0.01}, .identity_weighting = IdentityWeighting::always}).points[0];
  check_limits(point.identity_weighted_fpr.interval, *point.fpr.interval);
  check_limits(point.identity_weighted_fnr.interval, *point.fnr.interval);
  check_limits(point.identity_weighted_tpr.interval, *point.tpr_interval);
}

TEST_CASE("evaluate: a guarded point is the point at its threshold") {
  const Crowd crowd(0.8);
  const Evaluation found = crowd.evaluated({.fprs = {0.05, 1e-5, 0.02}, .max_fpr = GENERATE(1.0, 0.05), .guard = true});
  REQUIRE(found.guarded.size() == 3);
  CHECK_FALSE(found.guarded[1]);
  for (const int k : {0, 2}) {
    const EvaluatedPoint& guarded = found.guarded[k].value();
    CHECK(guarded.threshold == found.points[k].guard->threshold);
    CHECK(guarded.fpr.value == found.points[k].guard->fpr);
    check_point(guarded, crowd.oracle());
  }
}

TEST_CASE("evaluate: ratios of groups come from the limits that are shown for the groups") {
  const Crowd crowd(0.8);
  const OracleEvaluation oracle = crowd.oracle();
  const Evaluation found = crowd.evaluated({.fprs = {}, .thresholds = {8, 1e9}, .reference_group = "b"});
  const auto check_ratio = [&](const IntervalEstimate& ratio, const OracleRate& top, const OracleRate& bottom) {
    const double q = top.rate() / bottom.rate();
    CHECK(ratio.value == q);
    check_limits(ratio.interval, {q / std::exp(std::hypot(std::log(top.rate() / top.limits().low),
                                                          std::log(bottom.limits().high / bottom.rate()))),
                                  q * std::exp(std::hypot(std::log(top.limits().high / top.rate()),
                                                          std::log(bottom.rate() / bottom.limits().low)))});
  };
  check_ratio(found.points[0].groups[2].fpr_ratio, oracle.fpr(8, "c", "c"), oracle.fpr(8, "b", "b"));
  check_ratio(found.points[0].groups[0].fnr_ratio, oracle.fnr(8, "a"), oracle.fnr(8, "b"));
  CHECK(found.reference_group == 1);
  CHECK_FALSE(found.points[0].groups[1].fpr_ratio.value);
  const IntervalEstimate none_to_none = found.points[1].groups[0].fpr_ratio;
  CHECK_FALSE(none_to_none.value);
  CHECK(none_to_none.interval->low == 0);
  CHECK(none_to_none.interval->high == HUGE_VAL);
}

TEST_CASE("evaluate: the band has the intervals of its FPRs, and a level widens them") {
  const Crowd crowd(0.8);
  const Evaluation found = crowd.evaluated({.fprs = {0.01, 1e-9, 1}, .band = true});
  const OracleEvaluation oracle = crowd.oracle();
  CHECK(found.band.front().fpr * oracle.impostors() < 3.4);
  CHECK(found.band.back().fpr == 0.1);
  for (const BandPoint& point : found.band) check_limits(point.tpr_interval, oracle.tpr_limits(point.fpr));
  CHECK(found.points[1].below_resolution);
  CHECK(found.points[1].tpr_interval->low == 0);
  CHECK(found.points[2].tpr_interval->high == 1);
  const Interval surer = *crowd.evaluated({.fprs = {0.01}, .confidence = 0.99}).points[0].tpr_interval;
  CHECK(surer.low < found.points[0].tpr_interval->low);
  CHECK(surer.high > found.points[0].tpr_interval->high);
}

TEST_CASE("evaluate: a cap draws its rows, and names pairs by the rows given") {
  const Crowd crowd(0.8, 40);
  const std::vector<Index> kept = cap_rows_per_identity(crowd.identities, 3, 7);
  std::vector<int> identities;
  identities.reserve(kept.size());
  for (const Index row : kept) identities.push_back(crowd.identities[row]);
  for (int identity = 0; identity < 60; ++identity)
    CHECK(std::ranges::count(identities, identity) ==
          std::min<Index>(3, std::ranges::count(crowd.identities, identity)));
  CHECK(kept != cap_rows_per_identity(crowd.identities, 3, 8));
  const Evaluation found = crowd.evaluated({.worst_pairs = 1, .max_rows_per_identity = 3, .seed = 7});
  const OracleEvaluation oracle{crowd.oracle().scores(kept, kept), identities, {}};
  oracle.roc.check(found.curve);
  CHECK(found.rows == std::ssize(kept));
  const ScoredPair worst = oracle.worst(false, 1)[0];
  CHECK(found.highest_impostors[0] == ScoredPair{kept[worst.first], kept[worst.second], worst.score});
}

TEST_CASE("compare_matchers: the difference is paired by identity") {
  const Crowd first(0.6, 8);
  Crowd second = first;
  second.rows.rightCols(1).setZero();
  const Evaluation a = first.evaluated({.fprs = {0.02}, .thresholds = {8}});
  const Evaluation b = second.evaluated({.fprs = {0.02}, .thresholds = {7.5}});
  const auto fixed_limits = [&](const std::string& group) {
    OracleRate saved = second.oracle().fnr(7.5, group);
    saved.errors -= first.oracle().fnr(8, group).errors;
    detail::IdentityCounts counts = a.pairing.is_dominated ? detail::counted_equally(saved.counts()) : saved.counts();
    counts.is_difference = true;
    counts.hardness = 0;
    return *detail::ReweighedRate(counts).estimate(0.95).interval;
  };
  const ComparedPoint fixed = compare_at(a, a.points[1], b, b.points[1]);
  check_limits(fixed.tpr_difference.interval, fixed_limits(""));
  check_limits(fixed.groups.at(2).interval, fixed_limits("c"));

  const MatcherComparison found = compare_matchers(a, b);
  const Interval paired = found.points.at(0).tpr_difference.interval.value();
  CHECK(paired.contains(*found.points[0].tpr_difference.value));
  CHECK(paired.high - paired.low < a.points[0].tpr_interval->high - a.points[0].tpr_interval->low);
  check_limits(compare_matchers(b, a).points[0].tpr_difference.interval, {-paired.high, -paired.low});
  CHECK(found.auc_difference.value == *a.auc.value - *b.auc.value);
  CHECK(found.auc_difference.interval->low > a.auc.interval->low - b.auc.interval->high);

  CHECK_THROWS_WITH(compare_matchers(a, first.evaluated({.fprs = {0.01}})), says("different `fprs`"));
  CHECK_THROWS_WITH(compare_matchers(a, first.evaluated({.fprs = {0.02}, .max_rows_per_identity = 4})),
                    says("different rows or identities"));
}

TEST_CASE("compare_matchers: only a matcher against itself has a difference of width 0") {
  const Crowd crowd(GENERATE(0.8, 0.05));
  const Evaluation grouped = crowd.evaluated({.fprs = {0.02}});
  const MatcherComparison itself =
      compare_matchers(grouped, evaluate(crowd.rows, crowd.identities, Dot{}, {.fprs = {0.02}}));
  check_limits(itself.points[0].tpr_difference.interval, {0, 0});
  if (grouped.auc.interval) CHECK(itself.auc_difference.interval.value().high < 1e-8);

  Crowd doubled = crowd;
  doubled.rows *= 2;
  const MatcherComparison alike = compare_matchers(grouped, doubled.evaluated({.fprs = {0.02}}));
  const Interval room = alike.points[0].tpr_difference.interval.value();
  CHECK(room.high > 3 / double(grouped.curve.genuine_pairs()));
  CHECK(room.low == -room.high);
}

TEST_CASE("compare_matchers: where one identity has most of the pairs, each counts once") {
  const Crowd first(0.6, 200);
  Crowd second = first;
  second.rows.rightCols(4).setZero();
  const Evaluation a = first.evaluated({.fprs = {0.02}});
  const Evaluation b = second.evaluated({.fprs = {0.02}});
  const ComparedPoint compared = compare_matchers(a, b).points[0];
  CHECK(compared.identities_count_equally);
  CHECK_THAT(*compared.tpr_difference.value,
             WithinAbs(*b.points[0].identity_weighted_fnr.value - *a.points[0].identity_weighted_fnr.value, 1e-12));
  CHECK(compared.tpr_difference.interval->high - compared.tpr_difference.interval->low < 0.5);
}

TEST_CASE("evaluate: warnings say where the intervals are weak") {
  using enum Caveat;
  std::vector<int> identities = equal_identities(150, 3);
  const auto warned = [&](const EvaluateOptions& options) {
    return evaluate(clustered_rows<float>(identities, 12, 0.8, 1), identities, Dot{}, options);
  };
  CHECK(warned({}).warnings.empty());
  CHECK(caveats_of(warned({.fprs = {5e-5}})) == std::vector{few_false_accepts});
  CHECK(caveats_of(warned({.fprs = {0.9}})) == std::vector{few_false_rejects});
  identities.insert(identities.end(), 57, 0);
  const Evaluation dominated = warned({});
  CHECK(caveats_of(dominated) == std::vector{dominant_identity, approximate_auc});
  CHECK_THAT(dominated.warnings[0].message, says("worth 1.6 identities of equal size, and one gives 80% of them"));
  CHECK(warned({.max_rows_per_identity = 3}).warnings.empty());
  CHECK(caveats_of(Crowd(0.8).evaluated({.max_fpr = 0.1})) ==
        std::vector{few_identities, small_groups, shared_identities});
}

TEST_CASE("evaluate: what is undefined stays so, and the guard says why it refuses") {
  const Crowd crowd(0.8);
  const Evaluation guarded = crowd.evaluated({.fprs = {1e-4, 0}, .guard = true});
  CHECK_THAT(guarded.points[0].guard->refusal, says("an FPR of 0.0001 needs 36887; add identities"));
  CHECK_THAT(guarded.points[1].guard->refusal, says("an FPR of 0"));

  const RowMatrix<float> rows = crowd.rows.topRows(5);
  const std::vector<std::string> groups{"a", "a", "a", "b", "c"};
  const Evaluation two = evaluate(rows, std::vector{0, 0, 1, 1, 0}, groups, Dot{}, {.fprs = {0.5}, .guard = true});
  const EvaluatedPoint& point = two.points[0];
  CHECK((point.fpr.value && !point.fpr.interval && !point.tpr_interval && !two.auc.interval));
  CHECK_THAT(point.guard->refusal, says("one identity has a part in every impostor pair"));
  CHECK((two.groups[0].curve && !two.groups[1].curve));
  CHECK((!point.groups[1].fpr.value && !point.groups[1].fnr.value && !point.groups[1].fpr_ratio.interval));
  CHECK((!point.disparity.fnr.gap && !point.disparity.fdr));

  const std::vector<int> identities = equal_identities(20, 2);
  const RowMatrix<float> alike = RowMatrix<float>::Ones(40, 3);
  const Evaluation tied = evaluate(alike, identities, Dot{}, {.fprs = {0.5}, .guard = true});
  CHECK((tied.auc.value == 0.5 && tied.auc.interval->contains(0.5) && !tied.points[0].threshold));
  CHECK(tied.points[0].fnr.value == 1);
  CHECK_THAT(tied.points[0].guard->refusal, says("no genuine pair would be accepted"));
}

TEST_CASE("evaluate: bad input is refused by name, and a callback can stop it") {
  Crowd crowd(0.8);
  CHECK_THROWS_WITH(crowd.evaluated({.max_fpr = 1e-4}), says("evaluate: `fprs` has 0.001 but `max_fpr` is 0.0001"));
  CHECK_THROWS_WITH(crowd.evaluated({.fprs = {NAN}}), says("`fprs` is nan"));
  CHECK_THROWS_WITH(crowd.evaluated({.thresholds = {NAN}}), says("`thresholds` is NaN"));
  CHECK_THROWS_WITH(crowd.evaluated({.confidence = 95}), says("`confidence` is 95"));
  CHECK_THROWS_WITH(crowd.evaluated({.confidence = 0.05}), says("such as 0.95"));
  CHECK_THROWS_WITH(crowd.evaluated({.worst_pairs = -1}), says("`worst_pairs` is -1"));
  CHECK_THROWS_WITH(crowd.evaluated({.max_rows_per_identity = 1}), says("`max_rows_per_identity` is 1"));
  CHECK_THROWS_WITH(crowd.evaluated({.reference_group = "z"}), says("`reference_group` is 'z'"));
  CHECK_THROWS_WITH(evaluate(RowMatrix<float>(0, 3), std::vector<int>{}, Dot{}), says("no genuine pair"));
  const auto stop = [](const Progress& now) { return now.stage == "errors by identity" ? Flow::stop : Flow::proceed; };
  CHECK_THROWS_AS(crowd.evaluated({.progress = stop}), Cancelled);
  for (std::size_t row = 0; row < crowd.groups.size(); ++row) crowd.groups[row] = std::to_string(row);
  CHECK_THROWS_WITH(crowd.evaluated({}), says("merge them into at most 256"));
  crowd.groups.pop_back();
  CHECK_THROWS_WITH(crowd.evaluated({}), says("`groups` has"));
}

}  // namespace pairrank::testing
