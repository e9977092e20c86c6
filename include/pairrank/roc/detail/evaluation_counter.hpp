#pragma once
// The passes of an evaluation. The first makes the curve, and keeps the highest impostors if they are few. The later
// ones depend on the curve's thresholds, and read those kept pairs. For a lower threshold they score the pairs again:
// all of them if it is that of an exact point, and else a sample.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/count/error_counts.hpp>
#include <pairrank/roc/detail/count/genuine_by_part.hpp>
#include <pairrank/roc/detail/count/genuine_tally.hpp>
#include <pairrank/roc/detail/count/highest_pairs.hpp>
#include <pairrank/roc/detail/count/tail.hpp>
#include <pairrank/roc/detail/curve_counter.hpp>
#include <pairrank/roc/detail/evaluation_plan.hpp>
#include <pairrank/roc/detail/grouped_rows.hpp>
#include <pairrank/roc/detail/pass/passes.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>
#include <pairrank/roc/detail/pass/source.hpp>
#include <pairrank/roc/evaluate_options.hpp>
#include <pairrank/roc/evaluation.hpp>
#include <pairrank/roc/sampling_intervals.hpp>

namespace pairrank::detail {

/// What an evaluation asks of its passes. Only the class below knows the precision of the scores.
class EvaluationCounter {
 public:
  virtual ~EvaluationCounter() = default;

  [[nodiscard]] virtual const PairTotals& totals() const = 0;
  /// The least score of that precision that is accepted at `threshold`.
  [[nodiscard]] virtual double least_reaching(double threshold) const = 0;

  /// The first pass. Call it once, before the members below.
  [[nodiscard]] virtual RocCurve count_curve() = 0;
  /// The same curve, counted further.
  [[nodiscard]] virtual RocCurve count_up_to(const RocCurve& curve, double max_fpr) = 0;
  /// The same with each pair of identities counted once in the FPR. The pairs must not be chosen ones.
  [[nodiscard]] virtual RocCurve balanced_curve(const RocCurve& curve, double max_fpr) = 0;
  /// None if the group lacks genuine or impostor pairs.
  [[nodiscard]] virtual std::optional<RocCurve> group_curve(int group) = 0;
  /// Each identity's part in 1 - AUC through its genuine pairs, for a whole curve.
  [[nodiscard]] virtual std::vector<double> auc_losses(const RocCurve& curve) const = 0;

  /// For each of `ranks`, the impostor score that so many others match or beat, if there is one. With a `stride`
  /// above 1 they are estimated from one row and one column in each stride.
  [[nodiscard]] virtual std::vector<std::optional<double>> scores_at(std::span<const std::int64_t> ranks,
                                                                     Index stride) = 0;
  /// Calls `use(threshold, accepts)` for each of the ascending `thresholds`, which are from `least_reaching`, and
  /// returns the `count` worst impostor pairs. It takes one pass, unless the counters of all the thresholds would pass
  /// their half of the memory limit.
  virtual std::vector<ScoredPair> count_accepts(const RocCurve& curve, std::span<const double> thresholds, Index count,
                                                FunctionRef<void(double, const AcceptCounts&)> use) = 0;
  /// Without a threshold, every pair is rejected.
  [[nodiscard]] virtual RejectCounts rejects_at(std::optional<double> threshold) const = 0;
  [[nodiscard]] virtual std::vector<ScoredPair> lowest_genuine() const = 0;
};

template <Real Score>
class CounterInPrecision final : public EvaluationCounter {
 public:
  /// `plan`, `pairs` and `passes` must outlive this. `scores` are the genuine pairs'.
  CounterInPrecision(const EvaluationPlan& plan, const LabelledPairs& pairs, Passes& passes, std::vector<Score> scores,
                     Source impostors)
      : plan_(plan),
        people_(plan.people),
        options_(plan.options),
        passes_(passes),
        sampling_(pairs.sampling),
        impostors_(std::move(impostors)),
        totals_{coverage(), {}} {
    GenuinePairs<Score> genuine{pairs.genuine, std::move(scores)};
    if (options_.worst_pairs > 0) lowest_genuine_ = lowest_pairs(genuine, options_.worst_pairs, plan.pair_names);
    by_part_.emplace(people_, genuine, impostors_.weights, passes.team());
    sorted_genuine_ = tally_of(std::move(genuine), impostors_.weights, passes.team());
    genuine_pairs_ = pairs.genuine.pairs_that_count();
    totals_.genuine = by_part_->rejects_at(std::nullopt);
    if (coverage() != Coverage::all_pairs) totals_.impostor = impostor_totals(people_, impostors_);
    if (pairs.body_sample) sample_ = impostors_.over(*pairs.body_sample, impostors_.weights);
  }

