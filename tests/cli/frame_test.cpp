#include <chrono>
#include <filesystem>
#include <sstream>
#include <string>

#include "../../examples/cli/progress_bar.hpp"
#include "../../examples/support/text_table.hpp"
#include "inputs.hpp"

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

TEST_CASE("an integer with leading zeros is decimal") {
  const Scratch scratch;
  const std::string people = scratch.write("t.csv", people_table(30));
  const Arguments capped{"verify", people, "--max-rows-per-identity", "2", "--seed"};
  CHECK(json_of(capped + Arguments{"010"}) == json_of(capped + Arguments{"10"}));
  CHECK(json_of(capped + Arguments{"010"}) != json_of(capped + Arguments{"8"}));
  const auto cmc = json_of({"identify", people, "--retrieval", "--ranks", "09,010"})["cmc"];
  CHECK((cmc[0]["rank"] == 9 && cmc[1]["rank"] == 10));
}

TEST_CASE("two outputs with one path are refused, however it is spelt") {
  const Scratch scratch;
  const Arguments command{"verify", scratch.write("t.csv", people_table(3)), "--curve"};
  const std::string out = scratch.path("out");
  const std::string kept = scratch.write("kept", "mine");
  std::filesystem::create_symlink(kept, scratch.path("symbolic"));
  std::filesystem::create_hard_link(kept, scratch.path("hard"));
  for (const Arguments& clash : {Arguments{out, "--report", scratch.path("./out")},
                                 {out, "--checkpoint", out},
                                 {out, "--plots", out + "/"},
                                 {kept, "--report", scratch.path("symbolic")},
                                 {kept, "--report", scratch.path("hard")}})
    CHECK_THAT(refusal_of(command + clash), says("two outputs have this name"));
  CHECK_THAT(refusal_of(command + Arguments{out + "/roc.svg", "--plots", out}), says("--plots writes the SVG files"));
  CHECK_FALSE(std::filesystem::exists(out));
  CHECK(contents_of(kept) == "mine");
}

TEST_CASE("a message names flags, and gives no advice about an option that has none") {
  const Scratch scratch;
  std::string crowd = "identity,x\nb,1.5\n";
  for (int row = 0; row < 22'400; ++row) crowd += "a,2.5\n";
  const std::string message = refusal_of({"verify", scratch.write("crowd.csv", crowd)});
  CHECK_THAT(message, says("the limit on genuine pairs is 250000000; keep fewer rows") && says("--false-accepts"));
  CHECK_THAT(message, !says("`") && !says("raise"));
  CHECK_THAT(refusal_of({"verify", scratch.write("t.csv", people_table(3)), "--worst", "-1"}), says("--worst is -1"));
  CHECK_THAT(refusal_of({"verify", scratch.path("it`s absent")}), says("it`s absent: cannot open it"));
}

TEST_CASE("text tables align accented labels and keep control characters off the terminal") {
  examples::TextTable table({"who", "pairs"});
  table.add({"Zo\xC3\xAB\033", examples::with_commas(1234567)});
  std::ostringstream text;
  text << table;
  CHECK(text.str() == "  who       pairs\n  Zo\xC3\xAB   1,234,567\n");
}

}  // namespace pairrank::testing
