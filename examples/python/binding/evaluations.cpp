// `evaluate`, and what compares and judges its results.

#include <string>
#include <vector>

#include <pairrank/roc/compare_matchers.hpp>
#include <pairrank/roc/requirements.hpp>

#include "binding/arrays.hpp"
#include "binding/long_calls.hpp"
#include "binding/records.hpp"
#include "engine/measuring.hpp"

namespace pairrank::python {
namespace {

nb::object rate_record(const ErrorRate& rate) {
  return record("ErrorRate", "errors"_a = rate.errors, "pairs"_a = rate.pairs, "value"_a = rate.value,
                "interval"_a = interval_record(rate.interval), "kish_size"_a = rate.kish_size,
                "degrees_of_freedom"_a = rate.degrees_of_freedom);
}

nb::object disparity_record(const Disparity& disparity) {
  const auto spread_record = [](const RateSpread& spread) {
    return record("RateSpread", "gap"_a = spread.gap, "ratio"_a = spread.ratio, "gini"_a = spread.gini);
  };
  return record("Disparity", "fpr"_a = spread_record(disparity.fpr), "fnr"_a = spread_record(disparity.fnr),
                "fdr"_a = disparity.fdr, "garbe"_a = disparity.garbe, "inequity_rate"_a = disparity.inequity_rate);
}

nb::object group_errors_record(const GroupErrors& errors) {
  return record("GroupErrors", "fpr"_a = rate_record(errors.fpr), "fnr"_a = rate_record(errors.fnr),
                "fpr_ratio"_a = estimate_record(errors.fpr_ratio), "fnr_ratio"_a = estimate_record(errors.fnr_ratio));
}

nb::object guard_record(const GuardedThreshold& guard) {
  return record("GuardedThreshold", "threshold"_a = guard.threshold, "fpr"_a = guard.fpr, "tpr"_a = guard.tpr,
                "refusal"_a = guard.refusal);
}

nb::object evaluated_point_record(const EvaluatedPoint& point) {
  const auto matrix_row = [](const std::vector<ErrorRate>& row) { return list_of(row, rate_record); };
  return record(
      "EvaluatedPoint", "target_fpr"_a = point.target_fpr, "threshold"_a = point.threshold, "tpr"_a = point.tpr,
      "tpr_interval"_a = interval_record(point.tpr_interval), "fpr"_a = rate_record(point.fpr),
      "fnr"_a = rate_record(point.fnr), "identity_weighted_fpr"_a = estimate_record(point.identity_weighted_fpr),
      "identity_weighted_fnr"_a = estimate_record(point.identity_weighted_fnr),
      "identity_weighted_tpr"_a = estimate_record(point.identity_weighted_tpr),
      "below_resolution"_a = point.below_resolution, "guard"_a = if_any(point.guard, guard_record),
      "groups"_a = list_of(point.groups, group_errors_record), "fpr_matrix"_a = list_of(point.fpr_matrix, matrix_row),
      "disparity"_a = disparity_record(point.disparity),
      "tpr_sampling_interval"_a = interval_record(point.tpr_sampling_interval));
}

/// The fields of the Python class `Evaluation`, except those that hold a curve.
nb::dict evaluation_fields(const Evaluation& evaluation) {
  const auto band_record = [](const BandPoint& point) {
    return record("BandPoint", "fpr"_a = point.fpr, "tpr"_a = point.tpr,
                  "tpr_interval"_a = interval_record(point.tpr_interval));
  };
  const auto pair_record = [](const ScoredPair& pair) {
    return record("ScoredPair", "first"_a = pair.first, "second"_a = pair.second, "score"_a = pair.score);
  };
  nb::dict fields;
  fields["rows"] = evaluation.rows;
  fields["identities"] = evaluation.identities;
  fields["confidence"] = evaluation.confidence;
  fields["auc"] = estimate_record(evaluation.auc);
  fields["eer"] = estimate_record(evaluation.eer);
  fields["min_dcfs"] = list_of(evaluation.min_dcfs, estimate_record);
  fields["points"] = list_of(evaluation.points, evaluated_point_record);
  fields["band"] = list_of(evaluation.band, band_record);
  fields["reference_group"] = evaluation.reference_group;
  fields["ungrouped_rows"] = evaluation.ungrouped_rows;
  fields["highest_impostors"] = list_of(evaluation.highest_impostors, pair_record);
  fields["lowest_genuine"] = list_of(evaluation.lowest_genuine, pair_record);
  return fields;
}

nb::object evaluated_groups(const Evaluation& evaluation) {
  return list_of(evaluation.groups, [](const EvaluatedGroup& group) {
    return nb::make_tuple(group.name, group.rows, group.identities, group.curve);
  });
}

nb::object evaluation_caveats(const Evaluation& evaluation) {
  return list_of(evaluation.warnings, [](const EvaluationWarning& warning) { return warning.message; });
}

nb::object comparison_record(const Evaluation& first, const Evaluation& second) {
  const MatcherComparison comparison = compare_matchers(first, second);
  const auto compared_record = [](const ComparedPoint& point) {
    return record("ComparedPoint", "target_fpr"_a = point.target_fpr,
                  "tpr_difference"_a = estimate_record(point.tpr_difference));
  };
  return record("MatcherComparison", "points"_a = list_of(comparison.points, compared_record),
                "auc_difference"_a = estimate_record(comparison.auc_difference));
}

Evaluation evaluation_of_pairs(const LabelledRows& own, const LabelledRows* gallery, const Matcher& matcher,
                               const EvaluateOptions& options, nb::handle progress) {
  return run_long(options, progress, [&](const auto& all) { return evaluate_pairs(own, gallery, matcher, all); });
}

Evaluation evaluation_of_trials(const VectorIn<double>& scores, const PairsIn& listed, const VectorIn<int>& identities,
                                const std::vector<std::string>& groups, const EvaluateOptions& options,
                                nb::handle progress) {
  const std::vector<RowPair> pairs = pairs_of(listed);
  return run_long(options, progress, [&](const auto& all) {
    return evaluate_listed(span_of(scores), pairs, vector_of(identities), groups, all);
  });
}

Suspects suspects_of(const LabelledRows& own, const LabelledRows* gallery, const Matcher& matcher,
                     const EvaluateOptions& options, nb::handle progress) {
  return run_long(SuspectOptions{.count = options.worst_pairs, .threads = options.threads}, progress,
                  [&](const auto& all) { return suspects_among(own, gallery, matcher, all); });
}

nb::object suspects_record(const Suspects& suspects) {
  const auto row_record = [](const SuspectRow& suspect) {
    return record("SuspectRow", suspect.row, suspect.mates, suspect.mate_score, suspect.nearest_row,
                  suspect.nearest_score);
  };
  const auto alike_record = [](const AlikeIdentities& alike) {
    return record("AlikeIdentities", alike.first_row, alike.second_row, alike.score);
  };
  return record("Suspects", list_of(suspects.rows, row_record), list_of(suspects.identities, alike_record));
}

void bind_evaluate_options(nb::module_& module) {
  nb::enum_<IdentityWeighting>(module, "IdentityWeighting")
      .value("never", IdentityWeighting::never)
      .value("where_few_dominate", IdentityWeighting::where_few_dominate)
      .value("always", IdentityWeighting::always);
  nb::class_<EvaluateOptions>(module, "EvaluateOptions")
      .def(nb::init<>())
      .def_rw("fprs", &EvaluateOptions::fprs)
      .def_rw("thresholds", &EvaluateOptions::thresholds)
      .def_rw("max_fpr", &EvaluateOptions::max_fpr)
      .def_rw("confidence", &EvaluateOptions::confidence)
      .def_rw("guard", &EvaluateOptions::guard)
      .def_rw("band", &EvaluateOptions::band)
      .def_rw("worst_pairs", &EvaluateOptions::worst_pairs)
      .def_rw("max_rows_per_identity", &EvaluateOptions::max_rows_per_identity)
      .def_rw("seed", &EvaluateOptions::seed)
      .def_rw("reference_group", &EvaluateOptions::reference_group)
      .def_rw("fpr_weight", &EvaluateOptions::fpr_weight)
      .def_rw("memory_limit", &EvaluateOptions::memory_limit)
      .def_rw("max_genuine_pairs", &EvaluateOptions::max_genuine_pairs)
      .def_rw("threads", &EvaluateOptions::threads)
      .def_rw("false_accepts", &EvaluateOptions::false_accepts)
      .def_rw("impostor_pairs", &EvaluateOptions::impostor_pairs)
      .def_rw("costs", &EvaluateOptions::costs)
      .def_rw("identity_weighting", &EvaluateOptions::identity_weighting);
}

void bind_requirements(nb::module_& module) {
  nb::enum_<Verdict>(module, "Verdict")
      .value("met", Verdict::met)
      .value("undecided", Verdict::undecided)
      .value("failed", Verdict::failed);
  nb::class_<Requirements>(module, "Requirements")
      .def(nb::init<>())
      .def_rw("min_tpr", &Requirements::min_tpr, nb::for_setter("value"_a.none()))
      .def_rw("max_tpr_loss", &Requirements::max_tpr_loss, nb::for_setter("value"_a.none()))
      .def_rw("max_fpr_ratio", &Requirements::max_fpr_ratio, nb::for_setter("value"_a.none()))
      .def("check", [](const Requirements& requirements) { validate_requirements(requirements); });
  nb::class_<Judgement>(module, "Judgement").def_ro("verdict", &Judgement::verdict);
  module.def("judge", &judge, "evaluation"_a, "requirements"_a, "rival"_a.none());
}

}  // namespace

void bind_evaluations(nb::module_& module) {
  bind_evaluate_options(module);
  nb::class_<Evaluation>(module, "Evaluation")
      .def_ro("curve", &Evaluation::curve)
      .def_ro("rows", &Evaluation::rows)
      .def("fields", evaluation_fields)
      .def("groups", evaluated_groups)
      .def("caveats", evaluation_caveats);
  bind_requirements(module);
  module.def("evaluate", evaluation_of_pairs, "own"_a, "gallery"_a.none(), "matcher"_a, "options"_a,
             "progress"_a.none());
  module.def("evaluate_trials", evaluation_of_trials, "scores"_a, "pairs"_a, "identities"_a, "groups"_a, "options"_a,
             "progress"_a.none());
  nb::class_<Suspects>(module, "Suspects").def("record", suspects_record);
  module.def("find_suspects", suspects_of, "own"_a, "gallery"_a.none(), "matcher"_a, "options"_a, "progress"_a.none());
  module.def("compare_matchers", comparison_record);
}

}  // namespace pairrank::python
