#include <cstddef>
#include <string_view>

#include "app/present/document.hpp"
#include "app/present/plain_text.hpp"

namespace pairrank::app {
namespace {

constexpr std::string_view kReportHead = R"(<!DOCTYPE html>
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

std::string html_element(const std::string& tag, std::string_view text, const std::string& attributes = "") {
  return "<" + tag + attributes + ">" + escaped_markup(text) + "</" + tag + ">";
}

std::string html_table(const ReportTable& table) {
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

/// On a screen, only the heading of a `folded` section shows until it is clicked. In print, all does.
std::string html_section(const ReportSection& section, bool folded, const std::vector<NamedPlot>& plots = {}) {
  const std::string heading = html_element("h2", section.heading);
  // The content follows <details> and is hidden by a style, since browsers do not print what a closed one holds.
  std::string html = "<section>" + (folded ? "<details><summary>" + heading + "</summary></details>" : heading) + '\n';
  for (const ReportTable& table : section.tables) html += html_table(table);
  for (const NamedPlot& named : plots) html += to_svg(named.plot);
  for (const std::string& note : section.notes) html += html_element("p", note) + '\n';
  return html + "</section>\n";
}

/// Two sections come before the plots. The others are folded away if there are sentences to stand for them.
std::string html_sections(const Document& document) {
  constexpr std::size_t kLeadingSections = 2;  // such as the summary and the operating points
  std::vector<ReportSection> sections = document.sections;
  if (!document.closing.empty()) sections.push_back({.heading = "Notes", .notes = document.closing});
  if (!document.inputs.empty()) sections.push_back({.heading = "Inputs", .notes = document.inputs});
  std::string leading, details;
  for (std::size_t k = 0; k < sections.size(); ++k) {
    const bool leads = k < kLeadingSections;
    (leads ? leading : details) += html_section(sections[k], !leads && !document.in_brief.empty());
  }
  const std::string plots = document.plots.empty() ? "" : html_section({.heading = "Plots"}, false, document.plots);
  return leading + plots + details;
}

std::string html_paragraphs(const std::vector<std::string>& sentences, const std::string& style) {
  std::string html;
  for (const std::string& sentence : sentences) html += html_element("p", sentence, " class='" + style + "'") + '\n';
  return html;
}

}  // namespace

std::string to_html(const Document& document, const OptionNames& names, const ReportTable& settings) {
  std::string html = std::string(kReportHead) + html_element("title", document.title) + "</head><body>\n";
  html += html_element("h1", document.title) + '\n';
  html += html_paragraphs(document.opening, "lead");
  html += html_paragraphs(document.in_brief, "lead");
  html += html_paragraphs(worded_warnings(document, names), "warning");
  html += html_sections(document);
  if (!settings.rows.empty()) html += html_section({.heading = "Settings", .tables = {settings}}, true);
  return valid_utf8(html + "</body></html>\n");
}

}  // namespace pairrank::app
