// What coding numbers as ramps gives the pointwise-ROC score on Adult, measured on that set's own test file.

#include <iostream>
#include <string>
#include <vector>

#include <pairrank/learn/logistic.hpp>
#include <pairrank/proc/fit_proc_score.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "experiment.hpp"
#include "fair_data.hpp"

namespace pairrank::thesis {
namespace {

std::vector<int> positive_flags(const GroupedLabels& labels) {
  std::vector<int> flags(labels.cells().begin(), labels.cells().end());
  for (int& cell : flags) cell %= 2;
  return flags;
}

void run_proc_adult(Run& run) {
  constexpr double kFpr = 0.01;
  const FairDataSet& adult = kFairDataSets[1];
  if (run.skipped_without(run.data / adult.file)) return;
  auto [fitting, test, encoding] = read_fair_split(adult, run.data, run.seed);
  const std::vector<int> positive = positive_flags(fitting.labels);
  const std::vector<int> test_positive = positive_flags(test.labels);
  TextTable table({"score", "ramps", "features", "test AUC", "test TPR at FPR 0.01"});
  std::vector<double> tprs;
  for (const Index ramps : {0, 64}) {
    encoding.ramps = ramps;
    const TableEncoder encoder = fit_table_encoder(fitting.table, encoding).model;
    const RowMatrix<float> rows = fitting.features(encoder);
    const RowMatrix<float> test_rows = test.features(encoder);
    const auto add_row = [&](const char* score, const Eigen::VectorXd& test_scores) {
      const RocCurve curve = labelled_roc_curve(test_scores, test_positive, 1);
      const double tpr = curve.at_fpr(kFpr).tpr;
      table.add({score, std::to_string(ramps), std::to_string(encoder.width()), fixed(curve.auc(), 3), fixed(tpr, 3)});
      return tpr;
    };
    add_row("logistic", classifier_margins(test_rows, fit_binary(rows, positive, LogisticLearner{}).model));
    const auto fit = fit_proc_score(rows, positive, 1, {.fpr = kFpr, .steps = run.size(50, 1000), .seed = run.seed});
    tprs.push_back(add_row("pointwise ROC", item_scores(test_rows, fit.model)));
  }
  std::cout << table;
  run.expect(tprs[1] > tprs[0] + 0.05, "ramps raise the TPR by more than 0.05");
}

const Experiment proc_adult_experiment("proc-adult", "A pointwise-ROC score on Adult, with and without ramps",
                                       run_proc_adult);

}  // namespace
}  // namespace pairrank::thesis
