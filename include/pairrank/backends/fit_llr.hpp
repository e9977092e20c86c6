#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <numeric>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <Eigen/Cholesky>

#include <pairrank/backends/llr.hpp>
#include <pairrank/core/checks.hpp>
#include <pairrank/core/fit_status.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/binary_learner.hpp>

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

/// Where most of some scores lie. Nothing here moves until a quarter of them are wild.
struct RobustSpread {
  Interval quartiles;
  double median;
  double deviation;  ///< The median distance from the median.

  explicit RobustSpread(std::vector<double> scores) {
    sort_ascending(scores);
    quartiles = {scores[scores.size() / 4], scores[scores.size() - 1 - scores.size() / 4]};
    median = scores[scores.size() / 2];
    for (double& score : scores) score = std::abs(score - median);
    sort_ascending(scores);
    deviation = scores[scores.size() / 2];
  }
};

/// The logistic loss of an error grows with its distance, so a few scores far on the other class's side would flatten
/// or reverse the ratio. `scores` are those of one class.
inline void check_no_far_errors(std::span<const double> scores, bool are_genuine, const RobustSpread& impostor,
                                const RobustSpread& genuine) {
  constexpr double kFar = 10;         // widths of the bulk, which no bell-shaped tail reaches
  constexpr double kMostPull = 0.01;  // the far errors' distances in those widths, for each trial of their class
  const double gap = genuine.median - impostor.median;
  const double width = std::abs(gap) + impostor.deviation + genuine.deviation;
  if (width == 0) return;
  const double centre = std::midpoint(impostor.median, genuine.median);
  const double wrong_way = are_genuine == (gap >= 0) ? -1 : 1;
  Index count = 0;
  double pull = 0, example = 0;
  for (const double score : scores) {
    const double distance = wrong_way * (score - centre);
    if (distance <= kFar * width) continue;
    ++count;
    pull += distance / width;
    example = score;
  }
  if (pull > kMostPull * double(scores.size()))
    reject("fit_llr", count, are_genuine ? " genuine" : " impostor", " scores, such as ", example,
           ", lie far out on the other class's side while most are near ", centre, ", and would decide the fit",
           cure("name a mark of failure as ", option("failed_score")), cure("pass logarithms if the scores are ratios"),
           cure("clip them"));
}

/// Logistic regression on scores of any unit, by Newton's method. Trials are many and systems few, so a step is one
/// pass that keeps nothing for a trial. `T` is `double`: a parameter, so that only callers compile it.
template <Real T>
class LlrFitter {
 public:
  LlrFitter(const RowsRef<T>& scores, const std::vector<int>& genuine, const LlrOptions& options)
      : systems_(scores.cols()), prior_(options.fit_prior) {
    check_level("fit_llr", "fit_prior", prior_);
    check_at_least("fit_llr", "scores.cols()", systems_, 1);
    check_length("fit_llr", "is_genuine", std::ssize(genuine), "scores", scores.rows());
    for (const int label : {0, 1}) take_class(label, scores, genuine, options.failed_score);
    for (Index system = 0; system < systems_; ++system) standardise(system);
  }

  [[nodiscard]] LlrFit run() const {
    Vector start = Vector::Zero(systems_ + 1);
    bool separable = false;
    for (Index system = 0; system < systems_; ++system) separable |= separates(Vector::Unit(systems_ + 1, system));
    // From the fit of the sample, about three passes over all the trials are left.
    if (std::max(all_[0].rows(), all_[1].rows()) > kSampled) start = solve(sample_, start, true).model;
    Fit<Vector> fit = solve(all_, start, separable);
    if (!separable && systems_ > 1 && separates(fit.model)) {
      separable = true;
      fit = solve(all_, start, true);
    }
    // The fit gives the log odds under the prior. Taking the prior's own off leaves the likelihood ratio.
    LlrModel model{.offset = fit.model[systems_] - std::log(prior_ / (1 - prior_))};
    for (Index system = 0; system < systems_; ++system) {
      const double weight = fit.model[system] / units_[system].scale;
      model.systems.push_back({.weight = weight, .fitted_range = units_[system].range});
      model.offset -= weight * units_[system].centre;
    }
    return {std::move(model), fit.status, separable};
  }

