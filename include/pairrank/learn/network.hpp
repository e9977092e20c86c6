#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/detail/vector_lanes.hpp>
#include <pairrank/learn/model.hpp>
#include <pairrank/pairs/product.hpp>

namespace pairrank {

/// What follows each hidden layer. With `none`, a narrow hidden layer makes a map of low rank.
enum class Activation { relu, none };

/// What is added to the last layer's outputs: nothing, the inputs themselves, or a learned linear map of them.
enum class Shortcut { none, identity, linear };

struct NetworkShape {
  Index inputs = 0;
  std::vector<Index> hidden{};  ///< The width of each hidden layer. With none, the model is linear.
  Index outputs = 1;
  Activation activation = Activation::relu;
  Shortcut shortcut = Shortcut::none;
  bool biases = true;
  bool normalise_outputs = false;  ///< To mean 0 and deviation 1: over the batch in training, then by running averages.

  bool operator==(const NetworkShape&) const = default;
};

namespace detail {

inline constexpr Index kMaxParameters = Index(1) << 28;
/// Over this many columns, a square matrix is too large to learn or to store, and a change of low rank takes its place.
inline constexpr Index kWidestSquareLayer = 1024;

/// Where one layer lies in the parameters: a row-major matrix of inputs by outputs, then its biases.
struct LayerPlace {
  Index offset = 0;
  Index inputs = 0;
  Index outputs = 0;
  bool biased = false;

  [[nodiscard]] Index bias_offset() const { return offset + inputs * outputs; }
  [[nodiscard]] Index end() const { return bias_offset() + (biased ? outputs : 0); }
};

/// The layers from first to last, then the linear shortcut if there is one.
inline std::vector<LayerPlace> layer_places(const NetworkShape& shape) {
  check_at_least("Network", "inputs", shape.inputs, 1);
  check_at_least("Network", "outputs", shape.outputs, 1);
  for (const Index width : shape.hidden) check_at_least("Network", "hidden", width, 1);
  if (shape.shortcut == Shortcut::identity && shape.inputs != shape.outputs)
    reject("Network", "an identity shortcut cannot join ", shape.inputs, " inputs to ", shape.outputs, " outputs",
           cure("use Shortcut::linear"));
  std::vector<LayerPlace> places;
  const auto append = [&](Index inputs, Index outputs, bool biased) {
    const Index offset = places.empty() ? 0 : places.back().end();
    if (double(offset) + (double(inputs) + 1) * double(outputs) > double(kMaxParameters))
      reject("Network", "the model would have more than ", kMaxParameters, " parameters", cure("use narrower layers"));
    places.push_back({offset, inputs, outputs, biased});
  };
  Index width = shape.inputs;
  for (const Index next : shape.hidden) {
    append(width, next, shape.biases);
    width = next;
  }
  append(width, shape.outputs, shape.biases);
  if (shape.shortcut == Shortcut::linear) append(shape.inputs, shape.outputs, false);
  return places;
}

/// Standardises each column over one batch. The gradient passes through the batch's mean and deviation.
template <Real Scalar>
struct NormalisedBatch {
  RowMatrix<Scalar> values;
  Eigen::VectorX<Scalar> mean;
  Eigen::VectorX<Scalar> deviation;

  void forward(RowMatrix<Scalar>& outputs) {
    constexpr auto kLeastVariance = Scalar(1e-16);  // so that equal outputs give 0, not NaN
    mean.resize(outputs.cols());
    deviation.resize(outputs.cols());
    for (Index k = 0; k < outputs.cols(); ++k) {
      auto column = outputs.col(k).array();
      mean[k] = column.mean();
      column -= mean[k];
      deviation[k] = std::sqrt(column.square().mean() + kLeastVariance);
      column /= deviation[k];
    }
    values = outputs;
  }

