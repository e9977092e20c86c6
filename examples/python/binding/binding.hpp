#pragma once
// What every part of the module uses. The module is private: the Python package converts its arguments.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace pairrank::python {

namespace nb = nanobind;

void bind_curves(nb::module_& module);
void bind_evaluations(nb::module_& module);
void bind_searches(nb::module_& module);
void bind_audits(nb::module_& module);
void bind_calibration(nb::module_& module);
void bind_learning(nb::module_& module);

}  // namespace pairrank::python
