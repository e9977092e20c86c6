#pragma once
// Directions that stand for the people of a sample, to be kept in a model. None of them is a single row.

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/learn/corrections.hpp>
#include <pairrank/learn/detail/unit_rows.hpp>
#include <pairrank/learn/splits.hpp>

namespace pairrank::detail {

/// The centres of at most `count` clusters of unit rows, by Lloyd's method on the sphere from a random choice of the
/// rows. A cluster of one is left out, since its centre would be that row.
template <Real Scalar>
RowMatrix<Scalar> cluster_centres(const RowMatrix<Scalar>& units, Index count, std::uint64_t seed) {
  constexpr int kRounds = 8;         // few rows change their cluster after that
  constexpr double kInertia = 1e-3;  // so that a centre with no row stays where it is
  std::vector<Index> chosen = all_rows(units.rows());
  RandomStream(seed).shuffle(chosen);
  RowMatrix<Scalar> centres = take_rows(units, std::span(chosen).first(count));
  std::vector<Index> members;
  for (int round = 0; round < kRounds && count > 0; ++round) {
    RowMatrix<Scalar> sums = Scalar(kInertia) * centres;
    members.assign(count, 0);
    for_each_row_of_cosines(units, centres, [&](Index row, std::span<Scalar> cosines) {
      const Index nearest = std::ranges::max_element(cosines) - cosines.begin();
      sums.row(nearest) += units.row(row);
      ++members[nearest];
    });
    scale_to_unit_rows(sums);
    centres = std::move(sums);
  }
  std::vector<Index> shared = all_rows(count);
  std::erase_if(shared, [&](Index centre) { return members[centre] < 2; });
  return take_rows(centres, shared);
}

template <Real Scalar>
struct IdentityDirections {
  RowMatrix<Scalar> units;
  std::vector<Index> row_counts;  ///< How many rows each is the mean of.
};

/// The mean direction of each identity under `similarity`; of at most `limit` identities, evenly spaced.
template <class S, class Scalar = typename S::Scalar>
IdentityDirections<Scalar> identity_directions(const RowsRef<typename S::Scalar>& rows, const RowsByClass& identities,
                                               const S& similarity, Index limit) {
  constexpr Index kRowsEach = 8;  // more would barely move the mean
  std::vector<Index> taken;
  std::vector<Index> counts;
  const Index stride = divide_up(identities.classes(), limit);
  for (Index code = 0; code < identities.classes(); code += stride) {
    const auto own = identities.rows_of(code);
    counts.push_back(std::min(std::ssize(own), kRowsEach));
    taken.insert(taken.end(), own.begin(), own.begin() + counts.back());
  }
  RowMatrix<Scalar> units = similarity.embed(take_rows(rows, taken));
  scale_to_unit_rows(units);
  RowMatrix<Scalar> directions = RowMatrix<Scalar>::Zero(std::ssize(counts), units.cols());
  Index next = 0;
  for (Index identity = 0; identity < directions.rows(); ++identity)
    for (Index k = 0; k < counts[identity]; ++k) directions.row(identity) += units.row(next++);
  scale_to_unit_rows(directions);
  return {std::move(directions), std::move(counts)};
}

/// How many prototypes `identities` people give, or 0 if they are too few to show where people are crowded.
inline Index prototype_count(Index identities) {
  constexpr Index kIdentitiesEach = 6;  // a prototype marks a region, and not a person
  constexpr Index kFewest = 16;
  constexpr Index kMost = 512;  // each costs a dot product for every row that is embedded
  const Index count = std::min(identities / kIdentitiesEach, kMost);
  return count < kFewest ? 0 : count;
}

/// The prototypes of a `Crowding` for `similarity`, which compares by cosine.
template <class S, class Scalar = typename S::Scalar>
RowMatrix<Scalar> fit_prototypes(const RowsRef<typename S::Scalar>& rows, const RowsByClass& identities,
                                 const S& similarity, std::uint64_t seed) {
  constexpr Index kMostIdentities = 10'240;  // 20 for each of the most prototypes
  const auto directions = identity_directions(rows, identities, similarity, kMostIdentities);
  return cluster_centres(directions.units, prototype_count(identities.classes()), seed);
}

/// The corrections that are tried: by how much a row's share of a score at the threshold falls with its nearness.
inline constexpr std::array kCrowdingShifts{0.2, 0.35, 0.5};

/// The `strength` that gives `shift`. A factor on the scores moves those at the threshold in proportion to it.
inline double crowding_strength(double shift, double threshold) {
  constexpr double kLowestThreshold = 0.25;  // nearer to 0, no factor would move them, and the strength has no bound
  return shift / std::max(threshold, kLowestThreshold);
}

}  // namespace pairrank::detail
