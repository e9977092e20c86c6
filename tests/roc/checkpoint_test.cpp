#include <cmath>
#include <vector>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "roc/oracle.hpp"
#include "support/catch.hpp"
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
