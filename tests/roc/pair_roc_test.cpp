#include <array>
#include <atomic>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/distance.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "roc/oracle.hpp"
#include "support/catch.hpp"
#include "support/instruction_sets.hpp"

namespace pairrank::testing {
namespace {

template <Real T>
void check_in_every_way(const RowMatrix<T>& rows, const std::vector<int>& identities, Comparison comparison) {
  const auto oracle = OracleRoc::of(oracle_scores(rows, rows, comparison), identities);
  const Compare similarity{comparison};
  for_each_instruction_set([&] { oracle.check(pair_roc(rows, identities, similarity, {.threads = 1})); });
  with_screening(detail::Screening::always, [&] {
    for_each_instruction_set([&] { oracle.check(pair_roc(rows, identities, similarity, {.max_fpr = 0.05})); });
  });
  for (const int threads : {1, 2, 7}) {
    for (const double max_fpr : {1.0, 0.02}) {
      CAPTURE(threads, max_fpr);
      const std::int64_t a_few_passes = 1000 + 20 * std::ssize(oracle.genuine);
      oracle.check(pair_roc(rows, identities, similarity, {.max_fpr = max_fpr, .threads = threads}));
      oracle.check(pair_roc(rows, identities, similarity,
                            {.max_fpr = max_fpr, .memory_limit = a_few_passes, .threads = threads}));
    }
  }
}

}  // namespace

TEMPLATE_TEST_CASE("pair_roc has the counts of brute force, for any size and dimension", "", float, double) {
  const auto [rows, depth] =
      GENERATE(table<Index, Index>({{3, 1}, {7, 2}, {65, 1}, {131, 17}, {587, 5}, {71, 515}, {23, 10304}}));
  const auto comparison = GENERATE(Comparison::cosine, Comparison::dot, Comparison::euclidean);
  CAPTURE(rows, depth, comparison);
  auto identities = random_labels(rows, int(rows / 4 + 2), std::uint64_t(rows));
  identities[0] = identities[2] = identities[1] + 1;
  check_in_every_way(clustered_rows<TestType>(identities, depth, std::sqrt(std::sqrt(depth)), 1), identities,
                     comparison);
}

TEST_CASE("pair_roc has the counts of brute force on awkward data") {
  const auto comparison = GENERATE(Comparison::cosine, Comparison::dot, Comparison::euclidean);
  auto identities = random_labels(613, 90, 2);
  auto rows = clustered_rows<float>(identities, 3, 1, 3);
  SECTION("heavy ties") { rows = rows.array().floor() + 0.5F; }
  SECTION("duplicate rows") { rows.bottomRows(300) = rows.topRows(300).eval(); }
  SECTION("all rows equal") { rows.setOnes(); }
  SECTION("singletons") { std::iota(identities.begin() + 2, identities.end(), identities[0] = identities[1] = 0); }
  SECTION("one huge class") { std::fill(identities.begin() + 20, identities.end() - 20, 45); }
  SECTION("two far-apart clusters") { rows.topRows(200).array() += 4096; }
  check_in_every_way(rows, identities, comparison);
}

TEST_CASE("pair_roc is exact over several blocks of rows, and with millions of edges") {
  const auto identities = random_labels(3301, GENERATE(4, 500), 4);
  const auto rows = clustered_rows<float>(identities, 4, 2, 5);
  const auto oracle = OracleRoc::of(oracle_scores(rows, rows, Comparison::cosine), identities);
  oracle.check(pair_roc(rows, identities, Cosine{}, {.threads = 7}));
  oracle.check(pair_roc(rows, identities, Cosine{}, {.max_fpr = 1e-4, .threads = 2}));
}

TEST_CASE("a pilot that sets the floor too high costs a pass and not the result") {
  const auto identities = random_labels(900, 200, 6);
  auto rows = clustered_rows<float>(identities, 2, 1, 7);
  const auto pilot = detail::thinned(detail::pairs_within(detail::RowsByIdentity(identities)).impostor, 20, 20).set;
  for (const auto* ids : {&pilot.row_ids, &pilot.column_ids})
    for (const Index row : *ids) rows(row, 0) += 1000;
  int passes = 0;
  const auto count_passes = [&](const Progress& progress) {
    passes += int(progress.stage == "impostor pairs" && progress.done == progress.total);
    return Flow::proceed;
  };
  OracleRoc::of(oracle_scores(rows, rows, Comparison::dot), identities)
      .check(pair_roc(rows, identities, Dot{}, {.max_fpr = 0.01, .progress = count_passes}));
  CHECK(passes > 1);
}

TEST_CASE("over a million genuine pairs are sorted in bins, and share counters that carry") {
  const auto identities = random_labels(2700, 3, 21);
  RowMatrix<float> rows = clustered_rows<float>(identities, 3, 1, 22);
  rows.topRows(1200).setConstant(1);  // far more ties than a shared counter holds
  const auto oracle = OracleRoc::of(oracle_scores(rows, rows, Comparison::dot), identities);
  REQUIRE(oracle.genuine.size() > 1 << 20);
  PairRocOptions options{.memory_limit = 64 << 20, .threads = 3};
  if (GENERATE(false, true)) options.on_checkpoint = [](const PairRocCheckpoint&) {};
  oracle.check(pair_roc(rows, identities, Dot{}, options));
}

TEST_CASE("a curve over all pairs is the curve of their scores") {
  const auto identities = random_labels(700, 100, 8);
  const RowMatrix<float> rows = (clustered_rows<float>(identities, 6, 0.4, 9) * 3).array().round();
  const auto oracle = OracleRoc::of(oracle_scores(rows, rows, Comparison::euclidean), identities);
  const RocCurve listed = roc_curve(oracle.genuine, oracle.impostor);
  const double max_fpr = GENERATE(1.0, 0.1, 0.001);
  const RocCurve counted = pair_roc(rows, identities, Euclidean{}, {.max_fpr = max_fpr});
  CHECK(sup_distance(listed, counted) < 1e-14);
  CHECK(counted.points().back().fpr == max_fpr);
  CHECK_THAT(counted.partial_auc(max_fpr), WithinRel(listed.partial_auc(max_fpr), 1e-14));
  REQUIRE(counted.eer().has_value() == (*listed.eer() <= max_fpr));
  if (counted.eer()) CHECK_THAT(*counted.eer(), WithinRel(*listed.eer(), 1e-14));
}

TEST_CASE("thresholds that were asked for are counted exactly, and others are refused") {
  const auto identities = random_labels(800, 150, 10);
  const auto rows = clustered_rows<float>(identities, 8, 1, 11);
  const auto oracle = OracleRoc::of(oracle_scores(rows, rows, Comparison::cosine), identities);
  const double impostor = oracle.impostor[oracle.impostor.size() - 500];
  const std::vector thresholds{0.1, impostor, std::nextafter(impostor, 2), 1e300, -1e300, HUGE_VAL, -HUGE_VAL};
  for (const double threshold : thresholds)
    CHECK(oracle.agrees(
        pair_roc(rows, identities, Cosine{}, {.max_fpr = 0.001, .thresholds = {threshold}}).at_threshold(threshold),
        threshold));
  const auto curve = pair_roc(rows, identities, Cosine{}, {.max_fpr = 0.001});
  CHECK_THROWS_WITH(curve.at_threshold(0.99), says("list it in the `thresholds` option"));
  CHECK_THROWS_WITH(curve.at_threshold(oracle.genuine.front()), says("were not counted"));
  CHECK_THROWS_WITH(curve.at_fpr(0.002), says("counted up to 0.001; raise `max_fpr`"));
  CHECK_THROWS_WITH(curve.auc(), says("raise `max_fpr`"));
}

TEST_CASE("probes by gallery have the counts of brute force") {
  const auto probe_ids = random_labels(311, 80, 12);
  auto gallery_ids = random_labels(555, 70, 13);
  for (int& identity : gallery_ids) identity += 30;
  const auto probes = clustered_rows<float>(probe_ids, 9, 1, 14);
  const auto gallery = clustered_rows<float>(gallery_ids, 9, 1, 14);
  OracleRoc::of(oracle_scores(probes, gallery, Comparison::cosine), probe_ids, gallery_ids)
      .check(pair_roc(probes, probe_ids, gallery, gallery_ids, Cosine{}, {.max_fpr = GENERATE(1.0, 0.01)}));
}

TEST_CASE("a callable is called once on each pair, lower row first, and may give infinite scores") {
  const auto identities = random_labels(301, 20, 15);
  const std::vector<Index> items = detail::all_rows(301);
  const auto score = [](Index a, Index b) {
    return a % 50 == 0 ? (b % 2 == 0 ? HUGE_VAL : -HUGE_VAL) : double(b % 37 - a);
  };
  std::atomic<int> calls = 0;
  const auto curve = pair_roc(items, identities, [&](Index a, Index b) { return ++calls, score(a, b); });
  CHECK(calls == 301 * 300 / 2);
  OracleRoc::of(RowMatrix<double>::NullaryExpr(301, 301, score), identities).check(curve);
}

TEST_CASE("weights that a power of two divides give exact sums") {
  const auto identities = random_labels(450, 40, 16);
  const auto rows = clustered_rows<float>(identities, 4, 1, 17);
  std::vector<double> weights;
  for (const int stratum : random_labels(450, 4, 18)) weights.push_back(stratum * 0.75);
  const auto scores = oracle_scores(rows, rows, Comparison::cosine);
  std::array<std::vector<double>, 2> values;
  std::array<std::vector<double>, 2> masses;
  for (Index i = 0; i < 450; ++i) {
    for (Index j = i + 1; j < 450; ++j) {
      values.at(identities[i] != identities[j]).push_back(scores(i, j));
      masses.at(identities[i] != identities[j]).push_back(weights[i] * weights[j]);
    }
  }
  const RocCurve expected = roc_curve(values[0], values[1], masses[0], masses[1]);
  const RocCurve curve = pair_roc(rows, identities, weights, Cosine{}, {.max_fpr = GENERATE(1.0, 0.01)});
  CHECK(curve.impostor_pairs() == expected.impostor_pairs());
  CHECK(curve.at_fpr(0.01).false_accepts == expected.at_fpr(0.01).false_accepts);
  CHECK(sup_distance(curve, expected) < 1e-14);
}

TEST_CASE("pair_roc refuses what has no curve, and passes on a stop or a kernel's exception") {
  const auto rows = normal_rows<float>(4, 2, 19);
  const std::vector identities{0, 0, 1, 1};
  CHECK_THROWS_WITH(pair_roc(rows, std::vector{0, 0, 1}, Cosine{}),
                    "pairrank::pair_roc: `identities` has 3 entries but `embeddings` has 4 rows; pass one entry for "
                    "each row");
  CHECK_THROWS_WITH(pair_roc(rows, std::vector{0, 1, 2, 3}, Cosine{}), says("there is no genuine pair"));
  CHECK_THROWS_WITH(pair_roc(RowMatrix<float>(), std::vector<int>(), Cosine{}), says("there is no genuine pair"));
  CHECK_THROWS_WITH(pair_roc(rows, std::vector{5, 5, 5, 5}, Cosine{}), says("there is no impostor pair"));
  CHECK_THROWS_WITH(pair_roc(rows, identities, rows, std::vector{2, 2, 3, 3}, Cosine{}), says("is in the gallery"));
  CHECK_THROWS_WITH(pair_roc(rows, identities, Cosine{}, {.max_fpr = 1.5}), says("`max_fpr` is 1.5"));
  CHECK_THROWS_WITH(pair_roc(rows, identities, Cosine{}, {.max_genuine_pairs = 1}), says("there are 2 genuine pairs"));
  CHECK_THROWS_AS(pair_roc(rows, identities, Cosine{}, {.progress = [](const Progress&) { return Flow::stop; }}),
                  Cancelled);
  const auto failing = [](Index, Index b) { return b < 900 ? 0.0 : throw std::out_of_range("no such row"); };
  CHECK_THROWS_AS(pair_roc(detail::all_rows(1000), random_labels(1000, 9, 20), failing, {.threads = 7}),
                  std::out_of_range);
}

}  // namespace pairrank::testing
