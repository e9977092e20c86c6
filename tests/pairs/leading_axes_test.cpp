#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include <pairrank/pairs/detail/leading_axes.hpp>
#include <pairrank/pairs/detail/screening_pilot.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "screened_pairs.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {
namespace {

/// Rows near a random subspace of `rank` dimensions, which `seed` chooses.
template <Real T>
RowMatrix<T> near_subspace(Index rows, Index depth, Index rank, double noise, std::uint64_t seed) {
  const RowMatrix<T> within =
      detail::product(normal_rows<T>(rows, rank, seed), normal_rows<T>(rank, depth, seed + 100));
  return within / T(std::sqrt(rank)) + T(noise) * normal_rows<T>(rows, depth, seed + 200);
}

detail::PlainRows<float> plain(const RowMatrix<float>& rows) {
  return {rows.rows(), rows.cols(), {rows.data(), rows.data() + rows.size()}};
}

RowMatrix<double> shortened_rows(const detail::LeadingAxes& axes, const RowMatrix<double>& rows) {
  const auto projected = axes.project(plain(rows.cast<float>()));
  RowMatrix<double> shortened(rows.rows(), axes.count() + 1);
  std::vector<double> vector;
  for (Index row = 0; row < rows.rows(); ++row) {
    axes.shorten(projected[row], rows.row(row).squaredNorm(), vector);
    std::ranges::copy(vector, shortened.row(row).data());
  }
  return shortened;
}

/// By how much the product of each two shortened rows passes that of the whole ones.
RowMatrix<double> excess_of_bound(const detail::LeadingAxes& axes, const RowMatrix<double>& rows) {
  const RowMatrix<double> shortened = shortened_rows(axes, rows);
  return detail::product(shortened, shortened.transpose()) - detail::product(rows, rows.transpose());
}

/// The bytes of each row that the pilot chooses for `set`, or 0 for no screening.
Index chosen_length(const RowMatrix<float>& rows, const detail::PairSet& set, float floor) {
  const detail::PackedRows<float> packed("test", "rows", rows, Comparison::cosine);
  const detail::KernelOperands<float> operands{packed, packed, {Comparison::cosine}};
  const detail::RowFloor<float> floor_of = [&](Index) { return floor; };
  detail::ThreadTeam team("test", 1);
  const auto quantiser = detail::ScreeningPilot<float>(operands, set, floor_of, team).choose();
  return quantiser ? 4 * quantiser->quads() : 0;
}

detail::PairSet all_pairs_of(Index rows) {
  return {detail::all_rows(rows), detail::all_rows(rows), {detail::Staircase::upper_triangle(rows)}};
}

/// Screening never pays on the portable kernels.
void wherever_screening_pays(auto&& check) {
  for_each_instruction_set([&] {
    if (detail::simd::chosen_instruction_set() != detail::simd::InstructionSet::portable) check();
  });
}

}  // namespace

TEST_CASE("shortened rows bound every product, whatever the axes") {
  // Rows that lie in the span of the axes leave nothing but the allowance for rounding.
  RowMatrix<double> rows = near_subspace<double>(150, 40, 6, GENERATE(0.0, 1e-4, 0.3), 1) / 8;
  RowMatrix<float> given = normal_rows<float>(6, 40, 2);
  std::optional<detail::LeadingAxes> axes = detail::LeadingAxes::fitted_to(plain(rows.cast<float>()), 6);
  SECTION("fitted") {}
  SECTION("more axes than the rows have") { axes = detail::LeadingAxes::fitted_to(plain(rows.cast<float>()), 30); }
  SECTION("fitted to zeros") { axes = detail::LeadingAxes::fitted_to(plain(RowMatrix<float>::Zero(9, 40)), 6); }
  SECTION("long and not orthogonal") { axes.emplace(plain(given)); }
  SECTION("all along one row") { axes.emplace(plain(rows.row(0).normalized().cast<float>().replicate(6, 1))); }
  SECTION("rows that underflow in floats") { rows.topRows(100) *= 1e-43; }
  const RowMatrix<double> excess = excess_of_bound(*axes, rows);
  CHECK(excess.allFinite());
  CHECK(excess.minCoeff() >= 0);
}

TEST_CASE("fitted axes leave little more than the noise, on other rows too") {
  const RowMatrix<double> rows = near_subspace<double>(900, 100, 10, 0.1, 3);
  const auto axes = detail::LeadingAxes::fitted_to(plain(rows.topRows(600).cast<float>()), 20);
  const auto left = [&](Index count) {
    return shortened_rows(axes.first(count), rows.bottomRows(300)).col(count).squaredNorm() / 300;
  };
  CHECK_THAT(left(10), WithinRel(90 * 0.01, 0.1));
  CHECK(left(5) > 20);
}

