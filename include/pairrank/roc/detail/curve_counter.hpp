#pragma once
// The exact ROC in one pass: the genuine scores are the bin edges, and the impostors are only counted.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/thinned.hpp>
#include <pairrank/roc/checkpoint.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/edge_index.hpp>
#include <pairrank/roc/detail/fingerprint.hpp>
#include <pairrank/roc/detail/impostor_pass.hpp>
#include <pairrank/roc/detail/top_scores.hpp>
#include <pairrank/roc/pair_roc_options.hpp>

namespace pairrank::detail {

/// The least `Score` that a pair needs to be accepted at `threshold`.
template <Real Score>
Score least_score_reaching(double threshold) {
  using Limits = std::numeric_limits<Score>;
  if (threshold > double(Limits::max())) return Limits::infinity();
  if (threshold < double(Limits::lowest())) return std::isinf(threshold) ? -Limits::infinity() : Limits::lowest();
  const auto nearest = Score(threshold);
  return double(nearest) >= threshold ? nearest : std::nextafter(nearest, Limits::infinity());
}

inline void check_options(std::string_view function, const PairRocOptions& options) {
  check_rate(function, "max_fpr", options.max_fpr);
  check_scores(function, "thresholds", options.thresholds);
  check_at_least(function, "memory_limit", options.memory_limit, 1);
}

inline void check_pair_counts(std::string_view function, std::int64_t genuine, std::int64_t impostor,
                              std::int64_t max_genuine_pairs) {
  if (genuine == 0)
    reject(function, "there is no genuine pair, since no identity occurs twice; check that the labels are identities");
  if (impostor == 0)
    reject(function, "there is no impostor pair, since all rows have one identity; pass at least two identities");
  if (genuine > max_genuine_pairs)
    reject(function, "there are ", genuine, " genuine pairs, each kept in memory, and `max_genuine_pairs` is ",
           max_genuine_pairs, "; keep fewer rows of each identity, or raise that limit");
}

/// Makes the curve of some sets of pairs, each with its weight. Every process of a cluster scores the genuine pairs
/// and the pilot, and its own share of the impostors.
template <Real Score>
class CurveCounter {
 public:
  CurveCounter(std::string_view function, const Scorer<Score>& scorer, std::span<const LabelledPairs> sets,
               const PairRocOptions& options, ThreadTeam& team, Cluster* cluster = nullptr)
      : function_(function),
        scorer_(scorer),
        sets_(sets),
        options_(options),
        walk_{team, options.progress},
        cluster_(cluster) {}

  RocCurve count() && {
    curve_ = {.max_fpr = options_.max_fpr, .binned = true, .asked_thresholds = options_.thresholds};
    for (const LabelledPairs& set : sets_) {
      curve_.genuine_pairs += set.genuine.pairs();
      curve_.impostor_pairs += set.impostor.pairs();
      impostor_weight_ += set.weight * double(set.impostor.pairs());
    }
    check_pair_counts(function_, curve_.genuine_pairs, curve_.impostor_pairs, options_.max_genuine_pairs);
    curve_.genuine = tally_genuine();
    check_same_run();
    list_edges();
    if (options_.resume_from != nullptr)
      for (const PairRocCheckpoint::Pass& pass : options_.resume_from->passes) resume(pass);
    for (double rate = 3 * options_.max_fpr; !is_complete(); rate = 16 * std::max(rate, pilot_rate_))
      count_down_to(std::min(pilot_floor(rate), lowest_asked_));
    curve_.impostor.append(-HUGE_VAL, impostor_weight_ - curve_.impostor.total());
    return RocCurve(std::move(curve_));
  }

 private:
  static constexpr Score kInfinity = std::numeric_limits<Score>::infinity();

  [[nodiscard]] Tally tally_genuine() const {
    const Walk walk = walk_.named("genuine pairs");
    if (sets_.size() == 1 && sets_[0].weight == 1) {
      std::vector<Score> scores = all_scores(scorer_, sets_[0].genuine, walk);
      sort_ascending(scores);
      return Tally::of_ascending(scores);
    }
    std::vector<WeightedScore<Score>> scores;
    scores.reserve(curve_.genuine_pairs);
    for (const LabelledPairs& set : sets_)
      for (const Score score : all_scores(scorer_, set.genuine, walk)) scores.push_back({score, set.weight});
    return Tally::of_weighted(std::move(scores));
  }

  /// Counts of different data, from another process or a checkpoint, would add up to a wrong curve, silently.
  void check_same_run() {
    const bool checkpoints = options_.on_checkpoint || options_.resume_from != nullptr;
    const bool shared = cluster_ != nullptr && cluster_->processes() > 1;
    if (!checkpoints && !shared) return;
    if (checkpoints && (sets_.size() > 1 || sets_[0].weight != 1))
      reject(function_, "a weighted curve has no checkpoints; leave `on_checkpoint` and `resume_from` unset");
    Digest digest = fingerprint(scorer_, sets_, options_);
    checkpoint_.fingerprint = digest.value();
    if (shared) {
      digest.add(options_.memory_limit, bool(options_.on_checkpoint));
      if (options_.resume_from != nullptr) {
        digest.add(options_.resume_from->fingerprint);
        for (const PairRocCheckpoint::Pass& pass : options_.resume_from->passes)
          digest.add(pass.lowest_edge, pass.columns_done);
      }
      const std::uint64_t own = digest.value();
      const auto digests = cluster_->gather(std::span<const std::uint64_t>(&own, 1));
      if (std::ranges::count(digests, own) != std::ssize(digests))
        reject(function_, "the processes have different rows, labels or options; give each of them all the rows");
    }
    if (options_.resume_from != nullptr && options_.resume_from->fingerprint != checkpoint_.fingerprint)
      reject(function_, "the checkpoint was made from other rows, labels, similarity, `max_fpr` or `thresholds`; ",
             "pass the same ones, or start without it");
  }

