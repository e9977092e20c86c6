#pragma once
// One call of `fit_matcher`: plan the folds, search, choose, refit on all rows, and say what was found.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/fairness/grouped_labels.hpp>
#include <pairrank/matcher/detail/choice.hpp>
#include <pairrank/matcher/detail/conclusion.hpp>
#include <pairrank/matcher/detail/folds.hpp>
#include <pairrank/matcher/detail/matcher_search.hpp>
#include <pairrank/matcher/detail/witnesses.hpp>
#include <pairrank/matcher/fit_options.hpp>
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
        data_{rows, options, std::move(codes)},
        identities_(RowsByClass::of(data_.codes)),
        options_(options),
        holdout_(options.holdout == Holdout::rows ? Holdout::rows : Holdout::identities),
        groups_(encode_groups(options.groups)) {
    check_matcher_options(options, rows.cols());
    check_training_rows<Scalar>(kFitMatcher, "rows", rows, 2);
    [[maybe_unused]] const PackedRows<Scalar> can_be_scored(kFitMatcher, "rows", rows, Comparison::cosine);
    PairCounts(identities_).check(kFitMatcher, "the rows");
    if (holdout_ == Holdout::rows) std::iota(data_.units.begin(), data_.units.end(), 0);
    data_.sessions = checked_sessions(kFitMatcher, data_.codes, options.sessions);
    weights_or_ones(kFitMatcher, options.weights, rows.rows());
    checked_weights_of(kFitMatcher, options.weights_of, data_.codes, options.weights);
    if (options.groups.empty()) return;
    check_length(kFitMatcher, "groups", std::ssize(options.groups), "rows", rows.rows());
    [[maybe_unused]] const RateParityPenalty has_sound_groups(options.groups, options.parity);
  }

  [[nodiscard]] MatcherFit fit() {
    const Witnesses witnesses(data_.codes, data_.units, options_.fpr, options_.seed);
    auto [folds, trial_folds] = plan_folds(witnesses.others());
    const HeldOutPairs pairs(std::move(folds), data_.codes, options_.weights, holdout_, data_.sessions,
                             options_.weights_of.value_or(WeightsOf::rows));
    if (pairs.genuine() == 0 || pairs.impostor() == 0)
      reject(kFitMatcher, "the folds hold no pairs of one kind",
             cure("pass more identities that have two rows or more"));
    if (options_.cohort.size() > 0) {
      std::vector<Index> held_out = witnesses.rows();
      for (Index row = 0; row < rows_.rows(); ++row)
        if (pairs.judges(row)) held_out.push_back(row);
      data_.cohort_owners = owners_of_cohort(data_, held_out);
    }
    kept_.resize(pairs.folds().size());
    const std::optional<double> scale_ratio = uneven_scales(rows_);
    const bool can_standardise = rows_.cols() <= kWidestSquareLayer;
    SearchResult search =
        MatcherSearch<Scalar>(data_, pairs, trial_folds, kept_).run(can_fold(), scale_ratio && can_standardise);
    const TriedRecipe& cosine = search.tried.sound.front();
    const TriedRecipe& chosen = search.stopped ? cosine : choose(search.tried);

    KeptModels<Scalar> unshared;
    RecipeFitter<Scalar> fitter(data_, &chosen == &cosine ? all_rows(rows_.rows()) : witnesses.others(), unshared,
                                options_.threads, false);
    const Model model = fitter.fit(chosen.recipe);
    MatcherFit fit{.model = guarding_scale(model, rows_),
                   .status = search.stopped ? FitStatus::stopped : status_of(chosen),
                   .name = chosen.recipe.name(),
                   .start_name = cosine.recipe.name(),
                   .folds = std::ssize(pairs.folds()),
                   .training_rows = fitter.training_rows(),
                   .candidates = candidates_of(search.tried.sound, chosen),
                   .notes = std::move(search.notes),
                   .details = {{"steps", double(fitter.solver_steps())}, {"learning_rate", chosen.recipe.rate}}};
    note_failures(fit, search.tried);
    warn(fit, chosen);
    if (scale_ratio && !(can_standardise && can_fold()) && chosen.recipe.centring != ColumnCentring::standardise)
      fit.warnings.push_back(uneven_scales_warning(*scale_ratio));
    if (&chosen == &cosine) {
      conclude_unlearned(fit, rows_, model, cosine.curve, groups_, options_);
    } else {
      conclude_learned(fit, model, cosine.curve, chosen, witnesses);
    }
    return fit;
  }

 private:
  using Model = EmbeddingSimilarity<Network<Scalar>>;

  /// Carries the folds' threshold over to `model`.
  void conclude_learned(MatcherFit& fit, const Model& model, const HeldOutCurve& cosine, const TriedRecipe& chosen,
                        const Witnesses& witnesses) {
    constexpr Index kEnoughFolds = 5;  // their models differ only by chance
    const std::vector<Fold>& folds = chosen.curve.pairs().folds();
    const auto model_of = [&](Index fold) {
      return RecipeFitter<Scalar>(data_, folds[fold].training, kept_[fold], options_.threads, false).fit(chosen.recipe);
    };
    const Model first = model_of(0);
    const OperatingPoint point = chosen.curve.at_fpr(options_.fpr);
    if (!point.threshold) return conclude(fit, cosine, chosen.curve, options_.fpr, groups_);
    DriftReference drift = drift_reference(rows_, chosen.curve, first, options_.threads);
    ScaleChange change{.error = HUGE_VAL};
    if (!witnesses.empty()) {
      const std::vector<Interval> of_model = witnesses.marks(rows_, model, options_.threads);
      std::vector<Interval> of_folds = witnesses.marks(rows_, first, options_.threads);
      for (double* score : {&drift.decile, &drift.mate_score})
        *score = Witnesses::change(of_folds, of_model, *score)(*score);
      for (Index fold = 1; fold < std::min(std::ssize(folds), kEnoughFolds); ++fold) {
        const std::vector<Interval> next = witnesses.marks(rows_, model_of(fold), options_.threads);
        for (Index k = 0; k < std::ssize(next); ++k) {
          of_folds[k].low += (next[k].low - of_folds[k].low) / double(fold + 1);
          of_folds[k].high += (next[k].high - of_folds[k].high) / double(fold + 1);
        }
      }
      change = Witnesses::change(of_folds, of_model, *point.threshold);
    }
    conclude(fit, cosine, chosen.curve, options_.fpr, groups_, change);
    fit.calibration->drift = drift;
  }

  [[nodiscard]] bool can_fold() const {
    return (holdout_ == Holdout::rows ? rows_.rows() : identities_.classes()) >= kFoldParts;
  }

  /// Whether the user has asked for more than plain cosine.
  [[nodiscard]] bool is_named() const {
    return options_.norm || (options_.backend != Backend::automatic && options_.backend != Backend::cosine);
  }

  [[nodiscard]] std::string too_few_identities() const {
    return concatenate("there are ", identities_.classes(), " identities, and it takes ", kFoldParts,
                       " to test a model on people whom it never saw");
  }

  [[nodiscard]] std::pair<std::vector<Fold>, Index> plan_folds(std::span<const Index> rows) const {
    const HoldoutOptions holdout{options_.fpr, holdout_, options_.validation_share, options_.seed};
    if (can_fold()) return FoldPlanner(data_.codes, data_.sessions, rows, holdout).plan();
    if (is_named())
      reject(kFitMatcher, too_few_identities(), cure("add people"), cure("set ", option("holdout"), " to rows"));
    return {{Fold{all_rows(rows_.rows()), thinned_rows(identities_, judged_limit(options_.fpr), options_.seed)}}, 1};
  }

  [[nodiscard]] const TriedRecipe& choose(const TriedRecipes& tried) const {
    Contenders contenders;
    for (const TriedRecipe& one : tried.sound)
      if (belongs_to(options_.backend, one.recipe) && (!options_.norm || one.recipe.correction == Correction::cohort))
        contenders.push_back(&one);
    if (contenders.empty()) throw Error(tried.failed.back().second);
    const TriedRecipe& cosine = tried.sound.front();
    if (!options_.insist && !options_.norm && (is_named() || !options_.groups.empty())) {
      std::erase_if(contenders, [&](const TriedRecipe* one) {
        return one != &cosine && !is_harmless(cosine.figures, one->figures);
      });
      if (contenders.empty()) return cosine;
    }
    if (!options_.groups.empty()) return fairest(is_named() ? nullptr : &cosine, contenders, options_.parity);
    return simplest_of_equals(is_named() ? contenders : clear_gains(cosine, contenders));
  }

  [[nodiscard]] FitStatus status_of(const TriedRecipe& chosen) const {
    const bool uneven = worst_ratio(chosen.disparity, options_.parity) > options_.parity.max_ratio;
    if (!options_.groups.empty() && uneven) return FitStatus::constraint_unmet;
    if (options_.backend != Backend::cosine && chosen.recipe == Recipe{}) return FitStatus::no_improvement;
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
    if (options_.backend == Backend::automatic && !can_fold()) {
      fit.warnings.emplace_back(too_few_identities(), ", so the model is cosine",
                                cure("add people or, ", if_classes()));
    } else if (holdout_ == Holdout::identities && may_be_classes(identities_.classes(), rows_.rows())) {
      fit.notes.emplace_back("The model is chosen for new identities", cure(if_classes(), "."));
    }
    if (is_named() && chosen.recipe == Recipe{} && fit.status != FitStatus::stopped)
      fit.warnings.push_back(start_was_kept(fit.candidates.back().name, "cosine"));
    if (options_.cohort.size() > 0 && chosen.recipe.correction != Correction::cohort)
      fit.warnings.emplace_back("the cohort brought no clear gain, so the model does not use it",
                                cure("to use it all the same, set ", option("norm")));
    if (const Index stored = stored_embeddings(fit.model); stored > 0)
      fit.warnings.emplace_back("the model holds ", stored, " embeddings of real people, who can be recognised from it",
                                cure("protect it as their templates"), cure("drop ", option("cohort")));
    if (fit.status != FitStatus::constraint_unmet) return;
    if (std::isinf(worst_ratio(chosen.disparity, options_.parity))) {
      fit.warnings.emplace_back("the constraint is not shown to hold: a group has no held-out error",
                                cure("add people to it"), cure("raise ", option("fpr")));
    } else {
      fit.warnings.emplace_back(
          "the constraint is not met: no candidate that may be kept has the groups' rates within ",
          options_.parity.max_ratio, "x, so the most even is kept", cure("add people to the small groups"),
          cure("to allow a lower TPR than cosine's, set ", option("insist")));
    }
  }

  const RowsRef<Scalar>& rows_;
  MatcherData<Scalar> data_;
  RowsByClass identities_;
  const MatcherFitOptions& options_;
  Holdout holdout_;
  EncodedLabels<std::string> groups_;
  std::vector<KeptModels<Scalar>> kept_;  ///< For each fold.
};

template <Real Scalar>
MatcherFit choose_matcher(const RowsRef<Scalar>& rows, std::vector<int> codes, const MatcherFitOptions& options) {
  return MatcherChooser<Scalar>(rows, std::move(codes), options).fit();
}

}  // namespace detail

/// Chooses a similarity for new people at `options.fpr`, by cross-validation over identities: cosine, a back end, or
/// the pointwise-ROC solver from the best of those, with or without a correction of the scores. Cosine is kept unless
/// one is better beyond noise, and the simplest of equals wins. A `backend` that is named need only do no harm. The
/// winner is then fitted, in `float`, on all but a few people. Its threshold comes from the folds' scores, and those
/// few show what it is on the final scale. Read its `warnings`.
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
