#pragma once

#include <algorithm>

#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/product.hpp>

namespace pairrank::detail {

/// The sum of v v^T over `count` vectors of length `width`, exactly symmetric. `fill(i, row)` writes vector i, and is
/// called in order, so only one block of them exists at a time.
template <class Fill>
Eigen::MatrixXd scatter_matrix(Index count, Index width, Fill fill, ThreadTeam& team) {
  constexpr Index kBlockRows = 512;
  constexpr Index kPanel = 96;
  RowMatrix<double> sum = RowMatrix<double>::Zero(width, width);
  RowMatrix<double> block;
  for (Index first = 0; first < count; first += kBlockRows) {
    block.resize(std::min(kBlockRows, count - first), width);
    for (Index i = 0; i < block.rows(); ++i) fill(first + i, Eigen::Map<Eigen::RowVectorXd>(&block(i, 0), width));
    team.for_each(divide_up(width, kPanel), [&](Index panel, int) {
      const Index begin = panel * kPanel;
      const Index size = std::min(kPanel, width - begin);
      multiply(block.middleCols(begin, size).transpose(), block.rightCols(width - begin),
               sum.block(begin, begin, size, width - begin), Into::add);
    });
  }
  Eigen::MatrixXd symmetric(width, width);
  for (Index i = 0; i < width; ++i)
    for (Index j = i; j < width; ++j) symmetric(i, j) = symmetric(j, i) = sum(i, j);
  return symmetric;
}

}  // namespace pairrank::detail
