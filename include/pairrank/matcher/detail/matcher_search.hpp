#pragma once
// The order in which recipes are tried: the back ends; then corrections of the best; then the solver from there.

#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>
#include <iterator>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/learn/detail/holdout/held_out_curve.hpp>
#include <pairrank/learn/detail/holdout/target_rates.hpp>
#include <pairrank/learn/detail/optimise/rate_search.hpp>
#include <pairrank/matcher/detail/choice.hpp>
#include <pairrank/matcher/detail/conclusion.hpp>
#include <pairrank/matcher/detail/recipe.hpp>
#include <pairrank/matcher/detail/recipe_fitter.hpp>

namespace pairrank::detail {

// Fits each recipe in each fold, and pools its held-out scores.

struct TriedRecipes {
  std::vector<TriedRecipe> sound;
  std::vector<std::pair<Recipe, Diagnostic>> failed;  ///< Those that some fold refused, with its reason.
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
        options_(options),
        trial_(trial),
        rates_(TargetRates(kFitMatcher, options.fpr, 0).widened().rates(pairs.impostor())),
        groups_(pairs, trial ? EncodedLabels<std::string>{} : groups) {}

  /// @throws Cancelled if `progress` stops it.
  [[nodiscard]] TriedRecipes run(std::span<const Recipe> recipes, std::string_view stage,
                                 const ProgressCallback& progress) const {
    const std::vector<Fold>& folds = pairs_.folds();
    std::vector curves(recipes.size(), HeldOutCurve(pairs_, reach_for_figures(rates_.back()), kSpareForFigures));
    std::vector refusals(recipes.size(), std::vector<std::optional<Diagnostic>>(folds.size()));
    std::mutex mutex;
    std::atomic<Index> done = 0;
    // Folds run side by side, since a decomposition has no use for a second thread.
    const int threads_each = folds.size() > 1 ? 1 : options_.threads;
    ThreadTeam(kFitMatcher, options_.threads).for_each(std::ssize(folds), [&](Index fold, int thread) {
      RecipeFitter<Scalar> fitter(rows_, pairs_.codes(), folds[fold].training, options_, threads_each, trial_);
      const RowMatrix<Scalar> judged = take_rows(rows_, folds[fold].judged);
      for (Index k = 0; k < std::ssize(recipes); ++k) {
        if (thread == 0) report_or_cancel(progress, {stage, done, std::ssize(folds) * std::ssize(recipes)});
        try {
          curves[k].add(folds[fold], judged, fitter.fit(recipes[k]), threads_each, mutex);
        } catch (const Error& refusal) {
          refusals[k][fold] = refusal.diagnostic();
        }
        ++done;
      }
    });
    TriedRecipes tried;
    for (Index k = 0; k < std::ssize(recipes); ++k) {
      std::erase_if(refusals[k], std::logical_not{});
      if (refusals[k].empty()) {
        tried.sound.push_back(measure(recipes[k], std::move(curves[k])));
      } else {
        tried.failed.emplace_back(recipes[k], *refusals[k].front());
      }
    }
    return tried;
  }

 private:
  [[nodiscard]] TriedRecipe measure(const Recipe& recipe, HeldOutCurve curve) const {
    curve.finish();
    HeldOutFigures figures = curve.figures(options_.fpr, rates_);
    const Disparity disparity = groups_.rates(curve, options_.fpr).disparity;
    return {recipe, std::move(curve), std::move(figures), disparity};
  }

  const RowsRef<Scalar>& rows_;
  const HeldOutPairs& pairs_;
  const MatcherFitOptions& options_;
  bool trial_;
  TargetRates::Rates rates_;
  HeldOutGroups groups_;
};

struct SearchResult {
  TriedRecipes tried{};  ///< Cosine is the first.
  std::vector<Warning> notes{};
  bool stopped = false;
};

/// It refers to its arguments.
template <Real Scalar>
class MatcherSearch {
 public:
  /// The first `trial_folds` folds of `pairs` are those on which the solver's rate is found.
  MatcherSearch(const RowsRef<Scalar>& rows, const HeldOutPairs& pairs, Index trial_folds,
                const EncodedLabels<std::string>& groups, const MatcherFitOptions& options)
      : columns_(rows.cols()),
        identities_(RowsByClass::of(pairs.codes(), pairs.folds().front().training).classes()),
        options_(options),
        trial_pairs_({pairs.folds().begin(), pairs.folds().begin() + trial_folds}, pairs.codes(), {}, pairs.holdout()),
        validation_(rows, pairs, groups, options, false),
        trials_(rows, trial_pairs_, groups, options, true) {}

  /// Without `beyond_cosine`, that alone is measured.
  [[nodiscard]] SearchResult run(bool beyond_cosine, bool try_standardising) {
    add(std::vector{Recipe{}}, "cosine", {});
    if (result_.tried.sound.empty()) throw Error(result_.tried.failed.front().second);
    try {
      if (beyond_cosine) search(try_standardising);
    } catch (const Cancelled&) {
      result_.stopped = true;
    }
    return std::move(result_);
  }

