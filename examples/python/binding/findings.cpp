// The program's findings. The package puts them together in the order that the program's commands do.

#include <optional>
#include <string>
#include <vector>

#include <pairrank/io/findings/audit.hpp>
#include <pairrank/io/findings/costs.hpp>
#include <pairrank/io/findings/curve.hpp>
#include <pairrank/io/findings/curve_plots.hpp>
#include <pairrank/io/findings/evaluation.hpp>
#include <pairrank/io/findings/groups.hpp>
#include <pairrank/io/findings/identification.hpp>
#include <pairrank/io/findings/intervals.hpp>
#include <pairrank/io/findings/judgement.hpp>
#include <pairrank/io/findings/llr.hpp>
#include <pairrank/io/findings/matcher_fit.hpp>
#include <pairrank/io/findings/search_groups.hpp>
#include <pairrank/io/findings/search_intervals.hpp>
#include <pairrank/io/findings/suspects.hpp>
#include <pairrank/io/findings/trials.hpp>

#include "binding/arrays.hpp"
#include "binding/audits.hpp"

namespace pairrank::python {
namespace {

using Names = std::vector<std::string>;
using Costs = std::vector<DetectionCostOptions>;

/// `facts` is the text of a JSON object, to which the figures are added.
void start_findings(Findings* place, const std::string& title, const std::string& facts, const Names& opening) {
  new (place) Findings{.title = title, .opening = opening, .json = nlohmann::json::parse(facts)};
}

void plot_curve(Findings& findings, const RocCurve& curve, bool has_scores) {
  add_curve_plots(findings, curve, has_scores ? distribution_plot(curve) : Plot{});
}

/// Listed trials have no `suspects`.
void list_worst(Findings& findings, const Evaluation& evaluation, const Suspects* suspects, const Names& own,
                const Names& gallery) {
  const auto of_gallery = gallery.empty() ? std::nullopt : std::optional(RowNames{gallery});
  add_worst_pairs(findings, evaluation, {own}, of_gallery);
  if (suspects != nullptr) add_suspects(findings, *suspects, {own}, of_gallery);
}

void show_audit(Findings& findings, const AuditedScores& audited, bool plots) {
  add_audit(findings, audited.audit, audited.options);
  if (plots) add_gap_plots(findings, audited.scores, audited.names);
}

/// Unlike the program, the package has not written the model to a file.
void show_fit(Findings& findings, const MatcherFit& fit) {
  const std::string title = findings.title;
  add_matcher_fit(findings, "", fit);
  findings.json.erase("model");
  findings.title = title;
}

void bind_what_is_asked(nb::module_& module) {
  nb::class_<ReportedPoints>(module, "ReportedPoints")
      .def(nb::init<>())
      .def_rw("rates", &ReportedPoints::rates)
      .def_rw("thresholds", &ReportedPoints::thresholds)
      .def_rw("confidence", &ReportedPoints::confidence);
  nb::class_<ReportedSearches>(module, "ReportedSearches")
      .def(nb::init<>())
      .def_rw("ranks", &ReportedSearches::ranks)
      .def_rw("points", &ReportedSearches::points)
      .def_rw("candidates", &ReportedSearches::candidates)
      .def_rw("plots", &ReportedSearches::plots);
  nb::class_<ComparedRows>(module, "ComparedRows")
      .def(nb::init<>())
      .def_rw("rows", &ComparedRows::rows)
      .def_rw("unused_rows", &ComparedRows::unused_rows)
      .def_rw("dimension", &ComparedRows::dimension)
      .def_rw("identities", &ComparedRows::identities)
      .def_rw("gallery_rows", &ComparedRows::gallery_rows);
}

void bind_verification(nb::class_<Findings>& type) {
  type.def("add_curve", &add_curve, "curve"_a, "points"_a, "compared"_a.none())
      .def("add_curve_plots", plot_curve)
      .def("add_nothing_left_out", [](Findings& findings) { add_left_out(findings, {}); })
      .def("add_costs",
           [](Findings& findings, const RocCurve& curve, const Costs& costs) { add_costs(findings, curve, costs); })
      .def("add_intervals", [](Findings& findings, const Evaluation& evaluation,
                               const Costs& costs) { add_intervals(findings, evaluation, costs); })
      .def("add_guards", [](Findings& findings, const Evaluation& evaluation) { add_guards(findings, evaluation); })
      .def("add_groups", [](Findings& findings, const Evaluation& evaluation) { add_groups(findings, evaluation); })
      .def("add_comparison", &add_comparison)
      .def("add_worst", list_worst, "evaluation"_a, "suspects"_a.none(), "own"_a, "gallery"_a)
      .def("warn_of_reversed_scores", &warn_of_reversed_scores)
      .def("add_judgement", &add_judgement);
}

void bind_identification(nb::class_<Findings>& type) {
  using Asked = ReportedSearches;
  type.def("add_identification", &add_identification)
      .def("add_search_intervals",
           [](Findings& findings, const Identification& found, const VectorIn<int>& identities, const Asked& asked) {
             add_intervals(findings, found, span_of(identities), asked);
           })
      .def("add_search_groups", [](Findings& findings, const Identification& found, const Names& groups,
                                   const Asked& asked) { add_groups(findings, found, groups, asked); });
}

}  // namespace

void bind_findings(nb::module_& module) {
  bind_what_is_asked(module);
  nb::class_<Findings> type(module, "Findings");
  type.def("__init__", start_findings)
      .def_ro("warnings", &Findings::warnings)
      .def("add_warnings", &add_warnings)
      .def("add_audit", show_audit)
      .def("add_matcher_fit", show_fit)
      .def("add_llr_model", [](Findings& findings, const LlrModel& model, const MatrixIn<double>& scores,
                               const Names& names) { add_llr_model(findings, model, view_of(scores), names); })
      .def("add_llr_fit", &add_llr_fit)
      .def("warn_of_misleading_ratios", &warn_of_misleading_ratios)
      .def("to_json", [](const Findings& findings) { return to_json(findings); })
      .def("to_text", [](const Findings& findings) { return to_text(findings); })
      .def("to_html", [](const Findings& findings) { return valid_utf8(to_html(to_report(findings))); });
  bind_verification(type);
  bind_identification(type);
}

}  // namespace pairrank::python
