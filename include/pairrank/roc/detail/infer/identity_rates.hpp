#pragma once
// From the errors of each part to the rates of a point: pooled, by identity, and by group.

#include <vector>

#include <pairrank/roc/detail/count/error_counts.hpp>
#include <pairrank/roc/detail/groups.hpp>
#include <pairrank/roc/detail/infer/identity_counts.hpp>
#include <pairrank/roc/detail/infer/jackknife.hpp>
#include <pairrank/roc/detail/population.hpp>
#include <pairrank/roc/disparity.hpp>
#include <pairrank/roc/error_rate.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank::detail {

struct RateSettings {
  double confidence;
  int reference_group;
  DisparityOptions disparity;
};

inline void measure_groups(const Population& people, const Census& census, const AcceptCounts& accepts,
                           const RejectCounts& rejects, const RateSettings& settings, EvaluatedPoint& point) {
  const double confidence = settings.confidence;
  point.fpr_matrix.assign(people.groups, std::vector<ErrorRate>(people.groups));
  for (int group = 0; group < people.groups; ++group) {
    for (int other = 0; other <= group; ++other) {
      point.fpr_matrix[group][other] =
          Jackknife(group_impostor(people, census, accepts, other, group)).error_rate(confidence);
      point.fpr_matrix[other][group] = point.fpr_matrix[group][other];
    }
    const ErrorRate fnr = Jackknife(group_genuine(people, census, rejects, group)).error_rate(confidence);
    point.groups.push_back({point.fpr_matrix[group][group], fnr});
  }
  const GroupErrors& reference = point.groups[settings.reference_group];
  for (GroupErrors& errors : point.groups) {
    if (&errors == &reference) continue;
    errors.fpr_ratio = rate_ratio(errors.fpr, reference.fpr);
    errors.fnr_ratio = rate_ratio(errors.fnr, reference.fnr);
  }
  point.disparity = disparity_of(point.groups, settings.disparity);
}

/// Fills in all that takes the point's threshold as fixed.
inline void measure_point(const Population& people, const Census& census, const AcceptCounts& accepts,
                          const RejectCounts& rejects, const RateSettings& settings, EvaluatedPoint& point) {
  const double confidence = settings.confidence;
  point.fpr = Jackknife(pooled_impostor(people, census, by_identity(people, accepts))).error_rate(confidence);
  point.fnr = Jackknife(pooled_genuine(census, rejects.by_identity)).error_rate(confidence);
  if (const auto& fnr = point.fnr.interval) point.tpr_interval = {1 - fnr->high, 1 - fnr->low};
  if (census.coverage != Coverage::chosen_pairs)
    point.identity_weighted_fpr = Jackknife(balanced_impostor(people, census, accepts, point.fpr)).estimate(confidence);
  point.identity_weighted_fnr = Jackknife(balanced_genuine(census, rejects)).estimate(confidence);
  if (people.groups > 0) measure_groups(people, census, accepts, rejects, settings, point);
}

}  // namespace pairrank::detail
