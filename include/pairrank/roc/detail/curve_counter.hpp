#pragma once
// The exact ROC in one pass: the genuine scores are the bin edges, and the impostors are only counted.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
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

/// Beyond `exact_fpr`, a curve may be estimated from this `sample` of its impostors.
struct BodySource {
  Source sample;
  double exact_fpr;
};

/// Completes a curve that has its genuine scores, by counting the impostors from the highest edge down.
template <Real Score>
class CurveCounter {
 public:
  /// `curve` has its `genuine`, `genuine_pairs`, `max_fpr`, `asked_thresholds` and `sampling`.
  CurveCounter(Passes& passes, CurveData curve, const Source& impostors, std::optional<BodySource> body,
               std::int64_t memory_limit)
      : passes_(passes),
        curve_(std::move(curve)),
        impostors_(impostors),
        body_(std::move(body)),
        memory_limit_(memory_limit) {
    curve_.binned = true;
    curve_.impostor_pairs = impostors.pairs;
    reach_ = body_ ? body_->exact_fpr : fpr_to_count(curve_.max_fpr, impostors.pairs, curve_.sampling);
    for (const double threshold : curve_.asked_thresholds) asked_.push_back(least_score_reaching<Score>(threshold));
    std::sort(asked_.begin(), asked_.end(), std::greater{});
    lowest_edge_ = std::min(Score(curve_.genuine.score(curve_.genuine.size() - 1)), lowest_asked());
  }

  /// `riders` are further reducers, which share the first pass.
  RocCurve count(Reducers riders = {}) && {
    // A pilot that proved wrong may be far off, and a pass too many costs more than a floor too low.
    constexpr double kRetryFactor = 16;
    riders_ = std::move(riders);
    if (impostors_.kept) count_down_to(Score(impostors_.kept->floor));
    for (double rate = reach_; !is_complete();) {
      const PilotFloor pilot = pilot_floor(passes_, impostors_, rate);
      count_down_to(std::min(Score(pilot.score), lowest_asked()));
      rate = kRetryFactor * std::max(rate, pilot.rate);
    }
    if (body_ && is_uncounted(lowest_edge_)) estimate_body();
    curve_.impostor.append(-HUGE_VAL, impostors_.total_weight - curve_.impostor.total());
    return RocCurve(std::move(curve_));
  }

 private:
  static constexpr Score kInfinity = std::numeric_limits<Score>::infinity();

  [[nodiscard]] Score lowest_asked() const { return asked_.empty() ? kInfinity : asked_.back(); }
  [[nodiscard]] bool is_uncounted(Score edge) const { return !lowest_counted_ || edge < *lowest_counted_; }

  /// Whether every edge that is left has an FPR beyond the reach, and was not asked for.
  [[nodiscard]] bool is_complete() const {
    const bool is_past_reach = reach_ < 1 && curve_.impostor.total() / impostors_.total_weight > reach_;
    return !is_uncounted(lowest_edge_) || (is_past_reach && !is_uncounted(lowest_asked()));
  }

  /// With a body it goes all the way, since the memory limit must not decide where the exact counts end.
  void count_down_to(Score floor) {
    floor = std::max(floor, lowest_edge_);
    while (is_uncounted(floor) && (body_ || !is_complete())) count_slice(impostors_, floor, curve_.impostor);
  }

  /// Shares out the weight that the exact counts have left as the sample's pairs under them are shared out.
  void estimate_body() {
    const Source& sample = body_->sample;
    const double exact_weight = curve_.impostor.total();
    const double share = double(sample.pairs) / double(impostors_.pairs);
    curve_.body = {.exact_fpr = exact_weight / impostors_.total_weight,
                   .threshold = *lowest_counted_,
                   .impostor_share = share,
                   .effective_pairs = double(sample.pairs) / (1 - share) / sample.design_effect()};
    Tally seen;
    const double in_exact_part = count_slice(sample, lowest_edge_, seen);
    while (is_uncounted(lowest_edge_)) count_slice(sample, lowest_edge_, seen);
    const double scale = (impostors_.total_weight - exact_weight) / (sample.total_weight - in_exact_part);
    const auto estimate_of_first = [&](Index entries) {
      const double estimate = scale * seen.weight_of_first(entries);
      return sample.weights != nullptr ? estimate : std::round(estimate);
    };
    for (Index entry = 0; entry < seen.size(); ++entry)
      curve_.impostor.append(seen.score(entry), estimate_of_first(entry + 1) - estimate_of_first(entry));
  }

