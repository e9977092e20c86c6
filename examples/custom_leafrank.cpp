// TreeRank with a user's symmetric map and a user's cost-sensitive classifier.

#include <exception>
#include <iostream>

#include <pairrank/synthetic/two_halves.hpp>
#include <pairrank/treerank/fit_tree.hpp>

int main() try {
  using pairrank::Row;
  const auto training = pairrank::synthetic::TwoHalves::sample(2000, 0);

  const auto gap_and_agreement = [](Row<float> x, Row<float> y) {
    return Eigen::Vector2f((x - y).norm(), ((2 * x.array() - 1) * (2 * y.array() - 1)).sum());
  };
  // Accepts what is nearer to the positives' mean than to the negatives'. Each class's costs add up to 1.
  const auto nearest_mean = [](const pairrank::TreeCell& cell) {
    Eigen::VectorXf positives = Eigen::VectorXf::Zero(cell.features.cols());
    Eigen::VectorXf negatives = positives;
    for (Eigen::Index i = 0; i < cell.features.rows(); ++i)
      (cell.positive[i] ? positives : negatives) += float(cell.costs[i]) * cell.features.row(i).transpose();
    return [=](Row<float> features) { return (features - positives).norm() < (features - negatives).norm(); };
  };
  const auto fit =
      pairrank::fit_similarity_tree(training.rows, training.labels, gap_and_agreement, nearest_mean, {.depth = 3});

  for (const auto& knot : fit.model.ranker().roc_knots())
    std::cout << "FPR " << knot.fpr << ", TPR " << knot.tpr << '\n';
  std::cout << "training AUC " << fit.model.ranker().training_auc() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
