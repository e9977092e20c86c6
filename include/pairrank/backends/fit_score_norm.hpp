#pragma once
// Z-, T- and adaptive S-norm. The model that results holds its cohort.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include <pairrank/backends/detail/projections.hpp>
#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/learn/corrections.hpp>
#include <pairrank/learn/detail/embedding/prototypes.hpp>
#include <pairrank/learn/detail/embedding/start_embedding.hpp>
#include <pairrank/learn/detail/unit_rows.hpp>
#include <pairrank/learn/embedding.hpp>
#include <pairrank/learn/fit.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>

namespace pairrank {

struct ScoreNormOptions {
  ScoreNorm kind = ScoreNorm::s;
  Index top = 300;         ///< How many of a row's highest cohort scores count; all of them, in a smaller cohort.
  std::uint64_t seed = 0;  ///< Of a cohort that is drawn.
};

namespace detail {

/// The cosine of the outputs of a similarity's model, which is where its cohort lies.
template <DifferentiableModel Model>
EmbeddingSimilarity<Model> outputs_of(const EmbeddingSimilarity<Model>& similarity) {
  if ((similarity.comparison() != Comparison::cosine && !similarity.plda()) || similarity.cohort_norm())
    reject("fit_score_norm", "the similarity is not a plain cosine of embeddings, nor PLDA",
           cure("pass one without a correction"));
  return EmbeddingSimilarity<Model>(similarity.model()).with_lengths(similarity.lengths());
}

/// The unit rows of a cohort that the user gave.
template <class S, class Scalar = typename S::Scalar>
RowMatrix<Scalar> embedded_cohort(const RealMatrix auto& cohort, const S& similarity) {
  RowMatrix<Scalar> units = outputs_of(similarity).embed(cohort);
  [[maybe_unused]] const PackedRows<Scalar> can_be_scored("fit_score_norm", "cohort", units, Comparison::cosine);
  scale_to_unit_rows(units);
  return units;
}

/// Unit rows of nobody, drawn from a mixture of normal laws: coarse clusters of the identities, with one covariance. A
/// full covariance of few people would tell who they were, so it is alike in all but its leading directions.
template <class S, class Scalar = typename S::Scalar>
RowMatrix<Scalar> drawn_cohort(const RowsRef<typename S::Scalar>& rows, const RowsByClass& identities,
                               const S& similarity, std::uint64_t seed) {
  constexpr Index kPeopleEach = 50;
  constexpr Index kPeopleForADirection = 20;
  constexpr Index kMostDirections = 128;
  constexpr Index kMostNumbers = Index(1) << 19;  // in the cohort, since every row that is scored meets each of them
  const IdentityDirections<Scalar> people(rows, identities, outputs_of(similarity));
  Clusters<Scalar> clusters = coarse_clusters(people, kPeopleEach, seed);
  const Index count = people.means.rows();
  const Index width = people.means.cols();
  // The mean of a cluster is shorter than its centre.
  std::vector<double> lengths(clusters.centres.rows());
  std::vector<double> members(lengths.size());
  for (Index person = 0; person < count; ++person) {
    lengths[clusters.of_row[person]] += people.means.row(person).dot(clusters.centres.row(clusters.of_row[person]));
    ++members[clusters.of_row[person]];
  }
  for (Index k = 0; k < std::ssize(lengths); ++k)
    clusters.centres.row(k) *= Scalar(lengths[k] / std::max(members[k], 1.0));
  const RowMatrix<Scalar> residuals = people.means - take_rows(clusters.centres, clusters.of_row);
  check_varied("fit_score_norm", residuals, "the identities");

  const Index rank = std::clamp<Index>(count / kPeopleForADirection, 1, std::min(width, kMostDirections));
  RowMatrix<Scalar> axes = leading_directions(residuals, rank, seed);
  const RowMatrix<Scalar> along = product(axes, residuals.transpose());
  const double elsewhere = std::max<double>(residuals.squaredNorm() - along.squaredNorm(), 0) / double(count);
  const double floor = rank < width ? elsewhere / double(width - rank) : 0;  // the variance in each other direction
  for (Index k = 0; k < rank; ++k)
    axes.row(k) *= Scalar(std::sqrt(std::max(double(along.row(k).squaredNorm()) / double(count) - floor, 0.0)));

  RandomStream random(seed, 1);
  RowMatrix<Scalar> noise(std::clamp<Index>(kMostNumbers / width, 1024, 4096), rank);
  for (Index i = 0; i < noise.size(); ++i) noise.data()[i] = Scalar(random.normal());
  RowMatrix<Scalar> cohort = product(noise, axes);
  for (Index row = 0; row < cohort.rows(); ++row) {
    cohort.row(row) += clusters.centres.row(clusters.of_row[random.below(count)]);
    for (Index k = 0; k < width && floor > 0; ++k) cohort(row, k) += Scalar(std::sqrt(floor) * random.normal());
  }
  scale_to_unit_rows(cohort);
  return cohort;
}

template <DifferentiableModel Model>
EmbeddingSimilarity<Model> normalised(const EmbeddingSimilarity<Model>& similarity,
                                      RowMatrix<typename Model::Scalar> cohort, ScoreNorm kind, Index top,
                                      bool of_people) {
  using Result = EmbeddingSimilarity<Model>;
  const Index counted = std::min(top, cohort.rows());
  const CohortNorm norm(std::move(cohort), kind, counted, of_people);
  const auto& plda = similarity.plda();
  return (plda ? Result(similarity.model(), *plda, norm) : Result(similarity.model(), norm))
      .with_lengths(similarity.lengths());
}

}  // namespace detail

/// `similarity`, normalised against the rows of `cohort`, which are of other people than those who will be compared.
/// The model stores their embeddings. A cohort of under about a hundred people, or from another domain, does harm.
/// @throws std::invalid_argument for under two rows, or a similarity that is neither a plain cosine nor PLDA.
template <RealMatrix Matrix, DifferentiableModel Model>
[[nodiscard]] Fit<EmbeddingSimilarity<Model>> fit_score_norm(const Matrix& cohort,
                                                             const EmbeddingSimilarity<Model>& similarity,
                                                             const ScoreNormOptions& options = {}) {
  return {.model = detail::normalised(similarity, detail::embedded_cohort(cohort, similarity), options.kind,
                                      options.top, true)};
}

/// The same with a cohort of nobody: up to 4,096 rows that are drawn from a coarse model of where these people lie.
template <RealMatrix Matrix, LabelRange Identities, DifferentiableModel Model>
[[nodiscard]] Fit<EmbeddingSimilarity<Model>> fit_score_norm(const Matrix& rows, const Identities& identities,
                                                             const EmbeddingSimilarity<Model>& similarity,
                                                             const ScoreNormOptions& options = {}) {
  using Scalar = typename Model::Scalar;
  detail::check_length("fit_score_norm", "identities", Index(std::size(identities)), "rows", rows.rows());
  const RowsRef<Scalar> data(rows.matrix().template cast<Scalar>());
  detail::check_training_rows<Scalar>("fit_score_norm", "rows", data, 2);
  auto cohort = detail::drawn_cohort(data, detail::RowsByClass::of(identities), similarity, options.seed);
  return {.model = detail::normalised(similarity, std::move(cohort), options.kind, options.top, false)};
}

}  // namespace pairrank
