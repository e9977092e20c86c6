#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/labelrank/consensus.hpp>
#include <pairrank/labelrank/ranking_models.hpp>
#include <pairrank/learn/fit.hpp>

namespace pairrank {

struct BradleyTerryOptions {
  double prior = 0;  ///< Wins added for each item against each other. Above 0, there is always an optimum.
  Index steps = 10000;
  double tolerance = 1e-10;  ///< Converged when a sweep changes no strength by more than this share.
  ProgressCallback progress{};
};

namespace detail {

/// The likelihood has a maximum only if a chain of wins leads from each item to each other.
inline void check_chains_of_wins(const RowMatrix<double>& wins) {
  for (const bool outward : {true, false}) {
    std::vector<bool> reached(wins.rows());
    std::vector<Index> queue{0};
    reached[0] = true;
    for (Index next = 0; next < std::ssize(queue); ++next)
      for (Index item = 0; item < wins.rows(); ++item) {
        if (reached[item] || (outward ? wins(queue[next], item) : wins(item, queue[next])) == 0) continue;
        reached[item] = true;
        queue.push_back(item);
      }
    const Index missed = std::find(reached.begin(), reached.end(), false) - reached.begin();
    if (missed < wins.rows())
      reject("fit_bradley_terry", "no chain of wins leads from item ", outward ? 0 : missed, " to item ",
             outward ? missed : 0, ", so no finite strengths fit best", cure("set ", option("prior"), " above 0"));
  }
}

/// Sets each strength so that its expected and its observed wins agree at the others' present strengths, with each
/// duel weighed by the opponent's chance. Returns the largest relative change.
inline double sweep_strengths(const RowMatrix<double>& wins, double prior, std::vector<double>& strengths) {
  double change = 0;
  double total = 0;
  for (Index k = 0; k < wins.rows(); ++k) {
    double won = 0;
    double lost = 0;
    for (Index l = 0; l < wins.rows(); ++l) {
      if (l == k) continue;
      won += (wins(k, l) + prior) * (strengths[l] / (strengths[k] + strengths[l]));
      lost += (wins(l, k) + prior) * (strengths[k] / (strengths[k] + strengths[l]));
    }
    change = std::max(change, std::abs(won / lost - 1));
    strengths[k] *= won / lost;
    total += strengths[k];
  }
  for (double& strength : strengths) {
    strength /= total;
    if (!std::isnormal(strength))
      reject("fit_bradley_terry", "the strengths differ by more than a double can hold",
             cure("raise ", option("prior")));
  }
  return change;
}

}  // namespace detail

/// The strengths of greatest likelihood when item k beats item l with chance w_k / (w_k + w_l). They sum to 1.
/// A sweep takes O(K^2) time. Ends as `converged`, `step_limit` or `stopped`.
/// @throws std::invalid_argument for unsound `wins`, or if some items never lose to the rest and `prior` is 0.
[[nodiscard]] inline Fit<PlackettLuce> fit_bradley_terry(const RowMatrix<double>& wins,
                                                         const BradleyTerryOptions& options = {}) {
  detail::check_wins("fit_bradley_terry", wins);
  detail::check_zero_or_more("fit_bradley_terry", "prior", options.prior);
  detail::check_above_zero("fit_bradley_terry", "tolerance", options.tolerance);
  detail::check_at_least("fit_bradley_terry", "steps", options.steps, 1);
  if (options.prior == 0) detail::check_chains_of_wins(wins);
  std::vector<double> strengths(wins.rows(), 1 / double(wins.rows()));
  FitStatus status = wins.rows() == 1 ? FitStatus::converged : FitStatus::step_limit;
  Index step = 0;
  while (status == FitStatus::step_limit && step < options.steps) {
    const double change = detail::sweep_strengths(wins, options.prior, strengths);
    if (detail::asks_to_stop(options.progress, {"sweeps", ++step, options.steps})) status = FitStatus::stopped;
    if (change <= options.tolerance) status = FitStatus::converged;
  }
  return {.model = PlackettLuce(std::move(strengths)), .status = status, .step = step};
}

}  // namespace pairrank
