#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/bisect.hpp>
#include <pairrank/core/sum.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/roc/detail/tally.hpp>

namespace pairrank {

/// What happens when pairs are accepted at `score >= threshold`.
struct OperatingPoint {
  double fpr = 0;                     ///< Share of impostors accepted; also called FAR or FMR.
  double tpr = 0;                     ///< Share of genuine pairs accepted; also called TAR.
  double fnr = 1;                     ///< Share of genuine pairs rejected; also called FRR or FNMR.
  std::optional<double> threshold{};  ///< None when every pair is rejected.
  double false_accepts = 0;           ///< An exact count, or a sum of weights on a weighted curve.
  double false_rejects = 0;           ///< Likewise.
  bool below_resolution = false;      ///< The FPR asked for is under 1 / impostor pairs, so the data cannot show it.
  bool is_estimate = false;           ///< It lies in the curve's `sampled_body`.
};

/// A vertex of the curve. Straight lines join the vertices; a sloping one is a tie.
struct RocPoint {
  double fpr = 0;
  double tpr = 0;
  std::optional<double> threshold{};  ///< None at the origin, and where the score was counted but not kept.
};

/// Where a curve's exact counts end. Beyond that, its false accepts are estimated from a sample of the impostor pairs.
struct SampledBody {
  double exact_fpr = 0;        ///< Points under this FPR are exact. It is somewhat above the one that was asked for.
  double threshold = 0;        ///< So are the rates at this threshold and above.
  double impostor_share = 0;   ///< Of the sample among all the impostor pairs.
  double effective_pairs = 0;  ///< So many independent draws would be as precise as the sample.
};

namespace detail {

struct CurveData {
  Tally genuine{};
  Tally impostor{};
  std::int64_t genuine_pairs = 0;
  std::int64_t impostor_pairs = 0;
  double max_fpr = 1;
  /// Impostors were only counted between thresholds. Each count stands just above the lower one, which ranks it
  /// rightly against every genuine score and every threshold of `asked_thresholds`.
  bool binned = false;
  std::vector<double> asked_thresholds{};
  std::optional<PairSampling> sampling{};
  std::optional<SampledBody> body{};
};

/// The weights accepted at one score.
struct Vertex {
  double score = 0;
  double impostor = 0;
  double genuine = 0;
};

/// Calls `visit(before, after)` for each distinct score from the highest down, until it returns false.
void for_each_segment(const CurveData& data, auto&& visit) {
  const Tally& genuine = data.genuine;
  const Tally& impostor = data.impostor;
  Vertex before;
  for (Index g = 0, i = 0; g < genuine.size() || i < impostor.size();) {
    const double score = std::max(g < genuine.size() ? genuine.score(g) : -HUGE_VAL,  //
                                  i < impostor.size() ? impostor.score(i) : -HUGE_VAL);
    while (g < genuine.size() && genuine.score(g) == score) ++g;
    while (i < impostor.size() && impostor.score(i) == score) ++i;
    const Vertex after{score, impostor.weight_of_first(i), genuine.weight_of_first(g)};
    if (!visit(before, after)) return;
    before = after;
  }
}

/// The genuine weight where the segment reaches the impostor weight `at`, which lies within it.
inline double genuine_at(const Vertex& before, const Vertex& after, double at) {
  return std::lerp(before.genuine, after.genuine, (at - before.impostor) / (after.impostor - before.impostor));
}

/// The FPR at which the linearly interpolated curve has FPR = `scale` FNR + `gap`, or the nearest that it comes.
inline double fpr_where_rates_cross(const CurveData& data, double gap, double scale = 1) {
  const double genuine = data.genuine.total();
  const double impostor = data.impostor.total();
  const auto excess = [&](const Vertex& vertex) {
    return vertex.impostor / impostor - scale * ((genuine - vertex.genuine) / genuine) - gap;
  };
  if (excess({}) >= 0) return 0;
  const auto vertex_at = [&](double score) {
    return Vertex{score, data.impostor.weight_at_least(score), data.genuine.weight_at_least(score)};
  };
  std::optional<double> crossing;  // the highest score with no shortfall
  for (const Tally* tally : {&data.genuine, &data.impostor}) {
    const auto has_crossed = [&](Index entry) { return excess(vertex_at(tally->score(entry))) >= 0; };
    if (const Index entry = first_where(Index(0), tally->size(), has_crossed); entry < tally->size())
      crossing = std::max(crossing.value_or(-HUGE_VAL), tally->score(entry));
  }
  if (!crossing) return 1;
  const Vertex before{0, data.impostor.weight_above(*crossing), data.genuine.weight_above(*crossing)};
  const Vertex after = vertex_at(*crossing);
  const double along = excess(before) / (excess(before) - excess(after));
  return std::lerp(before.impostor, after.impostor, along) / impostor;
}

}  // namespace detail

/// An exact empirical ROC curve, from `roc_curve` or `pair_roc`. A query that its counts cannot answer throws
/// `std::invalid_argument`; none is estimated, unless a sample was asked for.
class RocCurve {
 public:
  explicit RocCurve(detail::CurveData data) : data_(std::move(data)) {}

  /// The number of genuine scores, leaving out those of weight 0.
  [[nodiscard]] std::int64_t genuine_pairs() const { return data_.genuine_pairs; }
  [[nodiscard]] std::int64_t impostor_pairs() const { return data_.impostor_pairs; }
  /// None unless sampling was asked for. With it, every count and rate of this curve is of the pairs that were scored.
  [[nodiscard]] const std::optional<PairSampling>& sampling() const { return data_.sampling; }

