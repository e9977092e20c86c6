#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <utility>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/detail/unit_rows.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank {

/// Whose scores against the cohort set the scale of a pair's cosine.
enum class ScoreNorm {
  z,  ///< The probe's. Within one set of rows, the probe is the row with the lower number.
  t,  ///< The gallery row's.
  s,  ///< The mean of those two scores, which is symmetric.
};

/// Measures a cosine c against how the row scores with other people: (c - m) / s, where m and s are the mean and the
/// deviation of its `top` highest cosines with a cohort. So a row that resembles many people needs a higher cosine.
template <Real Scalar>
class CohortNorm {
 public:
  /// `cohort` has two unit rows or more. @throws std::invalid_argument for fewer, or a `top` outside 2 to their number.
  CohortNorm(RowMatrix<Scalar> cohort, ScoreNorm kind, Index top) : cohort_(std::move(cohort)), kind_(kind), top_(top) {
    detail::check_training_rows<Scalar>("CohortNorm", "cohort", cohort_, 2);
    if (top < 2 || top > cohort_.rows())
      reject("CohortNorm", option("top"), " is ", top, cure("pass 2 to ", cohort_.rows()));
  }

  [[nodiscard]] const RowMatrix<Scalar>& cohort() const { return cohort_; }
  [[nodiscard]] ScoreNorm kind() const { return kind_; }
  [[nodiscard]] Index top() const { return top_; }

  /// The scale and the offset that each embedding gives to its cosines.
  [[nodiscard]] RowTerms row_terms(const RowsRef<Scalar>& embeddings) const {
    detail::check_model_width("CohortNorm", embeddings.cols(), cohort_.cols());
    RowMatrix<Scalar> units = embeddings;
    detail::scale_to_unit_rows(units);
    Eigen::VectorXd scales(units.rows());
    Eigen::VectorXd offsets(units.rows());
    detail::for_each_row_of_cosines(units, cohort_, [&](Index row, std::span<Scalar> cosines) {
      const auto [mean, deviation] = moments_of_top(cosines);
      scales[row] = 1 / deviation;
      offsets[row] = -mean / deviation;
    });
    const double probe = kind_ == ScoreNorm::s ? 0.5 : double(kind_ == ScoreNorm::z);
    const double gallery = 1 - probe;
    return {probe * scales, probe * offsets, gallery * scales, gallery * offsets};
  }

 private:
  /// About the rounding of a cosine in float. A cohort of equal rows would otherwise divide by 0.
  static constexpr double kLeastDeviation = 1e-6;

  [[nodiscard]] std::pair<double, double> moments_of_top(std::span<Scalar> cosines) const {
    std::ranges::nth_element(cosines, cosines.begin() + (top_ - 1), std::greater{});
    double sum = 0;
    for (const double cosine : cosines.first(top_)) sum += cosine;
    const double mean = sum / double(top_);
    double squares = 0;
    for (const double cosine : cosines.first(top_)) squares = std::fma(cosine - mean, cosine - mean, squares);
    return {mean, std::max(std::sqrt(squares / double(top_)), kLeastDeviation)};
  }

  RowMatrix<Scalar> cohort_;
  ScoreNorm kind_;
  Index top_;
};

}  // namespace pairrank
