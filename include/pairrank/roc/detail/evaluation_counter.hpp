#pragma once
// The passes of an evaluation. The first makes the curve, and keeps the highest impostors if they are few. The later
// ones depend on the curve's thresholds; they read those kept pairs, and score again only if they need lower ones.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/count/edge_index.hpp>
#include <pairrank/roc/detail/count/error_counts.hpp>
#include <pairrank/roc/detail/count/genuine_by_part.hpp>
#include <pairrank/roc/detail/count/highest_pairs.hpp>
#include <pairrank/roc/detail/count/histogram.hpp>
#include <pairrank/roc/detail/count/rank_sums.hpp>
#include <pairrank/roc/detail/count/tail.hpp>
#include <pairrank/roc/detail/curve_counter.hpp>
#include <pairrank/roc/detail/evaluation_plan.hpp>
#include <pairrank/roc/detail/grouped_rows.hpp>
#include <pairrank/roc/detail/infer/identity_counts.hpp>
#include <pairrank/roc/detail/infer/reweighed_rate.hpp>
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
  /// The curve on which each identity, and each pair of identities, counts once. The pairs must not be chosen ones.
  [[nodiscard]] virtual RocCurve balanced_curve(double max_fpr) = 0;
  /// None if the group lacks genuine or impostor pairs.
  [[nodiscard]] virtual std::optional<RocCurve> group_curve(int group) = 0;
  /// Each identity's part in 1 - AUC, for a whole curve.
  [[nodiscard]] virtual Influence auc_losses(const RocCurve& curve) const = 0;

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
  [[nodiscard]] virtual std::vector<ScoredPair> lowest_genuine(Index count) const = 0;
};

template <Real Score>
class CounterInPrecision final : public EvaluationCounter {
 public:
  /// `plan` and `passes` must outlive this.
  CounterInPrecision(const EvaluationPlan& plan, Passes& passes, GenuinePairs<Score> genuine, Source impostors,
                     std::optional<PairSampling> sampling)
      : plan_(plan),
        people_(plan.people),
        options_(plan.options),
        passes_(passes),
        sampling_(sampling),
        sorted_genuine_(Tally::of_ascending(GenuinePairs<Score>(genuine).ascending())),
        genuine_(people_, std::move(genuine)),
        impostors_(std::move(impostors)),
        parts_(people_.parts_of(*impostors_.set)),
        counted_(people_, parts_, coverage()),
        totals_{coverage(), genuine_.rejects_at(std::nullopt)} {
    if (coverage() != Coverage::all_pairs) totals_.impostor = impostor_totals(people_, impostors_, counted_);
  }

  [[nodiscard]] const PairTotals& totals() const override { return totals_; }
  [[nodiscard]] double least_reaching(double threshold) const override {
    return least_score_reaching<Score>(threshold);
  }

  /// Until `count_curve`, which takes them.
  [[nodiscard]] const Tally& sorted_genuine() const { return sorted_genuine_; }

  [[nodiscard]] RocCurve count_curve() override {
    Reducers riders;
    std::unique_ptr<Tail> tail = make_tail();
    if (tail) riders.push_back(tail.get());
    if (options_.max_fpr == 1) riders.push_back(&make_rank_sums());
    CurveData data = blank_curve(std::move(sorted_genuine_), options_.max_fpr);
    data.asked_thresholds = options_.thresholds;
    const std::int64_t memory = riders.empty() ? options_.memory_limit : half_of_memory();
    RocCurve curve = CurveCounter<Score>(passes_, std::move(data), {&impostors_, 1}, memory).count(riders);
    if (tail) impostors_.kept = std::move(*tail).kept();
    return curve;
  }

  [[nodiscard]] RocCurve count_up_to(const RocCurve& curve, double max_fpr) override {
    return count(blank_curve(data_of(curve).genuine, max_fpr), impostors_);
  }