  /// None unless `exact_fpr` was set. With it, the counts and rates are still those of all the pairs.
  [[nodiscard]] const std::optional<SampledBody>& sampled_body() const { return data_.body; }

  /// The curve is known from an FPR of 0 up to this one.
  [[nodiscard]] double max_fpr() const { return data_.max_fpr; }

  /// The best TPR among thresholds whose FPR is at most `fpr`, never interpolated, at the highest threshold that
  /// reaches it. O(log n).
  [[nodiscard]] OperatingPoint at_fpr(double fpr) const {
    check_known("at_fpr", fpr);
    const Index allowed = data_.impostor.entries_within(fpr);
    const Index accepted = allowed == data_.impostor.size()
                               ? data_.genuine.size()
                               : data_.genuine.entries_above(data_.impostor.score(allowed));
    OperatingPoint point =
        accepted > 0 ? point_at(data_.genuine.score(accepted - 1)) : OperatingPoint{.false_rejects = genuine_weight()};
    point.below_resolution = fpr < 1 / double(impostor_pairs());
    point.is_estimate = data_.body && fpr >= data_.body->exact_fpr;
    return point;
  }

  /// The rates at `threshold`. A curve from `pair_roc` knows them at the genuine scores within its `max_fpr`, and at
  /// the `thresholds` of its options.
  [[nodiscard]] OperatingPoint at_threshold(double threshold) const {
    if (std::isnan(threshold)) reject("at_threshold", option("threshold"), " is NaN", cure("pass a score"));
    const OperatingPoint point = point_at(threshold);
    if (!data_.binned || std::count(data_.asked_thresholds.begin(), data_.asked_thresholds.end(), threshold) > 0)
      return point;
    if (point.fpr > max_fpr() || !data_.genuine.has(threshold))
      reject("at_threshold", "the impostors were not counted at ", threshold,
             cure("list it in the ", option("thresholds"), " option of pair_roc"));
    return point;
  }

  /// The probability that a genuine score beats an impostor score, a tie counting one half. O(n).
  [[nodiscard]] double auc() const {
    check_known("auc", 1);
    return partial_auc(1);
  }

  /// The area under the curve from an FPR of 0 to `fpr`. Divided by `fpr`, it is the mean TPR there.
  [[nodiscard]] double partial_auc(double fpr) const {
    check_known("partial_auc", fpr);
    const double limit = fpr * impostor_weight();
    const double unit = std::ldexp(1.0, -std::ilogb(genuine_weight()));  // exact, and keeps the products in range
    detail::CompensatedSum area;
    detail::for_each_segment(data_, [&](const detail::Vertex& before, const detail::Vertex& after) {
      const bool whole = after.impostor <= limit;
      const double height = whole ? after.genuine : detail::genuine_at(before, after, limit);
      area += (std::min(after.impostor, limit) - before.impostor) * ((before.genuine + height) * unit);
      return whole;
    });
    return area.value() / (2 * genuine_weight() * unit * impostor_weight());
  }

  /// The rate where the linearly interpolated curve crosses FPR = FNR; none if that is beyond `max_fpr()`.
  [[nodiscard]] std::optional<double> eer() const {
    const double rate = detail::fpr_where_rates_cross(data_, 0);
    return rate <= max_fpr() ? std::optional(rate) : std::nullopt;
  }

  /// The vertices from (0, 0) to an FPR of `max_fpr()`: one for each distinct score, or from `pair_roc` the corners.
  [[nodiscard]] std::vector<RocPoint> points() const {
    std::vector<RocPoint> points(1);
    const auto add = [&](const RocPoint& point) {
      const bool prolongs = points.size() > 1 && !points.back().threshold && point.tpr == points.back().tpr;
      (prolongs ? points.back() : points.emplace_back()) = point;
    };
    detail::for_each_segment(data_, [&](const detail::Vertex& before, const detail::Vertex& after) {
      const double fpr = after.impostor / impostor_weight();
      if (fpr <= max_fpr()) {
        const bool kept = !data_.binned || after.genuine > before.genuine;
        add({fpr, after.genuine / genuine_weight(), kept ? std::optional(after.score) : std::nullopt});
      } else if (points.back().fpr < max_fpr()) {
        add({max_fpr(), detail::genuine_at(before, after, max_fpr() * impostor_weight()) / genuine_weight()});
      }
      return fpr <= max_fpr();
    });
    return points;
  }

  /// For the library's own measures.
  friend const detail::CurveData& data_of(const RocCurve& curve) { return curve.data_; }

 private:
  [[nodiscard]] double genuine_weight() const { return data_.genuine.total(); }
  [[nodiscard]] double impostor_weight() const { return data_.impostor.total(); }

  void check_known(std::string_view function, double fpr) const {
    detail::check_rate(function, "fpr", fpr);
    if (fpr > max_fpr())
      reject(function, "this needs the curve up to an FPR of ", fpr, ", but it was counted up to ", max_fpr(),
             cure("raise ", option("max_fpr")));
  }

  [[nodiscard]] OperatingPoint point_at(double threshold) const {
    const double true_accepts = data_.genuine.weight_at_least(threshold);
    const double false_accepts = data_.impostor.weight_at_least(threshold);
    const double false_rejects = genuine_weight() - true_accepts;
    return {.fpr = false_accepts / impostor_weight(),
            .tpr = true_accepts / genuine_weight(),
            .fnr = false_rejects / genuine_weight(),
            .threshold = threshold,
            .false_accepts = false_accepts,
            .false_rejects = false_rejects,
            .is_estimate = data_.body && threshold < data_.body->threshold};
  }

  detail::CurveData data_;
};

}  // namespace pairrank
