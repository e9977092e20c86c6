#pragma once
// Whether the precision of the rows can tell their scores apart. An exact count of scores that are mostly rounding,
// as the float cosines of rows far from the origin are, says little about the embeddings.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <type_traits>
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

/// Scores the pairs within one set of rows in a wider precision than theirs.
template <Real T>
class PreciseScorer {
 public:
  using Wide = std::conditional_t<std::same_as<T, float>, double, long double>;

  /// `operands` must outlive this.
  PreciseScorer(const KernelOperands<T>& operands, Index rows)
      : operands_(operands), rows_(rows, operands.left.depth()), squares_(rows) {
    for (Index row = 0; row < rows; ++row) {
      std::copy_n(operands.left[row].values, rows_.cols(), rows_.row(row).data());
      squares_[row] = rows_.row(row).squaredNorm();
    }
  }

  Wide operator()(RowPair pair) const {
    const Wide sum = compared(pair);
    if (!operands_.has_terms()) return sum;
    pair = operands_.probe_first(pair);
    const simd::Terms<T> probe = operands_.left.terms().of(pair.first, Role::probe);
    const simd::Terms<T> item = operands_.right.terms().of(pair.second, Role::gallery);
    return sum * probe.scale + sum * item.scale + probe.offset + item.offset;
  }

 private:
  [[nodiscard]] Wide compared(RowPair pair) const {
    const auto left = rows_.row(pair.first);
    const auto right = rows_.row(pair.second);
    const PairForm form = operands_.form;
    if (form.comparison == Comparison::euclidean) return -(left - right).squaredNorm();
    const Index negative = form.negative_coordinates;
    const Index positive = rows_.cols() - negative;
    const Wide product = left.head(positive).dot(right.head(positive)) - left.tail(negative).dot(right.tail(negative));
    if (form.comparison == Comparison::dot) return product;
    return product / std::sqrt(squares_[pair.first] * squares_[pair.second]);
  }

  const KernelOperands<T>& operands_;
  RowMatrix<Wide> rows_;
  std::vector<Wide> squares_;
};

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
  using Wide = typename PreciseScorer<T>::Wide;
  const PreciseScorer<T> precise_score(*scorer.operands(), rows);
  std::vector<std::pair<Wide, double>> precise_and_rounded;
  precise_and_rounded.reserve(pairs.size());
  for (Index i = 0; i < std::ssize(pairs); ++i) precise_and_rounded.emplace_back(precise_score(pairs[i]), scores[i]);

  // A few rows have few pairs, and a deviation needs several.
  constexpr Index kFewestScores = 10;
  const Index highest = std::min(std::max(std::ssize(pairs) / 10, kFewestScores), std::ssize(pairs));
  std::ranges::partial_sort(precise_and_rounded, precise_and_rounded.begin() + highest, std::greater{});
  std::vector<long double> values;
  std::vector<long double> errors;
  for (const auto& [precise, rounded] : std::span(precise_and_rounded).first(highest)) {
    values.push_back(precise);
    errors.push_back(rounded - precise);
  }
  // Where the highest scores tie, the last digits of the precise ones must not pass for rounding.
  const auto own_error = double(16 * std::numeric_limits<Wide>::epsilon() * std::abs(values.front()));
  return ScoreResolution{.rounding = std::max(deviation_of(errors) - own_error, 0.0), .spread = deviation_of(values)};
}

}  // namespace detail

/// Measures the rounding in the scores of all pairs among 24 to 64 rows, taken from all over `embeddings`. There is
/// no result unless the similarity is, or holds, a `PackedSimilarity`, since the arithmetic of others is their own.
/// @throws std::invalid_argument for fewer than two rows, or if one of those taken cannot be scored.
template <NumberRows X, Similarity<X> S>
  requires Similarity<S, RowMatrix<detail::CoordinateOf<X>>>
[[nodiscard]] std::optional<ScoreResolution> score_resolution(const X& embeddings, const S& similarity) {
  constexpr Index kFewestRows = 24, kMostRows = 64;
  const detail::InputRows<detail::CoordinateOf<X>> input("score_resolution", "embeddings", embeddings);
  const Index rows = input.rows.rows();
  if (rows < 2)
    reject("score_resolution", option("embeddings"), " has no pair of rows", cure("pass at least two rows"));
  // A quarter of the rows has a sixteenth of the pairs, so the check costs little beside a count of them all.
  const Index taken = std::min(rows, std::clamp(rows / 4, kFewestRows, kMostRows));
  RowMatrix<detail::CoordinateOf<X>> sample(taken, input.rows.cols());
  RandomStream random(0);
  for (Index i = 0; i < sample.rows(); ++i) {
    const detail::Span stretch{i * rows / sample.rows(), (i + 1) * rows / sample.rows()};
    sample.row(i) = input.rows.row(stretch.begin + random.below(stretch.size()));
  }
  return detail::with_scorer("score_resolution", sample, similarity,
                             [&](const auto& scorer) { return detail::resolution_of(scorer, sample.rows()); });
}

}  // namespace pairrank
