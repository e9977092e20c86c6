#pragma once
// Simulated people, whose true error rates are known.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::coverage {

inline constexpr std::array kFprs{1e-2, 1e-3, 1e-4, 1e-5};
using AtEachFpr = std::array<double, kFprs.size()>;

/// A row is its identity's standard normal centre plus noise. Matcher A is the cosine; B sees 7/8 of the coordinates.
struct World {
  Index depth;
  /// Then a fifth of the people look alike, and some are much noisier than others.
  bool strong_dependence;
  AtEachFpr thresholds;  ///< A's.
  AtEachFpr tpr_of_a;
  AtEachFpr tpr_of_b;  ///< At its own thresholds.
  AtEachFpr fpr_of_b;  ///< At A's thresholds.
  double auc_of_a;
  double auc_of_b;
};

// From large samples. `pairrank_coverage truth` estimates them anew, in a few minutes.
inline constexpr World kWeak{.depth = 32,
                             .strong_dependence = false,
                             .thresholds = {.4032, .5184, .6038, .6703},
                             .tpr_of_a = {.9848, .9155, .7545, .5269},
                             .tpr_of_b = {.9693, .8569, .6431, .3943},
                             .fpr_of_b = {1.505e-2, 1.983e-3, 2.622e-4, 3.469e-5},
                             .auc_of_a = 1 - .000783,
                             .auc_of_b = 1 - .001562};
inline constexpr World kStrong{.depth = 16,
                               .strong_dependence = true,
                               .thresholds = {.5912, .7282, .8133, .8693},
                               .tpr_of_a = {.9745, .9131, .8040, .6555},
                               .tpr_of_b = {.9617, .8749, .7316, .5533},
                               .fpr_of_b = {1.557e-2, 2.087e-3, 2.821e-4, 3.784e-5},
                               .auc_of_a = 1 - .00161,
                               .auc_of_b = 1 - .002453};

/// Rows of an identity: `equal` of them, or else k with a chance proportional to k^-2.2, cut down to `most`.
struct Setup {
  std::string_view name;
  const World* world;
  int equal = 0;
  int most = 500;
};

inline constexpr std::array kSetups{Setup{"WE", &kWeak, 4}, Setup{"SE", &kStrong, 4}, Setup{"SC", &kStrong, 0, 10},
                                    Setup{"WH", &kWeak}, Setup{"SH", &kStrong}};

struct People {
  RowMatrix<float> rows;
  std::vector<int> identities;

  [[nodiscard]] RowMatrix<float> as_b_sees_them() const {
    RowMatrix<float> seen = rows;
    seen.rightCols(rows.cols() / 8).setZero();
    return seen;
  }
};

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

}  // namespace pairrank::coverage
