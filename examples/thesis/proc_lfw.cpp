// Beyond the thesis: a similarity for a low FPR on face embeddings, fitted on half the people and tested on the rest.

#include <array>
#include <iostream>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/proc/fit_proc.hpp>

#include "experiment.hpp"
#include "identity_halves.hpp"

namespace pairrank::thesis {
namespace {

void run_proc_lfw(Run& run) {
  if (run.skipped_without(run.data / "lfw/embeddings.npy")) return;
  const auto halves = read_identity_halves(run.data / "lfw");

  TextTable table({"target FPR", "fitted on", "cosine's TPR", "learned TPR", "FPR at its threshold, over the target"});
  bool gains = true;
  const auto learned_tpr = [&](double fpr, int half) {
    EmbeddingFitOptions options{.fpr = fpr, .seed = run.seed, .threads = run.threads};
    if (run.quick) {
      options.steps = 40;
      options.learning_rate = 1e-3;
    }
    const auto fit = fit_proc(halves[half].rows, halves[half].identities, options);
    const double cosine = halves[1 - half].test(Matcher(Cosine{}), fpr, run.threads).first;
    const auto [learned, excess] =
        halves[1 - half].test(Matcher(fit.model), fpr, run.threads, fit.validation.threshold.value());
    gains = gains && learned > cosine;
    table.add({significant(fpr), kHalfNames.at(half), fixed(cosine, 3), fixed(learned, 3), fixed(excess, 2)});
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
