#include <vector>

#include <pairrank/learn/check_gradient.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/learn/softmax.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {

TEST_CASE("a network's gradient matches finite differences") {
  const NetworkShape shape = GENERATE(
      NetworkShape{.inputs = 4}, NetworkShape{.inputs = 4, .outputs = 3, .biases = false},
      NetworkShape{.inputs = 4, .hidden = {5, 3}, .normalise_outputs = true},
      NetworkShape{
          .inputs = 4, .hidden = {2}, .outputs = 4, .activation = Activation::none, .shortcut = Shortcut::identity},
      NetworkShape{.inputs = 4, .hidden = {6}, .outputs = 2, .shortcut = Shortcut::linear, .normalise_outputs = true});
  Network<double> network(shape);
  network.parameters() = normal_rows<double>(network.parameters().size(), 1, 1);
  const auto rows = normal_rows<double>(9, 4, 2);
  const auto direction = normal_rows<double>(9, shape.outputs, 3);
  Network<double>::Tape tape;
  Eigen::VectorXd unused = network.parameters();
  const auto value = [&] {
    return network.forward(rows, tape).cwiseProduct(direction).sum() + network.add_weight_decay(0.3, unused);
  };
  value();
  RowMatrix<double> slope = direction;
  Eigen::VectorXd gradient = Eigen::VectorXd::Zero(network.parameters().size());
  network.add_weight_decay(0.3, gradient);
  network.backward(rows, tape, slope, gradient);
  CHECK(check_gradient(network.parameters(), gradient, value).error < 1e-7);
}

TEST_CASE("a network computes its layers, and a row's outputs do not depend on its place") {
  const Network<double> small({.inputs = 2, .hidden = {2}}, Eigen::VectorXd{{1, -1, 2, -2, 0, 1, 3, 5, 7}});
  CHECK(item_scores(Eigen::Matrix2f{{1, 1}, {0, -1}}, small) == Eigen::Vector2d(3 * 3 + 7, 3 * 5 + 7));

  const auto network = random_network<float>({.inputs = 19, .hidden = {33}, .outputs = 5});
  const auto rows = normal_rows<float>(800, 19, 4);
  CHECK(model_outputs(rows, network).row(777) == model_outputs(rows.middleRows(777, 1), network));
}

TEST_CASE("a network with a shortcut starts as the identity") {
  const auto rows = normal_rows<double>(5, 3, 5);
  const Shortcut shortcut = GENERATE(Shortcut::identity, Shortcut::linear);
  const auto network = random_network<double>({.inputs = 3, .hidden = {8}, .outputs = 3, .shortcut = shortcut});
  CHECK(network.outputs(rows) == rows);
}

TEST_CASE("normalised outputs follow the batch in training and the running averages after") {
  auto network = random_network<double>({.inputs = 3, .hidden = {3, 3}, .normalise_outputs = true}, {.deviation = 0.1});
  const auto rows = normal_rows<double>(200, 3, 6);
  Network<double>::Tape tape;
  const RowMatrix<double> scores = network.forward(rows, tape);
  CHECK_THAT(scores.mean(), WithinAbs(0, 1e-12));
  CHECK_THAT(scores.squaredNorm(), WithinRel(200, 1e-6));
  network.observe(tape);
  CHECK(network.outputs(rows.topRows(2)).isApprox(scores.topRows(2), 1e-12));
  const Network<double> copy(network.shape(), network.parameters(), network.output_mean(), network.output_deviation());
  CHECK(copy.outputs(rows) == network.outputs(rows));
}

TEST_CASE("a network refuses what does not fit its shape") {
  CHECK_THROWS_WITH(Network<double>({.inputs = 2}, Eigen::Vector2d(1, 2)), says("has 3 parameters"));
  CHECK_THROWS_WITH(Network<double>({.inputs = 1}, Eigen::Vector2d(1, NAN)), says("NaN"));
  CHECK_THROWS_WITH(Network<double>({.inputs = 2, .hidden = {0}}), says("`hidden` is 0"));
  CHECK_THROWS_WITH(Network<double>({.inputs = 2, .shortcut = Shortcut::identity}), says("cannot join 2 inputs to 1"));
  CHECK_THROWS_WITH(Network<double>({.inputs = Index(1) << 40, .outputs = Index(1) << 40}), says("narrower"));
  CHECK_THROWS_WITH(Network<double>({.inputs = 2}).outputs(normal_rows<double>(1, 3, 0)), says("takes 2"));
}

TEST_CASE("softmax cross-entropy has the right value and gradient, and does not overflow") {
  auto logits = normal_rows<double>(4, 3, 7);
  const std::vector classes{2, 0, 0, 1};
  const std::vector weights{1.0, 0.0, 2.5, 0.5};
  const std::vector<Index> rows{0, 1, 2, 3};
  const Batch<double> batch{0, rows, weights, logits};
  BatchGradient<double> slope{.scores = RowMatrix<double>::Zero(4, 3)};
  const auto loss = [&] { return SoftmaxLoss(classes)(batch, slope); };
  loss();
  CHECK(check_gradient(logits, slope.scores, loss).error < 1e-8);
  logits.setConstant(1e4);
  CHECK_THAT(loss(), WithinRel(std::log(3.0), 1e-14));
  CHECK_THROWS_WITH(SoftmaxLoss({0, 1, 2, 3})(batch, slope), says("class 3 but the logits have 3"));
}

}  // namespace pairrank::testing
