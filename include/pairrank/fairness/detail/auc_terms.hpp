#pragma once
// Every AUC constraint as a weighted sum of AUCs between cells, which the exact and the smoothed gaps both read.

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include <pairrank/fairness/constraints.hpp>
#include <pairrank/fairness/grouped_labels.hpp>

namespace pairrank::detail {

/// weight * (AUC(lower, higher) - 1/2).
struct AucTerm {
  Index lower;
  Index higher;
  double weight;
};

using AucTerms = std::vector<AucTerm>;

/// The weight of each cell's rows. With no `weights`, their number.
inline std::vector<double> cell_totals(const GroupedLabels& labels, std::span<const double> weights) {
  std::vector<double> totals(2 * labels.groups());
  for (Index row = 0; row < labels.rows(); ++row) totals[labels.cells()[row]] += weights.empty() ? 1 : weights[row];
  return totals;
}

class AucTermWriter {
 public:
  explicit AucTermWriter(std::span<const double> totals) : totals_(totals) {
    for (Index cell = 0; cell < std::ssize(totals); ++cell) sides_[cell % 2] += totals[cell];
  }

  [[nodiscard]] AucTerms overall() && {
    for (Index cell = 0; cell < std::ssize(totals_); cell += 2)
      if (totals_[cell] > 0) against_all(cell, 1, totals_[cell] / sides_[0]);
    return std::move(terms_);
  }

  [[nodiscard]] AucTerms gap(const Gamma& gamma, GroupPair pair) && {
    const auto [h0, h1, g0, g1] = cells_of(pair);
    const auto& w = gamma.weights;
    add(h0, h1, w[0]);
    add(g0, g1, -w[1]);
    add(h0, g0, w[2]);
    add(h0, g1, w[3] - w[2]);
    add(h1, g0, w[4] - w[3]);
    add(h1, g1, -w[4]);
    return std::move(terms_);
  }

  [[nodiscard]] AucTerms gap(AucParity parity, GroupPair pair) && {
    if (parity == AucParity::intra) return std::move(*this).gap(Gamma{{0, 0, 1, 1, 1}}, pair);
    if (parity == AucParity::xauc) return std::move(*this).gap(Gamma{{0, 0, 0, 1, 0}}, pair);
    const auto [h0, h1, g0, g1] = cells_of(pair);
    if (parity == AucParity::reference) {
      const double positives = share(totals_[g0], totals_[h0]);
      return std::move(*this).gap(Gamma{{0, positives, 1 - positives, 0, 0}}, pair);
    }
    for (const auto& [group, sign] : {std::pair(pair.first, 1.0), std::pair(pair.second, -1.0)}) {
      const Index negatives = cell_of(ClassSide::negatives, group);
      const Index positives = cell_of(ClassSide::positives, group);
      if (parity == AucParity::fnr) against_all(positives, 0, -sign);
      if (parity == AucParity::fpr) against_all(negatives, 1, sign);
      if (parity == AucParity::equality_gap) against_all(positives, 1, -sign);
      if (parity == AucParity::misranked) {
        const double first_is_positive = share(totals_[positives] / sides_[1], totals_[negatives] / sides_[0]);
        against_all(positives, 0, sign * first_is_positive);
        against_all(negatives, 1, -sign * (1 - first_is_positive));
      }
    }
    return std::move(terms_);
  }

  /// H0, H1, G0, G1.
  static std::array<Index, 4> cells_of(GroupPair pair) {
    return {cell_of(ClassSide::negatives, pair.first), cell_of(ClassSide::negatives, pair.second),
            cell_of(ClassSide::positives, pair.first), cell_of(ClassSide::positives, pair.second)};
  }

 private:
  /// A half for an empty group, so that its cells are named and the gap is found to be undefined.
  static double share(double part, double rest) { return part + rest > 0 ? part / (part + rest) : 0.5; }

  void add(Index lower, Index higher, double weight) {
    if (weight != 0) terms_.push_back({lower, higher, weight});
  }

  /// AUC(cell, one side of all the groups).
  void against_all(Index cell, Index side, double weight) {
    if (sides_[side] == 0) return add(cell, side, weight);
    for (Index other = side; other < std::ssize(totals_); other += 2)
      add(cell, other, weight * (totals_[other] / sides_[side]));
  }

  std::span<const double> totals_;
  std::array<double, 2> sides_{};
  AucTerms terms_;
};

inline AucTerms auc_terms(std::string_view function, const AucConstraint& constraint, GroupPair pair,
                          std::span<const double> totals) {
  check_group_pair(function, pair, std::ssize(totals) / 2);
  if (const auto* gamma = std::get_if<Gamma>(&constraint)) {
    const auto finite = [](double weight) { return std::isfinite(weight); };
    if (!std::ranges::all_of(gamma->weights, finite) || std::ranges::count(gamma->weights, 0.0) == 5)
      reject(function, "Gamma is all zeros or not finite", cure("pass five finite weights, not all 0"));
  }
  return std::visit([&](const auto& kind) { return AucTermWriter(totals).gap(kind, pair); }, constraint);
}

/// `rows` says where the cell was looked for.
inline void check_cell(std::string_view function, std::span<const std::string> names, std::span<const double> totals,
                       Index cell, std::string_view rows = "rows") {
  if (totals[cell] == 0)
    reject(function, "the group '", names[cell / 2], "' has no ", side_name(cell), " among the ", rows,
           ", so the constraint is undefined", cure("pass more of them"), cure("merge it with another group"));
}

inline void check_term_cells(std::string_view function, std::span<const std::string> names,
                             std::span<const double> totals, const AucTerms& terms, std::string_view rows = "rows") {
  for (const AucTerm& term : terms)
    for (const Index cell : {term.lower, term.higher}) check_cell(function, names, totals, cell, rows);
}

}  // namespace pairrank::detail
