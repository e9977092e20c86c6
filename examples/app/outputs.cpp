#include <cstddef>
#include <filesystem>
#include <ostream>
#include <system_error>

#include <pairrank/io/atomic_write.hpp>

#include "app/outputs.hpp"

namespace pairrank::app {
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
      refuse(in_file(output), "two outputs have this name", cure("give each its own"));
    if (file.extension() == ".svg" && is_same_output(file, folder / file.filename()))
      refuse(in_file(output), option("plots"), " writes the SVG files of this folder", cure("name another file"));
  }
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) refuse(in_file(folder), "cannot make this folder (", error.message(), ")", cure("name another"));
  check_writable(fs::path(folder) / "roc.svg");
}

}  // namespace

void check_paths(const NamedPaths& paths) {
  for (std::size_t k = 0; k < paths.outputs.size(); ++k) {
    const std::string& output = paths.outputs[k];
    for (const std::string& input : paths.inputs)
      if (is_same_file(output, input))
        refuse(in_file(output), "this is also an input", cure("name another file to write"));
    for (std::size_t earlier = 0; earlier < k; ++earlier)
      if (is_same_output(output, paths.outputs[earlier]))
        refuse(in_file(output), "two outputs have this name", cure("give each its own"));
  }
  for (const std::string& folder : paths.plot_folders) prepare_plot_folder(folder, paths.outputs);
  for (const std::string& output : paths.outputs) check_writable(output);
}

void write_plots(const std::string& folder, const Document& document) {
  for (const auto& [name, plot] : document.plots)
    write_text(fs::path(folder) / (name + ".svg"), valid_utf8(to_svg(plot)));
}

void write_text(const std::string& path, const std::string& text) {
  write_atomically(path, [&](std::ostream& out) { out << text; });
}

}  // namespace pairrank::app