 private:
  using Matrix = Eigen::MatrixX<T>;
  using Vector = Eigen::VectorX<T>;       // a weight for each system, and last the offset
  using ByClass = std::array<Matrix, 2>;  // the impostor trials, then the genuine ones

  static constexpr Index kSampled = 1 << 15;  // of each class

  struct Unit {
    double centre;
    double scale;
    Interval range;
  };

  struct Loss {
    double value;
    Vector gradient;
    Matrix hessian;  ///< Its lower triangle.
  };

  void take_class(int label, const RowsRef<T>& scores, const std::vector<int>& genuine, std::optional<double> mark) {
    Matrix& own = all_[label];
    own.resize(std::ranges::count(genuine, label), systems_);
    Index kept = 0;
    for (Index row = 0; row < scores.rows(); ++row) {
      const std::span trial(scores.row(row).data(), systems_);
      if (genuine[row] != label || std::ranges::any_of(trial, [&](T score) { return is_failed_score(score, mark); }))
        continue;
      for (Index system = 0; system < systems_; ++system) {
        if (!std::isfinite(trial[system]))
          reject("fit_llr", option("scores"), " is ", std::isnan(trial[system]) ? "NaN " : "infinite ", at_row(row),
                 ", column ", system, cure("drop or repair that row"));
        own(kept, system) = trial[system];
      }
      ++kept;
    }
    if (kept == 0)
      reject("fit_llr", "there is no ", label == 1 ? "genuine" : "impostor", " trial", cure("pass both kinds"));
    own.conservativeResize(kept, systems_);
    RandomStream random(0);
    sample_[label].resize(std::min(kept, kSampled), systems_);
    for (Index k = 0; k < sample_[label].rows(); ++k)
      sample_[label].row(k) = own.row(kept > kSampled ? random.below(kept) : k);
  }

  /// By quartiles, since a matcher may mark a failure by one huge score, which would swamp a deviation.
  void standardise(Index system) {
    constexpr double kFarthest = 1e9;  // the curvature of a score much farther out would hide the other trials
    const auto scores_in = [&](Matrix& trials) { return std::span(trials.col(system).data(), trials.rows()); };
    const auto spread_of = [](std::span<const T> scores) { return RobustSpread({scores.begin(), scores.end()}); };
    const RobustSpread impostor = spread_of(scores_in(sample_[0])), genuine = spread_of(scores_in(sample_[1]));
    for (const int label : {0, 1}) check_no_far_errors(scores_in(all_[label]), label == 1, impostor, genuine);
    const Interval range{std::min(all_[0].col(system).minCoeff(), all_[1].col(system).minCoeff()),
                         std::max(all_[0].col(system).maxCoeff(), all_[1].col(system).maxCoeff())};
    Interval bulk{std::min(impostor.quartiles.low, genuine.quartiles.low),
                  std::max(impostor.quartiles.high, genuine.quartiles.high)};
    if (bulk.low == bulk.high) bulk = range;
    const Unit unit{std::midpoint(bulk.low, bulk.high), bulk.low == bulk.high ? 1 : bulk.high - bulk.low, range};
    for (const double score : {range.low, range.high})
      if (std::abs(score - unit.centre) > kFarthest * unit.scale)
        reject("fit_llr", "a score is ", score, " while most lie from ", bulk.low, " to ", bulk.high,
               cure("drop it if it marks a failure"), cure("pass logarithms if the scores are ratios"));
    for (Matrix* const trials : {&all_.front(), &all_.back(), &sample_.front(), &sample_.back()})
      for (T& score : scores_in(*trials)) score = (score - unit.centre) / unit.scale;
    units_.push_back(unit);
  }

