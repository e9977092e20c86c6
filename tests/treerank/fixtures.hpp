#pragma once

#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/treerank/fit_forest.hpp>
#include <pairrank/treerank/fit_tree.hpp>

#include "support/random_data.hpp"

namespace pairrank::testing {

struct TreeData {
  RowMatrix<float> rows;
  std::vector<int> labels;
};

/// Normal features; the label is a noisy function of the first two.
inline TreeData noisy_items(Index count, std::uint64_t seed, Index columns = 4) {
  TreeData data{normal_rows<float>(count, columns, seed), std::vector<int>(count)};
  RandomStream random(seed, 1);
  for (Index row = 0; row < count; ++row)
    data.labels[row] = int(data.rows(row, 0) - data.rows(row, 1) / 2 + random.normal() > 0.3);
  return data;
}

/// Row i has identity i modulo `identities`, and lies near that identity's centre.
inline TreeData clustered_rows(Index count, int identities, std::uint64_t seed, Index columns = 3) {
  const RowMatrix<float> centres = normal_rows<float>(identities, columns, seed + 1000);
  TreeData data{0.6F * normal_rows<float>(count, columns, seed), std::vector<int>(count)};
  for (Index row = 0; row < count; ++row) {
    data.labels[row] = int(row % identities);
    data.rows.row(row) += centres.row(data.labels[row]);
  }
  return data;
}

inline std::vector<double> uneven_weights(Index count, std::uint64_t seed) {
  RandomStream random(seed, 2);
  std::vector<double> weights(count);
  for (double& weight : weights) weight = 0.1 + 3 * random.uniform();
  return weights;
}

/// The AUC by its definition.
inline double counted_auc(const Eigen::VectorXd& scores, std::span<const int> labels,
                          std::span<const double> weights = {}) {
  double won = 0;
  double total = 0;
  for (Index i = 0; i < scores.size(); ++i) {
    for (Index j = 0; j < scores.size() && labels[i] == 1; ++j) {
      if (labels[j] == 1) continue;
      const double weight = weights.empty() ? 1 : weights[i] * weights[j];
      won += weight * (scores[i] == scores[j] ? 0.5 : double(scores[i] > scores[j]));
      total += weight;
    }
  }
  return won / total;
}

struct ListedPairs {
  std::vector<RowPair> pairs;
  std::vector<int> genuine;

  explicit ListedPairs(std::span<const int> identities) {
    for (Index i = 0; i < std::ssize(identities); ++i) {
      for (Index j = i + 1; j < std::ssize(identities); ++j) {
        pairs.push_back({i, j});
        genuine.push_back(int(identities[i] == identities[j]));
      }
    }
  }

  [[nodiscard]] Eigen::VectorXd scores(const RowMatrix<float>& rows, const auto& similarity) const {
    Eigen::VectorXd all(std::ssize(pairs));
    similarity.template score_pairs<float>(rows, rows, pairs, {all.data(), pairs.size()});
    return all;
  }
};

inline TreeCell cell_of(const TreeData& data, std::span<const double> weights) {
  TreeCell cell{.features = data.rows, .columns = std::vector<int>(data.rows.cols())};
  std::iota(cell.columns.begin(), cell.columns.end(), 0);
  std::vector<double> totals(2);
  for (Index row = 0; row < data.rows.rows(); ++row) totals[data.labels[row]] += weights[row];
  for (Index row = 0; row < data.rows.rows(); ++row) {
    cell.positive.push_back(std::uint8_t(data.labels[row]));
    cell.costs.push_back(weights[row] / totals[data.labels[row]]);
  }
  return cell;
}

/// The cost that Eq. 5.31 calls Lambda.
double misclassified_cost(const TreeCell& cell, const auto& classifier) {
  double cost = 0;
  for (Index row = 0; row < cell.features.rows(); ++row)
    if (classifier(detail::feature_row(cell.features, row)) != (cell.positive[row] != 0)) cost += cell.costs[row];
  return cost;
}

inline bool rule_accepts(const SplitRule& rule, Row<float> row) {
  if (const auto* linear = std::get_if<LinearRule>(&rule)) return (*linear)(row);
  return std::get<ThresholdRule>(rule)(row);
}

/// The nodes that a row passes through, from the rules alone.
inline std::vector<int> path_of(const RankingTree& tree, Row<float> row) {
  std::vector<int> path{0};
  while (!tree.nodes()[path.back()].is_leaf()) {
    const TreeNode& node = tree.nodes()[path.back()];
    path.push_back(rule_accepts(node.rule, row) ? node.left : node.right);
  }
  return path;
}

inline TreeNode made_node(double positive, double negative, int left = TreeNode::kNone, int right = TreeNode::kNone,
                          const ThresholdRule& rule = {}) {
  TreeNode node;
  node.positive_share = positive;
  node.negative_share = negative;
  node.examples = 100;
  node.left = left;
  node.right = right;
  std::get<ThresholdRule>(node.rule) = rule;
  return node;
}

/// x0 > 0.5 goes left, and is split again by x1 > 2.
inline std::vector<TreeNode> three_leaves() {
  return {made_node(1, 1, 1, 2, {{{0, 0.5F}}}), made_node(0.75, 0.25, 3, 4, {{{1, 2}}}), made_node(0.25, 0.75),
          made_node(0.5, 0), made_node(0.25, 0.25)};
}

}  // namespace pairrank::testing
