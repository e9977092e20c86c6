#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <mutex>
#include <tuple>
#include <vector>

#include <pairrank/pairs/detail/find_pairs.hpp>
#include <pairrank/pairs/detail/packed_scorer.hpp>
#include <pairrank/pairs/scores.hpp>

#include "support/catch.hpp"
#include "support/instruction_sets.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {
namespace {

using detail::Screening;

/// All pairs of some rows, with their scores from the float kernels.
template <Real T>
struct ScreenedPairs {
  struct Outcome {
    std::int64_t missed = 0;
    std::int64_t wrong = 0;
    std::int64_t scored_in_tiles = 0;
  };

  ScreenedPairs(const RowMatrix<T>& data, detail::PairForm form)
      : rows(data),
        packed("test", "rows", rows, form.comparison),
        scorer(packed, packed, form),
        set{detail::all_rows(data.rows()),
            detail::all_rows(data.rows()),
            {detail::Staircase::upper_triangle(data.rows())}},
        scores(detail::score_rectangle(scorer, data.rows(), data.rows(), {})) {}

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
    const auto on_hits = [&](std::span<const detail::Hit<T>> hits, int) {
      const std::scoped_lock lock(mutex);
      for (const auto& hit : hits) note(hit.row, hit.column, hit.score);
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
void check_screening(const RowMatrix<T>& rows, detail::PairForm form, bool screenable = true) {
  CAPTURE(rows.rows(), rows.cols(), form.comparison, form.negative_coordinates);
  const ScreenedPairs<T> pairs(rows, form);
  with_screening(Screening::always, [&] {
    for (const Index rank : {Index(2), rows.rows() / 2, rows.rows() - 1}) {
      const std::vector<T> floors = pairs.floors_at_rank(rank);
      for_each_instruction_set([&] {
        const auto outcome = pairs.find(floors, rank == 2 ? 3 : 1);
        CHECK(outcome.missed == 0);
        CHECK(outcome.wrong == 0);
        CHECK(outcome.scored_in_tiles == (screenable ? 0 : pairs.set.pairs()));
      });
    }
  });
}

template <Real T>
void check_screening_of_each_form(const RowMatrix<T>& rows) {
  for (const auto comparison : {Comparison::cosine, Comparison::dot, Comparison::euclidean})
    check_screening(rows, {comparison});
  check_screening(rows, {Comparison::dot, (rows.cols() + 1) / 2});
}

double share_surviving(const RowMatrix<float>& rows, Comparison comparison, Index rank) {
  const ScreenedPairs<float> pairs(rows, {comparison});
  const std::vector<float> floors = pairs.floors_at_rank(rank);
  const detail::RowFloor<float> floor_of = [&](Index row) { return floors[row]; };
  detail::ThreadTeam team("test", 1);
  double share = 0;
  with_screening(Screening::always, [&] {
    const auto& operands = *pairs.scorer.operands();
    const auto quantiser = detail::pilot_screening(operands, pairs.set, floor_of, team);
    share = detail::surviving_share(detail::QuantisedSet<float>(*quantiser, operands, pairs.set, team),
                                    detail::thinned(pairs.set, 1, 1), floor_of);
  });
  return share;
}

}  // namespace

TEMPLATE_TEST_CASE("screening finds the float path's pairs, for any size and dimension", "", float, double) {
  const auto [rows, depth] =
      GENERATE(table<Index, Index>({{3, 1}, {70, 2}, {601, 3}, {199, 13}, {130, 64}, {45, 515}}));
  check_screening_of_each_form(normal_rows<TestType>(rows, depth, 1));
}

TEMPLATE_TEST_CASE("screening loses no pair on rows built to break its bound", "", float, double) {
  using T = TestType;
  using Limits = std::numeric_limits<T>;
  RowMatrix<T> rows = normal_rows<T>(90, GENERATE(1, 6, 40), 2);
  RandomStream random(3);
  SECTION("scores packed within rounding") { rows = (rows * 4 * Limits::epsilon()).rowwise() + rows.row(0); }
  SECTION("two such packs, of opposite signs") {
    rows = (rows * 4 * Limits::epsilon()).rowwise() + rows.row(0);
    rows.topRows(45) *= -1;
  }
  SECTION("one huge coordinate") { rows.col(0) *= T(1e6); }
  SECTION("one huge entry") { rows(7, 0) = T(1e9); }
  SECTION("a huge mean") { rows.array() += T(1e5); }
  SECTION("norms over thirty orders of magnitude") {
    for (auto row : rows.rowwise()) row *= T(std::pow(10.0, 10 - 30 * random.uniform()));
  }
  SECTION("denormal coordinates") { rows.rightCols(rows.cols() - 1) *= 100 * Limits::denorm_min(); }
  SECTION("denormal products") {
    rows.bottomRows(80) *= std::sqrt(100 * Limits::denorm_min()) * T(sizeof(T) == 4 ? 1 : 1e30);
  }
  SECTION("all rows equal") { rows = rows.row(0).replicate(90, 1).eval(); }
  SECTION("small integers") { rows = rows.array().floor() + T(0.5); }
  SECTION("every rounding error at its worst and aligned with the rows") {
    for (Index row = 0; row < 90; ++row) {
      const Index level = row / 2;
      rows.row(row).setConstant(T(row % 2 == 0 ? 1 : -1) * (T(level) + T(0.499)));
      rows(row, 0) = T(row % 2 == 0 ? 127 : -127);
    }
  }
  check_screening_of_each_form(rows);
}

TEST_CASE("screening holds where a narrow sum would overflow, and stands aside where its own would") {
  const Index depth = GENERATE(40'000, 65'536, 140'000);
  RowMatrix<float> rows = RowMatrix<float>::Ones(6, depth);
  rows.bottomRows(3) *= -1;
  rows.leftCols(5) = normal_rows<float>(6, 5, 4) / 4;
  check_screening(rows, {Comparison::dot}, depth <= 65'536);
}

TEST_CASE("screening stands aside for rows whose scores are near the underflow, or all zero") {
  check_screening<float>(normal_rows<float>(20, 8, 5) * 1e-21F, {Comparison::dot}, false);
  check_screening<float>(normal_rows<float>(20, 8, 5) * 1e-41F, {Comparison::euclidean}, false);
  check_screening<float>(RowMatrix<float>::Zero(20, 8), {Comparison::dot}, false);
}

TEST_CASE("the bound stays tight in a narrow cone and with a few large coordinates") {
  RowMatrix<float> rows = normal_rows<float>(500, 96, 6);
  const auto comparison = GENERATE(Comparison::cosine, Comparison::dot, Comparison::euclidean);
  SECTION("isotropic") {}
  SECTION("a narrow cone") { rows.array() += 5; }
  SECTION("a few large coordinates") { rows.leftCols(3) *= 6; }
  // The floors let 1% of the pairs through.
  CHECK(share_surviving(rows, comparison, 5) < 0.03);
}

TEST_CASE("where the pilot misleads, the walk goes over to floats and finds the same pairs") {
  if (detail::simd::best_instruction_set() == detail::simd::InstructionSet::portable) return;
  const ScreenedPairs<float> pairs(normal_rows<float>(4100, 64, 7), {Comparison::cosine});
  std::vector<float> floors(4100, 0.45F);
  CHECK(pairs.find(floors, 2).scored_in_tiles == 0);

  // The first band keeps its high floors, so that it is screened whichever thread takes which block.
  std::fill_n(floors.begin() + detail::Screen<float>::kBandRows, 1000, 0.1F);
  CHECK(pairs.find(floors, 2).scored_in_tiles == pairs.set.pairs());

  for (const Index row : detail::thinned(pairs.set, 33, 33).row_places) floors[row] = 0.45F;
  const auto outcome = pairs.find(floors, 2);
  CHECK(outcome.scored_in_tiles > pairs.set.pairs() / 4);
  CHECK(outcome.scored_in_tiles < pairs.set.pairs());
  CHECK(outcome.missed == 0);
  CHECK(outcome.wrong == 0);
}

}  // namespace pairrank::testing
