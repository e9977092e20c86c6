// The module, and its words for reports and errors.

#include <exception>
#include <stdexcept>

#include "binding/records.hpp"

namespace pairrank::python {
namespace {

/// The JSON, the text and the warnings.
nb::tuple without_plots(const Rendering& rendering) {
  app::Document document = rendering.render({.names = keyword_for});
  if (document.inputs.empty()) document.json.erase("inputs");
  return nb::make_tuple(to_json(document, keyword_for), to_python(to_text(document, keyword_for)),
                        to_python(worded_warnings(document, keyword_for)));
}

nb::object page_of(const Rendering& rendering) {
  return to_python(to_html(rendering.render({.names = keyword_for, .plots = true}), keyword_for));
}

void raise_refusal(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    PyErr_SetString(PyExc_ValueError, app::valid_utf8("pairrank: " + app::in_words(error, keyword_for)).c_str());
  }
}

}  // namespace

std::optional<std::string> keyword_for(const std::string& option) {
  return nb::cast<std::optional<std::string>>(call_python("pairrank._messages", "keyword_for", nb::make_tuple(option)));
}

}  // namespace pairrank::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares the parameter.
NB_MODULE(_core, module) {
  using namespace pairrank::python;
  nb::set_leak_warnings(false);  // a daemon thread still holds its objects at exit
  nb::register_exception_translator(raise_refusal);
  nb::class_<Rendering>(module, "Rendering").def("without_plots", without_plots).def("page", page_of);
  bind_curves(module);
  bind_evaluations(module);
  bind_searches(module);
  bind_audits(module);
  bind_calibration(module);
  bind_learning(module);
}
