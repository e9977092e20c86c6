#pragma once
// Lets other Python threads run during a call, and lets Ctrl-C end it.

#include <chrono>

#include <pairrank/core/progress.hpp>

#include "binding/binding.hpp"

namespace pairrank::python {

auto without_gil(const auto& work) {
  const nb::gil_scoped_release released;
  return work();
}

/// Runs Python's signal handlers, and calls `show(stage, done, total)` unless it is None. An exception from either ends
/// the call. `show` must outlive the call.
inline ProgressCallback progress_to(nb::handle show) {
  using Clock = std::chrono::steady_clock;
  // Taking the GIL from a busy thread costs 5 ms, so it is taken seldom.
  constexpr std::chrono::milliseconds kBetweenLooks(100);
  const Clock::time_point first_look = show.is_none() ? Clock::now() + kBetweenLooks : Clock::now();
  return [show, kBetweenLooks, next_look = first_look](const Progress& progress) mutable {
    if (Clock::now() < next_look) return Flow::proceed;
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!show.is_none()) show(progress.stage, progress.done, progress.total);
    next_look = Clock::now() + kBetweenLooks;
    return Flow::proceed;
  };
}

/// Returns `work(options)`, which runs without the GIL and reports its progress to `show`.
template <class Options>
auto run_long(Options options, nb::handle show, const auto& work) {
  options.progress = progress_to(show);
  return without_gil([&] { return work(options); });
}

}  // namespace pairrank::python
