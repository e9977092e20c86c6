#pragma once
// What a measuring command has found. One set of tables serves the terminal and the HTML report.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <pairrank/core/interval.hpp>
#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/report.hpp>
#include <pairrank/io/svg.hpp>

#include "command.hpp"

namespace pairrank::cli {

inline constexpr const char* kUndefined = "-";

/// JSON has no infinity, and null is kept for what is undefined.
inline Json json_number(std::optional<double> value) {
  if (!value) return nullptr;
  return std::isinf(*value) ? Json(*value > 0 ? "inf" : "-inf") : Json(*value);
}

inline Json json_interval(const std::optional<Interval>& interval) {
  return interval ? Json::array({json_number(interval->low), json_number(interval->high)}) : Json();
}

/// Four decimals, or more where four would show 0 or 1 wrongly, or three digits for a small rate.
inline std::string rate_text(std::optional<double> rate) {
  if (!rate) return kUndefined;
  if (*rate > 0 && *rate < 0.01) return detail::significant_text(*rate, 3);
  return *rate < 1 && *rate > 0.9999 ? fixed(*rate, 1 - int(std::floor(std::log10(1 - *rate)))) : fixed(*rate);
}

inline std::string interval_text(const std::optional<Interval>& interval) {
  return interval ? "[" + rate_text(interval->low) + ", " + rate_text(interval->high) + "]" : kUndefined;
}

inline std::string score_text(std::optional<double> score) { return score ? significant(*score, 7) : kUndefined; }

inline std::string count_text(double count) { return with_commas(std::llround(count)); }

struct Findings {
  Json json = Json::object();
  std::string title;
  std::vector<std::string> warnings;
  std::vector<ReportSection> sections;
  std::vector<std::pair<std::string, Plot>> plots;  ///< With the stem of each one's file.
  std::vector<std::vector<std::string>> settings;   ///< Names and values, for the report.

  Plot& plot(const std::string& stem) {
    return std::ranges::find(plots, stem, &decltype(plots)::value_type::first)->second;
  }
};

/// The flags that ask for pictures, and the writing of all that was found.
class Publisher {
 public:
  void declare(CLI::App& flags) {
    flags.add_option("--report", report_, "Write one self-contained HTML page")->type_name("FILE.html")->group("Files");
    flags.add_option("--plots", plots_, "Write each plot as SVG in this folder")->type_name("FOLDER")->group("Files");
    flags_ = &flags;
  }

  [[nodiscard]] bool wants_plots() const { return !report_.empty() || !plots_.empty(); }

  /// Before the work, so that a long run cannot end at a bad path.
  void check_paths(std::vector<std::string> outputs, const std::vector<std::string>& inputs) const {
    outputs.push_back(report_);
    std::erase(outputs, "");
    std::set<std::filesystem::path> seen;
    for (const std::string& path : outputs) {
      check_output(path, inputs);
      std::error_code ignored;
      if (!seen.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored)).second)
        refuse(path, ": two outputs have this name; give each its own");
    }
    if (plots_.empty()) return;
    std::error_code error;
    std::filesystem::create_directories(plots_, error);
    if (error) refuse(plots_, ": cannot make this folder (", error.message(), "); name another");
    check_writable(std::filesystem::path(plots_) / "roc.svg");
  }

  static void check_output(const std::string& path, const std::vector<std::string>& inputs) {
    if (path.empty()) return;
    std::error_code ignored;
    for (const std::string& input : inputs)
      if (std::filesystem::equivalent(path, input, ignored))
        refuse(path, ": this is also an input; name another file to write");
    check_writable(path);
  }

  void publish(Findings findings, Output& output) const {
    output.json = std::move(findings.json);
    output.warnings.insert(output.warnings.end(), findings.warnings.begin(), findings.warnings.end());
    output.text << findings.title << '\n';
    for (const ReportSection& section : findings.sections) print(section, output.text);
    if (!plots_.empty())
      for (const auto& [stem, plot] : findings.plots) write_svg(std::filesystem::path(plots_) / (stem + ".svg"), plot);
    if (report_.empty()) return;

    ReportSection pictures{.heading = "Plots"};
    for (auto& entry : findings.plots) pictures.plots.push_back(std::move(entry.second));
    findings.sections.insert(findings.sections.begin() + std::min<Index>(2, std::ssize(findings.sections)),
                             std::move(pictures));
    findings.settings.push_back({"Command", command_line()});
    findings.settings.push_back({"Version", "pairrank " PAIRRANK_VERSION});
    findings.sections.push_back({"Settings", {{.rows = std::move(findings.settings)}}});
    write_report(report_, {findings.title, output.warnings, std::move(findings.sections)});
  }

 private:
  static void print(const ReportSection& section, std::ostream& out) {
    out << '\n' << section.heading << '\n';
    for (const ReportTable& table : section.tables) {
      if (&table != section.tables.data()) out << '\n';
      if (!table.caption.empty()) out << "  " << table.caption << '\n';
      TextTable text(table.header.empty() ? table.rows.at(0) : table.header);
      for (std::size_t row = table.header.empty() ? 1 : 0; row < table.rows.size(); ++row) text.add(table.rows[row]);
      out << text;
    }
    for (const std::string& note : section.notes) out << "  " << note << '\n';
  }

  [[nodiscard]] std::string command_line() const {
    std::string line = "pairrank " + flags_->get_name();
    for (const CLI::Option* option : flags_->get_options()) {
      if (option->count() == 0) continue;
      if (option->nonpositional()) line += " " + option->get_name();
      if (option->get_expected() > 0) line += " " + CLI::detail::join(option->results(), ",");
    }
    return line;
  }

  std::string report_, plots_;
  const CLI::App* flags_ = nullptr;
};

}  // namespace pairrank::cli
