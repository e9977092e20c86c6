// How differently scores treat the groups.

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "app/audit.hpp"
#include "binding/keywords.hpp"
#include "binding/records.hpp"

namespace pairrank::python {

template <>
nb::object to_python(const AuditFigure& value) {
  return record("AuditFigure", value.value, value.interval, value.standard_error);
}

template <>
nb::object to_python(const GroupAudit& value) {
  return record("GroupAudit", value.name, value.negatives, value.positives, value.auc);
}

template <>
nb::object to_python(const SideAudit& value) {
  return record("SideAudit", value.gaps, value.sup);
}

template <>
nb::object to_python(const PairAudit& value) {
  nb::dict parities;
  for (std::size_t k = 0; k < kAucParities.size(); ++k)
    parities[std::string(to_string(kAucParities[k])).c_str()] = to_python(value.parities[k]);
  const std::vector<AuditFigure> elementary(value.elementary.begin(), value.elementary.end());
  return record("PairAudit", std::pair(value.groups.first, value.groups.second), elementary, parities, value.gamma,
                value.negatives, value.positives);
}

template <>
nb::object to_python(const app::PassRates& value) {
  return record("PassRates", value.fpr, value.tpr, value.selected);
}

template <>
nb::object to_python(const app::ThresholdAudit& value) {
  return record("ThresholdAudit", value.threshold, value.groups);
}

namespace {

nb::tuple audit_of_scores(const nb::dict& keywords) {
  Keywords given(keywords);
  app::GroupedScoresInMemory scores{given.required<Numbers>("scores")};
  given.read("labels", scores.labels);
  given.read("positive", scores.positive);
  given.read("groups", scores.groups);
  given.read("weights", scores.weights);
  given.read("spelling", scores.spelling);
  app::AuditRequest request{.scores = std::move(scores), .gaps = {.usual_levels = false}};
  given.read("thresholds", request.thresholds);
  given.read("direction", request.direction);
  given.read("fpr_levels", request.gaps.fpr_levels);
  given.read("tpr_levels", request.gaps.tpr_levels);
  given.read("gamma", request.gaps.gamma);
  given.read("range", request.range);
  given.read("resamples", request.resamples);
  given.read("confidence", request.confidence);
  given.read("seed", request.seed);
  const app::AuditResult result = given.run(app::audit, request, /*wants_plots=*/true);
  return fixed_answer("FairnessAudit", report_of(result), result.audit.auc, result.audit.groups, result.audit.pairs,
                      result.at_thresholds);
}

}  // namespace

void bind_audits(nb::module_& module) { module.def("audit_scores", audit_of_scores); }

}  // namespace pairrank::python