  /// The highest edges that are left, ascending: at most `most`, down to `floor`, which is itself one.
  [[nodiscard]] std::vector<Score> next_edges(Score floor, Index most) const {
    const Tally& genuine = curve_.genuine;
    Index entry = lowest_counted_ ? genuine.entries_at_least(*lowest_counted_) : 0;
    const Index end = genuine.entries_above(floor);
    std::vector<Score> edges;
    edges.reserve(std::min(end - entry + std::ssize(asked_) + 1, most) + 1 + simd::kEdgeWindow);
    const auto add = [&](Score edge) {
      if (std::ssize(edges) < most && (edges.empty() ? is_uncounted(edge) : edge < edges.back())) edges.push_back(edge);
    };
    const auto add_genuine_above = [&](Score edge) {
      for (; entry < end && genuine.score(entry) > edge && std::ssize(edges) < most; ++entry)
        add(Score(genuine.score(entry)));
    };
    for (const Score edge : asked_) {
      add_genuine_above(edge);
      if (edge > floor) add(edge);
    }
    add_genuine_above(floor);
    add(floor);
    std::reverse(edges.begin(), edges.end());
    return edges;
  }

  /// As many as the memory limit allows, or those that a saved pass took, whatever the limit is now.
  [[nodiscard]] std::vector<Score> edges_of_next_pass(const Source& source, Score floor) const {
    constexpr Index kBytesPerEdge = EdgeIndex<Score>::kBytesPerEdge + 2 * sizeof(std::int64_t);
    constexpr Index kFewestEdges = 16;
    constexpr Index kMostEdges = Index(1) << 30;  // bins are numbered in 32 bits
    const Journal::Entry* saved = source.keeps_down_to(floor) ? nullptr : passes_.journal().next_saved();
    if (saved == nullptr) {
      const Index copies = source.weights != nullptr ? passes_.threads() : 1;
      const Index fitting = (memory_limit_ - spare_bytes()) / (copies * kBytesPerEdge);
      return next_edges(floor, std::clamp(fitting, kFewestEdges, kMostEdges));
    }
    const auto saved_floor = least_score_reaching<Score>(saved->lowest_edge);
    if (std::isnan(saved->lowest_edge) || !is_uncounted(saved_floor)) refuse_damaged(passes_.function());
    return next_edges(saved_floor, kMostEdges);
  }

  /// For the threads' own counters and batches.
  [[nodiscard]] Index spare_bytes() const { return memory_limit_ / 4; }

  /// One pass, which adds to `counted`. It returns the weight that lies at or above the edges of earlier passes.
  double count_slice(const Source& source, Score floor, Tally& counted) {
    std::vector<Score> edges = edges_of_next_pass(source, floor);
    const Index last_bin = 2 * std::ssize(edges);
    if (lowest_counted_) edges.push_back(*lowest_counted_);
    const EdgeIndex<Score> index(std::move(edges));
    lowest_counted_ = index.lowest_edge();
    double counted_before = 0;
    const auto weigh_with = [&](auto&& histogram) {
      Reducers reducers = std::exchange(riders_, {});
      reducers.insert(reducers.begin(), &histogram);
      passes_.run(curve_.body ? "sampled pairs" : "impostor pairs", source, reducers, index.lowest_edge());
      counted.reserve_more(std::min<Index>(last_bin, source.pairs) + 1);
      histogram.for_each_bin_from_top([&](Index bin, double weight) {
        if (bin > last_bin) counted_before += weight;
        if (bin <= last_bin && weight > 0) counted.append(index.least_in(bin), weight);
      });
    };
    if (source.weights != nullptr) {
      weigh_with(WeightedHistogram<Score>(index, source, passes_.threads()));
    } else {
      weigh_with(Histogram<Score>(index, passes_.threads(), spare_bytes(), passes_.shares_totals()));
    }
    return counted_before;
  }

  Passes& passes_;
  CurveData curve_;
  const Source& impostors_;
  std::optional<BodySource> body_;
  std::int64_t memory_limit_;
  Reducers riders_;
  double reach_ = 0;          ///< The FPR up to which to count exactly.
  std::vector<Score> asked_;  ///< The edges of the asked thresholds, descending.
  Score lowest_edge_ = 0;
  std::optional<Score> lowest_counted_;
};

}  // namespace pairrank::detail
