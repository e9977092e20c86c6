#pragma once
// Label ranking by one-versus-one duels (thesis 8.3.2).

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <iterator>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/labelrank/detail/screened_duels.hpp>
#include <pairrank/labelrank/label_rankings.hpp>
#include <pairrank/learn/detail/linear/prefetch_row.hpp>

namespace pairrank {
namespace detail {

// Trains the duels of one-versus-one. What a row says of two labels comes from its class, or from its places.

/// What one duel learns from. A row is positive if it prefers the higher of the two classes.
struct DuelRows {
  std::vector<Index> rows;
  std::vector<int> positive;
  std::vector<double> weights;

  void add(Index row, bool high_wins, double weight) {
    rows.push_back(row);
    positive.push_back(int(high_wins));
    weights.push_back(weight);
  }
};

/// The duels among some classes. `rows_of` may be called from several threads.
struct Duels {
  Index classes = 0;
  std::function<DuelRows(DuelCursor)> rows_of;
};

/// Each duel learns from the rows of its two classes. The result refers to `sample`.
inline Duels duels_of_classes(const WeightedClasses& sample) {
  const auto rows_of = [&sample, members = RowsByClass(sample.codes, sample.classes)](DuelCursor duel) {
    std::vector<Index> both;
    std::ranges::merge(members.rows_of(duel.low), members.rows_of(duel.high), std::back_inserter(both));
    DuelRows own;
    for (const Index k : both) own.add(sample.rows[k], sample.codes[k] == duel.high, sample.weights[k]);
    return own;
  };
  return {sample.classes, rows_of};
}

template <Real Scalar, BinaryLearner<Scalar> Learner>
void check_duels_fit(std::string_view function, Index classes, Index features, const Learner& learner,
                     const ClassifierOptions& options) {
  const double bytes = double(duel_count(classes)) * classifier_bytes<Scalar>(learner, features);
  check_model_fits(function, classes, bytes, options);
}

template <Real Scalar, BinaryLearner<Scalar> Learner>
auto train_duels(std::string_view function, const RowsRef<Scalar>& rows, const Duels& duels, const Learner& learner,
                 const ClassifierOptions& options) {
  constexpr Index kRowsAhead = 4;
  check_duels_fit<Scalar>(function, duels.classes, rows.cols(), learner, options);
  ThreadTeam team(function, options.threads);
  std::vector<RowMatrix<Scalar>> buffers(team.size());
  const auto train = [&](Index position, int thread, std::uint64_t seed) {
    const DuelRows own = duels.rows_of(DuelCursor(position));
    const Index count = std::ssize(own.rows);
    RowMatrix<Scalar>& buffer = buffers[thread];
    if (buffer.rows() < count) buffer.resize(count, rows.cols());
    for (Index k = 0; k < count; ++k) {
      prefetch_row(rows, own.rows[std::min(k + kRowsAhead, count - 1)]);
      buffer.row(k) = rows.row(own.rows[k]);
    }
    return as_fit(learner(BinarySample<Scalar>{buffer.topRows(count), own.positive, own.weights, seed}));
  };
  return train_each<ClassifierOf<Learner, Scalar>>(duel_count(duels.classes), team, options, train);
}

}  // namespace detail

/// One binary classifier for each pair of classes.
template <class Label, class Classifier>
class OvoRanker {
 public:
  /// `duels` are those of the classes (0, 1), (0, 2), (1, 2), (0, 3), ... A margin above 0 is a win for the second.
  /// @throws std::invalid_argument unless `classes` is strictly ascending and there are K (K - 1) / 2 duels.
  OvoRanker(std::vector<Label> classes, Index columns, std::vector<Classifier> duels)
      : classes_(std::move(classes)), columns_(columns), bank_("OvoRanker", columns, std::move(duels)) {
    detail::check_classes("OvoRanker", classes_);
    if (bank_.size() != detail::duel_count(std::ssize(classes_)))
      reject("OvoRanker", "there are ", bank_.size(), " duels for ", classes_.size(), " classes",
             cure("pass ", detail::duel_count(std::ssize(classes_))));
  }

  [[nodiscard]] const std::vector<Label>& classes() const { return classes_; }
  [[nodiscard]] Index columns() const { return columns_; }

  /// A copy of the duel of two positions in `classes()`. @throws std::invalid_argument unless 0 <= low < high < K.
  [[nodiscard]] Classifier duel(Index low, Index high) const {
    if (low < 0 || low >= high || high >= std::ssize(classes_))
      reject("OvoRanker::duel", "there is no duel (", low, ", ", high, ")",
             cure("pass low < high < ", classes_.size()));
    return bank_.at(detail::duel_count(high) + low);
  }

