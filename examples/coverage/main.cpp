// pairrank_coverage [REPEATS [SOURCE]]: how often the 95% intervals hold the truth, on simulated and on real people.
// pairrank_coverage truth: estimates the truth of the simulations anew.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <iostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "../support/text_table.hpp"
#include "real_people.hpp"
#include "simulated.hpp"
#include "study.hpp"

namespace pairrank::coverage {
namespace {

using examples::fixed;
using examples::significant;
using examples::TextTable;

/// All of them, or the one named.
std::vector<Source> sources_of(std::string_view chosen) {
  const auto is_chosen = [&](std::string_view name) { return chosen.empty() || chosen == name; };
  std::vector<Source> sources;
  for (const Setup& setup : kSetups)
    if (is_chosen(setup.name)) sources.push_back(simulated_source(setup));
  const std::filesystem::path lfw = PAIRRANK_DATA_DIR "/lfw";
  if (!std::filesystem::exists(lfw)) {
    std::cerr << "leaving out the real people, since " << lfw << " is absent\n";
    return sources;
  }
  if (is_chosen("LC")) sources.push_back(real_source("LC", read_people(lfw, 10)));
  if (is_chosen("LU")) sources.push_back(real_source("LU", read_people(lfw, 0)));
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
  const std::vector<Source> sources = is_usable ? sources_of(count == 3 ? words[2] : "") : std::vector<Source>{};
  if (sources.empty()) {
    std::cerr << "usage: pairrank_coverage [REPEATS [WE|SE|SC|WH|SH|LC|LU] | truth], with 1 to 1000000 repeats\n";
    return 2;
  }
  print_coverage(int(repeats), sources);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
