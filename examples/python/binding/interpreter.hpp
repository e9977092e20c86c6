#pragma once
// Calls into Python, and work that runs without it.

#include <chrono>
#include <thread>

#include "app/context.hpp"
#include "binding/binding.hpp"

namespace pairrank::python {

/// Runs a function of Python's C interface. Before 3.14, an interpreter that is shutting down ends a daemon thread by
/// unwinding it, which would abort the process at the first destructor. Such a thread waits for the exit instead.
auto surviving_exit(const auto& enter) {
  try {
    return enter();
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

nb::object call_python(nb::handle function, const nb::tuple& arguments);

/// Calls `name` of the module `place`.
nb::object call_python(const char* place, const char* name, const nb::tuple& arguments);

/// Lets other Python threads run for as long as it lives.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    surviving_exit([&] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_;
};

/// Runs Python's signal handlers, and calls `show(stage, done, total)` unless it is None. An exception from either ends
/// the job. `show` must outlive the job.
ProgressCallback progress_to(nb::handle show);

}  // namespace pairrank::python
