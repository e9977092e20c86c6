#pragma once
// A curve as plain numbers, to store it or to send it to another process.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank {

/// The scores of one class.
struct ScoreCounts {
  std::vector<double> scores{};           ///< From the highest down.
  std::vector<double> running_weights{};  ///< Of the scores up to each, itself included. Empty if each weighs 1.
  std::int64_t pairs = 0;
};

/// All that a `RocCurve` knows.
struct CurveCounts {
  ScoreCounts genuine{};
  ScoreCounts impostor{};
  double max_fpr = 1;
  /// Whether each impostor score stands for all those between two genuine scores or `thresholds`, as from `pair_roc`.
  bool binned = false;
  std::vector<double> thresholds{};
  std::optional<PairSampling> sampling{};
  std::optional<SampledBody> sampled_body{};
};

namespace detail {

inline Tally tally_of_counts(std::string_view name, ScoreCounts counts) {
  constexpr std::string_view kFunction = "curve_from_counts";
  check_scores(kFunction, name, counts.scores);
  if (counts.scores.empty() || counts.pairs < 1 ||
      !std::is_sorted(counts.scores.begin(), counts.scores.end(), std::greater{}))
    reject(kFunction, option(name), " has no pair, or its scores do not descend",
           cure("pass what ", option("curve_counts"), " gave"));
  if (const std::vector<double>& running = counts.running_weights; !running.empty()) {
    check_length(kFunction, "running_weights", std::ssize(running), name, std::ssize(counts.scores));
    check_weights(kFunction, "running_weights", running);
    if (running.front() == 0 || !std::is_sorted(running.begin(), running.end()))
      reject(kFunction, "the running weights of ", option(name), " do not rise from above 0",
             cure("pass what ", option("curve_counts"), " gave"));
  }
  return Tally::of_running(std::move(counts.scores), std::move(counts.running_weights));
}

}  // namespace detail

[[nodiscard]] inline CurveCounts curve_counts(const RocCurve& curve) {
  const detail::CurveData& data = data_of(curve);
  return {.genuine = {data.genuine.scores(), data.genuine.running_weights(), data.genuine_pairs},
          .impostor = {data.impostor.scores(), data.impostor.running_weights(), data.impostor_pairs},
          .max_fpr = data.max_fpr,
          .binned = data.binned,
          .thresholds = data.asked_thresholds,
          .sampling = data.sampling,
          .sampled_body = data.body};
}

/// The curve that gave these counts. It answers every query with the same bits.
/// @throws std::invalid_argument for an empty class, a NaN, or scores or weights out of order.
[[nodiscard]] inline RocCurve curve_from_counts(CurveCounts counts) {
  detail::check_rate("curve_from_counts", "max_fpr", counts.max_fpr);
  detail::CurveData data{.genuine_pairs = counts.genuine.pairs,
                         .impostor_pairs = counts.impostor.pairs,
                         .max_fpr = counts.max_fpr,
                         .binned = counts.binned,
                         .asked_thresholds = std::move(counts.thresholds),
                         .sampling = counts.sampling,
                         .body = counts.sampled_body};
  data.genuine = detail::tally_of_counts("genuine", std::move(counts.genuine));
  data.impostor = detail::tally_of_counts("impostor", std::move(counts.impostor));
  return RocCurve(std::move(data));
}

}  // namespace pairrank
