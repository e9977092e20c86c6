#pragma once
// The errors and the pairs of each identity, for each rate that a point has: pooled, balanced, and by group.

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/roc/detail/count/error_counts.hpp>
#include <pairrank/roc/detail/grouped_rows.hpp>
#include <pairrank/roc/detail/infer/reweighed_rate.hpp>

namespace pairrank::detail {

/// One identity's rows on the two sides of some impostor pairs, and its errors among those.
struct SideRows {
  double left = 0;
  double right = 0;
  double errors = 0;
};

/// For all the pairs of different identities. Each pair has a left row and a right row. Pairs within one set have both
/// on the left.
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
    counts.pairs.push_back(within ? own.left * (total.left - own.left)
                                  : own.left * (total.right - own.right) + own.right * (total.left - own.left));
    counts.errors.push_back(std::min(own.errors, counts.pairs.back()));  // an estimate may pass them
  }
  counts.kish_size = pairs > 0 ? squared(pairs) / squares : 0;
  return counts;
}

/// Where only some of those pairs were scored, the `pairs` that each identity really has replace them.
inline void restrict_to(std::vector<double> pairs, IdentityCounts& counts) {
  counts.kish_size = std::min(counts.kish_size, total_of(pairs) / counts.sides);
  counts.pairs = std::move(pairs);
  for (Index i = 0; i < std::ssize(counts.pairs); ++i) counts.errors[i] = std::min(counts.errors[i], counts.pairs[i]);
}

inline std::vector<double> by_identity(const GroupedRows& people, const AcceptCounts& accepts) {
  std::vector<double> sums(people.identities.size());
  for (Index part = 0; part < std::ssize(people.parts); ++part)
    for (int slot = 0; slot < people.slots(); ++slot) sums[people.parts[part].identity] += accepts.between(part, slot);
  return sums;
}

/// `errors` has an entry for each identity, here and in the next.
inline IdentityCounts pooled_genuine(const PairTotals& totals, std::vector<double> errors) {
  return genuine_counts(std::move(errors), totals.genuine.by_identity);
}

inline IdentityCounts pooled_impostor(const GroupedRows& people, const PairTotals& totals,
                                      const std::vector<double>& errors) {
  std::vector<SideRows> identities(errors.size());
  for (Index i = 0; i < people.identity_count(); ++i) identities[i] = {people.identity_weights[i], 0, errors[i]};
  IdentityCounts counts = impostor_counts(identities, true);
  if (totals.impostor) restrict_to(by_identity(people, *totals.impostor), counts);
  return counts;
}

inline IdentityCounts pooled_accepts(const GroupedRows& people, const PairTotals& totals, const AcceptCounts& accepts) {
  return pooled_impostor(people, totals, by_identity(people, accepts));
}

/// As `by_identity`, where a pair weighs 1 over the product of its identities' sizes.
inline std::vector<double> weighted_by_identity(const GroupedRows& people, const AcceptCounts& accepts) {
  std::vector<double> sums(people.identities.size());
  for (Index part = 0; part < std::ssize(people.parts); ++part)
    sums[people.parts[part].identity] += accepts.balanced(part);
  return sums;
}

inline IdentityCounts balanced_impostor(const GroupedRows& people, const PairTotals& totals,
                                        const AcceptCounts& accepts) {
  std::vector<SideRows> identities;
  for (const double errors : weighted_by_identity(people, accepts))
    identities.push_back({.left = people.mean_weight(std::ssize(identities)), .errors = errors});
  IdentityCounts counts = impostor_counts(identities, true);
  if (totals.impostor) restrict_to(weighted_by_identity(people, *totals.impostor), counts);
  const IdentityCounts pooled = pooled_accepts(people, totals, accepts);
  if (pooled.errors == pooled.pairs) counts.errors = counts.pairs;  // the weights were rounded

  double inverse_sizes = 0;
  for (const Span rows : people.identities) inverse_sizes += 1 / double(rows.size());
  counts.least_room = inverse_sizes / double(people.identity_count());
  if (const double errors = total_of(pooled.errors); errors > 0)
    counts.weight_of_an_error = total_of(counts.errors) / errors;
  return counts;
}

inline IdentityCounts group_impostor(const GroupedRows& people, const PairTotals& totals, const AcceptCounts& accepts,
                                     int left, int right) {
  std::vector<int> parts;
  const std::vector<int>& of_left = people.parts_in_slot[left];
  const std::vector<int>& of_right = people.parts_in_slot[right];
  std::set_union(of_left.begin(), of_left.end(), of_right.begin(), of_right.end(), std::back_inserter(parts));
  std::vector<SideRows> identities;
  std::vector<double> scored;
  int last_identity = -1;
  for (const int part : parts) {
    const auto& [identity, slot, positions, weight] = people.parts[part];
    if (identity != last_identity) {
      identities.emplace_back();
      scored.push_back(0);
    }
    last_identity = identity;
    const int other_slot = slot == left ? right : left;
    double& side = slot == left ? identities.back().left : identities.back().right;
    side = weight;
    identities.back().errors += accepts.between(part, other_slot);
    if (totals.impostor) scored.back() += totals.impostor->between(part, other_slot);
  }
  IdentityCounts counts = impostor_counts(identities, left == right);
  if (totals.impostor) restrict_to(std::move(scored), counts);
  return counts;
}

}  // namespace pairrank::detail
