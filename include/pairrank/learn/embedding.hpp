#pragma once

#include <array>
#include <optional>
#include <utility>

#include <pairrank/learn/corrections.hpp>
#include <pairrank/learn/model.hpp>
#include <pairrank/learn/plda.hpp>
#include <pairrank/pairs/detail/listed_rows.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank {

/// The similarity that compares the outputs of a model. It runs on the pair engine's kernels, in the model's precision.
template <DifferentiableModel Model>
class EmbeddingSimilarity {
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

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const std::optional<Crowding<Scalar>>& crowding() const { return crowding_; }
  [[nodiscard]] const std::optional<CohortNorm<Scalar>>& cohort_norm() const { return cohort_norm_; }
  [[nodiscard]] const std::optional<Plda<Scalar>>& plda() const { return plda_; }
  /// How the rows that `embed` gives are to be compared. With a cohort or PLDA, `row_terms` completes the score.
  [[nodiscard]] Comparison comparison() const { return comparison_; }

  template <RealMatrix Matrix>
  [[nodiscard]] RowMatrix<Scalar> embed(const Matrix& rows) const {
    RowMatrix<Scalar> outputs = model_outputs(rows, model_);
    if (crowding_) return crowding_->correct(std::move(outputs));
    if (plda_) return plda_->project(std::move(outputs));
    return outputs;
  }

  /// For the rows that `embed` gave. Empty without a cohort or PLDA.
  [[nodiscard]] RowTerms row_terms(const RowsRef<Scalar>& embedded) const {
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
};

}  // namespace pairrank
