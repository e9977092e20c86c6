#pragma once
// The mean distance of impostor pairs and its gradient with respect to the points, in a fixed order of summation.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <vector>

#include <pairrank/core/sum.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/pairs/product.hpp>
#include <pairrank/pairs/row_pair.hpp>

namespace pairrank::detail {

/// Over the pairs listed. `slopes` arrives as zeros.
inline double mean_listed_distance(const RowMatrix<double>& points, std::span<const RowPair> pairs,
                                   RowMatrix<double>& slopes) {
  const double share = 1 / double(pairs.size());
  Eigen::RowVectorXd difference(points.cols());
  CompensatedSum total;
  for (const RowPair pair : pairs) {
    difference = points.row(pair.first) - points.row(pair.second);
    const double distance = difference.norm();
    if (distance == 0) continue;
    total += distance;
    slopes.row(pair.first) += share / distance * difference;
    slopes.row(pair.second) -= share / distance * difference;
  }
  return share * total.value();
}

/// Over all `pairs` of rows whose identities differ. Each task takes some rows against all, so none shares a write.
inline double mean_impostor_distance(const RowMatrix<double>& points, std::span<const int> identities, double pairs,
                                     RowMatrix<double>& slopes, ThreadTeam& team) {
  constexpr Index kRows = 96;
  constexpr Index kColumns = 256;
  constexpr double kRounding = 1e-13;  // of the expanded square
  const Index count = points.rows();
  const Eigen::VectorXd squares = points.rowwise().squaredNorm();
  Eigen::VectorXd row_totals = Eigen::VectorXd::Zero(count);
  team.for_each(divide_up(count, kRows), [&](Index task, int) {
    const Index top = task * kRows;
    const auto block = points.middleRows(top, std::min(kRows, count - top));
    for (Index left = 0; left < count; left += kColumns) {
      const auto others = points.middleRows(left, std::min(kColumns, count - left));
      RowMatrix<double> pulls = product(block, others.transpose());
      for (Index i = 0; i < pulls.rows(); ++i) {
        for (Index j = 0; j < pulls.cols(); ++j) {
          const double size = squares[top + i] + squares[left + j];
          const double square = size - 2 * pulls(i, j);
          const bool counts = identities[top + i] != identities[left + j] && square > kRounding * size;
          const double distance = counts ? std::sqrt(square) : 0;
          row_totals[top + i] += distance;
          pulls(i, j) = counts ? -1 / (pairs * distance) : 0;
        }
        slopes.row(top + i) -= pulls.row(i).sum() * points.row(top + i);
      }
      multiply(pulls, others, slopes.middleRows(top, block.rows()), Into::add);
    }
  });
  return row_totals.sum() / (2 * pairs);
}

}  // namespace pairrank::detail
