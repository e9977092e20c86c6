#pragma once
// A candidate with all its settings: enough to fit it on any rows. It has up to three steps: a back end, the solver
// that goes on from there, and a correction of the scores.

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/learn/corrections.hpp>
#include <pairrank/learn/detail/embedding/prototypes.hpp>
#include <pairrank/matcher/any_similarity.hpp>
#include <pairrank/matcher/fit_options.hpp>

namespace pairrank::detail {

// Each of these is in order of simplicity.
enum class Projection { none, whitening, distance, lda, plda };
enum class Solver { none, plain, network, fair };
enum class Correction { none, crowding, cohort };

struct Recipe {
  ColumnCentring centring = ColumnCentring::none;
  Projection projection = Projection::none;
  double shrinkage = 0;
  double total_share = 0;

  Solver solver = Solver::none;
  double rate = 0;  ///< For a run of the length of a trial.

  Correction correction = Correction::none;
  double strength = 0;  ///< Of crowding.
  ScoreNorm norm = ScoreNorm::s;
  double top_share = 0;  ///< Of the cohort. A share, so that scores keep their scale when the cohort grows.

  friend bool operator==(const Recipe&, const Recipe&) = default;

  [[nodiscard]] Recipe backend() const { return {centring, projection, shrinkage, total_share}; }
  [[nodiscard]] bool scores_by_plda() const { return projection == Projection::plda && solver == Solver::none; }
  [[nodiscard]] Recipe uncorrected() const { return {centring, projection, shrinkage, total_share, solver, rate}; }

  /// Lower is simpler. Recipes that differ only in their settings are equal.
  [[nodiscard]] auto complexity() const {
    return std::tuple(solver, correction, projection, projection == Projection::none ? centring : ColumnCentring::none);
  }

  [[nodiscard]] std::string name() const {
    constexpr std::array kCentrings{"cosine", "centring", "standardising"};
    constexpr std::array kProjections{"", "whitening", "distance", "lda", "plda"};
    constexpr std::array kSolvers{"", " + proc", " + network", " + fair proc"};
    constexpr std::array kNorms{" + z-norm", " + t-norm", " + s-norm"};
    std::string text = projection == Projection::none ? kCentrings.at(int(centring)) : kProjections.at(int(projection));
    text += kSolvers.at(int(solver));
    if (correction == Correction::crowding) text += " + crowding";
    if (correction == Correction::cohort) text += kNorms.at(int(norm));
    return text;
  }

  [[nodiscard]] std::string settings() const {
    std::string text;
    const auto add = [&](const auto&... parts) { text += concatenate(text.empty() ? "" : ", ", parts...); };
    if (projection != Projection::none) {
      if (centring != ColumnCentring::none) add(centring == ColumnCentring::mean ? "centred" : "standardised");
      add("shrinkage ", shrinkage);
      if (total_share > 0) add("total share ", total_share);
    }
    if (solver != Solver::none) add("rate ", two_digits(rate));
    if (correction == Correction::crowding) add("strength ", two_digits(strength));
    if (top_share > 0) add("top ", 100 * top_share, "% of the cohort");
    return text;
  }
};

// The recipes that are tried. The grids are coarse: the figures are flat near their best, and each try is one more
// chance to win by luck.

inline bool belongs_to(Backend backend, const Recipe& recipe) {
  // In the order of `Projection`. Nobody can ask for `distance` by name.
  constexpr std::array kBackends{Backend::centring, Backend::whitening, Backend::automatic, Backend::lda,
                                 Backend::plda};
  if (backend == Backend::automatic) return true;
  return backend == (recipe.backend() == Recipe{} ? Backend::cosine : kBackends.at(int(recipe.projection)));
}

/// All the back ends that the options allow but plain cosine, with those that share a spectrum side by side.
inline std::vector<Recipe> backend_recipes(const MatcherFitOptions& options, bool try_standardising, Index columns) {
  std::vector centrings{ColumnCentring::none, ColumnCentring::mean};
  if (try_standardising) centrings.push_back(ColumnCentring::standardise);
  if (options.centring) centrings = {*options.centring};
  std::vector<Recipe> recipes;
  for (const ColumnCentring centring : centrings) {
    const auto add = [&](Projection projection, double total_share, std::vector<double> shrinkages) {
      if (options.shrinkage) shrinkages = {*options.shrinkage};
      for (const double shrinkage : shrinkages) recipes.push_back({centring, projection, shrinkage, total_share});
    };
    if (centring != ColumnCentring::none) recipes.push_back({centring});
    // From a light touch, for an embedding that is nearly white already, to almost full, for raw features.
    add(Projection::whitening, 0, {0.95, 0.8, 0.5, 0.2, 0.02});
    // LDA, PLDA and the whitening of all rows are defined on centred rows.
    const bool takes_all = centring != ColumnCentring::none || options.centring.has_value();
    if (takes_all) {
      add(Projection::lda, 0, {0.02, 0.5});
      add(Projection::plda, 0, {0.5});
      add(Projection::whitening, 1, {0.8, 0.5, 0.2});
    }
    add(Projection::whitening, 0.5, {0.8, 0.5, 0.2});
    if (takes_all && columns <= kWidestSquareLayer) add(Projection::distance, 0, {0.8, 0.3, 0.02});
  }
  std::erase_if(recipes, [&](const Recipe& recipe) { return !belongs_to(options.backend, recipe); });
  return recipes;
}

/// The corrections of `plain`, whose threshold is about `threshold`, when it is fitted on `identities` people.
inline std::vector<Recipe> corrected_recipes(const Recipe& plain, double threshold, Index identities,
                                             const MatcherFitOptions& options) {
  std::vector<Recipe> recipes;
  // Known classes would meet themselves among the prototypes and in the cohort.
  const bool unasked = options.backend == Backend::automatic && options.embeddings &&
                       options.holdout != Holdout::rows && identities >= kFewestToCorrect;
  if (unasked && !options.norm && !plain.scores_by_plda()) {
    for (const double shift : kCrowdingShifts) {
      Recipe& recipe = recipes.emplace_back(plain);
      recipe.correction = Correction::crowding;
      recipe.strength = crowding_strength(shift, threshold);
    }
  }
  if (options.norm || options.cohort.size() > 0 || unasked) {
    // A row's near neighbours, or a broad part of the cohort.
    for (const double share : options.cohort_top > 0 ? std::vector{0.0} : std::vector{0.05, 0.3}) {
      Recipe& recipe = recipes.emplace_back(plain);
      recipe.correction = Correction::cohort;
      recipe.norm = options.norm.value_or(ScoreNorm::s);
      recipe.top_share = share;
    }
  }
  return recipes;
}

}  // namespace pairrank::detail
