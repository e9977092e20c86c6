#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include <pairrank/core/checks.hpp>

namespace pairrank {

/// The named constraints between two AUCs. AUC(A, B) is the chance that a score from B beats one from A. H and G are
/// the negatives and the positives of all groups, and H0, G0, H1, G1 those of the two compared. Each gap is given.
enum class AucParity {
  intra,         ///< AUC(H0, G0) - AUC(H1, G1): ranking is as good within each group (10.4).
  fnr,           ///< AUC(H, G0) - AUC(H, G1): background negatives against each group's positives (10.5).
  fpr,           ///< AUC(H0, G) - AUC(H1, G): each group's negatives against background positives (10.6).
  equality_gap,  ///< AUC(G, G0) - AUC(G, G1): neither group's positives score higher (10.7).
  xauc,          ///< AUC(H0, G1) - AUC(H1, G0): each group's positives against the other's negatives (10.8).
  reference,     ///< AUC(F0, G0) - AUC(F0, G1), where F0 is all of group 0 (10.13).
  misranked,     ///< The share misranked of the positive-negative pairs whose first row is in group 0, less group 1's.
};

inline constexpr std::array kAucParities{AucParity::intra,        AucParity::fnr,  AucParity::fpr,
                                         AucParity::equality_gap, AucParity::xauc, AucParity::reference,
                                         AucParity::misranked};

/// The enumerator's name.
[[nodiscard]] constexpr std::string_view to_string(AucParity parity) {
  constexpr std::array kNames{"intra", "fnr", "fpr", "equality_gap", "xauc", "reference", "misranked"};
  return kNames.at(std::size_t(parity));
}

/// The constraint that the sum of weights[l] * C[l] is 0, where C is
///   AUC(H0, H1) - 1/2,  1/2 - AUC(G0, G1),  AUC(H0, G0) - AUC(H0, G1),  AUC(H0, G1) - AUC(H1, G0),
///   AUC(H1, G0) - AUC(H1, G1).
struct Gamma {
  std::array<double, 5> weights{};
};

using AucConstraint = std::variant<AucParity, Gamma>;

/// The constraint that, at each level, a threshold passed by that share of one group is passed by as much of another.
struct RocLevels {
  std::vector<double> negatives{0.125, 0.25};  ///< False positive rates.
  std::vector<double> positives{0.125, 0.25};  ///< True positive rates.
};

struct NoConstraint {};

using FairConstraint = std::variant<NoConstraint, AucParity, Gamma, RocLevels>;

/// AUC(lower, higher) between two mixtures of H0, H1, G0 and G1, in that order. Each has shares that add up to 1.
struct MixtureAuc {
  std::array<double, 4> lower{};
  std::array<double, 4> higher{};
};

namespace detail {

/// The weight of each AUC(i, j) in a gap, for i and j among H0, H1, G0, G1.
using MixtureWeights = std::array<std::array<double, 4>, 4>;

inline Gamma gamma_of_weights(const MixtureWeights& weights) {
  const auto w = [&](int i, int j) { return weights[i][j] - weights[j][i]; };
  return {{w(0, 1), -w(2, 3), w(0, 2), w(0, 2) + w(0, 3), w(0, 2) + w(0, 3) + w(1, 2)}};
}

inline void check_roc_levels(std::string_view function, const RocLevels& levels) {
  for (const double level : levels.negatives) check_level(function, "level", level);
  for (const double level : levels.positives) check_level(function, "level", level);
}

}  // namespace detail

/// The `Gamma` whose gap is `left` minus `right`. None if they fail the test of Theorem 10.4: the two would then
/// differ even for groups that are alike, so equating them favours a group.
/// @throws std::invalid_argument if a mixture has a share below 0, or shares that do not add up to 1.
[[nodiscard]] inline std::optional<Gamma> gamma_of(const MixtureAuc& left, const MixtureAuc& right) {
  constexpr double kRounding = 1e-9;
  for (const auto& mixture : {left.lower, left.higher, right.lower, right.higher}) {
    detail::check_weights("gamma_of", "mixture", mixture);
    const double total = mixture[0] + mixture[1] + mixture[2] + mixture[3];
    if (std::abs(total - 1) > kRounding)
      reject("gamma_of", "a mixture's shares add up to ", total, cure("pass shares that add up to 1"));
  }
  const auto lean = [](const MixtureAuc& auc) { return auc.lower[0] + auc.lower[1] - auc.higher[0] - auc.higher[1]; };
  if (std::abs(lean(left) - lean(right)) > kRounding) return std::nullopt;
  detail::MixtureWeights weights{};
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) weights[i][j] = left.lower[i] * left.higher[j] - right.lower[i] * right.higher[j];
  return detail::gamma_of_weights(weights);
}

}  // namespace pairrank
