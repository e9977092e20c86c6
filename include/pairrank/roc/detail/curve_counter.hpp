#pragma once
// The exact ROC in one pass: the genuine scores are the bin edges, and the impostors are only counted.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/count/edge_index.hpp>
#include <pairrank/roc/detail/count/highest_pairs.hpp>
#include <pairrank/roc/detail/count/histogram.hpp>
#include <pairrank/roc/detail/pass/passes.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>
#include <pairrank/roc/detail/pass/source.hpp>
#include <pairrank/roc/sampling_intervals.hpp>

namespace pairrank::detail {

/// Completes a curve that has its genuine scores, by counting the impostors of some sources.
template <Real Score>
class CurveCounter {
 public:
  /// `curve` has its `genuine`, `genuine_pairs`, `max_fpr`, `asked_thresholds` and `sampling`. A single source may
  /// come with `row_weights`.
  CurveCounter(Passes& passes, CurveData curve, std::span<const Source> sources, std::int64_t memory_limit,
               const RowWeights* row_weights = nullptr)
      : passes_(passes),
        curve_(std::move(curve)),
        sources_(sources),
        memory_limit_(memory_limit),
        row_weights_(row_weights) {
    curve_.binned = true;
    for (const Source& source : sources_) {
      curve_.impostor_pairs += source.pairs;
      impostor_weight_ += source.weight * double(source.pairs);
    }
    if (row_weights != nullptr) impostor_weight_ = row_weights->total;
    reach_ = fpr_to_count(curve_.max_fpr, curve_.impostor_pairs, curve_.sampling);
    list_edges();
  }

  /// `riders` are further reducers, which share the first pass over a single source.
  RocCurve count(Reducers riders = {}) && {
    // A pilot that proved wrong may be far off, and a pass too many costs more than a floor too low.
    constexpr double kRetryFactor = 16;
    riders_ = std::move(riders);
    if (const auto& kept = sources_.front().kept) count_down_to(Score(kept->floor));
    while (!is_complete() && passes_.journal().next_saved() != nullptr)
      resume(passes_.journal().next_saved()->lowest_edge);
    const Source& largest = *std::max_element(sources_.begin(), sources_.end(),
                                              [](const Source& a, const Source& b) { return a.pairs < b.pairs; });
    for (double rate = kPilotMargin * reach_; !is_complete();) {
      const PilotFloor pilot = pilot_floor(passes_, largest, rate);
      count_down_to(std::min(Score(pilot.score), lowest_asked_));
      rate = kRetryFactor * std::max(rate, pilot.rate);
    }
    curve_.impostor.append(-HUGE_VAL, impostor_weight_ - curve_.impostor.total());
    return RocCurve(std::move(curve_));
  }

 private:
  void list_edges() {
    for (Index i = curve_.genuine.size() - 1; i >= 0; --i)
      if (const auto score = Score(curve_.genuine.score(i)); uncounted_.empty() || uncounted_.back() != score)
        uncounted_.push_back(score);
    for (const double threshold : curve_.asked_thresholds) {
      lowest_asked_ = std::min(lowest_asked_, least_score_reaching<Score>(threshold));
      add_edge(least_score_reaching<Score>(threshold));
    }
  }

  void add_edge(Score edge) {
    const auto place = std::lower_bound(uncounted_.begin(), uncounted_.end(), edge);
    if (place == uncounted_.end() || *place != edge) uncounted_.insert(place, edge);
  }

  /// Whether every edge that is left has an FPR beyond the reach, and was not asked for.
  [[nodiscard]] bool is_complete() const {
    if (uncounted_.empty()) return true;
    const bool is_past_reach = reach_ < 1 && curve_.impostor.total() / impostor_weight_ > reach_;
    return is_past_reach && uncounted_.back() < lowest_asked_;
  }

