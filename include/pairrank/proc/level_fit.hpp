#pragma once
// The problem that the exact solvers share (thesis, 5.2 and 5.3): maximise the mean score of the genuine pairs while
// the mean score of the impostor pairs stays at most a level. For scores of 0 and 1 these means are the TPR and FPR.

#include <cmath>
#include <optional>
#include <string_view>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/fit_status.hpp>
#include <pairrank/core/progress.hpp>

namespace pairrank {

struct LevelOptions {
  double level = 0.1;    ///< The most that the impostors' mean may be: the thesis's alpha.
  double allowance = 0;  ///< Added to `level`: the thesis's Phi. Below 0, it leaves a margin for new data.
  /// If set, maximise genuine - multiplier * impostor with no constraint, the Lagrangian form (5.4).
  std::optional<double> multiplier{};
  int threads = 0;
  ProgressCallback progress{};
};

/// The exact solution of the problem on the pairs given.
template <class Model>
struct LevelFit {
  Model model;
  /// `converged`, or `infeasible`: `model` then has the least impostor risk of its family.
  FitStatus status = FitStatus::converged;
  double genuine_risk = 0;    ///< The mean score of the genuine pairs under `model`: R+.
  double impostor_risk = 0;   ///< That of the impostor pairs: R-.
  double smallest_level = 0;  ///< The least `level` that is feasible with this allowance.
};

namespace detail {

inline void check_level_options(std::string_view function, const LevelOptions& options) {
  check_rate(function, "level", options.level);
  if (!std::isfinite(options.allowance))
    reject(function, option("allowance"), " is ", options.allowance, cure("pass a finite value"));
  if (options.multiplier && (!std::isfinite(*options.multiplier) || *options.multiplier < 0))
    reject(function, option("multiplier"), " is ", *options.multiplier, cure("pass a finite value of 0 or more"));
}

}  // namespace detail
}  // namespace pairrank
