#pragma once
// Fits each recipe in each fold, and pools its held-out scores.

#include <algorithm>
#include <atomic>
#include <deque>
#include <iterator>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/learn/detail/holdout/held_out_curve.hpp>
#include <pairrank/learn/detail/holdout/target_rates.hpp>
#include <pairrank/matcher/detail/choice.hpp>
#include <pairrank/matcher/detail/held_out_rates.hpp>
#include <pairrank/matcher/detail/recipe_fitter.hpp>

namespace pairrank::detail {

struct TriedRecipes {
  std::vector<TriedRecipe> sound;
  std::vector<std::pair<Recipe, std::string>> failed;  ///< Those that some fold refused, with its reason.
};

/// It refers to its arguments.
template <Real Scalar>
class CrossValidation {
 public:
  /// In a `trial` the solver's runs are cut short.
  CrossValidation(const RowsRef<Scalar>& rows, const HeldOutPairs& pairs, const EncodedLabels<std::string>& groups,
                  const MatcherFitOptions& options, bool trial)
      : rows_(rows),
        pairs_(pairs),
        groups_(groups),
        options_(options),
        trial_(trial),
        rates_(TargetRates(kFitMatcher, options.fpr, 0).widened().rates(pairs.impostor())) {
    if (!groups.codes.empty() && !trial) within_groups_.emplace(pairs, groups.codes);
  }

  /// @throws Cancelled if `progress` stops it.
  [[nodiscard]] TriedRecipes run(std::span<const Recipe> recipes, std::string_view stage,
                                 const ProgressCallback& progress) const {
    const std::vector<Fold>& folds = pairs_.folds();
    std::deque<ScorePool> pools;
    while (pools.size() < recipes.size())
      pools.emplace_back(pairs_, reach_for_figures(rates_.back()), kSpareForFigures);
    std::vector refusals(recipes.size(), std::vector<std::string>(folds.size()));
    std::atomic<Index> done = 0;
    // Folds run side by side, since a decomposition has no use for a second thread.
    const int threads_each = folds.size() > 1 ? 1 : options_.threads;
    ThreadTeam(kFitMatcher, options_.threads).for_each(std::ssize(folds), [&](Index fold, int thread) {
      RecipeFitter<Scalar> fitter(rows_, pairs_.codes(), folds[fold].training, options_, threads_each, trial_);
      const RowMatrix<Scalar> judged = take_rows(rows_, folds[fold].judged);
      for (Index k = 0; k < std::ssize(recipes); ++k) {
        if (thread == 0) report_or_cancel(progress, {stage, done, std::ssize(folds) * std::ssize(recipes)});
        try {
          pools[k].add(folds[fold], judged, fitter.fit(recipes[k]), threads_each);
        } catch (const std::invalid_argument& refusal) {
          refusals[k][fold] = refusal.what();
        }
        ++done;
      }
    });
    TriedRecipes tried;
    for (Index k = 0; k < std::ssize(recipes); ++k) {
      std::erase(refusals[k], "");
      if (refusals[k].empty()) {
        tried.sound.push_back(measure(recipes[k], {pairs_, pools[k].take()}));
      } else {
        tried.failed.emplace_back(recipes[k], refusals[k].front());
      }
    }
    return tried;
  }

 private:
  [[nodiscard]] TriedRecipe measure(const Recipe& recipe, HeldOutCurve curve) const {
    HeldOutFigures figures = curve.figures(options_.fpr, rates_);
    Disparity disparity;
    if (within_groups_) disparity = rates_by_group(curve, options_.fpr, *within_groups_, groups_).disparity;
    return {recipe, std::move(curve), std::move(figures), disparity};
  }

  const RowsRef<Scalar>& rows_;
  const HeldOutPairs& pairs_;
  const EncodedLabels<std::string>& groups_;
  const MatcherFitOptions& options_;
  bool trial_;
  TargetRates::Rates rates_;
  std::optional<PairsWithinGroups> within_groups_;
};

}  // namespace pairrank::detail