  void resume(const PairRocCheckpoint::Pass& pass) {
    const auto floor = least_score_reaching<Score>(pass.lowest_edge);
    if (std::isnan(pass.lowest_edge) || (lowest_counted_ && floor >= *lowest_counted_)) refuse_damaged(function_);
    add_edge(floor);
    count_edges_from(std::ranges::lower_bound(uncounted_, floor) - uncounted_.begin(), pass);
  }

  void list_edges() {
    for (Index i = curve_.genuine.size() - 1; i >= 0; --i)
      if (const auto score = Score(curve_.genuine.score(i)); uncounted_.empty() || uncounted_.back() != score)
        uncounted_.push_back(score);
    for (const double threshold : options_.thresholds) {
      lowest_asked_ = std::min(lowest_asked_, least_score_reaching<Score>(threshold));
      add_edge(least_score_reaching<Score>(threshold));
    }
  }

  void add_edge(Score edge) {
    const auto place = std::ranges::lower_bound(uncounted_, edge);
    if (place == uncounted_.end() || *place != edge) uncounted_.insert(place, edge);
  }

  /// Whether every edge that is left has an FPR above `max_fpr`, and was not asked for.
  [[nodiscard]] bool is_complete() const {
    if (uncounted_.empty()) return true;
    return curve_.impostor.total() / impostor_weight_ > options_.max_fpr && uncounted_.back() < lowest_asked_ &&
           options_.max_fpr < 1;
  }

  /// A score that about the share `rate` of the impostors reach, from a thousandth of them or less.
  Score pilot_floor(double rate) {
    if (rate >= 0.5) return -kInfinity;
    const PairSet& largest =
        std::ranges::max_element(sets_, {}, [](const LabelledPairs& set) { return set.impostor.pairs(); })->impostor;
    const Index stride = std::max<Index>(32, Index(std::sqrt(double(largest.pairs())) / 4096));
    const PairSet pilot = thinned(largest, stride, stride).set;
    const auto rank = Index(rate * double(pilot.pairs())) + 16;
    if (2 * rank > pilot.pairs()) return -kInfinity;
    pilot_rate_ = double(rank) / double(pilot.pairs());
    return top_scores(scorer_, pilot, rank, {walk_.team, {}}).back();
  }

  /// Counts the impostors from the last edge counted down to `floor`, in as many passes as the memory limit needs.
  void count_down_to(Score floor) {
    if (floor > uncounted_.front() && (!lowest_counted_ || floor < *lowest_counted_)) add_edge(floor);
    constexpr Index kBytesPerEdge = EdgeIndex<Score>::kBytesPerEdge + 2 * (sizeof(std::int64_t) + sizeof(double));
    const Index slice = std::clamp<Index>(options_.memory_limit / 4 * 3 / kBytesPerEdge, 16, Index(1) << 30);
    const Index lowest = std::ranges::lower_bound(uncounted_, floor) - uncounted_.begin();
    while (std::ssize(uncounted_) > lowest && !is_complete())
      count_edges_from(std::max(lowest, std::ssize(uncounted_) - slice), {});
  }

  void count_edges_from(Index first, const PairRocCheckpoint::Pass& start) {
    const auto edges = std::span<const Score>(uncounted_).subspan(first);
    std::vector<Score> bounded;
    if (lowest_counted_) {
      // One more edge fences off the scores that an earlier pass has counted.
      bounded.assign(edges.begin(), edges.end());
      bounded.push_back(*lowest_counted_);
    }
    const std::vector<double> weights = weigh_bins(EdgeIndex<Score>(lowest_counted_ ? bounded : edges), start);
    curve_.impostor.reserve_more(std::ranges::count_if(weights, [](double weight) { return weight > 0; }) + 1);
    for (Index edge = std::ssize(edges) - 1; edge >= 0; --edge) {
      curve_.impostor.append(std::nextafter(double(edges[edge]), HUGE_VAL), weights[2 * edge + 2]);
      curve_.impostor.append(edges[edge], weights[2 * edge + 1]);
    }
    lowest_counted_ = edges.front();
    uncounted_.resize(first);
  }

  [[nodiscard]] std::vector<double> weigh_bins(const EdgeIndex<Score>& index, const PairRocCheckpoint::Pass& start) {
    std::vector<double> weights;
    for (const LabelledPairs& set : sets_) {
      checkpoint_.passes.push_back(start);
      finish_pass(function_, scorer_, set.impostor, index, options_, walk_.team, cluster_, checkpoint_);
      const std::vector<std::int64_t>& counts = checkpoint_.passes.back().counts;
      weights.resize(counts.size());
      for (Index bin = 0; bin < std::ssize(counts); ++bin) weights[bin] += set.weight * double(counts[bin]);
      if (!options_.on_checkpoint) checkpoint_.passes.clear();
    }
    return weights;
  }

  std::string_view function_;
  const Scorer<Score>& scorer_;
  std::span<const LabelledPairs> sets_;
  const PairRocOptions& options_;
  Walk walk_;
  Cluster* cluster_;

  CurveData curve_;
  PairRocCheckpoint checkpoint_;
  double impostor_weight_ = 0;
  std::vector<Score> uncounted_;  ///< Edges, ascending; they are counted from the top.
  std::optional<Score> lowest_counted_;
  Score lowest_asked_ = kInfinity;
  double pilot_rate_ = 0;
};

}  // namespace pairrank::detail
