#pragma once
// What a model keeps of where people lie: the centres of clusters, each of so many people that it singles out none.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/learn/detail/unit_rows.hpp>
#include <pairrank/learn/splits.hpp>

namespace pairrank::detail {

/// A unit row for each of some identities, under a similarity that compares by cosine.
template <Real Scalar>
struct IdentityDirections {
  RowMatrix<Scalar> means;
  RowMatrix<Scalar> probes;     ///< One of its rows.
  RowMatrix<Scalar> others;     ///< The mean of its other rows; its only row if it has no other.
  std::vector<Index> repeated;  ///< The identities that have other rows.

  template <class S>
  IdentityDirections(const RowsRef<Scalar>& rows, const RowsByClass& identities, const S& similarity) {
    constexpr Index kMostIdentities = 10'240;  // enough for hundreds of clusters
    constexpr Index kRowsEach = 8;             // more would barely move the mean
    std::vector<Index> taken;
    std::vector<Index> firsts;
    for (Index code = 0; code < identities.classes(); code += divide_up(identities.classes(), kMostIdentities)) {
      const auto own = identities.rows_of(code);
      if (own.size() > 1) repeated.push_back(std::ssize(firsts));
      firsts.push_back(std::ssize(taken));
      taken.insert(taken.end(), own.begin(), own.begin() + std::min(std::ssize(own), kRowsEach));
    }
    RowMatrix<Scalar> units = similarity.embed(take_rows(rows, taken));
    scale_to_unit_rows(units);
    means = others = probes = take_rows(units, firsts);
    firsts.push_back(units.rows());
    for (const Index identity : repeated) {
      others.row(identity).setZero();
      for (Index row = firsts[identity] + 1; row < firsts[identity + 1]; ++row) others.row(identity) += units.row(row);
      means.row(identity) += others.row(identity);
    }
    scale_to_unit_rows(means);
    scale_to_unit_rows(others);
  }
};

template <Real Scalar>
struct Clusters {
  RowMatrix<Scalar> centres;  ///< Of length 1.
  std::vector<Index> of_row;

  /// About `size` of the unit rows to a cluster and at least half as many, by Lloyd's method on the sphere.
  Clusters(const RowMatrix<Scalar>& units, Index size, std::uint64_t seed) : of_row(units.rows()) {
    constexpr int kRounds = 8;  // few rows change their cluster after that
    std::vector<Index> chosen = all_rows(units.rows());
    RandomStream(seed).shuffle(chosen);
    centres = take_rows(units, std::span(chosen).first(std::max<Index>(units.rows() / size, 1)));
    for (int round = 0; round < kRounds; ++round) {
      const std::vector<Index> members = assign(units);
      const Index fewest = round + 1 < kRounds ? 1 : std::min(size, units.rows()) / 2;
      centres.setZero();
      for (Index row = 0; row < units.rows(); ++row) centres.row(of_row[row]) += units.row(row);
      std::vector<Index> kept = all_rows(centres.rows());
      std::erase_if(kept, [&](Index centre) { return members[centre] < fewest; });
      centres = take_rows(centres, kept);
      scale_to_unit_rows(centres);
    }
    assign(units);
  }

 private:
  /// Returns how many rows each centre gets.
  std::vector<Index> assign(const RowMatrix<Scalar>& units) {
    std::vector<Index> members(centres.rows());
    for_each_row_of_cosines(units, centres, [&](Index row, std::span<Scalar> cosines) {
      of_row[row] = std::ranges::max_element(cosines) - cosines.begin();
      ++members[of_row[row]];
    });
    return members;
  }
};

/// Clusters every second identity without its probe, and tests whether a probe's nearest centre tells who was in.
template <Real Scalar>
bool tells_members(const IdentityDirections<Scalar>& people, Index size, std::uint64_t seed) {
  constexpr double kTolerableAuc = 0.6;
  std::vector<Index> members = all_rows(people.means.rows());
  std::erase_if(members, [](Index identity) { return identity % 2 == 1; });
  const Clusters<Scalar> clusters(take_rows(people.others, members), size, seed);
  std::vector<double> inside;
  std::vector<double> outside;
  for_each_row_of_cosines(take_rows(people.probes, people.repeated), clusters.centres,
                          [&](Index row, std::span<Scalar> cosines) {
                            (people.repeated[row] % 2 == 0 ? inside : outside).push_back(std::ranges::max(cosines));
                          });
  if (inside.empty() || outside.empty()) return false;
  std::ranges::sort(outside);
  double auc = 0;
  for (const double nearness : inside)
    auc +=
        double(std::ranges::lower_bound(outside, nearness) - outside.begin()) / double(inside.size() * outside.size());
  const double error = std::sqrt((1 / double(inside.size()) + 1 / double(outside.size())) / 12);
  return auc > kTolerableAuc + error;
}

/// Clusters of at least about `size` people. The more directions people differ in, the more it takes to hide one.
template <Real Scalar>
Clusters<Scalar> coarse_clusters(const IdentityDirections<Scalar>& people, Index size, std::uint64_t seed) {
  while (2 * size <= people.means.rows() && tells_members(people, size, seed)) size *= 2;
  return {people.means, size, seed};
}

/// Fewer people than this show neither where people are crowded nor how a cohort of them would lie.
inline constexpr Index kFewestToCorrect = 150;

/// The prototypes of a `Crowding` for `similarity`, which compares by cosine. There may be only one, which is too few.
template <class S, class Scalar = typename S::Scalar>
RowMatrix<Scalar> fit_prototypes(const RowsRef<typename S::Scalar>& rows, const RowsByClass& identities,
                                 const S& similarity, std::uint64_t seed) {
  constexpr Index kPeopleEach = 32;  // on faces, 6 told members from others with an AUC of 0.66
  constexpr int kClusterings = 3;    // where the centres of one happen to fall moves the TPR by 0.01
  const IdentityDirections<Scalar> people(rows, identities, similarity);
  RowMatrix<Scalar> prototypes = coarse_clusters(people, kPeopleEach, seed).centres;
  for (int run = 1; run < kClusterings && prototypes.rows() > 1; ++run) {
    const RowMatrix<Scalar> more = coarse_clusters(people, kPeopleEach, seed + run).centres;
    prototypes.conservativeResize(prototypes.rows() + more.rows(), Eigen::NoChange);
    prototypes.bottomRows(more.rows()) = more;
  }
  return prototypes;
}

/// The corrections that are tried: by how much a row's share of a score at the threshold falls with its nearness.
inline constexpr std::array kCrowdingShifts{0.2, 0.35, 0.5};

/// The `strength` that gives `shift`. A factor on the scores moves those at the threshold in proportion to it.
inline double crowding_strength(double shift, double threshold) {
  constexpr double kLowestThreshold = 0.25;  // nearer to 0, no factor would move them, and the strength has no bound
  return shift / std::max(threshold, kLowestThreshold);
}

}  // namespace pairrank::detail
