#include <atomic>
#include <cmath>
#include <string>
#include <vector>

#include <pairrank/io/checkpoint_file.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/identify.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "roc/crowd.hpp"
#include "support/catch.hpp"
#include "support/checkpointed_rows.hpp"
#include "support/instruction_sets.hpp"

namespace pairrank::testing {
namespace {

struct CheckpointedRun {
  std::vector<int> identities = random_labels(1500, 3000, 1);
  RowMatrix<float> rows = clustered_rows<float>(identities, 4, 1, 2);

  std::vector<PairRocCheckpoint> checkpoints(const auto& similarity, PairRocOptions options) const {
    std::vector<PairRocCheckpoint> saved;
    options.on_checkpoint = [&](const PairRocCheckpoint& checkpoint) { saved.push_back(checkpoint); };
    (void)pair_roc(rows, identities, similarity, options);
    return saved;
  }
};

}  // namespace

TEST_CASE("pair_roc resumes from any checkpoint to the exact curve, and counts only what is left") {
  const CheckpointedRun run;
  const auto oracle = OracleRoc::of(oracle_scores(run.rows, run.rows, Comparison::cosine), run.identities);
  const double max_fpr = GENERATE(1.0, 0.01);
  const std::int64_t memory_limit = GENERATE(1 << 30, 8000);
  const std::vector<PairRocCheckpoint> saved =
      run.checkpoints(Cosine{}, {.max_fpr = max_fpr, .memory_limit = memory_limit});
  REQUIRE(saved.size() >= 4);
  for (const PairRocCheckpoint& checkpoint : saved) {
    with_screening(max_fpr < 1 ? detail::Screening::always : detail::Screening::never, [&] {
      oracle.check(
          pair_roc(run.rows, run.identities, Cosine{}, {.max_fpr = max_fpr, .threads = 3, .resume_from = &checkpoint}));
    });
  }
  const auto rest =
      run.checkpoints(Cosine{}, {.max_fpr = max_fpr, .memory_limit = memory_limit, .resume_from = &saved[1]});
  CHECK(std::ranges::equal(rest, std::span(saved).subspan(2)));
}

TEST_CASE("pair_roc refuses the checkpoint of another run") {
  CheckpointedRun run;
  PairRocCheckpoint checkpoint = run.checkpoints(Cosine{}, {.max_fpr = 0.1}).front();
  PairRocOptions options{.max_fpr = 0.1, .resume_from = &checkpoint};
  Compare similarity{Comparison::cosine};
  SECTION("one bit of one row") { run.rows(700, 2) = std::nextafter(run.rows(700, 2), 100.F); }
  SECTION("one label") { run.identities[3] = run.identities[4]; }
  SECTION("the similarity") { similarity = {Comparison::dot}; }
  SECTION("max_fpr") { options.max_fpr = 0.2; }
  SECTION("a threshold") { options.thresholds = {0.5}; }
  CHECK_THROWS_WITH(pair_roc(run.rows, run.identities, similarity, options), says("was made from other rows"));
}

TEST_CASE("a checkpoint knows a callable by its scores") {
  const CheckpointedRun run;
  const auto shifted = [](float shift) {
    return [shift](const Row<float>& a, const Row<float>& b) { return a.dot(b) + shift; };
  };
  const PairRocCheckpoint checkpoint = run.checkpoints(shifted(0), {}).front();
  CHECK(pair_roc(run.rows, run.identities, shifted(0), {.resume_from = &checkpoint}).auc() ==
        pair_roc(run.rows, run.identities, shifted(0)).auc());
  CHECK_THROWS_WITH(pair_roc(run.rows, run.identities, shifted(1), {.resume_from = &checkpoint}),
                    says("was made from other"));
}

TEST_CASE("a checkpoint tells apart two callables that agree on neighbouring rows and on genuine pairs") {
  std::vector<int> identities(1000);
  for (int row = 0; row < 1000; ++row) identities[row] = row / 2;
  const auto lifted = [](double lift) {
    return [lift](Index a, Index b) { return RandomStream(a, b).uniform() + (b - a == 700 ? lift : 0); };
  };
  PairRocCheckpoint saved;
  const std::vector<Index> items = detail::all_rows(1000);
  (void)pair_roc(items, identities, lifted(0), {.on_checkpoint = [&](const auto& now) { saved = now; }});
  CHECK_THROWS_WITH(pair_roc(items, identities, lifted(1), {.resume_from = &saved}), says("was made from other"));
}

TEST_CASE("evaluate resumes from any checkpoint to the same figures, with other threads and memory") {
  const Crowd crowd(0.9, 500, true);
  // The first keeps a tail, the second scores again in strips, and the third samples.
  EvaluateOptions options =
      GENERATE(EvaluateOptions{.fprs = {1e-3, 0.01}, .max_fpr = 0.01, .worst_pairs = 20},
               EvaluateOptions{.fprs = {1e-3, 0.3}, .worst_pairs = 20, .memory_limit = 30'000},
               EvaluateOptions{.fprs = {0.01}, .max_fpr = 0.1, .max_genuine_pairs = 9000, .impostor_pairs = 60'000});
  const std::vector<double> expected = figures_of(crowd.evaluated(options));
  std::vector<PairRocCheckpoint> saved;
  options.on_checkpoint = [&](const PairRocCheckpoint& checkpoint) { saved.push_back(checkpoint); };
  CHECK(figures_of(crowd.evaluated(options)) == expected);
  options.on_checkpoint = nullptr;
  options.threads = 3;
  options.memory_limit = 1 << 24;
  const std::size_t step = saved.size() / 6 + 1;
  for (std::size_t back = 0; back < saved.size(); back += step) {
    options.resume_from = &saved.rbegin()[Index(back)];
    CHECK(figures_of(crowd.evaluated(options)) == expected);
  }
  options.fprs.push_back(0.005);
  CHECK_THROWS_WITH(crowd.evaluated(options), says("was made from other"));
}

TEST_CASE("evaluate at a low FPR scores each pair about once") {
  const CheckpointedRun run;
  std::atomic<Index> calls = 0;
  const auto counted = [&](const Row<float>& a, const Row<float>& b) {
    ++calls;
    return a.dot(b);
  };
  const EvaluateOptions options{.fprs = {1e-4, 1e-3}, .max_fpr = 1e-3, .guard = true, .worst_pairs = 50};
  (void)evaluate(run.rows, run.identities, random_labels(1500, 2, 3), counted, options);
  CHECK(double(calls) < 1.05 * 1500 * 1499 / 2);
}

TEST_CASE("identify resumes from any checkpoint to the same searches") {
  const CheckpointedRun run;
  IdentifyOptions options{.candidates = 3, .retrieval = true, .rank_by_identity = GENERATE(false, true)};
  const Identification expected = identify(run.rows, run.identities, Cosine{}, options);
  std::vector<PairRocCheckpoint> saved;
  options.on_checkpoint = [&](const PairRocCheckpoint& checkpoint) { saved.push_back(checkpoint); };
  (void)identify(run.rows, run.identities, Cosine{}, options);
  REQUIRE(saved.size() >= 3);
  options.on_checkpoint = nullptr;
  for (const PairRocCheckpoint& checkpoint : saved) {
    options.resume_from = &checkpoint;
    const Identification found = identify(run.rows, run.identities, Cosine{}, options);
    CHECK(found.mate_ranks() == expected.mate_ranks());
    CHECK(std::ranges::equal(found.searches(), expected.searches(), [](const ProbeSearch& a, const ProbeSearch& b) {
      return a.rank == b.rank && a.candidates == b.candidates;
    }));
  }
  CHECK_THROWS_WITH(identify(run.rows, run.identities, Dot{}, options), says("was made from other"));
}

TEST_CASE("the stored checkpoint of each format version resumes") {
  const CheckpointedRows sample;
  const std::string folder = PAIRRANK_SOURCE_DIR "/tests/io/samples/checkpoints/";
  const PairRocCheckpoint of_curve = load_checkpoint(folder + "version_1.checkpoint");
  CHECK(pair_roc(sample.rows, sample.identities, Dot{}, {.resume_from = &of_curve}).auc() ==
        pair_roc(sample.rows, sample.identities, Dot{}).auc());

  const PairRocCheckpoint of_evaluation = load_checkpoint(folder + "version_2.checkpoint");
  EvaluateOptions options{.fprs = {1e-3}, .worst_pairs = 3};
  const Evaluation expected = evaluate(sample.rows, sample.identities, Dot{}, options);
  options.resume_from = &of_evaluation;
  const Evaluation found = evaluate(sample.rows, sample.identities, Dot{}, options);
  CHECK(found.auc.interval.value().low == expected.auc.interval.value().low);
  CHECK(found.highest_impostors == expected.highest_impostors);
}

TEST_CASE("a checkpoint of version 1 is counted again where its scores split exact ties") {
  CheckpointedRows sample;
  sample.rows.array() += 1;
  const detail::LabelledPairs pairs = detail::CurvePlan({sample.identities}, {}).pairs;
  const std::uint64_t fingerprint = detail::with_scorer("test", sample.rows, Cosine{}, [&](const auto& scorer) {
    return detail::digest_of_version_1(scorer, pairs.impostor, {}).value();
  });
  const PairRocCheckpoint stale{fingerprint, {{.lowest_edge = 0.5, .columns_done = 256, .counts = {0, 5, 7}}}, 1};
  CHECK(pair_roc(sample.rows, sample.identities, Cosine{}, {.resume_from = &stale}).auc() ==
        pair_roc(sample.rows, sample.identities, Cosine{}).auc());
}

TEST_CASE("pair_roc refuses a damaged checkpoint") {
  const CheckpointedRun run;
  PairRocCheckpoint checkpoint = run.checkpoints(Cosine{}, {}).front();
  PairRocCheckpoint::Pass& pass = checkpoint.passes.front();
  SECTION("a bin too few") { pass.counts.pop_back(); }
  SECTION("a negative count") { pass.counts[3] = -1; }
  SECTION("more counts than pairs") { pass.counts[3] = std::int64_t(1) << 62; }
  SECTION("too many columns") { pass.columns_done = 1501; }
  SECTION("no edge") { pass.lowest_edge = NAN; }
  SECTION("a pass twice") { checkpoint.passes.push_back(pass); }
  CHECK_THROWS_WITH(pair_roc(run.rows, run.identities, Cosine{}, {.resume_from = &checkpoint}), says("is damaged"));
}

}  // namespace pairrank::testing
