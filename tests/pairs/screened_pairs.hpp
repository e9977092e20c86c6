#pragma once
// Compares what screening finds with the scores of the float kernels.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include <pairrank/pairs/detail/find_pairs.hpp>
#include <pairrank/pairs/detail/packed_scorer.hpp>
#include <pairrank/pairs/scores.hpp>

#include "support/catch.hpp"
#include "support/instruction_sets.hpp"

namespace pairrank::testing {

/// All pairs of some rows, with their scores from the float kernels.
template <Real T>
struct ScreenedPairs {
  struct Outcome {
    std::int64_t missed = 0;
    std::int64_t wrong = 0;
    std::int64_t scored_in_tiles = 0;
  };

  ScreenedPairs(const RowMatrix<T>& data, detail::PairForm form, const RowTerms& terms = {})
      : rows(data),
        packed("test", "rows", rows, form.comparison),
        scorer(packed, packed, form),
        set{detail::all_rows(data.rows()),
            detail::all_rows(data.rows()),
            {detail::Staircase::upper_triangle(data.rows())}} {
    packed.set_terms({"test", "rows", terms, data.rows()});
    scores = detail::score_rectangle(scorer, data.rows(), data.rows(), {});
  }

  /// Each row's floor is one of its own scores, so that some pair lies exactly on it.
  [[nodiscard]] std::vector<T> floors_at_rank(Index rank) const {
    std::vector<T> floors;
    for (Index row = 0; row < scores.rows(); ++row) {
      std::vector<double> own(scores.row(row).begin(), scores.row(row).end());
      std::ranges::nth_element(own, own.begin() + rank, std::greater{});
      floors.push_back(T(own[rank]));
    }
    return floors;
  }

  [[nodiscard]] Outcome find(const std::vector<T>& floors, int threads) const {
    Outcome outcome;
    std::mutex mutex;
    RowMatrix<char> seen = RowMatrix<char>::Zero(scores.rows(), scores.cols());
    const auto note = [&](Index row, Index column, T score) {
      const bool right = column > row && score == scores(row, column) && score >= floors[row];
      outcome.wrong += int(!right || seen(row, column)++ > 0);
    };
    const auto on_tile = [&](const detail::Tile<T>& tile, int) {
      const std::scoped_lock lock(mutex);
      outcome.scored_in_tiles += tile.pairs();
      tile.for_each_run([&](Index row, Index column, std::span<const T> run) {
        for (Index i = 0; i < std::ssize(run); ++i)
          if (run[i] >= floors[row]) note(row, column + i, run[i]);
      });
    };
    const auto on_hits = [&](std::span<const ScoredPair> hits, int) {
      const std::scoped_lock lock(mutex);
      for (const auto& hit : hits) note(hit.first, hit.second, T(hit.score));
    };
    detail::ThreadTeam team("test", threads);
    detail::PairFinder<T>(scorer, set, [&](Index row) { return floors[row]; }, team).walk({team, {}}, on_tile, on_hits);
    for (Index row = 0; row < scores.rows(); ++row)
      for (Index column = row + 1; column < scores.cols(); ++column)
        outcome.missed += int(scores(row, column) >= floors[row] && seen(row, column) == 0);
    return outcome;
  }

  RowMatrix<T> rows;
  detail::PackedRows<T> packed;
  detail::PackedScorer<T> scorer;
  detail::PairSet set;
  RowMatrix<double> scores;
};

template <Real T>
void check_screening(const RowMatrix<T>& rows, detail::PairForm form, bool screenable = true,
                     const RowTerms& terms = {}) {
  CAPTURE(rows.rows(), rows.cols(), form.comparison, form.negative_coordinates);
  const ScreenedPairs<T> pairs(rows, form, terms);
  for (const Index rank : {Index(2), rows.rows() / 2, rows.rows() - 1}) {
    const std::vector<T> floors = pairs.floors_at_rank(rank);
    const auto check = [&] {
      const auto outcome = pairs.find(floors, rank == 2 ? 3 : 1);
      CHECK(outcome.missed == 0);
      CHECK(outcome.wrong == 0);
      CHECK(outcome.scored_in_tiles == (screenable ? 0 : pairs.set.pairs()));
    };
    for (const auto screening : {detail::Screening::always, detail::Screening::always_shortened}) {
      CAPTURE(screening);
      with_screening(screening, [&] { for_each_instruction_set(check); });
    }
  }
}

template <Real T>
void check_screening_of_each_form(const RowMatrix<T>& rows, const RowTerms& terms = {}) {
  for (const auto comparison : {Comparison::cosine, Comparison::dot, Comparison::euclidean})
    check_screening(rows, {comparison}, true, terms);
  check_screening(rows, {Comparison::dot, (rows.cols() + 1) / 2}, true, terms);
}

}  // namespace pairrank::testing
