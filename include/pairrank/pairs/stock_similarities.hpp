#pragma once

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/listed_rows.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank {
namespace detail {

template <Comparison Kind>
struct StockSimilarity {
  [[nodiscard]] static constexpr Comparison comparison() { return Kind; }

  /// One pair's score, with the bits that it has in `pair_roc`. For many pairs, `pair_scores` is far faster.
  template <RealMatrix A, RealMatrix B>
  [[nodiscard]] typename A::Scalar operator()(const A& a, const B& b) const {
    return score_two_rows("similarity", two_rows("similarity", a, b), {Kind});
  }
};

}  // namespace detail

/// The cosine of the angle between two rows, in [-1, 1]. A zero row is refused.
struct Cosine : detail::StockSimilarity<Comparison::cosine> {};

/// The dot product.
struct Dot : detail::StockSimilarity<Comparison::dot> {};

/// Minus the squared Euclidean distance, so that a distance d is the threshold -d * d.
struct Euclidean : detail::StockSimilarity<Comparison::euclidean> {};

}  // namespace pairrank