TEST_CASE("the effective dimension counts the axes of equal variance") {
  RowMatrix<float> rows = normal_rows<float>(300, 64, 4);
  CHECK_THAT(detail::effective_dimension(plain(rows)), WithinRel(64, 0.05));
  rows.rightCols(48).setZero();
  CHECK_THAT(detail::effective_dimension(plain(rows)), WithinRel(16, 0.05));
  CHECK(std::isinf(detail::effective_dimension(plain(RowMatrix<float>::Identity(4, 4)))));
}

TEMPLATE_TEST_CASE("screening on axes loses no pair of rows that lie on them, or drift away", "", float, double) {
  using T = TestType;
  RowMatrix<T> rows = near_subspace<T>(200, 40, 5, GENERATE(0.0, 0.05), 1);
  const RowMatrix<T> elsewhere = near_subspace<T>(200, 40, 30, 0, 2);
  SECTION("on them") {}
  SECTION("a slow drift") {
    for (Index row = 0; row < 200; ++row) rows.row(row) += T(row) / 50 * elsewhere.row(row);
  }
  SECTION("a few rows that are alike only off the axes") { rows.bottomRows(4).rowwise() += 2 * elsewhere.row(0); }
  check_screening_of_each_form(rows);
}

TEST_CASE("the pilot shortens rows only where the spectrum is steep and the run long") {
  constexpr Index kRows = 60'000;
  const RowMatrix<float> steep = near_subspace<float>(kRows, 128, 20, 0.1, 5);
  const RowMatrix<float> flat = normal_rows<float>(kRows, 128, 6);
  wherever_screening_pays([&] {
    const Index length = chosen_length(steep, all_pairs_of(kRows), 0.8F);
    CHECK((length > 0 && length <= 40));
    CHECK(chosen_length(steep, all_pairs_of(5000), 0.8F) == 128);
    CHECK(chosen_length(steep, all_pairs_of(2000), 0.8F) == 0);
    CHECK(chosen_length(steep, all_pairs_of(kRows), 0.1F) == 0);
    // Floors that are yet to rise could need any length.
    CHECK(chosen_length(steep, all_pairs_of(kRows), -INFINITY) == 128);
    CHECK(chosen_length(flat, all_pairs_of(kRows), 0.4F) == 128);
  });
}

TEST_CASE("the pilot judges a band of sampled pairs by any pairs of its rows") {
  constexpr Index kRows = 200'000;
  const RowMatrix<float> rows = near_subspace<float>(kRows, 64, 10, 0.1, 7);
  const auto band_of = [&](Index width) {
    detail::PairSet band = all_pairs_of(kRows);
    for (detail::Span& span : band.regions[0].columns) span.end = std::min(span.begin + width, kRows);
    const std::vector<int> keys(band.row_ids.begin(), band.row_ids.end());
    band.make_holes(keys, keys);
    return band;
  };
  wherever_screening_pays([&] {
    const Index length = chosen_length(rows, band_of(5000), 0.95F);
    CHECK((length > 10 && length < 64));
    CHECK(chosen_length(rows, band_of(5000), 0.3F) == 0);
    // Too few pairs for each row to repay its bytes.
    CHECK(chosen_length(rows, band_of(200), 0.95F) == 0);
  });
}

TEST_CASE("half a billion pairs of shortened rows count as in floats, with rows that leave the axes") {
  constexpr Index kRows = 30'000;
  RowMatrix<float> rows = near_subspace<float>(kRows, 64, 12, 0.1, 8);
  // Twenty rows off the axes, which are the closest pairs of all.
  rows.bottomRows(20) = 0.1F * normal_rows<float>(20, 64, 9) + normal_rows<float>(1, 64, 10).replicate(20, 1);
  std::vector<int> identities(kRows);
  for (Index row = 0; row < kRows; ++row) identities[row] = int(row / 2);
  for (Index row = 0; row + 20 < kRows; row += 2) rows.row(row + 1) = rows.row(row) + 0.4F * rows.row(row + 1);
  wherever_screening_pays([&] {
    const Index length = chosen_length(rows, all_pairs_of(kRows), 0.9F);
    REQUIRE((length > 0 && length < 64));
  });

  const auto count = [&] { return pair_roc(rows, identities, Cosine{}, {.max_fpr = 1e-5, .thresholds = {0.97}}); };
  const RocCurve screened = count();
  CHECK(screened.at_threshold(0.97).false_accepts >= 180);
  with_screening(detail::Screening::never, [&] {
    const RocCurve plain = count();
    CHECK(plain.at_threshold(0.97).false_accepts == screened.at_threshold(0.97).false_accepts);
    CHECK(plain.at_fpr(1e-5).false_accepts == screened.at_fpr(1e-5).false_accepts);
    CHECK(plain.at_fpr(1e-5).threshold == screened.at_fpr(1e-5).threshold);
  });
}

}  // namespace pairrank::testing
