#pragma once
// Fits recipes on one set of training rows. Recipes in a row share most of their work, so it keeps each last result.

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/backends/fit_lda.hpp>
#include <pairrank/backends/fit_score_norm.hpp>
#include <pairrank/fairness/rate_parity.hpp>
#include <pairrank/learn/detail/embedding/embedding_run.hpp>
#include <pairrank/learn/detail/embedding/start_embedding.hpp>
#include <pairrank/learn/detail/holdout/held_out_pairs.hpp>
#include <pairrank/matcher/detail/recipe.hpp>
#include <pairrank/proc/loss.hpp>

namespace pairrank::detail {

inline constexpr std::string_view kFitMatcher = "fit_matcher";

/// What every fit of one call is given. It refers to the rows and the options.
template <Real Scalar>
struct MatcherData {
  const RowsRef<Scalar>& rows;
  const MatcherFitOptions& options;
  std::vector<int> codes;
  std::vector<int> units = codes;  ///< What is held out whole: a row's identity or, for known classes, the row.
  std::vector<int> sessions{};
  /// For each row of the user's cohort, a held-out row of the same person, or -1.
  std::vector<Index> cohort_owners{};
};

/// The models of one fold that later stages build on, or that are costly to fit again.
template <Real Scalar>
struct KeptModel {
  Recipe recipe;
  bool trial;
  EmbeddingSimilarity<Network<Scalar>> model;
};
template <Real Scalar>
using KeptModels = std::deque<KeptModel<Scalar>>;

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

  /// `kept` is of these same `training` rows. A `trial` cuts the solver's run short.
  RecipeFitter(const MatcherData<Scalar>& data, std::vector<Index> training, KeptModels<Scalar>& kept, int threads,
               bool trial)
      : data_(data),
        options_(data.options),
        training_(std::move(training)),
        kept_(kept),
        threads_(threads),
        trial_(trial) {
    if (!options_.weights.empty()) std::erase_if(training_, [&](Index row) { return options_.weights[row] == 0; });
    drop_repeats_of_one_session(training_, data.codes, data.sessions);
    rows_ = take_rows(data.rows, training_);
    codes_ = take_entries(data.codes, training_);
    identities_ = RowsByClass::of(codes_);
  }

  [[nodiscard]] Model fit(const Recipe& recipe) {
    if (recipe.correction == Correction::crowding) return with_crowding(kept_model(recipe.uncorrected()), recipe);
    if (recipe.correction == Correction::cohort) return with_cohort(kept_model(recipe.uncorrected()), recipe);
    if (recipe.solver != Solver::none) return kept_model(recipe);
    const Model* const found = find_kept(recipe);
    return found != nullptr ? *found : fit_backend(recipe);
  }

  [[nodiscard]] Index training_rows() const { return rows_.rows(); }
  /// Of the last run of the solver, if there was one.
  [[nodiscard]] Index solver_steps() const { return solver_steps_; }

 private:
  static constexpr Index kTrialWidth = 256;  ///< The hidden units of a network while its rate is found.

  [[nodiscard]] const Model* find_kept(const Recipe& recipe) const {
    for (const KeptModel<Scalar>& kept : kept_)
      if (kept.recipe == recipe && (recipe.solver == Solver::none || kept.trial == trial_)) return &kept.model;
    return nullptr;
  }

  [[nodiscard]] const Model& kept_model(const Recipe& recipe) {
    if (const Model* const found = find_kept(recipe)) return *found;
    Model model = recipe.solver == Solver::none ? fit_backend(recipe) : solve(kept_model(recipe.backend()), recipe);
    kept_.push_back({recipe, trial_, std::move(model)});
    return kept_.back().model;
  }

  [[nodiscard]] Model fit_backend(const Recipe& recipe) {
    const PreparedRows<Scalar>& prepared =
        prepared_.get(recipe.centring, [&] { return prepare_rows<Scalar>(kFitMatcher, rows_, recipe.centring); });
    if (recipe.projection == Projection::none) return cosine_after<Scalar>(centring_map(prepared.columns));
    if (recipe.projection == Projection::distance) return fit_distance(prepared.columns, recipe);
    const Pca& spectrum = spectrum_.get({recipe.centring, recipe.total_share}, [&] {
      return blended_spectrum(kFitMatcher, prepared.units, identities_, recipe.total_share, threads_);
    });
    if (recipe.projection == Projection::whitening)
      return cosine_after<Scalar>(
          on_raw_rows(whitening_map(kFitMatcher, spectrum, recipe.shrinkage), prepared.columns));
    const AffineMap& reduction = reduction_.get({recipe.centring, recipe.shrinkage}, [&] {
      // A fold has fewer identities than the whole, and so may have fewer directions than were asked for.
      const Index dimensions = std::min(options_.dimensions, identities_.classes() - 1);
      const AffineMap whitening = whitening_map(kFitMatcher, spectrum, recipe.shrinkage);
      return on_raw_rows(lda_map(kFitMatcher, prepared.units, identities_, whitening, dimensions, threads_),
                         prepared.columns);
    });
    if (recipe.projection == Projection::lda) return cosine_after<Scalar>(reduction);
    return plda_after<Scalar>(reduction, rows_, identities_, kPldaRounds, threads_);
  }

