// ROC curves, from embeddings or from scores, and the calls that prepare their input.

#include <cmath>
#include <cstdint>
#include <utility>

#include "app/calls.hpp"
#include "app/scores.hpp"
#include "binding/curves.hpp"
#include "binding/pickles.hpp"

namespace pairrank::python {

template <>
nb::object to_python(const DetectionCost& value) {
  return record("DetectionCost", value.value, value.point);
}

template <>
nb::object to_python(const PairSampling& value) {
  return record("PairSampling", value.impostor_share, value.genuine_share);
}

template <>
nb::object to_python(const SampledBody& value) {
  return record("SampledBody", value.exact_fpr, value.threshold, value.impostor_share, value.effective_pairs);
}

template <>
nb::object to_python(const FoldResult& value) {
  return record("FoldResult", value.threshold, value.accuracy);
}

namespace {

nb::tuple curve_answer(const app::Measurement& result, const app::CurveRequest& request) {
  return answer(curve_object(result, request), result.origin.warnings);
}

nb::tuple curve_of_pairs(const nb::dict& keywords) {
  Keywords given(keywords);
  app::VerifyRequest request = pairs_request(given, "embeddings");
  request.choice.lowest_fpr = request.choice.max_fpr = request.choice.max_fpr.value_or(1);
  given.read("lowest_fpr", request.choice.lowest_fpr);
  given.read("thresholds", request.curve.thresholds);
  return curve_answer(given.run(app::verify, request), request.curve);
}

/// Counts if they are integers.
app::ItemWeights weights_in(Keywords& given, const char* name) {
  const nb::handle weights = given.take(name);
  if (weights.is_none()) return {};
  if (nb::isinstance<nb::ndarray<const double>>(weights)) return span_of<double>(weights);
  return span_of<std::int64_t>(weights);
}

nb::tuple curve_of_classes(const nb::dict& keywords) {
  Keywords given(keywords);
  const app::ClassScores classes{{given.required<Numbers>("genuine"), given.required<Numbers>("impostor")},
                                 weights_in(given, "genuine_weights"),
                                 weights_in(given, "impostor_weights"),
                                 given.score_reading()};
  return curve_answer(given.run(app::measure_classes, classes), {});
}

nb::tuple curve_of_labelled_scores(const nb::dict& keywords) {
  Keywords given(keywords);
  const nb::handle labels = given.present("labels").value;
  const app::LabelledScoresInMemory labelled{.scores = given.required<Numbers>("scores"),
                                             .codes = span_of<int>(labels.attr("codes")),
                                             .names = nb::cast<std::vector<std::string>>(labels.attr("names")),
                                             .positive = given.required<std::string>("positive"),
                                             .weights = weights_in(given, "weights")};
  return curve_answer(given.run(app::scores, app::ScoresRequest{.scores = labelled, .reading = given.score_reading()}),
                      {});
}

nb::tuple scores_of_pairs(const nb::dict& keywords) {
  Keywords given(keywords);
  const app::PairScoresRequest request{given.samples("embeddings"), given.required<std::vector<RowPair>>("pairs")};
  app::PairScores result = given.run(app::score_listed_pairs, request);
  return answer(vector_out(std::move(result.scores)), result.warnings);
}

nb::tuple templates_of_rows(const nb::dict& keywords) {
  Keywords given(keywords);
  app::TemplatesRequest request{given.required<app::RowsInMemory>("rows"), given.reading()};
  given.read("templates", request.rows.data.templates);
  given.read("media", request.rows.data.media);
  given.read("weights", request.weights);
  given.read("unit_length", request.unit_length);
  app::Templates result = given.run(app::pool_into_templates, request);
  return answer(record("PooledTemplates", rows_out(std::move(result.rows)), result.names,
                       vector_out(std::move(result.pooled_into))));
}

nb::tuple accuracy_of_folds(const nb::dict& keywords) {
  Keywords given(keywords);
  const app::FoldsRequest request{given.required<Numbers>("scores"), given.required<Numbers>("is_genuine"),
                                  given.required<Numbers>("folds")};
  const FoldAccuracy accuracy = given.run(app::judge_folds, request);
  return answer(record("FoldAccuracy", accuracy.mean, accuracy.standard_error, accuracy.folds));
}

nb::tuple curve_report(const Curve& curve, const nb::dict& keywords) {
  Keywords given(keywords);
  app::CurveRequest request{.thresholds = curve.thresholds};
  read_points(given, request);
  const auto measure = [&](const app::CurveRequest& asked, const app::Context& context) {
    return app::measure_curve(curve.counts, curve.origin, asked, context);
  };
  return answer(report_of(given.run(measure, request)));
}

nb::object points_record(const Curve& curve) {
  std::vector<double> fprs;
  std::vector<double> tprs;
  std::vector<double> thresholds;
  for (const RocPoint& point : curve.counts->points()) {
    fprs.push_back(point.fpr);
    tprs.push_back(point.tpr);
    thresholds.push_back(point.threshold.value_or(NAN));
  }
  return record("RocPoints", vector_out(std::move(fprs)), vector_out(std::move(tprs)),
                vector_out(std::move(thresholds)));
}

/// All that a pickle holds. The bindings stop compiling if one of these structs gains a member.
void visit_curve(CurveCounts& counts, Curve& curve, const auto& visit) {
  auto& [genuine, impostor, max_fpr, binned, thresholds, sampling, body] = counts;
  auto& [title, opening, similarity, rows, unused_rows, dimension, identities, gallery_rows, has_scores, warnings,
         saved] = curve.origin;
  visit(genuine.scores, genuine.running_weights, genuine.pairs, impostor.scores, impostor.running_weights,
        impostor.pairs, max_fpr, binned, thresholds, sampling, title, opening, similarity, rows, unused_rows, dimension,
        identities, gallery_rows, has_scores, warnings, saved, curve.thresholds, body);
}

nb::tuple curve_state(Curve curve) {
  CurveCounts counts = curve_counts(*curve.counts);
  nb::tuple state;
  visit_curve(counts, curve, [&](auto&... members) { state = nb::make_tuple(pickled(members)...); });
  return state;
}

void restore_curve(Curve* place, const nb::tuple& state) {
  CurveCounts counts;
  Curve curve;
  std::size_t next = 0;
  visit_curve(counts, curve, [&](auto&... members) { (unpickle(state[next++], members), ...); });
  curve.counts = std::make_shared<const RocCurve>(curve_from_counts(std::move(counts)));
  new (place) Curve(std::move(curve));
}

void bind_curve_queries(nb::class_<Curve>& type) {
  type.def_prop_ro("genuine_pairs", [](const Curve& curve) { return curve.counts->genuine_pairs(); })
      .def_prop_ro("impostor_pairs", [](const Curve& curve) { return curve.counts->impostor_pairs(); })
      .def_prop_ro("max_fpr", [](const Curve& curve) { return curve.counts->max_fpr(); })
      .def_prop_ro("sampling", [](const Curve& curve) { return to_python(curve.counts->sampling()); })
      .def_prop_ro("sampled_body", [](const Curve& curve) { return to_python(curve.counts->sampled_body()); })
      .def("at_fpr",
           [](const Curve& curve, double fpr) {
             const OperatingPoint point = curve.counts->at_fpr(fpr);
             return answer(to_python(point), app::doubts_at(*curve.counts, point, fpr));
           })
      .def("at_threshold",
           [](const Curve& curve, double score) { return to_python(curve.counts->at_threshold(score)); })
      .def("auc", [](const Curve& curve) { return curve.counts->auc(); })
      .def("partial_auc", [](const Curve& curve, double fpr) { return curve.counts->partial_auc(fpr); })
      .def("eer", [](const Curve& curve) { return curve.counts->eer(); })
      .def("points", points_record)
      .def("min_dcf",
           [](const Curve& curve, double prior, double miss, double false_accept) {
             return to_python(min_dcf(*curve.counts, {prior, miss, false_accept}));
           })
      .def("actual_dcf",
           [](const Curve& curve, double prior, double miss, double false_accept) {
             return to_python(actual_dcf(*curve.counts, {prior, miss, false_accept}));
           })
      .def("cllr", [](const Curve& curve) { return cllr(*curve.counts); })
      .def("min_cllr", [](const Curve& curve) { return min_cllr(*curve.counts); })
      .def("tpr_sampling_interval", [](const Curve& curve, double fpr, double confidence) {
        return to_python(tpr_sampling_interval(*curve.counts, fpr, confidence));
      });
}

}  // namespace

app::VerifyRequest pairs_request(Keywords& given, const std::string& rows) {
  app::VerifyRequest request{.samples = given.samples(rows)};
  app::PairChoice& choice = request.choice;
  given.read("weights", request.weights);
  given.read("weights_of", request.weights_of);
  given.read("max_fpr", choice.max_fpr);
  given.read("exact_fpr", choice.exact_fpr);
  given.read("false_accepts", choice.false_accepts);
  given.read("impostor_pairs", choice.impostor_pairs);
  given.read("max_rows_per_identity", choice.max_rows_per_identity);
  given.read("seed", choice.seed);
  given.read("memory_limit", choice.memory_limit);
  given.read("max_genuine_pairs", choice.max_genuine_pairs);
  return request;
}

void read_points(Keywords& given, app::CurveRequest& request) {
  given.read("fprs", request.fprs);
  given.read("thresholds", request.thresholds);
  given.read("confidence", request.confidence);
  given.read("costs", request.costs);
}

nb::object curve_object(const app::Measurement& result, const app::CurveRequest& request) {
  return result_object("RocCurve", Curve{result.curve, result.origin, request.thresholds});
}

void bind_curves(nb::module_& module) {
  nb::class_<Curve> type(module, "Curve");
  bind_curve_queries(type);
  type.def("report", curve_report).def("__getstate__", curve_state).def("__setstate__", restore_curve);
  module.attr("MEMORY_LIMIT") = app::PairChoice{}.memory_limit;
  module.attr("MAX_GENUINE_PAIRS") = app::PairChoice{}.max_genuine_pairs;
  module.def("pair_roc", curve_of_pairs);
  module.def("roc_curve", curve_of_classes);
  module.def("labelled_roc_curve", curve_of_labelled_scores);
  module.def("pair_scores", scores_of_pairs);
  module.def("pool_templates", templates_of_rows);
  module.def("fold_accuracy", accuracy_of_folds);
}

}  // namespace pairrank::python
