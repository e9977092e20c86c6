#include <cmath>
#include <string>
#include <vector>

#include <pairrank/roc/curve_counts.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/sampling_intervals.hpp>

#include "roc/crowd.hpp"

namespace pairrank::testing {
namespace {

/// Twelve million pairs, which is enough for a third of them to be sampled.
struct LargeCrowd {
  std::vector<int> identities = random_labels(5000, 1200, 1);
  RowMatrix<float> rows = clustered_rows<float>(identities, 6, 0.6, 2);
  std::vector<std::string> groups;

  LargeCrowd() {
    for (const int identity : identities) groups.emplace_back(1, "aabc"[identity % 4]);
  }

  [[nodiscard]] RocCurve curve(const PairRocOptions& options) const {
    return pair_roc(rows, identities, Cosine{}, options);
  }
  [[nodiscard]] Evaluation evaluated(const EvaluateOptions& options) const {
    return evaluate(rows, identities, groups, Cosine{}, options);
  }
};

}  // namespace

TEST_CASE("a sampled body leaves the tail and the named thresholds exact, and marks the rest") {
  const LargeCrowd crowd;
  const RocCurve exact = crowd.curve({.thresholds = {0.9}});
  const RocCurve curve = crowd.curve({.thresholds = {0.9}, .exact_fpr = 1e-3});
  CHECK(!exact.sampled_body());
  CHECK(!summary_sampling_intervals(exact));
  CHECK(curve.impostor_pairs() == exact.impostor_pairs());
  const SampledBody body = curve.sampled_body().value();
  CHECK((body.exact_fpr > 1e-3 && body.threshold <= 0.9 && body.impostor_share < 0.4));
  for (const double fpr : {0.0, 1e-5, 1e-3}) {
    const OperatingPoint point = curve.at_fpr(fpr);
    CHECK((!point.is_estimate && point.tpr == exact.at_fpr(fpr).tpr && point.fpr == exact.at_fpr(fpr).fpr));
    CHECK(tpr_sampling_interval(curve, fpr).low == tpr_sampling_interval(curve, fpr).high);
  }
  CHECK(curve.at_threshold(0.9).false_accepts == exact.at_threshold(0.9).false_accepts);
  CHECK(sampling_intervals_at(curve, 0.9).fpr.low == exact.at_threshold(0.9).fpr);
  CHECK(curve.at_fpr(0.1).is_estimate);
  CHECK(curve.auc() != exact.auc());
  CHECK(curve.points().back().fpr == 1);
  CHECK(curve_from_counts(curve_counts(curve)).at_fpr(0.1).is_estimate);
  CHECK_THROWS_WITH(crowd.curve({.false_accepts = 9, .exact_fpr = 1e-3}), says("needs all the pairs"));
}

TEST_CASE("a set too small to sample is counted exactly under exact_fpr") {
  const Crowd crowd(0.9);
  const RocCurve curve = pair_roc(crowd.rows, crowd.identities, Dot{}, {.exact_fpr = 1e-3});
  CHECK(!curve.sampled_body());
  crowd.oracle().roc.check(curve);
}

TEST_CASE("the coverage of a sampled body's errors is 93% or more") {
  constexpr int kSeeds = 30;
  const LargeCrowd crowd;
  const RocCurve exact = crowd.curve({});
  const double threshold = *exact.at_fpr(0.05).threshold;
  int held = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    const RocCurve curve = crowd.curve({.seed = std::uint64_t(seed), .exact_fpr = 1e-4});
    const SummaryIntervals limits = summary_sampling_intervals(curve).value();
    held += int(limits.auc.contains(exact.auc())) + int(limits.eer.contains(*exact.eer())) +
            int(limits.min_cllr.contains(min_cllr(exact))) +
            int(tpr_sampling_interval(curve, 0.01).contains(exact.at_fpr(0.01).tpr)) +
            int(sampling_intervals_at(curve, threshold).fpr.contains(exact.at_threshold(threshold).fpr));
    CHECK(limits.auc.high - limits.auc.low < 2e-4);
  }
  CHECK(held >= 0.93 * 5 * kSeeds);
}

TEST_CASE("an evaluation with a sampled body has the exact one's points in the tail, and nearly its others") {
  const LargeCrowd crowd;
  EvaluateOptions options{.fprs = {1e-3, 0.1}, .guard = true, .band = true, .worst_pairs = 5};
  options.identity_weighting = IdentityWeighting::always;
  const Evaluation exact = crowd.evaluated(options);
  options.exact_fpr = 1e-3;
  const Evaluation found = crowd.evaluated(options);
  CHECK(found.highest_impostors == exact.highest_impostors);
  CHECK(found.points[0].guard->threshold == exact.points[0].guard->threshold);
  CHECK(found.points[0].tpr_interval->low == exact.points[0].tpr_interval->low);
  CHECK(found.points[0].identity_weighted_tpr.value == exact.points[0].identity_weighted_tpr.value);
  CHECK(found.points[1].tpr_sampling_interval->contains(found.points[1].tpr));
  CHECK_THAT(*found.points[1].fpr.value, WithinRel(found.curve.at_fpr(0.1).fpr, 1e-9));
  for (int group = 0; group < 3; ++group) {
    CHECK(found.points[0].groups[group].fpr.errors == exact.points[0].groups[group].fpr.errors);
    CHECK_THAT(*found.points[1].groups[group].fpr.value, WithinRel(*exact.points[1].groups[group].fpr.value, 0.03));
    CHECK(found.groups[group].curve->at_fpr(1e-3).tpr == exact.groups[group].curve->at_fpr(1e-3).tpr);
    CHECK_THAT(found.groups[group].curve->auc(), WithinAbs(exact.groups[group].curve->auc(), 5e-4));
  }
  const auto width = [](const IntervalEstimate& figure) { return figure.interval->high - figure.interval->low; };
  CHECK_THAT(width(found.eer), WithinRel(width(exact.eer), 0.05));
  CHECK_THAT(width(found.auc), WithinRel(width(exact.auc), 0.05));
}

TEST_CASE("a sampled body is the same on any threads and memory, and from any checkpoint") {
  const LargeCrowd crowd;
  std::vector<PairRocCheckpoint> saved;
  EvaluateOptions options{.fprs = {1e-3, 0.1}, .threads = 1, .exact_fpr = GENERATE(1e-3, 1.0)};
  options.on_checkpoint = [&](const PairRocCheckpoint& checkpoint) { saved.push_back(checkpoint); };
  const std::vector<double> expected = figures_of(crowd.evaluated(options));
  options.on_checkpoint = nullptr;
  options.threads = 3;
  for (const std::size_t place : {saved.size() / 7, saved.size() / 3, saved.size() - 2}) {
    options.resume_from = &saved[place];
    CHECK(figures_of(crowd.evaluated(options)) == expected);
  }
  options.exact_fpr = 2e-3;
  CHECK_THROWS_WITH(crowd.evaluated(options), says("was made from other"));
  CHECK(crowd.curve({.memory_limit = 60'000, .exact_fpr = 1e-3}).auc() == crowd.curve({.exact_fpr = 1e-3}).auc());
}

}  // namespace pairrank::testing
