#pragma once
// A candidate with all its settings: enough to fit it on any rows. It has up to three steps: a back end, the solver
// that goes on from there, and a correction of the scores.

#include <array>
#include <string>
#include <tuple>

#include <pairrank/backends/column_centring.hpp>
#include <pairrank/core/checks.hpp>
#include <pairrank/learn/cohort_norm.hpp>
#include <pairrank/matcher/detail/two_digits.hpp>

namespace pairrank::detail {

// Each of these is in order of simplicity.
enum class Projection { none, whitening, lda, plda };
enum class Solver { none, plain, fair };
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

  [[nodiscard]] Recipe uncorrected() const { return {centring, projection, shrinkage, total_share, solver, rate}; }

  /// Lower is simpler. Recipes that differ only in their settings are equal.
  [[nodiscard]] auto complexity() const {
    return std::tuple(solver, correction, projection, projection == Projection::none ? centring : ColumnCentring::none);
  }

  [[nodiscard]] std::string name() const {
    constexpr std::array kCentrings{"cosine", "centring", "standardising"};
    constexpr std::array kProjections{"", "whitening", "lda", "plda"};
    constexpr std::array kSolvers{"", " + proc", " + fair proc"};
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

}  // namespace pairrank::detail
