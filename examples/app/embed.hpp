#pragma once
// The job `embed`: a model's vectors for some rows, ready for a vector index.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <pairrank/matcher/index_vectors.hpp>

#include "app/context.hpp"
#include "app/inputs/sources.hpp"
#include "app/present/document.hpp"

namespace pairrank::app {

struct EmbedRequest {
  RowsSource rows{};
  Reading reading{};
  std::variant<ModelFile, LoadedModel> model{};
  std::string out{};   ///< The file to write, if any.
  std::string side{};  ///< Whether the rows are a "query" or a "gallery". A model with two sides needs it.
};

struct EmbedResult {
  IndexVectors index;
  std::optional<CalibratedThreshold> calibration{};  ///< None if the rows have drifted.
  std::optional<bool> drift{};                       ///< None if the model holds nothing to compare them with.
  std::string out{};
  std::string keys_out{};  ///< Where the keys went, if `out` cannot hold them.
  std::vector<InputRecord> inputs{};
  std::vector<Warning> warnings{};
};

EmbedResult embed(const EmbedRequest& request, const Context& context);

Document render(const EmbedResult& result, const RenderOptions& options);

}  // namespace pairrank::app