  [[nodiscard]] RocCurve balanced_curve(double max_fpr) override {
    const auto inverse_sizes = [](std::span<const CountedRow> counted) {
      std::vector<double> weights;
      weights.reserve(counted.size());
      for (const CountedRow& row : counted) weights.push_back(1 / double(row.size));
      return weights;
    };
    const double total = total_of(balanced_impostor(people_, totals_, AcceptCounts(people_)).pairs) / 2;
    const RowWeights weights{inverse_sizes(counted_.rows()), inverse_sizes(counted_.columns()), total};
    CurveData data = blank_curve(genuine_.balanced(totals_.genuine), max_fpr);
    return CurveCounter<Score>(passes_, std::move(data), {&impostors_, 1}, half_of_memory(), &weights).count();
  }

  [[nodiscard]] std::optional<RocCurve> group_curve(int group) override {
    const std::vector<Score> genuine = genuine_.ascending_in(group);
    const Source impostors = impostors_.part(people_.select(parts_, group));
    if (genuine.empty() || impostors.pairs == 0) return std::nullopt;
    CurveData data = blank_curve(Tally::of_ascending(genuine), options_.max_fpr);
    if (!ranks_ || !ranks_->has_groups()) return count(std::move(data), impostors);
    data.impostor = ranks_->impostors_of(group, genuine, impostors.pairs);
    data.impostor_pairs = impostors.pairs;
    return RocCurve(std::move(data));
  }

  [[nodiscard]] Influence auc_losses(const RocCurve& curve) const override {
    const CurveData& data = data_of(curve);
    IdentityCounts impostors = pooled_impostor(people_, totals_, impostor_losses(people_, data, ranks_->halves_lost()));
    impostors.weight_of_an_error = 0;  // one pair's loss is negligible
    const ReweighedRate impostor(impostors);
    return {genuine_losses(people_, data, *bins_, genuine_), impostor.shifts(), {}, impostor.has_limits()};
  }

  [[nodiscard]] std::vector<std::optional<double>> scores_at(std::span<const std::int64_t> ranks,
                                                             Index stride) override {
    const Source sample = impostors_.part(one_in_each_stride(*impostors_.set, stride, stride));
    const double share = double(sample.pairs) / double(impostors_.pairs);
    const auto in_sample = [&](std::int64_t rank) { return Index(share * double(rank)); };
    const auto highest = highest_scores(passes_, sample, in_sample(*std::max_element(ranks.begin(), ranks.end())) + 1,
                                        "highest impostors");
    std::vector<std::optional<double>> scores(ranks.size());
    for (Index k = 0; k < std::ssize(ranks); ++k)
      if (in_sample(ranks[k]) < std::ssize(highest)) scores[k] = highest[in_sample(ranks[k])].score;
    return scores;
  }

  std::vector<ScoredPair> count_accepts(const RocCurve& curve, std::span<const double> thresholds, Index count,
                                        FunctionRef<void(double, const AcceptCounts&)> use) override {
    const std::vector<Score> levels(thresholds.begin(), thresholds.end());
    HighestPairs worst(impostors_, count, floor_of_highest(curve, count), plan_.pair_names, passes_.threads());
    Reducers riders;
    if (count > 0) riders.push_back(&worst);
    const Index fitting = half_of_memory() / passes_.threads() / AcceptCounter<Score>::bytes_per_threshold(people_);
    const Index at_once = passes_.agree_on(std::max<Index>(fitting, 1), 1);
    for (Index first = 0; first < std::ssize(thresholds); first += at_once) {
      const auto slice = std::span(levels).subspan(first, std::min(at_once, std::ssize(thresholds) - first));
      AcceptCounter<Score> counter(people_, counted_, slice, passes_.threads());
      riders.push_back(&counter);
      passes_.run("errors by identity", impostors_, std::exchange(riders, {}));
      for (Index level = 0; level < std::ssize(slice); ++level) use(slice[level], counter.total(level));
    }
    if (!riders.empty()) passes_.run("errors by identity", impostors_, riders);
    // The later passes follow from the intervals, which earlier versions drew otherwise.
    passes_.journal().drop_rest_of_earlier_version();
    return worst.highest_first();
  }

  [[nodiscard]] RejectCounts rejects_at(std::optional<double> threshold) const override {
    return genuine_.rejects_at(threshold);
  }

