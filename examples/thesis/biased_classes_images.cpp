// Thesis 9.5.3, on Fashion-MNIST: softmax regression is trained on a sample with a long tail of rare classes, with and
// without weights, and measured on the balanced test set.

#include <array>
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

#include <pairrank/weighting/estimate.hpp>

#include "fashion_components.hpp"

namespace pairrank::thesis {
namespace {

/// Class k keeps its first rows, 10^(-2 k / 9) of a balanced class's.
std::vector<Index> long_tailed_rows(const std::vector<int>& labels) {
  std::vector<Index> kept;
  std::array<int, 10> counts{};
  for (Index row = 0; const int label : labels) {
    if (++counts.at(label) <= double(labels.size()) / 10 * std::pow(10, -2.0 * label / 9)) kept.push_back(row);
    ++row;
  }
  return kept;
}

void run_biased_classes(Run& run) {
  if (run.skipped_without(examples::kFashionMnistFolder, "apt-get install dataset-fashion-mnist")) return;
  const FashionComponents data(run);
  const std::vector<Index> kept = long_tailed_rows(data.labels);
  const RowMatrix<float> rows = take_rows(data.rows, kept);
  const std::vector<int> labels = take_entries(data.labels, kept);
  TextTable table({"softmax regression", "effective rows", "l2", "missed", "not in top 5"});
  const auto fitted = [&](const std::string& name, const std::vector<double>& weights, Index folds) {
    auto fit = fit_softmax(rows, labels, weights, LogisticLearner{.folds = folds}, {.seed = run.seed});
    const Eigen::Array2d errors = data.errors_of(fit.model);
    table.add(
        {name, fixed(effective_sample_size(weights), 0), significant(fit.l2, 3), fixed(errors[0]), fixed(errors[1])});
    return fit.model;
  };
  const std::vector<double> ones(labels.size(), 1.0);
  const std::vector<double> uniform = class_weights(labels, uniform_shares(labels));
  const Index folds = run.size(0, 5);
  if (folds > 0) {
    fitted("unweighted, fixed l2", ones, 0);
    fitted("uniform target, fixed l2", uniform, 0);
  }
  const auto plain = fitted("unweighted", ones, folds);
  const auto weighted = fitted("uniform target", uniform, folds);
  const Shares<int> estimated = estimate_shares(class_probabilities(data.test_rows, plain), shares_of(labels)).model;
  fitted("target estimated without labels", class_weights(labels, estimated), folds);
  std::cout << table;
  run.expect(data.errors_of(weighted)[0] < data.errors_of(plain)[0], "class weights lower the miss rate");
}

const Experiment biased_classes_experiment("biased-classes-images", "Weights for biased classes (9.5.3)",
                                           run_biased_classes);

}  // namespace
}  // namespace pairrank::thesis
