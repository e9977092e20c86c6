#include <chrono>
#include <sstream>

#include "../../examples/cli/progress_bar.hpp"
#include "../../examples/support/text_table.hpp"
#include "program.hpp"

namespace pairrank::testing {

TEST_CASE("help succeeds, and bad usage ends with status 2") {
  const ProgramRun help = run_pairrank({"--help"});
  CHECK(help.status == 0);
  CHECK_THAT(help.out, says("Usage: pairrank"));
  CHECK_THAT(refusal_of({}), says("Usage: pairrank"));
  CHECK_THAT(refusal_of({"frobnicate"}), says("frobnicate"));
}

TEST_CASE("the progress bar tells the time left of the current stage") {
  using std::chrono::seconds;
  std::ostringstream terminal;
  {
    cli::ProgressBar bar(terminal);
    const cli::ProgressBar::Clock::time_point start;
    bar.show({"genuine pairs", 0, 10}, start);
    bar.show({"impostor pairs", 0, 100}, start + seconds(500));
    bar.show({"impostor pairs", 25, 100}, start + seconds(530));
  }
  CHECK(terminal.str().ends_with("impostor pairs [######..................] 25%, 1 min 30 s left\r\033[K"));
}

TEST_CASE("text tables align accented labels and keep control characters off the terminal") {
  examples::TextTable table({"who", "pairs"});
  table.add({"Zo\xC3\xAB\033", examples::with_commas(1234567)});
  std::ostringstream text;
  text << table;
  CHECK(text.str() == "  who       pairs\n  Zo\xC3\xAB   1,234,567\n");
}

}  // namespace pairrank::testing
