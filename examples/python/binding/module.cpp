#include "binding/binding.hpp"

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares the parameter.
NB_MODULE(_core, module) {
  using namespace pairrank::python;
  bind_rows(module);
  bind_curves(module);
  bind_evaluations(module);
  bind_searches(module);
  bind_audits(module);
  bind_calibration(module);
  bind_learning(module);
  bind_findings(module);
}
