#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include <pairrank/core/normal.hpp>
#include <pairrank/fairness/audit.hpp>

#include "fixtures.hpp"

namespace pairrank::testing {
namespace {

TEST_CASE("an audit holds the exact measures, and the same intervals on any number of threads") {
  const ScoredRows rows = scored_rows(200, 3, 0.3, 1);
  AuditOptions options{.gamma = Gamma{{0, 0, 0, 2, 0}}, .weights = rows.weights, .resamples = 50, .threads = 1};
  const FairnessAudit audit = audit_scores(rows.scores, rows.labels(), options);
  REQUIRE(audit.pairs.size() == 3);
  const PairAudit& last = audit.pairs.back();
  for (std::size_t k = 0; k < kAucParities.size(); ++k)
    CHECK_THAT(last.parities[k].value.value(), WithinAbs(gap_by_pairs(rows, kAucParities[k], 1, 2), 1e-12));
  CHECK(last.gamma.value == 2 * last.elementary[3].value.value());
  CHECK_THAT(audit.groups[2].auc.value.value(), WithinAbs(auc_by_pairs(rows, {0, 2}, {1, 2}), 1e-12));
  const GroupedScores exact = grouped_scores(rows.scores, rows.labels(), rows.weights);
  CHECK(last.positives.gaps[1].value == exact.roc_gap(ClassSide::positives, 0.25, {1, 2}));
  CHECK(last.negatives.sup.value == exact.sup_roc_gap(ClassSide::negatives, {0, 1}, {1, 2}));
  options.threads = 3;
  const FairnessAudit again = audit_scores(rows.scores, rows.labels(), options);
  CHECK(again.auc.interval.value().low == audit.auc.interval.value().low);
  CHECK(again.pairs.back().gamma.standard_error.value() == last.gamma.standard_error.value());
}

TEST_CASE("a resample has the exact measures of the rows that it draws, with ties and weights") {
  ScoredRows rows = scored_rows(150, 3, 0.3, 2);
  if (GENERATE(false, true))
    for (double& score : rows.scores) score = std::round(2 * score);
  const double scale = GENERATE(0.0, 1.0, 1e200);
  for (double& weight : rows.weights) weight = scale == 0 ? 1 : scale * weight;
  detail::CellScores cells = detail::scores_by_cell("test", rows.scores, rows.labels(), rows.weights);
  const GroupedScores resampled = detail::CellResampler(cells).resample(7, 1);
  for (Index number = 0; auto& cell : cells) {
    detail::radix_sort(std::span(cell), [](const auto& row) { return row.score; });
    const auto sorted = cell;
    RandomStream random(7, 1, number++);
    for (auto& row : cell) row = sorted[random.below(std::ssize(sorted))];
  }
  const GroupedScores expected = detail::tally_cells("test", cells);
  for (const FairConstraint& constraint :
       std::vector<FairConstraint>{Gamma{{1, 2, 3, 5, 8}}, AucParity::misranked, RocLevels{}}) {
    const auto gaps = resampled.gaps(constraint);
    for (std::size_t k = 0; k < gaps.size(); ++k)
      CHECK_THAT(gaps[k].value(), WithinAbs(expected.gaps(constraint)[k].value(), 1e-12));
  }
}

TEST_CASE("an audit's intervals cover the population's gaps") {
  const double shift = GENERATE(0.0, 0.5);
  constexpr int kSamples = 200;
  const double xauc = normal_cdf((1 + shift) / std::numbers::sqrt2) - normal_cdf((1 - shift) / std::numbers::sqrt2);
  const std::array truths{xauc, normal_cdf(normal_quantile(0.25) + shift) - 0.25, 2 * normal_cdf(shift / 2) - 1};
  std::array<int, 3> covered{};
  for (int sample = 0; sample < kSamples; ++sample) {
    const ScoredRows rows = scored_rows(400, 2, shift, sample);
    const AuditOptions options{.resamples = 100, .confidence = 0.9, .seed = std::uint64_t(sample), .threads = 1};
    const PairAudit pair = audit_scores(rows.scores, rows.labels(), options).pairs[0];
    const std::array figures{pair.parities[std::size_t(AucParity::xauc)], pair.negatives.gaps[1], pair.negatives.sup};
    for (std::size_t k = 0; k < figures.size(); ++k)
      covered[k] += int(figures[k].interval.value().low <= truths[k] && truths[k] <= figures[k].interval.value().high);
  }
  // 180 are expected, with a deviation of 4.2. The band around the whole curve may cover more.
  CAPTURE(shift, covered);
  for (const int count : covered) CHECK(count >= 167);
  CHECK(covered[0] <= 193);
  CHECK(covered[1] <= 193);
}

TEST_CASE("an audit gives no figure for a missing class, and no interval for a single row") {
  const std::vector scores{1., 2., 3., 4., 5., 6., 7., 8., 9.};
  const GroupedLabels labels(std::vector{0, 1, 0, 1, 0, 0, 1, 0, 0}, 1, std::vector{0, 0, 0, 0, 1, 1, 1, 2, 2});
  const FairnessAudit audit = audit_scores(scores, labels, {.resamples = 20});
  CHECK(audit.groups[0].auc.interval);
  CHECK(audit.groups[1].auc.value == 1);
  CHECK_FALSE(audit.groups[1].auc.interval);
  CHECK_FALSE(audit.groups[2].auc.value);
  CHECK_FALSE(audit.pairs[1].positives.sup.value);
  CHECK(audit.pairs[1].negatives.sup.value == 1);
  CHECK_FALSE(audit_scores(scores, labels, {.resamples = 0}).auc.interval);
}

TEST_CASE("an audit refuses one group and bad options, and can be stopped") {
  const ScoredRows rows = scored_rows(40, 2, 0, 0);
  const auto audit = [&](const AuditOptions& options) { return audit_scores(rows.scores, rows.labels(), options); };
  CHECK_THROWS_WITH(audit_scores(rows.scores, scored_rows(40, 1, 0, 0).labels()),
                    says("every row is in the group '0'"));
  CHECK_THROWS_WITH(audit({.levels = {.positives = {1.5}}}), says("`level` is 1.5"));
  CHECK_THROWS_WITH(audit({.resamples = 5}), says("`resamples` is 5"));
  CHECK_THROWS_AS(audit({.threads = 1, .progress = [](const Progress&) { return Flow::stop; }}), Cancelled);
}

}  // namespace
}  // namespace pairrank::testing
