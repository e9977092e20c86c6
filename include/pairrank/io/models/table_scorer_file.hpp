#pragma once
// Needs nlohmann-json.

#include <filesystem>

#include <pairrank/io/models/detail/network_json.hpp>
#include <pairrank/io/models/detail/table_encoder_json.hpp>
#include <pairrank/io/models/model_file.hpp>
#include <pairrank/io/table_encoder.hpp>
#include <pairrank/learn/network.hpp>

namespace pairrank {

/// A score for the rows of a table: `item_scores(encoder.transform(table).rows, network)`.
struct TableScorer {
  TableEncoder encoder;
  Network<float> network;
};

namespace detail {

inline void check_table_scorer(std::string_view function, const TableScorer& scorer) {
  const NetworkShape& shape = scorer.network.shape();
  if (shape.inputs != scorer.encoder.width() || shape.outputs != 1)
    reject(function, "the network maps ", shape.inputs, " inputs to ", shape.outputs, " outputs, but must map the ",
           scorer.encoder.width(), " features of the encoder to one score");
}

}  // namespace detail

/// Writes a model file of kind "table_scorer", atomically. It reloads to the same scores, bit for bit.
inline void save_model(const std::filesystem::path& path, const TableScorer& scorer) {
  detail::check_table_scorer("save_model", scorer);
  detail::write_model_file(
      path, "table_scorer", detail::table_model_version(scorer.encoder),
      {{"encoder", detail::table_encoder_json(scorer.encoder)}, {"network", detail::network_json(scorer.network)}});
}

/// @throws std::invalid_argument if the file is damaged, of another kind, or of a later version.
[[nodiscard]] inline TableScorer load_table_scorer(const std::filesystem::path& path) {
  const detail::ModelFile file("load_table_scorer", path);
  const detail::ModelField model = file.model("table_scorer", detail::kNewestTableModel);
  return file.checked([&] {
    TableScorer scorer{detail::read_table_encoder(model["encoder"]), detail::read_network<float>(model["network"])};
    detail::check_table_scorer("TableScorer", scorer);
    return scorer;
  });
}

}  // namespace pairrank
