#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/treerank/cart.hpp>
#include <pairrank/treerank/detail/grower.hpp>
#include <pairrank/treerank/forest.hpp>
#include <pairrank/treerank/options.hpp>
#include <pairrank/treerank/similarity.hpp>

namespace pairrank {
namespace detail {

inline constexpr int kMaxForestTrees = 1'000'000;

/// How many times each of `units` is drawn.
inline std::vector<int> resample_counts(Index units, const ForestOptions& options, RandomStream& random) {
  Index wanted = std::max<Index>(1, std::llround(options.sample_share * double(units)));
  std::vector<int> counts(units);
  if (options.replacement == Replacement::with) {
    for (; wanted > 0; --wanted) ++counts[random.below(units)];
  } else {
    for (Index unit = 0; unit < units; ++unit) {
      counts[unit] = int(random.below(units - unit) < wanted);
      wanted -= counts[unit];
    }
  }
  return counts;
}

/// One tree's examples. A pair within one drawn unit counts once for each copy; one across two, once for each two.
inline std::vector<TreeDraw> resample(const TreeExamples& examples, const ForestOptions& options,
                                      RandomStream& random) {
  const bool by_example = options.resampling == ForestResampling::examples || !examples.map;
  const bool by_identity = options.resampling == ForestResampling::identities;
  Index units = examples.rows.rows();
  if (by_identity) units = std::ranges::max(examples.identities) + 1;
  if (by_example) units = std::ssize(examples.draws);
  const std::vector<int> counts = resample_counts(units, options, random);
  const auto copies_of = [&](Index example) {
    if (by_example) return double(counts[example]);
    auto [first, second] = examples.pairs[example];
    if (by_identity) first = examples.identities[first], second = examples.identities[second];
    return double(counts[first]) * (first == second ? 1 : counts[second]);
  };
  std::vector<TreeDraw> draws;
  for (const TreeDraw& draw : examples.draws)
    if (const double copies = copies_of(draw.example); copies > 0)
      draws.push_back({draw.example, draw.positive, draw.weight * copies});
  return draws;
}

/// A tree's first use of it is `resample`.
inline RandomStream stream_of_tree(const ForestOptions& options, Index tree) {
  constexpr std::uint64_t kTreeStream = 0x74726565;
  return RandomStream(options.seed, kTreeStream, tree);
}

inline void check_forest_options(std::string_view function, const ForestOptions& options) {
  if (options.trees < 1 || options.trees > kMaxForestTrees)
    reject(function, option("trees"), " is ", options.trees, cure("pass 1 to ", kMaxForestTrees));
  if (std::isnan(options.sample_share) || options.sample_share <= 0 || options.sample_share > 1)
    reject(function, option("sample_share"), " is ", options.sample_share, cure("pass a share above 0 and at most 1"));
  check_at_least(function, "features_tried", options.features_tried, 0);
}

inline TreeFit<RankingForest> fit_forest(std::string_view function, const TreeExamples& examples, AnyLeafRank leafrank,
                                         const ForestOptions& options) {
  check_forest_options(function, options);
  ThreadTeam team(function, options.threads);
  const Index tried = options.features_tried > 0 ? std::min(options.features_tried, examples.features)
                                                 : Index(std::lround(std::sqrt(double(examples.features))));
  const TreeGrower grower(function, examples, std::move(leafrank), {options.depth, options.min_leaf, tried}, team);
  std::vector<std::optional<RankingTree>> grown(options.trees);
  std::atomic<std::int64_t> done = 0;
  std::atomic<bool> stopped = false;
  team.for_each(options.trees, [&](Index tree, int thread) {
    if (stopped) return;
    RandomStream random = stream_of_tree(options, tree);
    std::vector<TreeDraw> draws = resample(examples, options, random);
    grown[tree].emplace(examples.features, grower.grow_by_subtrees(std::move(draws), random.bits()));
    const std::int64_t count = ++done;
    if (thread == 0 && asks_to_stop(options.progress, {"trees", count, options.trees})) stopped = true;
  });
  std::vector<RankingTree> trees;
  for (std::optional<RankingTree>& tree : grown)
    if (tree) trees.push_back(std::move(*tree));
  return {.model = RankingForest(std::move(trees), options.aggregation),
          .status = stopped ? FitStatus::stopped : FitStatus::converged,
          .positives = examples.positives(),
          .negatives = examples.negatives()};
}

}  // namespace detail

/// A ranking forest on items: a score that ranks the rows labelled `positive` above the others (thesis, 7.3.2).
/// @throws std::invalid_argument for bad options, a value that is not a finite `float`, or a missing class.
template <RealMatrix Rows, LabelRange Labels, LeafRank L>
[[nodiscard]] TreeFit<RankingForest> fit_ranking_forest(const Rows& rows, const Labels& labels,
                                                        const LabelOf<Labels>& positive, const L& leafrank,
                                                        const ForestOptions& options = {}) {
  constexpr std::string_view kName = "fit_ranking_forest";
  const auto examples = detail::labelled_examples(kName, rows, labels, positive, options.weights);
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
template <RealMatrix Rows, LabelRange Identities, detail::StockOrOwnMap Map, LeafRank L>
[[nodiscard]] TreeFit<SimilarityForest> fit_similarity_forest(const Rows& rows, const Identities& identities,
                                                              const Map& map, const L& leafrank,
                                                              const ForestOptions& options = {}) {
  constexpr std::string_view kName = "fit_similarity_forest";
  const detail::TreeExamples examples =
      detail::pair_examples(kName, detail::training_input(kName, rows), encode_labels(identities).codes, map, options);
  return detail::as_similarity_fit(examples,
                                   detail::fit_forest(kName, examples, detail::erase_leafrank(leafrank), options));
}

/// The same with `StockMap::combined` and `CartLeafRank{.depth = 1}`.
template <RealMatrix Rows, LabelRange Identities>
[[nodiscard]] TreeFit<SimilarityForest> fit_similarity_forest(const Rows& rows, const Identities& identities,
                                                              const ForestOptions& options = {}) {
  return fit_similarity_forest(rows, identities, StockMap::combined, CartLeafRank{.depth = 1}, options);
}

}  // namespace pairrank
