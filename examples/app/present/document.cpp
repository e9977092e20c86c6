#include <cmath>
#include <cstddef>

#include "app/present/document.hpp"
#include "app/present/plain_text.hpp"

namespace pairrank::app {
namespace {

std::string line_of(const std::string& text) { return without_controls(text) + '\n'; }

std::string section_text(const ReportSection& section) {
  std::string text = section.heading.empty() ? "" : line_of(section.heading);
  for (std::size_t k = 0; k < section.tables.size(); ++k) text += (k > 0 ? "\n" : "") + to_text(section.tables[k]);
  for (const std::string& note : section.notes) text += "  " + line_of(note);
  return text;
}

}  // namespace

Json json_number(std::optional<double> value) {
  if (!value) return nullptr;
  if (std::isinf(*value)) return *value > 0 ? "inf" : "-inf";
  return *value;
}

Json json_interval(const std::optional<Interval>& interval) {
  if (!interval) return nullptr;
  return Json::array({json_number(interval->low), json_number(interval->high)});
}

std::string valid_utf8(const std::string& text) {
  const std::string quoted = Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  return Json::parse(quoted).get<std::string>();
}

std::string terminal_line(const std::string& text) { return valid_utf8(line_of(text)); }

std::vector<std::string> worded_warnings(const Document& document, const OptionNames& names) {
  using enum Json::error_handler_t;
  std::vector<std::string> sentences;
  sentences.reserve(document.warnings.size());
  for (const Warning& warning : document.warnings) sentences.push_back(in_words(warning.diagnostic(), names));
  if (document.json.dump(-1, ' ', false, replace) != document.json.dump(-1, ' ', false, ignore))
    sentences.emplace_back(
        "some names are not UTF-8 text, so \uFFFD stands for their special letters; save the files as UTF-8");
  return sentences;
}

std::string to_text(const Document& document, const OptionNames& names) {
  std::string text = line_of(document.title);
  for (const std::string& sentence : document.opening) text += line_of(sentence);
  for (const ReportSection& section : document.sections) text += '\n' + section_text(section);
  for (const std::string& sentence : document.closing) text += line_of(sentence);
  if (!document.inputs.empty()) text += '\n' + section_text({.heading = "Inputs", .notes = document.inputs});
  const std::vector<std::string> warnings = worded_warnings(document, names);
  if (!warnings.empty()) text += '\n';
  for (const std::string& warning : warnings) text += "Warning: " + line_of(warning);
  return valid_utf8(text);
}

std::string to_json(const Document& document, const OptionNames& names) {
  Json json = document.json;
  json["warnings"] = worded_warnings(document, names);
  // JSON escapes the control characters above U+007E only along with all else that is not ASCII.
  const std::string one_line = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  const bool has_controls = without_controls(one_line) != one_line;
  return json.dump(2, ' ', has_controls, Json::error_handler_t::replace) + '\n';
}

}  // namespace pairrank::app
