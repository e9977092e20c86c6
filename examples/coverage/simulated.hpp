#pragma once
// Simulated people, whose true error rates are known.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>

#include "people.hpp"
#include "study.hpp"

namespace pairrank::coverage {

using AtEachFpr = std::array<double, kFprs.size()>;

/// A row is its identity's standard normal centre plus noise.
struct World {
  Index depth;
  /// Then a fifth of the people look alike, and some are much noisier than others.
  bool strong_dependence;
  AtEachFpr thresholds;  ///< A's.
  AtEachFpr tpr_of_a;
  AtEachFpr tpr_of_b;  ///< At its own thresholds.
  AtEachFpr fpr_of_b;  ///< At A's thresholds, as is the next.
  AtEachFpr fnr_of_b;
  double auc_of_a;
  double auc_of_b;
  double eer;
  double min_dcf;
};

// From large samples. `pairrank_coverage truth` estimates them anew, in a few minutes.
inline constexpr World kWeak{.depth = 32,
                             .strong_dependence = false,
                             .thresholds = {.4032, .5184, .6038, .6703},
                             .tpr_of_a = {.9848, .9155, .7545, .5269},
                             .tpr_of_b = {.9693, .8569, .6431, .3943},
                             .fpr_of_b = {1.505e-2, 1.983e-3, 2.622e-4, 3.469e-5},
                             .fnr_of_b = {.0211, .0980, .2572, .4710},
                             .auc_of_a = 1 - .000783,
                             .auc_of_b = 1 - .001562,
                             .eer = .01226,
                             .min_dcf = .0927};
inline constexpr World kStrong{.depth = 16,
                               .strong_dependence = true,
                               .thresholds = {.5912, .7282, .8133, .8693},
                               .tpr_of_a = {.9745, .9131, .8040, .6555},
                               .tpr_of_b = {.9617, .8749, .7316, .5533},
                               .fpr_of_b = {1.557e-2, 2.087e-3, 2.821e-4, 3.784e-5},
                               .fnr_of_b = {.0284, .0909, .1980, .3409},
                               .auc_of_a = 1 - .00161,
                               .auc_of_b = 1 - .002453,
                               .eer = .01731,
                               .min_dcf = .1007};

/// Rows of an identity: `equal` of them, or else k with a chance proportional to k^-2.2, cut down to `most`.
struct Setup {
  std::string_view name;
  const World* world;
  int equal = 0;
  int most = 500;
};

inline constexpr std::array kSetups{Setup{"WE", &kWeak, 4}, Setup{"SE", &kStrong, 4}, Setup{"SC", &kStrong, 0, 10},
                                    Setup{"WH", &kWeak}, Setup{"SH", &kStrong}};

inline int heavy_tailed_size(RandomStream& random) {
  static const auto kRunning = [] {
    std::array<double, 500> running{};
    double sum = 0;
    for (int k = 0; k < 500; ++k) running[k] = sum += std::pow(k + 1, -2.2);
    return running;
  }();
  return 1 + int(std::ranges::lower_bound(kRunning, random.uniform() * kRunning.back()) - kRunning.begin());
}

inline People draw_people(const Setup& setup, int identities, std::uint64_t seed) {
  const World& world = *setup.world;
  RandomStream random(seed, identities, &setup - kSetups.data());
  People people;
  for (int identity = 0; identity < identities; ++identity)
    people.identities.insert(people.identities.end(),
                             setup.equal > 0 ? setup.equal : std::min(heavy_tailed_size(random), setup.most), identity);
  people.rows.resize(std::ssize(people.identities), world.depth);
  std::vector<double> centre(world.depth);
  double noise = 0.7;
  for (Index row = 0; row < people.rows.rows(); ++row) {
    if (row == 0 || people.identities[row] != people.identities[row - 1]) {
      for (double& value : centre) value = random.normal();
      if (world.strong_dependence && random.uniform() < 0.2) centre[0] += 3;
      if (world.strong_dependence) noise = 0.35 * std::exp(0.35 * random.normal());
    }
    for (Index k = 0; k < world.depth; ++k) people.rows(row, k) = float(centre[k] + noise * random.normal());
  }
  return people;
}

/// Here an identity's size says nothing of its difficulty, so the identity-weighted rates equal the pooled ones.
inline Truth truth_at(const World& world, std::size_t place) {
  Truth truth{.target = {kFprs[place], world.thresholds[place]}};
  auto& of = truth.of;
  of[kFpr] = of[kFprAcrossGroups] = of[kWeightedFpr] = kFprs[place];
  of[kTprAtFpr] = of[kWeightedTpr] = world.tpr_of_a[place];
  of[kFnr] = of[kWeightedFnr] = 1 - world.tpr_of_a[place];
  of[kTprDifference] = truth.equal_tpr_difference = world.tpr_of_a[place] - world.tpr_of_b[place];
  of[kFprRatio] = world.fpr_of_b[place] / of[kFpr];
  of[kFnrRatio] = world.fnr_of_b[place] / of[kFnr];
  of[kAuc] = world.auc_of_a;
  of[kAucDifference] = world.auc_of_a - world.auc_of_b;
  of[kEer] = world.eer;
  of[kMinDcf] = world.min_dcf;
  return truth;
}

/// `setup` is one of `kSetups`.
inline Source simulated_source(const Setup& setup) {
  const auto draw = [&setup](int identities, std::uint64_t repeat) {
    return std::pair(draw_people(setup, identities, 2 * repeat), draw_people(setup, identities, 2 * repeat + 1));
  };
  Source source{.name = std::string(setup.name),
                .scales = {{100, {0, 1, 2}}, {300, {1, 2}}, {1000, {1, 2, 3}}},
                .truths = {},
                .draw = draw};
  for (std::size_t place = 0; place < kFprs.size(); ++place) source.truths[place] = truth_at(*setup.world, place);
  return source;
}

}  // namespace pairrank::coverage
