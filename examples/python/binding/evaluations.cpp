// `evaluate` and `evaluate_trials`.

#include <string>

#include "app/scores.hpp"
#include "binding/curves.hpp"

namespace pairrank::python {

template <>
nb::object to_python(const ErrorRate& value) {
  return record("ErrorRate", value.errors, value.pairs, value.value, value.interval, value.kish_size,
                value.degrees_of_freedom);
}

template <>
nb::object to_python(const RateSpread& value) {
  return record("RateSpread", value.gap, value.ratio, value.gini);
}

template <>
nb::object to_python(const Disparity& value) {
  return record("Disparity", value.fpr, value.fnr, value.fdr, value.garbe, value.inequity_rate);
}

template <>
nb::object to_python(const GroupErrors& value) {
  return record("GroupErrors", value.fpr, value.fnr, value.fpr_ratio, value.fnr_ratio);
}

template <>
nb::object to_python(const GuardedThreshold& value) {
  return record("GuardedThreshold", value.threshold, value.fpr, value.tpr, value.refusal);
}

template <>
nb::object to_python(const EvaluatedPoint& value) {
  return record("EvaluatedPoint", value.target_fpr, value.threshold, value.tpr, value.tpr_interval, value.fpr,
                value.fnr, value.identity_weighted_fpr, value.identity_weighted_fnr, value.identity_weighted_tpr,
                value.below_resolution, value.guard, value.groups, value.fpr_matrix, value.disparity,
                value.tpr_sampling_interval);
}

template <>
nb::object to_python(const BandPoint& value) {
  return record("BandPoint", value.fpr, value.tpr, value.tpr_interval);
}

template <>
nb::object to_python(const EvaluatedGroup& value) {
  nb::object curve = nb::none();
  if (value.curve) {
    const app::CurveOrigin origin{.title = "The pairs within the group " + value.name};
    curve = result_object("RocCurve", Curve{std::make_shared<const RocCurve>(*value.curve), origin});
  }
  return result_object("EvaluatedGroup", value.name, value.rows, value.identities, curve);
}

template <>
nb::object to_python(const ScoredPair& value) {
  return record("ScoredPair", value.first, value.second, value.score);
}

template <>
nb::object to_python(const SuspectRow& value) {
  return record("SuspectRow", value.row, value.mates, value.mate_score, value.nearest_row, value.nearest_score);
}

template <>
nb::object to_python(const Suspects& value) {
  nb::list alike;
  for (const auto& [first, second, score] : value.identities)
    alike.append(record("AlikeIdentities", first, second, score));
  return record("Suspects", value.rows, alike);
}

template <>
nb::object to_python(const app::Worst& value) {
  return to_python(value.suspects);
}

template <>
nb::object to_python(const ComparedPoint& value) {
  return record("ComparedPoint", value.target_fpr, value.tpr_difference);
}

template <>
nb::object to_python(const app::Rival& value) {
  return record("MatcherComparison", value.comparison.points, value.comparison.auc_difference);
}

template <>
nb::object to_python(const Judgement& value) {
  if (value.verdict == Verdict::undecided) return nb::str("undecided");
  return nb::str(value.verdict == Verdict::met ? "met" : "failed");
}

namespace {

app::EvaluationRequest evaluation_request(Keywords& given) {
  app::EvaluationRequest request{.intervals = true};
  given.read("guard", request.guard);
  given.read("band", request.band);
  given.read("worst_pairs", request.worst_pairs);
  given.read("reference_group", request.reference_group);
  given.read("fpr_weight", request.fpr_weight);
  given.read("min_tpr", request.requirements.min_tpr);
  given.read("max_tpr_loss", request.requirements.max_tpr_loss);
  given.read("max_fpr_ratio", request.requirements.max_fpr_ratio);
  request.identity_weighting = app::identity_weighting_named(given.required<std::string>("identity_weighting"));
  return request;
}

nb::tuple evaluation_answer(const app::Measurement& result, const app::CurveRequest& request) {
  const app::Evaluated& evaluated = *result.evaluated;
  const Evaluation& own = evaluated.own;
  const nb::object comparison = evaluated.rivals.empty() ? nb::none() : to_python(evaluated.rivals[0]);
  return fixed_answer("Evaluation", report_of(result), curve_object(result, request), own.rows, own.identities,
                      own.confidence, own.auc, own.eer, own.min_dcfs, own.points, own.band, own.groups,
                      own.reference_group, own.ungrouped_rows, own.highest_impostors, own.lowest_genuine,
                      evaluated.worst, comparison, evaluated.judgement, result.warnings);
}

nb::tuple evaluation_of_pairs(const nb::dict& keywords) {
  Keywords given(keywords);
  app::VerifyRequest request = pairs_request(given);
  read_points(given, request.curve);
  request.evaluation = evaluation_request(given);
  given.read("versus", request.rival.rows);
  given.read("versus_similarity", request.rival.matcher);
  return evaluation_answer(given.run(app::verify, request), request.curve);
}

nb::tuple evaluation_of_trials(const nb::dict& keywords) {
  Keywords given(keywords);
  app::TrialsInMemory trials{given.required<Numbers>("scores"), given.required<std::vector<RowPair>>("pairs")};
  given.read("identities", trials.identities);
  given.read("groups", trials.groups);
  given.read("versus", trials.versus);
  app::ScoresRequest request{.scores = std::move(trials), .evaluation = evaluation_request(given)};
  read_points(given, request.curve);
  return evaluation_answer(given.run(app::scores, request), request.curve);
}

}  // namespace

void bind_evaluations(nb::module_& module) {
  module.def("evaluate", evaluation_of_pairs);
  module.def("evaluate_trials", evaluation_of_trials);
}

}  // namespace pairrank::python
