#pragma once
// Whether the precision of the rows can tell their scores apart. An exact count of scores that are mostly rounding,
// as the float cosines of rows far from the origin are, says little about the embeddings.

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank {

/// Two standard deviations over the highest tenth of a sample of scores, which is where thresholds lie.
struct ScoreResolution {
  double rounding = 0;  ///< Of the errors that rounding adds to the scores.
  double spread = 0;    ///< Of the scores without those errors.

  /// Whether rounding is over a twentieth of the spread, so that it starts to reorder many pairs. The cure is to
  /// subtract the mean row, or to score in `double`.
  [[nodiscard]] bool too_coarse() const { return rounding > spread / 20; }
};

namespace detail {

/// A pair's score in the widest precision at hand.
template <Real T>
long double precise_score(const KernelOperands<T>& operands, RowPair pair) {
  const Index depth = operands.left.depth();
  long double sum = 0;
  long double left_squares = 0;
  long double right_squares = 0;
  for (Index k = 0; k < depth; ++k) {
    const long double left = operands.left[pair.first].values[k];
    const long double right = operands.right[pair.second].values[k];
    const bool negative = k >= depth - operands.form.negative_coordinates;
    if (operands.form.comparison == Comparison::euclidean) {
      sum -= (left - right) * (left - right);
    } else {
      sum += negative ? -left * right : left * right;
    }
    left_squares += left * left;
    right_squares += right * right;
  }
  if (operands.form.comparison == Comparison::cosine) sum /= std::sqrt(left_squares * right_squares);
  if (!operands.has_terms()) return sum;
  const simd::Terms<T> probe = operands.left.terms().of(pair.first, Role::probe);
  const simd::Terms<T> item = operands.right.terms().of(pair.second, Role::gallery);
  return sum * probe.scale + sum * item.scale + probe.offset + item.offset;
}

/// The standard deviation, which is exactly 0 for equal values.
inline double deviation_of(std::span<const long double> values) {
  const auto count = static_cast<long double>(values.size());
  long double sum = 0;
  long double squares = 0;
  for (const long double value : values) {
    const long double gap = value - values.front();
    sum += gap;
    squares += gap * gap;
  }
  return double(std::sqrt(std::max(squares - sum * sum / count, 0.0L) / count));
}

template <Real T>
std::optional<ScoreResolution> resolution_of(const Scorer<T>& scorer, Index rows) {
  if (scorer.operands() == nullptr) return std::nullopt;
  std::vector<RowPair> pairs;
  for (Index second = 1; second < rows; ++second)
    for (Index first = 0; first < second; ++first) pairs.push_back({first, second});
  std::vector<double> scores(pairs.size());
  scorer.score_listed(pairs, scores.data());
  std::vector<std::pair<long double, double>> precise_and_rounded;
  precise_and_rounded.reserve(pairs.size());
  for (Index i = 0; i < std::ssize(pairs); ++i)
    precise_and_rounded.emplace_back(precise_score(*scorer.operands(), pairs[i]), scores[i]);
  std::ranges::sort(precise_and_rounded, std::greater{});

  // A few rows have few pairs, and a deviation needs several.
  constexpr Index kFewestScores = 10;
  const Index highest = std::min(std::max(std::ssize(pairs) / 10, kFewestScores), std::ssize(pairs));
  std::vector<long double> values;
  std::vector<long double> errors;
  for (const auto& [precise, rounded] : std::span(precise_and_rounded).first(highest)) {
    values.push_back(precise);
    errors.push_back(rounded - precise);
  }
  // Where the highest scores tie, the last digits of the precise ones must not pass for rounding.
  const auto own_error = double(16 * std::numeric_limits<long double>::epsilon() * std::abs(values.front()));
  return ScoreResolution{.rounding = std::max(deviation_of(errors) - own_error, 0.0), .spread = deviation_of(values)};
}

}  // namespace detail

/// Measures the rounding in the scores of all pairs among 64 rows, taken from all over `embeddings`. There is no
/// result unless the similarity is, or holds, a `PackedSimilarity`, since the arithmetic of others is their own.
/// @throws std::invalid_argument for fewer than two rows, or if one of those taken cannot be scored.
template <NumberRows X, Similarity<X> S>
  requires Similarity<S, RowMatrix<detail::CoordinateOf<X>>>
[[nodiscard]] std::optional<ScoreResolution> score_resolution(const X& embeddings, const S& similarity) {
  constexpr Index kRows = 64;
  const detail::InputRows<detail::CoordinateOf<X>> input("score_resolution", "embeddings", embeddings);
  const Index rows = input.rows.rows();
  if (rows < 2) detail::reject("score_resolution", "`embeddings` has no pair of rows; pass at least two rows");
  RowMatrix<detail::CoordinateOf<X>> sample(std::min(rows, kRows), input.rows.cols());
  RandomStream random(0);
  for (Index i = 0; i < sample.rows(); ++i) {
    const detail::Span stretch{i * rows / sample.rows(), (i + 1) * rows / sample.rows()};
    sample.row(i) = input.rows.row(stretch.begin + random.below(stretch.size()));
  }
  return detail::with_scorer("score_resolution", sample, similarity,
                             [&](const auto& scorer) { return detail::resolution_of(scorer, sample.rows()); });
}

}  // namespace pairrank
