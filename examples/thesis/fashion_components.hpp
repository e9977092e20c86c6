#pragma once
// Fashion-MNIST as the experiments on classifiers take it.

#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/labelrank/ova.hpp>
#include <pairrank/labelrank/ovo.hpp>
#include <pairrank/learn/pca.hpp>

#include "../support/idx_images.hpp"
#include "experiment.hpp"

namespace pairrank::thesis {

/// The principal components that hold 95% of the training images' variance.
struct FashionComponents {
  RowMatrix<float> rows, test_rows;
  std::vector<int> labels, test_labels;

  explicit FashionComponents(const Run& run) {
    auto test = examples::read_images(examples::kFashionMnistFolder, "t10k");
    examples::LabelledImages training;
    if (run.quick) {  // every ninth pixel of 4,000 images for training, and of the 6,000 others
      const RowMatrix<float> coarse = test.pixels(Eigen::seqN(0, 10000), Eigen::seqN(0, 87, 9));
      training = {coarse.topRows(4000), {test.labels.begin(), test.labels.begin() + 4000}};
      test = {coarse.bottomRows(6000), {test.labels.begin() + 4000, test.labels.end()}};
    } else {
      training = examples::read_images(examples::kFashionMnistFolder, "train");
    }
    const Pca pca = fit_pca(training.pixels, {.variance_share = 0.95, .threads = run.threads}).model;
    rows = pca.transform(training.pixels);
    test_rows = pca.transform(test.pixels);
    labels = std::move(training.labels);
    test_labels = std::move(test.labels);
    std::cout << "  " << with_commas(rows.rows()) << " training rows of " << rows.cols() << " components\n";
  }

  /// The top-1 and top-5 errors on the test rows.
  [[nodiscard]] Eigen::Array2d errors_of(const auto& model) const {
    const LabelRankings<int> ranked = rank_labels(test_rows, model, {.top = 5, .threads = 1});
    return {top_k_error(ranked, test_labels, 1), top_k_error(ranked, test_labels, 5)};
  }
};

}  // namespace pairrank::thesis
