#include <algorithm>
#include <cmath>
#include <vector>

#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/identify.hpp>
#include <pairrank/roc/search_intervals.hpp>

#include "roc/crowd.hpp"

namespace pairrank::testing {
namespace {

/// The TPR at `target` when each pair weighs 1 over the number of pairs between its two identities.
double balanced_tpr(const OracleEvaluation& oracle, double target) {
  const auto is_within = [&](double threshold) { return oracle.fpr(threshold).balanced().rate() <= target; };
  const double threshold = *std::ranges::partition_point(oracle.roc.genuine, std::not_fn(is_within));
  return 1 - oracle.fnr(threshold).balanced().rate();
}

}  // namespace

TEST_CASE(
    "evaluate: the EER's limits are where the FNR's cross the FPR, and minDCF's lie between those of its two rates") {
  const Crowd crowd(0.8);
  const DetectionCostOptions costs{.target_prior = 0.2};
  const Evaluation found = crowd.evaluated({.costs = {costs}});
  CHECK(found.eer.value == found.curve.eer());
  const Interval eers = found.eer.interval.value();
  const Evaluation at_limits = crowd.evaluated({.fprs = {eers.low, eers.high}});
  // The noise of the FPR is measured at the EER for one, and at each limit for the other.
  CHECK_THAT(1 - at_limits.points[0].tpr_interval->high, WithinRel(eers.low, 0.05));
  CHECK_THAT(1 - at_limits.points[1].tpr_interval->low, WithinRel(eers.high, 0.05));

  const DetectionCost least = min_dcf(found.curve, costs);
  const EvaluatedPoint point = crowd.evaluated({.fprs = {least.point.fpr}}).points[0];
  const double of_misses = point.fnr.interval->high - *point.fnr.value;
  const double of_accepts = 4 * (point.fpr.interval->high - *point.fpr.value);
  CHECK(found.min_dcfs.at(0).value == least.value);
  CHECK(found.min_dcfs[0].interval->high > least.value + std::abs(of_misses - of_accepts));
  CHECK(found.min_dcfs[0].interval->high < least.value + of_misses + of_accepts);
  CHECK(found.min_dcfs[0].interval->low < least.value - (*point.fnr.value - point.fnr.interval->low) / 2);

  CHECK_FALSE(crowd.evaluated({.max_fpr = 0.1}).eer.value);
  CHECK_THROWS_WITH(crowd.evaluated({.costs = {{.target_prior = 2}}}), says("`target_prior` is 2"));
}

TEST_CASE("evaluate: the identity-weighted TPR has its own threshold, and a large identity does not widen it") {
  const Crowd crowd(0.8, 200);
  EvaluateOptions options{.fprs = {0.01, 0.002},
                          .max_fpr = GENERATE(1.0, 0.01),
                          .threads = 1,
                          .identity_weighting = IdentityWeighting::where_few_dominate};
  const Evaluation found = crowd.evaluated(options);
  const OracleEvaluation oracle = crowd.oracle();
  options.threads = 3;
  const Evaluation threaded = crowd.evaluated(options);
  for (const int k : {0, 1}) {
    const IntervalEstimate& tpr = found.points[k].identity_weighted_tpr;
    CHECK_THAT(tpr.value.value(), WithinAbs(balanced_tpr(oracle, options.fprs[k]), 1e-12));
    CHECK(tpr.interval.value().contains(*tpr.value));
    const Interval pooled = found.points[k].tpr_interval.value();
    CHECK(tpr.interval->high - tpr.interval->low < pooled.high - pooled.low);
    CHECK(threaded.points[k].identity_weighted_tpr.interval.value().low == tpr.interval->low);
  }
  options.max_rows_per_identity = 3;
  CHECK_FALSE(crowd.evaluated(options).points[0].identity_weighted_tpr.value);
  options.identity_weighting = IdentityWeighting::always;
  CHECK(crowd.evaluated(options).points[0].identity_weighted_tpr.value);
}

TEST_CASE("search_intervals: the probes of one identity count as one unit") {
  const Crowd crowd(0.8);
  const Index probes = crowd.rows.rows() / 2;
  const std::vector identities(crowd.identities.begin(), crowd.identities.begin() + probes);
  const Identification found =
      identify(crowd.rows.topRows(probes), identities, crowd.rows.bottomRows(probes),
               std::vector(crowd.identities.end() - probes, crowd.identities.end()), Dot{}, {.retrieval = true});
  const auto limits_over_mated = [&](auto value_of) {
    OracleRate rate{Eigen::ArrayXXd::Zero(60, 60), Eigen::ArrayXXd::Zero(60, 60)};
    for (Index probe = 0; probe < probes; ++probe) {
      if (!found.searches()[probe].rank) continue;
      ++rate.pairs(identities[probe], identities[probe]);
      rate.errors(identities[probe], identities[probe]) += value_of(probe);
    }
    detail::IdentityCounts counts = rate.counts();
    counts.least_room = 1;
    return *detail::ReweighedRate(counts).estimate(0.95).interval;
  };
  const SearchIntervals limits = search_intervals(found, identities, {.ranks = {1, 5}, .fpirs = {0.3, 1e-3}});

  CHECK(limits.cmc[1].value == found.cmc(5)[4]);
  check_limits(limits.cmc[1].interval,
               limits_over_mated([&](Index probe) { return double(*found.searches()[probe].rank <= 5); }));
  CHECK_THAT(limits.map.value.value(), WithinRel(found.retrieval().map, 1e-12));
  check_limits(limits.minp.interval, limits_over_mated([&](Index probe) {
                 const std::vector<Index>& ranks = found.mate_ranks()[probe];
                 return double(ranks.size()) / double(ranks.back());
               }));

  const OpenSetPoint point = found.at_fpir(0.3);
  const Interval at_fixed_threshold = limits_over_mated([&](Index probe) {
    const ProbeSearch& search = found.searches()[probe];
    return double(*search.rank > 1 || *search.mate_score < *point.threshold);
  });
  CHECK(limits.fnirs[0].value == point.fnir);
  CHECK(limits.fnirs[0].interval.value().low < at_fixed_threshold.low);
  CHECK(limits.fnirs[0].interval.value().high > at_fixed_threshold.high);
  CHECK(limits.fnirs[1].interval.value().high == 1);

  CHECK_THROWS_WITH(search_intervals(found, crowd.identities), says("`identities` has"));
  CHECK_THROWS_WITH(search_intervals(found, identities, {.ranks = {0}}), says("`ranks` is 0"));
}

}  // namespace pairrank::testing
