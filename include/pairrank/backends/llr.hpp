#pragma once

#include <cmath>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank {

/// The scores of one matcher, as one term of an `LlrModel`.
struct LlrSystem {
  double weight = 1;
  std::string name{};       ///< For people to read; the fit leaves it empty.
  Interval fitted_range{};  ///< The lowest and highest score that the fit saw. Beyond them the model extrapolates.
};

/// Turns the scores that one or more systems give a trial into a natural-log likelihood ratio (LLR), which says how
/// much likelier they are for a genuine trial than for an impostor. It is the sum of weight * score, plus `offset`.
struct LlrModel {
  std::vector<LlrSystem> systems{};
  double offset = 0;

  /// The LLR of each row of `scores`, which has a column for each system. A vector is the scores of one system.
  /// @throws std::invalid_argument for another number of columns, a NaN, or infinite scores that contradict each other.
  template <RealMatrix Matrix>
  [[nodiscard]] Eigen::VectorXd llrs(const Matrix& scores) const {
    if (scores.cols() != std::ssize(systems))
      reject("llrs", "the model takes ", systems.size(), " scores for each trial but was given ", scores.cols(),
             cure("pass those of the systems that it was fitted on, in the same order"));
    Eigen::VectorXd sums = Eigen::VectorXd::Constant(scores.rows(), offset);
    for (Index column = 0; column < scores.cols(); ++column)
      if (const double weight = systems[column].weight; weight != 0)
        sums += weight * scores.matrix().col(column).template cast<double>();
    detail::check_scores("llrs", "scores", sums);
    return sums;
  }

  /// The score at which a single system reaches `llr`. A matcher's curve at this threshold is its calibrated curve at
  /// `llr`, so `pair_roc` can count the errors of a decision over all pairs.
  /// @throws std::invalid_argument for a fusion, or a weight that is not above 0.
  [[nodiscard]] double threshold_for(double llr) const {
    if (systems.size() != 1 || systems[0].weight <= 0)
      reject("threshold_for", "this needs a model of one system whose higher scores are the better matches",
             cure("put a threshold on the result of ", option("llrs"), " instead"));
    return (llr - offset) / systems[0].weight;
  }
};

/// Whether `score` is the `failed_score` of `LlrOptions`, also where it was stored as a `float`.
[[nodiscard]] inline bool is_failed_score(double score, std::optional<double> failed_score) {
  return failed_score && (score == *failed_score || score == double(float(*failed_score)));
}

/// The probability that a trial is genuine, where a share `target_prior` of all trials is.
[[nodiscard]] inline double match_probability(double llr, double target_prior) {
  detail::check_level("match_probability", "target_prior", target_prior);
  const double log_odds = llr + std::log(target_prior / (1 - target_prior));
  return 1 / (1 + std::exp(-log_odds));
}

}  // namespace pairrank
