#pragma once
// Label ranking from whole or partial rankings (thesis 8.2.2).
//
// `places` has a row for each row of the data and a column for each label. The label with the lower place comes first.
// NaN is an unknown place, and two labels with equal places are not ordered.

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/labelrank/ovo.hpp>

namespace pairrank {
namespace detail {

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

/// Kendall's tau of one ranking against one row of places, over the pairs that the row orders. None if there is none.
inline std::optional<double> tau_of_row(const Ranking& ranking, const double* places) {
  Index agreeing = 0;
  Index ordered = 0;
  for (Index second = 1; second < std::ssize(ranking); ++second)
    for (Index first = 0; first < second; ++first) {
      agreeing += Index(places[ranking[first]] < places[ranking[second]]);
      ordered += Index(are_ordered(places[ranking[first]], places[ranking[second]]));
    }
  if (ordered == 0) return std::nullopt;
  return double(2 * agreeing - ordered) / double(ordered);
}

}  // namespace detail

/// Trains a duel for each two labels, on the rows that order them. The labels are the column numbers of `places`.
/// Where all rows agree on two labels, their duel gives that answer everywhere. Where no row orders them, it favours
/// the one that wins more often against the others. It ends and throws as `fit_ovo` does.
/// @throws std::invalid_argument also if no row orders some label against any other.
template <RealMatrix Matrix, DenseExpression Places, NumberRange W, BinaryLearner<typename Matrix::Scalar> Learner>
[[nodiscard]] auto fit_ovo_from_places(const Matrix& rows, const Places& places, const W& weights,
                                       const Learner& learner, const ClassifierOptions& options = {}) {
  using Scalar = typename Matrix::Scalar;
  constexpr std::string_view kName = "fit_ovo_from_places";
  const RowsRef<Scalar> data(rows.matrix());
  detail::check_training_rows<Scalar>(kName, "rows", data, 2);
  detail::check_length(kName, "places", places.rows(), "rows", data.rows());
  detail::check_duels_fit<Scalar>(kName, places.cols(), data.cols(), learner, options);
  const std::vector<double> all = detail::weights_as_counts(kName, weights, data.rows());
  const RowMatrix<double> given = places.matrix().template cast<double>();
  const detail::PlacedDuels placed(kName, given, all);
  if (const auto label = placed.unplaced_label())
    reject(kName, "no row orders label ", *label, " against another", cure("drop that column of ", option("places")));
  auto duels = detail::train_duels<Scalar>(kName, data, placed.duels(), learner, options);
  std::vector<int> labels(given.cols());
  std::iota(labels.begin(), labels.end(), 0);
  return Fit<OvoRanker<int, ClassifierOf<Learner, Scalar>>>{
      .model = {std::move(labels), data.cols(), std::move(duels.model)}, .status = duels.status};
}

/// The same with every weight 1.
template <RealMatrix Matrix, DenseExpression Places, BinaryLearner<typename Matrix::Scalar> Learner>
[[nodiscard]] auto fit_ovo_from_places(const Matrix& rows, const Places& places, const Learner& learner,
                                       const ClassifierOptions& options = {}) {
  return fit_ovo_from_places(rows, places, std::vector(rows.rows(), 1.0), learner, options);
}

/// The weighted mean of Kendall's tau between each row's ranking and its places, whose columns follow
/// `ranked.classes`. A row's tau is the share of the pairs it orders that the ranking puts the same way, minus the
/// share that it reverses. Rows that order no pair are left out, and if all are there is no value.
/// @throws std::invalid_argument if the sizes differ, or the rankings were cut short by `top`.
template <class Label, DenseExpression Places, NumberRange W>
[[nodiscard]] std::optional<double> mean_kendall_tau(const LabelRankings<Label>& ranked, const Places& places,
                                                     const W& weights) {
  constexpr std::string_view kName = "mean_kendall_tau";
  const RowMatrix<double> given = places.matrix().template cast<double>();
  detail::check_length(kName, "places", given.rows(), "rankings", std::ssize(ranked.rankings));
  if (given.cols() != std::ssize(ranked.classes))
    reject(kName, option("places"), " has ", given.cols(), " columns",
           cure("pass one for each of the ", ranked.classes.size(), " labels"));
  const std::vector<double> all = detail::given_weights(kName, weights, given.rows());
  detail::CompensatedSum sum;
  detail::CompensatedSum total;
  for (Index row = 0; row < given.rows(); ++row) {
    const Ranking& ranking = ranked.rankings[row];
    detail::checked_places(kName, ranking, given.cols());
    const std::optional<double> tau = detail::tau_of_row(ranking, given.row(row).data());
    if (!tau) continue;
    sum += all[row] * *tau;
    total += all[row];
  }
  if (total.value() == 0) return std::nullopt;
  return sum.value() / total.value();
}

/// The same with every weight 1.
template <class Label, DenseExpression Places>
[[nodiscard]] std::optional<double> mean_kendall_tau(const LabelRankings<Label>& ranked, const Places& places) {
  return mean_kendall_tau(ranked, places, std::vector(ranked.rankings.size(), 1.0));
}

}  // namespace pairrank
