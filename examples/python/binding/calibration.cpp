// Likelihood ratios. The Python class `LlrModel` holds plain numbers, from which the library's model is made.

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "app/calibrate.hpp"
#include "binding/curves.hpp"

namespace pairrank::python {

template <>
nb::object to_python(const LlrSystem& value) {
  return record("LlrSystem", value.weight, value.name, value.fitted_range);
}

template <>
nb::object to_python(const LlrModel& value) {
  return result_object("LlrModel", value.systems, value.offset);
}

namespace {

LlrModel llr_model_in(nb::handle given) {
  LlrModel model{.offset = nb::cast<double>(given.attr("offset"))};
  for (const nb::handle system : given.attr("systems")) {
    const auto [low, high] = nb::cast<std::pair<double, double>>(system.attr("fitted_range"));
    model.systems.push_back({.weight = nb::cast<double>(system.attr("weight")),
                             .name = nb::cast<std::string>(system.attr("name")),
                             .fitted_range = {low, high}});
  }
  return model;
}

/// Applies the model `self`, or fits one.
app::CalibrateResult calibrated(const nb::dict& keywords, bool labelled) {
  Keywords given(keywords);
  const Embeddings scores = given.required<app::RowsInMemory>("scores").data;
  app::SystemsInMemory systems{std::get<SharedRows<double>>(scores.vectors), scores.feature_names};
  if (labelled) systems.is_genuine = vector_of<double>(given.present("is_genuine").value);
  app::CalibrateRequest request{.systems = std::move(systems), .curve = {.costs = {{}}}};
  if (const nb::handle model = given.take("self"); !model.is_none()) request.model = llr_model_in(model);
  given.read("failed_score", request.failed_score);
  given.read("fit_prior", request.fit_prior);
  read_points(given, request.curve);
  return given.run(app::calibrate, request);
}

nb::tuple fitted_ratios(const nb::dict& keywords) {
  const app::CalibrateResult result = calibrated(keywords, /*labelled=*/true);
  const app::RatioFit fit = result.fit.value_or(app::RatioFit{});
  return fixed_answer("LlrFit", report_of(result), result.model, fit.status, fit.separable);
}

nb::tuple ratios_of_scores(const nb::dict& keywords) {
  app::CalibrateResult result = calibrated(keywords, /*labelled=*/false);
  return answer(vector_out(std::move(result.llrs)), result.warnings);
}

nb::tuple ratios_report(const nb::dict& keywords) {
  const app::CalibrateResult result = calibrated(keywords, /*labelled=*/true);
  return answer(report_of(result), result.warnings);
}

nb::object probabilities_of(nb::handle llrs, double target_prior) {
  std::vector<double> values = vector_of<double>(llrs);
  for (double& value : values) value = match_probability(value, target_prior);
  return vector_out(std::move(values));
}

}  // namespace

void bind_calibration(nb::module_& module) {
  module.def("fit_llr", fitted_ratios);
  module.def("llrs", ratios_of_scores);
  module.def("llr_report", ratios_report);
  module.def("threshold_for", [](nb::handle model, double llr) { return llr_model_in(model).threshold_for(llr); });
  module.def("save_llr", [](nb::handle model, const std::string& path) { app::save_llr(llr_model_in(model), path); });
  module.def("load_llr", [](const std::string& path) { return to_python(app::open_llr(path)); });
  module.def("match_probability", probabilities_of);
  module.def("bayes_threshold", [](double prior, double miss, double false_accept) {
    return bayes_threshold({prior, miss, false_accept});
  });
}

}  // namespace pairrank::python
