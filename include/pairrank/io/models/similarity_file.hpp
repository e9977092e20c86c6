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

/// Version 2 added cohorts and PLDA; version 3 the two together, the lengths of rows, and cohorts of nobody.
inline constexpr int kEmbeddingFileVersion = 3;
inline constexpr std::array<std::string_view, 3> kScoreNormNames{"z", "t", "s"};
inline constexpr std::array<std::string_view, 3> kComparisonNames{"cosine", "dot", "euclidean"};

/// In the order of the alternatives of `AnySimilarity`.
inline constexpr std::array<std::string_view, 5> kSimilarityKinds{"embedding", "embedding", "bilinear",
                                                                  "similarity_tree", "similarity_forest"};

inline int newest_version_of(std::string_view kind) {
  if (kind == "bilinear") return 1;
  return kind == "embedding" ? kEmbeddingFileVersion : kMappedFileVersion;
}

inline constexpr std::array kDriftMembers{std::pair("decile", &DriftReference::decile),
                                          std::pair("decile_error", &DriftReference::decile_error),
                                          std::pair("person_variance", &DriftReference::person_variance),
                                          std::pair("mate_score", &DriftReference::mate_score),
                                          std::pair("mate_share", &DriftReference::mate_share),
                                          std::pair("genuine_spread", &DriftReference::genuine_spread),
                                          std::pair("impostor_spread", &DriftReference::impostor_spread),
                                          std::pair("squared_length", &DriftReference::squared_length)};

/// Before version 3, every cohort and all prototypes were of real people.
inline bool is_of_people(const ModelField& correction) {
  const std::optional<ModelField> stated = correction.find("of_people");
  return !stated || stated->flag();
}

template <Real Scalar>
Json similarity_json(const EmbeddingSimilarity<Network<Scalar>>& similarity) {
  Json json{{"network", network_json(similarity.model())},
            {"comparison", kComparisonNames.at(int(similarity.comparison()))}};
  if (const auto& crowding = similarity.crowding())
    json["crowding"] = {{"prototypes", matrix_json(crowding->prototypes())},
                        {"typical", crowding->typical()},
                        {"strength", crowding->strength()},
                        {"of_people", crowding->of_people()}};
  if (const auto& norm = similarity.cohort_norm())
    json["cohort_norm"] = {{"cohort", matrix_json(norm->cohort())},
                           {"kind", kScoreNormNames.at(int(norm->kind()))},
                           {"top", norm->top()},
                           {"of_people", norm->of_people()}};
  if (const auto& plda = similarity.plda())
    json["plda"] = {{"mean", vector_json(plda->mean())},
                    {"transform", matrix_json(plda->transform())},
                    {"between", vector_json(plda->between())}};
  return with_lengths(std::move(json), similarity.lengths());
}
inline Json similarity_json(const Bilinear& form) {
  return with_lengths({{"factor", matrix_json(form.factor())}, {"negative_coordinates", form.negative_coordinates()}},
                      form.lengths());
}

template <Real Scalar>
EmbeddingSimilarity<Network<Scalar>> read_embedding(const ModelField& field) {
  Network<Scalar> network = read_network<Scalar>(field["network"]);
  const auto comparison = field["comparison"].named<Comparison>(kComparisonNames);
  const std::optional<ModelField> crowding = field.find("crowding");
  const std::optional<ModelField> norm = field.find("cohort_norm");
  const std::optional<ModelField> plda = field.find("plda");
  if (crowding && (norm || plda)) field.fail("has crowding beside a cohort_norm or a plda");
  if (!crowding && !norm && !plda) return EmbeddingSimilarity(std::move(network), comparison);
  const Index outputs = network.shape().outputs;
  const auto matrix_in = [&](const ModelField& part, const std::string& key) {
    RowMatrix<double> matrix = part[key].matrix();
    if (matrix.cols() != outputs || comparison != (crowding || plda ? Comparison::dot : Comparison::cosine))
      part.fail("does not fit the network's outputs and their comparison");
    return matrix;
  };
  if (crowding)
    return {std::move(network), Crowding<Scalar>(matrix_in(*crowding, "prototypes").template cast<Scalar>(),
                                                 (*crowding)["typical"].number(), (*crowding)["strength"].number(),
                                                 is_of_people(*crowding))};
  const auto cohort_norm = [&] {
    return CohortNorm<Scalar>(matrix_in(*norm, "cohort").template cast<Scalar>(),
                              (*norm)["kind"].named<ScoreNorm>(kScoreNormNames), (*norm)["top"].integer(),
                              is_of_people(*norm));
  };
  if (!plda) return {std::move(network), cohort_norm()};
  Plda<Scalar> scoring((*plda)["mean"].vector(), matrix_in(*plda, "transform"), (*plda)["between"].vector());
  if (!norm) return {std::move(network), std::move(scoring)};
  return {std::move(network), std::move(scoring), cohort_norm()};
}

inline Json calibration_json(const CalibratedThreshold& calibration) {
  check_level("save_model", "fpr", calibration.fpr);
  Json json{{"fpr", calibration.fpr}, {"threshold", number_json(calibration.threshold)}};
  if (calibration.fpr_interval) json["fpr_interval"] = interval_json(*calibration.fpr_interval);
  if (calibration.drift) {
    for (const auto& [name, member] : kDriftMembers) json["drift"][name] = number_json(*calibration.drift.*member);
    json["drift"]["mean"] = vector_json(calibration.drift->mean);
  }
  if (calibration.identities > 0) json["identities"] = calibration.identities;
  if (calibration.holdout == Holdout::rows) json["known_classes"] = true;
  if (!calibration.supported) json["supported"] = false;
  return json;
}

inline CalibratedThreshold read_calibration(const ModelField& field) {
  CalibratedThreshold calibration{field["fpr"].number(), field["threshold"].number()};
  check_level("load_similarity", "fpr", calibration.fpr);
  if (const auto interval = field.find("fpr_interval")) calibration.fpr_interval = read_interval(*interval);
  if (const auto drift = field.find("drift")) {
    DriftReference reference{.mean = (*drift)["mean"].vector()};
    for (const auto& [name, member] : kDriftMembers) reference.*member = (*drift)[name].number();
    calibration.drift = reference;
  }
  if (const auto identities = field.find("identities")) calibration.identities = identities->integer();
  if (const auto known = field.find("known_classes"); known && known->flag()) calibration.holdout = Holdout::rows;
  if (const auto supported = field.find("supported")) calibration.supported = supported->flag();
  return calibration;
}

inline AnySimilarity read_any_similarity(const ModelFile& file, const std::string& kind, const ModelField& model) {
  if (kind == "similarity_tree") return read_similarity_tree(file);
  if (kind == "similarity_forest") return read_similarity_forest(file);
  const auto guarded = [&](const auto& read) { return AnySimilarity(read.with_lengths(read_lengths(model))); };
  if (kind == "bilinear") return guarded(Bilinear(model["factor"].matrix(), model["negative_coordinates"].integer()));
  if (holds_float_network(model["network"])) return guarded(read_embedding<float>(model));
  return guarded(read_embedding<double>(model));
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
