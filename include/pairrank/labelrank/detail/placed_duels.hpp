#pragma once

#include <algorithm>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/labelrank/detail/duel_training.hpp>

namespace pairrank::detail {

/// Whether a row puts one of two labels before the other. An unknown place is NaN, for which both tests fail.
inline bool are_ordered(double place, double other) { return place < other || other < place; }

/// What whole or partial rankings say of each two labels. It refers to its arguments.
class PlacedDuels {
 public:
  PlacedDuels(std::string_view function, const RowMatrix<double>& places, std::span<const double> weights)
      : places_(places), weights_(weights), won_(places.cols()), fought_(places.cols()) {
    if (places.cols() < 2)
      reject(function, option("places"), " has ", places.cols(), " columns",
             cure("pass one for each of two labels or more"));
    for (Index row = 0; row < places.rows(); ++row)
      if (weights[row] > 0) tally(row);
  }

  /// A label that no row orders against any other, if there is one. Nothing can be learned of it.
  [[nodiscard]] std::optional<Index> unplaced_label() const {
    const auto found = std::ranges::find(fought_, 0.0);
    return found == fought_.end() ? std::nullopt : std::optional<Index>(found - fought_.begin());
  }

  /// The result refers to this object.
  [[nodiscard]] Duels duels() const {
    return {places_.cols(), [this](DuelCursor duel) { return rows_of(duel); }};
  }

 private:
  void tally(Index row) {
    counted_.push_back(row);
    for (Index label = 0; label < places_.cols(); ++label)
      for (Index other = 0; other < places_.cols(); ++other) {
        won_[label] += double(places_(row, label) < places_(row, other));
        fought_[label] += double(are_ordered(places_(row, label), places_(row, other)));
      }
  }

  [[nodiscard]] bool orders(Index row, DuelCursor duel) const {
    return are_ordered(places_(row, duel.low), places_(row, duel.high));
  }

  [[nodiscard]] DuelRows rows_of(DuelCursor duel) const {
    DuelRows own;
    for (const Index row : counted_)
      if (orders(row, duel)) own.add(row, places_(row, duel.high) < places_(row, duel.low), weights_[row]);
    const auto count = double(own.rows.size());
    const auto high_wins = double(std::ranges::count(own.positive, 1));
    if (own.rows.empty()) return at_fixed_odds(win_odds(duel.high) / win_odds(duel.low));
    if (high_wins == 0 || high_wins == count) return at_fixed_odds(odds(high_wins, count));
    return own;
  }

  /// Half a win and half a loss are added, so that the odds are finite and grow with the evidence.
  static double odds(double wins, double duels) { return (wins + 0.5) / (duels - wins + 0.5); }
  [[nodiscard]] double win_odds(Index label) const { return odds(won_[label], fought_[label]); }

  /// A learner needs rows of both sides. Where the data has one side or none, it gets some rows twice, once for each
  /// side, so that its best answer is the same odds everywhere.
  [[nodiscard]] DuelRows at_fixed_odds(double high_to_low) const {
    constexpr Index kMostRows = 256;
    const Index stride = divide_up(std::ssize(counted_), kMostRows);
    DuelRows own;
    for (Index k = 0; k < std::ssize(counted_); k += stride) {
      own.add(counted_[k], true, high_to_low / (1 + high_to_low));
      own.add(counted_[k], false, 1 / (1 + high_to_low));
    }
    return own;
  }

  const RowMatrix<double>& places_;
  std::span<const double> weights_;
  std::vector<Index> counted_;  ///< The rows of weight above 0.
  std::vector<double> won_;     ///< For each label, over all rows and opponents.
  std::vector<double> fought_;
};

}  // namespace pairrank::detail
