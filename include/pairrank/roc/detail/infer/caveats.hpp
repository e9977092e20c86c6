#pragma once
// Warnings for the cases in which the simulations found the intervals weak, or which they did not reach.

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/detail/count/error_counts.hpp>
#include <pairrank/roc/detail/infer/identity_counts.hpp>
#include <pairrank/roc/detail/population.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank::detail {

/// The smallest sets of the coverage study.
inline constexpr Index kLeastIdentities = 100;
/// Genuine pairs that are worth fewer identities of equal size than this give wide and unsteady intervals.
inline constexpr double kLeastWorth = 50;

/// How evenly the genuine pairs are spread over the identities.
struct GenuineSpread {
  double identities;  ///< Those that have a genuine pair.
  double worth;       ///< How many of equal size they are worth, after Kish.

  explicit GenuineSpread(const Census& census)
      : identities(double(std::ranges::count_if(census.genuine.by_identity, [](double pairs) { return pairs > 0; }))),
        worth(pooled_genuine(census, census.genuine.by_identity).kish_size) {}

  [[nodiscard]] bool is_dominated() const { return worth < kLeastWorth && worth < identities / 2; }
};

inline void warn_of_sizes(const Population& people, const Census& census, Evaluation& evaluation) {
  auto& warnings = evaluation.warnings;
  const GenuineSpread spread(census);
  const double repeated = spread.identities;
  const double worth = spread.worth;
  const bool dominated = spread.is_dominated();
  if (people.identity_count() < kLeastIdentities) {
    warnings.push_back({Caveat::few_identities, concatenate("there are ", people.identity_count(),
                                                            " identities, and the intervals were checked from ",
                                                            kLeastIdentities, " up; read them as rough")});
  } else if (worth < kLeastWorth && !dominated) {
    warnings.push_back(
        {Caveat::few_identities, concatenate("only ", repeated,
                                             " identities have a genuine pair, so the FNR and the TPR are "
                                             "loosely known; add rows to more identities")});
  }
  if (dominated) {
    const double largest = std::ranges::max(census.genuine.by_identity);
    warnings.push_back(
        {Caveat::dominant_identity, concatenate("the genuine pairs are worth ", std::round(10 * worth) / 10,
                                                " identities of equal size, and one gives ",
                                                std::round(100 * largest / double(evaluation.curve.genuine_pairs())),
                                                "% of them, which widens the intervals; cap the rows per identity")});
  }
  if (evaluation.auc.interval && worth < kLeastIdentities && worth < 0.8 * repeated)
    warnings.push_back({Caveat::approximate_auc,
                        "identities differ much in size, which makes the AUC's interval wide and unsteady; "
                        "cap the rows per identity"});
}

inline void warn_of_few_errors(Evaluation& evaluation) {
  const auto points_where = [&](auto is_few) {
    std::string names;
    for (const EvaluatedPoint& point : evaluation.points)
      if (is_few(point))
        names += concatenate(names.empty() ? "" : ", ", point.target_fpr ? "FPR " : "threshold ",
                             point.target_fpr ? *point.target_fpr : *point.threshold);
    return names;
  };
  if (const auto names = points_where([](const EvaluatedPoint& point) { return point.fpr.errors < 10; });
      !names.empty())
    evaluation.warnings.push_back(
        {Caveat::few_false_accepts,
         "there are under 10 false accepts at " + names +
             ", too few to show how they cluster by identity; read the FPR's interval there as rough"});
  if (const auto names = points_where([](const EvaluatedPoint& point) { return point.fnr.errors <= 15; });
      !names.empty())
    evaluation.warnings.push_back(
        {Caveat::few_false_rejects, "there are 15 false rejects or fewer at " + names +
                                        ", so the TPR's interval there may be 2 to 3 times too wide"});
}

inline void warn_of_groups(const Population& people, Evaluation& evaluation) {
  const auto small = std::ranges::count_if(
      evaluation.groups, [](const EvaluatedGroup& group) { return group.identities < kLeastIdentities; });
  if (small > 0)
    evaluation.warnings.push_back(
        {Caveat::small_groups, concatenate("in ", small, " of the ", people.groups, " groups there are under ",
                                           kLeastIdentities, " identities; read their intervals as rough")});
  std::vector<int> groups_of(people.identities.size());
  for (const Population::Part& part : people.parts) groups_of[part.identity] += int(part.slot < people.groups);
  if (const auto shared = std::ranges::count_if(groups_of, [](int groups) { return groups > 1; }); shared > 0)
    evaluation.warnings.push_back(
        {Caveat::shared_identities,
         concatenate(shared,
                     " of the identities lie in several groups, which the intervals of the ratios take as "
                     "independent; check the group labels, or read those intervals as rough")});
}

inline void add_warnings(const Population& people, const Census& census, Evaluation& evaluation) {
  warn_of_sizes(people, census, evaluation);
  warn_of_few_errors(evaluation);
  warn_of_groups(people, evaluation);
}

}  // namespace pairrank::detail
