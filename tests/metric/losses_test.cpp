#include <algorithm>
#include <cmath>
#include <vector>

#include <pairrank/learn/check_gradient.hpp>
#include <pairrank/learn/fit_embedding.hpp>
#include <pairrank/metric/class_losses.hpp>
#include <pairrank/metric/pair_losses.hpp>

#include "support/catch.hpp"
#include "support/noisy_identities.hpp"

namespace pairrank::testing {
namespace {

/// Identities of one, two and three rows, in no order, with unequal weights.
struct WeightedBatch {
  NoisyIdentities data = noisy_identities(23, 9, 4, 1, 1);
  std::vector<double> weights;

  WeightedBatch() {
    data.identities[22] = 9;
    for (Index row = 0; row < 23; ++row) weights.push_back(double(row % 5) / 2);
  }

  /// On a copy, since a call moves a loss's state.
  [[nodiscard]] LossAndGradient<double> evaluate(auto loss) const {
    return embedding_loss(data.rows, data.identities, loss, weights);
  }
  double gradient_gap(const auto& loss) {
    return check_gradient(data.rows, evaluate(loss).gradient, [&] { return evaluate(loss).value; }).error;
  }
  [[nodiscard]] double distance(Index i, Index j, Comparison comparison) const {
    if (comparison == Comparison::euclidean) return (data.rows.row(i) - data.rows.row(j)).norm();
    return (data.rows.row(i).normalized() - data.rows.row(j).normalized()).norm();
  }
  [[nodiscard]] bool same(Index i, Index j) const { return data.identities[i] == data.identities[j]; }
};

struct WeightedMean {
  double sum = 0;
  double weight = 0;
  void add(double value, double its_weight) {
    sum += its_weight * value;
    weight += its_weight;
  }
  [[nodiscard]] double value() const { return sum / weight; }
};

}  // namespace

TEST_CASE("the contrastive loss is its definition, and its gradient matches finite differences") {
  const ContrastiveLoss loss{0.8, 1.6, GENERATE(Comparison::cosine, Comparison::euclidean)};
  WeightedBatch batch;
  WeightedMean genuine;
  WeightedMean impostor;
  for (Index i = 0; i < 23; ++i)
    for (Index j = 0; j < i; ++j) {
      const double distance = batch.distance(i, j, loss.comparison);
      (batch.same(i, j) ? genuine : impostor)
          .add(std::max(0.0, batch.same(i, j) ? distance - 0.8 : 1.6 - distance), batch.weights[i] * batch.weights[j]);
    }
  CHECK_THAT(batch.evaluate(loss).value, WithinRel(genuine.value() + impostor.value(), 1e-12));
  CHECK(batch.gradient_gap(loss) < 1e-6);
  batch.data.rows.row(2) = batch.data.rows.row(1);
  CHECK(batch.evaluate(loss).gradient.allFinite());
}

TEST_CASE("the triplet loss is the mean over all triplets, and its gradient matches finite differences") {
  const TripletLoss loss{0.5, GENERATE(Comparison::cosine, Comparison::euclidean)};
  WeightedBatch batch;
  const auto square = [&](Index i, Index j) { return std::pow(batch.distance(i, j, loss.comparison), 2); };
  WeightedMean mean;
  for (Index anchor = 0; anchor < 23; ++anchor)
    for (Index mate = 0; mate < 23; ++mate)
      for (Index other = 0; other < 23; ++other)
        if (mate != anchor && batch.same(anchor, mate) && !batch.same(anchor, other))
          mean.add(std::max(0.0, square(anchor, mate) - square(anchor, other) + 0.5),
                   batch.weights[anchor] * batch.weights[mate] * batch.weights[other]);
  CHECK_THAT(batch.evaluate(loss).value, WithinRel(mean.value(), 1e-12));
  CHECK(batch.gradient_gap(loss) < 1e-6);
  CHECK_THROWS_WITH(batch.evaluate(TripletLoss{.comparison = Comparison::dot}), says("gives no distance"));
}

TEST_CASE("the softmax and centre losses are their definitions, and their gradients match finite differences") {
  WeightedBatch batch;
  CenterLoss<double> loss(10, {.center_weight = 0.3});
  const RowMatrix<double> head = loss.classifier().head() = normal_rows<double>(10, 4, 2);
  const RowMatrix<double> centers = loss.centers() = normal_rows<double>(10, 4, 3);
  double entropy = 0;
  double spread = 0;
  for (Index i = 0; i < 23; ++i) {
    const auto row = batch.data.rows.row(i);
    const int identity = batch.data.identities[i];
    double odds = 0;
    for (Index k = 0; k < 10; ++k) odds += std::exp(head.row(k).dot(row));
    entropy += batch.weights[i] * (std::log(odds) - head.row(identity).dot(row)) / 23;
    spread += batch.weights[i] * (row - centers.row(identity)).squaredNorm() / 46;
  }
  CHECK_THAT(batch.evaluate(loss.classifier()).value, WithinRel(entropy, 1e-12));
  CHECK_THAT(batch.evaluate(loss).value, WithinRel(entropy + 0.3 * spread, 1e-12));
  CHECK(batch.gradient_gap(loss.classifier()) < 1e-6);
  CHECK(batch.gradient_gap(loss) < 1e-6);
  CHECK_THROWS_WITH(batch.evaluate(CenterLoss<double>(9)), says("an identity 9 but the loss was made for 9"));
}

TEST_CASE("centres move to the means of their identities") {
  const auto data = noisy_identities(12, 3, 2, 1, 4);
  CenterLoss<double> loss(3);
  for (int step = 0; step < 60; ++step) static_cast<void>(embedding_loss(data.rows, data.identities, loss));
  const Eigen::RowVectorXd mean = take_rows(data.rows, std::vector<Index>{1, 4, 7, 10}).colwise().mean();
  CHECK((loss.centers().row(1) - mean).norm() < 1e-10);
}

TEST_CASE("each loss teaches an embedding to ignore noise") {
  const auto data = noisy_identities(800, 100, 12, 2, 5);
  const auto gain = [&](const auto& loss) {
    const auto fit = fit_embedding(data.rows, data.identities, loss, {.fpr = 1e-2, .steps = 100, .batch_size = 96});
    return fit.validation.tpr - fit.start_validation.tpr;
  };
  CHECK(gain(ContrastiveLoss{}) > 0.4);
  CHECK(gain(TripletLoss{}) > 0.4);
  CHECK(gain(ClassifierLoss<double>(100)) > 0.4);
  CHECK(gain(CenterLoss<double>(100)) > 0.4);
}

}  // namespace pairrank::testing
