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
  const auto is_within = [&](double threshold) { return *oracle.fpr(threshold).balanced().value <= target; };
  const double threshold = *std::ranges::partition_point(oracle.roc.genuine, std::not_fn(is_within));
  return 1 - *oracle.fnr(threshold).balanced().value;
}

/// The first FPR that is no more than `scale` times the FNR plus `shift`.
double fpr_at_crossing(const OracleRoc& roc, double shift, double scale = 1) {
  const auto fnr = [&](double score) {
    return 1 - OracleRoc::reaching(roc.genuine, score) / double(roc.genuine.size());
  };
  const auto is_before = [&](double score) { return roc.fpr(score) > scale * fnr(score) + shift; };
  return roc.fpr(*std::ranges::partition_point(roc.impostor, is_before));
}

}  // namespace

TEST_CASE("evaluate: the limits of the EER and of minDCF follow from those of the two rates") {
  const Crowd crowd(0.8);
  const OracleEvaluation oracle = crowd.oracle();
  const DetectionCostOptions costs{.target_prior = 0.2};
  const Evaluation found = crowd.evaluated({.costs = {costs}});
  const auto fpr_margins = [&](double fpr, double tail) {
    const double spent = oracle.allowed(fpr) / oracle.impostors();
    return Interval{oracle.fpr_limits(fpr, tail).low - spent, oracle.fpr_limits(fpr, tail).high - spent};
  };

  const double eer = found.curve.eer().value();
  const OracleRate fnr = oracle.fnr(oracle.cut(eer));
  const auto fpr_move = [&](double margin) { return fpr_at_crossing(oracle.roc, -margin) + margin - eer; };
  const double down = std::hypot(fpr_at_crossing(oracle.roc, 0, fnr.limits().low / fnr.rate()) - eer,
                                 fpr_move(fpr_margins(eer, 0.025).low));
  const double up = std::hypot(fpr_at_crossing(oracle.roc, fnr.limits().high - fnr.rate()) - eer,
                               fpr_move(fpr_margins(eer, 0.025).high));
  // The library's curve is linear between scores, and the oracle's is not.
  const double two_steps = 2 / oracle.impostors();
  CHECK(found.eer.value == eer);
  CHECK_THAT(found.eer.interval.value().low, WithinAbs(eer - down, two_steps));
  CHECK_THAT(found.eer.interval.value().high, WithinAbs(eer + up, two_steps));

  const DetectionCost least = min_dcf(found.curve, costs);
  const Interval misses =
      crowd.evaluated({.fprs = {least.point.fpr}, .confidence = 0.975}).points[0].fnr.interval.value();
  const Interval accepts = fpr_margins(least.point.fpr, 0.0125);
  CHECK(found.min_dcfs.at(0).value == least.value);
  check_limits(found.min_dcfs[0].interval, {least.value - std::hypot(misses.low - least.point.fnr, 4 * accepts.low),
                                            least.value + std::hypot(misses.high - least.point.fnr, 4 * accepts.high)});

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
  const auto mean_over_mated = [&](auto value_of) {
    OracleRate rate{Eigen::ArrayXXd::Zero(60, 60), Eigen::ArrayXXd::Zero(60, 60)};
    for (Index probe = 0; probe < probes; ++probe) {
      if (!found.searches()[probe].rank) continue;
      ++rate.pairs(identities[probe], identities[probe]);
      rate.errors(identities[probe], identities[probe]) += value_of(probe);
    }
    return rate;
  };
  const SearchIntervals limits = search_intervals(found, identities, {.ranks = {1, 5}, .fpirs = {0.3, 1e-3}});

  CHECK(limits.cmc[1].value == found.cmc(5)[4]);
  check_limits(limits.cmc[1].interval,
               mean_over_mated([&](Index probe) { return double(*found.searches()[probe].rank <= 5); }).limits());
  CHECK_THAT(limits.map.value.value(), WithinRel(found.retrieval().map, 1e-12));
  check_limits(limits.minp.interval, mean_over_mated([&](Index probe) {
                                       const std::vector<Index>& ranks = found.mate_ranks()[probe];
                                       return double(ranks.size()) / double(ranks.back());
                                     }).limits());

  const OpenSetPoint point = found.at_fpir(0.3);
  const Interval at_fixed_threshold = mean_over_mated([&](Index probe) {
                                        const ProbeSearch& search = found.searches()[probe];
                                        return double(*search.rank > 1 || *search.mate_score < *point.threshold);
                                      }).limits();
  CHECK(limits.fnirs[0].value == point.fnir);
  CHECK(limits.fnirs[0].interval.value().low < at_fixed_threshold.low);
  CHECK(limits.fnirs[0].interval.value().high > at_fixed_threshold.high);
  CHECK(limits.fnirs[1].interval.value().high == 1);

  CHECK_THROWS_WITH(search_intervals(found, crowd.identities), says("`identities` has"));
  CHECK_THROWS_WITH(search_intervals(found, identities, {.ranks = {0}}), says("`ranks` is 0"));
}

}  // namespace pairrank::testing
