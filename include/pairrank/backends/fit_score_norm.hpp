#pragma once
// Z-, T- and adaptive S-norm. The model that results holds its cohort: embeddings of real people.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/learn/corrections.hpp>
#include <pairrank/learn/detail/embedding/prototypes.hpp>
#include <pairrank/learn/detail/unit_rows.hpp>
#include <pairrank/learn/embedding.hpp>
#include <pairrank/learn/fit.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>

namespace pairrank {

struct ScoreNormOptions {
  ScoreNorm kind = ScoreNorm::s;
  Index top = 300;         ///< How many of a row's highest cohort scores count; all of them, in a smaller cohort.
  std::uint64_t seed = 0;  ///< Of the merging of identities that have one row.
};

namespace detail {

/// The unit rows of a cohort that the user gave.
template <class S, class Scalar = typename S::Scalar>
RowMatrix<Scalar> embedded_cohort(const RealMatrix auto& cohort, const S& similarity) {
  RowMatrix<Scalar> units = similarity.embed(cohort);
  [[maybe_unused]] const PackedRows<Scalar> can_be_scored("fit_score_norm", "cohort", units, Comparison::cosine);
  scale_to_unit_rows(units);
  return units;
}

/// A mean direction for each identity that has several rows, and for each small cluster of those that have one.
template <class S, class Scalar = typename S::Scalar>
RowMatrix<Scalar> cohort_of_means(const RowsRef<typename S::Scalar>& rows, const RowsByClass& identities,
                                  const S& similarity, std::uint64_t seed) {
  constexpr Index kMostIdentities = 4096;  // each costs a dot product for every row that is scored
  const auto [units, row_counts] = identity_directions(rows, identities, similarity, kMostIdentities);
  std::vector<Index> averaged;
  std::vector<Index> single;
  for (Index identity = 0; identity < units.rows(); ++identity)
    (row_counts[identity] > 1 ? averaged : single).push_back(identity);
  const RowMatrix<Scalar> merged = cluster_centres(take_rows(units, single), std::ssize(single) / 2, seed);
  RowMatrix<Scalar> cohort(std::ssize(averaged) + merged.rows(), units.cols());
  cohort.topRows(std::ssize(averaged)) = take_rows(units, averaged);
  cohort.bottomRows(merged.rows()) = merged;
  return cohort;
}

template <DifferentiableModel Model>
EmbeddingSimilarity<Model> normalised(const EmbeddingSimilarity<Model>& similarity,
                                      RowMatrix<typename Model::Scalar> cohort, ScoreNorm kind, Index top) {
  if (similarity.comparison() != Comparison::cosine || similarity.cohort_norm())
    reject("fit_score_norm", "the similarity is not a plain cosine of embeddings",
           cure("pass one without crowding or PLDA"));
  const Index counted = std::min(top, cohort.rows());
  return {similarity.model(), CohortNorm(std::move(cohort), kind, counted)};
}

}  // namespace detail

/// `similarity`, normalised against the rows of `cohort`, which are of other people than those who will be compared.
/// A cohort of under about a hundred people, or from another domain, does harm.
/// @throws std::invalid_argument for under two rows, or a similarity that does not compare its embeddings by cosine.
template <RealMatrix Matrix, DifferentiableModel Model>
[[nodiscard]] Fit<EmbeddingSimilarity<Model>> fit_score_norm(const Matrix& cohort,
                                                             const EmbeddingSimilarity<Model>& similarity,
                                                             const ScoreNormOptions& options = {}) {
  return {.model =
              detail::normalised(similarity, detail::embedded_cohort(cohort, similarity), options.kind, options.top)};
}

/// The same with a cohort of means, so that the model holds no single row: one for each identity, from up to 8 of its
/// rows and for up to 4,096 identities. Those with one row are merged with their neighbours.
template <RealMatrix Matrix, LabelRange Identities, DifferentiableModel Model>
[[nodiscard]] Fit<EmbeddingSimilarity<Model>> fit_score_norm(const Matrix& rows, const Identities& identities,
                                                             const EmbeddingSimilarity<Model>& similarity,
                                                             const ScoreNormOptions& options = {}) {
  using Scalar = typename Model::Scalar;
  detail::check_length("fit_score_norm", "identities", Index(std::size(identities)), "rows", rows.rows());
  const RowsRef<Scalar> data(rows.matrix().template cast<Scalar>());
  detail::check_training_rows<Scalar>("fit_score_norm", "rows", data, 2);
  auto cohort = detail::cohort_of_means(data, detail::RowsByClass::of(identities), similarity, options.seed);
  return {.model = detail::normalised(similarity, std::move(cohort), options.kind, options.top)};
}

}  // namespace pairrank
