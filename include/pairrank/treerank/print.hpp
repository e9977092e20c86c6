#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <iomanip>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/treerank/similarity.hpp>
#include <pairrank/treerank/tree.hpp>

namespace pairrank {
namespace detail {

inline std::vector<std::string> names_or_numbers(std::string_view function, std::span<const std::string> names,
                                                 Index count, std::string_view stem) {
  if (!names.empty() && std::ssize(names) != count)
    reject(function, option("names"), " has ", names.size(), " entries but there are ", count, " columns",
           cure("pass one for each"));
  std::vector<std::string> all(names.begin(), names.end());
  while (std::ssize(all) < count) all.push_back(concatenate(stem, all.size()));
  return all;
}

/// One line for each path through the tests that accepts.
inline std::vector<std::string> rule_lines(const ThresholdRule& rule, std::span<const std::string> names) {
  std::vector<std::string> lines;
  std::vector<std::pair<int, std::string>> open;
  if (!rule.tests.empty()) open.emplace_back(0, "");
  while (!open.empty()) {
    const auto [outcome, path] = std::move(open.back());
    open.pop_back();
    if (outcome == ThresholdTest::kAccept) lines.push_back((lines.empty() ? "if " : "or ") + path);
    if (outcome < 0) continue;
    const ThresholdTest& test = rule.tests[outcome];
    const std::string lead = concatenate(path, path.empty() ? "" : " and ", names[test.feature]);
    open.emplace_back(test.above, concatenate(lead, " > ", test.threshold));
    open.emplace_back(test.at_most, concatenate(lead, " <= ", test.threshold));
  }
  if (lines.empty()) lines.emplace_back("if false");
  return lines;
}

inline std::vector<std::string> rule_lines(const LinearRule& rule, std::span<const std::string> names) {
  std::string sum;
  for (const LinearTerm& term : rule.terms) {
    sum += sum.empty() ? concatenate(term.weight) : concatenate(term.weight < 0 ? " - " : " + ", std::abs(term.weight));
    sum += concatenate(" * ", names[term.feature]);
  }
  return {concatenate("if ", sum.empty() ? "0" : sum, " > ", rule.threshold)};
}

inline std::vector<std::string> rule_lines(const CustomRule& rule, std::span<const std::string> names) {
  std::vector<std::string> lines;
  std::istringstream text("if " + rule.to_text(names));
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

/// What is printed of each node: its rule and gain, or its score and shares.
inline std::vector<std::vector<std::string>> node_lines(const RankingTree& tree, std::span<const std::string> names) {
  std::vector<std::vector<std::string>> lines(tree.nodes().size());
  for (Index at = 0; at < std::ssize(lines); ++at) {
    if (tree.nodes()[at].is_leaf()) continue;
    lines[at] = std::visit([&](const auto& rule) { return rule_lines(rule, names); }, tree.nodes()[at].rule);
    lines[at].back() += concatenate("  [AUC +", std::setprecision(3), tree.auc_gain(at), "]");
  }
  for (Index score = std::ssize(tree.leaves()); const int leaf : tree.leaves()) {
    const TreeNode& node = tree.nodes()[leaf];
    lines[leaf] = {concatenate("score ", score--, "  [", std::setprecision(3), 100 * node.positive_share,
                               "% of positives, ", 100 * node.negative_share, "% of negatives]")};
  }
  return lines;
}

/// Graphviz reads backslashes, quotes and entities inside a label.
inline std::string graphviz_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter == '\n' || letter == '\r' ? ' ' : letter;
    if (letter == '&') escaped += "amp;";
  }
  return escaped;
}

}  // namespace detail

/// Names for the features of a similarity's map, such as "max(x3)". `names` are the columns'; by default x0, x1, ...
/// The features of a user's map are f0, f1, ...
template <TreeRanker Ranker>
[[nodiscard]] std::vector<std::string> pair_feature_names(const MappedSimilarity<Ranker>& similarity,
                                                          std::span<const std::string> names = {}) {
  constexpr std::string_view kName = "pair_feature_names";
  const auto columns = detail::names_or_numbers(kName, names, similarity.columns(), "x");
  const auto map = similarity.map().stock();
  if (!map) return detail::names_or_numbers(kName, {}, similarity.ranker().columns(), "f");
  std::vector<std::string> features;
  const auto add = [&](std::initializer_list<std::string_view> kinds) {
    for (const std::string_view kind : kinds)
      for (const std::string& column : columns) features.push_back(concatenate(kind, "(", column, ")"));
  };
  if (map == StockMap::oriented) add({"along", "across"});
  if (map == StockMap::difference_sum) add({"gap", "sum"});
  if (map == StockMap::max_min) add({"max", "min"});
  if (map == StockMap::combined) add({"gap", "sum", "max", "min", "across"});
  if (map == StockMap::combined) features.insert(features.end(), {"distance", "cosine"});
  return features;
}

/// The tree as nested "if" and "else", best leaf first, with thresholds to six digits. `names` are the features'.
[[nodiscard]] inline std::string to_text(const RankingTree& tree, std::span<const std::string> names = {}) {
  constexpr int kElse = -1;
  constexpr std::size_t kDeepestIndent = 200;  // keeps the text linear in the size of a degenerate tree
  const auto lines = detail::node_lines(tree, detail::names_or_numbers("to_text", names, tree.columns(), "x"));
  std::string text;
  for (std::vector<std::pair<int, std::size_t>> open{{0, 0}}; !open.empty();) {
    const auto [at, depth] = open.back();
    open.pop_back();
    const std::string indent(2 * std::min(depth, kDeepestIndent), ' ');
    if (at == kElse) {
      text.append(indent).append("else\n");
      continue;
    }
    for (const std::string& line : lines[at]) text.append(indent).append(line).append("\n");
    const TreeNode& node = tree.nodes()[at];
    if (!node.is_leaf()) open.insert(open.end(), {{node.right, depth + 1}, {kElse, depth}, {node.left, depth + 1}});
  }
  return text;
}

/// The tree in Graphviz's DOT language, with the better leaves on the left. `names` are the features'.
[[nodiscard]] inline std::string to_graphviz(const RankingTree& tree, std::span<const std::string> names = {}) {
  const auto lines = detail::node_lines(tree, detail::names_or_numbers("to_graphviz", names, tree.columns(), "x"));
  std::string text = "digraph ranking_tree {\n  ordering=out;\n  node [shape=box];\n";
  for (Index at = 0; const TreeNode& node : tree.nodes()) {
    text += concatenate("  n", at, " [label=\"");
    for (const std::string& line : lines[at]) text.append(detail::graphviz_escaped(line)).append("\\l");
    text += node.is_leaf() ? "\", style=rounded];\n"
                           : concatenate("\"];\n  n", at, " -> n", node.left, " [label=\"yes\"];\n  n", at, " -> n",
                                         node.right, " [label=\"no\"];\n");
    ++at;
  }
  return text + "}\n";
}

/// For a similarity, `names` are the columns' of the rows.
[[nodiscard]] inline std::string to_text(const SimilarityTree& similarity, std::span<const std::string> names = {}) {
  return to_text(similarity.ranker(), pair_feature_names(similarity, names));
}
[[nodiscard]] inline std::string to_graphviz(const SimilarityTree& similarity,
                                             std::span<const std::string> names = {}) {
  return to_graphviz(similarity.ranker(), pair_feature_names(similarity, names));
}

}  // namespace pairrank
