#pragma once
// Opt-in, like all of io/findings/: needs nlohmann-json.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include <pairrank/io/plot.hpp>
#include <pairrank/io/report.hpp>
#include <pairrank/io/report_text.hpp>

namespace pairrank {

/// The operating points that a run reports.
struct ReportedPoints {
  std::vector<double> rates{};       ///< Target FPRs or, in a search, FPIRs. By default, the `usual_rates`.
  std::vector<double> thresholds{};  ///< In the user's own numbers.
  bool distances = false;            ///< Those numbers are distances, and the scores are their negatives.
  double confidence = 0.95;          ///< Of a search's intervals, and of those for the error of sampling.
};

/// What a run has found, for any front end. The `add_*` functions of this folder fill it from the library's results;
/// `to_text`, `to_json` and `to_report` show it.
struct Findings {
  std::string title{};
  std::vector<std::string> opening{};  ///< Sentences under the title.
  std::vector<ReportSection> sections{};
  std::vector<std::string> closing{};                 ///< Sentences after the sections.
  std::vector<std::string> inputs{};                  ///< Sentences on how the files were read.
  std::vector<std::string> warnings{};                ///< Like the library's errors, they name options in backticks.
  std::vector<std::pair<std::string, Plot>> plots{};  ///< Each with a short name, fit for a file.
  nlohmann::json json = nlohmann::json::object();
  /// The main results in plain words. They open a report, after `opening`, and are not printed.
  std::vector<std::string> in_brief{};
  ReportedPoints points{};  ///< Set by `add_curve` or `add_identification`, for what adds to their points.
  /// How tables and notes spell an option. A program would turn max_fpr into --max-fpr.
  std::function<std::string(const std::string&)> option_name = [](const std::string& name) { return name; };
};

inline void add_warnings(Findings& findings, const std::vector<std::string>& warnings) {
  findings.warnings.insert(findings.warnings.end(), warnings.begin(), warnings.end());
}

/// With U+FFFD for each byte that is not UTF-8, as the accented letters of a Latin-1 file are not.
[[nodiscard]] inline std::string valid_utf8(const std::string& text) {
  const std::string quoted = nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return nlohmann::json::parse(quoted).get<std::string>();
}

/// Warns if a name among the findings cannot be shown as it is. Two such names may then look alike.
inline void warn_of_invalid_text(Findings& findings) {
  using enum nlohmann::json::error_handler_t;
  if (findings.json.dump(-1, ' ', false, replace) == findings.json.dump(-1, ' ', false, ignore)) return;
  findings.warnings.emplace_back(
      "some names are not UTF-8 text, so \uFFFD stands for their special letters; save the files as UTF-8");
}

/// For a terminal: everything but the plots.
[[nodiscard]] inline std::string to_text(const Findings& findings) {
  std::string text = findings.title + '\n';
  for (const std::string& sentence : findings.opening) text += sentence + '\n';
  for (const ReportSection& section : findings.sections) text += '\n' + to_text(section);
  for (const std::string& sentence : findings.closing) text += sentence + '\n';
  if (!findings.inputs.empty()) text += '\n' + to_text(ReportSection{.heading = "Inputs", .notes = findings.inputs});
  if (!findings.warnings.empty()) text += '\n';
  for (const std::string& warning : findings.warnings) text += "Warning: " + warning + '\n';
  return valid_utf8(text);
}

/// The figures and the warnings, as the text of one JSON object.
[[nodiscard]] inline std::string to_json(const Findings& findings) {
  nlohmann::json json = findings.json;
  json["warnings"] = findings.warnings;
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

/// For `write_report`. The page opens with the sentences, the warnings, two sections and the plots. The other
/// sections are folded away if there are sentences to stand for them.
[[nodiscard]] inline Report to_report(const Findings& findings) {
  Report report{findings.title, findings.warnings, findings.sections, findings.opening};
  report.lead.insert(report.lead.end(), findings.in_brief.begin(), findings.in_brief.end());
  std::vector<ReportSection>& sections = report.sections;
  if (!findings.closing.empty()) sections.push_back({.heading = "Notes", .notes = findings.closing});
  if (!findings.inputs.empty()) sections.push_back({.heading = "Inputs", .notes = findings.inputs});

  constexpr std::ptrdiff_t kLeadingSections = 2;  // such as the summary and the operating points
  const auto details = sections.begin() + std::min(kLeadingSections, std::ssize(sections));
  for (auto section = details; section != sections.end(); ++section) section->folded = !findings.in_brief.empty();
  ReportSection pictures{.heading = "Plots"};
  for (const auto& [name, plot] : findings.plots) pictures.plots.push_back(plot);
  if (!pictures.plots.empty()) sections.insert(details, std::move(pictures));
  return report;
}

}  // namespace pairrank
