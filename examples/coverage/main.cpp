// pairrank_coverage [REPEATS [SOURCE]]: how often the 95% intervals hold the truth, on simulated and on real people.
// pairrank_coverage REPEATS galleries: how well the FPIR of a larger gallery is projected.
// pairrank_coverage REPEATS gate: how often the gate's threshold misses its FPR, and how many people it asks for.
// pairrank_coverage truth: estimates the truth of the simulations anew.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <iostream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../support/text_table.hpp"
#include "galleries.hpp"
#include "gate.hpp"
#include "real_people.hpp"
#include "simulated.hpp"
#include "study.hpp"

namespace pairrank::coverage {
namespace {

using examples::fixed;
using examples::significant;
using examples::TextTable;

struct RealSet {
  std::string_view name;
  std::string_view folder;
  Index most_rows;            ///< Of an identity, or 0 for all.
  std::array<int, 2> scales;  ///< Numbers of identities, small beside the set's own.

  /// None if the set is absent.
  [[nodiscard]] std::optional<People> read() const {
    const std::filesystem::path path = std::filesystem::path(PAIRRANK_DATA_DIR) / folder;
    if (std::filesystem::exists(path)) return read_people(path, most_rows);
    std::cerr << "leaving out " << name << ", since " << path << " is absent\n";
    return std::nullopt;
  }
};

constexpr std::array kRealSets{RealSet{"LC", "lfw", 10, {300, 800}}, RealSet{"LU", "lfw", 0, {300, 800}},
                               RealSet{"KS", "aalto-keystrokes", 5, {100, 250}},
                               RealSet{"OM", "omniglot", 5, {100, 200}}};

/// All of them, or the one named.
std::vector<Source> sources_of(std::string_view chosen) {
  const auto is_chosen = [&](std::string_view name) { return chosen.empty() || chosen == name; };
  std::vector<Source> sources;
  for (const Setup& setup : kSetups)
    if (is_chosen(setup.name)) sources.push_back(simulated_source(setup));
  for (const RealSet& set : kRealSets)
    if (const std::optional<People> people = is_chosen(set.name) ? set.read() : std::nullopt)
      sources.push_back(
          real_source(std::string(set.name), *people, {{set.scales[0], {1, 2}}, {set.scales[1], {1, 2}}}));
  return sources;
}

std::string range_of(std::span<const Cell> cells, double Cell::* figure) {
  const auto [least, most] = std::ranges::minmax(cells, {}, figure);
  return fixed(least.*figure, 1) + "-" + fixed(most.*figure, 1);
}

/// An entry for each measure, then two for the guard.
std::vector<std::string> column_of(const Source& source, int repeats) {
  std::vector<Cell> cells;
  for (const Scale& scale : source.scales) {
    std::cerr << source.name << ", " << scale.identities << " identities\n";
    for (const Cell& cell : run_cells(source, scale, repeats)) cells.push_back(cell);
  }
  std::vector<std::string> column;
  for (int measure = 0; measure < kMeasures; ++measure) {
    double least = 100;
    std::vector<double> widths;
    for (const Cell& cell : cells) {
      least = std::min(least, cell.covered[measure]);
      if (!std::isnan(cell.width[measure])) widths.push_back(cell.width[measure]);
    }
    const double width = quantile(widths, 0.5);
    column.push_back(fixed(least, 1) + " (" + (width > 100 ? "over 100" : fixed(width, 1)) + ")");
  }
  column.push_back(range_of(cells, &Cell::guard_fails));
  column.push_back(range_of(cells, &Cell::guard_refuses));
  return column;
}

void print_coverage(int repeats, std::span<const Source> sources) {
  std::vector<std::string> header{""};
  std::vector<std::vector<std::string>> lines;
  lines.reserve(kMeasures + 2);
  for (const std::string_view name : kMeasureNames) lines.push_back({std::string(name)});
  lines.insert(lines.end(), {{"Guard fails"}, {"Guard refuses"}});
  for (const Source& source : sources) {
    header.push_back(source.name);
    auto line = lines.begin();
    for (const std::string& entry : column_of(source, repeats)) (line++)->push_back(entry);
  }
  TextTable table(header);
  for (const auto& line : lines) table.add(line);
  std::cout << "The lowest coverage in percent over the cells, each of " << repeats
            << " repeats, and in brackets the median width over the ideal\n"
            << table;
}

void print_projections(int repeats) {
  TextTable table({"", "Factor", "True FPIR", "Median", "Within a third", "Covered"});
  for (const RealSet& set : kRealSets)
    if (const std::optional<People> people = set.most_rows > 0 ? set.read() : std::nullopt)
      for (const Projection& found : study_projections(*people, repeats))
        table.add({std::string(set.name), std::to_string(found.factor), fixed(found.truth, 3), fixed(found.median, 3),
                   fixed(found.within_a_third, 1), fixed(found.covered, 1)});
  std::cout << table;
}

void print_gates(int repeats) {
  constexpr Index kMostRows = 4;  // with more, small subsets of LFW count each identity once and large ones do not
  TextTable table({"", "People", "Passed", "Wrongly", "Certified wrongly", "Asked over needed, for 2, 4, ... times"});
  for (RealSet set : kRealSets) {
    if (std::exchange(set.most_rows, kMostRows) == 0) continue;
    const std::optional<People> people = set.read();
    const std::vector<GateRuns> sizes = people ? study_gate(*people, repeats) : std::vector<GateRuns>{};
    for (const GateRuns& tested : sizes) {
      std::string ratios;
      for (const GateRuns& needed : sizes)
        if (needed.identities > tested.identities) ratios += fixed(asked_over_needed(tested, needed), 2) + " ";
      table.add({std::string(set.name), std::to_string(tested.identities), fixed(tested.passed, 1),
                 fixed(tested.passed_wrongly, 1), fixed(tested.certified_wrongly, 1), ratios});
    }
  }
  std::cout << table;
}

/// Means over samples that are large enough for the figures to have no bias to speak of, beside the values in use.
void print_truth(const Setup& setup) {
  constexpr int kSamples = 40;
  constexpr int kIdentities = 8000;
  const Source source = simulated_source(setup);
  std::vector<Target> targets;
  targets.reserve(kFprs.size());
  for (const Truth& truth : source.truths) targets.push_back(truth.target);
  std::array<Truth, kFprs.size()> means{};
  for (int sample = 0; sample < kSamples; ++sample) {
    const auto [people, others] = source.draw(kIdentities, sample);
    const std::vector<Figures> figures = verify(people, others, targets);
    for (std::size_t k = 0; k < kFprs.size(); ++k)
      for (int measure = 0; measure < kRankOne; ++measure)
        means[k].of[measure] += figures[k].of[measure].value.value() / kSamples;
  }
  TextTable table({source.name, "FPR", "estimated", "in use"});
  for (int measure = 0; measure < kRankOne; ++measure)
    for (std::size_t k = 0; k < kFprs.size(); ++k)
      table.add({std::string(kMeasureNames[measure]), significant(kFprs[k]), significant(means[k].of[measure], 6),
                 significant(source.truths[k].of[measure], 6)});
  std::cout << table << '\n';
}

}  // namespace
}  // namespace pairrank::coverage

int main(int count, char** words) try {
  using namespace pairrank::coverage;
  const std::string word = count > 1 ? words[1] : "500";
  if (word == "truth" && count == 2) {
    print_truth(kSetups[0]);
    print_truth(kSetups[1]);
    return 0;
  }
  char* end = nullptr;
  const long repeats = std::strtol(word.c_str(), &end, 10);
  const bool is_usable = count <= 3 && *end == 0 && repeats >= 1 && repeats <= 1'000'000;
  const std::string chosen = count == 3 ? words[2] : "";
  if (is_usable && (chosen == "galleries" || chosen == "gate")) {
    (chosen == "gate" ? print_gates : print_projections)(int(repeats));
    return 0;
  }
  const std::vector<Source> sources = is_usable ? sources_of(chosen) : std::vector<Source>{};
  if (sources.empty()) {
    std::cerr << "usage: pairrank_coverage [REPEATS [WE|SE|SC|WH|SH|LC|LU|KS|OM|galleries|gate] | truth], with 1 to "
                 "1000000 repeats\n";
    return 2;
  }
  print_coverage(int(repeats), sources);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
