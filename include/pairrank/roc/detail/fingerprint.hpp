#pragma once
// Tells one run's input from another's. Stored checkpoints hold this value, so what goes into it can never change.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <pairrank/core/detail/digest.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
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

template <Real Score>
Digest fingerprint(const Scorer<Score>& scorer, std::span<const LabelledPairs> sets, const PairRocOptions& options) {
  Digest digest;
  digest.add(options.max_fpr, options.thresholds.size());
  for (const double threshold : options.thresholds) digest.add(threshold);
  for (const LabelledPairs& set : sets) {
    digest.add(set.weight, set.impostor.row_ids.size(), set.impostor.column_ids.size());
    for (const Staircase& region : set.impostor.regions)
      for (const Span span : region.columns) digest.add(span.begin, span.end);
    add_scoring(digest, scorer, set.impostor);
  }
  return digest;
}

}  // namespace pairrank::detail
