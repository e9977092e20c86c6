#pragma once
// Where findings go: standard output, a report and plots.

#include <string>

#include "command.hpp"

namespace pairrank::cli {

/// Refuses an output that cannot be written, is also an input, or has the path of another. Makes the plots' folder.
/// It comes before the work, so that a long run cannot end at a bad path.
void check_paths(const NamedPaths& paths);

class OutputFlags {
 public:
  void declare_files(Flags& flags);
  void declare_json(Flags& flags);

  [[nodiscard]] bool wants_plots() const { return !report_.empty() || !plots_.empty(); }

  /// Writes the files, and then prints.
  void publish(const Findings& findings, const std::string& command_line) const;

 private:
  std::string report_, plots_;
  bool as_json_ = false;
};

}  // namespace pairrank::cli
