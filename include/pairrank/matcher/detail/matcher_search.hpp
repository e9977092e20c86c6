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

struct TriedRecipes {
  std::vector<TriedRecipe> sound;
  std::vector<std::pair<Recipe, Diagnostic>> failed;  ///< Those that some fold refused, with its reason.
};

/// Fits each recipe in each fold, and pools its held-out scores. It refers to its arguments.
template <Real Scalar>
class CrossValidation {
 public:
  /// `kept` has an entry for each fold. In a `trial` the solver's runs are cut short.
  CrossValidation(const MatcherData<Scalar>& data, const HeldOutPairs& pairs, std::span<KeptModels<Scalar>> kept,
                  bool trial)
      : data_(data),
        pairs_(pairs),
        kept_(kept),
        options_(data.options),
        trial_(trial),
        rates_(TargetRates(kFitMatcher, options_.fpr, 0).widened().rates(pairs.impostor())),
        groups_(pairs, trial ? EncodedLabels<std::string>{} : encode_groups(options_.groups)) {}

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
      RecipeFitter<Scalar> fitter(data_, folds[fold].training, kept_[fold], threads_each, trial_);
      const RowMatrix<Scalar> judged = take_rows(data_.rows, folds[fold].judged);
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
      if (!refusals[k].empty()) {
        tried.failed.emplace_back(recipes[k], *refusals[k].front());
        continue;
      }
      curves[k].finish();
      HeldOutFigures figures = curves[k].figures(options_.fpr, rates_);
      const Disparity disparity = groups_.rates(curves[k], options_.fpr).disparity;
      tried.sound.push_back({recipes[k], std::move(curves[k]), std::move(figures), disparity});
    }
    return tried;
  }

 private:
  const MatcherData<Scalar>& data_;
  const HeldOutPairs& pairs_;
  std::span<KeptModels<Scalar>> kept_;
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
  MatcherSearch(const MatcherData<Scalar>& data, const HeldOutPairs& pairs, Index trial_folds,
                std::span<KeptModels<Scalar>> kept)
      : columns_(data.rows.cols()),
        training_(RowsByClass::of(pairs.codes(), pairs.folds().front().training)),
        options_(data.options),
        trial_pairs_(pairs.over({pairs.folds().begin(), pairs.folds().begin() + trial_folds})),
        validation_(data, pairs, kept, false),
        trials_(data, trial_pairs_, kept, true) {}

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
  using Trial = std::optional<TriedRecipe>;

  void add(std::span<const Recipe> recipes, std::string_view stage, const ProgressCallback& progress) {
    if (recipes.empty()) return;
    TriedRecipes tried = validation_.run(recipes, stage, progress);
    std::ranges::move(tried.sound, std::back_inserter(result_.tried.sound));
    std::ranges::move(tried.failed, std::back_inserter(result_.tried.failed));
  }

  void search(bool try_standardising) {
    add(backend_recipes(options_, try_standardising, columns_), "back ends", options_.progress);
    const TriedRecipe* const cosine = best_where([](const Recipe& recipe) { return !recipe.scores_by_plda(); });
    const TriedRecipe* const plda = best_where([](const Recipe& recipe) { return recipe.scores_by_plda(); });
    std::vector<Recipe> starts;
    std::vector<Recipe> corrected;
    const auto build_on = [&](const TriedRecipe* tried) {
      std::ranges::copy(corrections_of(*tried), std::back_inserter(corrected));
    };
    if (cosine != nullptr) {
      starts.push_back(cosine->recipe);
      build_on(cosine);
      // Whitening all rows does part of a correction's work, so whitening within identities may win once corrected.
      const TriedRecipe* const within = best_where(
          [](const Recipe& recipe) { return recipe.projection == Projection::whitening && recipe.total_share == 0; });
      if (cosine->recipe.total_share > 0 && within != nullptr) build_on(within);
    }
    if (plda != nullptr &&
        (cosine == nullptr ||
         plda->figures.loss < cosine->figures.loss + noise_between(cosine->figures, plda->figures))) {
      starts.push_back(plda->recipe);
      build_on(plda);
    }
    add(corrected, "corrections", options_.progress);
    if (options_.backend == Backend::automatic) try_solver(starts, std::move(corrected));
  }

  /// Among the recipes so far that the options allow. Null if there is none; valid until the next `add`.
  [[nodiscard]] const TriedRecipe* best_where(bool (*is_wanted)(const Recipe&)) const {
    Contenders found;
    for (const TriedRecipe& tried : result_.tried.sound)
      if (belongs_to(options_.backend, tried.recipe) && is_wanted(tried.recipe)) found.push_back(&tried);
    return found.empty() ? nullptr : &lowest_loss(found);
  }

  [[nodiscard]] std::vector<Recipe> corrections_of(const TriedRecipe& plain) const {
    const double threshold = plain.curve.at_fpr(options_.fpr).threshold.value_or(1);
    return corrected_recipes(plain.recipe, threshold, training_.classes(), options_);
  }

  [[nodiscard]] std::vector<Recipe> with_corrections(const TriedRecipe& plain) const {
    std::vector<Recipe> recipes = corrections_of(plain);
    recipes.insert(recipes.begin(), plain.recipe);
    return recipes;
  }

  /// The one that does best in the folds of the trial, unless all fail.
  [[nodiscard]] Trial best_trial(const std::vector<Recipe>& recipes) const {
    Trial best;
    for (const TriedRecipe& tried : trials_.run(recipes, "trials of the solver", options_.progress).sound)
      best = better(best, tried);
    return best;
  }

  static Trial better(const Trial& first, const Trial& second) {
    return !first || (second && second->figures.loss < first->figures.loss) ? second : first;
  }

  [[nodiscard]] Trial solver_at_best_rate(Recipe recipe, Solver solver, double lowest_rate) const {
    recipe.solver = solver;
    const auto run = [&](double rate, Index /*steps*/, bool /*penalised*/) {
      recipe.rate = rate;
      Trial trial = best_trial({recipe});
      const double loss = trial ? trial->figures.loss : HUGE_VAL;
      return Fit<Trial>{.model = std::move(trial), .history = {{.validation = loss}}};
    };
    return fit_at_best_rate<Trial>(0, lowest_rate, kTrialSteps, false, run).model;
  }

  /// The best linear map. The rate that suits the first start serves the other too.
  [[nodiscard]] Trial linear_trial(std::vector<Recipe> starts) const {
    constexpr double kPairsForAColumn = 2;  // with fewer genuine pairs, whitening has used all that they tell
    if (trial_pairs_.genuine() == 0 || trial_pairs_.impostor() == 0) return {};
    if (PairCounts(training_).genuine < kPairsForAColumn * double(columns_) && options_.groups.empty()) return {};
    Trial first = solver_at_best_rate(starts.front(), Solver::plain, lowest_embedding_rate(columns_));
    if (!first || starts.size() == 1) return first;
    starts.back().solver = Solver::plain;
    starts.back().rate = first->recipe.rate;
    return better(first, best_trial({starts.back()}));
  }

  /// The solver costs more than all the back ends together, so it gets all the folds only if its trial shows promise.
  /// Both sides are compared once corrected, since the solver may learn no more than a correction does.
  void try_solver(const std::vector<Recipe>& starts, std::vector<Recipe> rivals) {
    constexpr double kPromise = 0.5;      // standard errors of the trial, which are about twice those of all the folds
    constexpr double kLeastGain = 0.005;  // of mean TPR; less is not worth doubling the time
    constexpr Index kFewestForNetwork = 1000;  // rows; on fewer it only learns them by heart
    const Trial linear = linear_trial(starts);
    if (!linear) {
      result_.notes.emplace_back("The pointwise-ROC solver could not be tried on so few rows.");
      return;
    }
    Trial solved = linear;
    if (std::ssize(training_.rows) >= kFewestForNetwork && columns_ <= kWidestSquareLayer)
      solved = better(linear, solver_at_best_rate(linear->recipe, Solver::network, linear->recipe.rate / 4));
    std::vector<Recipe> recipes = with_corrections(solved.value());
    rivals.insert(rivals.end(), starts.begin(), starts.end());
    const TriedRecipe before = best_trial(rivals).value();
    const TriedRecipe after = best_trial(recipes).value();
    const double gain = before.figures.loss - after.figures.loss;
    if (gain <= std::max(kLeastGain, kPromise * noise_between(before.figures, after.figures))) {
      recipes.clear();
      result_.notes.emplace_back("In a trial the pointwise-ROC solver had a mean TPR of ",
                                 percent_of(1 - after.figures.loss), ", and ", before.recipe.name(), " ",
                                 percent_of(1 - before.figures.loss), ": no clear gain.");
    }
    if (!options_.groups.empty()) {
      TriedRecipe fair = *linear;
      fair.recipe.solver = Solver::fair;
      std::ranges::copy(with_corrections(fair), std::back_inserter(recipes));
    }
    add(recipes, "the solver", options_.progress);
  }

  static std::string percent_of(double rate) { return concatenate(std::round(1000 * rate) / 10, "%"); }

  Index columns_;
  RowsByClass training_;  ///< Of one fold.
  const MatcherFitOptions& options_;
  HeldOutPairs trial_pairs_;
  CrossValidation<Scalar> validation_;
  CrossValidation<Scalar> trials_;
  SearchResult result_;
};

}  // namespace pairrank::detail
