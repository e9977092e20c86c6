// Each `ratio` is our time over the peer's. Our side includes the standard error; the peers compute the mean alone.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <random>
#include <unordered_set>

#include <benchmark/benchmark.h>

#include <pairrank/core/random.hpp>
#include <pairrank/ustat/complete.hpp>
#include <pairrank/ustat/incomplete.hpp>

#include "support/memory.hpp"
#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

constexpr Index kSampleRows = 20'000;
constexpr std::int64_t kDraws = 20'000'000;
constexpr std::int64_t kDistinctDraws = 2'000'000;

// Eigen's packets are the widest registers that the flags allow.
using Packet = Eigen::internal::packet_traits<double>::type;
constexpr Index kPacket = Eigen::internal::packet_traits<double>::size;

struct Product {
  double operator()(double x, double z) const { return x * z; }
  static Packet add(Packet sum, Packet x, Packet z) { return Eigen::internal::pmadd(x, z, sum); }
};

struct Distance {
  double operator()(double x, double z) const { return std::abs(x - z); }
  static Packet add(Packet sum, Packet x, Packet z) {
    return Eigen::internal::padd(sum, Eigen::internal::pabs(Eigen::internal::psub(x, z)));
  }
};

Eigen::VectorXd normal_sample(std::uint64_t seed) {
  RandomStream random(seed);
  return Eigen::VectorXd::NullaryExpr(kSampleRows, [&] { return 1 + random.normal(); });
}

const Eigen::VectorXd kXs = normal_sample(1);
const Eigen::VectorXd kZs = normal_sample(2);

template <class Kernel>
double plain_loop() {
  double sum = 0;
  for (const double x : kXs)
    for (const double z : kZs) sum += Kernel{}(x, z);
  return sum / double(kSampleRows * kSampleRows);
}

double plain_loop_within() {
  double sum = 0;
  for (Index i = 0; i < kSampleRows; ++i)
    for (Index j = i + 1; j < kSampleRows; ++j) sum += Distance{}(kXs[i], kXs[j]);
  return 2 * sum / double(kSampleRows * (kSampleRows - 1));
}

/// As fast as we can write it: eight sums in registers, and strips of z that stay in the first cache.
template <class Kernel>
double hand_vectorised() {
  namespace simd = Eigen::internal;
  constexpr Index kSums = 8;
  constexpr Index kStrip = 2000;
  static_assert(kSampleRows % kStrip == 0 && kSampleRows % kSums == 0 && kStrip % kPacket == 0);
  struct Lane {
    Packet sum;
    Packet x;
  };
  std::array<Lane, kSums> lanes{};
  for (Index strip = 0; strip < kSampleRows; strip += kStrip) {
    for (Index i = 0; i < kSampleRows; i += kSums) {
      for (Index k = 0; k < kSums; ++k) lanes[k].x = simd::pset1<Packet>(kXs[i + k]);
      for (Index j = strip; j < strip + kStrip; j += kPacket) {
        const auto z = simd::pload<Packet>(&kZs[j]);
        for (Lane& lane : lanes) lane.sum = Kernel::add(lane.sum, lane.x, z);
      }
    }
  }
  double sum = 0;
  for (const Lane& lane : lanes) {
    std::array<double, kPacket> parts{};
    simd::pstoreu(parts.data(), lane.sum);
    for (const double part : parts) sum += part;
  }
  return sum / double(kSampleRows * kSampleRows);
}

template <class Kernel>
double standard_library_draws() {
  std::mt19937_64 engine(1);
  std::uniform_int_distribution<Index> row(0, kSampleRows - 1);
  double sum = 0;
  for (std::int64_t draw = 0; draw < kDraws; ++draw) {
    const double x = kXs[row(engine)];
    sum += Kernel{}(x, kZs[row(engine)]);
  }
  return sum / double(kDraws);
}

