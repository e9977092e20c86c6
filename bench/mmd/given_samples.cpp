// Our half of mmd_against_sklearn.py, which writes two samples to a folder.

#include <cmath>
#include <cstdlib>
#include <filesystem>

#include <pairrank/io/npy.hpp>
#include <pairrank/ustat/mmd.hpp>

#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

template <Real Scalar>
void given_samples(benchmark::State& state, const std::filesystem::path& folder) {
  const RowMatrix<Scalar> xs = read_npy<Scalar>(folder / "xs.npy");
  const RowMatrix<Scalar> zs = read_npy<Scalar>(folder / "zs.npy");
  const GaussianKernel kernel(std::sqrt(double(xs.cols())));
  for ([[maybe_unused]] auto turn : state) state.counters["mmd"] = squared_mmd(xs, zs, kernel, {.threads = 1}).value;
}

[[maybe_unused]] const bool given_samples_registered = [] {
  const char* folder = std::getenv("PAIRRANK_GIVEN_SAMPLES");
  if (folder == nullptr) return false;
  benchmark::RegisterBenchmark("float64", given_samples<double>, folder)->Iterations(3)->Unit(benchmark::kSecond);
  benchmark::RegisterBenchmark("float32", given_samples<float>, folder)->Iterations(3)->Unit(benchmark::kSecond);
  return true;
}();

}  // namespace
}  // namespace pairrank::bench
