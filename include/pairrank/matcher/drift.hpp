#pragma once
// Whether a model's threshold can hold on some new rows, told without their labels. Nearly all random pairs are
// impostors, so a tenth of them should reach the score that a tenth of the held-out impostors did. Among few people
// many random pairs are genuine and the share is noisy, so the check first estimates how few they are.

#include <algorithm>
#include <cmath>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/learn/standardise.hpp>
#include <pairrank/matcher/any_similarity.hpp>
#include <pairrank/pairs/scores.hpp>

namespace pairrank {

struct Drift {
  bool detected = false;
  double share = 0;         ///< Of the random pairs that reach the reference's `decile`.
  Interval expected{0, 1};  ///< Where that share may lie if the rows are like the training rows.
};

namespace detail {

/// The shares of the impostor pairs that reach a reference's `decile`, and its `mate_score`.
inline constexpr double kDriftShare = 0.1;
inline constexpr double kMateShare = 0.01;
/// All the pairs of so many rows fix that share to about 0.005.
inline constexpr Index kDriftRows = 512;

inline std::vector<RowPair> every_pair(Index rows) {
  std::vector<RowPair> pairs;
  for (Index first = 0; first < rows; ++first)
    for (Index second = first + 1; second < rows; ++second) pairs.push_back({first, second});
  return pairs;
}

/// The variance of the share among `people`, as for any U-statistic of pairs.
inline double drift_variance(double person_variance, double people) {
  return 4 * person_variance / people + 2 * kDriftShare * (1 - kDriftShare) / (people * people);
}

inline double share_from(double least, const Eigen::VectorXd& scores) {
  const auto reaches = [&](double score) { return score >= least; };
  return double(std::count_if(scores.data(), scores.data() + scores.size(), reaches)) / double(scores.size());
}

struct RowSpread {
  Eigen::VectorXd mean;
  double squared_length = 0;    ///< The mean for one row.
  double squared_distance = 0;  ///< The mean between two.
  double distance_error = 0;    ///< Its standard error.

  template <Real Scalar>
  explicit RowSpread(const RowsRef<Scalar>& rows) : mean(column_means(rows, std::vector(rows.rows(), 1.0))) {
    const auto count = double(rows.rows());
    double squares = 0;
    for (Index row = 0; row < rows.rows(); ++row) {
      double distance = 0;
      for (Index k = 0; k < rows.cols(); ++k) {
        squared_length += std::pow(double(rows(row, k)), 2) / count;
        distance += 2 * std::pow(rows(row, k) - mean[k], 2) * count / (count - 1);
      }
      squared_distance += distance / count;
      squares += distance * distance / count;
    }
    distance_error = std::sqrt(std::max(squares - squared_distance * squared_distance, 0.0) / count);
  }
};

/// A generous estimate of the share of the pairs of `rows` that are genuine. An offset lifts their `scores` as if the
/// rows were of few people, so they are scored again about the training rows' mean, which undoes any offset. That also
/// undoes what the rows of a single person share, but those lie closer together, which no offset can make them do.
template <Real Scalar>
double genuine_share(RowMatrix<Scalar> rows, const Eigen::VectorXd& scores, const DriftReference& reference,
                     const auto& score_all) {
  constexpr double kDoubt = 1.5;    // a few people's mates may reach `mate_score` this much less often than most do
  constexpr double kRowsDoubt = 2;  // so many rows may be of one person, whatever they show
  check_model_width("check_drift", rows.cols(), reference.mean.size());
  const RowSpread spread{RowsRef<Scalar>(rows)};
  // Some models take rows of any scale. An offset may make rows longer too, but it does not spread them.
  const double growth = spread.squared_length / reference.squared_length;
  const double scale = growth < 1 || spread.squared_distance > 2 * reference.impostor_spread ? growth : 1;
  for (Index row = 0; row < rows.rows(); ++row)
    for (Index k = 0; k < rows.cols(); ++k)
      rows(row, k) += Scalar(std::sqrt(scale) * reference.mean[k] - spread.mean[k]);
  double mated = 0;
  try {
    mated = share_from(reference.mate_score, score_all(rows));
  } catch (const Error&) {
    return 1;  // so little is left of the rows that the model refuses them
  }
  const double halfway = (reference.genuine_spread + reference.impostor_spread) / 2;
  if (spread.squared_distance - spread.distance_error < scale * halfway)
    mated = std::max(mated, share_from(reference.mate_score, scores));
  const double genuine = std::max(mated - kMateShare, 0.0) / std::max(reference.mate_share - kMateShare, 1e-3);
  return std::min(kDoubt * genuine + kRowsDoubt / double(rows.rows()), 1.0);
}

}  // namespace detail

/// Checks a sample of `rows` against the `drift` of the model's calibration. They are single rows, and not templates.
/// A handful of rows or of people shows only a great drift. One that is not detected may still move the FPR
/// severalfold.
/// @throws std::invalid_argument for rows that `similarity` refuses.
template <RealMatrix X, Similarity<RowMatrix<typename X::Scalar>> S>
[[nodiscard]] Drift check_drift(const X& rows, const S& similarity, const DriftReference& reference, int threads = 0) {
  constexpr Interval kHarmless{0.06, 0.13};  // shares that move the FPR by less than about three times
  constexpr double kErrors = 2.3;            // the share is skewed, so 2 would give more than 5% of false alarms
  if (rows.rows() < 2) return {};
  std::vector<Index> chosen = detail::all_rows(rows.rows());
  RandomStream(0).shuffle(chosen);
  chosen.resize(std::min(rows.rows(), detail::kDriftRows));
  const auto sample = take_rows(rows, chosen);
  const std::vector<RowPair> pairs = detail::every_pair(sample.rows());
  const auto score_all = [&](const auto& some) { return pair_scores(some, pairs, similarity, {.threads = threads}); };
  const Eigen::VectorXd scores = score_all(sample);
  const double genuine = detail::genuine_share(sample, scores, reference, score_all);
  const double people = 1 / (genuine + 1 / double(sample.rows()));
  const double noise = kErrors * std::sqrt(detail::drift_variance(reference.person_variance, people) +
                                           std::pow(reference.decile_error, 2));
  Drift drift{.share = detail::share_from(reference.decile, scores),
              .expected = {std::max(0.0, kHarmless.low * (1 - genuine) - noise),
                           std::min(1.0, kHarmless.high * (1 - genuine) + genuine + noise)}};
  drift.detected = !drift.expected.contains(drift.share);
  return drift;
}

/// What to say of a drift that was detected.
[[nodiscard]] inline Warning drift_warning(const Drift& drift) {
  return Warning(
      "these rows score unlike those that the model was fitted on, so its threshold does not hold for them: ",
      std::round(100 * drift.share), "% of their random pairs reach a score that 10% should",
      cure("set a threshold on labelled rows like these"), cure("fit the model on such rows"));
}

}  // namespace pairrank
