#include <memory>

#include "binding/interpreter.hpp"

namespace pairrank::python {
namespace {

nb::object owned_result(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

void look_at_python(nb::handle show, const Progress& progress) {
  const PyGILState_STATE before = surviving_exit(PyGILState_Ensure);
  const std::shared_ptr<void> release(nullptr, [before](void*) { PyGILState_Release(before); });
  if (surviving_exit(PyErr_CheckSignals) != 0) throw nb::python_error();
  if (!show.is_none()) call_python(show, nb::make_tuple(std::string(progress.stage), progress.done, progress.total));
}

}  // namespace

nb::object call_python(nb::handle function, const nb::tuple& arguments) {
  return owned_result(surviving_exit([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); }));
}

nb::object call_python(const char* place, const char* name, const nb::tuple& arguments) {
  const nb::object module = owned_result(surviving_exit([&] { return PyImport_ImportModule(place); }));
  return call_python(nb::getattr(module, name), arguments);
}

ProgressCallback progress_to(nb::handle show) {
  using Clock = std::chrono::steady_clock;
  // Taking the GIL from a busy thread costs 5 ms, so it is taken seldom.
  constexpr std::chrono::milliseconds kBetweenLooks(100);
  const Clock::time_point first_look = show.is_none() ? Clock::now() + kBetweenLooks : Clock::now();
  return [show, kBetweenLooks, next_look = first_look](const Progress& progress) mutable {
    if (Clock::now() < next_look) return Flow::proceed;
    look_at_python(show, progress);
    next_look = Clock::now() + kBetweenLooks;
    return Flow::proceed;
  };
}

}  // namespace pairrank::python
