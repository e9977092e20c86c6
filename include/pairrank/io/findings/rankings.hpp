#pragma once
// What is said of rankings of labels.

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iterator>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/csv.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/findings/detail/figures.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/io/models/table_classifier_fit.hpp>
#include <pairrank/labelrank/label_rankings.hpp>
#include <pairrank/labelrank/places.hpp>

namespace pairrank {
namespace detail {

/// Adds the section of the top-k errors that the rankings can show, and gives their JSON.
inline nlohmann::json add_top_errors(Findings& findings, std::string heading, const LabelRankings<std::string>& ranked,
                                     const std::vector<std::string>& labels, const std::vector<double>& weights) {
  nlohmann::json json{{"rows", labels.size()}};
  ReportTable table{.header = {"true label is not in", "share of rows"}};
  for (const Index k : {1, 2, 5}) {
    if (k >= std::ssize(ranked.classes) || k > std::ssize(ranked.rankings.at(0))) break;
    const double error = top_k_error(ranked, labels, weights, k);
    json[concatenate("top_", k, "_error")] = error;
    table.rows.push_back({concatenate("the top ", k), rate_text(error)});
  }
  findings.sections.push_back({std::move(heading), {std::move(table)}});
  return json;
}

/// Adds the section of Kendall's tau, and gives its JSON.
inline nlohmann::json add_tau(Findings& findings, std::string heading, const LabelRankings<std::string>& ranked,
                              const RowMatrix<double>& places, const std::vector<double>& weights) {
  const std::optional<double> tau = mean_kendall_tau(ranked, places, weights);
  if (!tau) findings.warnings.emplace_back("none of the rows measured orders two labels, so there is no Kendall's tau");
  ReportTable table{.header = {"agreement with the places", "mean of the rows"}};
  table.rows.push_back({"Kendall's tau", fixed_text(tau)});
  findings.sections.push_back({std::move(heading), {std::move(table)}});
  return {{"rows", places.rows()}, {"kendall_tau", json_number(tau)}};
}

}  // namespace detail

/// Adds how the fit ended, its notes, and the errors of its second fit. `weighted` says whether the rows had weights.
inline void add_classifier_fit(Findings& findings, const TableClassifierFit& fit, bool weighted) {
  findings.json["status"] = to_string(fit.status);
  findings.json["effective_rows"] = fit.effective_rows;
  findings.json["validation"] = nullptr;
  add_warnings(findings, fit.notes);
  if (weighted)
    findings.opening.push_back("Under their weights, they count as " + count_text(std::llround(fit.effective_rows)) +
                               " rows.");
  if (fit.held_out_weights.empty()) return;
  const std::string heading = "A second fit, measured on " + count_text(std::ssize(fit.held_out_weights)) +
                              " rows held out of it" + (weighted ? ", weighted:" : ":");
  findings.json["validation"] =
      fit.held_out_labels.empty()
          ? detail::add_tau(findings, heading, fit.held_out_rankings, fit.held_out_places, fit.held_out_weights)
          : detail::add_top_errors(findings, heading, fit.held_out_rankings, fit.held_out_labels, fit.held_out_weights);
}

/// Counts the rows whose duels hold a cycle, for a ranker that has duels.
inline void add_cycles(Findings& findings, const LabelRankings<std::string>& ranked) {
  const Index cyclic = std::count(ranked.cyclic.begin(), ranked.cyclic.end(), true);
  findings.json["cyclic_rows"] = cyclic;
  if (cyclic == 0) return;
  findings.opening.push_back("In " + count_text(cyclic) +
                             " of them the duels hold a cycle, which their margins settle.");
}

/// Adds how often each row's true label misses the top of its ranking.
inline void add_ranking_errors(Findings& findings, const LabelRankings<std::string>& ranked,
                               const std::vector<std::string>& labels) {
  const auto is_unknown = [&](const std::string& label) { return !std::ranges::binary_search(ranked.classes, label); };
  if (const auto unknown = std::ranges::find_if(labels, is_unknown); unknown != labels.end())
    findings.warnings.push_back(detail::concatenate(std::ranges::count_if(labels, is_unknown),
                                                    " of the labels, such as ", detail::excerpt(*unknown),
                                                    ", are unknown to the model and count as misses"));
  const std::vector<double> equal_weights(labels.size(), 1.0);
  findings.json.update(detail::add_top_errors(findings, "", ranked, labels, equal_weights));
}

/// Adds Kendall's tau between whole rankings and `places`, whose columns follow `ranked.classes`.
inline void add_ranking_agreement(Findings& findings, const LabelRankings<std::string>& ranked,
                                  const RowMatrix<double>& places) {
  findings.json.update(detail::add_tau(findings, "", ranked, places, std::vector(places.rows(), 1.0)));
}

/// Writes a line for each ranking, with its labels in the columns rank_1, rank_2, ...
inline void write_rankings_csv(const std::filesystem::path& path, const LabelRankings<std::string>& ranked) {
  const Index places = ranked.rankings.empty() ? std::ssize(ranked.classes) : std::ssize(ranked.rankings[0]);
  std::vector<std::string> cells = ranked.classes;
  for (std::string& cell : cells) cell = csv_cell(cell);
  const auto end_of = [places](Index place) { return place + 1 < places ? ',' : '\n'; };
  write_atomically(path, [&](std::ostream& out) {
    for (Index place = 0; place < places; ++place) out << "rank_" << place + 1 << end_of(place);
    for (const Ranking& ranking : ranked.rankings)
      for (Index place = 0; place < places; ++place) out << cells[ranking[place]] << end_of(place);
  });
}

}  // namespace pairrank
