// Beyond the thesis: `fit_matcher` with its defaults on faces and voices, tested on people whom it never saw.

#include <array>
#include <cmath>
#include <iostream>
#include <span>
#include <string>

#include <pairrank/matcher/fit_matcher.hpp>
#include <pairrank/matcher/matcher.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "experiment.hpp"
#include "identity_halves.hpp"

namespace pairrank::thesis {
namespace {

struct EmbeddingSet {
  const char* name;
  double fpr;
};

constexpr std::array<EmbeddingSet, 5> kEmbeddingSets{
    {{"orl", 1e-3}, {"voxceleb1-ecapa", 1e-3}, {"voxceleb1-xvectors", 1e-3}, {"vivos-xvectors", 1e-3}, {"lfw", 1e-4}}};

void run_choose_matcher(Run& run) {
  TextTable table({"set", "target FPR", "fitted on", "chosen", "cosine's TPR", "its TPR",
                   "FPR at its threshold, over the target", "warned"});
  int cells = 0;
  bool harmless = true;
  bool honest = true;
  for (const auto& [name, fpr] : std::span(kEmbeddingSets).first(run.size(1, 5))) {
    if (run.skipped_without(run.data / name / "embeddings.npy")) continue;
    const auto halves = read_identity_halves(run.data / name);
    for (const int half : {0, 1}) {
      const IdentityHalf& test = halves[1 - half];
      const MatcherFit fit = fit_matcher(halves[half].rows, halves[half].identities,
                                         {.fpr = fpr, .seed = run.seed, .threads = run.threads});
      const CalibratedThreshold saved = fit.calibration.value();
      const PairRocOptions counting{.max_fpr = fpr, .thresholds = {saved.threshold}, .threads = run.threads};
      const double cosine = pair_roc(test.rows, test.identities, Cosine{}, counting).at_fpr(fpr).tpr;
      const RocCurve curve = pair_roc(test.rows, test.identities, Matcher(fit.model), counting);
      const double learned = curve.at_fpr(fpr).tpr;
      const double excess = curve.at_threshold(saved.threshold).fpr / fpr;
      table.add({name, significant(fpr), kHalfNames.at(half), fit.name, fixed(cosine, 3), fixed(learned, 3),
                 fixed(excess, 2), saved.supported ? "no" : "yes"});
      ++cells;
      harmless = harmless && learned >= cosine - 0.01;
      honest = honest && (excess <= 3 || !saved.supported);
    }
  }
  if (cells == 0) return;
  std::cout << "  Over all pairs of the other identities\n" << table;
  run.expect(harmless, "no model is more than 0.01 below cosine");
  run.expect(honest, "each threshold gives at most three times the target FPR, or came with a warning");
}

const Experiment choose_matcher_experiment("choose-matcher", "The matcher that is chosen, on five sets of embeddings",
                                           run_choose_matcher);

}  // namespace
}  // namespace pairrank::thesis
