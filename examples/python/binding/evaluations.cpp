// `evaluate`, `evaluate_trials` and `compare`.

#include <cstddef>
#include <string>
#include <vector>

#include "app/compare.hpp"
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
  const nb::object curve =
      value.curve ? titled_curve(*value.curve, "The pairs within the group " + value.name) : nb::none();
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
  return record("ComparedPoint", value.target_fpr, value.tpr_difference, value.groups, value.identities_count_equally);
}

template <>
nb::object to_python(const app::Rival& value) {
  return record("MatcherComparison", value.comparison.points, value.comparison.auc_difference);
}

template <>
nb::object to_python(const Verdict& value) {
  if (value == Verdict::undecided) return nb::str("undecided");
  return nb::str(value == Verdict::met ? "met" : "failed");
}

template <>
nb::object to_python(const Judgement& value) {
  return record("Gate", value.threshold, value.identities_needed);
}

template <>
nb::object to_python(const GalleryFpir& value) {
  return record("GalleryFpir", value.size, value.fpir, value.fpir_interval, value.is_projected);
}

namespace {

app::EvaluationRequest evaluation_request(Keywords& given) {
  app::EvaluationRequest request{.intervals = true};
  given.read("guard", request.guard);
  given.read("band", request.band);
  given.read("worst_pairs", request.worst_pairs);
  given.read("reference_group", request.reference_group);
  given.read("fpr_weight", request.fpr_weight);
  if (const nb::handle certify = given.take("certify"); !certify.is_none()) request.certify = nb::str(certify).c_str();
  given.read("each_group", request.requirements.each_group);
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
  const nb::object verdict = evaluated.judgement ? to_python(evaluated.judgement->verdict) : nb::none();
  return fixed_answer("Evaluation", report_of(result), curve_object(result, request), own.rows, own.identities,
                      own.confidence, own.auc, own.eer, own.min_dcfs, own.points, own.band, own.groups,
                      own.reference_group, own.ungrouped_rows, own.highest_impostors, own.lowest_genuine,
                      evaluated.worst, comparison, result.galleries, verdict, evaluated.judgement, result.warnings);
}

nb::tuple evaluation_of_pairs(const nb::dict& keywords) {
  Keywords given(keywords);
  app::VerifyRequest request = pairs_request(given, "embeddings");
  given.read("gallery_sizes", request.gallery_sizes);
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
  app::ScoresRequest request{
      .scores = std::move(trials), .reading = given.score_reading(), .evaluation = evaluation_request(given)};
  read_points(given, request.curve);
  return evaluation_answer(given.run(app::scores, request), request.curve);
}

/// `first_less_this` is empty for the first.
nb::object compared_matcher(const std::string& name, const Evaluation& evaluation, MatcherComparison first_less_this) {
  first_less_this.points.resize(evaluation.points.size());
  std::vector<IntervalEstimate> gains;
  gains.reserve(evaluation.points.size());
  for (const ComparedPoint& point : first_less_this.points) gains.push_back(negated(point.tpr_difference));
  return result_object("ComparedMatcher", name, titled_curve(evaluation.curve, name), evaluation.points, evaluation.auc,
                       evaluation.eer, gains, negated(first_less_this.auc_difference));
}

nb::tuple comparison_of_matchers(const nb::dict& keywords) {
  Keywords given(keywords);
  const auto rows = given.required<std::vector<std::string>>("keywords");
  const auto similarities = given.required<std::vector<app::MatcherSource>>("similarities");
  app::CompareRequest request{.first = pairs_request(given, rows.at(0))};
  request.first.samples.matcher = similarities.at(0);
  for (std::size_t k = 1; k < rows.size(); ++k)
    given.read(rows[k], request.others.emplace_back(app::RivalSource{.matcher = similarities.at(k)}).rows);
  given.read("names", request.names);
  read_points(given, request.first.curve);

  const app::CompareResult result = given.run(app::compare, request);
  const app::Evaluated& evaluated = *result.first.evaluated;
  std::vector<nb::object> matchers{compared_matcher(result.names[0], evaluated.own, {})};
  for (const app::Rival& rival : evaluated.rivals)
    matchers.push_back(compared_matcher(result.names[matchers.size()], rival.evaluation, rival.comparison));
  return fixed_answer("Comparison", report_of(result), matchers);
}

}  // namespace

void bind_evaluations(nb::module_& module) {
  module.def("evaluate", evaluation_of_pairs);
  module.def("compare", comparison_of_matchers);
  module.def("evaluate_trials", evaluation_of_trials);
}

}  // namespace pairrank::python