  /// Whitening within identities, of rows that keep their lengths.
  [[nodiscard]] Model fit_distance(const Standardiser& columns, const Recipe& recipe) {
    const Pca& spectrum = unscaled_spectrum_.get(recipe.centring, [&] {
      return blended_spectrum(kFitMatcher, columns.transform(rows_), identities_, 0, threads_);
    });
    const AffineMap map = on_raw_rows(whitening_map(kFitMatcher, spectrum, recipe.shrinkage), columns);
    const double length = typical_length<Scalar>(network_of<Scalar>(map).outputs(rows_), identities_.rows);
    return cosine_after<Scalar>(with_constant(map, length));
  }

  /// A wider network does as well on new people as the average of several narrow ones, if there are rows to fill it.
  [[nodiscard]] Index network_widening() const {
    constexpr Index kRowsForAUnit = 15;  // not counting a person's first
    constexpr Index kMost = 4;
    const Index repeated = std::ssize(data_.codes) - (std::ranges::max(data_.codes) + 1);
    return std::clamp<Index>(repeated / (kRowsForAUnit * kTrialWidth), 1, kMost);
  }

  /// The pointwise-ROC solver, on the rows as `backend` maps them. No checkpoint is chosen, since nothing is held out.
  [[nodiscard]] Model solve(const Model& backend, const Recipe& recipe) {
    constexpr Index kFewestSteps = 100;  // a linear map starts near a good answer, and runs many times
    PairCounts(identities_).check(kFitMatcher, "the training rows");
    AffineMap start = affine_map_of(backend.model());
    if (const auto& plda = backend.plda())
      start = composed(start,
                       AffineMap{plda->projection().transpose(), {}, Eigen::RowVectorXd::Zero(plda->between().size())});
    EmbeddingFitOptions settings{.fpr = options_.fpr, .seed = options_.seed, .threads = threads_};
    const bool deep = recipe.solver == Solver::network;
    const Index widening = deep && !trial_ ? network_widening() : 1;
    if (deep) settings.hidden = {kTrialWidth * widening};
    if (!options_.weights.empty()) settings.weights = take_entries(options_.weights, training_);
    settings.weights_of = options_.weights_of;
    RowMatrix<Scalar> points = network_of<Scalar>(start).outputs(rows_);
    const double length = typical_length<Scalar>(points, identities_.rows);
    points /= Scalar(length);
    const RowsRef<Scalar> view(points);
    const EmbeddingSchedule schedule(kFitMatcher, identities_, settings,
                                     deep ? EmbeddingSchedule::kUsualFewestSteps : kFewestSteps);
    const Index trial_steps = std::min(schedule.steps(), kTrialSteps);
    const Index steps = trial_ ? trial_steps : schedule.steps();
    std::optional<RateParityPenalty> parity;
    if (recipe.solver == Solver::fair) parity.emplace(take_entries(options_.groups, training_), options_.parity);
    const EmbeddingRun<Scalar> run{kFitMatcher, view, codes_, settings, schedule.plan()};
    // Adam moves every weight by about the rate, so a step's effect grows with the width.
    const double rate = rate_for_longer_run(recipe.rate, trial_steps, steps) / double(widening);
    Fit<Network<Scalar>> solved = run(start_embedding<Scalar>(kFitMatcher, view, identities_.rows, settings),
                                      AnyEmbeddingLoss<Scalar>(solver_loss(options_.fpr)),
                                      parity ? refer_to_loss<Scalar>(*parity) : LossRef<Scalar>{}, rate, steps);
    if (solved.status == FitStatus::diverged) reject(kFitMatcher, "the solver diverged");
    solver_steps_ = solved.step;
    undo_scaling(solved.model, length);
    return deep ? Model(network_after(start, solved.model))
                : cosine_after<Scalar>(composed(start, affine_map_of(solved.model)));
  }

