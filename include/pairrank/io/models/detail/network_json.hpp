#pragma once
// Networks as parts of a model file. Call the readers inside `ModelFile::checked`.

#include <array>
#include <string_view>
#include <utility>

#include <pairrank/io/models/model_file.hpp>
#include <pairrank/learn/network.hpp>

namespace pairrank::detail {

// In the order of the enumerators.
inline constexpr std::array<std::string_view, 2> kActivationNames{"relu", "none"};
inline constexpr std::array<std::string_view, 3> kShortcutNames{"none", "identity", "linear"};

template <Real Scalar>
inline constexpr std::string_view kPrecisionName = sizeof(Scalar) == 4 ? "float32" : "float64";

template <Real Scalar>
Json network_json(const Network<Scalar>& network) {
  const NetworkShape& shape = network.shape();
  return {{"precision", kPrecisionName<Scalar>},
          {"inputs", shape.inputs},
          {"hidden", shape.hidden},
          {"outputs", shape.outputs},
          {"activation", kActivationNames.at(int(shape.activation))},
          {"shortcut", kShortcutNames.at(int(shape.shortcut))},
          {"biases", shape.biases},
          {"normalise_outputs", shape.normalise_outputs},
          {"parameters", vector_json(network.parameters())},
          {"output_mean", vector_json(network.output_mean())},
          {"output_deviation", vector_json(network.output_deviation())}};
}

inline bool holds_float_network(const ModelField& field) {
  return field["precision"].named<int>(std::array{kPrecisionName<float>, kPrecisionName<double>}) == 0;
}

/// A network of the other precision is converted.
template <Real Scalar>
Network<Scalar> read_network(const ModelField& field) {
  NetworkShape shape{.inputs = field["inputs"].integer(1),
                     .hidden = field["hidden"].integers(1),
                     .outputs = field["outputs"].integer(1),
                     .activation = field["activation"].named<Activation>(kActivationNames),
                     .shortcut = field["shortcut"].named<Shortcut>(kShortcutNames),
                     .biases = field["biases"].flag(),
                     .normalise_outputs = field["normalise_outputs"].flag()};
  return {std::move(shape), field["parameters"].vector().cast<Scalar>(), field["output_mean"].vector().cast<Scalar>(),
          field["output_deviation"].vector().cast<Scalar>()};
}

}  // namespace pairrank::detail
