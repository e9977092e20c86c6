#include <tuple>
#include <vector>

#include "everything.hpp"
#include "support/scratch.hpp"
#include "support/stored_sample.hpp"

#ifdef PAIRRANK_WITH_JSON
#include <pairrank/io/findings/development.hpp>
#include <pairrank/io/findings/llr.hpp>
#include <pairrank/io/findings/trials.hpp>
#endif

namespace user {

static_assert(requires(TextColumn x) { std::tie(x.name, x.texts, x.codes, x[0]); });
static_assert(requires(SystemScores x) { std::tie(x.identities, x.groups); });
static_assert(requires(TrialSampleOptions x) { std::tie(x.labels, x.identity, x.group); });
static_assert(requires(TrialSamples x) { std::tie(x.pairs, x.keys, x.identities, x.groups, x.source, x.inputs); });

TEST_CASE("the samples of trials, and what is said of their ratios") {
  SystemScores read = read_system_scores({{testing::stored_sample("scores/bob4.txt")}}, TrialFormat::bob4);
  CHECK(drop_failed_trials(read).scores.size() == find_trial_samples(read).pairs.size());
#ifdef PAIRRANK_WITH_JSON
  const LlrModel model{.systems = {{.weight = 2}}};
  const RocCurve curve = roc_curve(Numbers{6, 8}, Numbers{1, 2});
  Findings findings;
  add_llr_model(findings, model, read.scores, std::vector<std::string>{"system"});
  add_transferred_thresholds(findings, CurveWithFailures{.curve = curve, .failed = 0}, {curve},
                             std::vector{ThresholdOptions{}});
  CHECK(findings.sections.size() == 2);
  const testing::Scratch scratch;
  write_llr_csv(scratch.path("llr.csv"), read, model, 0.5);
  CHECK(read_trials(scratch.path("llr.csv"), TrialFormat::csv).scores[0] == 1);
#endif
}

#ifdef PAIRRANK_WITH_JSON
TEST_CASE("doubts about scores and their ratios") {
  const RocCurve sound = roc_curve(Numbers{6, 8}, Numbers{-1, -2});
  Findings findings;
  add_llr_fit(findings, LlrFit{}, LlrOptions{.fit_prior = 0.1});
  warn_of_misleading_ratios(findings, sound);
  warn_of_reversed_scores(findings, sound, "negate them");
  CHECK(findings.json["fit_prior"] == 0.1);
  CHECK(findings.warnings.empty());

  const RocCurve reversed = roc_curve(Numbers{-1, -2}, Numbers{6, 8});
  add_llr_fit(findings, {.status = FitStatus::step_limit, .separable = true});
  warn_of_misleading_ratios(findings, reversed);
  warn_of_reversed_scores(findings, reversed, "negate them");
  REQUIRE(findings.warnings.size() == 4);
  CHECK(findings.warnings.back() == "the AUC is below 0.5; if a lower number is the better match, negate them");
}
#endif

}  // namespace user