  /// Whether these weights put no impostor above a genuine trial, or none below. The loss then falls for ever.
  [[nodiscard]] bool separates(const Vector& weights) const {
    const auto range_of = [&](const Matrix& trials) {
      const auto sums = trials.lazyProduct(weights.head(systems_));
      return Interval{sums.minCoeff(), sums.maxCoeff()};
    };
    const Interval impostor = range_of(all_[0]), genuine = range_of(all_[1]);
    const bool varies = std::min(impostor.low, genuine.low) < std::max(impostor.high, genuine.high);
    return varies && (impostor.high <= genuine.low || genuine.high <= impostor.low);
  }

  /// After n trials of a class with no error, Laplace's rule gives the next an error with probability 1 / (n + 2). So
  /// `with_doubt`, that share of each class is moved onto the scores of the other.
  [[nodiscard]] Loss loss_at(const ByClass& trials, const Vector& point, bool with_doubt) const {
    constexpr double kRidge = 1e-12;    // only keeps the Hessian invertible when two systems are alike
    constexpr double kSaturated = 300;  // log odds beyond which a product of two chances would be subnormal
    constexpr Index kBlock = 512;       // the product of so many chances of a half or more is a normal number
    using Column = Eigen::Array<T, Eigen::Dynamic, 1, 0, kBlock>;
    const double missed = with_doubt ? 1 / double(trials[1].rows() + 2) : 0;
    const double accepted = with_doubt ? 1 / double(trials[0].rows() + 2) : 0;
    Loss loss{kRidge / 2 * point.squaredNorm(), kRidge * point, kRidge * Matrix::Identity(point.size(), point.size())};
    for (const int label : {0, 1}) {
      const Index count = trials[label].rows();
      const double as_genuine = prior_ * (label == 1 ? 1 - missed : missed) / double(count);
      const double as_impostor = (1 - prior_) * (label == 1 ? accepted : 1 - accepted) / double(count);
      for (Index first = 0; first < count; first += kBlock) {
        const Index size = std::min(kBlock, count - first);
        const auto scores = [&](Index system) { return trials[label].col(system).segment(first, size).array(); };
        Column log_odds = Column::Constant(size, point[systems_]);
        for (Index system = 0; system < systems_; ++system) log_odds += point[system] * scores(system);
        const Column odds = log_odds.max(-kSaturated).min(kSaturated).exp();
        const Column against = (1 + odds).inverse(), in_favour = odds * against;
        loss.value += as_genuine * (-log_odds).max(0).sum() + as_impostor * log_odds.max(0).sum() -
                      (as_genuine + as_impostor) * std::log(against.max(in_favour).prod());
        const Column slopes = as_impostor * in_favour - as_genuine * against;
        const Column curvatures = (as_genuine + as_impostor) * in_favour * against;
        loss.gradient[systems_] += slopes.sum();
        loss.hessian(systems_, systems_) += curvatures.sum();
        for (Index j = 0; j < systems_; ++j) {
          loss.gradient[j] += (slopes * scores(j)).sum();
          loss.hessian(systems_, j) += (curvatures * scores(j)).sum();
          for (Index i = j; i < systems_; ++i) loss.hessian(i, j) += (curvatures * scores(i) * scores(j)).sum();
        }
      }
    }
    return loss;
  }

  [[nodiscard]] Fit<Vector> solve(const ByClass& trials, Vector point, bool with_doubt) const {
    constexpr int kMostSteps = 1000;
    constexpr double kTolerance = 1e-13;  // the share of the loss that is left to gain
    constexpr double kRounding = 1e-13;
    Loss here = loss_at(trials, point, with_doubt);
    for (int step = 0; step < kMostSteps; ++step) {
      Vector move = here.hessian.ldlt().solve(here.gradient);
      if (move.dot(here.gradient) <= kTolerance * here.value) return {point - move};
      const double highest = here.value + kRounding;
      for (here = loss_at(trials, point - move, with_doubt); here.value > highest;) {
        move /= 2;
        here = loss_at(trials, point - move, with_doubt);
      }
      point -= move;
    }
    return {point, FitStatus::step_limit};
  }

  Index systems_;
  double prior_;
  ByClass all_, sample_;  ///< In standard units.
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
