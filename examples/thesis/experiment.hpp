#pragma once
// An experiment is one file of this folder that defines a `const Experiment`. The program finds it by itself.

#include <cstdint>
#include <filesystem>
#include <iostream>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "../support/text_table.hpp"
#include "app/present/plot.hpp"

namespace pairrank::thesis {

using app::AxisScale, app::Plot, app::PlotSeries, app::SeriesStyle;

using examples::fixed;
using examples::significant;
using examples::TextTable;
using examples::with_commas;

/// The settings of a run, and its tally. Experiments print to `std::cout`.
struct Run {
  bool quick = false;  ///< Small sizes, a second or two for each experiment.
  int threads = 0;
  std::uint64_t seed = 0;
  std::filesystem::path data = PAIRRANK_DATA_DIR;
  std::filesystem::path figures = "thesis-figures";
  int skipped = 0;
  int failed = 0;

  template <class T>
  [[nodiscard]] T size(T when_quick, T in_full) const {
    return quick ? std::move(when_quick) : std::move(in_full);
  }

  /// Whether `path` is absent. If so, says it and how to get it; the experiment then leaves that part out.
  bool skipped_without(const std::filesystem::path& path, std::string_view remedy = "pass its folder with --data");

  /// Prints our figure beside the thesis's, which is given as it is printed there.
  static void compare(std::string_view quantity, std::string_view ours, std::string_view in_thesis);
  static void compare(std::string_view quantity, double ours, double in_thesis);

  /// Prints whether a claim holds. One that does not makes the exit status 1.
  void expect(bool holds, std::string_view claim);

  /// Writes NAME.svg in the folder of figures.
  void save_figure(std::string_view name, const Plot& plot) const;
};

struct Experiment {
  Experiment(const char* name, const char* what, void (*function)(Run&)) : summary(what), run(function) {
    all().emplace(name, this);
  }

  static std::map<std::string, const Experiment*>& all() {
    static std::map<std::string, const Experiment*> registered;
    return registered;
  }

  const char* summary;
  void (*run)(Run&);
};

}  // namespace pairrank::thesis
