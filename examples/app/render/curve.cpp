// What is said of any curve: where it comes from, its summary, its operating points and its costs.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include <pairrank/roc/sampling_intervals.hpp>

#include "app/append.hpp"
#include "app/engine/curves.hpp"
#include "app/render/parts.hpp"
#include "app/render/points.hpp"

namespace pairrank::app {
namespace {

std::string sampling_sentence(const PairSampling& shares) {
  if (shares.impostor_share == 1 && shares.genuine_share == 1)
    return "The sample that was asked for took in every pair, so the figures are exact.";
  const std::string genuine = shares.genuine_share < 1 ? share_text(shares.genuine_share) + " of the" : "all the";
  return "Sampled: " + share_text(shares.impostor_share) + " of the impostor pairs and " + genuine +
         " genuine pairs were scored. Every count and rate is of those.";
}

std::string body_sentence(const SampledBody& body, const RenderOptions& options) {
  return "Every pair was counted up to an FPR of " + significant_text(body.exact_fpr, 2) +
         ". Beyond it, false accepts are estimated from " + share_text(body.impostor_share) +
         " of the impostor pairs, and ~ marks the figures that rest on those. " + options.name("max_fpr") +
         " 1 counts everything.";
}

/// With the most that an exact count, which lies within `exact`, may differ by.
std::string with_sampling_error(const std::string& figure, double value, Interval exact) {
  const double error = std::max(value - exact.low, exact.high - value);
  return error > 0 ? marked(figure, true) + " +/- " + general_text(error, 1) : figure;
}

Interval exact_cost(const Measurement& result, const DetectionCost& cost, const DetectionCostOptions& setting) {
  return cost_sampling_interval(*result.curve, cost, setting, result.points.confidence);
}

/// Where the rates of an exact count lie. A target fixes its FPR, which so has no interval.
struct ExactRates {
  Interval tpr;
  std::optional<Interval> fpr{};
};

std::vector<ExactRates> exact_rates(const RocCurve& curve, const ReportedPoints& points) {
  std::vector<ExactRates> rates;
  rates.reserve(points.rates.size() + points.thresholds.size());
  for (const double target : points.rates) rates.push_back({tpr_sampling_interval(curve, target, points.confidence)});
  for (const double threshold : points.thresholds) {
    const SamplingIntervals limits = sampling_intervals_at(curve, points.oriented(threshold), points.confidence);
    rates.push_back({limits.tpr, limits.fpr});
  }
  return rates;
}

ReportTable exact_rates_table(const std::vector<ExactRates>& rates, const ReportedPoints& points) {
  ReportTable table{"Where an exact count lies, with " + percent_text(points.confidence) + " confidence",
                    {"point", "TPR (TAR)"}};
  if (!points.thresholds.empty()) table.header.emplace_back("FPR (FAR)");
  for (std::size_t k = 0; k < rates.size(); ++k) {
    if (points.sampled_from && (k >= points.rates.size() || points.rates[k] < *points.sampled_from)) continue;
    table.rows.push_back({point_name(points, k), interval_text(rates[k].tpr)});
    if (rates[k].fpr) table.rows.back().push_back(interval_text(rates[k].fpr));
  }
  return table;
}

ReportTable point_table(std::string first_column) {
  return {.header = {std::move(first_column), "TPR (TAR)", "FNR (FRR)", "FPR (FAR)", "threshold", "false accepts",
                     "false rejects"}};
}

std::vector<std::string> point_cells(std::string name, const OperatingPoint& point, const ReportedPoints& points) {
  return {std::move(name),
          marked(rate_text(point.tpr), point.is_estimate),
          marked(rate_text(point.fnr), point.is_estimate),
          marked(rate_text(point.fpr), point.is_estimate),
          score_text(points.shown(point.threshold)),
          marked(count_text(std::llround(point.false_accepts)), point.is_estimate),
          count_text(std::llround(point.false_rejects))};
}

std::string point_in_words(const OperatingPoint& point, const ReportedPoints& points) {
  if (!point.threshold) return "No threshold accepts a genuine attempt and few enough strangers.";
  return "At a threshold of " + score_text(points.shown(point.threshold)) + ", " + false_accepts_in_words(point.fpr) +
         "; " + false_rejects_in_words(point.fnr) + ".";
}

/// The fixed thresholds, and then the strictest targets.
std::vector<std::string> points_in_words(const RocCurve& curve, const ReportedPoints& points) {
  std::vector<std::string> sentences;
  sentences.reserve(points.thresholds.size() + points.rates.size());
  for (const double threshold : points.thresholds)
    sentences.push_back(point_in_words(curve.at_threshold(points.oriented(threshold)), points));
  std::vector<double> targets = points.rates;
  std::ranges::sort(targets);
  for (const double target : targets) sentences.push_back(point_in_words(curve.at_fpr(target), points));
  sentences.resize(std::min(sentences.size(), kMostSentences));
  return sentences;
}

Json cost_json(const DetectionCost& cost, const DetectionCostOptions& setting, const ReportedPoints& points) {
  Json json = point_json(cost.point, points);
  json.update({{"value", cost.value},
               {"target_prior", setting.target_prior},
               {"miss_cost", setting.miss_cost},
               {"false_accept_cost", setting.false_accept_cost}});
  return json;
}

/// The first setting of the costs is also at the top.
Json costs_json(const Measurement& result) {
  const Costs& costs = *result.costs;
  Json list = Json::array();
  for (std::size_t k = 0; k < costs.at_priors.size(); ++k) {
    const auto& [setting, least, actual] = costs.at_priors[k];
    Json json = cost_json(least, setting, result.points);
    if (result.evaluated && result.evaluated->shows_intervals)
      json["interval"] = json_interval(result.evaluated->own.min_dcfs.at(k).interval);
    if (result.curve->sampled_body()) json["sampling_interval"] = json_interval(exact_cost(result, least, setting));
    list.push_back({{"min_dcf", json}, {"actual_dcf", actual ? cost_json(*actual, setting, result.points) : Json()}});
  }
  Json json = list.at(0);
  json.update({{"costs", list}, {"cllr", json_number(costs.cllr)}, {"min_cllr", json_number(costs.min_cllr)}});
  if (result.exact_summary) json["min_cllr_sampling_interval"] = json_interval(result.exact_summary->min_cllr);
  return json;
}

ReportTable costs_table(const Measurement& result) {
  const Costs& costs = *result.costs;
  const auto cells_of = [&](const DetectionCost& cost, const DetectionCostOptions& setting) {
    return std::vector{with_sampling_error(rate_text(cost.value), cost.value, exact_cost(result, cost, setting)),
                       score_text(result.points.shown(cost.point.threshold))};
  };
  ReportTable table{.header = {"target prior", "minDCF", "its threshold"}};
  if (costs.at_priors.at(0).actual) append(table.header, {"actual DCF", "its threshold"});
  for (const auto& [setting, least, actual] : costs.at_priors) {
    table.rows.push_back({target_text(setting.target_prior)});
    append(table.rows.back(), cells_of(least, setting));
    if (actual) append(table.rows.back(), cells_of(*actual, setting));
  }
  return table;
}

}  // namespace

Part origin_part(const Measurement& result) {
  const CurveOrigin& origin = result.origin;
  Part part{.opening = origin.opening};
  Json& json = part.json;
  if (!origin.similarity.empty()) json["similarity"] = origin.similarity;
  if (origin.rows > 0) json["rows"] = origin.rows;
  if (origin.dimension > 0) json["dimension"] = origin.dimension;
  if (origin.identities > 0) json["identities"] = origin.identities;
  if (origin.gallery_rows > 0) json["gallery_rows"] = origin.gallery_rows;
  if (!result.checkpoint.empty()) json["resumed"] = result.resumed;
  if (!result.identities_from.empty()) json["identities_from"] = result.identities_from;
  if (result.left_out) json.update(left_out_json(*result.left_out));
  if (const auto& written = result.written_scores) {
    json.update({{"scored_pairs", written->pairs}, {"scores_out", written->path}});
    part.opening.push_back(concatenate("The scores of its ", written->pairs, " pairs are in ", written->path, "."));
  }
  if (!result.curve) part.opening.emplace_back("It does not label pairs of both kinds, so it has no rates.");
  return part;
}

Part summary_part(const Measurement& result, const RenderOptions& options) {
  const CurveOrigin& origin = result.origin;
  const RocCurve& curve = *result.curve;
  ReportTable table;
  if (origin.identities > 0) {
    const std::string of_all = origin.unused_rows > 0 ? " of " + count_text(origin.rows + origin.unused_rows) : "";
    table.rows.push_back({"rows", count_text(origin.rows) + of_all});
    if (origin.gallery_rows > 0) table.rows.push_back({"gallery rows", count_text(origin.gallery_rows)});
    table.rows.push_back({"dimension", count_text(origin.dimension)});
    table.rows.push_back({"identities", count_text(origin.identities)});
  }
  const std::optional<double> auc = known_auc(curve);
  const std::optional<double> eer = known_eer(curve);
  const std::string uncounted = "beyond " + options.name("max_fpr");
  table.rows.push_back({"genuine pairs", count_text(curve.genuine_pairs())});
  table.rows.push_back({"impostor pairs", count_text(curve.impostor_pairs())});
  const std::optional<SummaryIntervals>& exact = result.exact_summary;
  if (exact) {
    table.rows.push_back({"AUC", with_sampling_error(auc_text(auc), auc.value(), exact->auc)});
    table.rows.push_back({"EER", with_sampling_error(rate_text(eer), eer.value(), exact->eer)});
  } else {
    table.rows.push_back({"AUC", auc ? auc_text(auc) : uncounted});
    table.rows.push_back({"EER", eer ? rate_text(eer) : uncounted});
  }

  Part part{{"Summary", {std::move(table)}},
            {{"genuine_pairs", curve.genuine_pairs()},
             {"impostor_pairs", curve.impostor_pairs()},
             {"auc", json_number(auc)},
             {"eer", json_number(eer)},
             {"max_fpr", curve.max_fpr()}}};
  if (exact)
    part.json.update(
        {{"auc_sampling_interval", json_interval(exact->auc)}, {"eer_sampling_interval", json_interval(exact->eer)}});
  if (result.resumed) part.section.notes.push_back("Resumed from " + result.checkpoint + ".");
  return part;
}

Part points_part(const Measurement& result) {
  const RocCurve& curve = *result.curve;
  const ReportedPoints& points = result.points;
  Part part{{"Operating points", {point_table("target FPR")}}};
  std::vector<ReportTable>& tables = part.section.tables;
  for (const double target : points.rates) {
    const OperatingPoint point = curve.at_fpr(target);
    tables.back().rows.push_back(point_cells(target_text(target), point, points));
    part.at_points.push_back(point_json(point, points));
    part.at_points.back().update({{"target_fpr", target}, {"below_resolution", point.below_resolution}});
  }
  if (!points.thresholds.empty()) tables.push_back(point_table("at threshold"));
  for (const double threshold : points.thresholds) {
    const OperatingPoint point = curve.at_threshold(points.oriented(threshold));
    tables.back().rows.push_back(point_cells(score_text(threshold), point, points));
    part.at_points.push_back(point_json(point, points));
  }
  part.section.notes.emplace_back(points.distances ? "A pair is accepted when its distance is at most the threshold."
                                                   : "A pair is accepted when its score is at least the threshold.");
  if (leads_with_equal_identities(result))
    part.in_brief.emplace_back("With each pair counting equally, which mostly shows those few:");
  // A gate has one threshold, and no other may stand beside it.
  if (!result.evaluated || !result.evaluated->judgement) append(part.in_brief, points_in_words(curve, points));

  if (!curve.sampling() && !curve.sampled_body()) return part;
  const std::vector<ExactRates> exact = exact_rates(curve, points);
  if (ReportTable table = exact_rates_table(exact, points); !table.rows.empty()) tables.push_back(std::move(table));
  for (std::size_t k = 0; k < exact.size(); ++k) {
    part.at_points[k]["tpr_sampling_interval"] = json_interval(exact[k].tpr);
    if (exact[k].fpr) part.at_points[k]["fpr_sampling_interval"] = json_interval(exact[k].fpr);
  }
  return part;
}

Part sampling_part(const Measurement& result, const RenderOptions& options) {
  if (const std::optional<SampledBody>& body = result.curve->sampled_body()) {
    const Json json{{"exact_fpr", body->exact_fpr},
                    {"impostor_share", body->impostor_share},
                    {"confidence", result.points.confidence}};
    return {.json = {{"sampled_body", json}}, .opening = {body_sentence(*body, options)}};
  }
  const std::optional<PairSampling>& shares = result.curve->sampling();
  if (!shares) return {};
  const Json json{{"impostor_share", shares->impostor_share},
                  {"genuine_share", shares->genuine_share},
                  {"confidence", result.points.confidence}};
  return {.json = {{"sampling", json}}, .opening = {sampling_sentence(*shares)}};
}

Part galleries_part(const Measurement& result) {
  if (result.galleries.empty()) return {};
  ReportTable table{.header = {"point", "people", "FPIR", "from"}};
  Part part;
  for (std::size_t k = 0; k < result.galleries.size(); ++k) {
    Json list = Json::array();
    for (const GalleryFpir& gallery : result.galleries[k]) {
      list.push_back({{"size", gallery.size},
                      {"fpir", gallery.fpir},
                      {"fpir_interval", json_interval(gallery.fpir_interval)},
                      {"projected", gallery.is_projected}});
      table.rows.push_back({point_name(result.points, k), count_text(gallery.size),
                            estimate_text(IntervalEstimate{gallery.fpir, gallery.fpir_interval}),
                            gallery.is_projected ? "a projection" : "a count"});
    }
    part.at_points.push_back({{"galleries", list}});
  }
  const std::string note = "The FPIR is the chance that a stranger matches someone on the list. Brackets are " +
                           percent_text(result.points.confidence) + " intervals.";
  part.section = {"Watch lists", {std::move(table)}, {note}};
  return part;
}

Part costs_part(const Measurement& result) {
  if (!result.costs) return {};
  const Costs& costs = *result.costs;
  ReportSection section{"Costs", {costs_table(result)}};
  ReportTable ratios;
  if (costs.cllr) ratios.rows.push_back({"Cllr", fixed_text(costs.cllr)});
  if (const std::optional<double> least = costs.min_cllr) {
    const Interval exact = result.exact_summary ? result.exact_summary->min_cllr : Interval{*least, *least};
    ratios.rows.push_back({"minimum Cllr", with_sampling_error(fixed_text(least), *least, exact)});
  }
  if (!ratios.rows.empty()) section.tables.push_back(std::move(ratios));

  const CostAtPrior& first = costs.at_priors.at(0);
  section.notes.push_back(concatenate("A miss costs ", first.setting.miss_cost, " and a false accept ",
                                      first.setting.false_accept_cost, "."));
  if (first.actual)
    section.notes.push_back(
        concatenate("The actual DCF", costs.cllr ? " and Cllr read" : " reads", " each score ",
                    costs.through_model ? "through the given model." : "as a natural-log likelihood ratio."));
  return {std::move(section), costs_json(result)};
}

}  // namespace pairrank::app
