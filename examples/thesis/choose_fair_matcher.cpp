// Beyond the thesis: `fit_matcher` with groups, and what equal false-accept rates cost women on LFW.

#include <iostream>
#include <string>

#include <pairrank/matcher/fit_matcher.hpp>
#include <pairrank/matcher/matcher.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/evaluate.hpp>

#include "experiment.hpp"
#include "identity_halves.hpp"

namespace pairrank::thesis {
namespace {

void run_choose_fair_matcher(Run& run) {
  constexpr double kFpr = 1e-3;
  if (run.skipped_without(run.data / "lfw/embeddings.npy")) return;
  const auto halves = read_identity_halves(run.data / "lfw", true);
  TextTable table({"fitted on", "similarity", "TPR", "women's FPR / men's", "women's FNR", "men's FNR"});
  bool is_fairer = true;
  for (int half = 0; half < run.size(1, 2); ++half) {
    const IdentityHalf& test = halves[1 - half];
    // Adds a row to the table, and returns the higher of the two FPRs over the lower.
    const auto measure = [&](const std::string& name, const Matcher& matcher) {
      const EvaluateOptions asked{.fprs = {kFpr}, .max_fpr = kFpr, .reference_group = "M", .threads = run.threads};
      const EvaluatedPoint point = evaluate(test.rows, test.identities, test.groups, matcher, asked).points.front();
      const GroupErrors& women = point.groups[0];
      const GroupErrors& men = point.groups[1];
      table.add({kHalfNames.at(half), name, fixed(point.tpr, 3), fixed(women.fpr_ratio.value.value(), 2),
                 fixed(women.fnr.value.value()), fixed(men.fnr.value.value())});
      return point.disparity.fpr.ratio.value();
    };
    const MatcherFitOptions options{
        .fpr = kFpr, .groups = halves[half].groups, .seed = run.seed, .threads = run.threads};
    const MatcherFit fit = fit_matcher(halves[half].rows, halves[half].identities, options);
    const double before = measure("cosine", Matcher(Cosine{}));
    const double after = measure(fit.name, Matcher(fit.model));
    is_fairer = is_fairer && after < before;
  }
  std::cout << "  At an overall FPR of 1e-3, over all pairs of the other identities\n" << table;
  run.expect(is_fairer, "the two FPRs are closer than under cosine");
}

const Experiment choose_fair_matcher_experiment("choose-fair-matcher",
                                                "The matcher that is chosen for equal FPRs, on LFW",
                                                run_choose_fair_matcher);

}  // namespace
}  // namespace pairrank::thesis