  [[nodiscard]] const PairTotals& totals() const override { return totals_; }
  [[nodiscard]] double least_reaching(double threshold) const override {
    return least_score_reaching<Score>(threshold);
  }

  /// Until `count_curve`, which takes them.
  [[nodiscard]] const Tally& sorted_genuine() const { return sorted_genuine_; }

  [[nodiscard]] RocCurve count_curve() override {
    std::optional<Tail> tail;
    if (!impostors_.kept) plan_tail(tail);
    // Version 2 saved one more choice before a whole curve.
    if (passes_.journal().version() == 2 && options_.max_fpr == 1) (void)passes_.agree_on(0, 0);
    CurveData data = blank_curve(std::move(sorted_genuine_), genuine_pairs_, options_.max_fpr);
    data.asked_thresholds = options_.thresholds;
    RocCurve curve = count(std::move(data), impostors_, body_of(sample_), tail ? Reducers{&*tail} : Reducers{});
    if (tail) impostors_.kept = std::move(*tail).kept();
    if (impostors_.kept && impostors_.kept->floor == HUGE_VAL) impostors_.kept.reset();
    // The later passes follow from the intervals, which earlier versions drew otherwise.
    passes_.journal().drop_rest_of_earlier_version();
    lower_exact_floor(curve);
    return curve;
  }

  [[nodiscard]] RocCurve count_up_to(const RocCurve& curve, double max_fpr) override {
    return count(blank_curve(data_of(curve).genuine, genuine_pairs_, max_fpr), impostors_, std::nullopt);
  }

  [[nodiscard]] RocCurve balanced_curve(const RocCurve& curve, double max_fpr) override {
    const PairWeights weights = balanced_weights();
    Source impostors = impostors_.over(*impostors_.set, &weights);
    impostors.kept = std::move(impostors_.kept);
    std::optional<Source> sample;
    if (sample_) sample = sample_->over(*sample_->set, &weights);
    RocCurve balanced = count(blank_curve(data_of(curve).genuine, genuine_pairs_, max_fpr), impostors, body_of(sample));
    impostors_.kept = std::move(impostors.kept);
    return balanced;
  }

  [[nodiscard]] std::optional<RocCurve> group_curve(int group) override {
    const auto part_of = [&](const Source& all) { return all.part(people_.select(people_.parts_of(*all.set), group)); };
    auto [genuine, pairs] = by_part_->within(group);
    const Source impostors = part_of(impostors_);
    if (pairs == 0 || impostors.pairs == 0) return std::nullopt;
    // A small group has too few pairs in the sample, and costs little to count in full.
    std::optional<Source> sample;
    if (has_sampled_body()) sample = part_of(*sample_);
    if (sample && sample->pairs < kFewestSampled) sample.reset();
    return count(blank_curve(std::move(genuine), pairs, options_.max_fpr), impostors, body_of(sample));
  }

  [[nodiscard]] std::vector<double> auc_losses(const RocCurve& curve) const override {
    return by_part_->losses(data_of(curve).impostor);
  }

  [[nodiscard]] std::vector<std::optional<double>> scores_at(std::span<const std::int64_t> ranks,
                                                             Index stride) override {
    const auto [least, most] = std::minmax_element(ranks.begin(), ranks.end());
    const bool is_deep = sample_ && double(*least) > tail_rate_ * double(impostors_.pairs);
    const Source& whole = is_deep ? *sample_ : impostors_;
    stride = Index(std::ceil(double(stride) * std::sqrt(double(whole.pairs) / double(impostors_.pairs))));
    const Source part = whole.part(one_in_each_stride(*whole.set, stride, stride));
    const double share = double(part.pairs) / double(impostors_.pairs);
    const auto in_part = [&](std::int64_t rank) { return Index(share * double(rank)); };
    const auto highest = highest_scores(passes_, part, in_part(*most) + 1, "highest impostors");
    std::vector<std::optional<double>> scores(ranks.size());
    for (Index k = 0; k < std::ssize(ranks); ++k)
      if (in_part(ranks[k]) < std::ssize(highest)) scores[k] = highest[in_part(ranks[k])].score;
    return scores;
  }

