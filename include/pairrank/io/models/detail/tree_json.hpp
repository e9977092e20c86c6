#pragma once
// A tree in a model file is flat: a list for each member of its nodes, and one for each member of its tests.

#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/io/models/detail/model_field.hpp>
#include <pairrank/treerank/tree.hpp>

namespace pairrank::detail {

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

inline Json tree_json(const RankingTree& tree) {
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

}  // namespace pairrank::detail
