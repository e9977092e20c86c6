// Beyond the thesis: a face similarity whose one threshold gives women and men the same false-accept rate.

#include <iostream>

#include <pairrank/fairness/fit_fair_similarity.hpp>
#include <pairrank/proc/loss.hpp>

#include "experiment.hpp"
#include "identity_halves.hpp"

namespace pairrank::thesis {
namespace {

void run_fair_lfw(Run& run) {
  constexpr double kFpr = 1e-3;
  if (run.skipped_without(run.data / "lfw/embeddings.npy")) return;
  const auto halves = read_identity_halves(run.data / "lfw", true);
  const EmbeddingFitOptions options{.fpr = kFpr, .seed = run.seed, .threads = run.threads};
  for (int half = 0; half < run.size(1, 2); ++half) {
    const IdentityHalf& fitting = halves[half];
    const IdentityHalf& test = halves[1 - half];
    TextTable table(
        {concatenate("fitted on ", kHalfNames.at(half)), "TPR", "women's FPR / men's", "women's FNR", "men's FNR"});
    const auto measure_fair = [&](const char* name, const RateParity& parity) {
      const auto fit =
          fit_fair_similarity(fitting.rows, fitting.identities, fitting.groups, ProcLoss{.fpr = kFpr}, parity, options);
      return test.test_by_sex(Matcher(fit.model), kFpr, run.threads, table,
                              concatenate(name, " (", to_string(fit.status), ")"));
    };
    const EvaluatedPoint cosine = test.test_by_sex(Matcher(Cosine{}), kFpr, run.threads, table, "cosine");
    if (!run.quick) measure_fair("learned, no penalty", {.strength = 0});
    const EvaluatedPoint fair = measure_fair("equal FPR", {});
    if (!run.quick) measure_fair("equal FPR and FNR", {.fnr = true});
    std::cout << "  At an overall FPR of 1e-3, over all pairs of the other identities\n" << table;
    run.expect(fair.disparity.fpr.ratio.value() <= 1.5 && fair.tpr >= cosine.tpr,
               "the FPRs are within 1.5x, at no lower a TPR than cosine's");
  }
}

const Experiment fair_lfw_experiment("fair-lfw", "A face similarity with equal FPRs for women and men, on LFW",
                                     run_fair_lfw);

}  // namespace
}  // namespace pairrank::thesis
