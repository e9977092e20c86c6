#pragma once
// Fits recipes on one set of training rows. Recipes in a row share most of their work, so it keeps each last result.

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/backends/detail/projections.hpp>
#include <pairrank/backends/fit_lda.hpp>
#include <pairrank/backends/fit_score_norm.hpp>
#include <pairrank/fairness/rate_parity.hpp>
#include <pairrank/learn/detail/embedding/embedding_run.hpp>
#include <pairrank/learn/detail/embedding/prototypes.hpp>
#include <pairrank/learn/detail/embedding/start_embedding.hpp>
#include <pairrank/matcher/detail/recipe.hpp>
#include <pairrank/matcher/fit_matcher_options.hpp>
#include <pairrank/proc/loss.hpp>

namespace pairrank::detail {

inline constexpr std::string_view kFitMatcher = "fit_matcher";

/// A value, and the key that it was last made for.
template <class Key, class Value>
class LastResult {
 public:
  const Value& get(const Key& key, auto&& make) {
    if (!kept_ || kept_->first != key) {
      kept_.reset();
      kept_.emplace(key, make());
    }
    return kept_->second;
  }

 private:
  std::optional<std::pair<Key, Value>> kept_;
};

template <Real Scalar>
class RecipeFitter {
 public:
  using Model = EmbeddingSimilarity<Network<Scalar>>;

  /// A `trial` cuts the solver's run short. `rows` and `codes` are of the whole data.
  RecipeFitter(const RowsRef<Scalar>& rows, std::span<const int> codes, std::span<const Index> training,
               const MatcherFitOptions& options, int threads, bool trial)
      : rows_(take_rows(rows, training)),
        codes_(take_entries(codes, training)),
        identities_(RowsByClass::of(codes_)),
        options_(options),
        threads_(threads),
        trial_(trial) {
    if (!options.groups.empty()) groups_ = take_entries(options.groups, training);
  }

  [[nodiscard]] Model fit(const Recipe& recipe) {
    const Model& plain = uncorrected_.get(recipe.uncorrected(), [&] { return fit_uncorrected(recipe); });
    if (recipe.correction == Correction::crowding) return with_crowding(plain, recipe);
    if (recipe.correction == Correction::cohort) return with_cohort(plain, recipe);
    return plain;
  }

  /// Of the last run of the solver, if there was one.
  [[nodiscard]] Index solver_steps() const { return solver_steps_; }

 private:
  [[nodiscard]] Model fit_uncorrected(const Recipe& recipe) {
    const AffineMap map = project(recipe);
    if (recipe.projection == Projection::plda)
      return plda_after<Scalar>(map, rows_, identities_, kPldaRounds, threads_);
    return cosine_after<Scalar>(recipe.solver == Solver::none ? map : composed(map, solve(map, recipe)));
  }

  [[nodiscard]] AffineMap project(const Recipe& recipe) {
    const PreparedRows<Scalar>& prepared =
        prepared_.get(recipe.centring, [&] { return prepare_rows<Scalar>(kFitMatcher, rows_, recipe.centring); });
    if (recipe.projection == Projection::none) return centring_map(prepared.columns);
    const Pca& spectrum = spectrum_.get({recipe.centring, recipe.total_share}, [&] {
      return blended_spectrum(kFitMatcher, prepared.units, identities_, recipe.total_share, threads_);
    });
    AffineMap map = whitening_map(kFitMatcher, spectrum, recipe.shrinkage);
    if (recipe.projection >= Projection::lda) {
      // A fold has fewer identities than the whole, and so may have fewer directions than were asked for.
      const Index dimensions = std::min(options_.dimensions, identities_.classes() - 1);
      map = lda_map(kFitMatcher, prepared.units, identities_, map, dimensions, threads_);
    }
    return on_raw_rows(std::move(map), prepared.columns);
  }

