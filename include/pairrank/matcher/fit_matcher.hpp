#pragma once
// One call of `fit_matcher`: plan the folds, search, choose, refit on all rows, and say what was found.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/fairness/grouped_labels.hpp>
#include <pairrank/matcher/detail/choice.hpp>
#include <pairrank/matcher/detail/conclusion.hpp>
#include <pairrank/matcher/detail/folds.hpp>
#include <pairrank/matcher/detail/matcher_search.hpp>
#include <pairrank/matcher/fit_matcher_options.hpp>
#include <pairrank/matcher/matcher_fit.hpp>
#include <pairrank/roc/detail/identities.hpp>

namespace pairrank {
namespace detail {

inline void check_matcher_options(const MatcherFitOptions& options, Index columns) {
  check_level(kFitMatcher, "fpr", options.fpr);
  check_level(kFitMatcher, "validation_share", options.validation_share);
  check_rate(kFitMatcher, "shrinkage", options.shrinkage.value_or(0));
  check_at_least(kFitMatcher, "dimensions", options.dimensions, 0);
  if (options.cohort_top != 0) check_at_least(kFitMatcher, "cohort_top", options.cohort_top, 2);
  if (options.backend == Backend::centring && options.centring == ColumnCentring::none)
    reject(kFitMatcher, option("centring"), " is none, which leaves plain cosine", cure("drop it"));
  const bool has_cohort = options.cohort.size() > 0;
  if ((has_cohort || options.norm) && !options.embeddings)
    reject(kFitMatcher, "a normalisation keeps its cohort in the model, and ", option("embeddings"), " forbids that",
           cure("drop one of them"));
  if ((has_cohort || options.norm) && options.backend == Backend::plda)
    reject(kFitMatcher, "a cohort normalises a cosine, which PLDA is not",
           cure("drop ", option("norm"), " and ", option("cohort")));
  if (!has_cohort) return;
  if (options.cohort.cols() != columns)
    reject(kFitMatcher, option("cohort"), " has ", options.cohort.cols(), " columns but the rows have ", columns,
           cure("pass embeddings from one model"));
  check_training_rows<float>(kFitMatcher, "cohort", options.cohort, 2);
  [[maybe_unused]] const PackedRows<float> can_be_scored(kFitMatcher, "cohort", options.cohort, Comparison::cosine);
}

/// It refers to the rows and the options.
template <Real Scalar>
class MatcherChooser {
 public:
  MatcherChooser(const RowsRef<Scalar>& rows, std::vector<int> codes, const MatcherFitOptions& options)
      : rows_(rows),
        codes_(std::move(codes)),
        identities_(RowsByClass::of(codes_)),
        options_(options),
        holdout_(options.holdout == Holdout::rows ? Holdout::rows : Holdout::identities),
        groups_(encode_groups(options.groups)) {
    check_matcher_options(options, rows.cols());
    check_training_rows<Scalar>(kFitMatcher, "rows", rows, 2);
    [[maybe_unused]] const PackedRows<Scalar> can_be_scored(kFitMatcher, "rows", rows, Comparison::cosine);
    PairCounts(identities_).check(kFitMatcher, "the rows");
    if (options.groups.empty()) return;
    check_length(kFitMatcher, "groups", std::ssize(options.groups), "rows", rows.rows());
    [[maybe_unused]] const RateParityPenalty has_sound_groups(options.groups, options.parity);
  }

