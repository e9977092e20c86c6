#pragma once
// Passes over a batch's scores. They set the pace of a training step beside its matrix products.

#include <algorithm>
#include <functional>
#include <limits>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/learn/detail/network/vector_lanes.hpp>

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

}  // namespace pairrank::detail
