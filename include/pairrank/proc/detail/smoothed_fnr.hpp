#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <span>
#include <vector>

#include <pairrank/learn/batch.hpp>
#include <pairrank/learn/detail/holdout/target_rates.hpp>
#include <pairrank/proc/detail/score_runs.hpp>

namespace pairrank::detail {

/// The scores of one class in a batch.
template <Real Scalar>
struct ScoreClass {
  std::vector<ScoreRun<Scalar>> runs;
  double weight = 0;
  Index count = 0;

  void append(const ScoreRun<Scalar>& run, double run_weight) {
    if (run.size == 0) return;
    runs.push_back(run);
    weight += run_weight;
    count += run.size;
  }
};

/// The shares of the impostors that lie above each edge of the windows, ascending. The windows tile the target range,
/// or straddle a single rate, and one more lies beyond them. Each spans a factor of about 3 in the odds.
inline std::vector<double> window_shares(TargetRates target, Index impostors) {
  constexpr double kSpan = 3.2;
  constexpr double kFewestAbove = 8;  // a batch cannot place a higher edge
  const double centre = std::sqrt(TargetRates::odds_of(target.low) * TargetRates::odds_of(target.high));
  const double first =
      std::max(std::min(TargetRates::odds_of(target.low), centre / 2), kFewestAbove / double(impostors));
  const double last = std::max(TargetRates::odds_of(target.high), first * kSpan);
  const double windows = std::round(std::log(last / first) / std::log(kSpan));
  std::vector<double> shares;
  for (int edge = 0; edge <= int(windows) + 1; ++edge)
    shares.push_back(TargetRates::rate_of(first * std::pow(last / first, edge / windows)));
  return shares;
}

/// The pointwise-ROC loss of one batch, for items and pairs alike.
///
/// The threshold t is the mean of the impostor scores ranked around the target rate, so it moves with them and no
/// multiplier or known optimum is needed. The loss is the mean of sigmoid((t - s) / h) over the genuine scores s. The
/// bandwidth h is a share of the drop from t to the mean of the next window, and is differentiated too: the loss is
/// then the same for any shift and scale of the scores, so spreading them gains nothing.
template <Real Scalar>
class SmoothedFnr {
 public:
  /// Both classes weigh more than 0, and outlive this.
  SmoothedFnr(const ScoreClass<Scalar>& genuine, const ScoreClass<Scalar>& impostor, TargetRates target,
              double smoothing)
      : genuine_(genuine), impostor_(impostor), smoothing_(smoothing) {
    // An edge needs only to be near its rank, so a sample with this many scores above it will do.
    constexpr double kSampled = 48;
    std::vector<Scalar> edges;
    for (const double share : window_shares(target, impostor.count)) {
      const Index stride = std::max<Index>(1, Index(std::min(share, 1 - share) * double(impostor.count) / kSampled));
      edges.push_back(upper_quantile<Scalar>(impostor.runs, share * impostor.weight, stride));
    }
    if (std::ranges::none_of(edges, [](Scalar edge) { return std::isnan(edge); }))
      std::ranges::sort(edges, std::greater{});
    for (Index k = 1; k < std::ssize(edges); ++k) {
      windows_.push_back({edges[k], edges[k - 1]});
      measure_window<Scalar>(impostor.runs, windows_.back());
    }
  }

  /// Adds the gradient, and returns the loss plus the penalty, which is shown the lowest rate's threshold.
  double add(const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient,
             const std::function<double(const Batch<Scalar>&, BatchGradient<Scalar>&)>& penalty) const {
    std::vector<double> window_slopes(windows_.size());
    const auto pass_on = [&](Index level, double threshold_slope, double bandwidth_slope) {
      window_slopes[level] += threshold_slope + smoothing_ * bandwidth_slope;
      window_slopes[level + 1] -= smoothing_ * bandwidth_slope;
    };
    double value = add_genuine_terms(pass_on);
    if (penalty) {
      Batch<Scalar> shown = batch;
      shown.threshold = windows_[0].mean;
      shown.bandwidth = bandwidth(0);
      gradient.threshold = gradient.bandwidth = 0;
      value += penalty(shown, gradient);
      pass_on(0, gradient.threshold, gradient.bandwidth);
    }
    for (Index k = 0; k < std::ssize(windows_); ++k)
      spread_over_window<Scalar>(impostor_.runs, windows_[k], window_slopes[k]);
    return value;
  }

 private:
  [[nodiscard]] double bandwidth(Index level) const {
    constexpr double kLeast = 1e-9;  // for scores that all tie
    return smoothing_ * (windows_[level].mean - windows_[level + 1].mean) + kLeast;
  }

  double add_genuine_terms(auto&& pass_on) const {
    using Array = Eigen::ArrayX<Scalar>;
    constexpr Scalar kSaturated = 30;
    const Index levels = std::ssize(windows_) - 1;
    Array scores(genuine_.count);
    Array shares(genuine_.count);
    Index next = 0;
    for (const ScoreRun<Scalar>& run : genuine_.runs) {
      const auto factor = Scalar(double(run.scale) / (genuine_.weight * double(levels)));
      std::copy_n(run.scores, run.size, scores.data() + next);
      shares.segment(next, run.size) = factor * Eigen::Map<const Array>(run.weights, run.size);
      next += run.size;
    }
    double value = 0;
    Array slopes = Array::Zero(genuine_.count);
    for (Index level = 0; level < levels; ++level) {
      const auto sharpness = Scalar(1 / bandwidth(level));
      const Array margins = ((scores - Scalar(windows_[level].mean)) * sharpness).max(-kSaturated).min(kSaturated);
      const Array rejected = (1 + margins.exp()).inverse();
      const Array steepness = sharpness * shares * rejected * (1 - rejected);
      value += double((shares * rejected).sum());
      slopes -= steepness;
      pass_on(level, double(steepness.sum()), double((steepness * margins).sum()));
    }
    next = 0;
    for (const ScoreRun<Scalar>& run : genuine_.runs) {
      Eigen::Map<Array>(run.slopes, run.size) += slopes.segment(next, run.size);
      next += run.size;
    }
    return value;
  }

  const ScoreClass<Scalar>& genuine_;
  const ScoreClass<Scalar>& impostor_;
  double smoothing_;
  std::vector<ScoreWindow<Scalar>> windows_;
};

}  // namespace pairrank::detail
