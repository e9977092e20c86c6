#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/backends/llr.hpp>
#include <pairrank/core/checks.hpp>
#include <pairrank/core/fit_status.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/binary_learner.hpp>
#include <pairrank/learn/logistic.hpp>

namespace pairrank {

struct LlrOptions {
  /// The weight of the genuine class in the loss. The result is a likelihood ratio whatever this is, but it is most
  /// accurate for decisions near this prior.
  double fit_prior = 0.5;
  /// The score by which a matcher marks a comparison that failed, such as -9999. Trials that have it are left out.
  std::optional<double> failed_score{};
};

struct LlrFit {
  LlrModel model{};
  FitStatus status = FitStatus::converged;  ///< Or `step_limit`.
  /// A threshold makes no error on these trials, so they cannot show how large the ratios are. The model then assumes
  /// about one error in each class, and its ratios are cautious.
  bool separable = false;
};

namespace detail {

/// The median of some scores, and their median distance from it. Neither moves until half the scores are wild.
struct RobustSpread {
  double median = 0;
  double deviation = 0;

  explicit RobustSpread(std::vector<double> scores) {
    const auto middle = scores.begin() + std::ssize(scores) / 2;
    std::nth_element(scores.begin(), middle, scores.end());
    median = *middle;
    for (double& score : scores) score = std::abs(score - median);
    std::nth_element(scores.begin(), middle, scores.end());
    deviation = *middle;
  }
};

/// The logistic loss of an error grows with its distance, so a few scores far on the other class's side would flatten
/// or reverse the ratio. `scores` holds the impostors' and then the genuine ones.
inline void check_no_far_errors(const std::array<std::vector<double>, 2>& scores) {
  constexpr double kFar = 10;         // widths of the bulk, which no bell-shaped tail reaches
  constexpr double kMostPull = 0.01;  // the far errors' distances in those widths, for each trial of their class
  const RobustSpread impostor(scores[0]), genuine(scores[1]);
  const double gap = genuine.median - impostor.median;
  const double width = std::abs(gap) + impostor.deviation + genuine.deviation;
  if (width == 0) return;
  const double centre = std::midpoint(impostor.median, genuine.median);
  for (const int label : {0, 1}) {
    const double wrong_way = (label == 1) == (gap >= 0) ? -1 : 1;
    Index count = 0;
    double pull = 0, example = 0;
    for (const double score : scores[label]) {
      const double distance = wrong_way * (score - centre) / width;
      if (distance <= kFar) continue;
      ++count;
      pull += distance;
      example = score;
    }
    if (pull > kMostPull * double(scores[label].size()))
      reject("fit_llr", count, label == 1 ? " genuine" : " impostor", " scores, such as ", example,
             ", lie far out on the other class's side while most are near ", centre, ", and would decide the fit",
             cure("name a mark of failure as ", option("failed_score")),
             cure("pass logarithms if the scores are ratios"), cure("clip them"));
  }
}

/// Whether no impostor lies above a genuine trial, or none below. The loss then falls for ever as the weight grows.
template <Real T>
bool separates_classes(const Eigen::VectorX<T>& scores, std::span<const int> genuine) {
  std::vector<Interval> ranges(2, {HUGE_VAL, -HUGE_VAL});
  for (Index row = 0; row < scores.size(); ++row) {
    Interval& range = ranges[genuine[row]];
    range = {std::min(range.low, scores[row]), std::max(range.high, scores[row])};
  }
  const bool varies = scores.minCoeff() < scores.maxCoeff();
  return varies && (ranges[0].high <= ranges[1].low || ranges[1].high <= ranges[0].low);
}

/// Logistic regression on scores of any unit. `T` is `double`: a parameter, so that only callers compile the solver.
template <Real T>
class LlrFitter {
 public:
  LlrFitter(RowMatrix<T> scores, std::vector<int> genuine, const LlrOptions& options)
      : standard_(std::move(scores)), genuine_(std::move(genuine)), prior_(options.fit_prior) {
    check_level("fit_llr", "fit_prior", prior_);
    check_at_least("fit_llr", "scores.cols()", standard_.cols(), 1);
    check_length("fit_llr", "is_genuine", std::ssize(genuine_), "scores", standard_.rows());
    if (options.failed_score) drop_failures(options.failed_score);
    check_finite<T>("fit_llr", "scores", standard_);
    genuine_trials_ = double(std::ranges::count(genuine_, 1));
    impostor_trials_ = double(standard_.rows()) - genuine_trials_;
    if (genuine_trials_ == 0 || impostor_trials_ == 0)
      reject("fit_llr", "there is no ", genuine_trials_ == 0 ? "genuine" : "impostor", " trial",
             cure("pass both kinds"));
    for (Index column = 0; column < standard_.cols(); ++column) standardise(column);
  }

