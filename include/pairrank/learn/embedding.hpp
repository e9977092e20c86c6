#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include <pairrank/core/types.hpp>
#include <pairrank/learn/corrections.hpp>
#include <pairrank/learn/model.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/learn/plda.hpp>
#include <pairrank/pairs/detail/listed_rows.hpp>
#include <pairrank/pairs/row_lengths.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank {

/// The similarity that compares the outputs of a model. It runs on the pair engine's kernels, in the model's precision.
template <DifferentiableModel Model>
class EmbeddingSimilarity : public detail::LengthGuard<EmbeddingSimilarity<Model>> {
 public:
  using Scalar = typename Model::Scalar;

  explicit EmbeddingSimilarity(Model model, Comparison comparison = Comparison::cosine)
      : model_(std::move(model)), comparison_(comparison) {}
  /// Cosine, corrected for crowding.
  EmbeddingSimilarity(Model model, Crowding<Scalar> crowding)
      : model_(std::move(model)), comparison_(Comparison::dot), crowding_(std::move(crowding)) {}
  /// Cosine, normalised against a cohort.
  EmbeddingSimilarity(Model model, CohortNorm<Scalar> cohort_norm)
      : model_(std::move(model)), comparison_(Comparison::cosine), cohort_norm_(std::move(cohort_norm)) {}
  /// The log-likelihood ratio of the outputs under PLDA.
  EmbeddingSimilarity(Model model, Plda<Scalar> plda)
      : model_(std::move(model)), comparison_(Comparison::dot), plda_(std::move(plda)) {}

  /// That ratio, normalised against a cohort of the model's outputs.
  EmbeddingSimilarity(Model model, Plda<Scalar> plda, CohortNorm<Scalar> cohort_norm)
      : EmbeddingSimilarity(std::move(model), std::move(plda)) {
    plda_cohort_ = plda_->with_offsets(plda_->project(cohort_norm.cohort()));
    plda_cohort_.rightCols(1) *= -1;
    cohort_norm_ = std::move(cohort_norm);
  }

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const std::optional<Crowding<Scalar>>& crowding() const { return crowding_; }
  [[nodiscard]] const std::optional<CohortNorm<Scalar>>& cohort_norm() const { return cohort_norm_; }
  [[nodiscard]] const std::optional<Plda<Scalar>>& plda() const { return plda_; }
  /// How the rows that `embed` gives are to be compared. With a cohort or PLDA, `row_terms` completes the score.
  [[nodiscard]] Comparison comparison() const { return comparison_; }
  [[nodiscard]] Index negative_coordinates() const { return Index(plda_ && cohort_norm_); }

  /// @throws std::invalid_argument for rows of another scale than `lengths()`.
  template <RealMatrix Matrix>
  [[nodiscard]] RowMatrix<Scalar> embed(const Matrix& rows) const {
    const RowsRef<Scalar> data(rows.matrix().template cast<Scalar>());
    RowMatrix<Scalar> outputs = model_outputs(data, model_);
    this->check_scale(data);
    if (crowding_) return crowding_->correct(std::move(outputs));
    if (plda_ && cohort_norm_) return plda_->with_offsets(plda_->project(std::move(outputs)));
    if (plda_) return plda_->project(std::move(outputs));
    return outputs;
  }

  /// For the rows that `embed` gave. Empty without a cohort or PLDA.
  [[nodiscard]] RowTerms row_terms(const RowsRef<Scalar>& embedded) const {
    if (plda_ && cohort_norm_) return cohort_norm_->terms_against(embedded, plda_cohort_);
    if (cohort_norm_) return cohort_norm_->row_terms(embedded);
    if (plda_) return plda_->row_terms(embedded);
    return {};
  }

  /// One pair's score, with the bits that it has in `pair_roc`.
  [[nodiscard]] Scalar operator()(const RealMatrix auto& a, const RealMatrix auto& b) const {
    const auto rows = detail::two_rows("EmbeddingSimilarity", a, b);
    if (!cohort_norm_ && !plda_) return detail::score_two_rows("EmbeddingSimilarity", embed(rows), {comparison_});
    return Scalar(pair_scores(rows, std::array{RowPair{0, 1}}, *this, {.threads = 1})[0]);
  }

 private:
  Model model_;
  Comparison comparison_;
  std::optional<Crowding<Scalar>> crowding_;
  std::optional<CohortNorm<Scalar>> cohort_norm_;
  std::optional<Plda<Scalar>> plda_;
  RowMatrix<Scalar> plda_cohort_;  ///< With both: rows whose dot product with an embedded one is their PLDA score.
};

namespace detail {

/// `similarity`, refusing rows of another scale than `rows` unless its scores are the same at any scale.
template <DifferentiableModel Model, class Scalar = typename Model::Scalar>
EmbeddingSimilarity<Model> guarding_scale(const EmbeddingSimilarity<Model>& similarity,
                                          const RowsRef<typename Model::Scalar>& rows) {
  constexpr Index kRowsTried = 16;
  constexpr auto kShrinking = Scalar(1) / 1024;  // a power of two, which changes no rounding
  const auto directions_at = [&](Scalar scale) {
    const RowMatrix<Scalar> tried = scale * rows.topRows(std::min(kRowsTried, rows.rows()));
    RowMatrix<Scalar> outputs = model_outputs(tried, similarity.model());
    scale_to_unit_rows(outputs);
    return outputs;
  };
  const bool by_direction = similarity.comparison() == Comparison::cosine || similarity.crowding() || similarity.plda();
  if (by_direction && directions_at(1) == directions_at(kShrinking)) return similarity;
  return similarity.with_lengths(lengths_of(rows));
}

}  // namespace detail
}  // namespace pairrank
