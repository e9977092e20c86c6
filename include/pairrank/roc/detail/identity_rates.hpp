#pragma once
// From the errors of each part to the rates of a point: pooled, by identity, and by group.

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/roc/detail/error_counts.hpp>
#include <pairrank/roc/detail/groups.hpp>
#include <pairrank/roc/detail/jackknife.hpp>
#include <pairrank/roc/detail/population.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank::detail {

inline double pairs_among(Span rows) { return double(rows.size() * (rows.size() - 1)) / 2; }

inline IdentityCounts genuine_counts(std::vector<double> errors, std::vector<double> pairs) {
  double sum = 0;
  double squares = 0;
  for (const double count : pairs) {
    sum += count;
    squares += squared(count);
  }
  return {std::move(errors), std::move(pairs), 1, sum > 0 ? squared(sum) / squares : 0};
}

/// One identity's rows on the two sides of some impostor pairs, and its errors among those.
struct SideRows {
  double left = 0;
  double right = 0;
  double errors = 0;
};

/// Each pair has a left row and a right row. Pairs within one set have both on the left.
inline IdentityCounts impostor_counts(const std::vector<SideRows>& identities, bool within) {
  IdentityCounts counts{.sides = 2};
  SideRows total;
  SideRows earlier_squares;
  double earlier_products = 0;
  double pairs = 0;
  double squares = 0;  // over pairs of identities, of their pairs of rows
  for (const SideRows& own : identities) {
    if (within) {
      pairs += own.left * total.left;
      squares += squared(own.left) * earlier_squares.left;
    } else {
      pairs += own.left * total.right + own.right * total.left;
      squares += squared(own.left) * earlier_squares.right + squared(own.right) * earlier_squares.left +
                 2 * own.left * own.right * earlier_products;
    }
    total = {total.left + own.left, total.right + own.right};
    earlier_squares = {earlier_squares.left + squared(own.left), earlier_squares.right + squared(own.right)};
    earlier_products += own.left * own.right;
  }
  for (const SideRows& own : identities) {
    counts.errors.push_back(own.errors);
    counts.pairs.push_back(within ? own.left * (total.left - own.left)
                                  : own.left * (total.right - own.right) + own.right * (total.left - own.left));
  }
  counts.kish_size = pairs > 0 ? squared(pairs) / squares : 0;
  return counts;
}

/// `errors` has an entry for each identity, here and in the next.
inline IdentityCounts pooled_genuine(const Population& people, std::vector<double> errors) {
  std::vector<double> pairs;
  pairs.reserve(errors.size());
  for (const Span rows : people.identities) pairs.push_back(pairs_among(rows));
  return genuine_counts(std::move(errors), std::move(pairs));
}

inline IdentityCounts pooled_impostor(const Population& people, const std::vector<double>& errors) {
  std::vector<SideRows> identities(errors.size());
  for (Index i = 0; i < people.identity_count(); ++i)
    identities[i] = {double(people.identities[i].size()), 0, errors[i]};
  return impostor_counts(identities, true);
}

inline IdentityCounts pooled_impostor(const Population& people, const AcceptCounts& accepts) {
  std::vector<double> errors(people.identities.size());
  for (Index part = 0; part < std::ssize(people.parts); ++part)
    for (int slot = 0; slot < people.slots(); ++slot)
      errors[people.parts[part].identity] += accepts.between(part, slot);
  return pooled_impostor(people, errors);
}

inline IdentityCounts balanced_genuine(const Population& people, const RejectCounts& rejects) {
  std::vector<double> rates;
  double pairs = 0;
  for (Index i = 0; i < people.identity_count(); ++i) {
    const double own = pairs_among(people.identities[i]);
    if (own > 0) rates.push_back(rejects.by_identity[i] / own);
    pairs += own;
  }
  IdentityCounts counts = genuine_counts(rates, std::vector<double>(rates.size(), 1));
  counts.most_independent = pairs;
  return counts;
}

