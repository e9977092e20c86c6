#pragma once
// The problem that the exact solvers share (thesis, 5.2 and 5.3): maximise the mean score of the genuine pairs while
// the mean score of the impostor pairs stays at most a level. For scores of 0 and 1 these means are the TPR and FPR.

#include <cmath>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/fit_status.hpp>
#include <pairrank/core/sum.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/roc/detail/identities.hpp>

namespace pairrank {

/// Mean scores over all pairs of each kind: the thesis's R+ and R-.
struct PairRisks {
  double genuine = 0;
  double impostor = 0;
};

struct RiskOptions {
  double level = 0.1;    ///< The most that the impostors' mean may be: the thesis's alpha.
  double tolerance = 0;  ///< Added to `level`: the thesis's Phi. Below 0, it leaves a margin for new data.
  /// If set, maximise genuine - multiplier * impostor with no constraint, the Lagrangian form (5.4).
  std::optional<double> multiplier{};
  int threads = 0;
  ProgressCallback progress{};
};

/// The exact solution of the problem on the pairs given.
template <class Model>
struct RiskFit {
  Model model;
  /// `converged`, or `infeasible`: `model` then has the least impostor risk of its family.
  FitStatus status = FitStatus::converged;
  PairRisks risks{};          ///< Of `model`.
  double smallest_level = 0;  ///< The least `level` that is feasible with this tolerance.
};

namespace detail {

inline void check_risk_options(std::string_view function, const RiskOptions& options) {
  check_rate(function, "level", options.level);
  if (!std::isfinite(options.tolerance))
    reject(function, "`tolerance` is ", options.tolerance, "; pass a finite value");
  if (options.multiplier && !(std::isfinite(*options.multiplier) && *options.multiplier >= 0))
    reject(function, "`multiplier` is ", *options.multiplier, "; pass a finite value of 0 or more");
}

template <Real Score>
double mean_score(std::string_view function, const Scorer<Score>& scorer, const PairSet& set, const Walk& walk) {
  if (set.pairs() == 0)
    reject(function, "there are no ", walk.stage, "; pass two identities or more, and two rows or more of one");
  std::vector<double> block_sums(BlockPlan(set.regions, scorer.shape().block).size());
  score_tiles(scorer, set, walk, [&](const Tile<Score>& tile, int) {
    double sum = 0;
    tile.for_each_run([&](Index, Index, std::span<const Score> run) {
      for (const Score score : run) sum += double(score);
    });
    block_sums[tile.number] += sum;
  });
  CompensatedSum total;
  for (const double sum : block_sums) total += sum;
  if (!std::isfinite(total.value())) reject(function, "the scores have no finite mean; pass a bounded similarity");
  return total.value() / double(set.pairs());
}

template <Sample X, Similarity<X> S>
PairRisks risks_over(std::string_view function, const X& rows, const LabelledPairs& pairs, const S& similarity,
                     const Walk& walk) {
  return with_scorer(function, rows, similarity, [&](const auto& scorer) {
    return PairRisks{mean_score(function, scorer, pairs.genuine, walk.named("genuine pairs")),
                     mean_score(function, scorer, pairs.impostor, walk.named("impostor pairs"))};
  });
}

}  // namespace detail

/// The mean score of the genuine pairs and of the impostor pairs, in one pass over all pairs.
/// @throws std::invalid_argument if either kind has no pair, or a score is not finite.
template <Sample X, LabelRange Identities, Similarity<X> S>
[[nodiscard]] PairRisks pair_risks(const X& rows, const Identities& identities, const S& similarity,
                                   const RunOptions& options = {}) {
  const auto pairs = detail::pairs_within(detail::Cohort(detail::identity_codes("pair_risks", rows, identities)));
  detail::ThreadTeam team("pair_risks", options.threads);
  return detail::risks_over("pair_risks", rows, pairs, similarity, {team, options.progress});
}

}  // namespace pairrank