  [[nodiscard]] std::vector<ScoredPair> lowest_genuine(Index count) const override {
    return genuine_.lowest(count, plan_.pair_names);
  }

 private:
  [[nodiscard]] Coverage coverage() const {
    if (impostors_.scorer == nullptr || plan_.identities.gallery_start) return Coverage::chosen_pairs;
    return impostors_.set->has_holes() ? Coverage::random_sample : Coverage::all_pairs;
  }

  [[nodiscard]] std::int64_t half_of_memory() const { return options_.memory_limit / 2; }

  [[nodiscard]] CurveData blank_curve(Tally genuine, double max_fpr) const {
    const Index pairs = genuine.size();
    return {.genuine = std::move(genuine),
            .genuine_pairs = pairs,
            .max_fpr = max_fpr,
            .binned = true,
            .sampling = sampling_};
  }

  [[nodiscard]] RocCurve count(CurveData data, const Source& impostors) {
    return CurveCounter<Score>(passes_, std::move(data), {&impostors, 1}, half_of_memory()).count();
  }

  RankSums<Score>& make_rank_sums() {
    bins_.emplace(distinct_scores<Score>(sorted_genuine_));
    const bool groups_fit = RankSums<Score>::bytes_for_groups(people_, *bins_, passes_.threads()) <= half_of_memory();
    const bool with_groups = passes_.agree_on(Index(groups_fit), 0) > 0;
    return ranks_.emplace(people_, *impostors_.set, sorted_genuine_, *bins_, with_groups, passes_.threads());
  }

  /// Null if the later passes will need too many pairs to keep.
  [[nodiscard]] std::unique_ptr<Tail> make_tail() {
    // Keeping, sorting and reading a pair costs about as much as scoring this many again.
    constexpr Index kPairsPerKept = 64;
    constexpr Index kAlwaysWorthKeeping = Index(1) << 16;
    if (impostors_.kept) return nullptr;
    const Index worthwhile = std::max<Index>(impostors_.pairs / kPairsPerKept, kAlwaysWorthKeeping);
    const Index capacity = passes_.agree_on(std::min<Index>(worthwhile, half_of_memory() / Tail::kBytesPerPair), 0);
    double needed = double(options_.worst_pairs) / double(impostors_.pairs);
    for (const double fpr : plan_.target_fprs(impostors_.pairs)) needed = std::max(needed, fpr);
    // The groups' own curves come from the rank sums if they are whole, and else from the tail.
    if (options_.max_fpr < 1 && people_.groups > 0) needed = std::max(needed, options_.max_fpr);
    const double rate = kPilotMargin * fpr_to_count(needed, impostors_.pairs, sampling_);
    if (rate * double(impostors_.pairs) > double(capacity)) return nullptr;
    double floor = pilot_floor(passes_, impostors_, rate).score;
    for (const double threshold : options_.thresholds) floor = std::min(floor, least_reaching(threshold));
    if (floor == -HUGE_VAL && impostors_.pairs > capacity) return nullptr;
    return std::make_unique<Tail>(*impostors_.set, floor, capacity, passes_.threads());
  }

  /// The highest score that `count` impostors are known to reach.
  [[nodiscard]] double floor_of_highest(const RocCurve& curve, Index count) const {
    const Tally& impostors = data_of(curve).impostor;
    const Index entry = impostors.entries_within((double(count) - 0.5) / impostors.total());
    return least_reaching(entry < impostors.size() ? impostors.score(entry) : -HUGE_VAL);
  }

  const EvaluationPlan& plan_;
  const GroupedRows& people_;
  const EvaluateOptions& options_;
  Passes& passes_;
  std::optional<PairSampling> sampling_;
  Tally sorted_genuine_;
  GenuineByPart<Score> genuine_;
  Source impostors_;
  PartsOfSet parts_;  ///< Of the impostors' set, as are the counted rows.
  CountedRows counted_;
  PairTotals totals_;
  std::optional<EdgeIndex<Score>> bins_;  ///< These two are there for a whole curve.
  std::optional<RankSums<Score>> ranks_;
};

}  // namespace pairrank::detail
