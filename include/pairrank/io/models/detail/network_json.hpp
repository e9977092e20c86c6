#pragma once
// Networks and standardisers as parts of a model file. Call the readers inside `ModelFile::checked`.

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include <pairrank/io/models/detail/model_field.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/learn/standardise.hpp>

namespace pairrank::detail {

// In the order of the enumerators.
inline constexpr std::array<std::string_view, 2> kActivationNames{"relu", "none"};
inline constexpr std::array<std::string_view, 3> kShortcutNames{"none", "identity", "linear"};

template <Real Scalar>
inline constexpr std::string_view kPrecisionName = sizeof(Scalar) == 4 ? "float32" : "float64";

/// The position of the field's text among `names`.
Index position_named(const ModelField& field, const auto& names) {
  const auto found = std::ranges::find(names, field.text());
  if (found == names.end()) field.fail("is the unknown name ", excerpt(field.text()));
  return found - names.begin();
}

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
  return position_named(field["precision"], std::array{kPrecisionName<float>, kPrecisionName<double>}) == 0;
}

/// A network of the other precision is converted.
template <Real Scalar>
Network<Scalar> read_network(const ModelField& field) {
  NetworkShape shape{.inputs = field["inputs"].integer(1),
                     .hidden = field["hidden"].integers(1),
                     .outputs = field["outputs"].integer(1),
                     .activation = Activation(position_named(field["activation"], kActivationNames)),
                     .shortcut = Shortcut(position_named(field["shortcut"], kShortcutNames)),
                     .biases = field["biases"].flag(),
                     .normalise_outputs = field["normalise_outputs"].flag()};
  return {std::move(shape), field["parameters"].vector().cast<Scalar>(), field["output_mean"].vector().cast<Scalar>(),
          field["output_deviation"].vector().cast<Scalar>()};
}

inline Json standardiser_json(const Standardiser& standardiser) {
  return {{"mean", vector_json(standardiser.mean())}, {"deviation", vector_json(standardiser.deviation())}};
}

inline Standardiser read_standardiser(const ModelField& field) {
  return {field["mean"].vector(), field["deviation"].vector()};
}

}  // namespace pairrank::detail
