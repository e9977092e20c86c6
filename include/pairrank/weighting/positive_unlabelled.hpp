#pragma once
// Learning from a sample of positives and an unlabelled sample of the whole population (thesis 9.3.2 and 9.3.3).
// `labelled` is 1 or true for a known positive, and 0 or -1 for an unlabelled row. `positive_share` is the
// population's. Each function throws std::invalid_argument unless there are rows of both kinds and the share is
// strictly within 0 to 1.

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include <pairrank/learn/binary_learner.hpp>
#include <pairrank/ustat/detail/ranks.hpp>

namespace pairrank {
namespace detail {

struct PuSample {
  std::vector<int> labelled;
  double positive_share;
  double labelled_share;

  PuSample(std::string_view function, const NumberRange auto& flags, double share)
      : labelled(as_flags(function, "labelled", flags)),
        positive_share(share),
        labelled_share(double(std::ranges::count(labelled, 1)) / double(std::max<Index>(std::ssize(labelled), 1))) {
    check_level(function, "positive_share", share);
    if (labelled_share == 0 || labelled_share == 1)
      reject(function, labelled_share == 0 ? "no" : "every", " row is labelled",
             cure("pass known positives and unlabelled rows"));
  }

  [[nodiscard]] double of_positive() const { return positive_share / labelled_share; }
  [[nodiscard]] double of_unlabelled() const { return 1 / (1 - labelled_share); }

  /// Pools adjacent runs of scores until the share of labelled rows rises from each run to the next.
  [[nodiscard]] std::vector<double> posteriors(const std::vector<double>& scores) const {
    struct Pool {
      Index rows = 0;
      Index positives = 0;
    };
    const Levels levels(scores);
    std::vector<Pool> pools;
    for (Index level = 0; level < levels.size(); ++level) {
      Pool pool{levels.count(level)};
      for (const Index row : levels.rows(level)) pool.positives += labelled[row];
      for (; !pools.empty() && pools.back().positives * pool.rows >= pool.positives * pools.back().rows;
           pools.pop_back())
        pool = {pool.rows + pools.back().rows, pool.positives + pools.back().positives};
      pools.push_back(pool);
    }
    std::vector<double> chances(scores.size());
    for (auto next = levels.ascending_rows().begin(); const Pool& pool : pools) {
      const double positive = double(pool.positives) * of_positive();
      const double any = double(pool.rows - pool.positives) * of_unlabelled();
      for (Index k = 0; k < pool.rows; ++k) chances[*next++] = positive < any ? positive / any : 1;
    }
    return chances;
  }
};

}  // namespace detail

/// Eq. 9.11. With unlabelled rows as negatives, the weighted mean of a classifier's errors estimates its error on the
/// population, plus `positive_share`. Only the sign of a margin fitted so is meaningful.
template <NumberRange L>
[[nodiscard]] std::vector<double> pu_weights(const L& labelled, double positive_share) {
  const detail::PuSample sample("pu_weights", labelled, positive_share);
  std::vector<double> weights;
  weights.reserve(sample.labelled.size());
  for (const int flag : sample.labelled)
    weights.push_back(flag == 1 ? 2 * sample.of_positive() : sample.of_unlabelled());
  return weights;
}

/// Eq. 9.13. `posteriors` estimates each row's chance of being positive, and an unlabelled row counts as a negative by
/// the rest. The weighted mean of any loss then estimates its mean on the population.
template <NumberRange L, NumberRange P>
[[nodiscard]] std::vector<double> pu_weights(const L& labelled, double positive_share, const P& posteriors) {
  const detail::PuSample sample("pu_weights", labelled, positive_share);
  detail::check_length("pu_weights", "posteriors", std::ssize(posteriors), "labelled", std::ssize(labelled));
  std::vector<double> weights = detail::as_doubles(posteriors);
  for (Index row = 0; double& weight : weights) {
    if (std::isnan(weight) || weight < 0 || weight > 1)
      reject("pu_weights", option("posteriors"), " is ", weight, " ", detail::at_row(row),
             cure("pass chances from 0 to 1"));
    weight = sample.labelled[row++] == 1 ? sample.of_positive() : (1 - weight) * sample.of_unlabelled();
  }
  return weights;
}

/// Each row's chance of being positive, given a score that rises with it: `positive_share` times the density of the
/// positives' scores over that of the unlabelled ones, at most 1. The ratio is fitted by isotonic regression.
template <NumberRange S, NumberRange L>
[[nodiscard]] std::vector<double> pu_posteriors(const S& scores, const L& labelled, double positive_share) {
  const detail::PuSample sample("pu_posteriors", labelled, positive_share);
  detail::check_length("pu_posteriors", "labelled", std::ssize(labelled), "scores", std::ssize(scores));
  detail::check_scores("pu_posteriors", "scores", scores);
  return sample.posteriors(detail::as_doubles(scores));
}

}  // namespace pairrank
