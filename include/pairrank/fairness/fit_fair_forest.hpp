#pragma once
// Ranking forests under the AUC and ROC constraints, which the thesis leaves open (chapter 11).

#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/fairness/detail/corrected_forest.hpp>
#include <pairrank/fairness/fit_fair_score.hpp>
#include <pairrank/treerank/fit_forest.hpp>

namespace pairrank {
namespace detail {

inline constexpr std::string_view kFitFairForest = "fit_fair_forest";

inline ForestOptions with_shared_options(ForestOptions forest, const FairOptions& options) {
  if (!forest.weights.empty() || forest.seed != 0 || forest.threads != 0 || forest.progress)
    reject(kFitFairForest, option("forest"), " has weights, a seed, threads or a progress callback",
           cure("set them in ", option("options"), ", which serves the whole fit"));
  forest.seed = options.seed;
  forest.threads = options.threads;
  forest.progress = options.progress;
  return forest;
}

/// The validation rows get weight 0, so that no tree sees their labels.
inline TreeExamples examples_to_grow_on(RowMatrix<float> rows, const FairTask& task) {
  std::vector<double> weights = weights_or_ones(kFitFairForest, task.options.weights, task.labels.rows());
  for (const Index row : task.validation) weights[row] = 0;
  std::vector<bool> positive;
  for (const int cell : task.labels.cells()) positive.push_back(cell % 2 == 1);
  return item_examples(kFitFairForest, std::move(rows), positive, weights);
}

/// A template so that it is compiled only where it is called.
template <class Corrections = CellCorrections>
FairFit<RankingForest> fair_forest(RowMatrix<float> rows, const GroupedLabels& labels, AnyLeafRank leafrank,
                                   const FairConstraint& constraint, FairOptions options, ForestOptions forest) {
  check_length(kFitFairForest, "labels", labels.rows(), "rows", rows.rows());
  forest = with_shared_options(std::move(forest), options);
  const FairTask task(labels, constraint, options);
  const TreeExamples examples = examples_to_grow_on(std::move(rows), task);
  const TreeFit<RankingForest> grown = fit_forest(kFitFairForest, examples, std::move(leafrank), forest);
  // The task refers to `options`, so the search now ends at its first report, with the trees as they are.
  if (grown.status == FitStatus::stopped) options.progress = [](const Progress&) { return Flow::stop; };

  const ForestCorrector corrector(grown.model, examples, forest);
  const RowsRef<float> inputs(corrector.inputs());
  FairFit<Corrections> fit = TradeOffSearch<Corrections>(task, inputs, corrector.start()).run();
  return {.model = corrector.corrected_by(fit.model),
          .status = fit.status,
          .history = std::move(fit.history),
          .chosen = std::move(fit.chosen),
          .curve = std::move(fit.curve),
          .validation_rows = std::move(fit.validation_rows),
          .refitted = std::move(fit.refitted)};
}

}  // namespace detail

/// A ranking forest of high AUC under `constraint`. It grows the trees on the training rows, then learns corrections to
/// their leaves' votes as `fit_fair_score` learns a network, and ends as that does. `options.hidden` is not used, and
/// `refit` trains the corrections again but keeps the trees.
/// @throws std::invalid_argument as `fit_fair_score` and `fit_ranking_forest` do, or if `forest` has weights, a seed,
/// threads or a progress callback, which belong in `options`.
template <RealMatrix Rows, LeafRank L>
[[nodiscard]] FairFit<RankingForest> fit_fair_forest(const Rows& rows, const GroupedLabels& labels, const L& leafrank,
                                                     const FairConstraint& constraint, const FairOptions& options = {},
                                                     const ForestOptions& forest = {}) {
  return detail::fair_forest(detail::training_input(detail::kFitFairForest, rows), labels,
                             detail::erase_leafrank(leafrank), constraint, options, forest);
}

/// The same with `CartLeafRank{.depth = 1}`.
template <RealMatrix Rows>
[[nodiscard]] FairFit<RankingForest> fit_fair_forest(const Rows& rows, const GroupedLabels& labels,
                                                     const FairConstraint& constraint, const FairOptions& options = {},
                                                     const ForestOptions& forest = {}) {
  return fit_fair_forest(rows, labels, CartLeafRank{.depth = 1}, constraint, options, forest);
}

}  // namespace pairrank
