#pragma once
// Model files of the kinds ranking_tree, ranking_forest, similarity_tree and similarity_forest. Needs nlohmann-json.
// A loaded model gives the saved one's scores bit for bit. Loading throws std::invalid_argument for a file of another
// kind or a damaged one, such as one with a cycle or an index out of range.

#include <array>
#include <cmath>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/io/models/model_file.hpp>
#include <pairrank/treerank/similarity.hpp>
#include <pairrank/treerank/tree.hpp>

namespace pairrank {
namespace detail {

template <class Item, class Value>
Json member_list_json(const std::vector<Item>& items, Value Item::* member) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(item.*member);
  return list;
}

inline Json linear_rule_json(Index node, const LinearRule& rule) {
  return {{"node", node},
          {"threshold", rule.threshold},
          {"feature", member_list_json(rule.terms, &LinearTerm::feature)},
          {"weight", member_list_json(rule.terms, &LinearTerm::weight)},
          {"credit", member_list_json(rule.terms, &LinearTerm::credit)}};
}

/// A tree in a file is flat: a list for each member of its nodes, and one for each member of its tests.
inline Json ranker_json(const RankingTree& tree) {
  std::vector<ThresholdTest> tests;
  std::vector<Index> owners;
  Json linear_rules = Json::array();
  const std::vector<TreeNode>& nodes = tree.nodes();
  for (Index at = 0; at < std::ssize(nodes); ++at) {
    if (nodes[at].is_leaf()) continue;
    if (const auto* thresholds = std::get_if<ThresholdRule>(&nodes[at].rule)) {
      tests.insert(tests.end(), thresholds->tests.begin(), thresholds->tests.end());
      owners.resize(tests.size(), at);
    } else if (const auto* linear = std::get_if<LinearRule>(&nodes[at].rule)) {
      linear_rules.push_back(linear_rule_json(at, *linear));
    } else {
      reject("save_model", "node ", at, " holds a user's classifier, which a file cannot",
             cure("have the LeafRank return a ThresholdRule or a LinearRule"));
    }
  }
  Json json;
  json["features"] = tree.columns();
  json["nodes"] = {{"left", member_list_json(nodes, &TreeNode::left)},
                   {"right", member_list_json(nodes, &TreeNode::right)},
                   {"positive_share", member_list_json(nodes, &TreeNode::positive_share)},
                   {"negative_share", member_list_json(nodes, &TreeNode::negative_share)},
                   {"examples", member_list_json(nodes, &TreeNode::examples)}};
  json["tests"] = {{"node", owners},
                   {"feature", member_list_json(tests, &ThresholdTest::feature)},
                   {"threshold", member_list_json(tests, &ThresholdTest::threshold)},
                   {"at_most", member_list_json(tests, &ThresholdTest::at_most)},
                   {"above", member_list_json(tests, &ThresholdTest::above)},
                   {"credit", member_list_json(tests, &ThresholdTest::credit)}};
  json["linear_rules"] = std::move(linear_rules);
  return json;
}

/// Sets one member of each item from a list with an entry for each.
template <class Item, class Value>
void read_member_list(const ModelField& list, std::vector<Item>& items, Value Item::* member) {
  using Limits = std::numeric_limits<Value>;
  const auto values = [&] {
    if constexpr (Limits::is_integer) {
      return list.integers(Limits::min(), Limits::max());
    } else {
      return list.vector();
    }
  }();
  if (std::ssize(values) != std::ssize(items)) list.fail("has ", values.size(), " entries instead of ", items.size());
  for (Index i = 0; i < std::ssize(items); ++i) {
    if (std::abs(double(values[i])) > double(Limits::max())) list.fail("holds ", values[i], ", which is out of range");
    items[i].*member = Value(values[i]);
  }
}

inline void read_threshold_rules(const ModelField& lists, std::vector<TreeNode>& nodes) {
  const std::vector<Index> owners = lists["node"].integers(0, std::ssize(nodes) - 1);
  std::vector<ThresholdTest> tests(owners.size());
  read_member_list(lists["feature"], tests, &ThresholdTest::feature);
  read_member_list(lists["threshold"], tests, &ThresholdTest::threshold);
  read_member_list(lists["at_most"], tests, &ThresholdTest::at_most);
  read_member_list(lists["above"], tests, &ThresholdTest::above);
  read_member_list(lists["credit"], tests, &ThresholdTest::credit);
  for (Index i = 0; i < std::ssize(tests); ++i) {
    if (nodes[owners[i]].is_leaf()) lists.fail("gives a test to node ", owners[i], ", which is a leaf");
    std::get<ThresholdRule>(nodes[owners[i]].rule).tests.push_back(tests[i]);
  }
}

inline void read_linear_rule(const ModelField& field, std::vector<TreeNode>& nodes) {
  TreeNode& node = nodes[field["node"].integer(0, std::ssize(nodes) - 1)];
  const auto* thresholds = std::get_if<ThresholdRule>(&node.rule);
  if (node.is_leaf() || thresholds == nullptr || !thresholds->tests.empty())
    field.fail("is for a leaf, or for a node that has a rule already");
  LinearRule& rule = node.rule.emplace<LinearRule>();
  rule.threshold = field["threshold"].number();
  rule.terms.resize(field["weight"].vector().size());
  read_member_list(field["feature"], rule.terms, &LinearTerm::feature);
  read_member_list(field["weight"], rule.terms, &LinearTerm::weight);
  read_member_list(field["credit"], rule.terms, &LinearTerm::credit);
}

/// `RankingTree`'s constructor checks the links and the features.
inline RankingTree read_tree(const ModelField& field) {
  const ModelField lists = field["nodes"];
  std::vector<TreeNode> nodes(lists["left"].vector().size());
  if (nodes.empty()) lists.fail("is empty");
  read_member_list(lists["left"], nodes, &TreeNode::left);
  read_member_list(lists["right"], nodes, &TreeNode::right);
  read_member_list(lists["positive_share"], nodes, &TreeNode::positive_share);
  read_member_list(lists["negative_share"], nodes, &TreeNode::negative_share);
  read_member_list(lists["examples"], nodes, &TreeNode::examples);
  read_threshold_rules(field["tests"], nodes);
  for (const ModelField& rule : field["linear_rules"].items()) read_linear_rule(rule, nodes);
  return {field["features"].integer(1, kMaxTreeFeatures), std::move(nodes)};
}

inline constexpr int kTreeFileVersion = 1;
inline constexpr int kRankingForestVersion = 2;  // which added corrections

// In the order of the enumerators.
inline constexpr std::array<std::string_view, 4> kStockMapNames{"oriented", "difference_sum", "max_min", "combined"};
inline constexpr std::array<std::string_view, 5> kAggregationNames{"leaf_position", "rank", "posterior",
                                                                   "log_likelihood_ratio", "median_rank"};

inline Json ranker_json(const RankingForest& forest) {
  Json json{{"aggregation", kAggregationNames.at(int(forest.aggregation()))}};
  for (const RankingTree& tree : forest.trees()) json["trees"].push_back(ranker_json(tree));
  if (!forest.corrections().empty()) json["corrections"] = forest.corrections();
  return json;
}

inline RankingForest read_forest(const ModelField& field) {
  std::vector<RankingTree> trees;
  for (const ModelField& tree : field["trees"].items()) trees.push_back(read_tree(tree));
  const auto aggregation = field["aggregation"].named<ForestAggregation>(kAggregationNames);
  const std::optional<ModelField> lists = field.find("corrections");
  if (!lists) return {std::move(trees), aggregation};
  std::vector<std::vector<double>> corrections;
  for (const ModelField& list : lists->items()) {
    const Eigen::VectorXd values = list.vector();
    corrections.emplace_back(values.begin(), values.end());
  }
  return {std::move(trees), aggregation, std::move(corrections)};
}

/// Version 2 added `cosine_weight`.
inline constexpr int kMappedFileVersion = 2;

inline Json interval_json(Interval limits) { return vector_json(std::array{limits.low, limits.high}); }

inline Interval read_interval(const ModelField& field) {
  const std::vector<ModelField> limits = field.items();
  if (limits.size() != 2) field.fail("is not two numbers");
  return {limits[0].number(), limits[1].number()};
}

/// `json` with the lengths that its model keeps, if any.
inline Json with_lengths(Json json, const std::optional<RowLengths>& lengths) {
  if (lengths) json["lengths"] = {{"usual", interval_json(lengths->usual)}, {"spread", number_json(lengths->spread)}};
  return json;
}

inline std::optional<RowLengths> read_lengths(const ModelField& model) {
  const std::optional<ModelField> lengths = model.find("lengths");
  if (!lengths) return std::nullopt;
  return RowLengths{read_interval((*lengths)["usual"]), (*lengths)["spread"].number()};
}

template <TreeRanker Ranker>
Json similarity_json(const MappedSimilarity<Ranker>& similarity) {
  const PairMap& map = similarity.map();
  Json ranker = ranker_json(similarity.ranker());
  if (ranker.contains("corrections"))
    reject("save_model", "a similarity's file cannot hold a forest's corrections", cure("save the model's `ranker()`"));
  if (!map.stock())
    reject("save_model", "a file cannot hold a user's map",
           cure("save the model's `ranker()`, and after loading it pass it with the map to the constructor of ",
                "SimilarityTree or SimilarityForest"));
  ranker["columns"] = similarity.columns();
  ranker["map"] = kStockMapNames.at(int(*map.stock()));
  if (similarity.cosine_weight() != 0) ranker["cosine_weight"] = number_json(similarity.cosine_weight());
  return with_lengths(std::move(ranker), similarity.lengths());
}

template <TreeRanker Ranker>
MappedSimilarity<Ranker> read_mapped(const ModelFile& file, std::string_view kind, Ranker (*read)(const ModelField&)) {
  const ModelField model = file.model(kind, kMappedFileVersion);
  return file.checked([&] {
    const std::optional<ModelField> weight = model.find("cosine_weight");
    return MappedSimilarity<Ranker>(model["columns"].integer(1, kMaxTreeFeatures),
                                    model["map"].named<StockMap>(kStockMapNames), read(model),
                                    weight ? weight->number() : 0)
        .with_lengths(read_lengths(model));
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
  detail::write_model_file(path, "ranking_tree", detail::kTreeFileVersion, detail::ranker_json(model));
}
inline void save_model(const std::filesystem::path& path, const RankingForest& model) {
  detail::write_model_file(path, "ranking_forest", detail::kRankingForestVersion, detail::ranker_json(model));
}
inline void save_model(const std::filesystem::path& path, const SimilarityTree& model) {
  detail::write_model_file(path, "similarity_tree", detail::kMappedFileVersion, detail::similarity_json(model));
}
inline void save_model(const std::filesystem::path& path, const SimilarityForest& model) {
  detail::write_model_file(path, "similarity_forest", detail::kMappedFileVersion, detail::similarity_json(model));
}

/// Each reads what `save_model` wrote of that type.
[[nodiscard]] inline RankingTree load_ranking_tree(const std::filesystem::path& path) {
  const detail::ModelFile file("load_ranking_tree", path);
  return file.checked([&] { return detail::read_tree(file.model("ranking_tree", detail::kTreeFileVersion)); });
}
[[nodiscard]] inline RankingForest load_ranking_forest(const std::filesystem::path& path) {
  const detail::ModelFile file("load_ranking_forest", path);
  return file.checked([&] { return detail::read_forest(file.model("ranking_forest", detail::kRankingForestVersion)); });
}
[[nodiscard]] inline SimilarityTree load_similarity_tree(const std::filesystem::path& path) {
  return detail::read_similarity_tree(detail::ModelFile("load_similarity_tree", path));
}
[[nodiscard]] inline SimilarityForest load_similarity_forest(const std::filesystem::path& path) {
  return detail::read_similarity_forest(detail::ModelFile("load_similarity_forest", path));
}

}  // namespace pairrank
