#pragma once
// What is said of 1:N searches.

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/csv.hpp>
#include <pairrank/io/findings/curve.hpp>
#include <pairrank/io/findings/detail/points.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/roc/identification.hpp>

namespace pairrank {

struct ReportedSearches {
  std::vector<Index> ranks{1, 5, 10, 20};  ///< Of the CMC.
  ReportedPoints points{};                 ///< Of the open set.
  Index candidates = 1;                    ///< How many rows a search returns. A mate beyond them is a miss.
  bool plots = false;                      ///< Add the plots "cmc" and "open_set".
};

namespace detail {

inline void add_cmc(Findings& findings, const Identification& found, const ReportedSearches& asked) {
  findings.json["cmc"] = nlohmann::json::array();
  if (found.mated_probes() == 0 || asked.ranks.empty()) return;
  check_at_least("add_identification", "ranks", std::ranges::min(asked.ranks), 1);
  const std::vector<double> cmc = found.cmc(std::ranges::max(asked.ranks));
  ReportTable table{.header = {"rank", "identification rate"}};
  for (const Index rank : asked.ranks) {
    findings.json["cmc"].push_back({{"rank", rank}, {"rate", cmc[rank - 1]}});
    table.rows.push_back({count_text(rank), rate_text(cmc[rank - 1])});
  }
  findings.sections.push_back({"Closed set (CMC)", {std::move(table)}, {}, {"A tie counts against the mate."}});
  if (!asked.plots) return;
  PlotSeries series{.y = cmc};
  for (Index rank = 1; rank <= std::ssize(cmc); ++rank) series.x.push_back(double(rank));
  findings.plots.emplace_back("cmc", Plot{"CMC", {"Rank"}, {"Identification rate"}, {std::move(series)}});
}

inline nlohmann::json retrieval_json(const Retrieval& figures) {
  return {{"map", figures.map},
          {"minp", figures.minp},
          {"map_at_r", figures.map_at_r},
          {"r_precision", figures.r_precision}};
}

inline void add_retrieval(Findings& findings, const Retrieval& figures) {
  findings.json["retrieval"] = retrieval_json(figures);
  ReportTable table;
  table.rows.push_back({"mAP", rate_text(figures.map)});
  table.rows.push_back({"mINP", rate_text(figures.minp)});
  table.rows.push_back({"MAP@R", rate_text(figures.map_at_r)});
  table.rows.push_back({"R-precision", rate_text(figures.r_precision)});
  findings.sections.push_back(
      {"Retrieval", {std::move(table)}, {}, {"Each is a mean over the probes that have a mate."}});
}

inline Plot open_set_plot(const Identification& found, Index candidates) {
  constexpr int kSteps = 60;  // evenly spaced on the log axis
  const double least = std::min(0.1, 1 / double(found.non_mated_probes()));
  PlotSeries series;
  for (int step = 0; step <= kSteps; ++step) {
    const double fpir = std::pow(least, double(step) / kSteps);
    series.x.push_back(fpir);
    series.y.push_back(*found.at_fpir(fpir, candidates).fnir);
  }
  return {"Open set", {"FPIR", AxisScale::log}, {.label = "FNIR", .low = 0}, {std::move(series)}};
}

/// Adds the point's row to `table`, and gives its JSON.
inline nlohmann::json add_open_set_point(ReportTable& table, std::string name, const OpenSetPoint& point,
                                         const ReportedPoints& points) {
  const std::optional<double> threshold = shown_threshold(points, point.threshold);
  table.rows.push_back({std::move(name), rate_text(point.fnir), rate_text(point.fpir), score_text(threshold)});
  return {{"fpir", json_number(point.fpir)}, {"fnir", json_number(point.fnir)}, {"threshold", json_number(threshold)}};
}

inline void add_open_set(Findings& findings, const Identification& found, const ReportedSearches& asked) {
  const auto strangers = double(found.non_mated_probes());
  const bool open = strangers > 0 && found.mated_probes() > 0;
  findings.points = asked.points;
  ReportedPoints& points = findings.points;
  if (points.rates.empty() && open) points.rates = usual_rates(strangers);

  findings.json["candidates"] = asked.candidates;
  findings.json["points"] = nlohmann::json::array();
  ReportTable table{.header = {"target FPIR", "FNIR", "FPIR", "threshold"}};
  for (const double target : points.rates) {
    const OpenSetPoint point = found.at_fpir(target, asked.candidates);
    nlohmann::json entry = add_open_set_point(table, target_text(target), point, points);
    entry["target_fpir"] = target;
    entry["below_resolution"] = point.below_resolution;
    findings.json["points"].push_back(std::move(entry));
    if (point.below_resolution && target > 0)
      findings.warnings.push_back(concatenate(strangers, " probes without a mate cannot show an FPIR of ", target,
                                              ", so that row gives the FNIR with no false alarm"));
  }
  for (const double threshold : points.thresholds) {
    const OpenSetPoint point = found.at_threshold(oriented(points, threshold), asked.candidates);
    findings.json["at_thresholds"].push_back(add_open_set_point(table, kUndefinedText, point, points));
  }
  if (table.rows.empty()) return;
  const std::string note = "A mate must reach the threshold and come within rank " + count_text(asked.candidates) + ".";
  findings.sections.push_back({"Open set", {std::move(table)}, {}, {note}});
  if (open && asked.plots) findings.plots.emplace_back("open_set", open_set_plot(found, asked.candidates));
}

}  // namespace detail

/// Adds the counts of probes, the CMC, the open-set rates and, if every mate was ranked, the retrieval figures.
inline void add_identification(Findings& findings, const Identification& found, const ReportedSearches& asked = {}) {
  if (found.mated_probes() == 0)
    findings.warnings.emplace_back("no probe has a mate in the gallery; check that both are labelled alike");
  findings.json["mated_probes"] = found.mated_probes();
  findings.json["non_mated_probes"] = found.non_mated_probes();
  ReportTable summary;
  summary.rows.push_back({"probes with a mate", count_text(found.mated_probes())});
  summary.rows.push_back({"probes without", count_text(found.non_mated_probes())});
  findings.sections.push_back({"Summary", {std::move(summary)}});
  detail::add_cmc(findings, found, asked);
  const bool ranked_all_mates = found.mated_probes() > 0 && !found.mate_ranks().empty();
  if (ranked_all_mates) detail::add_retrieval(findings, found.retrieval());
  detail::add_open_set(findings, found, asked);
}

/// For probes whose identities are unknown, so that the searches have candidates but no rates.
inline void add_plain_searches(Findings& findings, const Identification& found) {
  const Index probes = std::ssize(found.searches());
  findings.json["unlabelled_probes"] = probes;
  ReportTable summary;
  summary.rows.push_back({"probes", count_text(probes)});
  findings.sections.push_back({"Summary", {std::move(summary)}, {}, {"They have no identities, so no rate is known."}});
}

/// Writes a line for each candidate of each probe, with the rows and the identities of both. `probe_identities` is
/// empty if they are unknown. Any keys follow in further columns.
inline void write_candidates_csv(const std::filesystem::path& path, const Identification& found,
                                 std::span<const std::string> probe_identities,
                                 std::span<const std::string> gallery_identities,
                                 std::span<const std::string> probe_keys = {},
                                 std::span<const std::string> gallery_keys = {}) {
  const Index probes = std::ssize(found.searches());
  if (!probe_identities.empty())
    detail::check_length("write_candidates_csv", "probe_identities", std::ssize(probe_identities), "found", probes);
  if (!probe_keys.empty())
    detail::check_length("write_candidates_csv", "probe_keys", std::ssize(probe_keys), "found", probes);
  if (!gallery_keys.empty())
    detail::check_length("write_candidates_csv", "gallery_keys", std::ssize(gallery_keys), "gallery_identities",
                         std::ssize(gallery_identities));
  write_atomically(path, [&](std::ostream& out) {
    out << "probe_row,probe_identity,rank,gallery_row,gallery_identity,score"
        << (probe_keys.empty() ? "" : ",probe_key") << (gallery_keys.empty() ? "" : ",gallery_key") << '\n';
    for (Index probe = 0; probe < probes; ++probe) {
      const std::string identity = probe_identities.empty() ? "" : csv_cell(probe_identities[probe]);
      const std::vector<Candidate>& candidates = found.searches()[probe].candidates;
      for (Index place = 0; place < std::ssize(candidates); ++place) {
        const Candidate& candidate = candidates[place];
        out << probe << ',' << identity << ',' << place + 1 << ',' << candidate.row << ','
            << csv_cell(gallery_identities[candidate.row]) << ',' << csv_cell(candidate.score);
        if (!probe_keys.empty()) out << ',' << csv_cell(probe_keys[probe]);
        if (!gallery_keys.empty()) out << ',' << csv_cell(gallery_keys[candidate.row]);
        out << '\n';
      }
    }
  });
}

}  // namespace pairrank
