#pragma once
// Trains the duels of one-versus-one. What a row says of two labels comes from its class, or from its places.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <string_view>
#include <vector>

#include <pairrank/labelrank/detail/classifier_bank.hpp>
#include <pairrank/learn/detail/linear/prefetch_row.hpp>

namespace pairrank::detail {

constexpr Index duel_count(Index classes) { return classes * (classes - 1) / 2; }

/// The classes of the duels in their order: (0, 1), (0, 2), (1, 2), (0, 3), ...
struct DuelCursor {
  Index low = 0;
  Index high = 1;

  explicit DuelCursor(Index position) {
    while (duel_count(high + 1) <= position) ++high;
    low = position - duel_count(high);
  }
};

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

}  // namespace pairrank::detail
