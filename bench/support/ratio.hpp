#pragma once

#include <algorithm>
#include <chrono>
#include <limits>

#include <benchmark/benchmark.h>

namespace pairrank::bench {

double seconds_of(auto&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  benchmark::ClobberMemory();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Times `ours` and `peer` in turn, so that both meet the same machine, and reports the best time of each and their
/// ratio. `peer_scale` converts the peer's time when it does another amount of work. Register with `in_turns`.
void report_ratio(benchmark::State& state, auto&& ours, auto&& peer, double peer_scale = 1) {
  double our_best = std::numeric_limits<double>::infinity();
  double peer_best = our_best;
  for ([[maybe_unused]] auto turn : state) {
    peer_best = std::min(peer_best, seconds_of(peer));
    const double seconds = seconds_of(ours);
    our_best = std::min(our_best, seconds);
    state.SetIterationTime(seconds);
  }
  state.counters["ours_s"] = our_best;
  state.counters["peer_s"] = peer_best;
  state.counters["ratio"] = our_best / (peer_best * peer_scale);
}

template <int Turns = 5>
void in_turns(benchmark::internal::Benchmark* run) {
  run->Iterations(Turns)->UseManualTime()->Unit(benchmark::kMillisecond);
}

}  // namespace pairrank::bench
