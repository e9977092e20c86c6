#pragma once

#include <optional>
#include <utility>

#include <pairrank/learn/crowding.hpp>
#include <pairrank/learn/model.hpp>
#include <pairrank/pairs/detail/listed_rows.hpp>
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

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const std::optional<Crowding<Scalar>>& crowding() const { return crowding_; }
  /// How the rows that `embed` gives are to be compared.
  [[nodiscard]] Comparison comparison() const { return comparison_; }

  template <RealMatrix Matrix>
  [[nodiscard]] RowMatrix<Scalar> embed(const Matrix& rows) const {
    RowMatrix<Scalar> outputs = model_outputs(rows, model_);
    if (crowding_) return crowding_->correct(std::move(outputs));
    return outputs;
  }

  /// One pair's score, with the bits that it has in `pair_roc`.
  [[nodiscard]] Scalar operator()(const RealMatrix auto& a, const RealMatrix auto& b) const {
    return detail::score_two_rows("EmbeddingSimilarity", embed(detail::two_rows("EmbeddingSimilarity", a, b)),
                                  {comparison_});
  }

 private:
  Model model_;
  Comparison comparison_;
  std::optional<Crowding<Scalar>> crowding_;
};

}  // namespace pairrank
