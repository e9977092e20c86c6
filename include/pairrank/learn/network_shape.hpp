#pragma once

#include <iterator>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>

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

}  // namespace detail
}  // namespace pairrank
