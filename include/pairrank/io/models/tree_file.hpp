#pragma once
// Model files of the kinds ranking_tree, ranking_forest, similarity_tree and similarity_forest. Needs nlohmann-json.
// A loaded model gives the saved one's scores bit for bit. Loading throws std::invalid_argument for a file of another
// kind or a damaged one, such as one with a cycle or an index out of range.

#include <algorithm>
#include <array>
#include <filesystem>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/io/models/detail/tree_json.hpp>
#include <pairrank/io/models/model_file.hpp>
#include <pairrank/treerank/similarity.hpp>

namespace pairrank {
namespace detail {

inline constexpr int kTreeFileVersion = 1;
/// Of a ranking forest with corrections. One without is still written as version 1, which older releases open.
inline constexpr int kCorrectedForestVersion = 2;

// In the order of the enumerators.
inline constexpr std::array<std::string_view, 4> kStockMapNames{"oriented", "difference_sum", "max_min", "combined"};
inline constexpr std::array<std::string_view, 4> kAggregationNames{"leaf_position", "rank", "posterior",
                                                                   "log_likelihood_ratio"};

template <class Enum>
Enum read_enumerator(const ModelField& field, const auto& names) {
  const auto found = std::ranges::find(names, field.text());
  if (found == names.end()) field.fail("is the unknown name ", excerpt(field.text()));
  return Enum(found - names.begin());
}

inline Json forest_json(const RankingForest& forest) {
  Json json{{"aggregation", kAggregationNames.at(int(forest.aggregation()))}};
  for (const RankingTree& tree : forest.trees()) json["trees"].push_back(tree_json(tree));
  if (!forest.corrections().empty()) json["corrections"] = forest.corrections();
  return json;
}

inline RankingForest read_forest(const ModelField& field) {
  std::vector<RankingTree> trees;
  for (const ModelField& tree : field["trees"].items()) trees.push_back(read_tree(tree));
  return {std::move(trees), read_enumerator<ForestAggregation>(field["aggregation"], kAggregationNames)};
}

inline RankingForest read_corrected_forest(const ModelField& field) {
  const RankingForest plain = read_forest(field);
  std::vector<std::vector<double>> corrections;
  for (const ModelField& list : field["corrections"].items()) {
    const Eigen::VectorXd values = list.vector();
    corrections.emplace_back(values.begin(), values.end());
  }
  return {plain.trees(), plain.aggregation(), std::move(corrections)};
}

inline Json with_map_json(Json ranker, Index columns, const PairMap& map) {
  if (ranker.contains("corrections"))
    reject("save_model", "a similarity's file cannot hold a forest's corrections", cure("save the model's `ranker()`"));
  if (!map.stock())
    reject("save_model", "a file cannot hold a user's map",
           cure("save the model's `ranker()`, and after loading it pass it with the map to the constructor of ",
                "SimilarityTree or SimilarityForest"));
  ranker["columns"] = columns;
  ranker["map"] = kStockMapNames.at(int(*map.stock()));
  return ranker;
}

template <TreeRanker Ranker>
MappedSimilarity<Ranker> read_mapped(const ModelFile& file, std::string_view kind, Ranker (*read)(const ModelField&)) {
  const ModelField model = file.model(kind, kTreeFileVersion);
  return file.checked([&] {
    return MappedSimilarity<Ranker>(model["columns"].integer(1, kMaxTreeFeatures),
                                    read_enumerator<StockMap>(model["map"], kStockMapNames), read(model));
  });
}

inline SimilarityTree read_similarity_tree(const ModelFile& file) {
  return read_mapped(file, "similarity_tree", read_tree);
}
inline SimilarityForest read_similarity_forest(const ModelFile& file) {
  return read_mapped(file, "similarity_forest", read_forest);
}

}  // namespace detail

/// Each replaces the file atomically. @throws std::invalid_argument if the model holds a user's classifier or map.
inline void save_model(const std::filesystem::path& path, const RankingTree& model) {
  detail::write_model_file(path, "ranking_tree", detail::kTreeFileVersion, detail::tree_json(model));
}
inline void save_model(const std::filesystem::path& path, const RankingForest& model) {
  const int version = model.corrections().empty() ? detail::kTreeFileVersion : detail::kCorrectedForestVersion;
  detail::write_model_file(path, "ranking_forest", version, detail::forest_json(model));
}
inline void save_model(const std::filesystem::path& path, const SimilarityTree& model) {
  detail::write_model_file(path, "similarity_tree", detail::kTreeFileVersion,
                           detail::with_map_json(detail::tree_json(model.ranker()), model.columns(), model.map()));
}
inline void save_model(const std::filesystem::path& path, const SimilarityForest& model) {
  detail::write_model_file(path, "similarity_forest", detail::kTreeFileVersion,
                           detail::with_map_json(detail::forest_json(model.ranker()), model.columns(), model.map()));
}

/// Each reads what `save_model` wrote of that type.
[[nodiscard]] inline RankingTree load_ranking_tree(const std::filesystem::path& path) {
  const detail::ModelFile file("load_ranking_tree", path);
  return file.checked([&] { return detail::read_tree(file.model("ranking_tree", detail::kTreeFileVersion)); });
}
[[nodiscard]] inline RankingForest load_ranking_forest(const std::filesystem::path& path) {
  const detail::ModelFile file("load_ranking_forest", path);
  const detail::ModelField model = file.model("ranking_forest", detail::kCorrectedForestVersion);
  const bool is_corrected = file.version() == detail::kCorrectedForestVersion;
  return file.checked([&] { return is_corrected ? detail::read_corrected_forest(model) : detail::read_forest(model); });
}
[[nodiscard]] inline SimilarityTree load_similarity_tree(const std::filesystem::path& path) {
  return detail::read_similarity_tree(detail::ModelFile("load_similarity_tree", path));
}
[[nodiscard]] inline SimilarityForest load_similarity_forest(const std::filesystem::path& path) {
  return detail::read_similarity_forest(detail::ModelFile("load_similarity_forest", path));
}

}  // namespace pairrank
