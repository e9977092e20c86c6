#pragma once
// The members of a result, to and from the tuple that a pickle holds.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/curve.hpp"
#include "binding/arrays.hpp"
#include "binding/records.hpp"

namespace pairrank::python {

nb::object pickled(const auto& member) { return to_python(member); }
inline nb::object pickled(const std::vector<double>& numbers) { return vector_out(numbers); }
inline nb::object pickled(const std::optional<PairSampling>& shares) {
  return shares ? nb::object(nb::make_tuple(shares->impostor_share, shares->genuine_share)) : nb::none();
}

inline nb::object pickled(const std::optional<SampledBody>& body) {
  if (!body) return nb::none();
  return nb::make_tuple(body->exact_fpr, body->threshold, body->impostor_share, body->effective_pairs);
}

inline nb::object pickled(const std::optional<app::SavedThreshold>& saved) {
  return saved ? nb::object(nb::make_tuple(saved->threshold, saved->target_fpr)) : nb::none();
}

template <class T>
void unpickle(nb::handle state, T& member) {
  member = nb::cast<T>(state);
}

inline void unpickle(nb::handle state, std::vector<double>& numbers) { numbers = vector_of<double>(state); }

inline void unpickle(nb::handle state, std::optional<PairSampling>& shares) {
  if (!state.is_none())
    shares = {.impostor_share = nb::cast<double>(state[0]), .genuine_share = nb::cast<double>(state[1])};
}

inline void unpickle(nb::handle state, std::optional<SampledBody>& body) {
  const auto number = [&](int place) { return nb::cast<double>(state[place]); };
  if (!state.is_none()) body = {number(0), number(1), number(2), number(3)};
}

inline void unpickle(nb::handle state, std::optional<app::SavedThreshold>& saved) {
  if (!state.is_none()) saved = {.threshold = nb::cast<double>(state[0]), .target_fpr = nb::cast<double>(state[1])};
}

/// They are already in Python's words.
inline void unpickle(nb::handle state, std::vector<Warning>& warnings) {
  for (const nb::handle text : state) warnings.emplace_back(nb::cast<std::string>(text));
}

}  // namespace pairrank::python