  std::vector<ScoredPair> count_accepts(const RocCurve& curve, std::span<const double> thresholds, Index count,
                                        FunctionRef<void(double, const AcceptCounts&)> use) override {
    const Index sampled = sample_ ? first_reaching(thresholds, exact_floor_) : 0;
    HighestPairs worst(impostors_, count, floor_of_highest(curve, count), plan_.pair_names, passes_.threads());
    count_accepts_in(impostors_, thresholds.subspan(sampled), count > 0 ? Reducers{&worst} : Reducers{}, use);
    if (sampled == 0) return worst.highest_first();
    const CurveData& data = data_of(curve);
    count_accepts_in(*sample_, thresholds.first(sampled), {}, [&](double threshold, AcceptCounts accepts) {
      // Where the curve knows their sum, the two must agree.
      const double scale = data.genuine.has(threshold) && accepts.total() > 0
                               ? data.impostor.weight_at_least(threshold) / accepts.total()
                               : impostors_.total_weight / sample_->total_weight;
      for (double& entry : accepts.table) entry *= scale;
      use(threshold, accepts);
    });
    return worst.highest_first();
  }

  [[nodiscard]] RejectCounts rejects_at(std::optional<double> threshold) const override {
    return by_part_->rejects_at(threshold);
  }

  [[nodiscard]] std::vector<ScoredPair> lowest_genuine() const override { return lowest_genuine_; }

 private:
  static constexpr std::int64_t kFewestSampled = std::int64_t(1) << 18;

  [[nodiscard]] Coverage coverage() const {
    if (impostors_.scorer == nullptr || plan_.identities.gallery_start) return Coverage::chosen_pairs;
    return impostors_.set->has_holes() ? Coverage::random_sample : Coverage::all_pairs;
  }

  [[nodiscard]] std::int64_t half_of_memory() const { return options_.memory_limit / 2; }
  [[nodiscard]] bool has_sampled_body() const { return sample_ && asks_for_sampled_body(plan_.counting); }

  [[nodiscard]] std::optional<BodySource> body_of(const std::optional<Source>& sample) const {
    if (!sample || !has_sampled_body()) return std::nullopt;
    return BodySource{sample->over(*sample->set, sample->weights), *options_.exact_fpr};
  }

  [[nodiscard]] CurveData blank_curve(Tally genuine, std::int64_t pairs, double max_fpr) const {
    return {.genuine = std::move(genuine), .genuine_pairs = pairs, .max_fpr = max_fpr, .sampling = sampling_};
  }

  [[nodiscard]] RocCurve count(CurveData data, const Source& impostors, std::optional<BodySource> body,
                               Reducers riders = {}) {
    // A tail seldom comes near its half of the limit.
    const std::int64_t memory = options_.memory_limit - options_.memory_limit / 4;
    return CurveCounter<Score>(passes_, std::move(data), impostors, std::move(body), memory).count(std::move(riders));
  }

  [[nodiscard]] PairWeights balanced_weights() const {
    std::vector<double> weights = plan_.counting.weights;
    weights.resize(plan_.identities.codes.size(), 1);
    for (const Span positions : people_.identities)
      for (Index position = positions.begin; position < positions.end; ++position)
        weights[people_.listed.rows[position]] /= double(positions.size());
    return PairWeights::of_joint_rows(weights, std::nullopt, WeightsOf::people);
  }

  /// The share of the impostors that the later passes will read.
  [[nodiscard]] double rate_to_keep() const {
    constexpr double kRoomForLimits = 1.5;
    constexpr double kEnoughAccepts = 8192;  // in the sample, for the spread between identities
    const double for_worst = double(options_.worst_pairs) / double(impostors_.pairs);
    if (has_sampled_body()) return std::max(for_worst, *options_.exact_fpr);
    double highest = for_worst;
    for (const double fpr : sample_ ? options_.fprs : plan_.target_fprs(impostors_.pairs))
      highest = std::max(highest, fpr);
    if (options_.max_fpr < 1 && people_.groups > 0) highest = std::max(highest, options_.max_fpr);
    const double rate = kRoomForLimits * fpr_to_count(highest, impostors_.pairs, sampling_);
    return sample_ ? std::max(rate, kEnoughAccepts / double(sample_->pairs)) : rate;
  }

