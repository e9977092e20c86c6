#pragma once
// A learned similarity as plain vectors, for a vector index or any other system that knows nothing of the model.

#include <optional>
#include <utility>
#include <variant>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/corrections.hpp>
#include <pairrank/matcher/any_similarity.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank {

/// Which row of a pair is meant: the one that is searched for, or the one that is stored.
enum class PairSide { query, gallery };

struct IndexVectors {
  std::variant<RowMatrix<float>, RowMatrix<double>> vectors;  ///< One for each row, in the model's precision.
  Comparison comparison = Comparison::dot;                    ///< `dot` or `euclidean`, never `cosine`.
  bool two_sided = false;  ///< Whether the vectors of a query differ from those of a gallery row.
};

namespace detail {

template <Real Scalar>
IndexVectors vectors_for_index(RowMatrix<Scalar> points, PairForm form, PairSide side) {
  // What cannot be scored, such as a zero vector under cosine, must not reach an index either.
  [[maybe_unused]] const PackedRows<Scalar> can_be_scored("index_vectors", "embeddings", points, form.comparison);
  if (form.comparison == Comparison::cosine) scale_to_unit_rows(points);
  if (side == PairSide::query) points.rightCols(form.negative_coordinates) *= -1;
  const Comparison comparison = form.comparison == Comparison::euclidean ? Comparison::euclidean : Comparison::dot;
  return {std::move(points), comparison, form.negative_coordinates > 0};
}

/// The score (a_e + a_t) u_e.u_t + b_e + b_t is the product of [a u, u, b, 1] for the query with [u, a u, 1, b] for the
/// gallery row. Where the scales always add up to 1, [u, b, 1] and [u, 1, b] are enough.
template <Real Scalar>
RowMatrix<Scalar> with_terms(const RowMatrix<Scalar>& points, const RowTerms& terms, PairSide side, bool scaled) {
  const bool query = side == PairSide::query;
  const Index width = points.cols();
  RowMatrix<Scalar> vectors = RowMatrix<Scalar>::Ones(points.rows(), (scaled ? 2 * width : width) + 2);
  vectors.leftCols(width) = points;
  if (scaled) {
    const Eigen::VectorX<Scalar> scales = (query ? terms.probe_scales : terms.gallery_scales).cast<Scalar>();
    vectors.middleCols(width, width) = points;
    vectors.middleCols(query ? 0 : width, width) = scales.asDiagonal() * points;
  }
  vectors.col(vectors.cols() - (query ? 2 : 1)) = (query ? terms.probe_offsets : terms.gallery_offsets).cast<Scalar>();
  return vectors;
}

template <Real Scalar>
IndexVectors vectors_of(const RealMatrix auto& rows, const EmbeddingSimilarity<Network<Scalar>>& similarity,
                        PairSide side) {
  RowMatrix<Scalar> points = similarity.embed(rows);
  const RowTerms terms = similarity.row_terms(points);
  IndexVectors index =
      vectors_for_index(std::move(points), {similarity.comparison(), similarity.negative_coordinates()}, side);
  if (!similarity.cohort_norm() && !similarity.plda()) return index;
  const bool scaled = similarity.cohort_norm().has_value();
  return {with_terms(std::get<RowMatrix<Scalar>>(index.vectors), terms, side, scaled), Comparison::dot, true};
}

IndexVectors vectors_of(const RealMatrix auto& rows, const Bilinear& form, PairSide side) {
  return vectors_for_index(form.embed(rows), {form.comparison(), form.negative_coordinates()}, side);
}

}  // namespace detail

/// Vectors such that a pair's score is, up to rounding, the comparison of the query's with the gallery row's.
/// @throws std::invalid_argument for a tree or a forest, which has none; for a row that cannot be scored; or if the
/// model has two sides and no `side` is given, since two vectors of one side give a meaningless score.
template <RealMatrix X>
[[nodiscard]] IndexVectors index_vectors(const X& rows, const AnySimilarity& model, std::optional<PairSide> side = {}) {
  const RowsRef<typename X::Scalar> view(rows.matrix());
  const auto embed = [&]<class S>(const S& similarity) -> IndexVectors {
    if constexpr (PackedSimilarity<S>) {
      return detail::vectors_of(view, similarity, side.value_or(PairSide::gallery));
    } else {
      reject("index_vectors", "a tree or a forest scores whole pairs and has no embedding");
    }
  };
  IndexVectors index = std::visit(embed, model);
  if (index.two_sided && !side)
    reject("index_vectors", "this model gives a query other vectors than a gallery row",
           cure("say with ", option("side"), " which these rows are"));
  return index;
}

}  // namespace pairrank
