#pragma once

#include <string_view>
#include <utility>

#include <pairrank/core/labels.hpp>
#include <pairrank/treerank/cart.hpp>
#include <pairrank/treerank/detail/bagging.hpp>
#include <pairrank/treerank/options.hpp>
#include <pairrank/treerank/similarity.hpp>

namespace pairrank {

/// A ranking forest on items: a score that ranks the rows labelled `positive` above the others (thesis, 7.3.2).
/// @throws std::invalid_argument for bad options, a value that is not a finite `float`, or a missing class.
template <RealMatrix Rows, LabelRange Labels, LeafRank L>
[[nodiscard]] TreeFit<RankingForest> fit_ranking_forest(const Rows& rows, const Labels& labels,
                                                        const LabelOf<Labels>& positive, const L& leafrank,
                                                        const ForestOptions& options = {}) {
  constexpr std::string_view kName = "fit_ranking_forest";
  const detail::TreeExamples examples = detail::item_examples(kName, detail::training_input(kName, rows),
                                                              detail::rows_labelled(labels, positive), options.weights);
  return detail::fit_forest(kName, examples, detail::erase_leafrank(leafrank), options);
}

/// The same with `CartLeafRank{.depth = 1}`.
template <RealMatrix Rows, LabelRange Labels>
[[nodiscard]] TreeFit<RankingForest> fit_ranking_forest(const Rows& rows, const Labels& labels,
                                                        const LabelOf<Labels>& positive,
                                                        const ForestOptions& options = {}) {
  return fit_ranking_forest(rows, labels, positive, CartLeafRank{.depth = 1}, options);
}

/// A ranking forest on pairs: a similarity that ranks pairs of one identity above the others.
/// `map` is a `StockMap` or any `SymmetricMap`. Memory is linear in the rows and in the pairs used.
/// @throws std::invalid_argument for bad options, a value that is not a finite `float`, or a missing kind of pair.
template <RealMatrix Rows, LabelRange Identities, LeafRank L>
[[nodiscard]] TreeFit<SimilarityForest> fit_similarity_forest(const Rows& rows, const Identities& identities,
                                                              const PairMap& map, const L& leafrank,
                                                              const ForestOptions& options = {}) {
  constexpr std::string_view kName = "fit_similarity_forest";
  const detail::TreeExamples examples =
      detail::pair_examples(kName, detail::training_input(kName, rows), encode_labels(identities).codes, map, options);
  TreeFit<RankingForest> fit = detail::fit_forest(kName, examples, detail::erase_leafrank(leafrank), options);
  return {SimilarityForest(rows.cols(), map, std::move(fit.model)), fit.status, std::move(fit.history), fit.positives,
          fit.negatives};
}

/// The same with `StockMap::combined` and `CartLeafRank{.depth = 1}`.
template <RealMatrix Rows, LabelRange Identities>
[[nodiscard]] TreeFit<SimilarityForest> fit_similarity_forest(const Rows& rows, const Identities& identities,
                                                              const ForestOptions& options = {}) {
  return fit_similarity_forest(rows, identities, StockMap::combined, CartLeafRank{.depth = 1}, options);
}

}  // namespace pairrank