  /// The tail keeps nothing if the later passes will need too many pairs.
  void plan_tail(std::optional<Tail>& tail) {
    // Keeping, sorting and reading a pair costs about as much as scoring this many again.
    constexpr Index kPairsPerKept = 64;
    constexpr Index kAlwaysWorthKeeping = Index(1) << 16;
    const Index worthwhile = std::max<Index>(impostors_.pairs / kPairsPerKept, kAlwaysWorthKeeping);
    const Index capacity = passes_.agree_on(std::min<Index>(worthwhile, half_of_memory() / Tail::kBytesPerPair), 0);
    tail_rate_ = rate_to_keep();
    const PilotFloor pilot = pilot_floor(passes_, impostors_, tail_rate_);
    exact_floor_ = pilot.score;
    for (const double threshold : options_.thresholds) exact_floor_ = std::min(exact_floor_, least_reaching(threshold));
    const bool fits = pilot.rate * double(impostors_.pairs) <= double(capacity);
    tail.emplace(*impostors_.set, fits ? exact_floor_ : HUGE_VAL, capacity, passes_.threads(),
                 passes_.journal().is_of_earlier_version());
  }

  void lower_exact_floor(const RocCurve& curve) {
    if (curve.sampled_body()) {
      exact_floor_ = curve.sampled_body()->threshold;
      return;
    }
    for (const double fpr : options_.fprs)
      exact_floor_ = std::min(exact_floor_, curve.at_fpr(fpr).threshold.value_or(HUGE_VAL));
  }

  /// `riders` share the first pass.
  void count_accepts_in(const Source& source, std::span<const double> thresholds, Reducers riders,
                        FunctionRef<void(double, const AcceptCounts&)> use) {
    const std::vector<Score> levels(thresholds.begin(), thresholds.end());
    const Index fitting = half_of_memory() / passes_.threads() / AcceptCounter<Score>::bytes_per_threshold(people_);
    const Index at_once = passes_.agree_on(std::max<Index>(fitting, 1), 1);
    for (Index first = 0; first < std::ssize(levels); first += at_once) {
      const auto slice = std::span(levels).subspan(first, std::min(at_once, std::ssize(levels) - first));
      AcceptCounter<Score> counter(people_, source, slice, passes_.threads());
      riders.push_back(&counter);
      passes_.run("errors by identity", source, std::exchange(riders, {}));
      for (Index level = 0; level < std::ssize(slice); ++level) use(slice[level], counter.total(level));
    }
    if (!riders.empty()) passes_.run("errors by identity", source, riders);
  }

  /// The highest score that `count` impostors are known to reach.
  [[nodiscard]] double floor_of_highest(const RocCurve& curve, Index count) const {
    const Tally& impostors = data_of(curve).impostor;
    const double rate = (double(count) - 0.5) / impostors.total();
    const Index entry = impostors.entries_within(rate);
    const bool is_counted = impostors_.weights == nullptr && entry < impostors.size() &&
                            (!curve.sampled_body() || rate < curve.sampled_body()->exact_fpr);
    return is_counted ? impostors.score(entry) : -HUGE_VAL;
  }

  const EvaluationPlan& plan_;
  const GroupedRows& people_;
  const EvaluateOptions& options_;
  Passes& passes_;
  std::optional<PairSampling> sampling_;
  Source impostors_;
  std::optional<Source> sample_;  ///< Of the impostors, if they are many and the whole curve is wanted.
  PairTotals totals_;
  std::optional<GenuineByPart> by_part_;
  Tally sorted_genuine_;
  std::int64_t genuine_pairs_ = 0;
  std::vector<ScoredPair> lowest_genuine_;
  double tail_rate_ = 1;
  double exact_floor_ = -HUGE_VAL;  ///< False accepts at lower thresholds are counted in the sample.
};

}  // namespace pairrank::detail