  /// Takes the edges that a saved pass took, whatever the memory limit is now.
  void resume(double lowest_edge) {
    const auto floor = least_score_reaching<Score>(lowest_edge);
    if (std::isnan(lowest_edge) || (lowest_counted_ && floor >= *lowest_counted_)) refuse_damaged(passes_.function());
    add_edge(floor);
    count_edges_from(first_reaching(uncounted_, floor));
  }

  /// Counts the impostors from the last edge counted down to `floor`, in as many passes as the memory limit needs.
  void count_down_to(Score floor) {
    constexpr Index kBytesPerEdge = EdgeIndex<Score>::kBytesPerEdge + 2 * (sizeof(std::int64_t) + sizeof(double));
    constexpr Index kFewestEdges = 16;
    constexpr Index kMostEdges = Index(1) << 30;  // bins are numbered in 32 bits
    if (floor > uncounted_.front() && (!lowest_counted_ || floor < *lowest_counted_)) add_edge(floor);
    const Index slice = std::clamp<Index>((memory_limit_ - spare_bytes()) / kBytesPerEdge, kFewestEdges, kMostEdges);
    const Index lowest = first_reaching(uncounted_, floor);
    while (std::ssize(uncounted_) > lowest && !is_complete())
      count_edges_from(std::max(lowest, std::ssize(uncounted_) - slice));
  }

  /// For the threads' own counters and batches.
  [[nodiscard]] Index spare_bytes() const { return memory_limit_ / 4; }

  void count_edges_from(Index first) {
    const auto edges = std::span<const Score>(uncounted_).subspan(first);
    std::vector<Score> bounded;
    if (lowest_counted_) {
      // One more edge fences off the scores that an earlier pass has counted.
      bounded.assign(edges.begin(), edges.end());
      bounded.push_back(*lowest_counted_);
    }
    const std::vector<double> weights = weigh_bins(EdgeIndex<Score>(lowest_counted_ ? bounded : edges));
    curve_.impostor.reserve_more(
        std::count_if(weights.begin(), weights.end(), [](double weight) { return weight > 0; }) + 1);
    for (Index edge = std::ssize(edges) - 1; edge >= 0; --edge) {
      if (const double above = weights[2 * edge + 2]; above > 0)
        curve_.impostor.append(std::nextafter(double(edges[edge]), HUGE_VAL), above);
      curve_.impostor.append(edges[edge], weights[2 * edge + 1]);
    }
    lowest_counted_ = edges.front();
    uncounted_.resize(first);
  }

  [[nodiscard]] std::vector<double> weigh_bins(const EdgeIndex<Score>& index) {
    std::vector<double> weights;
    if (row_weights_ != nullptr) {
      WeightedHistogram<Score> histogram(index, *row_weights_, passes_.threads());
      passes_.run("impostor pairs", sources_.front(), {&histogram}, index.lowest_edge());
      for (Index bin = 0; bin < index.bins(); ++bin) weights.push_back(histogram.weight_in(bin));
      return weights;
    }
    for (const Source& source : sources_) {
      Histogram<Score> histogram(index, passes_.threads(), spare_bytes());
      Reducers reducers = std::exchange(riders_, {});
      reducers.insert(reducers.begin(), &histogram);
      passes_.run("impostor pairs", source, reducers, index.lowest_edge());
      weights.resize(index.bins());
      for (Index bin = 0; bin < index.bins(); ++bin) weights[bin] += source.weight * double(histogram.totals()[bin]);
    }
    return weights;
  }

  Passes& passes_;
  CurveData curve_;
  std::span<const Source> sources_;
  std::int64_t memory_limit_;
  const RowWeights* row_weights_;
  Reducers riders_;
  double impostor_weight_ = 0;
  double reach_ = 0;              ///< The FPR up to which to count.
  std::vector<Score> uncounted_;  ///< Edges, ascending; they are counted from the top.
  std::optional<Score> lowest_counted_;
  Score lowest_asked_ = std::numeric_limits<Score>::infinity();
};

}  // namespace pairrank::detail
