#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/ustat/detail/inference.hpp>
#include <pairrank/ustat/detail/ranks.hpp>
#include <pairrank/ustat/estimate.hpp>

namespace pairrank {
namespace detail {

/// For each of some ascending scores, the share of the ascending `others` that it beats, a tie counting one half.
struct Placements {
  std::vector<double> shares;
  Uint128 half_wins = 0;
  Uint128 ties = 0;

  Placements(std::span<const double> scores, std::span<const double> others) : shares(std::ssize(scores)) {
    std::size_t below = 0;
    std::size_t reached = 0;
    for (Index row = 0; row < std::ssize(shares); ++row) {
      while (below < others.size() && others[below] < scores[row]) ++below;
      while (reached < others.size() && others[reached] <= scores[row]) ++reached;
      shares[row] = double(below + reached) / double(2 * others.size());
      half_wins += below + reached;
      ties += reached - below;
    }
  }
};

inline UStatistic count_auc(std::vector<double> positives, std::vector<double> negatives) {
  if (positives.empty() || negatives.empty())
    reject("auc_statistic", option(positives.empty() ? "positives" : "negatives"), " is empty",
           cure("pass at least one score"));
  sort_ascending(positives);
  sort_ascending(negatives);
  const Shapes shapes{{std::ssize(positives), 1}, {std::ssize(negatives), 1}};
  const double pairs = count_tuples(shapes);
  const Placements of_positives(positives, negatives);
  const double value = double(of_positives.half_wins) / (2 * pairs);
  std::vector<double> positive_effects = of_positives.shares;
  for (double& effect : positive_effects) effect -= value;
  std::vector<double> negative_effects = Placements(negatives, positives).shares;
  for (double& effect : negative_effects) effect = (1 - effect) - value;

  Covariances seen{.total = value * (1 - value) - double(of_positives.ties) / (4 * pairs)};
  add_row_means(seen, shapes, positive_effects);
  add_row_means(seen, shapes, negative_effects);
  UStatistic estimate = infer(value, pairs, shapes, seen, complete_weights(shapes));
  const auto variance_of_mean = [](std::span<const double> effects) {
    return total_of_squares(effects) / (double(effects.size()) * double(effects.size() - 1));
  };
  if (estimate.standard_error)
    estimate.standard_error = std::sqrt(variance_of_mean(positive_effects) + variance_of_mean(negative_effects));
  estimate.range = {0, 1};
  return estimate;
}

}  // namespace detail

/// The AUC, a tie counting one half, with the standard error of DeLong, DeLong and Clarke-Pearson (1988), by two sorts.
/// That error is for independent scores: it is too small for the scores of pairs that share rows.
/// @throws std::invalid_argument if a sample is empty or holds a NaN.
template <NumberRange Positives, NumberRange Negatives>
[[nodiscard]] UStatistic auc_statistic(const Positives& positives, const Negatives& negatives) {
  std::vector<double> checked = detail::ranked_values("auc_statistic", "positives", positives);
  return detail::count_auc(std::move(checked), detail::ranked_values("auc_statistic", "negatives", negatives));
}

}  // namespace pairrank
