// How differently scores treat the groups.

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "binding/arrays.hpp"
#include "binding/audits.hpp"
#include "binding/long_calls.hpp"
#include "binding/records.hpp"
#include "engine/measuring.hpp"

namespace pairrank::python {
namespace {

AuditedScores audit_of(const VectorIn<double>& scores, const std::vector<std::string>& labels,
                       const std::string& positive, const std::vector<std::string>& groups, const AuditOptions& options,
                       nb::handle progress) {
  return run_long(options, progress, [&](const AuditOptions& all) {
    const GroupedLabels grouped(labels, positive, groups);
    FairnessAudit found = audit(span_of(scores), grouped, all);
    return AuditedScores{std::move(found), options, grouped_scores(span_of(scores), grouped, options.weights),
                         grouped.names()};
  });
}

nb::object figure_record(const AuditFigure& figure) {
  return record("AuditFigure", "value"_a = figure.value, "interval"_a = interval_record(figure.interval),
                "standard_error"_a = figure.standard_error);
}

nb::object pair_audit_record(const PairAudit& pair) {
  const auto side_record = [](const SideAudit& side) {
    return record("SideAudit", "gaps"_a = list_of(side.gaps, figure_record), "sup"_a = figure_record(side.sup));
  };
  nb::dict parities;
  for (std::size_t k = 0; k < kAucParities.size(); ++k)
    parities[nb::cast(to_string(kAucParities[k]))] = figure_record(pair.parities[k]);
  return record("PairAudit", "groups"_a = std::pair(pair.groups.first, pair.groups.second),
                "elementary"_a = list_of(pair.elementary, figure_record), "parities"_a = parities,
                "gamma"_a = figure_record(pair.gamma), "negatives"_a = side_record(pair.negatives),
                "positives"_a = side_record(pair.positives));
}

/// The fields of the Python class `FairnessAudit`.
nb::dict audit_fields(const AuditedScores& audited) {
  const auto group_record = [](const GroupAudit& group) {
    return record("GroupAudit", "name"_a = group.name, "negatives"_a = group.negatives, "positives"_a = group.positives,
                  "auc"_a = figure_record(group.auc));
  };
  nb::dict fields;
  fields["auc"] = figure_record(audited.audit.auc);
  fields["groups"] = list_of(audited.audit.groups, group_record);
  fields["pairs"] = list_of(audited.audit.pairs, pair_audit_record);
  return fields;
}

void bind_audit_options(nb::module_& module) {
  using Options = AuditOptions;
  using Weights = std::optional<decltype(Gamma::weights)>;
  nb::class_<Options>(module, "AuditOptions")
      .def(nb::init<>())
      .def_prop_rw(
          "fpr_levels", [](const Options& options) { return options.levels.negatives; },
          [](Options& options, const std::vector<double>& levels) { options.levels.negatives = levels; })
      .def_prop_rw(
          "tpr_levels", [](const Options& options) { return options.levels.positives; },
          [](Options& options, const std::vector<double>& levels) { options.levels.positives = levels; })
      .def_prop_rw(
          "range", [](const Options& options) { return std::pair(options.range.low, options.range.high); },
          [](Options& options, std::pair<double, double> ends) { options.range = {ends.first, ends.second}; })
      .def_prop_rw(
          "gamma", [](const Options& options) { return options.gamma ? Weights(options.gamma->weights) : Weights(); },
          [](Options& options, const Weights& weights) {
            options.gamma = weights ? std::optional(Gamma{*weights}) : std::nullopt;
          },
          nb::for_setter("value"_a.none()))
      .def_rw("weights", &Options::weights)
      .def_rw("resamples", &Options::resamples)
      .def_rw("confidence", &Options::confidence)
      .def_rw("seed", &Options::seed)
      .def_rw("threads", &Options::threads);
}

}  // namespace

void bind_audits(nb::module_& module) {
  bind_audit_options(module);
  nb::class_<AuditedScores>(module, "AuditedScores").def("fields", audit_fields);
  module.def("audit_scores", audit_of, "scores"_a, "labels"_a, "positive"_a, "groups"_a, "options"_a,
             "progress"_a.none());
}

}  // namespace pairrank::python
