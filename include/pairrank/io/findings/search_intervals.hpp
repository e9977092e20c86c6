#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/io/findings/detail/figures.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/io/findings/identification.hpp>
#include <pairrank/roc/search_intervals.hpp>

namespace pairrank {
namespace detail {

inline void add_search_intervals(Findings& findings, const SearchIntervals& intervals,
                                 const SearchIntervalOptions& options, Index identities) {
  ReportTable table;
  for (std::size_t k = 0; k < intervals.cmc.size(); ++k) {
    findings.json["cmc"][k]["rate_interval"] = json_interval(intervals.cmc[k].interval);
    table.rows.push_back({"within rank " + count_text(options.ranks[k]), estimate_text(intervals.cmc[k])});
  }
  const auto add_retrieval = [&](const char* name, const char* key, const IntervalEstimate& figure) {
    if (!figure.value) return;
    findings.json["retrieval"][key] = json_interval(figure.interval);
    table.rows.push_back({name, estimate_text(figure)});
  };
  add_retrieval("mAP", "map_interval", intervals.map);
  add_retrieval("mINP", "minp_interval", intervals.minp);
  add_retrieval("MAP@R", "map_at_r_interval", intervals.map_at_r);
  add_retrieval("R-precision", "r_precision_interval", intervals.r_precision);
  for (std::size_t k = 0; k < intervals.fnirs.size(); ++k) {
    findings.json["points"][k]["fnir_interval"] = json_interval(intervals.fnirs[k].interval);
    table.rows.push_back({"FNIR at FPIR " + target_text(options.fpirs[k]), estimate_text(intervals.fnirs[k])});
  }
  findings.json["confidence"] = options.confidence;
  const std::string note = "Intervals are approximate, and about new people searched in a gallery like this one. " +
                           concatenate("The probes have ", count_text(identities), " identities.");
  findings.sections.push_back({percent_text(options.confidence) + " intervals", {std::move(table)}, {}, {note}});
}

}  // namespace detail

/// Adds the intervals of the CMC, of the retrieval figures and of the FNIR at each FPIR. It comes after
/// `add_identification`, with the same `asked`. `identities` has the identity of each probe.
template <LabelRange L>
void add_intervals(Findings& findings, const Identification& found, const L& identities,
                   const ReportedSearches& asked = {}) {
  if (found.mated_probes() == 0) return;  // `add_identification` has warned of it
  const SearchIntervalOptions options{.ranks = asked.ranks,
                                      .fpirs = findings.points.rates,
                                      .open_set_rank = asked.candidates,
                                      .confidence = asked.points.confidence};
  detail::add_search_intervals(findings, search_intervals(found, identities, options), options,
                               std::ssize(encode_labels(identities).classes));
}

}  // namespace pairrank