double standard_library_distinct_draws() {
  std::mt19937_64 engine(1);
  std::uniform_int_distribution<Index> any_pair(0, kSampleRows * kSampleRows - 1);
  std::unordered_set<Index> seen(kDistinctDraws);
  double sum = 0;
  while (std::ssize(seen) < kDistinctDraws)
    if (const Index pair = any_pair(engine); seen.insert(pair).second)
      sum += kXs[pair / kSampleRows] * kZs[pair % kSampleRows];
  return sum / double(kDistinctDraws);
}

template <class Kernel, int Threads = 1, bool ExactError = false>
double complete() {
  return u_statistic(kXs, kZs, Kernel{}, {.exact_error = ExactError, .threads = Threads}).value;
}

double complete_within() { return u_statistic(kXs, Distance{}, {.threads = 1}).value; }

template <class Kernel, Replacement Drawn = Replacement::with, std::int64_t Draws = kDraws>
double incomplete() {
  return incomplete_u_statistic(kXs, kZs, Kernel{}, {.tuples = Draws, .replacement = Drawn, .threads = 1}).value;
}

void memory_of_draws(benchmark::State& state, Replacement replacement) {
  const IncompleteOptions options{.tuples = state.range(), .replacement = replacement, .threads = 1};
  for ([[maybe_unused]] auto turn : state)
    state.counters["megabytes"] =
        megabytes_of([&] { benchmark::DoNotOptimize(incomplete_u_statistic(kXs, kZs, Product{}, options).value); });
}

void compare(benchmark::State& state, double (*ours)(), double (*peer)(), double tolerance) {
  double our_mean = 0;
  double peer_mean = 0;
  report_ratio(state, [&] { our_mean = ours(); }, [&] { peer_mean = peer(); });
  if (std::abs(our_mean - peer_mean) > tolerance) state.SkipWithError("the two means differ");
}

// clang-format off
// Memory comes first, before the allocator has spare pages to hide it in.
BENCHMARK_CAPTURE(memory_of_draws, with_replacement, Replacement::with)->Arg(1'000'000'000)->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(memory_of_draws, without_replacement, Replacement::without)->Arg(100'000'000)->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(compare, product_to_plain, complete<Product>, plain_loop<Product>, 1e-9)->Apply(in_turns<3>);
BENCHMARK_CAPTURE(compare, distance_to_plain, complete<Distance>, plain_loop<Distance>, 1e-9)->Apply(in_turns<3>);
BENCHMARK_CAPTURE(compare, one_sample_to_plain, complete_within, plain_loop_within, 1e-9)->Apply(in_turns<3>);
BENCHMARK_CAPTURE(compare, product_to_hand, complete<Product>, hand_vectorised<Product>, 1e-9)->Apply(in_turns<15>);
BENCHMARK_CAPTURE(compare, distance_to_hand, complete<Distance>, hand_vectorised<Distance>, 1e-9)->Apply(in_turns<15>);
BENCHMARK_CAPTURE(compare, product_exact_error_to_hand, (complete<Product, 1, true>), hand_vectorised<Product>, 1e-9)->Apply(in_turns<5>);
BENCHMARK_CAPTURE(compare, product_two_threads_to_one, (complete<Product, 2>), complete<Product>, 0)->Apply(in_turns<15>);
BENCHMARK_CAPTURE(compare, distance_two_threads_to_one, (complete<Distance, 2>), complete<Distance>, 0)->Apply(in_turns<15>);
BENCHMARK_CAPTURE(compare, product_draws_to_std, incomplete<Product>, standard_library_draws<Product>, 5e-3)->Apply(in_turns<7>);
BENCHMARK_CAPTURE(compare, distance_draws_to_std, incomplete<Distance>, standard_library_draws<Distance>, 5e-3)->Apply(in_turns<7>);
BENCHMARK_CAPTURE(compare, product_distinct_draws_to_std, (incomplete<Product, Replacement::without>), standard_library_draws<Product>, 5e-3)->Apply(in_turns<2>);
BENCHMARK_CAPTURE(compare, product_distinct_draws_to_hash_set, (incomplete<Product, Replacement::without, kDistinctDraws>), standard_library_distinct_draws, 2e-2)->Apply(in_turns<2>);
// clang-format on

}  // namespace
}  // namespace pairrank::bench