  void backward(RowMatrix<Scalar>& slope) const {
    for (Index k = 0; k < slope.cols(); ++k) {
      auto column = slope.col(k).array();
      const Scalar shift = column.mean();
      const Scalar stretch = (column * values.col(k).array()).mean();
      column = (column - shift - stretch * values.col(k).array()) / deviation[k];
    }
  }
};

/// Running averages of the batches' means and deviations, which stand in for them once the model is trained.
template <Real Scalar>
class OutputNormaliser {
  using Vector = Eigen::VectorX<Scalar>;

 public:
  explicit OutputNormaliser(Index outputs) : mean_(Vector::Zero(outputs)), deviation_(Vector::Ones(outputs)) {}
  OutputNormaliser(Index outputs, Vector mean, Vector deviation)
      : mean_(std::move(mean)), deviation_(std::move(deviation)) {
    if (mean_.size() != outputs || deviation_.size() != outputs || !mean_.allFinite())
      reject("Network", "this shape needs ", outputs, " finite numbers in ", option("output_mean"), " and in ",
             option("output_deviation"));
    for (const Scalar value : deviation_) check_above_zero("Network", "output_deviation", double(value));
  }

  [[nodiscard]] const Vector& mean() const { return mean_; }
  [[nodiscard]] const Vector& deviation() const { return deviation_; }

  void observe(const NormalisedBatch<Scalar>& batch) {
    constexpr Index kWindow = 20;
    batches_ = std::min(batches_ + 1, kWindow);
    const Scalar share = Scalar(1) / Scalar(batches_);
    mean_ = (1 - share) * mean_ + share * batch.mean;
    deviation_ = (1 - share) * deviation_ + share * batch.deviation;
  }

  void apply(RowMatrix<Scalar>& outputs) const {
    for (Index k = 0; k < outputs.cols(); ++k) outputs.col(k) = (outputs.col(k).array() - mean_[k]) / deviation_[k];
  }

 private:
  Vector mean_;
  Vector deviation_;
  Index batches_ = 0;
};

}  // namespace detail

/// A stack of dense layers: the library's linear, low-rank and MLP models. A layer maps the row x to x W + b.
/// Models `DifferentiableModel`. Once trained, a row's outputs do not depend on the other rows, bit for bit.
template <Real Number>
class Network {
 public:
  using Scalar = Number;
  using Vector = Eigen::VectorX<Scalar>;

  /// What `forward` leaves for `backward`.
  class Tape {
    friend Network;
    std::vector<RowMatrix<Scalar>> hidden_;
    detail::NormalisedBatch<Scalar> normalised_;
  };

  /// All parameters 0: the usual start for a linear model. Hidden layers cannot learn from there: see `random_network`.
  explicit Network(NetworkShape shape)
      : shape_(std::move(shape)),
        places_(detail::layer_places(shape_)),
        parameters_(Vector::Zero(places_.back().end())),
        normaliser_(shape_.normalise_outputs ? shape_.outputs : 0) {}

  /// Rebuilds a model from what the accessors of the same names give.
  /// @throws std::invalid_argument if a size does not fit the shape or a number is not finite.
  Network(NetworkShape shape, Vector parameters, Vector output_mean = {}, Vector output_deviation = {})
      : shape_(std::move(shape)),
        places_(detail::layer_places(shape_)),
        parameters_(std::move(parameters)),
        normaliser_(shape_.normalise_outputs ? shape_.outputs : 0, std::move(output_mean),
                    std::move(output_deviation)) {
    if (parameters_.size() != places_.back().end())
      reject("Network", "the shape has ", places_.back().end(), " parameters but ", option("parameters"), " holds ",
             parameters_.size());
    if (!parameters_.allFinite()) reject("Network", option("parameters"), " holds a NaN or an infinity");
  }

  [[nodiscard]] const NetworkShape& shape() const { return shape_; }
  /// Layer by layer, the weights in row-major order and then the biases; last, a linear shortcut's weights.
  [[nodiscard]] Vector& parameters() { return parameters_; }
  [[nodiscard]] const Vector& parameters() const { return parameters_; }
  /// The running averages of a model that normalises its outputs; empty for any other.
  [[nodiscard]] const Vector& output_mean() const { return normaliser_.mean(); }
  [[nodiscard]] const Vector& output_deviation() const { return normaliser_.deviation(); }

