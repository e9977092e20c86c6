// Learned similarities, and the pointwise-ROC loss.

#include <filesystem>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/io/models/similarity_file.hpp>

#include "binding/arrays.hpp"
#include "binding/long_calls.hpp"
#include "binding/records.hpp"
#include "engine/learning.hpp"

namespace pairrank::python {
namespace {

MatcherFit fitted_matcher(const LabelledRows& data, const LabelledRows* cohort, const MatcherFitOptions& options,
                          nb::handle progress) {
  return run_long(options, progress, [&](MatcherFitOptions all) {
    if (cohort != nullptr) all.cohort = std::get<RowsView<float>>(cohort->rows);
    return learn_matcher(data, std::move(all));
  });
}

nb::object calibration_record(const CalibratedThreshold& calibration) {
  return record("CalibratedThreshold", "fpr"_a = calibration.fpr, "threshold"_a = calibration.threshold,
                "fpr_interval"_a = interval_record(calibration.fpr_interval), "supported"_a = calibration.supported);
}

/// The fields of the Python class `MatcherFit`, except its model.
nb::dict fit_fields(const MatcherFit& fit) {
  const auto candidate_record = [](const MatcherCandidate& candidate) {
    return record("MatcherCandidate", "name"_a = candidate.name, "settings"_a = candidate.settings,
                  "tpr"_a = candidate.tpr, "mean_tpr"_a = candidate.mean_tpr, "gain_error"_a = candidate.gain_error,
                  "fpr_ratio"_a = candidate.fpr_ratio, "chosen"_a = candidate.chosen);
  };
  nb::dict fields;
  fields["name"] = fit.name;
  fields["status"] = to_string(fit.status);
  fields["validation"] = point_record(fit.validation);
  fields["start_validation"] = point_record(fit.start_validation);
  fields["candidates"] = list_of(fit.candidates, candidate_record);
  return fields;
}

nb::object vectors_record(const StoredSimilarity& stored, const LabelledRows& data, PairSide side) {
  IndexVectors index = without_gil([&] { return embed_rows(data.rows, stored.model, side); });
  const nb::object vectors = std::visit([](auto& matrix) { return matrix_out(std::move(matrix)); }, index.vectors);
  return record("IndexVectors", vectors, index.comparison == Comparison::euclidean ? "euclidean" : "dot",
                index.two_sided);
}

/// The value and the gradient.
nb::tuple loss_and_gradient(const LabelledRows& batch, const VectorIn<double>& weights, const ProcLoss& loss) {
  const auto compute = [&](const auto& rows) {
    auto result = without_gil([&] { return proc_loss(rows, batch.identities, loss, span_of(weights)); });
    return nb::make_tuple(result.value, matrix_out(std::move(result.gradient)));
  };
  return std::visit(compute, batch.rows);
}

void bind_choices(nb::module_& module) {
  nb::enum_<Backend>(module, "Backend")
      .value("automatic", Backend::automatic)
      .value("cosine", Backend::cosine)
      .value("centring", Backend::centring)
      .value("whitening", Backend::whitening)
      .value("lda", Backend::lda)
      .value("plda", Backend::plda);
  nb::enum_<Holdout>(module, "Holdout").value("identities", Holdout::identities).value("rows", Holdout::rows);
  nb::enum_<ColumnCentring>(module, "ColumnCentring")
      .value("none", ColumnCentring::none)
      .value("mean", ColumnCentring::mean)
      .value("standardise", ColumnCentring::standardise);
  nb::enum_<ScoreNorm>(module, "ScoreNorm").value("z", ScoreNorm::z).value("t", ScoreNorm::t).value("s", ScoreNorm::s);
  nb::enum_<PairSide>(module, "PairSide").value("query", PairSide::query).value("gallery", PairSide::gallery);
  nb::enum_<Comparison>(module, "Comparison")
      .value("cosine", Comparison::cosine)
      .value("dot", Comparison::dot)
      .value("euclidean", Comparison::euclidean);
}

void bind_learning_options(nb::module_& module) {
  nb::class_<RateParity>(module, "RateParity")
      .def(nb::init<>())
      .def_rw("equal_fnr", &RateParity::fnr)
      .def_rw("strength", &RateParity::strength)
      .def_rw("max_ratio", &RateParity::max_ratio);
  using Options = MatcherFitOptions;
  nb::class_<Options>(module, "MatcherFitOptions")
      .def(nb::init<>())
      .def_rw("fpr", &Options::fpr)
      .def_rw("backend", &Options::backend)
      .def_rw("holdout", &Options::holdout)
      .def_rw("validation_share", &Options::validation_share)
      .def_rw("centring", &Options::centring, nb::for_setter("value"_a.none()))
      .def_rw("shrinkage", &Options::shrinkage, nb::for_setter("value"_a.none()))
      .def_rw("norm", &Options::norm, nb::for_setter("value"_a.none()))
      .def_rw("cohort_top", &Options::cohort_top)
      .def_rw("dimensions", &Options::dimensions)
      .def_rw("embeddings", &Options::embeddings)
      .def_rw("parity", &Options::parity)
      .def_rw("seed", &Options::seed)
      .def_rw("threads", &Options::threads);
  nb::class_<ProcLoss>(module, "ProcLoss")
      .def(nb::init<>())
      .def_rw("fpr", &ProcLoss::fpr)
      .def_rw("max_fpr", &ProcLoss::max_fpr)
      .def_rw("smoothing", &ProcLoss::smoothing)
      .def_rw("comparison", &ProcLoss::comparison);
}

}  // namespace

void bind_learning(nb::module_& module) {
  bind_choices(module);
  bind_learning_options(module);
  using Stored = StoredSimilarity;
  nb::class_<Stored>(module, "StoredSimilarity")
      .def_prop_ro("columns", &Stored::columns)
      .def_ro("feature_names", &Stored::feature_names)
      .def_prop_ro("calibration", [](const Stored& stored) { return if_any(stored.calibration, calibration_record); })
      .def("threshold_warnings",
           [](const Stored& stored) {
             return stored.calibration ? threshold_warnings(*stored.calibration) : std::vector<std::string>{};
           })
      .def("matcher", [](const Stored& stored) { return matcher_of(stored.model); })
      .def("index_vectors", vectors_record)
      .def("save", [](const Stored& stored, const std::filesystem::path& path) { save_model(path, stored); });
  nb::class_<MatcherFit>(module, "MatcherFit")
      .def("fields", fit_fields)
      .def("stored", [](const MatcherFit& fit, std::vector<std::string> feature_names) {
        return Stored{fit.model, fit.calibration, std::move(feature_names)};
      });
  module.def("fit_matcher", fitted_matcher, "data"_a, "cohort"_a.none(), "options"_a, "progress"_a.none());
  module.def("load_similarity", &load_similarity);
  module.def("proc_loss", loss_and_gradient);
}

}  // namespace pairrank::python
