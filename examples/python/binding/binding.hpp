#pragma once
// What every part of the module uses. The module is private: the Python package checks and converts its arguments.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace pairrank::python {

namespace nb = nanobind;
using namespace nb::literals;

void bind_rows(nb::module_& module);
void bind_curves(nb::module_& module);
void bind_evaluations(nb::module_& module);
void bind_searches(nb::module_& module);
void bind_audits(nb::module_& module);
void bind_calibration(nb::module_& module);
void bind_learning(nb::module_& module);
void bind_findings(nb::module_& module);

}  // namespace pairrank::python