  [[nodiscard]] LlrFit run() const {
    for (Index column = 0; column < standard_.cols(); ++column)
      if (separates_classes<T>(standard_.col(column), genuine_)) return in_given_units(fit_with_doubt(), true);
    const Fit<LinearScore> fit = fit_as_labelled();
    if (separates_classes<T>(standard_ * fit.model.coefficients(), genuine_))
      return in_given_units(fit_with_doubt(), true);
    return in_given_units(fit, false);
  }

 private:
  /// The penalty only keeps the Hessian invertible when two systems are alike; it moves no printed digit.
  static inline const LogisticLearner kLearner{.l2 = 1e-12, .tolerance = 1e-13};

  /// In standard units. The curvature of a score much farther out would hide the other trials from the solver.
  static constexpr double kFarthest = 1e9;

  struct Unit {
    double centre;
    double scale;
    Interval range;
  };

  void drop_failures(std::optional<double> mark) {
    Index kept = 0;
    for (Index row = 0; row < standard_.rows(); ++row) {
      const std::span scores(standard_.row(row).data(), standard_.cols());
      if (std::ranges::any_of(scores, [&](double score) { return is_failed_score(score, mark); })) continue;
      standard_.row(kept) = standard_.row(row);
      genuine_[kept++] = genuine_[row];
    }
    standard_.conservativeResize(kept, Eigen::NoChange);
    genuine_.resize(kept);
  }

  /// From the lowest to the highest quartile of either class, whose scores it sorts.
  [[nodiscard]] static Interval bulk_of(std::array<std::vector<double>, 2>& by_class) {
    Interval bulk{HUGE_VAL, -HUGE_VAL};
    for (std::vector<double>& scores : by_class) {
      sort_ascending(scores);
      const std::size_t quarter = scores.size() / 4;
      bulk = {std::min(bulk.low, scores[quarter]), std::max(bulk.high, scores[scores.size() - 1 - quarter])};
    }
    return bulk;
  }

  /// By quartiles, since a matcher may mark a failure by one huge score, which would swamp a deviation.
  void standardise(Index column) {
    auto scores = standard_.col(column);
    const Interval range{scores.minCoeff(), scores.maxCoeff()};
    std::array<std::vector<double>, 2> by_class;
    for (Index row = 0; row < scores.size(); ++row) by_class[genuine_[row]].push_back(scores[row]);
    check_no_far_errors(by_class);
    Interval bulk = bulk_of(by_class);
    if (bulk.low == bulk.high) bulk = range;
    const Unit unit{.centre = std::midpoint(bulk.low, bulk.high),
                    .scale = bulk.low == bulk.high ? 1 : bulk.high - bulk.low,
                    .range = range};
    for (Index row = 0; row < scores.size(); ++row) {
      const double standard = (scores[row] - unit.centre) / unit.scale;
      if (std::abs(standard) > kFarthest)
        reject("fit_llr", "a score is ", scores[row], " ", at_row(row), " while most lie from ", bulk.low, " to ",
               bulk.high, cure("drop it if it marks a failure"), cure("pass logarithms if the scores are ratios"));
      scores[row] = standard;
    }
    units_.push_back(unit);
  }