 private:
  friend detail::BankAccess;
  std::vector<Label> classes_;
  Index columns_;
  std::conditional_t<std::same_as<Classifier, LinearScore>, detail::ScreenedDuels, detail::ClassifierBank<Classifier>>
      bank_;
};

namespace detail {

template <Real Scalar, class Bank>
void stand_by_duels(const RowsRef<Scalar>& rows, const Bank& duels, std::span<Standings> standings) {
  constexpr Index kDuelsAtOnce = 512;
  RowMatrix<double> margins;
  for (Index first = 0; first < duels.size(); first += kDuelsAtOnce) {
    duels.template margins<Scalar>(rows, {first, std::min(first + kDuelsAtOnce, duels.size())}, margins);
    const DuelCursor start(first);
    for (Index row = 0; row < rows.rows(); ++row) {
      Standings& standing = standings[row];
      // The duels of one high class are adjacent, so its tally stays in registers.
      for (Index k = 0, low = start.low, high = start.high; k < margins.cols(); low = 0, ++high) {
        auto [wins, sum] = standing[high];
        for (; low < high && k < margins.cols(); ++low, ++k) {
          const double margin = margins(row, k);
          wins += int(margin > 0);
          sum += margin;
          standing[low].first += 1 - int(margin > 0);
          standing[low].second -= margin;
        }
        standing[high] = {wins, sum};
      }
    }
  }
}

template <Real Scalar>
void stand_by_linear_duels(const RowsRef<Scalar>& rows, const ScreenedDuels& duels, std::span<Standings> standings) {
  stand_by_duels<Scalar>(rows, duels, standings);
  const RowMatrix<double> sums = duels.summed_margins<Scalar>(rows);
  for (Index row = 0; row < sums.rows(); ++row)
    for (Index code = 0; code < sums.cols(); ++code)
      if (double& sum = standings[row][code].second; !std::isnan(sum)) sum = sums(row, code);  // NaN is an overflow
}

}  // namespace detail

/// Trains a duel for each pair of classes, on the rows of those two, in parallel. The result does not depend on the
/// number of threads. A class whose rows all have weight 0 is left out. The status is the worst of the duels'.
/// @throws std::invalid_argument for a negative weight, a row that is not finite, fewer than two classes, or, before
/// any training, a model that would pass `memory_limit`.
/// @throws Cancelled if the progress callback stops it, since a ranker needs all its duels.
template <RealMatrix Matrix, LabelRange L, NumberRange W, BinaryLearner<typename Matrix::Scalar> Learner>
[[nodiscard]] auto fit_ovo(const Matrix& rows, const L& labels, const W& weights, const Learner& learner,
                           const ClassifierOptions& options = {}) {
  using Scalar = typename Matrix::Scalar;
  const RowsRef<Scalar> data(rows.matrix());
  auto [classes, sample] = detail::weighted_classes<Scalar>("fit_ovo", data, labels, weights);
  auto duels = detail::train_duels<Scalar>("fit_ovo", data, detail::duels_of_classes(sample), learner, options);
  return Fit<OvoRanker<LabelOf<L>, ClassifierOf<Learner, Scalar>>>{
      .model = {std::move(classes), data.cols(), std::move(duels.model)}, .status = duels.status};
}

/// The same with every weight 1.
template <RealMatrix Matrix, LabelRange L, BinaryLearner<typename Matrix::Scalar> Learner>
[[nodiscard]] auto fit_ovo(const Matrix& rows, const L& labels, const Learner& learner,
                           const ClassifierOptions& options = {}) {
  return fit_ovo(rows, labels, std::vector(rows.rows(), 1.0), learner, options);
}

/// Ranks each row's labels by the duels that they win, then by their summed margins, then in ascending order. A margin
/// of exactly 0 is a win for the lower label. Beyond the result, memory is O(K) for each thread.
/// @throws std::invalid_argument for a row that is not finite or not of the model's width.
/// @throws Cancelled if the progress callback stops it.
template <RealMatrix Matrix, class Label, BinaryClassifier<typename Matrix::Scalar> Classifier>
[[nodiscard]] LabelRankings<Label> rank_labels(const Matrix& rows, const OvoRanker<Label, Classifier>& model,
                                               const RankLabelsOptions& options = {}) {
  using Scalar = typename Matrix::Scalar;
  const auto standings_of = [&](const RowsRef<Scalar>& block, std::span<detail::Standings> standings) {
    if constexpr (std::same_as<Classifier, LinearScore>) {
      detail::stand_by_linear_duels<Scalar>(block, detail::BankAccess::of(model), standings);
    } else {
      detail::stand_by_duels<Scalar>(block, detail::BankAccess::of(model), standings);
    }
  };
  return detail::rank_blocks<Scalar>(rows.matrix(), model.columns(), model.classes(), true, standings_of, options);
}

}  // namespace pairrank
