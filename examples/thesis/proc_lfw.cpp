// Beyond the thesis: a similarity for a low FPR on face embeddings, fitted on half the people and tested on the rest.

#include <array>
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

#include <pairrank/io/npy.hpp>
#include <pairrank/io/table.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/proc/fit_proc.hpp>

#include "experiment.hpp"

namespace pairrank::thesis {
namespace {

void run_proc_lfw(Run& run) {
  if (run.skipped_without(run.data / "lfw/embeddings.npy")) return;
  const RowMatrix<float> rows = read_npy<float>(run.data / "lfw/embeddings.npy");
  const Table labels = read_table(run.data / "lfw/labels.csv");
  std::vector<int> identities;
  for (const std::string& label : labels.labels(labels.column("identity"))) identities.push_back(std::stoi(label));
  std::array<std::vector<Index>, 2> halves;
  for (Index row = 0; row < rows.rows(); ++row) halves.at(identities.at(row) % 2).push_back(row);

  TextTable table(
      {"target FPR", "fitted on", "cosine's TPR", "learned TPR", "FPR at its threshold", "TPR at its threshold"});
  bool gains = true;
  const auto learned_tpr = [&](double fpr, int half) {
    EmbeddingFitOptions options{.fpr = fpr, .seed = run.seed, .threads = run.threads};
    if (run.quick) {
      options.steps = 40;
      options.learning_rate = 1e-3;
    }
    const auto fit = fit_proc(take_rows(rows, halves[half]), take_entries(identities, halves[half]), options);
    const RowMatrix<float> test = take_rows(rows, halves[1 - half]);
    const std::vector<int> people = take_entries(identities, halves[1 - half]);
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
