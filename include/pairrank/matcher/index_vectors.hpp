#pragma once
// A learned similarity as plain vectors, for a vector index or any other system that knows nothing of the model.

#include <utility>
#include <variant>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/crowding.hpp>
#include <pairrank/matcher/any_similarity.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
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

}  // namespace detail

/// Vectors such that a pair's score is, up to rounding, the comparison of the query's with the gallery row's.
/// @throws std::invalid_argument for a tree or a forest, which has none, or for a row that cannot be scored.
template <RealMatrix X>
[[nodiscard]] IndexVectors index_vectors(const X& rows, const AnySimilarity& model, PairSide side = PairSide::gallery) {
  const RowsRef<typename X::Scalar> view(rows.matrix());
  const auto embed = [&]<class S>(const S& similarity) -> IndexVectors {
    if constexpr (PackedSimilarity<S>) {
      auto points = similarity.embed(view);
      const detail::PairForm form = detail::form_of("index_vectors", similarity, points.cols());
      return detail::vectors_for_index(std::move(points), form, side);
    } else {
      detail::reject("index_vectors", "a tree or a forest scores whole pairs and has no embedding");
    }
  };
  return std::visit(embed, model);
}

}  // namespace pairrank