  [[nodiscard]] Model with_crowding(const Model& plain, const Recipe& recipe) {
    const Crowding<Scalar>& idle = crowding_.get(recipe.uncorrected(), [&] {
      constexpr Index kSampleRows = 1000;  // enough for a mean
      RowMatrix<Scalar> prototypes = fit_prototypes(rows_, identities_, plain, options_.seed);
      if (prototypes.rows() < 2) reject(kFitMatcher, "the people are too few for prototypes that single out nobody");
      RowMatrix<Scalar> sample = plain.embed(take_rows(rows_, thinned_rows(identities_, kSampleRows, options_.seed)));
      scale_to_unit_rows(sample);
      const double typical = nearness_to(sample, prototypes).mean();
      return Crowding<Scalar>(std::move(prototypes), typical, 0);
    });
    return {plain.model(), Crowding<Scalar>(idle.prototypes(), idle.typical(), recipe.strength, false)};
  }

  [[nodiscard]] Model with_cohort(const Model& plain, const Recipe& recipe) {
    constexpr Index kFewestTop = 20;  // a deviation of fewer scores is mostly noise
    const bool is_given = options_.cohort.size() > 0;
    const RowMatrix<Scalar>& cohort = cohort_.get(recipe.uncorrected(), [&] {
      return is_given ? embedded_cohort(take_rows(options_.cohort, cohort_rows()), plain)
                      : drawn_cohort(rows_, identities_, plain, options_.seed);
    });
    const Index top = std::max(kFewestTop, Index(recipe.top_share * double(cohort.rows())));
    return normalised(plain, cohort, recipe.norm, options_.cohort_top > 0 ? options_.cohort_top : top, is_given);
  }

  /// The user's cohort without the people who are held out. New people will not meet themselves in it either.
  [[nodiscard]] std::vector<Index> cohort_rows() const {
    std::vector<bool> trained(data_.codes.size());
    for (const Index row : training_) trained[data_.units[row]] = true;
    std::vector<Index> rows = all_rows(options_.cohort.rows());
    std::erase_if(rows, [&](Index row) {
      return data_.cohort_owners[row] >= 0 && !trained[data_.units[data_.cohort_owners[row]]];
    });
    if (rows.size() < 2)
      reject(kFitMatcher, option("cohort"), " holds only people who are held out", cure("pass rows of other people"));
    return rows;
  }

  const MatcherData<Scalar>& data_;
  const MatcherFitOptions& options_;
  std::vector<Index> training_;
  KeptModels<Scalar>& kept_;
  int threads_;
  bool trial_;
  RowMatrix<Scalar> rows_;
  std::vector<int> codes_;
  RowsByClass identities_{{}, 0};
  Index solver_steps_ = 0;
  LastResult<ColumnCentring, PreparedRows<Scalar>> prepared_;
  LastResult<std::pair<ColumnCentring, double>, Pca> spectrum_;
  LastResult<ColumnCentring, Pca> unscaled_spectrum_;
  LastResult<std::pair<ColumnCentring, double>, AffineMap> reduction_;
  LastResult<Recipe, Crowding<Scalar>> crowding_;
  LastResult<Recipe, RowMatrix<Scalar>> cohort_;
};

/// For each row of the cohort, the one of `held_out` that is of the same person, or -1. A cohort has no labels, so that
/// is the nearest row, if it is a copy or nearer than 99 in 100 people are to the nearest of the others.
template <Real Scalar>
std::vector<Index> owners_of_cohort(const MatcherData<Scalar>& data, std::span<const Index> held_out) {
  constexpr double kStrangers = 0.99;
  constexpr Scalar kCopy = 0.9999F;
  RowMatrix<Scalar> units = take_rows(data.rows, held_out);
  scale_to_unit_rows(units);
  std::vector<Scalar> nearest_other;
  for_each_row_of_cosines(units, units, [&](Index row, std::span<Scalar> cosines) {
    for (Index other = 0; other < units.rows(); ++other)
      if (data.units[held_out[other]] == data.units[held_out[row]]) cosines[other] = -1;
    nearest_other.push_back(std::ranges::max(cosines));
  });
  std::ranges::sort(nearest_other);
  const Scalar bar = std::min(kCopy, nearest_other[Index(kStrangers * double(units.rows()))]);
  RowMatrix<Scalar> cohort = data.options.cohort;
  scale_to_unit_rows(cohort);
  std::vector<Index> owners;
  for_each_row_of_cosines(cohort, units, [&](Index /*row*/, std::span<Scalar> cosines) {
    const auto nearest = std::ranges::max_element(cosines);
    owners.push_back(*nearest > bar ? held_out[nearest - cosines.begin()] : -1);
  });
  return owners;
}

}  // namespace pairrank::detail