  /// The number of layers, hidden ones and the last. A linear shortcut's weights are `weights(layers())`.
  [[nodiscard]] Index layers() const { return std::ssize(shape_.hidden) + 1; }
  /// One layer's matrix, inputs by outputs.
  [[nodiscard]] auto weights(Index layer) { return matrix_in(parameters_, places_.at(layer)); }
  [[nodiscard]] auto weights(Index layer) const { return matrix_in(parameters_, places_.at(layer)); }
  /// One layer's biases, as a column; empty if it has none.
  [[nodiscard]] auto biases(Index layer) { return biases_in(parameters_, places_.at(layer)); }
  [[nodiscard]] auto biases(Index layer) const { return biases_in(parameters_, places_.at(layer)); }

  /// The outputs once trained, a block of rows at a time.
  [[nodiscard]] RowMatrix<Scalar> outputs(const RowsRef<Scalar>& rows) const {
    constexpr Index kBlockRows = 384;
    detail::check_model_width("Network", rows.cols(), shape_.inputs);
    RowMatrix<Scalar> result(rows.rows(), shape_.outputs);
    Tape tape;
    for (Index first = 0; first < rows.rows(); first += kBlockRows) {
      const Index count = std::min(kBlockRows, rows.rows() - first);
      result.middleRows(first, count) = run_layers(rows.middleRows(first, count), tape);
    }
    if (shape_.normalise_outputs) normaliser_.apply(result);
    return result;
  }

  [[nodiscard]] RowMatrix<Scalar> forward(const RowsRef<Scalar>& rows, Tape& tape) const {
    detail::check_model_width("Network", rows.cols(), shape_.inputs);
    RowMatrix<Scalar> result = run_layers(rows, tape);
    if (shape_.normalise_outputs) tape.normalised_.forward(result);
    return result;
  }

  void backward(const RowsRef<Scalar>& rows, const Tape& tape, RowMatrix<Scalar>& output_gradient,
                Vector& gradient) const {
    if (shape_.normalise_outputs) tape.normalised_.backward(output_gradient);
    if (shape_.shortcut == Shortcut::linear) add_layer_gradient(places_.back(), rows, output_gradient, gradient);
    RowMatrix<Scalar>* slope = &output_gradient;
    RowMatrix<Scalar> inner;
    for (Index layer = layers() - 1; layer > 0; --layer) {
      const RowMatrix<Scalar>& input = tape.hidden_[layer - 1];
      add_layer_gradient(places_[layer], input, *slope, gradient);
      inner = detail::product(*slope, weights(layer).transpose());
      if (shape_.activation == Activation::relu) keep_where_active(input.data(), inner.data(), inner.size());
      slope = &inner;
    }
    add_layer_gradient(places_[0], rows, *slope, gradient);
  }

  void observe(const Tape& tape) {
    if (shape_.normalise_outputs) normaliser_.observe(tape.normalised_);
  }

  /// Biases do not decay.
  double add_weight_decay(double strength, Vector& gradient) const {
    double squares = 0;
    for (const detail::LayerPlace& place : places_) {
      const auto values = parameters_.segment(place.offset, place.inputs * place.outputs);
      gradient.segment(place.offset, values.size()) += Scalar(strength) * values;
      squares += double(values.squaredNorm());
    }
    return strength / 2 * squares;
  }

  /// For the training loop, which reports a run as `stalled` if this holds from start to end.
  friend bool hidden_layer_is_zero(const Network& network) { return network.has_zero_hidden_layer(); }

 private:
  [[nodiscard]] bool has_zero_hidden_layer() const {
    for (Index layer = 0; layer + 1 < layers(); ++layer)
      if (weights(layer).isZero(0)) return true;
    return false;
  }

