#include <cstddef>
#include <filesystem>
#include <iostream>
#include <system_error>
#include <utility>

#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/report.hpp>
#include <pairrank/io/svg.hpp>

#include "outputs.hpp"

namespace pairrank::cli {
namespace {

namespace fs = std::filesystem;

/// The file that writing to `path` would make or replace, whether or not it exists yet.
fs::path destination(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  return error ? fs::absolute(path).lexically_normal() : resolved;
}

bool is_same_file(const fs::path& first, const fs::path& second) {
  std::error_code ignored;
  return fs::equivalent(first, second, ignored);
}

bool is_same_output(const fs::path& first, const fs::path& second) {
  return destination(first) == destination(second) || is_same_file(first, second);
}

void prepare_plot_folder(const std::string& folder, const std::vector<std::string>& outputs) {
  for (const std::string& output : outputs) {
    const fs::path file = destination(output);
    if (is_same_output(file / "", fs::path(folder) / ""))
      refuse(output, ": two outputs have this name; give each its own");
    if (file.extension() == ".svg" && is_same_output(file, folder / file.filename()))
      refuse(output, ": --plots writes the SVG files of this folder; name another file");
  }
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) refuse(folder, ": cannot make this folder (", error.message(), "); name another");
  check_writable(fs::path(folder) / "roc.svg");
}

void write_text(const fs::path& path, const std::string& text) {
  write_atomically(path, [&](std::ostream& out) { out << valid_utf8(text); });
}

}  // namespace

void check_paths(const NamedPaths& paths) {
  for (std::size_t k = 0; k < paths.outputs.size(); ++k) {
    const std::string& output = paths.outputs[k];
    for (const std::string& input : paths.inputs)
      if (is_same_file(output, input)) refuse(output, ": this is also an input; name another file to write");
    for (std::size_t earlier = 0; earlier < k; ++earlier)
      if (is_same_output(output, paths.outputs[earlier]))
        refuse(output, ": two outputs have this name; give each its own");
  }
  for (const std::string& folder : paths.plot_folders) prepare_plot_folder(folder, paths.outputs);
  for (const std::string& output : paths.outputs) check_writable(output);
}

void OutputFlags::declare_files(Flags& flags) {
  flags.add("--report", report_, "Write one self-contained HTML page").writes("FILE.html").under("Files");
  flags.add("--plots", plots_, "Write each plot as SVG in this folder").writes_plots().under("Files");
}

void OutputFlags::declare_json(Flags& flags) { flags.add_switch("--json", as_json_, "Print the results as JSON"); }

void OutputFlags::publish(const Findings& findings, const std::string& command_line) const {
  if (!plots_.empty())
    for (const auto& [name, plot] : findings.plots) write_text(fs::path(plots_) / (name + ".svg"), to_svg(plot));
  if (!report_.empty()) {
    ReportTable settings;
    settings.rows.push_back({"Command", command_line});
    settings.rows.push_back({"Version", "pairrank " PAIRRANK_VERSION});
    Report report = to_report(findings);
    report.sections.push_back({.heading = "Settings", .tables = {std::move(settings)}, .folded = true});
    write_text(report_, to_html(report));
  }
  std::cout << (as_json_ ? to_json(findings) : to_text(findings));
  if (!std::cout.flush()) refuse("cannot write the results to standard output; check the disk or the pipe");
}

}  // namespace pairrank::cli
