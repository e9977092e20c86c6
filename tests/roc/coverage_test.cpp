#include <array>
#include <cmath>
#include <utility>

#include "../../examples/coverage/study.hpp"
#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("coverage: 100 identities, within three standard errors of each method's known worst") {
  using namespace coverage;
  constexpr int kRepeats = 400;
  // In the order of `kSetups`, and from `kFpr` to `kAuc`. These come from an implementation of the same formulas that
  // shares no code with this one.
  constexpr std::array<std::array<double, 6>, 5> kWorst{{{99.3, 94.6, 95.0, 96.3, 99.1, 93.1},
                                                         {95.2, 95.1, 93.9, 95.5, 94.3, 91.5},
                                                         {95.5, 95.0, 94.2, 92.3, 95.7, 81.9},
                                                         {99.2, 96.1, 96.4, 90.1, 98.6, 93.4},
                                                         {92.8, 94.6, 94.7, 93.6, 92.9, 89.6}}};
  const auto slack = [](double percent) { return 3 * std::sqrt(percent * (100 - percent) / kRepeats); };
  const int setup = GENERATE(0, 1, 2, 3, 4);
  const std::vector<Cell> cells = run_cells(kSetups[setup], kScales[0], kRepeats);
  for (const Cell& cell : cells) {
    for (int measure = kFpr; measure <= kAuc; ++measure) {
      CAPTURE(kSetups[setup].name, &cell - cells.data(), kMeasureNames[measure]);
      CHECK(cell[measure] >= kWorst[setup][measure] - slack(kWorst[setup][measure]));
    }
    CHECK(cell[kGuardFails] <= 5 + slack(5));
  }
  // Neither boundless intervals nor a guard that always refuses would pass these.
  CHECK(cells[0][kAuc] < 99);
  CHECK(cells[0][kGuardRefuses] < 99);
}

}  // namespace pairrank::testing