  static Eigen::Map<RowMatrix<Scalar>> matrix_in(Vector& values, const detail::LayerPlace& place) {
    return {values.data() + place.offset, place.inputs, place.outputs};
  }
  static Eigen::Map<const RowMatrix<Scalar>> matrix_in(const Vector& values, const detail::LayerPlace& place) {
    return {values.data() + place.offset, place.inputs, place.outputs};
  }
  static auto biases_in(auto& values, const detail::LayerPlace& place) {
    return values.segment(place.bias_offset(), place.end() - place.bias_offset());
  }

  static void keep_where_active(const Scalar* unit, Scalar* slope, Index count) {
    using Lanes = detail::VectorLanes<Scalar>;
    Index i = 0;
    for (; i + Lanes::kCount <= count; i += Lanes::kCount) {
      const auto slopes = Lanes::load(slope + i);
      Lanes::store(Lanes::load(unit + i) > 0 ? slopes : decltype(slopes){}, slope + i);
    }
    for (; i < count; ++i) slope[i] = unit[i] > 0 ? slope[i] : Scalar(0);
  }

  static void add_layer_gradient(const detail::LayerPlace& place, const RowsRef<Scalar>& input,
                                 const RowMatrix<Scalar>& slope, Vector& gradient) {
    detail::multiply(input.transpose(), slope, matrix_in(gradient, place), detail::Into::add);
    if (!place.biased) return;
    auto sums = biases_in(gradient, place);
    for (Index row = 0; row < slope.rows(); ++row) sums += slope.row(row).transpose();
  }

  void run_layer(Index layer, const RowsRef<Scalar>& input, RowMatrix<Scalar>& output) const {
    output.resize(input.rows(), places_[layer].outputs);
    detail::multiply(input, weights(layer), output);
    if (shape_.biases) output.rowwise() += biases(layer).transpose();
  }

  RowMatrix<Scalar> run_layers(const RowsRef<Scalar>& rows, Tape& tape) const {
    tape.hidden_.resize(shape_.hidden.size());
    RowMatrix<Scalar> result;
    for (Index layer = 0; layer < layers(); ++layer) {
      const bool last = layer + 1 == layers();
      RowMatrix<Scalar>& output = last ? result : tape.hidden_[layer];
      if (layer == 0) {
        run_layer(layer, rows, output);
      } else {
        run_layer(layer, tape.hidden_[layer - 1], output);
      }
      if (!last && shape_.activation == Activation::relu) output = output.cwiseMax(Scalar(0));
    }
    if (shape_.shortcut == Shortcut::identity) result += rows;
    if (shape_.shortcut == Shortcut::linear) detail::multiply(rows, weights(layers()), result, detail::Into::add);
    return result;
  }

  NetworkShape shape_;
  std::vector<detail::LayerPlace> places_;
  Vector parameters_;
  detail::OutputNormaliser<Scalar> normaliser_;
};

struct RandomNetworkOptions {
  double deviation = 0;  ///< Of each weight. With 0 it is set, layer by layer, so that units keep their variance.
  std::uint64_t seed = 0;
};

/// A model with normal random weights and biases of 0. With a shortcut, the last layer starts at 0 and a linear
/// shortcut at the identity, so the model starts as the identity map (cut or padded to its outputs).
template <Real Scalar>
[[nodiscard]] Network<Scalar> random_network(const NetworkShape& shape, const RandomNetworkOptions& options = {}) {
  detail::check_zero_or_more("random_network", "deviation", options.deviation);
  Network<Scalar> network(shape);
  for (Index layer = 0; layer < network.layers(); ++layer) {
    const bool last = layer + 1 == network.layers();
    if (last && shape.shortcut != Shortcut::none) break;
    auto weights = network.weights(layer);
    const double gain = !last && shape.activation == Activation::relu ? 2 : 1;
    const double deviation = options.deviation > 0 ? options.deviation : std::sqrt(gain / double(weights.rows()));
    RandomStream random(options.seed, ~std::uint64_t(0), layer);
    for (Index i = 0; i < weights.size(); ++i) weights.data()[i] = Scalar(deviation * random.normal());
  }
  if (shape.shortcut == Shortcut::linear) network.weights(network.layers()).setIdentity();
  return network;
}

}  // namespace pairrank
