#include <filesystem>
#include <system_error>
#include <utility>

#include <pairrank/io/npy.hpp>
#include <pairrank/io/write_embeddings.hpp>

#include "app/append.hpp"
#include "app/checks/choices.hpp"
#include "app/embed.hpp"
#include "app/engine/learning.hpp"
#include "app/engine/stored_model.hpp"
#include "app/inputs/matcher.hpp"
#include "app/inputs/rows.hpp"

namespace pairrank::app {
namespace {

/// Gives the file of the keys, if they need one.
std::string write_vectors(const std::string& path, Embeddings data, const IndexVectors& index) {
  const std::filesystem::path keys_file = keys_file_for(path);
  std::error_code ignored;
  for (const InputRecord& input : data.inputs)
    if (std::filesystem::equivalent(keys_file, input.path, ignored))
      refuse(in_file(keys_file.string()), "this is an input, and also where the keys of ", path, " go",
             cure("name another file to write"));
  const auto borrow = [](const auto& rows) {
    return borrowed_rows(rows.data(), rows.rows(), rows.cols(), rows.cols());
  };
  data.vectors = std::visit(borrow, index.vectors);
  return write_embeddings(path, data).size() > 1 ? keys_file.string() : "";
}

}  // namespace

EmbedResult embed(const EmbedRequest& request, const Context& context) {
  std::optional<PairSide> side;
  if (!request.side.empty()) side = PairSide(choice_among({"query", "gallery"}, "side", request.side));
  Embeddings data = read_rows(request.rows, request.reading, {.labelled = false, .for_model = true});
  const StoredMatrix as_read = data.vectors;
  const auto* const file = std::get_if<ModelFile>(&request.model);
  const LoadedModel model = file != nullptr ? load_model(*file) : std::get<LoadedModel>(request.model);
  fit_rows_to(model, data, request.reading);
  const AnySimilarity& similarity = model.stored->model;
  if (std::holds_alternative<SimilarityTree>(similarity) || std::holds_alternative<SimilarityForest>(similarity))
    refuse(in_file(model.name), "a tree or a forest scores whole pairs and has no embedding",
           cure("use it with verify ", option("model")));

  const std::string path = path_of(request.rows);
  IndexVectors index = naming_file(path, [&] { return embed_rows(data.vectors, similarity, side); });
  const DriftCheck drift = naming_file(path, [&] { return drift_of(data.vectors, model, context.threads); });
  check_unchanged(as_read);
  EmbedResult result{.index = std::move(index),
                     .calibration = drift.detected.value_or(false) ? std::nullopt : model.stored->calibration,
                     .drift = drift.detected,
                     .out = request.out,
                     .inputs = data.inputs,
                     .warnings = warnings_of(data.inputs)};
  append(result.warnings, drift.warnings);
  if (result.calibration) append(result.warnings, threshold_warnings(*result.calibration));
  if (!request.out.empty()) result.keys_out = write_vectors(request.out, data, result.index);
  return result;
}

}  // namespace pairrank::app
