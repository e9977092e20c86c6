#pragma once
// The files that a run writes beside its results.

#include <string>
#include <vector>

#include "app/present/document.hpp"

namespace pairrank::app {

struct NamedPaths {
  std::vector<std::string> inputs, outputs, plot_folders;
};

/// Refuses an output that cannot be written, is also an input, or has the path of another. Makes the plots' folder.
/// It comes before the work, so that a long run cannot end at a bad path.
void check_paths(const NamedPaths& paths);

/// Each plot as NAME.svg.
void write_plots(const std::string& folder, const Document& document);

void write_text(const std::string& path, const std::string& text);

}  // namespace pairrank::app
