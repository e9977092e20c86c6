#pragma once
// Warnings for the cases in which the simulations found the intervals weak, or which they did not reach.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/roc/detail/count/error_counts.hpp>
#include <pairrank/roc/detail/grouped_rows.hpp>
#include <pairrank/roc/detail/infer/identity_counts.hpp>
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

  explicit GenuineSpread(const PairTotals& totals)
      : identities(double(std::ranges::count_if(totals.genuine.by_identity, [](double pairs) { return pairs > 0; }))),
        worth(pooled_genuine(totals, totals.genuine.by_identity).kish_size) {}

  [[nodiscard]] bool is_dominated() const { return worth < kLeastWorth && worth < identities / 2; }
};

void warn(Evaluation& evaluation, Caveat kind, const auto&... parts) {
  evaluation.warnings.push_back({kind, Warning(parts...)});
}

inline void warn_of_sizes(const GroupedRows& people, const PairTotals& totals, Evaluation& evaluation) {
  const GenuineSpread spread(totals);
  if (people.identity_count() < kLeastIdentities) {
    warn(evaluation, Caveat::few_identities, "there are ", people.identity_count(),
         " identities, and the intervals were checked from ", kLeastIdentities, " up", cure("read them as rough"));
  } else if (spread.worth < kLeastWorth && !spread.is_dominated()) {
    warn(evaluation, Caveat::few_identities, "only ", spread.identities,
         " identities have a genuine pair, so the FNR and the TPR are loosely known",
         cure("add rows to more identities"));
  }
  if (spread.is_dominated()) {
    const double largest = greatest(totals.genuine.by_identity);
    warn(evaluation, Caveat::dominant_identity, "the genuine pairs are worth ", std::round(10 * spread.worth) / 10,
         " identities of equal size, and one gives ",
         std::round(100 * largest / double(evaluation.curve.genuine_pairs())), "% of them, which widens the intervals",
         cure("cap the rows per identity"));
  }
  if (evaluation.auc.interval && spread.worth < kLeastIdentities && spread.worth < 0.8 * spread.identities)
    warn(evaluation, Caveat::approximate_auc,
         "identities differ much in size, which makes the AUC's interval wide and unsteady",
         cure("cap the rows per identity"));
}

inline void warn_of_few_errors(Evaluation& evaluation) {
  const auto points_with_at_most = [&](std::int64_t errors, ErrorRate EvaluatedPoint::* rate) {
    std::string names;
    for (const EvaluatedPoint& point : evaluation.points)
      if ((point.*rate).errors <= errors)
        names += concatenate(names.empty() ? "" : ", ", point.target_fpr ? "FPR " : "threshold ",
                             point.target_fpr ? *point.target_fpr : *point.threshold);
    return names;
  };
  if (const std::string names = points_with_at_most(9, &EvaluatedPoint::fpr); !names.empty())
    warn(evaluation, Caveat::few_false_accepts, "there are under 10 false accepts at ", names,
         ", too few to show how they cluster by identity", cure("read the FPR's interval there as rough"));
  if (const std::string names = points_with_at_most(15, &EvaluatedPoint::fnr); !names.empty())
    warn(evaluation, Caveat::few_false_rejects, "there are 15 false rejects or fewer at ", names,
         ", so the TPR's interval there is mostly room for errors that were not seen");
}

inline void warn_of_groups(const GroupedRows& people, Evaluation& evaluation) {
  Index small = 0;
  for (const EvaluatedGroup& group : evaluation.groups) small += Index(group.identities < kLeastIdentities);
  if (small > 0)
    warn(evaluation, Caveat::small_groups, "in ", small, " of the ", people.groups, " groups there are under ",
         kLeastIdentities, " identities", cure("read their intervals as rough"));
  std::vector<int> groups_of(people.identities.size());
  Index shared = 0;
  for (const GroupedRows::Part& part : people.parts)
    if (part.slot < people.groups && ++groups_of[part.identity] == 2) ++shared;
  if (shared > 0)
    warn(evaluation, Caveat::shared_identities, shared,
         " of the identities lie in several groups, which the intervals of the ratios take as independent",
         cure("check the group labels"), cure("read those intervals as rough"));
}

inline void add_warnings(const GroupedRows& people, const PairTotals& totals, Evaluation& evaluation) {
  warn_of_sizes(people, totals, evaluation);
  warn_of_few_errors(evaluation);
  warn_of_groups(people, evaluation);
}

}  // namespace pairrank::detail
