// Learned similarities, and the pointwise-ROC loss.

#include <memory>
#include <string>
#include <utility>
#include <variant>

#include "app/embed.hpp"
#include "app/learn.hpp"
#include "binding/keywords.hpp"
#include "binding/records.hpp"

namespace pairrank::python {

template <>
nb::object to_python(const CalibratedThreshold& value) {
  return record("CalibratedThreshold", value.fpr, value.threshold, value.fpr_interval, value.supported);
}

template <>
nb::object to_python(const MatcherCandidate& value) {
  return record("MatcherCandidate", value.name, value.settings, value.tpr, value.mean_tpr, value.gain_error,
                value.fpr_ratio, value.chosen);
}

namespace {

nb::object model_object(const app::LoadedModel& model) { return result_object("StoredSimilarity", model, model.name); }

nb::tuple fitted_matcher(const nb::dict& keywords) {
  Keywords given(keywords);
  // scikit-learn's searches set an option for every backend that they try.
  app::LearnRequest request{.rows = given.labelled_rows("rows"), .reading = given.reading(), .refuses_unused = false};
  request.method = app::method_of_backend(given.required<std::string>("backend"));
  given.read("fpr", request.fpr);
  given.read("holdout", request.holdout);
  given.read("validation_share", request.validation_share);
  given.read("centring", request.centring);
  given.read("shrinkage", request.shrinkage);
  given.read("norm", request.norm);
  given.read("cohort", request.cohort);
  given.read("cohort_top", request.cohort_top);
  given.read("dimensions", request.dimensions);
  given.read("embeddings", request.embeddings);
  given.read("equal_fnr", request.equal_fnr);
  given.read("strength", request.strength);
  given.read("max_ratio", request.max_ratio);
  given.read("insist", request.insist);
  given.read("seed", request.seed);
  const app::LearnResult result = given.run(app::learn, request);
  const MatcherFit& fit = result.fit;
  const nb::object model = model_object({fit.name, std::make_shared<const StoredSimilarity>(result.stored())});
  return fixed_answer("MatcherFit", report_of(result), model, fit.name, std::string(to_string(fit.status)),
                      fit.validation, fit.start_validation, fit.candidates, result.warnings);
}

nb::tuple opened_model(const nb::dict& keywords) {
  Keywords given(keywords);
  const app::OpenedModel result = given.run(app::open_model, app::ModelFile{given.required<std::string>("path")});
  return answer(model_object(result.model), result.warnings);
}

nb::tuple vectors_of_rows(const nb::dict& keywords) {
  Keywords given(keywords);
  app::EmbedRequest request{.rows = given.required<app::RowsInMemory>("rows"),
                            .reading = given.reading(),
                            .model = std::get<app::LoadedModel>(given.required<app::MatcherSource>("self"))};
  given.read("side", request.side);
  app::EmbedResult result = given.run(app::embed, request);
  IndexVectors& index = result.index;
  const std::string comparison = index.comparison == Comparison::euclidean ? "euclidean" : "dot";
  return answer(record("IndexVectors", rows_out(std::move(index.vectors)), comparison, index.two_sided, result.drift),
                result.warnings);
}

nb::tuple loss_of_batch(const nb::dict& keywords) {
  Keywords given(keywords);
  app::LossRequest request{given.labelled_rows("embeddings"), given.reading()};
  given.read("weights", request.weights);
  given.read("weights_of", request.weights_of);
  given.read("fpr", request.fpr);
  given.read("max_fpr", request.max_fpr);
  given.read("smoothing", request.smoothing);
  given.read("comparison", request.comparison);
  if (const nb::handle memory = given.take("memory"); !memory.is_none())
    request.memory = nb::cast<app::LossMemory>(memory);
  app::Loss loss = given.run(app::proc_loss, request);
  return answer(nb::make_tuple(loss.value, rows_out(std::move(loss.gradient))), loss.warnings);
}

}  // namespace

void bind_learning(nb::module_& module) {
  using Model = app::LoadedModel;
  nb::class_<Model>(module, "Model")
      .def_prop_ro("columns", [](const Model& model) { return model.stored->columns(); })
      .def_prop_ro("feature_names", [](const Model& model) { return to_python(model.stored->feature_names); })
      .def_prop_ro("calibration", [](const Model& model) { return to_python(model.stored->calibration); })
      .def("save", app::save_loaded_model);
  module.def("fit_matcher", fitted_matcher);
  module.def("load_similarity", opened_model);
  module.def("index_vectors", vectors_of_rows);
  // A copy or a pickle starts with an empty memory of the same size.
  nb::class_<app::LossMemory>(module, "LossMemory")
      .def(nb::init<Index>())
      .def("__getstate__", [](const app::LossMemory& memory) { return memory.rows; })
      .def("__setstate__", [](app::LossMemory* place, Index rows) { new (place) app::LossMemory(rows); });
  module.def("proc_loss", loss_of_batch);
}

}  // namespace pairrank::python
