// Beyond the thesis: `fit_matcher` with groups, and what equal false-accept rates cost women on LFW.

#include <iostream>

#include <pairrank/matcher/fit_matcher.hpp>
#include <pairrank/pairs/stock_similarities.hpp>

#include "experiment.hpp"
#include "identity_halves.hpp"

namespace pairrank::thesis {
namespace {

void run_choose_fair_matcher(Run& run) {
  constexpr double kFpr = 1e-3;
  if (run.skipped_without(run.data / "lfw/embeddings.npy")) return;
  const auto halves = read_identity_halves(run.data / "lfw", true);
  for (int half = 0; half < run.size(1, 2); ++half) {
    const IdentityHalf& test = halves[1 - half];
    const MatcherFit fit =
        fit_matcher(halves[half].rows, halves[half].identities,
                    {.fpr = kFpr, .groups = halves[half].groups, .seed = run.seed, .threads = run.threads});
    TextTable table(
        {concatenate("fitted on ", kHalfNames.at(half)), "TPR", "women's FPR / men's", "women's FNR", "men's FNR"});
    const EvaluatedPoint before = test.test_by_sex(Matcher(Cosine{}), kFpr, run.threads, table, "cosine");
    const EvaluatedPoint after = test.test_by_sex(Matcher(fit.model), kFpr, run.threads, table, fit.name);
    std::cout << "  At an overall FPR of 1e-3, over all pairs of the other identities\n" << table;
    run.expect(after.disparity.fpr.ratio < before.disparity.fpr.ratio, "the two FPRs are closer than under cosine");
  }
}

const Experiment choose_fair_matcher_experiment("choose-fair-matcher",
                                                "The matcher that is chosen for equal FPRs, on LFW",
                                                run_choose_fair_matcher);

}  // namespace
}  // namespace pairrank::thesis