 private:
  void add(std::span<const Recipe> recipes, std::string_view stage, const ProgressCallback& progress) {
    if (recipes.empty()) return;
    TriedRecipes tried = validation_.run(recipes, stage, progress);
    std::ranges::move(tried.sound, std::back_inserter(result_.tried.sound));
    std::ranges::move(tried.failed, std::back_inserter(result_.tried.failed));
  }

  void search(bool try_standardising) {
    add(backend_recipes(options_, try_standardising), "back ends", options_.progress);
    // Only a cosine can be corrected, or trained further.
    Contenders cosines;
    for (const TriedRecipe& tried : result_.tried.sound) {
      const bool wanted = options_.backend == Backend::automatic || belongs_to(options_.backend, tried.recipe);
      if (wanted && tried.recipe.projection != Projection::plda) cosines.push_back(&tried);
    }
    if (cosines.empty()) return;
    const Recipe best = lowest_loss(cosines).recipe;
    std::vector<Recipe> corrected = corrections_of(lowest_loss(cosines));
    // Whitening all rows does part of a correction's work, so whitening within identities may win once corrected.
    std::erase_if(cosines, [](const TriedRecipe* tried) {
      return tried->recipe.projection != Projection::whitening || tried->recipe.total_share > 0;
    });
    if (best.total_share > 0 && !cosines.empty())
      std::ranges::copy(corrections_of(lowest_loss(cosines)), std::back_inserter(corrected));
    add(corrected, "corrections", options_.progress);
    if (options_.backend == Backend::automatic) try_solver(best);
  }

  [[nodiscard]] std::vector<Recipe> corrections_of(const TriedRecipe& plain) const {
    const double threshold = plain.curve.at_fpr(options_.fpr).threshold.value_or(1);
    return corrected_recipes(plain.recipe, threshold, identities_, options_);
  }

  [[nodiscard]] std::optional<TriedRecipe> trial_of(const Recipe& recipe) const {
    TriedRecipes tried = trials_.run({&recipe, 1}, "trials of the solver", options_.progress);
    if (tried.sound.empty()) return std::nullopt;
    return std::move(tried.sound.front());
  }

  [[nodiscard]] std::optional<TriedRecipe> solver_at_best_rate(Recipe recipe) const {
    using Outcome = std::optional<TriedRecipe>;
    recipe.solver = Solver::plain;
    const auto run = [&](double rate, Index /*steps*/, bool /*penalised*/) {
      recipe.rate = rate;
      Outcome trial = trial_of(recipe);
      const double loss = trial ? trial->figures.loss : HUGE_VAL;
      return Fit<Outcome>{.model = std::move(trial), .history = {{.validation = loss}}};
    };
    return fit_at_best_rate<Outcome>(0, lowest_embedding_rate(columns_), kTrialSteps, false, run).model;
  }

  /// The solver costs more than all the back ends together, so it gets all the folds only if its trial shows promise.
  void try_solver(const Recipe& start) {
    constexpr double kPromise = 0.5;  // standard errors of the trial, which are about twice those of all the folds
    const bool can_judge = trial_pairs_.genuine() > 0 && trial_pairs_.impostor() > 0;
    const std::optional<TriedRecipe> before = can_judge ? trial_of(start) : std::nullopt;
    const std::optional<TriedRecipe> after = before ? solver_at_best_rate(start) : std::nullopt;
    if (!before || !after) {
      result_.notes.emplace_back("The pointwise-ROC solver could not be tried on so few rows.");
      return;
    }
    std::vector<Recipe> recipes;
    if (before->figures.loss - after->figures.loss > kPromise * noise_between(before->figures, after->figures)) {
      recipes = corrections_of(*after);
      recipes.insert(recipes.begin(), after->recipe);
    } else {
      result_.notes.emplace_back("In a trial the pointwise-ROC solver took the mean TPR of ", start.name(), " from ",
                                 percent_of(1 - before->figures.loss), " to ", percent_of(1 - after->figures.loss),
                                 ", no gain beyond noise.");
    }
    if (!options_.groups.empty()) {
      TriedRecipe fair = *after;
      fair.recipe.solver = Solver::fair;
      recipes.push_back(fair.recipe);
      std::ranges::copy(corrections_of(fair), std::back_inserter(recipes));
    }
    add(recipes, "the solver", options_.progress);
  }

  static std::string percent_of(double rate) { return concatenate(std::round(1000 * rate) / 10, "%"); }

  Index columns_;
  Index identities_;  ///< That a fold trains on.
  const MatcherFitOptions& options_;
  HeldOutPairs trial_pairs_;
  CrossValidation<Scalar> validation_;
  CrossValidation<Scalar> trials_;
  SearchResult result_;
};

}  // namespace pairrank::detail
