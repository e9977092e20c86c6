#pragma once
// The kernels' scores of listed pairs, with the bits that they have in a tile.

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string_view>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>

namespace pairrank::detail {

template <Real T>
bool is_whole_pair(const KernelOperands<T>& operands, RowPair pair) {
  return operands.left.whole_norm(pair.first) > 0 && operands.right.whole_norm(pair.second) > 0;
}

/// The product of two whole rows, which is exact in any order.
template <Real T>
double product_in_doubles(const KernelOperands<T>& operands, RowPair pair) {
  const T* left = operands.left[pair.first].values;
  const T* right = operands.right[pair.second].values;
  double product = 0;
  for (Index k = 0; k < operands.left.depth(); ++k) product += double(left[k]) * double(right[k]);
  return product;
}

/// A pair's score from the sum that its chain ended with.
template <Real T>
T finish_listed(const KernelOperands<T>& operands, RowPair pair, T sum) {
  T score = simd::portable::finish(sum, operands.form.chain());
  if (is_whole_pair(operands, pair)) {
    const double product = operands.whole_sums_fit() ? double(sum) : product_in_doubles(operands, pair);
    score = simd::portable::whole_cosine<T>(product, operands.left.whole_norm(pair.first),
                                            operands.right.whole_norm(pair.second));
  }
  if (!std::isfinite(score)) refuse_overwritten();
  if (!operands.has_terms()) return score;
  pair = operands.probe_first(pair);
  return simd::portable::with_terms(score, operands.left.terms().of(pair.first, Role::probe),
                                    operands.right.terms().of(pair.second, Role::gallery));
}

template <Real T>
void score_listed_rows(const KernelOperands<T>& operands, std::span<const RowPair> pairs, double* scores) {
  constexpr Index kPairs = simd::ListedJob<T>::kPairs;
  const simd::Kernels<T>& kernels = simd::kernels<T>();
  const Index depth = operands.left.depth();
  const Index negative_from = depth - operands.form.negative_coordinates;
  simd::ListedJob<T> job{.euclidean = operands.form.comparison == Comparison::euclidean};
  for (Index first = 0; first < std::ssize(pairs); first += kPairs) {
    job.pairs = std::min(kPairs, std::ssize(pairs) - first);
    for (Index lane = 0; lane < kPairs; ++lane) {
      const RowPair pair = pairs[first + std::min(lane, job.pairs - 1)];
      job.left[lane] = operands.left[pair.first];
      job.right[lane] = operands.right[pair.second];
      if (is_whole_pair(operands, pair)) job.left[lane].scale = job.right[lane].scale = 1;
    }
    std::array<T, kPairs> sums{};
    kernels.extend_listed(job, {0, negative_from}, sums.data());
    if (negative_from < depth) {
      for (simd::ScaledRow<T>& row : job.right) row.scale = -row.scale;
      kernels.extend_listed(job, {negative_from, depth}, sums.data());
    }
    for (Index lane = 0; lane < job.pairs; ++lane)
      scores[first + lane] = finish_listed(operands, pairs[first + lane], sums[lane]);
  }
}
PAIRRANK_COMPILED_ONCE(score_listed_rows);

/// Two vectors as the rows of a matrix.
template <RealMatrix A>
RowMatrix<typename A::Scalar> two_rows(std::string_view function, const A& a, const RealMatrix auto& b) {
  if (a.size() != b.size())
    reject(function, "the vectors have ", a.size(), " and ", b.size(), " coordinates", cure("pass two of one length"));
  RowMatrix<typename A::Scalar> rows(2, a.size());
  rows.row(0) = a.reshaped();
  rows.row(1) = b.reshaped();
  return rows;
}

/// The score that the engine gives the two rows of `rows`.
template <Real T>
T score_two_rows(std::string_view function, const RowMatrix<T>& rows, PairForm form) {
  const PackedRows<T> packed(function, "the pair", rows, form.comparison);
  const RowPair pair{0, 1};
  double score = 0;
  score_listed_rows<T>({packed, packed, form}, {&pair, 1}, &score);
  return T(score);
}

}  // namespace pairrank::detail
