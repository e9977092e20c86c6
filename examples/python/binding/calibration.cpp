// Likelihood ratios. The Python class `LlrModel` holds plain numbers, and makes the library's model when it needs one.

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/models/llr_file.hpp>
#include <pairrank/roc/costs.hpp>

#include "binding/arrays.hpp"
#include "binding/long_calls.hpp"
#include "binding/records.hpp"
#include "engine/learning.hpp"

namespace pairrank::python {
namespace {

void make_llr_model(LlrModel* place, const nb::list& systems, double offset) {
  LlrModel model{.offset = offset};
  for (const nb::handle system : systems) {
    const auto [low, high] = nb::cast<std::pair<double, double>>(system.attr("fitted_range"));
    model.systems.push_back({.weight = nb::cast<double>(system.attr("weight")),
                             .name = nb::cast<std::string>(system.attr("name")),
                             .fitted_range = {low, high}});
  }
  new (place) LlrModel(std::move(model));
}

nb::object system_records(const LlrModel& model) {
  return list_of(model.systems, [](const LlrSystem& system) {
    return record("LlrSystem", "weight"_a = system.weight, "name"_a = system.name,
                  "fitted_range"_a = interval_record(system.fitted_range));
  });
}

nb::object ratios_of(const LlrModel& model, const MatrixIn<double>& scores) {
  return vector_out(without_gil([&] { return model.llrs(view_of(scores)); }));
}

nb::object probabilities_of(const VectorIn<double>& llrs, double target_prior) {
  std::vector<double> values = vector_of(llrs);
  for (double& value : values) value = match_probability(value, target_prior);
  return vector_out(std::move(values));
}

LlrFit fitted_llr(const MatrixIn<double>& scores, const VectorIn<int>& is_genuine, const LlrOptions& options) {
  return without_gil([&] { return learn_llr(view_of(scores), span_of(is_genuine), options); });
}

}  // namespace

void bind_calibration(nb::module_& module) {
  nb::class_<LlrOptions>(module, "LlrOptions").def(nb::init<>()).def_rw("fit_prior", &LlrOptions::fit_prior);
  nb::class_<LlrModel>(module, "LlrModel")
      .def("__init__", make_llr_model)
      .def_prop_ro("systems", system_records)
      .def_ro("offset", &LlrModel::offset)
      .def("llrs", ratios_of)
      .def("threshold_for", &LlrModel::threshold_for)
      .def("save", [](const LlrModel& model, const std::filesystem::path& path) { save_model(path, model); });
  nb::class_<LlrFit>(module, "LlrFit")
      .def_ro("model", &LlrFit::model)
      .def_prop_ro("status", [](const LlrFit& fit) { return to_string(fit.status); })
      .def_ro("separable", &LlrFit::separable);
  module.def("fit_llr", fitted_llr);
  module.def("load_llr", &load_llr);
  module.def("match_probability", probabilities_of);
  module.def("bayes_threshold", &bayes_threshold);
}

}  // namespace pairrank::python
