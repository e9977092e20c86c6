// Beyond the thesis: a similarity for FPR 1e-4 on face embeddings, fitted on half the people and tested on the rest.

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
  constexpr double kFpr = 1e-4;
  if (run.skipped_without(run.data / "lfw/embeddings.npy")) return;
  const RowMatrix<float> rows = read_npy<float>(run.data / "lfw/embeddings.npy");
  const Table labels = read_table(run.data / "lfw/labels.csv");
  std::vector<int> identities;
  for (const std::string& label : labels.labels(labels.column("identity"))) identities.push_back(std::stoi(label));
  std::array<std::vector<Index>, 2> halves;
  for (Index row = 0; row < rows.rows(); ++row) halves.at(identities.at(row) % 2).push_back(row);

  EmbeddingOptions options{.fpr = kFpr, .seed = run.seed, .threads = run.threads};
  if (run.quick) {
    options.steps = 40;
    options.learning_rate = 1e-3;
  }
  TextTable table({"fitted on", "cosine's TPR", "learned TPR", "FPR at its threshold", "TPR at its threshold"});
  std::array<double, 2> learned{};
  bool gains = true;
  for (const int half : {0, 1}) {
    const auto fit = fit_proc(take_rows(rows, halves[half]), take_entries(identities, halves[half]), options);
    const RowMatrix<float> test = take_rows(rows, halves[1 - half]);
    const std::vector<int> people = take_entries(identities, halves[1 - half]);
    const double threshold = fit.validation.threshold.value_or(HUGE_VAL);
    const PairRocOptions counting{.max_fpr = 10 * kFpr, .thresholds = {threshold}, .threads = run.threads};
    const double cosine = pair_roc(test, people, Cosine{}, counting).at_fpr(kFpr).tpr;
    const RocCurve curve = pair_roc(test, people, fit.model, counting);
    learned[half] = curve.at_fpr(kFpr).tpr;
    gains = gains && learned[half] > cosine;
    table.add({half == 0 ? "even identities" : "odd identities", fixed(cosine, 3), fixed(learned[half], 3),
               significant(curve.at_threshold(threshold).fpr, 2), fixed(curve.at_threshold(threshold).tpr, 3)});
  }
  std::cout << "  At FPR 1e-4, over all pairs of the other identities\n" << table;
  run.expect(gains, "learning beats cosine on both halves");
  if (!run.quick) run.expect(learned[0] >= 0.93 && learned[1] >= 0.86, "it reaches 0.93 and 0.86");
}

const Experiment proc_lfw_experiment("proc-lfw", "A face similarity for FPR 1e-4, on LFW", run_proc_lfw);

}  // namespace
}  // namespace pairrank::thesis
