// Beyond the thesis: a similarity for a low FPR on face embeddings, fitted on half the people and tested on the rest.

#include <array>
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/proc/fit_proc.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "experiment.hpp"
#include "identity_halves.hpp"

namespace pairrank::thesis {
namespace {

void run_proc_lfw(Run& run) {
  if (run.skipped_without(run.data / "lfw/embeddings.npy")) return;
  const auto halves = read_identity_halves(run.data / "lfw");

  TextTable table(
      {"target FPR", "fitted on", "cosine's TPR", "learned TPR", "FPR at its threshold", "TPR at its threshold"});
  bool gains = true;
  const auto learned_tpr = [&](double fpr, int half) {
    EmbeddingFitOptions options{.fpr = fpr, .seed = run.seed, .threads = run.threads};
    if (run.quick) {
      options.steps = 40;
      options.learning_rate = 1e-3;
    }
    const auto fit = fit_proc(halves[half].rows, halves[half].identities, options);
    const RowMatrix<float>& test = halves[1 - half].rows;
    const std::vector<int>& people = halves[1 - half].identities;
    const double threshold = fit.validation.threshold.value_or(HUGE_VAL);
    const PairRocOptions counting{.max_fpr = 10 * fpr, .thresholds = {threshold}, .threads = run.threads};
    const double cosine = pair_roc(test, people, Cosine{}, counting).at_fpr(fpr).tpr;
    const RocCurve curve = pair_roc(test, people, fit.model, counting);
    const double learned = curve.at_fpr(fpr).tpr;
    gains = gains && learned > cosine;
    table.add({significant(fpr), half == 0 ? "even identities" : "odd identities", fixed(cosine, 3), fixed(learned, 3),
               significant(curve.at_threshold(threshold).fpr, 2), fixed(curve.at_threshold(threshold).tpr, 3)});
    return learned;
  };
  const std::array learned{learned_tpr(1e-4, 0), learned_tpr(1e-4, 1)};
  if (!run.quick)
    for (const int half : {0, 1}) learned_tpr(1e-5, half);
  std::cout << "  Over all pairs of the other identities\n" << table;
  run.expect(gains, "learning beats cosine on both halves");
  if (!run.quick) run.expect(learned[0] >= 0.93 && learned[1] >= 0.86, "it reaches 0.93 and 0.86 at FPR 1e-4");
}

const Experiment proc_lfw_experiment("proc-lfw", "A face similarity for FPR 1e-4 and 1e-5, on LFW", run_proc_lfw);

}  // namespace
}  // namespace pairrank::thesis
