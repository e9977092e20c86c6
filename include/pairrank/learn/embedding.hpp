#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <type_traits>
#include <utility>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/corrections.hpp>
#include <pairrank/learn/model.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/learn/plda.hpp>
#include <pairrank/pairs/detail/listed_rows.hpp>
#include <pairrank/pairs/product.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank {

/// A model with a bias, or one that compares distances, scores rows of another scale quite wrongly: given unit rows, a
/// centring model accepts nearly every impostor. So it keeps the lengths of its training rows, and refuses others.
struct RowLengths {
  Interval usual{};   ///< Where the geometric mean of many rows' lengths must lie.
  double spread = 0;  ///< The deviation of the logarithm of one row's length. Few rows get more room by it.
};

namespace detail {

/// The moments of the logarithms of the rows' lengths. Rows of zeros are left out.
struct LogLengths {
  double count = 0;
  double mean = 0;
  double deviation = 0;

  template <Real Scalar>
  explicit LogLengths(const RowsRef<Scalar>& rows) {
    double squares = 0;
    for (Index row = 0; row < rows.rows(); ++row) {
      const double value = std::log(simd::kernels<Scalar>().sum_of_squares(rows.row(row).data(), rows.cols())) / 2;
      if (!std::isfinite(value)) continue;
      const double step = value - mean;
      mean += step / ++count;
      squares += step * (value - mean);
    }
    if (count > 0) deviation = std::sqrt(squares / count);
  }
};

template <Real Scalar>
RowLengths lengths_of(const RowsRef<Scalar>& rows) {
  constexpr double kLeastMargin = 0.15;  // in logarithms; a new camera moves the lengths by less
  constexpr double kDeviations = 3;      // so that the rows of any one person pass
  constexpr double kShortestMean = 3;    // a mean of one person's rows is seldom shorter than they are by this factor
  const LogLengths logs(rows);
  const double typical = std::exp(logs.mean);
  const double margin = std::exp(std::max(kLeastMargin, kDeviations * logs.deviation));
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(rows.cols());
  for (Index row = 0; row < rows.rows(); ++row) sum += rows.row(row).template cast<double>();
  // Templates are means of rows, and so are shorter; but no shorter than the mean of all rows.
  const double shortest = std::min(sum.norm() / double(rows.rows()), typical);
  return {{std::max(shortest / margin, typical / std::max(kShortestMean, margin)), typical * margin}, logs.deviation};
}

template <Real Scalar>
void check_lengths(const RowsRef<Scalar>& rows, const RowLengths& lengths) {
  constexpr double kOutlier = 5;      // deviations that one row may stray, and a mean of n by 1 / sqrt(n) of that
  constexpr double kRounding = 1e-3;  // of a length of 1, even in half precision
  const LogLengths logs(rows);
  if (logs.count == 0) return;
  const double room = std::exp(kOutlier * lengths.spread / std::sqrt(logs.count));
  const double typical = std::exp(logs.mean);
  if (typical < lengths.usual.low / room || typical > lengths.usual.high * room)
    reject("embed", "the rows have a length of about ", float(typical), " but the model takes rows of about ",
           float(lengths.usual.low), " to ", float(lengths.usual.high), ", and its scores depend on that scale",
           cure("pass the rows as the training rows were, without scaling them"), cure("fit it on rows like these"));
  constexpr double kFewestToTell = 3;
  if (logs.count >= kFewestToTell && std::hypot(logs.mean, logs.deviation) < kRounding &&
      lengths.spread > 10 * kRounding)
    reject("embed",
           "the rows all have length 1 but the model's training rows did not, and its scores depend on that scale",
           cure("pass the rows without scaling them"), cure("fit it on rows like these"));
}

}  // namespace detail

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

  /// That ratio, normalised against a cohort of the model's outputs.
  EmbeddingSimilarity(Model model, Plda<Scalar> plda, CohortNorm<Scalar> cohort_norm)
      : EmbeddingSimilarity(std::move(model), std::move(plda)) {
    plda_cohort_ = plda_->with_offsets(plda_->project(cohort_norm.cohort()));
    plda_cohort_.rightCols(1) *= -1;
    cohort_norm_ = std::move(cohort_norm);
  }

  /// The same similarity, refusing rows whose lengths are not these; or, with none, taking any.
  [[nodiscard]] EmbeddingSimilarity with_lengths(const std::optional<RowLengths>& lengths) const {
    EmbeddingSimilarity copy = *this;
    copy.lengths_ = lengths;
    return copy;
  }

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const std::optional<Crowding<Scalar>>& crowding() const { return crowding_; }
  [[nodiscard]] const std::optional<CohortNorm<Scalar>>& cohort_norm() const { return cohort_norm_; }
  [[nodiscard]] const std::optional<Plda<Scalar>>& plda() const { return plda_; }
  [[nodiscard]] const std::optional<RowLengths>& lengths() const { return lengths_; }
  /// How the rows that `embed` gives are to be compared. With a cohort or PLDA, `row_terms` completes the score.
  [[nodiscard]] Comparison comparison() const { return comparison_; }
  [[nodiscard]] Index negative_coordinates() const { return Index(plda_ && cohort_norm_); }

  /// @throws std::invalid_argument for rows of another scale than `lengths()`.
  template <RealMatrix Matrix>
  [[nodiscard]] RowMatrix<Scalar> embed(const Matrix& rows) const {
    const RowsRef<Scalar> data(rows.matrix().template cast<Scalar>());
    RowMatrix<Scalar> outputs = model_outputs(data, model_);
    if (lengths_) detail::check_lengths(data, *lengths_);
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
  std::optional<RowLengths> lengths_;
};

namespace detail {

/// `similarity`, refusing rows of another scale than `rows` unless its scores are the same at any scale.
template <Real Scalar>
EmbeddingSimilarity<Network<Scalar>> guarding_scale(const EmbeddingSimilarity<Network<Scalar>>& similarity,
                                                    const std::type_identity_t<RowsRef<Scalar>>& rows) {
  bool takes_any = similarity.comparison() == Comparison::cosine || similarity.crowding() || similarity.plda();
  for (Index layer = 0; layer < similarity.model().layers(); ++layer)
    for (const Scalar bias : similarity.model().biases(layer)) takes_any = takes_any && bias == 0;
  return takes_any ? similarity : similarity.with_lengths(lengths_of(rows));
}

}  // namespace detail
}  // namespace pairrank
