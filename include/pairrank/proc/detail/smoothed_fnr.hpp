#pragma once
// Passes over a batch's scores. They set the pace of a training step beside its matrix products.

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/learn/batch.hpp>
#include <pairrank/learn/detail/holdout/target_rates.hpp>
#include <pairrank/learn/detail/vector_lanes.hpp>

namespace pairrank::detail {

/// Contiguous scores of one kind. Score i weighs scale * weights[i], and its derivative goes to slopes[i].
template <Real Scalar>
struct ScoreRun {
  const Scalar* scores;
  Scalar* slopes;
  const Scalar* weights;
  Scalar scale;
  Index size;
};

/// The scores from `low` to `high`, both included.
template <Real Scalar>
struct ScoreWindow {
  Scalar low;
  Scalar high;
  double weight = 0;
  double mean = 0;
};

/// The highest scores offered, just enough of them to weigh `wanted`.
template <Real Scalar>
class HeaviestTail {
 public:
  explicit HeaviestTail(double wanted) : wanted_(wanted) {}

  /// Scores at or under this one change nothing.
  [[nodiscard]] Scalar floor() const { return floor_; }
  [[nodiscard]] bool empty() const { return kept_.empty(); }
  [[nodiscard]] Scalar lowest() const { return kept_.top().first; }

  void offer(Scalar score, Scalar weight) {
    if (weight == 0) return;
    kept_.emplace(score, weight);
    weight_ += double(weight);
    for (; kept_.size() > 1 && weight_ - double(kept_.top().second) >= wanted_; kept_.pop())
      weight_ -= double(kept_.top().second);
    if (weight_ >= wanted_) floor_ = lowest();
  }

 private:
  using Entry = std::pair<Scalar, Scalar>;
  double wanted_;
  double weight_ = 0;
  Scalar floor_ = -std::numeric_limits<Scalar>::infinity();
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> kept_;
};

/// The score at or above which lies the weight `wanted`, judged from every `stride`-th score.
template <Real Scalar>
Scalar upper_quantile(std::span<const ScoreRun<Scalar>> runs, double wanted, Index stride) {
  constexpr Index kBlock = 32;
  using Stretch = Eigen::Map<const Eigen::Array<Scalar, kBlock, 1>>;
  HeaviestTail<Scalar> tail(wanted / double(stride));
  Index next = 0;
  for (const ScoreRun<Scalar>& run : runs) {
    while (next < run.size) {
      const Index end = std::min(run.size, next + kBlock * stride);
      // Far in the tail, most blocks hold nothing, and one vectorised maximum says so.
      if (stride == 1 && end - next == kBlock && Stretch(run.scores + next).maxCoeff() <= tail.floor()) next = end;
      for (; next < end; next += stride)
        if (run.scores[next] > tail.floor()) tail.offer(run.scores[next], run.scale * run.weights[next]);
    }
    next -= run.size;
  }
  if (!tail.empty()) return tail.lowest();
  return stride > 1 ? upper_quantile(runs, wanted, 1) : std::numeric_limits<Scalar>::quiet_NaN();
}

/// Sets the weight and the weighted mean of the scores in `window`.
template <Real Scalar>
void measure_window(std::span<const ScoreRun<Scalar>> runs, ScoreWindow<Scalar>& window) {
  using Lanes = VectorLanes<Scalar>;
  const Scalar low = window.low;
  const Scalar high = window.high;
  double excess = 0;
  for (const ScoreRun<Scalar>& run : runs) {
    typename Lanes::Vector weights{};
    typename Lanes::Vector excesses{};
    Index i = 0;
    for (; i + Lanes::kCount <= run.size; i += Lanes::kCount) {
      const auto scores = Lanes::load(run.scores + i);
      const auto inside = ((scores >= low) & (scores <= high)) ? Lanes::load(run.weights + i) : decltype(scores){};
      weights += inside;
      excesses += inside * (scores - low);
    }
    for (; i < run.size; ++i) {
      const Scalar inside = Scalar(int(run.scores[i] >= low) & int(run.scores[i] <= high)) * run.weights[i];
      weights[0] += inside;
      excesses[0] += inside * (run.scores[i] - low);
    }
    window.weight += double(run.scale) * Lanes::sum(weights);
    excess += double(run.scale) * Lanes::sum(excesses);
  }
  window.mean = double(low) + excess / window.weight;
}

/// Adds the derivative of `slope` times the window's mean.
template <Real Scalar>
void spread_over_window(std::span<const ScoreRun<Scalar>> runs, const ScoreWindow<Scalar>& window, double slope) {
  using Lanes = VectorLanes<Scalar>;
  const Scalar low = window.low;
  const Scalar high = window.high;
  for (const ScoreRun<Scalar> run : runs) {
    const auto factor = Scalar(slope * double(run.scale) / window.weight);
    Index i = 0;
    for (; i + Lanes::kCount <= run.size; i += Lanes::kCount) {
      const auto scores = Lanes::load(run.scores + i);
      const auto inside = ((scores >= low) & (scores <= high)) ? Lanes::load(run.weights + i) : decltype(scores){};
      Lanes::store(Lanes::load(run.slopes + i) + factor * inside, run.slopes + i);
    }
    for (; i < run.size; ++i)
      run.slopes[i] += factor * Scalar(int(run.scores[i] >= low) & int(run.scores[i] <= high)) * run.weights[i];
  }
}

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
