#include <cmath>
#include <vector>

#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/sampling_intervals.hpp>

#include "roc/crowd.hpp"
#include "roc/sampling_coverage.hpp"
#include "support/instruction_sets.hpp"

namespace pairrank::testing {
namespace {

/// The oracle of just those pairs that the options draw.
OracleEvaluation oracle_of_sample(const Crowd& crowd, const PairRocOptions& options) {
  const RowMatrix<double> all = crowd.oracle().scores;
  RowMatrix<double> drawn = RowMatrix<double>::Constant(all.rows(), all.cols(), NAN);
  const detail::LabelledPairs pairs = detail::CurvePlan({crowd.identities}, options).pairs;
  for (const detail::PairSet* set : {&pairs.genuine, &pairs.impostor}) {
    for (const detail::Staircase& region : set->regions) {
      for (Index row = 0; row < all.rows(); ++row) {
        for (Index column = region.columns[row].begin; column < region.columns[row].end; ++column) {
          const auto [a, b] = std::minmax(set->row_ids[row], set->column_ids[column]);
          if ((crowd.identities[a] == crowd.identities[b]) == (set == &pairs.genuine)) drawn(a, b) = all(a, b);
        }
      }
    }
  }
  return {drawn, crowd.identities, crowd.groups};
}

}  // namespace

TEST_CASE("a sampled evaluation counts exactly the pairs that were drawn") {
  const bool tied = GENERATE(false, true);
  const Crowd crowd(0.9, 150, tied);
  const double max_fpr = GENERATE(1.0, 0.05);
  const std::int64_t limit = GENERATE(1'000'000, 3000);
  const PairRocOptions drawing{.max_fpr = max_fpr, .max_genuine_pairs = limit, .impostor_pairs = 30'000, .seed = 4};
  const OracleEvaluation oracle = oracle_of_sample(crowd, drawing);
  with_screening(max_fpr < 1 ? detail::Screening::always : detail::Screening::never, [&] {
    const Evaluation found = crowd.evaluated({.fprs = {0.01, 0.05},
                                              .max_fpr = max_fpr,
                                              .worst_pairs = 9,
                                              .seed = 4,
                                              .max_genuine_pairs = limit,
                                              .threads = 3,
                                              .impostor_pairs = 30'000});
    check_evaluation(found, oracle, 9);
    const Interval of_sample = found.points[0].tpr_sampling_interval.value();
    CHECK(of_sample.contains(found.points[0].tpr));
    if (!tied) CHECK(of_sample.low < of_sample.high);
    CHECK(found.points[0].tpr_interval.value().low < of_sample.low);
    const RocCurve curve = pair_roc(crowd.rows, crowd.identities, Dot{}, drawing);
    oracle.roc.check(curve);
    const OracleRoc whole = crowd.oracle().roc;
    CHECK(curve.impostor_pairs() <= 30'000);
    CHECK(curve.sampling()->impostor_share == double(curve.impostor_pairs()) / double(whole.impostor.size()));
    CHECK(curve.sampling()->genuine_share == double(curve.genuine_pairs()) / double(whole.genuine.size()));
  });
}

TEST_CASE("sampling scores enough pairs for the false accepts asked for, and with the whole budget all of them") {
  const Crowd crowd(0.9);
  const auto sampled = [&](const PairRocOptions& options) {
    return pair_roc(crowd.rows, crowd.identities, Dot{}, options);
  };
  const RocCurve some = sampled({.false_accepts = 100, .lowest_fpr = 0.01});
  CHECK_THAT(double(some.impostor_pairs()), WithinRel(10'000, 0.04));
  CHECK(sampled({.false_accepts = 100, .lowest_fpr = 0.01, .seed = 1}).auc() != some.auc());
  CHECK(sampled({.false_accepts = 100, .impostor_pairs = 5000, .lowest_fpr = 0.01}).impostor_pairs() <= 5000);

  const OracleRoc oracle = crowd.oracle().roc;
  for (const RocCurve& whole : {sampled({.impostor_pairs = std::ssize(oracle.impostor)}),
                                sampled({.false_accepts = 1000, .lowest_fpr = 1e-3})}) {
    oracle.check(whole);
    CHECK(whole.sampling()->impostor_share == 1);
    const Interval limits = tpr_sampling_interval(whole, 0.01);
    CHECK((limits.low == whole.at_fpr(0.01).tpr && limits.high == limits.low));
  }
  CHECK(!sampled({}).sampling());
  CHECK_THROWS_WITH(sampled({.false_accepts = -1}), says("`false_accepts` is -1"));
  CHECK_THROWS_WITH(tpr_sampling_interval(some, 0.01, 0.1), says("`confidence` is 0.1"));
}

TEST_CASE("the sampling interval holds the exact TPR for 93 to 99% of seeds, on rows sorted by identity") {
  // With few large identities, the genuine pairs are sampled too, and false accepts come in clusters.
  const int rows_each = GENERATE(8, 100);
  std::vector<int> identities(2000);
  for (int row = 0; row < 2000; ++row) identities[row] = row / rows_each;
  const RowMatrix<float> rows = clustered_rows<float>(identities, 16, 0.7, 1);
  const double covered = sampling_coverage(
      rows, identities, {.max_fpr = 1e-3, .max_genuine_pairs = 8000, .threads = 1, .false_accepts = 150}, 1000);
  CHECK((covered >= 0.93 && covered <= 0.99));
}

TEST_CASE("the sampling interval of the FPR at a threshold holds the exact one, for probes against a gallery") {
  const std::vector<int> identities = random_labels(900, 100, 1);
  const RowMatrix<float> rows = clustered_rows<float>(identities, 16, 0.7, 1);
  const RowMatrix<float> probes = rows.topRows(300);
  const RowMatrix<float> gallery = rows.bottomRows(600);
  const std::vector<int> of_probes(identities.begin(), identities.begin() + 300);
  const std::vector<int> of_gallery(identities.begin() + 300, identities.end());
  PairRocOptions options{.max_fpr = 0.01, .thresholds = {0.6}, .threads = 1};
  const double exact = pair_roc(probes, of_probes, gallery, of_gallery, Cosine{}, options).at_threshold(0.6).fpr;
  options.impostor_pairs = 40'000;
  int held = 0;
  for (options.seed = 0; options.seed < 600; ++options.seed)
    held += int(sampling_intervals_at(pair_roc(probes, of_probes, gallery, of_gallery, Cosine{}, options), 0.6)
                    .fpr.contains(exact));
  CHECK((held >= 0.93 * 600 && held <= 0.99 * 600));
}

}  // namespace pairrank::testing
