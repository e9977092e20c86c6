#pragma once
// The 1:N rates of groups of probes, at the thresholds that they share.

#include <iterator>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/findings/detail/group_rates.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/io/findings/identification.hpp>
#include <pairrank/roc/identification.hpp>

namespace pairrank {
namespace detail {

/// Adds the group's row to `table`, and gives its JSON.
inline nlohmann::json add_closed_set_row(ReportTable& table, const std::string& name, const Identification& found,
                                         const std::vector<Index>& ranks) {
  nlohmann::json json{{"mated_probes", found.mated_probes()},
                      {"non_mated_probes", found.non_mated_probes()},
                      {"cmc", nlohmann::json::array()}};
  std::vector<std::string> cells{name, count_text(found.mated_probes()), count_text(found.non_mated_probes())};
  if (found.mated_probes() > 0) {
    for (const Index rank : ranks) {
      const double rate = found.cmc(rank).back();
      json["cmc"].push_back({{"rank", rank}, {"rate", rate}});
      cells.push_back(rate_text(rate));
    }
    if (!found.mate_ranks().empty()) {
      const Retrieval figures = found.retrieval();
      json["retrieval"] = retrieval_json(figures);
      cells.push_back(rate_text(figures.map));
    }
  }
  cells.resize(table.header.size(), kUndefinedText);
  table.rows.push_back(std::move(cells));
  return json;
}

/// With no threshold, no search returns anything.
inline OpenSetPoint open_set_at(const Identification& found, std::optional<double> threshold, Index candidates) {
  if (threshold) return found.at_threshold(*threshold, candidates);
  OpenSetPoint point;
  if (found.non_mated_probes() > 0) point.fpir = 0;
  if (found.mated_probes() > 0) point.fnir = 1;
  return point;
}

}  // namespace detail

/// Comes after `add_identification`, with the same `asked`. `groups` has one for each probe, or "" for none.
inline void add_groups(Findings& findings, const Identification& found, std::span<const std::string> groups,
                       const ReportedSearches& asked = {}) {
  detail::check_length("add_groups", "groups", std::ssize(groups), "found", std::ssize(found.searches()));
  std::map<std::string, std::vector<Index>> probes_of;
  for (Index probe = 0; probe < std::ssize(groups); ++probe) probes_of[groups[probe]].push_back(probe);
  detail::add_ungrouped(findings, std::ssize(probes_of[""]), "probes");
  probes_of.erase("");

  ReportTable closed_set{.header = {"group", "with a mate", "without"}};
  for (const Index rank : asked.ranks) closed_set.header.push_back("rank " + count_text(rank));
  if (!found.mate_ranks().empty()) closed_set.header.emplace_back("mAP");
  std::vector<std::pair<std::string, Identification>> parts;
  for (const auto& [name, probes] : probes_of) {
    parts.emplace_back(name, found.of_probes(probes));
    findings.json["groups"][name] = detail::add_closed_set_row(closed_set, name, parts.back().second, asked.ranks);
  }
  ReportSection section{"Groups of probes", {std::move(closed_set)}};

  const ReportedPoints& points = findings.points;
  const auto add_point = [&](const std::string& caption, const char* list, std::optional<double> threshold) {
    ReportTable table{caption, {"group", "FNIR", "FPIR", "threshold"}};
    for (const auto& [name, part] : parts) {
      const OpenSetPoint point = detail::open_set_at(part, threshold, asked.candidates);
      findings.json["groups"][name][list].push_back(detail::add_open_set_point(table, name, point, points));
    }
    section.tables.push_back(std::move(table));
  };
  for (const double target : points.rates)
    add_point("At the shared threshold, for FPIR " + detail::target_text(target), "points",
              found.at_fpir(target, asked.candidates).threshold);
  for (const double threshold : points.thresholds)
    add_point("At a fixed threshold", "at_thresholds", detail::oriented(points, threshold));
  findings.sections.push_back(std::move(section));
}

}  // namespace pairrank