inline IdentityCounts balanced_impostor(const Population& people, const AcceptCounts& accepts,
                                        const ErrorRate& pooled) {
  std::vector<SideRows> identities(people.identities.size(), {.left = 1});
  const auto unit = double(weight_unit(people));
  for (Index part = 0; part < std::ssize(people.parts); ++part) {
    const int identity = people.parts[part].identity;
    identities[identity].errors += accepts.weighted(part) / unit / double(people.identities[identity].size());
  }
  IdentityCounts counts = impostor_counts(identities, true);
  if (pooled.errors == pooled.pairs) counts.errors = counts.pairs;  // the weights were rounded down
  counts.most_independent = double(pooled.pairs);
  return counts;
}

inline IdentityCounts group_genuine(const Population& people, const RejectCounts& rejects, int group) {
  std::vector<double> errors;
  std::vector<double> pairs;
  for (const int part : people.parts_in_slot[group]) {
    errors.push_back(rejects.by_part[part]);
    pairs.push_back(pairs_among(people.parts[part].positions));
  }
  return genuine_counts(std::move(errors), std::move(pairs));
}

inline IdentityCounts group_impostor(const Population& people, const AcceptCounts& accepts, int left, int right) {
  std::vector<int> parts;
  std::ranges::set_union(people.parts_in_slot[left], people.parts_in_slot[right], std::back_inserter(parts));
  std::vector<SideRows> identities;
  int last_identity = -1;
  for (const int part : parts) {
    const auto& [identity, slot, positions] = people.parts[part];
    if (std::exchange(last_identity, identity) != identity) identities.emplace_back();
    (slot == left ? identities.back().left : identities.back().right) = double(positions.size());
    identities.back().errors += accepts.between(part, slot == left ? right : left);
  }
  return impostor_counts(identities, left == right);
}

struct RateSettings {
  double confidence;
  int reference_group;
  DisparityOptions disparity;
};

inline void measure_groups(const Population& people, const AcceptCounts& accepts, const RejectCounts& rejects,
                           const RateSettings& settings, EvaluatedPoint& point) {
  const double confidence = settings.confidence;
  const int reference = settings.reference_group;
  const Jackknife reference_fpr(group_impostor(people, accepts, reference, reference));
  const Jackknife reference_fnr(group_genuine(people, rejects, reference));
  point.fpr_matrix.assign(people.groups, std::vector<ErrorRate>(people.groups));
  for (int group = 0; group < people.groups; ++group) {
    const Jackknife fpr(group_impostor(people, accepts, group, group));
    const Jackknife fnr(group_genuine(people, rejects, group));
    GroupErrors errors{fpr.error_rate(confidence), fnr.error_rate(confidence)};
    if (group != reference) {
      errors.fpr_ratio = rate_ratio(fpr, reference_fpr, confidence);
      errors.fnr_ratio = rate_ratio(fnr, reference_fnr, confidence);
    }
    point.groups.push_back(errors);
    point.fpr_matrix[group][group] = errors.fpr;
    for (int other = 0; other < group; ++other)
      point.fpr_matrix[group][other] = point.fpr_matrix[other][group] =
          Jackknife(group_impostor(people, accepts, other, group)).error_rate(confidence);
  }
  point.disparity = disparity_of(point.groups, settings.disparity);
}

/// Fills in all that takes the point's threshold as fixed.
inline void measure_point(const Population& people, const AcceptCounts& accepts, const RejectCounts& rejects,
                          const RateSettings& settings, EvaluatedPoint& point) {
  const double confidence = settings.confidence;
  point.fpr = Jackknife(pooled_impostor(people, accepts)).error_rate(confidence);
  point.fnr = Jackknife(pooled_genuine(people, rejects.by_identity)).error_rate(confidence);
  if (const auto& fnr = point.fnr.interval) point.tpr_interval = {1 - fnr->high, 1 - fnr->low};
  point.identity_weighted_fpr = Jackknife(balanced_impostor(people, accepts, point.fpr)).estimate(confidence);
  point.identity_weighted_fnr = Jackknife(balanced_genuine(people, rejects)).estimate(confidence);
  if (people.groups > 0) measure_groups(people, accepts, rejects, settings, point);
}

}  // namespace pairrank::detail
