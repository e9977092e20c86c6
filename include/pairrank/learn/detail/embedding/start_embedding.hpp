#pragma once
// The network from which `fit_embedding` starts when it is given none: the rows' own similarity, as nearly as it can.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/learn/embedding_fit.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/learn/splits.hpp>

namespace pairrank::detail {

/// Orthonormal rows that nearly span the `count` directions in which `sample` is largest, by subspace iteration: a
/// start need not be exact, and this costs no cube of the dimension. Directions that the sample lacks stay arbitrary.
template <Real Scalar>
RowMatrix<Scalar> leading_directions(const RowMatrix<Scalar>& sample, Index count, std::uint64_t seed) {
  constexpr int kRounds = 8;
  const RowMatrix<double>& rows = sample.template cast<double>();
  RowMatrix<double> axes = random_network<double>({.inputs = count, .outputs = rows.cols()}, {.seed = seed}).weights(0);
  for (int round = 0; round < kRounds; ++round) {
    axes = 1e-6 * axes + product(product(axes, rows.transpose()), rows) / rows.squaredNorm();
    for (Index k = 0; k < count; ++k) {
      for (Index earlier = 0; earlier < k; ++earlier)
        axes.row(k) -= axes.row(k).dot(axes.row(earlier)) * axes.row(earlier);
      axes.row(k).normalize();
    }
  }
  return axes.cast<Scalar>();
}

inline NetworkShape embedding_shape(std::string_view function, Index columns, const EmbeddingFitOptions& options) {
  constexpr Index kDefaultRank = 64;
  check_at_least(function, "dimensions", options.dimensions, 0);
  check_at_least(function, "rank", options.rank, 0);
  if (options.rank > columns)
    reject(function, option("rank"), " is ", options.rank, " but the rows have ", columns, " columns",
           cure("pass at most that"));
  if (options.dimensions > columns)
    reject(function, option("dimensions"), " is ", options.dimensions, " but the rows have ", columns, " columns",
           cure("pass at most that"));
  NetworkShape shape{.inputs = columns, .hidden = options.hidden};
  shape.outputs = options.dimensions > 0 ? options.dimensions : columns;
  const bool reduces = shape.outputs < columns;
  if (options.rank > 0 && (reduces || !options.hidden.empty()))
    reject(function, option("rank"), " goes with neither ", option("hidden"), " nor ", option("dimensions"),
           cure("pass one of them"));
  const bool too_wide = columns > kWidestSquareLayer && !reduces;
  if (!options.hidden.empty()) {
    shape.shortcut = too_wide ? Shortcut::identity : Shortcut::linear;
  } else if (options.rank > 0 || too_wide) {
    shape.hidden = {options.rank > 0 ? options.rank : kDefaultRank};
    shape.activation = Activation::none;
    shape.shortcut = Shortcut::identity;
  }
  return shape;
}

template <Real Scalar>
Network<Scalar> start_embedding(std::string_view function, const RowsRef<Scalar>& rows, std::span<const Index> training,
                                const EmbeddingFitOptions& options) {
  constexpr Index kSampleRows = 2000;
  const NetworkShape shape = embedding_shape(function, rows.cols(), options);
  Network<Scalar> network = random_network<Scalar>(shape, {.seed = options.seed});
  if (shape.shortcut == Shortcut::identity) return network;
  auto linear = network.weights(shape.shortcut == Shortcut::linear ? network.layers() : 0);
  linear.setIdentity();
  if (shape.outputs == shape.inputs) return network;
  std::vector<Index> sample;
  for (Index i = 0; i < std::ssize(training); i += divide_up(std::ssize(training), kSampleRows))
    sample.push_back(training[i]);
  linear = leading_directions<Scalar>(take_rows(rows, sample), shape.outputs, options.seed).transpose();
  return network;
}

/// The root mean square length of the rows. Training divides by it, so that one set of rates serves any unit.
template <Real Scalar>
double typical_length(const RowsRef<Scalar>& rows, std::span<const Index> training) {
  CompensatedSum squares;
  for (const Index row : training) squares += simd::kernels<Scalar>().sum_of_squares(rows.row(row).data(), rows.cols());
  return std::sqrt(squares.value() / double(training.size()));
}

/// Makes a network that was trained on rows / `length` take the rows themselves. Its layers are homogeneous, so only
/// the biases change, and the outputs grow by `length`, which no comparison's ranking notices.
template <Real Scalar>
void undo_scaling(Network<Scalar>& network, double length) {
  for (Index layer = 0; layer < network.layers(); ++layer) network.biases(layer) *= Scalar(length);
}

}  // namespace pairrank::detail
