#include <cmath>
#include <vector>

#include <pairrank/roc/requirements.hpp>

#include "../../examples/coverage/real_people.hpp"
#include "../../examples/coverage/simulated.hpp"
#include "support/catch.hpp"
#include "support/real_data.hpp"

namespace pairrank::testing {
namespace {

constexpr int kCoverageRepeats = 400;

/// Two standard errors of a percentage.
double sampling_slack(double percent) { return 2 * std::sqrt(percent * (100 - percent) / kCoverageRepeats); }

void check_smallest_scale(const coverage::Source& source) {
  using namespace coverage;
  const std::vector<Cell> cells = run_cells(source, source.scales[0], kCoverageRepeats);
  for (const Cell& cell : cells) {
    for (int measure = 0; measure < kMeasures; ++measure) {
      CAPTURE(source.name, &cell - cells.data(), kMeasureNames[measure]);
      CHECK(cell.covered[measure] >= 92);
    }
    CHECK(cell.guard_fails <= 5 + sampling_slack(5));
  }
  // Neither boundless intervals nor a guard that always refuses would pass these.
  CHECK(cells[0].width[kTprAtFpr] < 5);
  CHECK(cells[0].guard_refuses < 99);
}

}  // namespace

TEST_CASE("coverage: every interval holds the truth in 92% of simulations of 100 identities") {
  check_smallest_scale(coverage::simulated_source(coverage::kSetups[GENERATE(0, 1, 2, 3, 4)]));
}

TEST_CASE("coverage: every interval holds the truth in 92% of draws of 300 people from LFW") {
  if (skipped_without(data_file("lfw"))) return;
  check_smallest_scale(coverage::real_source("LFW", coverage::read_people(data_file("lfw"), GENERATE(10, 0))));
}

TEST_CASE("coverage: the gate seldom passes a matcher whose true loss is just over the limit") {
  using namespace coverage;
  const Source source = simulated_source(kSetups[GENERATE(0, 1, 2, 3, 4)]);
  const Truth& truth = source.truths[1];
  const EvaluateOptions options{.fprs = {truth.target.fpr}, .max_fpr = truth.target.fpr, .threads = 1};
  const Requirements requirements{.max_tpr_loss = 0.999 * truth.of[kTprDifference]};
  int passes = 0;
  for (int repeat = 0; repeat < kCoverageRepeats; ++repeat) {
    const People people = source.draw(300, repeat).first;
    const Evaluation better = evaluate(people.rows, people.identities, Cosine{}, options);
    const Evaluation worse = evaluate(people.as_b_sees_them(), people.identities, Cosine{}, options);
    passes += int(judge(worse, requirements, &better).verdict == Verdict::met);
  }
  CAPTURE(source.name);
  CHECK(passes <= 0.05 * kCoverageRepeats);
}

TEST_CASE("LFW: a float16 copy passes the gate, and a copy of 48 coordinates fails it") {
  if (skipped_without(data_file("lfw"))) return;
  const coverage::People lfw = coverage::read_people(data_file("lfw"), 10);
  const auto evaluated = [&](const RowMatrix<float>& rows) {
    return evaluate(rows, lfw.identities, Cosine{}, {.fprs = {1e-4}, .max_fpr = 1e-4});
  };
  const Evaluation original = evaluated(lfw.rows);
  const auto verdict_on = [&](const RowMatrix<float>& rows) {
    const Judgement judged = judge(evaluated(rows), {.max_tpr_loss = 0.005}, &original);
    UNSCOPED_INFO("the loss is from " << judged.checks[0].measured.interval->low << " to "
                                      << judged.checks[0].measured.interval->high);
    return judged.verdict;
  };
  CHECK(verdict_on(lfw.rows.cast<Eigen::half>().cast<float>()) == Verdict::met);
  CHECK(verdict_on(lfw.rows.leftCols(48)) == Verdict::failed);
}

}  // namespace pairrank::testing
