// pairrank_coverage [REPEATS [SETUP]]: how often the 95% intervals of `evaluate` hold the truth, in simulation.
// pairrank_coverage truth: estimates that truth anew.

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/roc/pair_roc.hpp>

#include "../support/text_table.hpp"
#include "study.hpp"

namespace pairrank::coverage {
namespace {

using examples::fixed;
using examples::significant;
using examples::TextTable;

void print_coverage(int repeats, std::span<const Setup> setups) {
  std::vector<std::string> header{"percent of repeats"};
  std::vector<std::vector<std::string>> lines;
  lines.reserve(kMeasures);
  for (const std::string_view name : kMeasureNames) lines.push_back({std::string(name)});
  for (const Setup& setup : setups) {
    std::vector<Cell> cells;
    for (const Scale& scale : kScales) {
      std::cerr << setup.name << ", " << scale.identities << " identities\n";
      for (const Cell& cell : run_cells(setup, scale, repeats)) cells.push_back(cell);
    }
    header.emplace_back(setup.name);
    for (int measure = 0; measure < kMeasures; ++measure) {
      const auto [least, most] = std::ranges::minmax(cells, {}, [&](const Cell& cell) { return cell[measure]; });
      lines[measure].push_back(fixed(least[measure], 1) + "-" + fixed(most[measure], 1));
    }
  }
  TextTable table(header);
  for (const auto& line : lines) table.add(line);
  std::cout << "Lowest and highest of eight cells, each of " << repeats << " repeats\n" << table;
}

/// Means over samples that are large enough for the TPR at an FPR to have no bias to speak of.
void print_truth(const Setup& setup) {
  constexpr int kSamples = 40;
  constexpr int kIdentities = 8000;
  const AtEachFpr& thresholds = setup.world->thresholds;
  TextTable table({std::string(setup.name.substr(0, 1)), "FPR at A's threshold", "TPR at the FPR", "1 - AUC"});
  for (const bool is_b : {false, true}) {
    AtEachFpr fprs{};
    AtEachFpr tprs{};
    double loss = 0;
    for (int sample = 0; sample < kSamples; ++sample) {
      const People people = draw_people(setup, kIdentities, sample);
      const RocCurve curve = pair_roc(is_b ? people.as_b_sees_them() : people.rows, people.identities, Cosine{},
                                      {.thresholds = {thresholds.begin(), thresholds.end()}});
      loss += (1 - curve.auc()) / kSamples;
      for (std::size_t k = 0; k < kFprs.size(); ++k) {
        fprs[k] += curve.at_threshold(thresholds[k]).fpr / kSamples;
        tprs[k] += curve.at_fpr(kFprs[k]).tpr / kSamples;
      }
    }
    for (std::size_t k = 0; k < kFprs.size(); ++k)
      table.add({(is_b ? "B at " : "A at ") + significant(kFprs[k]), significant(fprs[k]), fixed(tprs[k]),
                 significant(loss)});
  }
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
  std::span<const Setup> setups = kSetups;
  if (count == 3)
    setups = setups.subspan(std::ranges::find(kSetups, std::string_view(words[2]), &Setup::name) - kSetups.begin());
  if (count > 3 || setups.empty() || *end != 0 || repeats < 1 || repeats > 1'000'000) {
    std::cerr << "usage: pairrank_coverage [REPEATS [WE|SE|SC|WH|SH] | truth], with 1 to 1000000 repeats\n";
    return 2;
  }
  print_coverage(int(repeats), count == 3 ? setups.first(1) : setups);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
