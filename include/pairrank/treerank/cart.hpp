#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/treerank/detail/bins.hpp>
#include <pairrank/treerank/detail/histogram_cart.hpp>
#include <pairrank/treerank/leafrank.hpp>

namespace pairrank {

/// A cost-weighted CART on binned features, whose leaves are merged into the two sides that gain the most AUC.
/// The fits bin the features once for all cells and trees, and a forest draws features anew for each test.
struct CartLeafRank {
  int depth = 5;  ///< The most tests on a path through one rule.
  int bins = 64;  ///< 2 to 256 bins of about equal counts; a feature with no more values than this keeps them all.

  [[nodiscard]] ThresholdRule operator()(const TreeCell& cell) const;
};

namespace detail {

inline void check_cart(std::string_view function, const CartLeafRank& cart) {
  check_at_least(function, "CartLeafRank::depth", cart.depth, 1);
  if (cart.bins < 2 || cart.bins > kMaxFeatureBins)
    reject(function, "`CartLeafRank::bins` is ", cart.bins, cure("pass 2 to ", kMaxFeatureBins));
}

inline CartEntry cart_entry(bool positive, double cost, Index example, Index slot) {
  return {float(cost) * float(positive), float(cost) * float(!positive), std::uint32_t(example), std::uint32_t(slot)};
}

}  // namespace detail

inline ThresholdRule CartLeafRank::operator()(const TreeCell& cell) const {
  detail::check_cart("CartLeafRank", *this);
  const Index examples = cell.features.rows();
  const Index columns = std::ssize(cell.columns);
  if (examples == 0 || columns == 0) return {};
  const auto source = [&](std::span<const Index> listed) {
    RowMatrix<float> block(std::ssize(listed), columns);
    for (Index row = 0; row < block.rows(); ++row)
      for (Index column = 0; column < columns; ++column)
        block(row, column) = cell.features(listed[row], cell.columns[column]);
    return block;
  };
  detail::ThreadTeam alone("CartLeafRank", 1);
  const detail::BinnedFeatures binned(examples, columns, bins, source, alone);
  std::vector<detail::CartEntry> entries(examples);
  for (Index i = 0; i < examples; ++i) entries[i] = detail::cart_entry(cell.positive[i] != 0, cell.costs[i], i, i);
  std::vector<std::uint8_t> accepted(examples);
  ThresholdRule rule =
      detail::HistogramCart(binned, std::move(entries), {depth, cell.min_leaf, columns}, cell.seed).fit(accepted);
  for (ThresholdTest& test : rule.tests) test.feature = cell.columns[test.feature];
  return rule;
}

}  // namespace pairrank
