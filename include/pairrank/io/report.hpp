#pragma once

#include <cstddef>
#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/detail/markup.hpp>
#include <pairrank/io/plot.hpp>
#include <pairrank/io/svg.hpp>

namespace pairrank {

struct ReportTable {
  std::string caption{};
  std::vector<std::string> header{};             ///< Empty for a list of names and values.
  std::vector<std::vector<std::string>> rows{};  ///< The first cell of a row names it.
  std::vector<std::vector<double>> shades{};     ///< Optionally, from 0 to 1 for each cell, as in a heat map.
};

/// Shown in the order of its members.
struct ReportSection {
  std::string heading{};
  std::vector<ReportTable> tables{};
  std::vector<Plot> plots{};
  std::vector<std::string> notes{};
  bool folded = false;  ///< On a screen, only the heading shows until it is clicked. In print, all does.
};

struct Report {
  std::string title{};
  std::vector<std::string> warnings{};  ///< Shown before the sections.
  std::vector<ReportSection> sections{};
  std::vector<std::string> lead{};  ///< Sentences under the title, for those who read no further.
};

namespace detail {

inline constexpr std::string_view kReportHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 1060px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em; overflow-wrap: anywhere }
h2 { font-size: 1.15em; margin-top: 1.6em; border-bottom: 1px solid #bbb; break-after: avoid }
summary { cursor: pointer; margin-top: .8em; border-bottom: 1px solid #bbb; break-after: avoid }
summary h2 { display: inline; border: none }
details { break-after: avoid }
@media screen { details:not([open]) ~ * { display: none } div { overflow-x: auto } }
@media print { body { font-size: 11px } summary { list-style: none } section > svg { width: 49% } th, td { white-space: normal !important } }
table { border-collapse: collapse; margin: .7em 0; font-variant-numeric: tabular-nums; break-inside: avoid }
caption { text-align: left; font-weight: 600; padding: .2em .7em; white-space: nowrap }
th, td { padding: .25em .7em; text-align: right; border-bottom: 1px solid #e4e4e4; white-space: nowrap }
thead th { border-bottom-color: #888; white-space: normal; vertical-align: bottom }
tbody th { font-weight: normal }
th:first-child, .list td { text-align: left }
.list td { white-space: normal; overflow-wrap: anywhere }
section > svg { max-width: 100%; height: auto; vertical-align: top; margin-bottom: 1em }
p { color: #555; margin: .4em 0; overflow-wrap: anywhere }
.lead { color: #222; font-size: 1.1em }
.lead:first-of-type { font-weight: 600 }
.warning { color: #222; background: #fff4dc; border-left: 4px solid #e69f00; padding: .4em .8em }
.warning::before { content: 'Warning: '; font-weight: 600 }
@media screen and (max-width: 600px) { table { font-size: 13px } th, td, caption { padding: .25em .4em; white-space: normal } }
</style>
)";

inline std::string html_element(const std::string& tag, std::string_view text, const std::string& attributes = "") {
  return "<" + tag + attributes + ">" + escaped_markup(text) + "</" + tag + ">";
}

inline std::string html_table(const ReportTable& table) {
  std::string html = table.header.empty() ? "<div><table class='list'>" : "<div><table>";
  if (!table.caption.empty()) html += html_element("caption", table.caption);
  if (!table.header.empty()) {
    html += "<thead><tr>";
    for (const std::string& name : table.header) html += html_element("th", name, " scope='col'");
    html += "</tr></thead>";
  }
  html += "<tbody>\n";
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    html += "<tr>";
    for (std::size_t k = 0; k < table.rows[row].size(); ++k) {
      const double shade = row < table.shades.size() && k < table.shades[row].size() ? table.shades[row][k] : 0;
      const std::string style = shade > 0 ? concatenate(" style='background:rgba(213,94,0,", 0.5 * shade, ")'") : "";
      html += html_element(k == 0 ? "th" : "td", table.rows[row][k], k == 0 ? " scope='row'" : style);
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

}  // namespace detail

/// One page that needs no script, network or other file. Every string of the report stays text.
[[nodiscard]] inline std::string to_html(const Report& report) {
  using detail::html_element;
  std::string html = std::string(detail::kReportHead) + html_element("title", report.title) + "</head><body>\n" +
                     html_element("h1", report.title) + '\n';
  for (const std::string& sentence : report.lead) html += html_element("p", sentence, " class='lead'") + '\n';
  for (const std::string& warning : report.warnings) html += html_element("p", warning, " class='warning'") + '\n';
  for (const ReportSection& section : report.sections) {
    const std::string heading = html_element("h2", section.heading);
    // The content follows <details> and is hidden by a style, since browsers do not print what a closed one holds.
    html += "<section>" + (section.folded ? "<details><summary>" + heading + "</summary></details>" : heading) + '\n';
    for (const ReportTable& table : section.tables) html += detail::html_table(table);
    for (const Plot& plot : section.plots) html += to_svg(plot);
    for (const std::string& note : section.notes) html += html_element("p", note) + '\n';
    html += "</section>\n";
  }
  return html + "</body></html>\n";
}

inline void write_report(const std::filesystem::path& path, const Report& report) {
  write_atomically(path, [&](std::ostream& out) { out << to_html(report); });
}

}  // namespace pairrank
