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
  CohortNorm(RowMatrix<Scalar> cohort, ScoreNorm kind, Index top, bool of_people = true)
      : cohort_(std::move(cohort)), kind_(kind), top_(top), of_people_(of_people) {
    detail::check_training_rows<Scalar>("CohortNorm", "cohort", cohort_, 2);
    if (top < 2 || top > cohort_.rows())
      reject("CohortNorm", option("top"), " is ", top, cure("pass 2 to ", cohort_.rows()));
  }

  [[nodiscard]] const RowMatrix<Scalar>& cohort() const { return cohort_; }
  [[nodiscard]] ScoreNorm kind() const { return kind_; }
  [[nodiscard]] Index top() const { return top_; }
  /// Whether the rows are real people's, and not drawn from a coarse model of them.
  [[nodiscard]] bool of_people() const { return of_people_; }

  /// The scale and the offset that each embedding gives to its cosines.
  [[nodiscard]] RowTerms row_terms(const RowsRef<Scalar>& embeddings) const {
    detail::check_model_width("CohortNorm", embeddings.cols(), cohort_.cols());
    RowMatrix<Scalar> units = embeddings;
    detail::scale_to_unit_rows(units);
    return terms_against(units, cohort_);
  }

  /// The same for any score that is a dot product. `others` has a row for each of the cohort's.
  [[nodiscard]] RowTerms terms_against(const RowMatrix<Scalar>& points, const RowMatrix<Scalar>& others) const {
    Eigen::VectorXd scales(points.rows());
    Eigen::VectorXd offsets(points.rows());
    detail::for_each_row_of_cosines(points, others, [&](Index row, std::span<Scalar> cosines) {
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
  bool of_people_;
};

namespace detail {

/// Each unit row's mean cosine with its two nearest prototypes.
template <Real Scalar>
Eigen::VectorXd nearness_to(const RowMatrix<Scalar>& units, const RowMatrix<Scalar>& prototypes) {
  Eigen::VectorXd nearness(units.rows());
  for_each_row_of_cosines(units, prototypes, [&](Index row, std::span<Scalar> cosines) {
    Eigen::Map<Eigen::VectorX<Scalar>> all(cosines.data(), prototypes.rows());
    Index nearest = 0;
    const double best = all.maxCoeff(&nearest);
    all[nearest] = -1;
    nearness[row] = (best + double(all.maxCoeff())) / 2;
  });
  return nearness;
}

}  // namespace detail

/// Lowers the scores of embeddings that lie where identities are crowded, which is where false accepts come from.
/// A unit embedding is multiplied by 1 - strength * (nearness - typical), at least 1/16, where its nearness is its
/// mean cosine with the two nearest prototypes.
template <Real Scalar>
class Crowding {
 public:
  /// `prototypes` has two unit rows or more. @throws std::invalid_argument for fewer, or a number that is not finite.
  Crowding(RowMatrix<Scalar> prototypes, double typical, double strength, bool of_people = true)
      : prototypes_(std::move(prototypes)), typical_(typical), strength_(strength), of_people_(of_people) {
    detail::check_training_rows<Scalar>("Crowding", "prototypes", prototypes_, 2);
    detail::check_zero_or_more("Crowding", "strength", strength);
    if (!std::isfinite(typical)) reject("Crowding", option("typical"), " is ", typical, cure("pass a cosine"));
  }

  [[nodiscard]] const RowMatrix<Scalar>& prototypes() const { return prototypes_; }
  [[nodiscard]] double typical() const { return typical_; }
  [[nodiscard]] double strength() const { return strength_; }
  /// Whether a prototype is the mean of so few people that it can tell who they are.
  [[nodiscard]] bool of_people() const { return of_people_; }

  /// Gives each row its corrected length. The result is compared by dot product.
  [[nodiscard]] RowMatrix<Scalar> correct(RowMatrix<Scalar> embeddings) const {
    detail::check_model_width("Crowding", embeddings.cols(), prototypes_.cols());
    detail::scale_to_unit_rows(embeddings);
    const Eigen::VectorXd nearness = detail::nearness_to(embeddings, prototypes_);
    constexpr double kShortest = 1.0 / 16;  // a length of 0 or less would lose the row's direction
    for (Index row = 0; row < embeddings.rows(); ++row) {
      const double length = std::fma(strength_, typical_ - nearness[row], 1.0);
      embeddings.row(row) *= Scalar(std::max(kShortest, length));
    }
    return embeddings;
  }

 private:
  RowMatrix<Scalar> prototypes_;
  double typical_;
  double strength_;
  bool of_people_;
};

}  // namespace pairrank
