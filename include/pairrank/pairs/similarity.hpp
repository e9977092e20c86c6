#pragma once
// The three ways to be a similarity. For all of them: higher means more alike, equal inputs give equal outputs, no
// output is NaN, and concurrent calls are safe.

#include <concepts>
#include <type_traits>

#include <pairrank/core/sample.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/callables.hpp>
#include <pairrank/pairs/number_rows.hpp>

namespace pairrank {

/// How the engine's own kernels compare two rows.
enum class Comparison {
  cosine,     ///< The dot product of the rows scaled to unit length, clamped to [-1, 1].
  dot,        ///< The dot product.
  euclidean,  ///< Minus the squared distance, summed from differences.
};

/// A scale and an offset for each row, which turn the comparison c of a probe e and a gallery item t into the score
/// (probe_scales[e] + gallery_scales[t]) c + probe_offsets[e] + gallery_offsets[t]. That form covers PLDA and the
/// normalisations against a cohort. Four empty vectors mean no terms. The first row of a listed pair is its probe.
/// Among all the pairs of one set, a hash of the two rows' values picks the probe, so that their order changes nothing.
struct RowTerms {
  Eigen::VectorXd probe_scales{};  ///< Scales are at least 0.
  Eigen::VectorXd probe_offsets{};
  Eigen::VectorXd gallery_scales{};
  Eigen::VectorXd gallery_offsets{};
};

/// A similarity that runs on the engine's kernels, at the speed of a matrix product. It may also have
/// - `embed(RowsRef<Scalar>)`, giving a `float` or `double` matrix with a row for each row, which is then what is
///   compared. It is called once on all the rows, and a row's embedding must not depend on the others;
/// - `negative_coordinates()`: how many of the last coordinates count negatively under `Comparison::dot`;
/// - `row_terms(RowsRef<Scalar>)`, giving the `RowTerms` of the compared rows. A row's must not depend on the others.
template <class S>
concept PackedSimilarity = requires(const S& similarity) {
  { similarity.comparison() } -> std::same_as<Comparison>;
};

/// A symmetric similarity that scores a tile at a time: scores(i, j) for row i of `left` and row j of `right`.
/// If it also has `score_pairs(left, right, std::span<const RowPair>, std::span<double>)`, listed pairs go through
/// that.
template <class S, class Scalar>
concept TileSimilarity =
    Real<Scalar> && requires(const S& similarity, const RowsRef<Scalar>& left, const RowsRef<Scalar>& right,
                             Eigen::Ref<RowMatrix<double>> scores) { similarity.score_tile(left, right, scores); };

/// Any callable on two items, inlined into the tile loop. Within one set it gets the lower row first; otherwise the
/// probe first. Model: `[](const auto& a, const auto& b) { return -(a - b).cwiseAbs().sum(); }`.
template <class S, class Item>
concept PairCallable = requires(const S& similarity, const Item& a, const Item& b) {
  { similarity(a, b) } -> std::convertible_to<double>;
};

struct Hamming;

namespace detail {

template <class S, class X>
concept ScoresByBits = NumberRows<X> && std::same_as<S, Hamming>;

template <class S, class X>
concept ScoresByKernel = NumberRows<X> && PackedSimilarity<S>;

template <class S, class X>
concept ScoresByTile = RealMatrix<X> && TileSimilarity<S, typename X::Scalar>;

/// The base of `Matcher`, which holds a similarity of one of those ways.
class ErasedSimilarity;

template <class S, class X>
concept ScoresAtRunTime = NumberRows<X> && std::derived_from<S, ErasedSimilarity>;

template <class S, class X>
concept ScoresWithoutCalls = ScoresByBits<S, X> || ScoresByKernel<S, X> || ScoresByTile<S, X> || ScoresAtRunTime<S, X>;

}  // namespace detail

/// A similarity on the items of the sample `X`. Where a type has more than one of the ways, the first is taken.
template <class S, class X>
concept Similarity =
    Sample<X> && PairCallable<std::conditional_t<detail::ScoresWithoutCalls<S, X>, detail::AnyScore, S>, ItemOf<X>>;

/// Two samples whose items can be compared with each other.
template <class X, class Y>
concept SampleLike = Sample<X> && Sample<Y> && std::same_as<ItemOf<X>, ItemOf<Y>>;

}  // namespace pairrank
