#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <vector>

#include <pairrank/pairs/detail/find_pairs.hpp>
#include <pairrank/pairs/detail/packed_scorer.hpp>
#include <pairrank/pairs/scores.hpp>

#include "screened_pairs.hpp"
#include "support/catch.hpp"
#include "support/instruction_sets.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {
namespace {

using detail::Screening;

double share_surviving(const RowMatrix<float>& rows, Comparison comparison, Index rank) {
  const ScreenedPairs<float> pairs(rows, {comparison});
  const std::vector<float> floors = pairs.floors_at_rank(rank);
  const detail::RowFloor<float> floor_of = [&](Index row) { return floors[row]; };
  detail::ThreadTeam team("test", 1);
  double share = 0;
  with_screening(Screening::always, [&] {
    const auto& operands = *pairs.scorer.operands();
    const auto quantiser = detail::ScreeningPilot<float>(operands, pairs.set, floor_of, team).choose();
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
  SECTION("whole rows, among others") { rows.topRows(60) = (2 * rows.topRows(60).array().floor() + 1).eval(); }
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
