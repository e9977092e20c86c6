#pragma once
// How each input was read. Data in memory is shown only if something was done to it.

#include <span>
#include <string>
#include <vector>

#include <pairrank/io/input_record.hpp>

#include "app/present/document.hpp"

namespace pairrank::app {

std::vector<std::string> input_sentences(std::span<const InputRecord> inputs);

/// An object with the key "inputs", or an empty one if there is nothing to show.
Json inputs_json(std::span<const InputRecord> inputs);

}  // namespace pairrank::app
