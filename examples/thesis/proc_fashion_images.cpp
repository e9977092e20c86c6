// Beyond the thesis: on Fashion-MNIST, a similarity fitted for one false-accept rate is the best at that rate.

#include <array>
#include <iostream>
#include <string>
#include <vector>

#include <pairrank/learn/pca.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/proc/fit_proc.hpp>

#include "../support/idx_images.hpp"
#include "experiment.hpp"

namespace pairrank::thesis {
namespace {

void run_proc_fashion(Run& run) {
  constexpr std::array kRates{1e-1, 1e-2, 1e-3};
  if (run.skipped_without(examples::kFashionMnistFolder, "apt-get install dataset-fashion-mnist")) return;
  auto test = examples::read_images(examples::kFashionMnistFolder, "t10k");
  examples::LabelledImages training;
  if (run.quick) {  // every third pixel of 4,000 images for training, and of 1,500 others
    const RowMatrix<float> coarse = test.pixels(Eigen::seqN(0, 5500), Eigen::seqN(0, 261, 3));
    training = {coarse.topRows(4000), {test.labels.begin(), test.labels.begin() + 4000}};
    test = {coarse.bottomRows(1500), {test.labels.begin() + 4000, test.labels.begin() + 5500}};
  } else {
    training = examples::read_images(examples::kFashionMnistFolder, "train");
  }
  const Pca pca = fit_pca(training.pixels, {.components = 64, .threads = run.threads}).model;
  const RowMatrix<float> rows = pca.transform(training.pixels);
  const RowMatrix<float> test_rows = pca.transform(test.pixels);

  TextTable table({"similarity", "TPR at 1e-1", "TPR at 1e-2", "TPR at 1e-3"});
  const auto measured = [&](const std::string& name, const auto& similarity) {
    const RocCurve curve = pair_roc(test_rows, test.labels, similarity, {.max_fpr = 0.1, .threads = run.threads});
    Eigen::Array3d tprs(curve.at_fpr(kRates[0]).tpr, curve.at_fpr(kRates[1]).tpr, curve.at_fpr(kRates[2]).tpr);
    table.add({name, fixed(tprs[0], 3), fixed(tprs[1], 3), fixed(tprs[2], 3)});
    return tprs;
  };
  // A column for each model, and a row for each rate that it is measured at.
  const auto fitted_for_each_rate = [&](const std::string& name, const std::vector<Index>& hidden) {
    Eigen::Array33d tprs;
    for (Index k = 0; k < 3; ++k) {
      EmbeddingFitOptions options{
          .fpr = kRates[k], .hidden = hidden, .holdout = Holdout::rows, .seed = run.seed, .threads = run.threads};
      if (run.quick) {
        options.steps = 60;
        options.learning_rate = 0.02;
      }
      tprs.col(k) = measured(name + " for " + significant(kRates[k]), fit_proc(rows, training.labels, options).model);
    }
    return tprs;
  };
  const auto own = [](const Eigen::Array33d& tprs) -> Eigen::Array3d { return tprs.matrix().diagonal(); };
  const Eigen::Array3d cosine = measured("cosine", Cosine{});
  const Eigen::Array33d linear = fitted_for_each_rate("linear", {});
  const Eigen::Array33d deep = run.quick ? linear : fitted_for_each_rate("MLP", {256});
  std::cout << table;
  run.expect((own(linear) > cosine).all(), "each linear model beats cosine at its own rate");
  if (run.quick) return;
  run.expect((own(linear) >= Eigen::Array3d(0.84, 0.49, 0.28)).all(), "they reach 0.84, 0.49 and 0.28");
  run.expect((own(linear) == linear.rowwise().maxCoeff()).all(), "each is the best linear model at its own rate");
  run.expect((own(deep) > own(linear)).all(), "each MLP beats the linear model at its rate");
  run.expect((own(deep) == deep.rowwise().maxCoeff()).all(), "each is the best MLP at its own rate");
}

const Experiment proc_fashion_experiment("proc-fashion-images", "A similarity for each target FPR, on Fashion-MNIST",
                                         run_proc_fashion);

}  // namespace
}  // namespace pairrank::thesis
