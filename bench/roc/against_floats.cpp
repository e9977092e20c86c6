// pair_roc beside itself with the int8 screening turned off, or only its leading axes, above all on input where they
// cannot pay.

#include <string>

#include <benchmark/benchmark.h>

#include <pairrank/pairs/detail/screening_pilot.hpp>

#include "roc/counting.hpp"
#include "support/grown_rows.hpp"
#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

void compare_with_mode(benchmark::State& state, const LabelledRows& data, double max_fpr, detail::Screening mode) {
  const auto count = counting(data, {.max_fpr = max_fpr, .threads = 1});
  report_ratio(state, count, [&] {
    detail::chosen_screening() = mode;
    count();
    detail::chosen_screening() = detail::Screening::where_it_pays;
  });
}

void against_floats(benchmark::State& state, Index rows, Index depth, double max_fpr,
                    void (*spoil)(RowMatrix<float>&)) {
  LabelledRows data = synthetic_embeddings(rows, depth);
  if (spoil != nullptr) spoil(data.rows);
  compare_with_mode(state, data, max_fpr, detail::Screening::never);
}

void flat_against_all_coordinates(benchmark::State& state, Index rows, Index depth) {
  compare_with_mode(state, synthetic_embeddings(rows, depth), 1e-5, detail::Screening::never_shortened);
}

void grown_against_all_coordinates(benchmark::State& state, const std::string& name, Index rows, double max_fpr) {
  if (const auto real = real_embeddings(state, name))
    compare_with_mode(state, grown_from(*real, rows), max_fpr, detail::Screening::never_shortened);
}

void narrow_cone(RowMatrix<float>& rows) { rows.array() += 10; }
void few_large_coordinates(RowMatrix<float>& rows) { rows.leftCols(4) *= 8; }
void one_huge_coordinate(RowMatrix<float>& rows) { rows.col(0) *= 1e4F; }
void scores_within_rounding(RowMatrix<float>& rows) { rows = (rows * 1e-4F).array() + 1; }

constexpr auto kTurns = in_turns<11>;

}  // namespace

BENCHMARK_CAPTURE(against_floats, isotropic, 8192, 512, 1e-4, nullptr)->Apply(kTurns);
BENCHMARK_CAPTURE(against_floats, narrow_cone, 8192, 512, 1e-4, narrow_cone)->Apply(kTurns);
BENCHMARK_CAPTURE(against_floats, few_large_coordinates, 8192, 512, 1e-4, few_large_coordinates)->Apply(kTurns);
BENCHMARK_CAPTURE(against_floats, one_huge_coordinate, 8192, 512, 1e-4, one_huge_coordinate)->Apply(kTurns);
BENCHMARK_CAPTURE(against_floats, scores_within_rounding, 8192, 512, 1e-4, scores_within_rounding)->Apply(kTurns);
BENCHMARK_CAPTURE(against_floats, few_rows, 4104, 512, 1e-4, nullptr)->Apply(kTurns);
BENCHMARK_CAPTURE(against_floats, few_rows_to_one_in_500, 4104, 128, 2e-3, nullptr)->Apply(kTurns);
BENCHMARK_CAPTURE(against_floats, dimension_16, 16384, 16, 1e-4, nullptr)->Apply(kTurns);
BENCHMARK_CAPTURE(against_floats, dimension_40, 16384, 40, 1e-4, nullptr)->Apply(kTurns);
BENCHMARK_CAPTURE(against_floats, to_one_in_300, 8192, 512, 1. / 300, nullptr)->Apply(kTurns);
BENCHMARK_CAPTURE(against_floats, to_one_in_100, 8192, 512, 1e-2, nullptr)->Apply(kTurns);
BENCHMARK_CAPTURE(against_floats, whole_curve, 8192, 128, 1.0, nullptr)->Apply(kTurns);
BENCHMARK_CAPTURE(flat_against_all_coordinates, dimension_512, 24576, 512)->Apply(in_turns);
BENCHMARK_CAPTURE(flat_against_all_coordinates, dimension_128, 32768, 128)->Apply(in_turns);
BENCHMARK_CAPTURE(grown_against_all_coordinates, few_xvectors, "voxceleb1-xvectors", 8192, 1e-4)->Apply(kTurns);
BENCHMARK_CAPTURE(grown_against_all_coordinates, xvectors, "voxceleb1-xvectors", 24576, 1e-4)->Apply(in_turns);
BENCHMARK_CAPTURE(grown_against_all_coordinates, ecapa, "voxceleb1-ecapa", 32768, 1e-4)->Apply(in_turns);
BENCHMARK_CAPTURE(grown_against_all_coordinates, lfw_to_one_in_1000, "lfw", 32768, 1e-3)->Apply(in_turns);

}  // namespace pairrank::bench