  /// The pointwise-ROC solver, on the rows as `start` maps them. No checkpoint is chosen, since nothing is held out.
  [[nodiscard]] AffineMap solve(const AffineMap& start, const Recipe& recipe) {
    constexpr Index kFewestSteps = 100;  // it starts near a good answer, and runs many times
    PairCounts(identities_).check(kFitMatcher, "the training rows");
    const EmbeddingFitOptions settings{.fpr = options_.fpr, .seed = options_.seed, .threads = threads_};
    RowMatrix<Scalar> points = network_of<Scalar>(start).outputs(rows_);
    const double length = typical_length<Scalar>(points, identities_.rows);
    points /= Scalar(length);
    const RowsRef<Scalar> view(points);
    const EmbeddingSchedule schedule(kFitMatcher, identities_, settings, kFewestSteps);
    const Index trial_steps = std::min(schedule.steps(), kTrialSteps);
    const Index steps = trial_ ? trial_steps : schedule.steps();
    std::optional<RateParityPenalty> parity;
    if (recipe.solver == Solver::fair) parity.emplace(groups_, options_.parity);
    const EmbeddingRun<Scalar> run{kFitMatcher, view, codes_, settings, schedule.plan()};
    Fit<Network<Scalar>> solved = run(start_embedding<Scalar>(kFitMatcher, view, identities_.rows, settings),
                                      AnyEmbeddingLoss<Scalar>(ProcLoss{.fpr = options_.fpr}),
                                      parity ? refer_to_loss<Scalar>(*parity) : LossRef<Scalar>{},
                                      rate_for_longer_run(recipe.rate, trial_steps, steps), steps);
    if (solved.status == FitStatus::diverged) reject(kFitMatcher, "the solver diverged");
    solver_steps_ = solved.step;
    undo_scaling(solved.model, length);
    return affine_map_of(solved.model);
  }

  [[nodiscard]] Model with_crowding(const Model& plain, const Recipe& recipe) {
    const Crowding<Scalar>& idle = crowding_.get(recipe.uncorrected(), [&] {
      constexpr Index kSampleRows = 1000;  // enough for a mean
      RowMatrix<Scalar> prototypes = fit_prototypes(rows_, identities_, plain, options_.seed);
      check_training_rows<Scalar>(kFitMatcher, "prototypes", prototypes, 2);
      RowMatrix<Scalar> sample = plain.embed(take_rows(rows_, thinned_rows(identities_, kSampleRows, options_.seed)));
      scale_to_unit_rows(sample);
      const double typical = nearness_to(sample, prototypes).mean();
      return Crowding<Scalar>(std::move(prototypes), typical, 0);
    });
    return {plain.model(), Crowding<Scalar>(idle.prototypes(), idle.typical(), recipe.strength)};
  }

  [[nodiscard]] Model with_cohort(const Model& plain, const Recipe& recipe) {
    constexpr Index kFewestTop = 20;  // a deviation of fewer scores is mostly noise
    const RowMatrix<Scalar>& cohort = cohort_.get(recipe.uncorrected(), [&] {
      return options_.cohort.size() > 0 ? embedded_cohort(options_.cohort, plain)
                                        : cohort_of_means(rows_, identities_, plain, options_.seed);
    });
    const Index top = std::max(kFewestTop, Index(recipe.top_share * double(cohort.rows())));
    return normalised(plain, cohort, recipe.norm, options_.cohort_top > 0 ? options_.cohort_top : top);
  }

  RowMatrix<Scalar> rows_;
  std::vector<int> codes_;
  RowsByClass identities_;
  std::vector<std::string> groups_;
  const MatcherFitOptions& options_;
  int threads_;
  bool trial_;
  Index solver_steps_ = 0;
  LastResult<ColumnCentring, PreparedRows<Scalar>> prepared_;
  LastResult<std::pair<ColumnCentring, double>, Pca> spectrum_;
  LastResult<Recipe, Model> uncorrected_;
  LastResult<Recipe, Crowding<Scalar>> crowding_;
  LastResult<Recipe, RowMatrix<Scalar>> cohort_;
};

}  // namespace pairrank::detail
