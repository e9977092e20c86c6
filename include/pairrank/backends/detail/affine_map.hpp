#pragma once
// The linear back ends are all affine maps. They are composed in double, and kept as one `Network`.

#include <concepts>

#include <pairrank/core/types.hpp>
#include <pairrank/learn/embedding.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/pairs/product.hpp>

namespace pairrank::detail {

/// Maps the row x to x `matrix` + `bias`. With `spread` it is x + x `matrix` `spread` + `bias` instead: a change of
/// low rank, for rows so wide that a square matrix would not fit.
struct AffineMap {
  RowMatrix<double> matrix;
  RowMatrix<double> spread;
  Eigen::RowVectorXd bias;

  [[nodiscard]] bool has_low_rank() const { return spread.size() > 0; }
};

/// The functions on maps are templates, so that only their callers compile Eigen's expressions.
template <class T>
concept Affine = std::same_as<T, AffineMap>;

/// Where the map takes one row.
Eigen::RowVectorXd image_of(const Eigen::RowVectorXd& row, const Affine auto& map) {
  const auto inner = product(row, map.matrix);
  if (!map.has_low_rank()) return inner + map.bias;
  return row + product(inner, map.spread) + map.bias;
}

/// The map that applies `first` and then `second`. If `second` has low rank, so must `first`.
template <Affine Map>
Map composed(const Map& first, const Map& second) {
  Map both{{}, {}, image_of(first.bias, second)};
  if (!first.has_low_rank()) {
    both.matrix = product(first.matrix, second.matrix);
    return both;
  }
  const RowMatrix<double> through_first = second.matrix + product(first.matrix, product(first.spread, second.matrix));
  if (!second.has_low_rank()) {
    both.matrix = through_first;
    return both;
  }
  const Index rank = first.spread.rows() + second.spread.rows();
  both.matrix.resize(first.matrix.rows(), rank);
  both.matrix << first.matrix, through_first;
  both.spread.resize(rank, first.spread.cols());
  both.spread << first.spread, second.spread;
  return both;
}

template <Real Scalar>
Network<Scalar> network_of(const AffineMap& map) {
  NetworkShape shape{.inputs = map.matrix.rows(), .outputs = map.bias.size()};
  if (map.has_low_rank()) {
    shape.hidden = {map.spread.rows()};
    shape.activation = Activation::none;
    shape.shortcut = Shortcut::identity;
  }
  Network<Scalar> network(shape);
  network.weights(0) = map.matrix.cast<Scalar>();
  if (map.has_low_rank()) network.weights(1) = map.spread.cast<Scalar>();
  network.biases(network.layers() - 1) = map.bias.transpose().cast<Scalar>();
  return network;
}

/// The reverse, for a network of one of those two shapes.
template <Real Scalar>
AffineMap affine_map_of(const Network<Scalar>& network) {
  const RowMatrix<Scalar> origin = RowMatrix<Scalar>::Zero(1, network.shape().inputs);
  AffineMap map{network.weights(0).template cast<double>(), {}, network.outputs(origin).template cast<double>()};
  if (network.layers() > 1) map.spread = network.weights(1).template cast<double>();
  return map;
}

/// `map` and then `network`, which has one hidden layer and a linear shortcut, as one such network.
template <Real Scalar>
Network<Scalar> network_after(const AffineMap& map, const Network<Scalar>& network) {
  NetworkShape shape = network.shape();
  shape.inputs = map.matrix.rows();
  Network<Scalar> both(shape);
  both.weights(1) = network.weights(1);
  for (const Index layer : {0, 1}) {
    const Index reading = 2 * layer;  // the weights that read the rows: the hidden layer's, then the shortcut's
    const RowMatrix<double> weights = network.weights(reading).template cast<double>();
    const AffineMap joined =
        composed(map, AffineMap{weights, {}, network.biases(layer).transpose().template cast<double>()});
    both.weights(reading) = joined.matrix.cast<Scalar>();
    both.biases(layer) = joined.bias.transpose().cast<Scalar>();
  }
  return both;
}

/// The cosine of the mapped rows.
template <Real Scalar>
EmbeddingSimilarity<Network<Scalar>> cosine_after(const AffineMap& map) {
  return EmbeddingSimilarity(network_of<Scalar>(map));
}

}  // namespace pairrank::detail
