#pragma once
// Tells one run's input from another's. Stored checkpoints hold this value, so what goes into it can never change.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <pairrank/core/detail/digest.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/tile_driver.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/pass/passes.hpp>
#include <pairrank/roc/detail/protocol.hpp>
#include <pairrank/roc/pair_roc_options.hpp>

namespace pairrank::detail {

/// The engine's own kernels are known by the rows that they compare. Any other similarity can only be known by its
/// scores, so every row is scored against a neighbour.
template <Real Score>
void add_scoring(Digest& digest, const Scorer<Score>& scorer, const PairSet& set) {
  const Index rows = std::ssize(set.row_ids);
  const Index columns = std::ssize(set.column_ids);
  if (const KernelOperands<Score>* operands = scorer.operands()) {
    const Index depth = operands->left.depth();
    digest.add(sizeof(Score), int(operands->form.comparison), operands->form.negative_coordinates, depth);
    const auto add_rows = [&](const PackedRows<Score>& side, const std::vector<Index>& ids) {
      for (const Index id : ids)
        for (const Score value : std::span(side[id].values, depth)) digest.add(value);
    };
    add_rows(operands->left, set.row_ids);
    if (&operands->left != &operands->right || set.row_ids != set.column_ids) add_rows(operands->right, set.column_ids);
  } else if (set.pairs() > 0) {
    std::vector<RowPair> pairs(std::max(rows, columns));
    for (Index i = 0; i < std::ssize(pairs); ++i) pairs[i] = {set.row_ids[i % rows], set.column_ids[(i + 1) % columns]};
    std::vector<double> scores(pairs.size());
    scorer.score_listed(pairs, scores.data());
    for (const double score : scores) digest.add(score);
  }
}

/// All that went into the fingerprint of format version 1.
template <Real Score>
Digest digest_of_version_1(const Scorer<Score>& scorer, const PairSet& impostors, const PairRocOptions& options) {
  Digest digest;
  digest.add(options.max_fpr, options.thresholds.size());
  for (const double threshold : options.thresholds) digest.add(threshold);
  digest.add(1.0, impostors.row_ids.size(), impostors.column_ids.size());
  for (const Staircase& region : impostors.regions)
    for (const Span span : region.columns) digest.add(span.begin, span.end);
  add_scoring(digest, scorer, impostors);
  return digest;
}

/// Adds the scores of random pairs of `set`, enough to tell two similarities that differ on one pair in 10,000.
inline void add_random_scores(Digest& digest, const AnyScorer& scorer, const PairSet& set, Index pairs_per_row,
                              ThreadTeam& team) {
  constexpr Index kLeastPairs = Index(1) << 18;
  constexpr Index kPairsPerTask = 4096;
  const Index rows = std::ssize(set.row_ids);
  const Index count = std::min<Index>(set.pairs(), std::max(kLeastPairs, pairs_per_row * rows));
  std::vector<Digest> parts(divide_up(count, kPairsPerTask));
  team.for_each(std::ssize(parts), [&](Index task, int) {
    RandomStream random(0, task);
    std::vector<RowPair> pairs;
    for (Index draw = task * kPairsPerTask; draw < std::min((task + 1) * kPairsPerTask, count); ++draw) {
      const Index row = draw % rows;
      for (const Staircase& region : set.regions)
        if (const Span span = region.columns[row]; !span.empty())
          pairs.push_back({set.row_ids[row], set.column_ids[span.begin + random.below(span.size())]});
    }
    std::vector<double> scores(pairs.size());
    scorer.score_listed(pairs, scores.data());
    for (const double score : scores) parts[task].add(score);
  });
  for (const Digest& part : parts) digest.add(part.value());
}

template <class T>
void add_all(Digest& digest, const std::vector<T>& values) {
  digest.add(values.size());
  for (const T value : values) digest.add(value);
}

/// Adds which pairs `set` has, and many of their scores.
template <Real Score>
void add_pairs(Digest& digest, const Scorer<Score>& scorer, const PairSet& set, ThreadTeam& team) {
  add_all(digest, set.row_ids);
  add_all(digest, set.column_ids);
  add_all(digest, set.row_keys);
  add_all(digest, set.column_keys);
  // The engine's own kernels are already known by their rows.
  add_random_scores(digest, scorer, set, scorer.operands() != nullptr ? 1 : 32, team);
}

/// Of a curve's input. `settings` is a digest of whatever else shapes the passes, and 0 for `pair_roc`.
template <Real Score>
Fingerprint curve_fingerprint(const Scorer<Score>& scorer, const LabelledPairs& pairs, const Tally& genuine,
                              const PairRocOptions& options, std::uint64_t settings, ThreadTeam& team) {
  Digest digest = digest_of_version_1(scorer, pairs.impostor, options);
  const bool is_plain = options.weights.empty() && !asks_for_sampled_body(options);
  const bool version_1_knew_it = settings == 0 && is_plain && !pairs.sampling && !pairs.genuine.has_holes();
  const auto of_version_1 = version_1_knew_it ? std::optional(digest.value()) : std::nullopt;
  digest.add(settings);
  if (!is_plain) {
    digest.add(options.exact_fpr.value_or(1), options.seed, genuine.total());
    add_all(digest, options.weights);
  }
  for (Index entry = 0; entry < genuine.size(); ++entry) digest.add(genuine.score(entry));
  add_pairs(digest, scorer, pairs.impostor, team);
  // Counts in format version 1 split the exact ties between cosines of whole rows, so they cannot be added to.
  const KernelOperands<Score>* operands = scorer.operands();
  const bool has_whole_pairs =
      operands != nullptr && operands->left.whole_rows() > 0 && operands->right.whole_rows() > 0;
  return {digest.value(), has_whole_pairs ? std::nullopt : of_version_1};
}

}  // namespace pairrank::detail
