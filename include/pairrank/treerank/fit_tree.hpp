#pragma once

#include <string_view>
#include <utility>

#include <pairrank/core/labels.hpp>
#include <pairrank/treerank/cart.hpp>
#include <pairrank/treerank/detail/single_tree.hpp>
#include <pairrank/treerank/options.hpp>
#include <pairrank/treerank/similarity.hpp>

namespace pairrank {

/// TreeRank on items: a score that ranks the rows labelled `positive` above the others (thesis, Fig. 3.4).
/// @throws std::invalid_argument for bad options, a value that is not a finite `float`, or a missing class.
template <RealMatrix Rows, LabelRange Labels, LeafRank L>
[[nodiscard]] TreeFit<RankingTree> fit_ranking_tree(const Rows& rows, const Labels& labels,
                                                    const LabelOf<Labels>& positive, const L& leafrank,
                                                    const TreeOptions& options = {}) {
  constexpr std::string_view kName = "fit_ranking_tree";
  const detail::TreeExamples examples = detail::item_examples(kName, detail::training_input(kName, rows),
                                                              detail::rows_labelled(labels, positive), options.weights);
  return detail::fit_single_tree(kName, examples, detail::erase_leafrank(leafrank), options);
}

/// The same with `CartLeafRank{}`.
template <RealMatrix Rows, LabelRange Labels>
[[nodiscard]] TreeFit<RankingTree> fit_ranking_tree(const Rows& rows, const Labels& labels,
                                                    const LabelOf<Labels>& positive, const TreeOptions& options = {}) {
  return fit_ranking_tree(rows, labels, positive, CartLeafRank{}, options);
}

/// TreeRank on pairs: a similarity that ranks pairs of one identity above the others (thesis, 5.4).
/// `map` is a `StockMap` or any `SymmetricMap`. Memory is linear in the rows and in the pairs used.
/// @throws std::invalid_argument for bad options, a value that is not a finite `float`, or a missing kind of pair.
template <RealMatrix Rows, LabelRange Identities, LeafRank L>
[[nodiscard]] TreeFit<SimilarityTree> fit_similarity_tree(const Rows& rows, const Identities& identities,
                                                          const PairMap& map, const L& leafrank,
                                                          const TreeOptions& options = {}) {
  constexpr std::string_view kName = "fit_similarity_tree";
  const detail::TreeExamples examples =
      detail::pair_examples(kName, detail::training_input(kName, rows), encode_labels(identities).codes, map, options);
  TreeFit<RankingTree> fit = detail::fit_single_tree(kName, examples, detail::erase_leafrank(leafrank), options);
  return {SimilarityTree(rows.cols(), map, std::move(fit.model)), fit.status, std::move(fit.history), fit.positives,
          fit.negatives};
}

/// The same with `StockMap::combined` and `CartLeafRank{}`.
template <RealMatrix Rows, LabelRange Identities>
[[nodiscard]] TreeFit<SimilarityTree> fit_similarity_tree(const Rows& rows, const Identities& identities,
                                                          const TreeOptions& options = {}) {
  return fit_similarity_tree(rows, identities, StockMap::combined, CartLeafRank{}, options);
}

}  // namespace pairrank
