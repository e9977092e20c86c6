#pragma once
// PLDA between templates of several rows. A mean of n rows has 1 / n of their noise, and the score should know that.

#include <cmath>
#include <iterator>
#include <span>
#include <utility>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/embedding.hpp>
#include <pairrank/learn/network.hpp>

namespace pairrank {

/// The log-likelihood ratio that all the rows of two templates are of one person. Take `points` of the rows, average
/// them within each template, and pass those means to `templates`; this similarity then scores the rows that it gives.
/// With counts of 1 the scores are the model's, up to rounding. A pair takes a division for each dimension.
template <Real Scalar>
class CountedPlda {
 public:
  /// @throws std::invalid_argument unless `model` has PLDA, with no normalisation or with S-norm.
  explicit CountedPlda(EmbeddingSimilarity<Network<Scalar>> model) : model_(std::move(model)) {
    if (!model_.plda()) reject("CountedPlda", "the model has no PLDA", cure("pass one from fit_plda"));
    if (model_.cohort_norm() && model_.cohort_norm()->kind() != ScoreNorm::s)
      reject("CountedPlda", "the model has Z- or T-norm, which is not symmetric", cure("fit it with S-norm"));
  }

  /// Each row in the directions where the noise has variance 1.
  template <RealMatrix Matrix>
  [[nodiscard]] RowMatrix<double> points(const Matrix& rows) const {
    return without_gains(model_.embed(rows));
  }

  /// `counts` says how many rows each of `means` stands for. @throws std::invalid_argument for a count under 1.
  template <RealMatrix Matrix>
  [[nodiscard]] RowMatrix<double> templates(const Matrix& means, std::span<const Index> counts) const {
    const Index width = between().size();
    detail::check_model_width("CountedPlda", means.cols(), width);
    detail::check_length("CountedPlda", "counts", std::ssize(counts), "means", means.rows());
    RowMatrix<double> rows(means.rows(), width + kExtras);
    rows.leftCols(width) = means.matrix().template cast<double>();
    for (Index row = 0; row < rows.rows(); ++row) {
      detail::check_at_least("CountedPlda", "counts", counts[row], 1);
      rows(row, width + kNoise) = 1 / double(counts[row]);
      rows(row, width + kScale) = 0.5;
      rows(row, width + kOffset) = 0;
    }
    if (model_.cohort_norm()) normalise(rows);
    return rows;
  }

  template <Real T>
  [[nodiscard]] double operator()(const Row<T>& a, const Row<T>& b) const {
    constexpr Index kFactors = 16;  // so many can be multiplied without underflow, which saves their logarithms
    const Index width = between().size();
    detail::check_model_width("CountedPlda", a.size(), width + kExtras);
    double ratio = 0;
    double product = 1;
    for (Index k = 0; k < width; ++k) {
      const double x = a[k];
      const double y = b[k];
      const Form form(between()[k], a[width + kNoise], b[width + kNoise]);
      ratio += form.cross * (x * y) + (form.first * (x * x) + form.second * (y * y));
      product *= form.volume;
      if (k % kFactors == kFactors - 1 || k + 1 == width) ratio -= std::log(std::exchange(product, 1)) / 2;
    }
    return double(a[width + kScale] + b[width + kScale]) * ratio + double(a[width + kOffset] + b[width + kOffset]);
  }

 private:
  /// The columns of a template after its mean.
  static constexpr Index kNoise = 0;
  static constexpr Index kScale = 1;
  static constexpr Index kOffset = 2;
  static constexpr Index kExtras = 3;

  /// In one direction, the score of the means x and y is cross x y + first x^2 + second y^2 - log(volume) / 2.
  struct Form {
    double cross;
    double first;
    double second;
    double volume;

    Form(double between, double first_noise, double second_noise) {
      const double of_first = between + first_noise;
      const double of_second = between + second_noise;
      const double apart = of_first * of_second;
      const double joint = between * (first_noise + second_noise) + first_noise * second_noise;
      const double inverse = 1 / (apart * joint);
      cross = between * apart * inverse;
      first = -between * between / 2 * inverse * of_second;
      second = -between * between / 2 * inverse * of_first;
      volume = joint * joint * inverse;
    }
  };

  [[nodiscard]] const Eigen::VectorXd& between() const { return model_.plda()->between(); }

  [[nodiscard]] RowMatrix<double> without_gains(const RowMatrix<Scalar>& projected) const {
    RowMatrix<double> points(projected.rows(), between().size());
    for (Index k = 0; k < points.cols(); ++k) {
      const double factor = between()[k] > 0 ? std::sqrt(2 + 1 / between()[k]) : 0;
      for (Index row = 0; row < points.rows(); ++row) points(row, k) = factor * double(projected(row, k));
    }
    return points;
  }

  /// Against a single row y, a template's score is a dot product with [y, y^2, 1].
  void normalise(RowMatrix<double>& rows) const {
    const Index width = between().size();
    const RowMatrix<double> cohort = without_gains(model_.plda()->project(model_.cohort_norm()->cohort()));
    RowMatrix<Scalar> powers = RowMatrix<Scalar>::Ones(cohort.rows(), 2 * width + 1);
    RowMatrix<Scalar> factors = RowMatrix<Scalar>::Zero(rows.rows(), powers.cols());
    for (Index k = 0; k < width; ++k) {
      for (Index row = 0; row < cohort.rows(); ++row) {
        powers(row, k) = Scalar(cohort(row, k));
        powers(row, width + k) = Scalar(cohort(row, k) * cohort(row, k));
      }
      for (Index row = 0; row < rows.rows(); ++row) {
        const Form form(between()[k], rows(row, width + kNoise), 1);
        factors(row, k) = Scalar(form.cross * rows(row, k));
        factors(row, width + k) = Scalar(form.second);
        factors(row, 2 * width) += Scalar(form.first * rows(row, k) * rows(row, k) - std::log(form.volume) / 2);
      }
    }
    const RowTerms terms = model_.cohort_norm()->terms_against(factors, powers);
    rows.col(width + kScale) = terms.probe_scales;
    rows.col(width + kOffset) = terms.probe_offsets;
  }

  EmbeddingSimilarity<Network<Scalar>> model_;
};

}  // namespace pairrank
