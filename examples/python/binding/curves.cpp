// ROC curves, from embeddings or from scores.

#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/curve_counts.hpp>
#include <pairrank/roc/roc_curve.hpp>
#include <pairrank/roc/sampling_intervals.hpp>
#include <pairrank/roc/trials.hpp>

#include "binding/arrays.hpp"
#include "binding/long_calls.hpp"
#include "binding/records.hpp"
#include "engine/measuring.hpp"

namespace pairrank::python {
namespace {

RocCurve curve_of_pairs(const LabelledRows& own, const LabelledRows* gallery, const Matcher& matcher,
                        const PairRocOptions& options, nb::handle progress) {
  return run_long(options, progress, [&](const auto& all) { return count_pairs(own, gallery, matcher, all); });
}

RocCurve curve_of_weighted_pairs(const LabelledRows& own, const VectorIn<double>& weights, const Matcher& matcher,
                                 const PairRocOptions& options, nb::handle progress) {
  const auto count = [&](const auto& all) { return count_weighted_pairs(own, span_of(weights), matcher, all); };
  return run_long(options, progress, count);
}

RocCurve curve_of_scores(const VectorIn<double>& genuine, const VectorIn<double>& impostor) {
  return without_gil([&] { return roc_curve(span_of(genuine), span_of(impostor)); });
}

/// Integers are counts of equal scores.
template <class Weight>
RocCurve curve_of_weighted_scores(const VectorIn<double>& genuine, const VectorIn<double>& impostor,
                                  const VectorIn<Weight>& genuine_weights, const VectorIn<Weight>& impostor_weights) {
  return without_gil([&] {
    return roc_curve(span_of(genuine), span_of(impostor), span_of(genuine_weights), span_of(impostor_weights));
  });
}

nb::object points_record(const RocCurve& curve) {
  std::vector<double> fprs;
  std::vector<double> tprs;
  std::vector<double> thresholds;
  for (const RocPoint& point : curve.points()) {
    fprs.push_back(point.fpr);
    tprs.push_back(point.tpr);
    thresholds.push_back(point.threshold.value_or(NAN));
  }
  return record("RocPoints", vector_out(std::move(fprs)), vector_out(std::move(tprs)),
                vector_out(std::move(thresholds)));
}

nb::object cost_record(const DetectionCost& cost) {
  return record("DetectionCost", "value"_a = cost.value, "point"_a = point_record(cost.point));
}

nb::object sampling_record(const PairSampling& shares) {
  return record("PairSampling", "impostor_share"_a = shares.impostor_share, "genuine_share"_a = shares.genuine_share);
}

nb::object accuracy_of_folds(const VectorIn<double>& scores, const VectorIn<int>& is_genuine,
                             const VectorIn<int>& folds) {
  const FoldAccuracy accuracy =
      without_gil([&] { return fold_accuracy(span_of(scores), span_of(is_genuine), span_of(folds)); });
  const auto fold_record = [](const FoldResult& fold) {
    return record("FoldResult", "threshold"_a = fold.threshold, "accuracy"_a = fold.accuracy);
  };
  return record("FoldAccuracy", "mean"_a = accuracy.mean, "standard_error"_a = accuracy.standard_error,
                "folds"_a = list_of(accuracy.folds, fold_record));
}

nb::tuple curve_state(const RocCurve& curve) {
  const auto class_state = [](ScoreCounts& counts) {
    return nb::make_tuple(vector_out(std::move(counts.scores)), vector_out(std::move(counts.running_weights)),
                          counts.pairs);
  };
  const auto shares = [](const PairSampling& of) { return nb::make_tuple(of.impostor_share, of.genuine_share); };
  CurveCounts counts = curve_counts(curve);
  return nb::make_tuple(class_state(counts.genuine), class_state(counts.impostor), counts.max_fpr, counts.binned,
                        counts.thresholds, if_any(counts.sampling, shares));
}

void restore_curve(RocCurve* place, const nb::tuple& state) {
  const auto class_counts = [](const nb::object& of) {
    return ScoreCounts{vector_of(nb::cast<VectorIn<double>>(of[0])), vector_of(nb::cast<VectorIn<double>>(of[1])),
                       nb::cast<std::int64_t>(of[2])};
  };
  CurveCounts counts{.genuine = class_counts(state[0]),
                     .impostor = class_counts(state[1]),
                     .max_fpr = nb::cast<double>(state[2]),
                     .binned = nb::cast<bool>(state[3]),
                     .thresholds = nb::cast<std::vector<double>>(state[4])};
  if (const auto shares = nb::cast<std::optional<std::pair<double, double>>>(state[5]))
    counts.sampling = {.impostor_share = shares->first, .genuine_share = shares->second};
  new (place) RocCurve(curve_from_counts(std::move(counts)));
}

void bind_curve_options(nb::module_& module) {
  nb::class_<PairRocOptions>(module, "PairRocOptions")
      .def(nb::init<>())
      .def_rw("max_fpr", &PairRocOptions::max_fpr)
      .def_rw("thresholds", &PairRocOptions::thresholds)
      .def_rw("false_accepts", &PairRocOptions::false_accepts)
      .def_rw("impostor_pairs", &PairRocOptions::impostor_pairs)
      .def_rw("lowest_fpr", &PairRocOptions::lowest_fpr, nb::for_setter("value"_a.none()))
      .def_rw("seed", &PairRocOptions::seed)
      .def_rw("memory_limit", &PairRocOptions::memory_limit)
      .def_rw("max_genuine_pairs", &PairRocOptions::max_genuine_pairs)
      .def_rw("threads", &PairRocOptions::threads);
  nb::class_<DetectionCostOptions>(module, "DetectionCostOptions")
      .def(nb::init<>())
      .def_rw("target_prior", &DetectionCostOptions::target_prior)
      .def_rw("miss_cost", &DetectionCostOptions::miss_cost)
      .def_rw("false_accept_cost", &DetectionCostOptions::false_accept_cost);
}

}  // namespace

void bind_curves(nb::module_& module) {
  bind_curve_options(module);
  using Costs = DetectionCostOptions;
  nb::class_<RocCurve>(module, "RocCurve")
      .def_prop_ro("genuine_pairs", &RocCurve::genuine_pairs)
      .def_prop_ro("impostor_pairs", &RocCurve::impostor_pairs)
      .def_prop_ro("max_fpr", &RocCurve::max_fpr)
      .def_prop_ro("sampling", [](const RocCurve& curve) { return if_any(curve.sampling(), sampling_record); })
      .def("at_fpr", [](const RocCurve& curve, double fpr) { return point_record(curve.at_fpr(fpr)); })
      .def("at_threshold", [](const RocCurve& curve, double score) { return point_record(curve.at_threshold(score)); })
      .def("auc", &RocCurve::auc)
      .def("partial_auc", &RocCurve::partial_auc)
      .def("eer", &RocCurve::eer)
      .def("points", points_record)
      .def("min_dcf", [](const RocCurve& curve, const Costs& costs) { return cost_record(min_dcf(curve, costs)); })
      .def("actual_dcf",
           [](const RocCurve& curve, const Costs& costs) { return cost_record(actual_dcf(curve, costs)); })
      .def("cllr", [](const RocCurve& curve) { return cllr(curve); })
      .def("min_cllr", [](const RocCurve& curve) { return min_cllr(curve); })
      .def("tpr_sampling_interval",
           [](const RocCurve& curve, double fpr, double confidence) {
             return interval_record(tpr_sampling_interval(curve, fpr, confidence));
           })
      .def("__getstate__", curve_state)
      .def("__setstate__", restore_curve);

  module.def("pair_roc", curve_of_pairs, "own"_a, "gallery"_a.none(), "matcher"_a, "options"_a, "progress"_a.none());
  module.def("weighted_pair_roc", curve_of_weighted_pairs, "own"_a, "weights"_a, "matcher"_a, "options"_a,
             "progress"_a.none());
  module.def("roc_curve", curve_of_scores);
  module.def("weighted_roc_curve", curve_of_weighted_scores<double>);
  module.def("counted_roc_curve", curve_of_weighted_scores<std::int64_t>);
  module.def("fold_accuracy", accuracy_of_folds);
}

}  // namespace pairrank::python
