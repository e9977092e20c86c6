#pragma once
// The built-in scores, written out from their definitions.

#include <algorithm>
#include <cmath>
#include <optional>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank::testing {

/// Any comparison, chosen at run time.
struct Compare {
  Comparison kind;
  [[nodiscard]] Comparison comparison() const { return kind; }
};

/// The cosine of two rows of small integers, from their exact product and lengths. None for any other rows.
template <Real T>
std::optional<T> cosine_of_integers(const T* left, const T* right, Index depth) {
  double product = 0;
  double left_squares = 0;
  double right_squares = 0;
  for (Index k = 0; k < depth; ++k) {
    if (left[k] != std::floor(left[k]) || right[k] != std::floor(right[k])) return std::nullopt;
    product += double(left[k]) * double(right[k]);
    left_squares += double(left[k]) * double(left[k]);
    right_squares += double(right[k]) * double(right[k]);
  }
  if (std::max(left_squares, right_squares) >= 0x1p53) return std::nullopt;
  return T(std::clamp(product / std::sqrt(left_squares * right_squares), -1.0, 1.0));
}

template <Real T>
RowMatrix<double> oracle_scores(const RowMatrix<T>& probes, const RowMatrix<T>& gallery, Comparison comparison) {
  RowMatrix<T> left = probes;
  RowMatrix<T> right = gallery;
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
      if (comparison == Comparison::cosine)
        sum = cosine_of_integers(&probes(i, 0), &gallery(j, 0), left.cols()).value_or(std::clamp<T>(sum, -1, 1));
      scores(i, j) = sum;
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
