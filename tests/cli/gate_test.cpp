#include <string>

#include "inputs.hpp"

namespace pairrank::testing {
namespace {

/// The exit status, and the verdict in the JSON.
std::string gate_of(const Arguments& command) {
  const ProgramRun run = run_pairrank(command + Arguments{"--json"});
  return std::to_string(run.status) + " " + nlohmann::json::parse(run.out)["gate"]["verdict"].get<std::string>();
}

}  // namespace

TEST_CASE("verify: the exit status is 0 only if the intervals show the requirements met") {
  const Scratch scratch;
  const std::string sharp = scratch.write("sharp.csv", people_table(150));
  const std::string blurred = scratch.write("blurred.csv", people_table(150, 0.6));
  const Arguments command{"verify", sharp, "--fpr", "0.05"};
  const auto point = json_of(command + Arguments{"--intervals"})["points"][0];
  CHECK(gate_of(command + Arguments{"--min-tpr", point["tpr_interval"][0].dump()}) == "0 met");
  CHECK(gate_of(command + Arguments{"--min-tpr", point["tpr"].dump()}) == "1 undecided");
  CHECK(gate_of(command + Arguments{"--min-tpr", "0.99"}) == "1 failed");
  CHECK(gate_of(command + Arguments{"--versus", blurred, "--max-tpr-loss", "0"}) == "0 met");
  CHECK(gate_of({"verify", blurred, "--fpr", "0.05", "--versus", sharp, "--max-tpr-loss", "0.05"}) == "1 failed");
  CHECK(gate_of(command + Arguments{"--group", "group", "--max-fpr-ratio", "3"}) == "0 met");
  CHECK(gate_of(command + Arguments{"--group", "group", "--max-fpr-ratio", "1.01"}) == "1 undecided");

  CHECK_THAT(refusal_of(command + Arguments{"--min-tpr", "95"}), says("--min-tpr is 95"));
  CHECK_THAT(refusal_of(command + Arguments{"--max-tpr-loss", "0.1"}), says("pass --versus"));
  CHECK_THAT(refusal_of({"verify", sharp, "--min-tpr", "0.5"}), says("pass --fpr"));
}

TEST_CASE("the report opens with the verdict, the rates in words and the worst group, and folds the rest") {
  const Scratch scratch;
  const ProgramRun run = run_pairrank({"verify", scratch.write("t.csv", people_table(150)), "--fpr", "0.01",
                                       "--min-tpr", "0.99", "--group", "group", "--versus-similarity", "dot",
                                       "--report", scratch.path("r.html"), "--plots", scratch.path("plots")});
  CHECK(run.status == 1);
  CHECK_THAT(run.out, says("Failed: "));
  const std::string page = contents_of(scratch.path("r.html"));
  CHECK_THAT(page.substr(0, page.find("<section>")),
             says("Failed: ") && says("1 stranger in 100 is accepted") && says("highest rate of false accepts"));
  CHECK_THAT(page, says("<summary><h2>Groups</h2>"));
  CHECK_THAT(contents_of(scratch.path("plots/det.svg")), says("This matcher") && says(">dot<"));
}

}  // namespace pairrank::testing