  [[nodiscard]] Fit<LinearScore> fit_as_labelled() const {
    std::vector<double> weights;
    weights.reserve(genuine_.size());
    for (const int genuine : genuine_)
      weights.push_back(genuine == 1 ? prior_ / genuine_trials_ : (1 - prior_) / impostor_trials_);
    return kLearner(BinarySample<T>{standard_, genuine_, weights});
  }

  /// After n trials of a class with no error, Laplace's rule gives the next an error with probability 1 / (n + 2). So
  /// that share of each class is moved onto the scores of the other.
  [[nodiscard]] Fit<LinearScore> fit_with_doubt() const {
    const double missed = 1 / (genuine_trials_ + 2);
    const double accepted = 1 / (impostor_trials_ + 2);
    const Index trials = standard_.rows();
    const RowMatrix<T> twice = standard_.replicate(2, 1);
    std::vector<int> labels(2 * trials, 0);
    std::vector<double> weights(2 * trials);
    for (Index row = 0; row < trials; ++row) {
      const bool genuine = genuine_[row] == 1;
      const double peers = genuine ? genuine_trials_ : impostor_trials_;
      labels[row] = 1;
      weights[row] = prior_ * (genuine ? 1 - missed : missed) / peers;
      weights[trials + row] = (1 - prior_) * (genuine ? accepted : 1 - accepted) / peers;
    }
    return kLearner(BinarySample<T>{twice, labels, weights});
  }

  /// The fit gives the log odds under the prior. Taking the prior's own off leaves the likelihood ratio.
  [[nodiscard]] LlrFit in_given_units(const Fit<LinearScore>& fit, bool separable) const {
    LlrModel model{.offset = fit.model.intercept() - std::log(prior_ / (1 - prior_))};
    for (Index column = 0; column < standard_.cols(); ++column) {
      const Unit& unit = units_[column];
      const double weight = fit.model.coefficients()[column] / unit.scale;
      model.systems.push_back({.weight = weight, .fitted_range = unit.range});
      model.offset -= weight * unit.centre;
    }
    return {std::move(model), fit.status, separable};
  }

  RowMatrix<T> standard_;
  std::vector<int> genuine_;
  double prior_;
  double genuine_trials_ = 0;
  double impostor_trials_ = 0;
  std::vector<Unit> units_;
};

}  // namespace detail

/// Fits the likelihood ratio of one system, or fuses several: `scores` has a row for each trial and a column for each
/// system. With l the LLR and o the log odds of the prior p, it minimises the logistic loss
/// p mean_genuine log(1 + e^-(l + o)) + (1 - p) mean_impostor log(1 + e^(l + o)), so the sizes of the classes do not
/// matter. Distances need no negating: their weight comes out below 0. Time and memory are linear in the trials.
/// @throws std::invalid_argument for a score that is not finite or is a billion times farther out than most, errors so
/// far out that they would decide the fit, a flag other than 0 or 1, or a class with no trial.
template <RealMatrix Matrix, NumberRange G>
[[nodiscard]] LlrFit fit_llr(const Matrix& scores, const G& is_genuine, const LlrOptions& options = {}) {
  using Double = std::common_type_t<typename Matrix::Scalar, double>;
  return detail::LlrFitter<Double>(scores.matrix().template cast<double>(),
                                   detail::as_flags("fit_llr", "is_genuine", is_genuine), options)
      .run();
}

/// The same for the scores of one system in any range, such as `Trials::scores`.
template <NumberRange R, NumberRange G>
  requires(!RealMatrix<R>)
[[nodiscard]] LlrFit fit_llr(const R& scores, const G& is_genuine, const LlrOptions& options = {}) {
  detail::check_scores("fit_llr", "scores", scores);
  Eigen::VectorXd column(std::ssize(scores));
  std::copy(std::begin(scores), std::end(scores), column.data());
  return fit_llr(column, is_genuine, options);
}

}  // namespace pairrank
