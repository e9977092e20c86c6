#pragma once
// Model files of any similarity: the kinds embedding, bilinear, similarity_tree and similarity_forest.
// Needs nlohmann-json.

#include <array>
#include <filesystem>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <pairrank/io/models/detail/network_json.hpp>
#include <pairrank/io/models/model_file.hpp>
#include <pairrank/io/models/tree_file.hpp>
#include <pairrank/learn/embedding.hpp>
#include <pairrank/matcher/any_similarity.hpp>
#include <pairrank/pairs/bilinear.hpp>

namespace pairrank {
namespace detail {

inline constexpr int kSimilarityFileVersion = 1;
inline constexpr std::array<std::string_view, 3> kComparisonNames{"cosine", "dot", "euclidean"};

struct KindAndJson {
  std::string_view kind;
  int version;
  Json model;
};

template <Real Scalar>
KindAndJson similarity_json(const EmbeddingSimilarity<Network<Scalar>>& similarity) {
  Json json{{"network", network_json(similarity.model())},
            {"comparison", kComparisonNames.at(int(similarity.comparison()))}};
  if (const auto& crowding = similarity.crowding())
    json["crowding"] = {{"prototypes", matrix_json(crowding->prototypes())},
                        {"typical", crowding->typical()},
                        {"strength", crowding->strength()}};
  return {"embedding", kSimilarityFileVersion, std::move(json)};
}
inline KindAndJson similarity_json(const Bilinear& form) {
  return {"bilinear",
          kSimilarityFileVersion,
          {{"factor", matrix_json(form.factor())}, {"negative_coordinates", form.negative_coordinates()}}};
}
inline KindAndJson similarity_json(const SimilarityTree& tree) {
  return {"similarity_tree", kTreeFileVersion, with_map_json(tree_json(tree.ranker()), tree.columns(), tree.map())};
}
inline KindAndJson similarity_json(const SimilarityForest& forest) {
  return {"similarity_forest", kTreeFileVersion,
          with_map_json(forest_json(forest.ranker()), forest.columns(), forest.map())};
}

template <Real Scalar>
AnySimilarity read_embedding(const ModelField& field) {
  Network<Scalar> network = read_network<Scalar>(field["network"]);
  const auto comparison = Comparison(position_named(field["comparison"], kComparisonNames));
  const std::optional<ModelField> crowding = field.find("crowding");
  if (!crowding) return EmbeddingSimilarity(std::move(network), comparison);
  RowMatrix<Scalar> prototypes = (*crowding)["prototypes"].template matrix<Scalar>();
  if (prototypes.cols() != network.shape().outputs || comparison != Comparison::dot)
    crowding->fail("does not fit the network's outputs and their comparison");
  return EmbeddingSimilarity(
      std::move(network),
      Crowding<Scalar>(std::move(prototypes), (*crowding)["typical"].number(), (*crowding)["strength"].number()));
}

inline AnySimilarity read_any_similarity(const ModelFile& file, const std::string& kind, const ModelField& model) {
  if (kind == "similarity_tree") return read_similarity_tree(file);
  if (kind == "similarity_forest") return read_similarity_forest(file);
  if (kind == "bilinear") return Bilinear(model["factor"].matrix(), model["negative_coordinates"].integer());
  return holds_float_network(model["network"]) ? read_embedding<float>(model) : read_embedding<double>(model);
}

}  // namespace detail

/// Replaces the file atomically with the model and all that is kept beside it.
inline void save_model(const std::filesystem::path& path, const StoredSimilarity& stored) {
  auto file = std::visit([](const auto& similarity) { return detail::similarity_json(similarity); }, stored.model);
  if (const auto& calibration = stored.calibration) {
    detail::check_level("save_model", "fpr", calibration->fpr);
    file.model["calibration"] = {{"fpr", calibration->fpr}, {"threshold", detail::number_json(calibration->threshold)}};
  }
  if (!stored.feature_names.empty()) {
    if (std::ssize(stored.feature_names) != stored.columns())
      detail::reject("save_model", "`feature_names` has ", stored.feature_names.size(), " names but the model takes ",
                     stored.columns(), " columns; pass one for each, or none");
    file.model["feature_names"] = stored.feature_names;
  }
  detail::write_model_file(path, file.kind, file.version, std::move(file.model));
}

/// The same for a model alone. Give `calibration` to keep the threshold with it.
inline void save_model(const std::filesystem::path& path, const AnySimilarity& model,
                       const std::optional<CalibratedThreshold>& calibration = {}) {
  save_model(path, StoredSimilarity{model, calibration});
}

/// Opens a similarity of any kind. Its scores are the saved one's, bit for bit.
/// @throws std::invalid_argument for a file that is damaged, newer than this library, or not of a similarity.
[[nodiscard]] inline StoredSimilarity load_similarity(const std::filesystem::path& path) {
  const detail::ModelFile file("load_similarity", path);
  const std::string kind = file.kind();
  const bool grown = kind == "similarity_tree" || kind == "similarity_forest";
  if (!grown && kind != "embedding" && kind != "bilinear")
    detail::reject("load_similarity", path.string(), ": it holds a model of kind ", detail::excerpt(kind),
                   ", which does not compare pairs; pass a similarity, such as `pairrank learn` writes");
  const detail::ModelField model = file.model(kind, grown ? detail::kTreeFileVersion : detail::kSimilarityFileVersion);
  return file.checked([&] {
    StoredSimilarity stored{detail::read_any_similarity(file, kind, model)};
    if (const auto calibration = model.find("calibration")) {
      stored.calibration = {(*calibration)["fpr"].number(), (*calibration)["threshold"].number()};
      detail::check_level("load_similarity", "fpr", stored.calibration->fpr);
    }
    if (const auto names = model.find("feature_names")) {
      stored.feature_names = names->texts();
      if (std::ssize(stored.feature_names) != stored.columns()) names->fail("does not have a name for each column");
    }
    return stored;
  });
}

}  // namespace pairrank
