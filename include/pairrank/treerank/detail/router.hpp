#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <variant>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/treerank/tree_node.hpp>

namespace pairrank::detail {

/// One comparison of a flattened tree. A leaf leads to itself either way, so a walk may overrun it.
struct FlatStep {
  float threshold = 0;
  std::int32_t feature = 0;
  std::array<std::int32_t, 2> jump{};  ///< How far on the next step is, for "at most" and "above".
};

/// A tree of threshold rules as one graph, in which a rule's verdicts lead straight to the children's first tests.
/// Leaves come first, from left to right. Empty if the tree has any other kind of rule.
struct FlatTree {
  std::vector<FlatStep> steps;
  int root = 0;

  FlatTree() = default;
  FlatTree(std::span<const TreeNode> nodes, std::span<const int> leaves) {
    std::vector<int> entry(nodes.size());
    int count = 0;
    for (const int leaf : leaves) entry[leaf] = count++;
    for (Index at = 0; at < std::ssize(nodes); ++at) {
      if (nodes[at].is_leaf()) continue;
      const auto* rule = std::get_if<ThresholdRule>(&nodes[at].rule);
      if (rule == nullptr || rule->tests.empty()) return;
      entry[at] = count;
      count += int(rule->tests.size());
    }
    root = entry[0];
    steps.resize(count);
    for (Index at = 0; at < std::ssize(nodes); ++at) {
      if (nodes[at].is_leaf()) continue;
      const auto target = [&](int outcome) {
        if (outcome >= 0) return entry[at] + outcome;
        return entry[outcome == ThresholdTest::kAccept ? nodes[at].left : nodes[at].right];
      };
      for (int step = entry[at]; const ThresholdTest& test : std::get<ThresholdRule>(nodes[at].rule).tests) {
        steps[step] = {test.threshold, test.feature, {target(test.at_most) - step, target(test.above) - step}};
        ++step;
      }
    }
  }
};

/// Walks many rows through flattened trees at once. The walks are independent and have no branch, so the processor
/// overlaps their loads; those that have ended are dropped every few steps.
class FlatWalks {
 public:
  void clear() { walks_.clear(); }

  /// Starts a walk for each row. Walks are numbered in the order in which they start.
  void start(const FlatTree& tree, const RowsRef<float>& features) {
    const Index first = std::ssize(walks_);
    walks_.resize(first + features.rows());
    for (Index row = 0; row < features.rows(); ++row)
      walks_[first + row] = {&tree.steps[tree.root], std::uint32_t(row * features.outerStride()),
                             std::uint32_t(first + row)};
  }

  /// The leaf at which each walk ends.
  std::span<const FlatStep* const> finish(const RowsRef<float>& features) {
    ends_.resize(walks_.size());
    const float* values = features.data();
    const FlatStep** ends = ends_.data();
    for (std::span<Walk> open = walks_; !open.empty();) {
      for (int pass = 1; pass < kStepsBetweenDrops; ++pass) {
#pragma GCC unroll 4
        for (Walk& walk : open) walk.step = next(walk, values);
      }
      Walk* kept = open.data();
      for (Walk walk : open) {
        walk.step = next(walk, values);
        ends[walk.number] = walk.step;
        *kept = walk;
        kept += Index(walk.step->jump[0] != 0);
      }
      open = open.first(kept - open.data());
    }
    return ends_;
  }

 private:
  static constexpr int kStepsBetweenDrops = 5;

  struct Walk {
    const FlatStep* step;
    std::uint32_t offset;
    std::uint32_t number;
  };

  static const FlatStep* next(const Walk& walk, const float* values) {
    const FlatStep* step = walk.step;
    return step + step->jump[std::size_t(values[walk.offset + std::uint32_t(step->feature)] > step->threshold)];
  }

  std::vector<Walk> walks_;
  std::vector<const FlatStep*> ends_;
};

/// The node at which each row ends, for rules of any kind: each cell divides its rows between its children.
inline std::vector<int> route_by_cells(std::span<const TreeNode> nodes, const RowsRef<float>& features) {
  std::vector<int> ends(features.rows());
  std::vector<Index> rows(features.rows());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<std::uint8_t> accepted(rows.size());
  std::vector<std::pair<int, std::span<Index>>> open{{0, rows}};
  while (!open.empty()) {
    const auto [at, held] = open.back();
    open.pop_back();
    if (held.empty()) continue;
    if (nodes[at].is_leaf()) {
      for (const Index row : held) ends[row] = at;
      continue;
    }
    apply_rule(nodes[at].rule, features, held, accepted);
    Index middle = 0;
    for (Index i = 0; i < std::ssize(held); ++i)
      if (accepted[i] != 0) std::swap(held[i], held[middle++]);
    open.emplace_back(nodes[at].left, held.first(middle));
    open.emplace_back(nodes[at].right, held.subspan(middle));
  }
  return ends;
}

}  // namespace pairrank::detail
