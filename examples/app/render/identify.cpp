#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "app/identify.hpp"
#include "app/render/inputs.hpp"
#include "app/render/points.hpp"

namespace pairrank::app {
namespace {

struct RetrievalFigure {
  const char* name;
  const char* key;
  double Retrieval::* value;
  IntervalEstimate SearchIntervals::* estimate;
};

constexpr std::array<RetrievalFigure, 4> kRetrievalFigures{
    {{"mAP", "map", &Retrieval::map, &SearchIntervals::map},
     {"mINP", "minp", &Retrieval::minp, &SearchIntervals::minp},
     {"MAP@R", "map_at_r", &Retrieval::map_at_r, &SearchIntervals::map_at_r},
     {"R-precision", "r_precision", &Retrieval::r_precision, &SearchIntervals::r_precision}}};

std::optional<double> users_threshold(const IdentifyResult& result, const OpenSetPoint& point) {
  return ReportedPoints{.distances = result.searches.origin.distances}.shown(point.threshold);
}

Json open_set_json(const IdentifyResult& result, const OpenSetPoint& point) {
  return {{"fpir", json_number(point.fpir)},
          {"fnir", json_number(point.fnir)},
          {"threshold", json_number(users_threshold(result, point))}};
}

/// What the whole and each group share. `intervals` is null for a group.
Json search_rates_json(const IdentifyResult& result, const SearchRates& rates, const SearchIntervals* intervals) {
  Json json{{"mated_probes", rates.mated}, {"non_mated_probes", rates.non_mated}, {"cmc", Json::array()}};
  for (std::size_t k = 0; k < rates.cmc.size(); ++k) {
    Json entry{{"rank", result.asked.ranks[k]}, {"rate", rates.cmc[k]}};
    if (intervals != nullptr) entry["rate_interval"] = json_interval(intervals->cmc[k].interval);
    json["cmc"].push_back(entry);
  }
  for (const RetrievalFigure& figure : kRetrievalFigures) {
    if (!rates.retrieval) break;
    json["retrieval"][figure.key] = *rates.retrieval.*figure.value;
    if (intervals != nullptr)
      json["retrieval"][concatenate(figure.key, "_interval")] = json_interval((intervals->*figure.estimate).interval);
  }
  for (const OpenSetPoint& point : rates.at_thresholds) json["at_thresholds"].push_back(open_set_json(result, point));
  return json;
}

Json target_fpirs_json(const IdentifyResult& result) {
  Json points = Json::array();
  for (std::size_t k = 0; k < result.rates.at_fpirs.size(); ++k) {
    const OpenSetPoint& point = result.rates.at_fpirs[k];
    Json entry = open_set_json(result, point);
    entry["target_fpir"] = result.asked.fpirs[k];
    entry["below_resolution"] = point.below_resolution;
    if (result.intervals) entry["fnir_interval"] = json_interval(result.intervals->fnirs[k].interval);
    points.push_back(entry);
  }
  return points;
}

Json labelled_searches_json(const IdentifyResult& result) {
  Json json = search_rates_json(result, result.rates, result.intervals ? &*result.intervals : nullptr);
  json["candidates"] = result.asked.candidates;
  json["points"] = target_fpirs_json(result);
  if (result.intervals) json["confidence"] = result.asked.confidence;
  if (!result.searches.origin.groups.empty()) json["ungrouped_probes"] = result.ungrouped_probes;
  for (const SearchRates& group : result.groups) {
    Json& entry = json["groups"][group.group] = search_rates_json(result, group, nullptr);
    for (const OpenSetPoint& point : group.at_fpirs) entry["points"].push_back(open_set_json(result, point));
  }
  return json;
}

Json searches_json(const IdentifyResult& result) {
  const auto& [found, origin] = result.searches;
  Json json = origin.labelled ? labelled_searches_json(result) : Json{{"unlabelled_probes", found.searches().size()}};
  json.update(inputs_json(origin.inputs));
  if (!origin.similarity.empty())
    json.update({{"similarity", origin.similarity}, {"gallery_rows", origin.gallery_rows}});
  if (!origin.checkpoint.empty()) json["resumed"] = origin.resumed;
  if (origin.has_model) json["drift"] = origin.drift ? Json{{"detected", *origin.drift}} : Json();
  if (origin.left_out) json.update(left_out_json(*origin.left_out));
  return json;
}

ReportSection search_summary(const IdentifyResult& result) {
  const auto& [found, origin] = result.searches;
  ReportSection section{"Summary", {ReportTable{}}};
  std::vector<std::vector<std::string>>& rows = section.tables[0].rows;
  if (origin.labelled) {
    rows.push_back({"probes with a mate", count_text(result.rates.mated)});
    rows.push_back({"probes without", count_text(result.rates.non_mated)});
  } else {
    rows.push_back({"probes", count_text(std::ssize(found.searches()))});
    section.notes.emplace_back("They have no identities, so no rate is known.");
  }
  if (origin.resumed) section.notes.push_back("Resumed from " + origin.checkpoint + ".");
  return section;
}

ReportSection cmc_section(const IdentifyResult& result) {
  ReportTable table{.header = {"rank", "identification rate"}};
  for (std::size_t k = 0; k < result.rates.cmc.size(); ++k)
    table.rows.push_back({count_text(result.asked.ranks[k]), rate_text(result.rates.cmc[k])});
  return {"Closed set (CMC)", {table}, {"A tie counts against the mate."}};
}

ReportSection retrieval_section(const Retrieval& figures) {
  ReportTable table;
  for (const RetrievalFigure& figure : kRetrievalFigures)
    table.rows.push_back({figure.name, rate_text(figures.*figure.value)});
  return {"Retrieval", {table}, {"Each is a mean over the probes that have a mate."}};
}

std::vector<std::string> open_set_row(const IdentifyResult& result, const std::string& name,
                                      const OpenSetPoint& point) {
  return {name, rate_text(point.fnir), rate_text(point.fpir), score_text(users_threshold(result, point))};
}

ReportSection open_set_section(const IdentifyResult& result) {
  ReportTable table{.header = {"target FPIR", "FNIR", "FPIR", "threshold"}};
  for (std::size_t k = 0; k < result.rates.at_fpirs.size(); ++k)
    table.rows.push_back(open_set_row(result, target_text(result.asked.fpirs[k]), result.rates.at_fpirs[k]));
  for (const OpenSetPoint& point : result.rates.at_thresholds)
    table.rows.push_back(open_set_row(result, kUndefinedText, point));
  const std::string rank = count_text(result.asked.candidates);
  return {"Open set", {table}, {"A mate must reach the threshold and come within rank " + rank + "."}};
}

ReportSection search_intervals_section(const IdentifyResult& result, const SearchIntervals& intervals) {
  const SearchQuestions& asked = result.asked;
  ReportTable table;
  for (std::size_t k = 0; k < intervals.cmc.size(); ++k)
    table.rows.push_back({"within rank " + count_text(asked.ranks[k]), estimate_text(intervals.cmc[k])});
  for (const RetrievalFigure& figure : kRetrievalFigures)
    if (result.rates.retrieval) table.rows.push_back({figure.name, estimate_text(intervals.*figure.estimate)});
  for (std::size_t k = 0; k < intervals.fnirs.size(); ++k)
    table.rows.push_back({"FNIR at FPIR " + target_text(asked.fpirs[k]), estimate_text(intervals.fnirs[k])});
  const std::string note = "Intervals are approximate, and about new people searched in a gallery like this one. " +
                           concatenate("The probes have ", count_text(result.probe_identities), " identities.");
  return {percent_text(asked.confidence) + " intervals", {table}, {note}};
}

ReportTable closed_set_of_groups(const IdentifyResult& result) {
  ReportTable table{.header = {"group", "with a mate", "without"}};
  for (const Index rank : result.asked.ranks) table.header.push_back("rank " + count_text(rank));
  if (!result.searches.found.mate_ranks().empty()) table.header.emplace_back("mAP");
  for (const SearchRates& group : result.groups) {
    std::vector<std::string> cells{group.group, count_text(group.mated), count_text(group.non_mated)};
    for (const double rate : group.cmc) cells.push_back(rate_text(rate));
    if (group.retrieval) cells.push_back(rate_text(group.retrieval->map));
    cells.resize(table.header.size(), kUndefinedText);
    table.rows.push_back(cells);
  }
  return table;
}

ReportSection probe_groups_section(const IdentifyResult& result) {
  const auto table_at = [&](const std::string& caption, auto points, std::size_t k) {
    ReportTable table{caption, {"group", "FNIR", "FPIR", "threshold"}};
    for (const SearchRates& group : result.groups)
      table.rows.push_back(open_set_row(result, group.group, (group.*points)[k]));
    return table;
  };
  const SearchQuestions& asked = result.asked;
  ReportSection section{"Groups of probes", {closed_set_of_groups(result)}};
  for (std::size_t k = 0; k < asked.fpirs.size(); ++k)
    section.tables.push_back(
        table_at("At the shared threshold, for FPIR " + target_text(asked.fpirs[k]), &SearchRates::at_fpirs, k));
  for (std::size_t k = 0; k < asked.thresholds.size(); ++k)
    section.tables.push_back(table_at("At a fixed threshold", &SearchRates::at_thresholds, k));
  return section;
}

std::vector<ReportSection> search_sections(const IdentifyResult& result) {
  const SearchRates& rates = result.rates;
  const SearchOrigin& origin = result.searches.origin;
  std::vector<ReportSection> sections{search_summary(result)};
  if (!rates.cmc.empty()) sections.push_back(cmc_section(result));
  if (rates.retrieval) sections.push_back(retrieval_section(*rates.retrieval));
  if (!rates.at_fpirs.empty() || !rates.at_thresholds.empty()) sections.push_back(open_set_section(result));
  if (result.intervals) sections.push_back(search_intervals_section(result, *result.intervals));
  if (origin.labelled && !origin.groups.empty()) sections.push_back(probe_groups_section(result));
  return sections;
}

Plot cmc_plot(const Identification& found, Index deepest) {
  PlotSeries series{.y = found.cmc(deepest)};
  for (Index rank = 1; rank <= deepest; ++rank) series.x.push_back(double(rank));
  return {"CMC", {"Rank"}, {"Identification rate"}, {series}};
}

Plot open_set_plot(const Identification& found, Index candidates) {
  constexpr int kSteps = 60;  // evenly spaced on the log axis
  const double least = std::min(0.1, 1 / double(found.non_mated_probes()));
  PlotSeries series;
  for (int step = 0; step <= kSteps; ++step) {
    const double fpir = std::pow(least, double(step) / kSteps);
    series.x.push_back(fpir);
    series.y.push_back(found.at_fpir(fpir, candidates).fnir.value_or(1));
  }
  return {"Open set", {"FPIR", AxisScale::log}, {.label = "FNIR", .low = 0}, {series}};
}

std::vector<NamedPlot> search_plots(const IdentifyResult& result) {
  const Identification& found = result.searches.found;
  std::vector<NamedPlot> plots;
  if (!result.rates.cmc.empty()) plots.push_back({"cmc", cmc_plot(found, std::ranges::max(result.asked.ranks))});
  if (!result.rates.at_fpirs.empty()) plots.push_back({"open_set", open_set_plot(found, result.asked.candidates)});
  return plots;
}

}  // namespace

Document render(const IdentifyResult& result, const RenderOptions& options) {
  const SearchOrigin& origin = result.searches.origin;
  return {.title = origin.title,
          .opening = origin.opening,
          .sections = search_sections(result),
          .inputs = input_sentences(origin.inputs),
          .warnings = result.warnings,
          .plots = options.plots ? search_plots(result) : std::vector<NamedPlot>(),
          .json = searches_json(result)};
}

}  // namespace pairrank::app
