#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/detail/best.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/count/edge_index.hpp>
#include <pairrank/roc/detail/count/error_counts.hpp>
#include <pairrank/roc/detail/count/highest_pairs.hpp>
#include <pairrank/roc/detail/grouped_rows.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>

namespace pairrank::detail {

/// The genuine pairs of an evaluation, with whom they belong to.
template <Real Score>
class GenuineByPart {
 public:
  /// `people` must outlive this.
  GenuineByPart(const GroupedRows& people, GenuinePairs<Score> pairs)
      : people_(people), pairs_(std::move(pairs)), parts_(people.parts_of(pairs_.set)) {}

  [[nodiscard]] const GenuinePairs<Score>& pairs() const { return pairs_; }
  [[nodiscard]] int identity_of(const Run<Score>& run) const { return people_.parts[parts_.rows[run.row]].identity; }

  /// Without a threshold, every pair is rejected.
  [[nodiscard]] RejectCounts rejects_at(std::optional<double> threshold) const {
    RejectCounts counts{std::vector<double>(people_.identities.size()), std::vector<double>(people_.parts.size())};
    const bool rejects_all = !threshold;
    const auto least = least_score_reaching<Score>(threshold.value_or(0));
    pairs_.for_each_run([&](const Run<Score>& run) {
      const int part = parts_.rows[run.row];
      const int* other_parts = &parts_.columns[run.column];
      Index rejected = 0;
      Index within_part = 0;
      for (Index k = 0; k < std::ssize(run.scores); ++k) {
        const Index is_rejected = Index(rejects_all) | Index(run.scores[k] < least);
        rejected += is_rejected;
        within_part += is_rejected & Index(other_parts[k] == part);
      }
      counts.by_identity[identity_of(run)] += double(rejected);
      counts.by_part[part] += double(within_part);
    });
    return counts;
  }

  /// The scores of the pairs with both rows in `group`.
  [[nodiscard]] std::vector<Score> ascending_in(int group) const {
    std::vector<Score> scores;
    pairs_.for_each_run([&](const Run<Score>& run) {
      const int part = parts_.rows[run.row];
      if (people_.parts[part].slot != group) return;
      for (Index k = 0; k < std::ssize(run.scores); ++k)
        if (parts_.columns[run.column + k] == part) scores.push_back(run.scores[k]);
    });
    sort_ascending(scores);
    return scores;
  }

  /// With each identity's pairs weighing 1 together. `totals` is from `rejects_at` with no threshold.
  [[nodiscard]] Tally balanced(const RejectCounts& totals) const {
    std::vector<WeightedScore<Score>> scores;
    pairs_.for_each_run([&](const Run<Score>& run) {
      for (const Score score : run.scores) scores.push_back({score, 1 / totals.by_identity[identity_of(run)]});
    });
    return Tally::of_weighted(std::move(scores));
  }

  [[nodiscard]] std::vector<ScoredPair> lowest(Index count, PairNames names) const {
    Best<ScoredPair, IsHigherPair{}> negated(count);
    pairs_.for_each_run([&](const Run<Score>& run) {
      for (Index k = 0; k < std::ssize(run.scores); ++k)
        negated.offer(name_pair(pairs_.set, run.row, run.column + k, -run.scores[k], names));
    });
    std::vector<ScoredPair> pairs = negated.sorted();
    for (ScoredPair& pair : pairs) pair.score = -pair.score;
    return pairs;
  }

 private:
  const GroupedRows& people_;
  GenuinePairs<Score> pairs_;
  PartsOfSet parts_;
};

// Each identity's part in 1 - AUC: the impostors above its genuine pairs, and the genuine pairs under its impostors.

/// For each identity, the sum over its genuine pairs of the share of impostors above them. A tie counts one half.
template <Real Score>
std::vector<double> genuine_losses(const GroupedRows& people, const CurveData& curve, const EdgeIndex<Score>& bins,
                                   const GenuineByPart<Score>& genuine) {
  std::vector<double> share_above(bins.bins() / 2);  // for each distinct genuine score, from the lowest up
  auto edge = share_above.rbegin();
  for_each_segment(curve, [&](const Vertex& before, const Vertex& after) {
    if (after.genuine > before.genuine) *edge++ = (before.impostor + after.impostor) / 2 / curve.impostor.total();
    return true;
  });
  const std::vector<Score>& scores = genuine.pairs().scores;
  std::vector<double> loss_of(scores.size());
  // A hole may lie over every edge, and is never read.
  share_above.push_back(0);
  bins.for_each_bin(scores, [&](Index pair, std::uint32_t bin) { loss_of[pair] = share_above[bin / 2]; });
  std::vector<double> losses(people.identities.size());
  genuine.pairs().for_each_run([&](const Run<Score>& run) {
    for (const double loss : std::span(loss_of).subspan(run.scores.data() - scores.data(), run.scores.size()))
      losses[genuine.identity_of(run)] += loss;
  });
  return losses;
}

/// For each identity, the sum over its impostor pairs of the share of genuine pairs under them.
inline std::vector<double> impostor_losses(const GroupedRows& people, const CurveData& curve,
                                           std::span<const std::int64_t> halves_lost) {
  std::vector<double> losses(people.identities.size());
  for (Index position = 0; position < people.listed.size(); ++position)
    losses[people.listed.identities[position]] += double(halves_lost[position]) / (2 * curve.genuine.total());
  return losses;
}

}  // namespace pairrank::detail
