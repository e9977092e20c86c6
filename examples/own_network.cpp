// Trains embeddings with the pointwise-ROC loss in a loop of your own. Here the "network" is one weight for each
// feature; the gradient could as well go to a deep-learning framework's backward pass.

#include <exception>
#include <iostream>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/learn/optimisers.hpp>
#include <pairrank/proc/loss.hpp>

int main() try {
  using namespace pairrank;
  RowMatrix<float> batch(240, 8);
  std::vector<int> identities(240);
  // The first four features tell who it is, and the last four are noise.
  const auto draw_batch = [&](int step) {
    for (Index row = 0; row < batch.rows(); ++row) {
      identities[row] = int(row / 4);
      RandomStream person(1, step, row / 4);
      RandomStream noise(2, step, row);
      for (Index k = 0; k < 8; ++k)
        batch(row, k) = float(k < 4 ? person.normal() + noise.normal() / 5 : noise.normal());
    }
  };

  Eigen::VectorXf weights = Eigen::VectorXf::Ones(8);
  Adam<float> adam;
  for (int step = 0; step <= 100; ++step) {
    draw_batch(step);
    const RowMatrix<float> embeddings = batch * weights.asDiagonal();
    const auto [loss, gradient] = embedding_loss(embeddings, identities, ProcLoss{.fpr = 1e-2});
    adam.update(weights, gradient.cwiseProduct(batch).colwise().sum().transpose(), 0.02);
    if (step % 25 == 0) std::cout << "step " << step << ": smoothed FNR " << loss << '\n';
  }
  std::cout << "weights: " << weights.transpose() << '\n';
  return weights.tail(4).cwiseAbs().maxCoeff() < weights.head(4).minCoeff() / 4 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
