#pragma once
// A result as its job renders it, and the three forms in which that is shown.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "app/present/figures.hpp"
#include "app/present/plot.hpp"
#include "app/present/table.hpp"
#include "app/wording.hpp"

namespace pairrank::app {

using Json = nlohmann::json;

struct RenderOptions {
  OptionNames names = [](const std::string& name) { return name; };
  bool plots = false;  ///< Plots take time, so they are made only for a page.

  /// For a table or a note that mentions an option.
  [[nodiscard]] std::string name(const std::string& option) const { return names(option).value_or(option); }
};

/// Shown in the order of its members.
struct ReportSection {
  std::string heading{};
  std::vector<ReportTable> tables{};
  std::vector<std::string> notes{};
};

struct NamedPlot {
  std::string name;  ///< Short, and fit for a file.
  Plot plot;
};

struct Document {
  std::string title{};
  std::vector<std::string> opening{};   ///< Sentences under the title.
  std::vector<std::string> in_brief{};  ///< The main results in plain words. Only the page has them.
  std::vector<ReportSection> sections{};
  std::vector<std::string> closing{};  ///< Sentences after the sections.
  std::vector<std::string> inputs{};   ///< Sentences on how the input was read.
  std::vector<Warning> warnings{};
  std::vector<NamedPlot> plots{};
  Json json = Json::object();  ///< The figures, without the warnings.
};

/// JSON has no infinity, and null is kept for what is undefined.
Json json_number(std::optional<double> value);
Json json_interval(const std::optional<Interval>& interval);

/// For anything with a `value` and an `interval`.
Json estimate_json(const auto& estimate) {
  return {{"value", json_number(estimate.value)}, {"interval", json_interval(estimate.interval)}};
}

/// With U+FFFD for each byte that is not UTF-8, as the accented letters of a Latin-1 file are not.
std::string valid_utf8(const std::string& text);

/// One line that is safe to print.
std::string terminal_line(const std::string& text);

/// The warnings in a front end's words, and one more if a name cannot be shown as it is.
std::vector<std::string> worded_warnings(const Document& document, const OptionNames& names);

/// For a terminal: everything but the plots.
std::string to_text(const Document& document, const OptionNames& names);

/// The figures and the warnings, as the text of one JSON object.
std::string to_json(const Document& document, const OptionNames& names);

/// One page that needs no script, network or other file. It ends with `settings`, if that has rows.
std::string to_html(const Document& document, const OptionNames& names, const ReportTable& settings = {});

}  // namespace pairrank::app
