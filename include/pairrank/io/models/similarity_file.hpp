#pragma once
// Model files of any similarity: the kinds embedding, bilinear, similarity_tree and similarity_forest.
// Needs nlohmann-json.

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <pairrank/io/models/detail/network_json.hpp>
#include <pairrank/io/models/model_file.hpp>
#include <pairrank/io/models/tree_file.hpp>
#include <pairrank/learn/embedding.hpp>
#include <pairrank/pairs/bilinear.hpp>

namespace pairrank {

/// Any similarity that a file can hold. Use it through `std::visit`: each goes straight into `pair_roc`.
using AnySimilarity = std::variant<EmbeddingSimilarity<Network<float>>, EmbeddingSimilarity<Network<double>>, Bilinear,
                                   SimilarityTree, SimilarityForest>;

/// The threshold that met a false-accept rate on held-out rows.
struct CalibratedThreshold {
  double fpr = 0;
  double threshold = 0;
};

struct StoredSimilarity {
  AnySimilarity model;
  std::optional<CalibratedThreshold> calibration{};

  /// The width of the rows that the model takes.
  [[nodiscard]] Index columns() const {
    const auto width = [](const auto& similarity) -> Index {
      if constexpr (requires { similarity.model(); }) {
        return similarity.model().shape().inputs;
      } else if constexpr (requires { similarity.factor(); }) {
        return similarity.factor().cols();
      } else {
        return similarity.columns();
      }
    };
    return std::visit(width, model);
  }
};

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

/// Replaces the file atomically. Give `calibration` to keep the threshold with the model.
inline void save_model(const std::filesystem::path& path, const AnySimilarity& model,
                       const std::optional<CalibratedThreshold>& calibration = {}) {
  auto stored = std::visit([](const auto& similarity) { return detail::similarity_json(similarity); }, model);
  if (calibration) {
    detail::check_level("save_model", "fpr", calibration->fpr);
    stored.model["calibration"] = {{"fpr", calibration->fpr},
                                   {"threshold", detail::number_json(calibration->threshold)}};
  }
  detail::write_model_file(path, stored.kind, stored.version, std::move(stored.model));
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
    return stored;
  });
}

}  // namespace pairrank
