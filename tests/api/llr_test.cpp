#include <tuple>

#include "everything.hpp"
#include "support/stored_sample.hpp"

#ifdef PAIRRANK_WITH_JSON
#include <pairrank/io/models/llr_file.hpp>
#endif

namespace user {

static_assert(requires(LlrSystem x) { std::tie(x.weight, x.name, x.fitted_range); });
static_assert(requires(SystemFile x) { std::tie(x.path, x.score_column); });
static_assert(requires(SystemScores x) { std::tie(x.scores, x.genuine, x.keys, x.spoofs, x.inputs); });

TEST_CASE("likelihood ratios and chosen thresholds") {
  const SystemScores read = read_system_scores({{testing::stored_sample("scores/bob2.txt")}}, TrialFormat::bob2);
  const LlrFit fit = fit_llr(read.scores, read.genuine, LlrOptions{.fit_prior = 0.5});
  CHECK((!fit.separable && fit.status == FitStatus::converged && fit.model.llrs(read.scores).size() == 3));
  const LlrModel model{.systems = {{.weight = 2}}, .offset = -2};
  CHECK(model.threshold_for(bayes_threshold({.target_prior = 0.5})) == 1);
  CHECK(match_probability(0, 0.5) == 0.5);

  const RocCurve curve = roc_curve(Numbers{6, 8}, Numbers{1, 2});
  CHECK(actual_dcf(curve).value == detection_cost(choose_threshold(curve)));
  for (const auto criterion : {ThresholdCriterion::eer, ThresholdCriterion::least_hter, ThresholdCriterion::fpr}) {
    const TransferredThreshold found =
        transfer_threshold(curve, curve, ThresholdOptions{.criterion = criterion, .fpr = 0});
    CHECK(found.development.threshold == found.evaluation.threshold);
  }
#ifdef PAIRRANK_WITH_JSON
  CHECK(load_llr(testing::stored_sample("models/llr.json")).systems.size() == 2);
#endif
}

}  // namespace user
