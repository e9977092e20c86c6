#pragma once
// The built-in scores, written out from their definitions.

#include <algorithm>
#include <cmath>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank::testing {

/// Any comparison, chosen at run time.
struct Compare {
  Comparison kind;
  [[nodiscard]] Comparison comparison() const { return kind; }
};

template <Real T>
RowMatrix<double> oracle_scores(RowMatrix<T> left, RowMatrix<T> right, Comparison comparison) {
  if (comparison == Comparison::cosine)
    for (RowMatrix<T>* rows : {&left, &right})
      for (auto row : rows->rowwise()) row *= T(1 / row.template cast<double>().norm());
  RowMatrix<double> scores(left.rows(), right.rows());
  for (Index i = 0; i < left.rows(); ++i) {
    for (Index j = 0; j < right.rows(); ++j) {
      T sum = 0;
      for (Index k = 0; k < left.cols(); ++k) {
        const T gap = left(i, k) - right(j, k);
        sum = comparison == Comparison::euclidean ? std::fma(-gap, gap, sum) : std::fma(left(i, k), right(j, k), sum);
      }
      scores(i, j) = comparison == Comparison::cosine ? std::clamp<T>(sum, -1, 1) : sum;
    }
  }
  return scores;
}

/// Multiples of 1/256, whose squares add up exactly in any order: the oracle's lengths are then the engine's.
template <Real T>
RowMatrix<T> on_fine_grid(const RowMatrix<T>& rows) {
  return rows.unaryExpr([](T value) { return std::floor(value * 128) / 128 + T(1) / 256; });
}

}  // namespace pairrank::testing