  [[nodiscard]] MatcherFit fit() const {
    auto [folds, trial_folds] = plan_folds();
    const HeldOutPairs pairs(std::move(folds), codes_, {}, holdout_);
    if (pairs.genuine() == 0 || pairs.impostor() == 0)
      reject(kFitMatcher, "the folds hold no pairs of one kind",
             cure("pass more identities that have two rows or more"));
    const std::optional<double> scale_ratio = uneven_scales(rows_);
    const bool can_standardise = rows_.cols() <= kWidestSquareLayer;
    SearchResult search = MatcherSearch<Scalar>(rows_, pairs, trial_folds, groups_, options_)
                              .run(can_fold(), scale_ratio && can_standardise);
    const TriedRecipe& cosine = search.tried.sound.front();
    const TriedRecipe& chosen = search.stopped ? cosine : choose(search.tried);

    RecipeFitter<Scalar> on_all_rows(rows_, codes_, all_rows(rows_.rows()), options_, options_.threads, false);
    MatcherFit fit{.model = on_all_rows.fit(chosen.recipe),
                   .status = search.stopped ? FitStatus::stopped : status_of(chosen),
                   .name = chosen.recipe.name(),
                   .start_name = cosine.recipe.name(),
                   .folds = std::ssize(pairs.folds()),
                   .training_rows = rows_.rows(),
                   .candidates = candidates_of(search.tried.sound, chosen),
                   .notes = std::move(search.notes)};
    fit.details = {{"steps", double(on_all_rows.solver_steps())}, {"learning_rate", chosen.recipe.rate}};
    note_failures(fit, search.tried);
    warn(fit, chosen);
    if (scale_ratio && !(can_standardise && can_fold()) && chosen.recipe.centring != ColumnCentring::standardise)
      fit.warnings.push_back(uneven_scales_warning(*scale_ratio));
    conclude(fit, cosine.curve, chosen.curve, options_.fpr, groups_);
    return fit;
  }

 private:
  [[nodiscard]] bool can_fold() const {
    return (holdout_ == Holdout::rows ? rows_.rows() : identities_.classes()) >= kFoldParts;
  }

  /// Whether the user has ruled plain cosine out.
  [[nodiscard]] bool must_fit() const {
    return options_.norm || (options_.backend != Backend::automatic && options_.backend != Backend::cosine);
  }

  [[nodiscard]] std::string too_few_identities() const {
    return concatenate("there are ", identities_.classes(), " identities, and it takes ", kFoldParts,
                       " to test a model on people whom it never saw");
  }

  [[nodiscard]] std::pair<std::vector<Fold>, Index> plan_folds() const {
    const HoldoutOptions holdout{options_.fpr, holdout_, options_.validation_share, options_.seed};
    if (can_fold()) return FoldPlanner(codes_, identities_.classes(), holdout).plan();
    if (must_fit())
      reject(kFitMatcher, too_few_identities(), cure("add people"), cure("set ", option("holdout"), " to rows"));
    // Cosine learns nothing, so every row is new to it.
    return {{Fold{all_rows(rows_.rows()), thinned_rows(identities_, judged_limit(options_.fpr), options_.seed)}}, 1};
  }

  [[nodiscard]] const TriedRecipe& choose(const TriedRecipes& tried) const {
    Contenders contenders;
    for (const TriedRecipe& one : tried.sound) {
      const bool wanted = options_.backend == Backend::automatic || belongs_to(options_.backend, one.recipe);
      if (wanted && (!options_.norm || one.recipe.correction == Correction::cohort)) contenders.push_back(&one);
    }
    if (contenders.empty()) throw Error(tried.failed.back().second);
    const TriedRecipe* const cosine = must_fit() ? nullptr : &tried.sound.front();
    if (!options_.groups.empty()) return fairest(cosine, contenders, options_.parity);
    return simplest_of_equals(cosine != nullptr ? clear_gains(*cosine, contenders) : contenders);
  }

  [[nodiscard]] FitStatus status_of(const TriedRecipe& chosen) const {
    const bool uneven = worst_ratio(chosen.disparity, options_.parity) > options_.parity.max_ratio;
    if (!options_.groups.empty() && uneven) return FitStatus::constraint_unmet;
    if (options_.backend == Backend::automatic && chosen.recipe == Recipe{}) return FitStatus::no_improvement;
    return chosen.recipe.solver == Solver::none ? FitStatus::converged : FitStatus::step_limit;
  }

  /// Each kind of recipe at its best settings, or at those that were chosen.
  static std::vector<MatcherCandidate> candidates_of(const std::vector<TriedRecipe>& all, const TriedRecipe& chosen) {
    std::map<decltype(chosen.recipe.complexity()), const TriedRecipe*> best;
    for (const TriedRecipe& tried : all) {
      const TriedRecipe*& kept = best[tried.recipe.complexity()];
      if (kept == nullptr || tried.figures.loss < kept->figures.loss) kept = &tried;
    }
    best[chosen.recipe.complexity()] = &chosen;
    std::vector<MatcherCandidate> candidates;
    candidates.reserve(best.size());
    for (const auto& [complexity, tried] : best)
      candidates.push_back({tried->recipe.name(), tried->recipe.settings(), tried->figures.tpr, 1 - tried->figures.loss,
                            noise_between(all.front().figures, tried->figures), tried->disparity.fpr.ratio,
                            tried == &chosen});
    return candidates;
  }

