#pragma once

#include <array>
#include <vector>

#include <pairrank/core/ranges.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/pairs/number_rows.hpp>
#include <pairrank/pairs/row_pair.hpp>

namespace pairrank {

/// Minus the number of bits in which two rows differ, so that a distance d is the threshold -d. The rows are any
/// `NumberRows`. An integer brings all its bits, as in the bytes of `numpy.packbits` or in 64-bit words. A `float` or
/// `double` must be the value of one byte, signed or not. Rows of 0 and 1 work too, at an eighth of the speed.
struct Hamming {
  /// One pair's score. For many pairs, `pair_scores` is far faster.
  template <detail::CoordinateRange A, detail::CoordinateRange B>
  [[nodiscard]] float operator()(const A& a, const B& b) const {
    using Code = std::vector<detail::ElementOf<A>>;
    const std::array codes{Code(std::begin(a), std::end(a)), Code(std::begin(b), std::end(b))};
    const RowPair pair{0, 1};
    double score = 0;
    detail::with_scorer("Hamming", codes, *this, [&](const auto& scorer) { scorer.score_listed({&pair, 1}, &score); });
    return float(score);
  }
};

}  // namespace pairrank
