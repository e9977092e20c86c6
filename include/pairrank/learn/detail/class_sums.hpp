#pragma once
// What the solvers in closed form need of the pairs: sums by class, in O(n d) time.

#include <algorithm>
#include <string_view>
#include <type_traits>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/pairs/product.hpp>

namespace pairrank::detail {

struct PairCounts {
  double genuine = 0;
  double impostor = 0;
  double mated_rows = 0;  ///< The rows that are in a genuine pair.

  explicit PairCounts(const RowsByClass& identities) {
    const auto rows = double(identities.rows.size());
    for (Index code = 0; code < identities.classes(); ++code) {
      const auto size = double(identities.positions(code).size());
      genuine += size * (size - 1) / 2;
      impostor += size * (rows - size) / 2;
      if (size > 1) mated_rows += size;
    }
  }

  void check(std::string_view function, std::string_view rows) const {
    if (genuine == 0)
      reject(function, "no two of ", rows, " share an identity",
             cure("pass more identities that have two rows or more"));
    if (impostor == 0) reject(function, "all of ", rows, " have one identity", cure("pass more identities"));
  }
};

template <Real Scalar = double>
RowMatrix<double> class_sums(const std::type_identity_t<RowsRef<Scalar>>& rows, const RowsByClass& identities) {
  RowMatrix<double> sums = RowMatrix<double>::Zero(identities.classes(), rows.cols());
  for (Index code = 0; code < identities.classes(); ++code)
    for (const Index row : identities.rows_of(code)) sums.row(code) += rows.row(row).template cast<double>();
  return sums;
}

template <Real Scalar>
RowMatrix<double> class_means(const RowsRef<Scalar>& rows, const RowsByClass& identities) {
  RowMatrix<double> means = class_sums<Scalar>(rows, identities);
  for (Index code = 0; code < means.rows(); ++code) means.row(code) /= double(identities.positions(code).size());
  return means;
}

/// For solvers that decompose a square matrix whose side is the smaller of the rows' two.
inline void check_decomposable(std::string_view function, Index rows, Index columns) {
  constexpr Index kLargestSide = 4096;
  if (std::min(rows, columns) > kLargestSide)
    reject(function, "there are ", rows, " rows of ", columns, " columns, and time grows as the cube of the smaller",
           cure("pass at most ", kLargestSide, " columns"));
}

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