  static void note_failures(MatcherFit& fit, const TriedRecipes& tried) {
    std::map<std::string, Diagnostic> reasons;
    for (const auto& [recipe, reason] : tried.failed) reasons.emplace(recipe.name(), reason);
    for (const MatcherCandidate& candidate : fit.candidates) reasons.erase(candidate.name);
    for (const auto& [name, reason] : reasons)
      fit.notes.emplace_back("Left out ", name, ": in a fold, ", reason.cause, ".");
  }

  void warn(MatcherFit& fit, const TriedRecipe& chosen) const {
    const Phrase for_classes = phrase("if these are fixed classes and not people, set ", option("holdout"), " to rows");
    if (options_.backend == Backend::automatic && !can_fold()) {
      fit.warnings.emplace_back(too_few_identities(), ", so the model is cosine", cure("add people or, ", for_classes));
    } else if (holdout_ == Holdout::identities &&
               resolve_holdout(Holdout::automatic, identities_.classes(), rows_.rows()) == Holdout::rows) {
      fit.notes.emplace_back("The model is chosen for new identities", cure(for_classes, "."));
    }
    if (options_.cohort.size() > 0 && chosen.recipe.correction != Correction::cohort)
      fit.warnings.emplace_back("the cohort brought no clear gain, so the model does not use it",
                                cure("to insist, set ", option("norm")));
    if (fit.status != FitStatus::constraint_unmet) return;
    if (std::isinf(worst_ratio(chosen.disparity, options_.parity))) {
      fit.warnings.emplace_back("the constraint is not shown to hold: a group has no held-out error",
                                cure("add people to it"), cure("raise ", option("fpr")));
    } else {
      fit.warnings.emplace_back("the constraint is not met: no candidate has the groups' rates within ",
                                options_.parity.max_ratio, "x, so the most even is kept",
                                cure("add people to the small groups"));
    }
  }

  const RowsRef<Scalar>& rows_;
  std::vector<int> codes_;
  RowsByClass identities_;
  const MatcherFitOptions& options_;
  Holdout holdout_;
  EncodedLabels<std::string> groups_;
};

template <Real Scalar>
MatcherFit choose_matcher(const RowsRef<Scalar>& rows, std::vector<int> codes, const MatcherFitOptions& options) {
  return MatcherChooser<Scalar>(rows, std::move(codes), options).fit();
}

}  // namespace detail

/// Chooses a similarity for new people at `options.fpr`, by cross-validation over identities: cosine, a back end, or
/// the pointwise-ROC solver from the best of those, with or without a correction of the scores. Cosine is kept unless
/// one is better beyond noise, and the simplest of equals wins. It is then fitted on all rows, in `float`, and its
/// threshold comes from the folds' scores of identities that their models never saw. Read its `warnings`.
///
/// Ends as `converged` (a back end), `step_limit` (the solver), `no_improvement` (cosine), `constraint_unmet` (the
/// groups' held-out rates are not within `parity`) or `stopped` (cosine). A seed gives one result on any threads.
/// @throws std::invalid_argument for a row that has no cosine, no genuine or no impostor pair, an option out of range,
/// or a `backend` that cannot be fitted and tested on these rows.
template <RealMatrix Matrix, LabelRange Identities>
[[nodiscard]] MatcherFit fit_matcher(const Matrix& rows, const Identities& identities,
                                     const MatcherFitOptions& options = {}) {
  using Float = std::conditional_t<RealMatrix<Matrix>, float, void>;  // dependent, so that only callers compile it
  return detail::choose_matcher<Float>(rows.matrix().template cast<float>(),
                                       detail::identity_codes("fit_matcher", rows, identities), options);
}

}  // namespace pairrank
