#pragma once
// Model files of any similarity: the kinds embedding, bilinear, similarity_tree and similarity_forest.
// Needs nlohmann-json.

#include <algorithm>
#include <array>
#include <filesystem>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <pairrank/io/models/detail/network_json.hpp>
#include <pairrank/io/models/tree_file.hpp>
#include <pairrank/learn/embedding.hpp>
#include <pairrank/matcher/any_similarity.hpp>
#include <pairrank/pairs/bilinear.hpp>

namespace pairrank {
namespace detail {

inline constexpr int kEmbeddingFileVersion = 2;  // which added cohorts and PLDA
inline constexpr std::array<std::string_view, 3> kScoreNormNames{"z", "t", "s"};
inline constexpr std::array<std::string_view, 3> kComparisonNames{"cosine", "dot", "euclidean"};

/// In the order of the alternatives of `AnySimilarity`.
inline constexpr std::array<std::string_view, 5> kSimilarityKinds{"embedding", "embedding", "bilinear",
                                                                  "similarity_tree", "similarity_forest"};

inline int newest_version_of(std::string_view kind) { return kind == "embedding" ? kEmbeddingFileVersion : 1; }

template <Real Scalar>
Json similarity_json(const EmbeddingSimilarity<Network<Scalar>>& similarity) {
  Json json{{"network", network_json(similarity.model())},
            {"comparison", kComparisonNames.at(int(similarity.comparison()))}};
  if (const auto& crowding = similarity.crowding())
    json["crowding"] = {{"prototypes", matrix_json(crowding->prototypes())},
                        {"typical", crowding->typical()},
                        {"strength", crowding->strength()}};
  if (const auto& norm = similarity.cohort_norm())
    json["cohort_norm"] = {
        {"cohort", matrix_json(norm->cohort())}, {"kind", kScoreNormNames.at(int(norm->kind()))}, {"top", norm->top()}};
  if (const auto& plda = similarity.plda())
    json["plda"] = {{"mean", vector_json(plda->mean())},
                    {"transform", matrix_json(plda->transform())},
                    {"between", vector_json(plda->between())}};
  return json;
}
inline Json similarity_json(const Bilinear& form) {
  return {{"factor", matrix_json(form.factor())}, {"negative_coordinates", form.negative_coordinates()}};
}

template <Real Scalar>
AnySimilarity read_embedding(const ModelField& field) {
  Network<Scalar> network = read_network<Scalar>(field["network"]);
  const auto comparison = field["comparison"].named<Comparison>(kComparisonNames);
  const std::optional<ModelField> crowding = field.find("crowding");
  const std::optional<ModelField> norm = field.find("cohort_norm");
  const std::optional<ModelField> plda = field.find("plda");
  if (int(crowding.has_value()) + int(norm.has_value()) + int(plda.has_value()) > 1)
    field.fail("has more than one of crowding, cohort_norm and plda");
  const auto matrix_in = [&](const ModelField& part, const std::string& key, Comparison expected) {
    RowMatrix<double> matrix = part[key].matrix();
    if (matrix.cols() != network.shape().outputs || comparison != expected)
      part.fail("does not fit the network's outputs and their comparison");
    return matrix;
  };
  if (crowding) {
    Crowding<Scalar> correction(matrix_in(*crowding, "prototypes", Comparison::dot).template cast<Scalar>(),
                                (*crowding)["typical"].number(), (*crowding)["strength"].number());
    return EmbeddingSimilarity(std::move(network), std::move(correction));
  }
  if (norm) {
    CohortNorm<Scalar> correction(matrix_in(*norm, "cohort", Comparison::cosine).template cast<Scalar>(),
                                  (*norm)["kind"].named<ScoreNorm>(kScoreNormNames), (*norm)["top"].integer());
    return EmbeddingSimilarity(std::move(network), std::move(correction));
  }
  if (!plda) return EmbeddingSimilarity(std::move(network), comparison);
  Plda<Scalar> scoring((*plda)["mean"].vector(), matrix_in(*plda, "transform", Comparison::dot),
                       (*plda)["between"].vector());
  return EmbeddingSimilarity(std::move(network), std::move(scoring));
}

inline Json calibration_json(const CalibratedThreshold& calibration) {
  check_level("save_model", "fpr", calibration.fpr);
  Json json{{"fpr", calibration.fpr}, {"threshold", number_json(calibration.threshold)}};
  if (const auto& limits = calibration.fpr_interval)
    json["fpr_interval"] = vector_json(std::array{limits->low, limits->high});
  if (calibration.identities > 0) json["identities"] = calibration.identities;
  if (calibration.holdout == Holdout::rows) json["known_classes"] = true;
  if (!calibration.supported) json["supported"] = false;
  return json;
}

inline CalibratedThreshold read_calibration(const ModelField& field) {
  CalibratedThreshold calibration{field["fpr"].number(), field["threshold"].number()};
  check_level("load_similarity", "fpr", calibration.fpr);
  if (const auto interval = field.find("fpr_interval")) {
    const Eigen::VectorXd limits = interval->vector();
    if (limits.size() != 2) interval->fail("is not two numbers");
    calibration.fpr_interval = {limits[0], limits[1]};
  }
  if (const auto identities = field.find("identities")) calibration.identities = identities->integer();
  if (const auto known = field.find("known_classes"); known && known->flag()) calibration.holdout = Holdout::rows;
  if (const auto supported = field.find("supported")) calibration.supported = supported->flag();
  return calibration;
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
  detail::Json json =
      std::visit([](const auto& similarity) { return detail::similarity_json(similarity); }, stored.model);
  if (stored.calibration) json["calibration"] = detail::calibration_json(*stored.calibration);
  if (!stored.feature_names.empty()) {
    if (std::ssize(stored.feature_names) != stored.columns())
      reject("save_model", option("feature_names"), " has ", stored.feature_names.size(), " names but the model takes ",
             stored.columns(), " columns", cure("pass one for each, or none"));
    json["feature_names"] = stored.feature_names;
  }
  const std::string_view kind = detail::kSimilarityKinds.at(stored.model.index());
  detail::write_model_file(path, kind, detail::newest_version_of(kind), std::move(json));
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
  if (std::ranges::count(detail::kSimilarityKinds, kind) == 0)
    reject("load_similarity", in_file(path.string()), "it holds a model of kind ", excerpt(kind),
           ", which does not compare pairs", cure("pass a similarity, such as pairrank learn writes"));
  const detail::ModelField model = file.model(kind, detail::newest_version_of(kind));
  return file.checked([&] {
    StoredSimilarity stored{detail::read_any_similarity(file, kind, model)};
    if (const auto calibration = model.find("calibration")) stored.calibration = detail::read_calibration(*calibration);
    if (const auto names = model.find("feature_names")) {
      stored.feature_names = names->texts();
      if (std::ssize(stored.feature_names) != stored.columns()) names->fail("does not have a name for each column");
    }
    return stored;
  });
}

}  // namespace pairrank
