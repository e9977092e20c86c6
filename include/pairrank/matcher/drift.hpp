#pragma once
// Whether a model's threshold can hold on some new rows, told without their labels. Nearly all random pairs are
// impostors, so a tenth of them should reach the score that a tenth of the held-out impostors did. Among few people
// many random pairs are genuine and the share is noisy, so the check first estimates how few they are.

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <span>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/matcher/any_similarity.hpp>
#include <pairrank/pairs/scores.hpp>

namespace pairrank {

struct Drift {
  bool detected = false;
  double share = 0;         ///< Of the random pairs that reach the reference's `decile`.
  Interval expected{0, 1};  ///< Where that share may lie if the rows are like the training rows.
};

namespace detail {

inline constexpr double kDriftShare = 0.1;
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

struct RowSpread {
  double squared_length = 0;    ///< The mean for one row.
  double squared_distance = 0;  ///< The mean between two.

  template <Real Scalar>
  explicit RowSpread(const RowMatrix<Scalar>& rows) {
    const auto count = double(rows.rows());
    std::vector<double> mean(rows.cols());
    for (Index row = 0; row < rows.rows(); ++row)
      for (Index k = 0; k < rows.cols(); ++k) mean[k] += rows(row, k) / count;
    for (Index row = 0; row < rows.rows(); ++row)
      for (Index k = 0; k < rows.cols(); ++k) {
        squared_length += std::pow(double(rows(row, k)), 2) / count;
        squared_distance += 2 * std::pow(rows(row, k) - mean[k], 2) / (count - 1);
      }
  }
};

/// A generous estimate of the share of the pairs of `rows` rows that are genuine, where `mated` of them reach
/// `mate_score`. A great drift lifts every score, as if all the rows were of one person; but no offset brings the rows
/// closer together. So the estimate must stay near the one that their spread gives.
inline double genuine_share(double mated, Index rows, const RowSpread& spread, const DriftReference& reference) {
  constexpr double kScoresDoubt = 2;     // a few people's mates may reach that score half as often as most do
  constexpr double kSpreadDoubt = 0.25;  // and their spread may mislead by this much
  constexpr double kRowsDoubt = 2;       // so many rows may be of one person, whatever they show
  const double distance = spread.squared_distance * std::max(1.0, reference.squared_length / spread.squared_length);
  const double gap = reference.impostor_spread - reference.genuine_spread;
  const double by_spread = gap > 0 ? std::max(0.0, reference.impostor_spread - distance) / gap : 0;
  const double by_scores = kScoresDoubt * mated / reference.mate_share;
  const double most = gap > 0 ? by_spread + kSpreadDoubt : 1;
  return std::min(std::clamp(by_scores, by_spread - kSpreadDoubt, most) + kRowsDoubt / double(rows), 1.0);
}

}  // namespace detail

/// Checks a sample of `rows` against the `drift` of the model's calibration. They are single rows, and not templates.
/// A handful of rows or of people shows only a great drift. One that is not detected may still move the FPR
/// severalfold.
/// @throws std::invalid_argument for rows that `similarity` refuses.
template <RealMatrix X, Similarity<RowMatrix<typename X::Scalar>> S>
[[nodiscard]] Drift check_drift(const X& rows, const S& similarity, const DriftReference& reference, int threads = 0) {
  constexpr Interval kHarmless{0.06, 0.13};  // shares that move the FPR by less than about three times
  constexpr double kErrors = 2.6;            // the share is skewed, so 2 would give more than 5% of false alarms
  if (rows.rows() < 2) return {};
  std::vector<Index> chosen = detail::all_rows(rows.rows());
  RandomStream(0).shuffle(chosen);
  chosen.resize(std::min(rows.rows(), detail::kDriftRows));
  const auto sample = take_rows(rows, chosen);
  const Eigen::VectorXd scores =
      pair_scores(sample, detail::every_pair(sample.rows()), similarity, {.threads = threads});
  const auto share_from = [&](double least) {
    const auto reaches = [&](double score) { return score >= least; };
    return double(std::count_if(scores.data(), scores.data() + scores.size(), reaches)) / double(scores.size());
  };
  const double genuine =
      detail::genuine_share(share_from(reference.mate_score), sample.rows(), detail::RowSpread(sample), reference);
  const double people = 1 / (genuine + 1 / double(sample.rows()));
  const double noise = kErrors * std::sqrt(detail::drift_variance(reference.person_variance, people) +
                                           std::pow(reference.decile_error, 2));
  Drift drift{.share = share_from(reference.decile),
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
