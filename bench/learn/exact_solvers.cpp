// The bilinear closed form is linear in the rows, and MMC on a sample costs a small part of MMC on all pairs.

#include <vector>

#include <pairrank/metric/fit_mmc.hpp>
#include <pairrank/proc/fit_bilinear.hpp>

#include "dealt_rows.hpp"
#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

void bilinear_per_row_with_ten_times_the_rows(benchmark::State& state) {
  const auto fitting = [](Index count) {
    return [rows = RowMatrix<double>(dealt_rows(count, 64, 100).cast<double>()), identities = dealt(count, 100)] {
      benchmark::DoNotOptimize(fit_bilinear(rows, identities, {.level = 0.5, .threads = 1}).genuine_risk);
    };
  };
  report_ratio(state, fitting(200'000), fitting(20'000), 10);
}
BENCHMARK(bilinear_per_row_with_ten_times_the_rows)->Apply(in_turns<>);

void mmc_sampled_over_all_pairs(benchmark::State& state) {
  const RowMatrix<float> rows = dealt_rows(5000, 64, 10);
  const std::vector<int> identities = dealt(5000, 10);
  const auto fitting = [&](MmcImpostors impostors) {
    return [&, impostors] {
      benchmark::DoNotOptimize(fit_mmc(rows, identities, {.impostors = impostors, .steps = 5, .threads = 1}).step);
    };
  };
  report_ratio(state, fitting(MmcImpostors::pairs), fitting(MmcImpostors::all));
}
BENCHMARK(mmc_sampled_over_all_pairs)->Apply(in_turns<2>);

}  // namespace
}  // namespace pairrank::bench
