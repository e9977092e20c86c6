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
  const auto point = json_of(command + Arguments{"--guard"})["points"][0];
  const auto gate = json_of(command + Arguments{"--min-tpr", "0"})["gate"];
  CHECK((gate["threshold"] == point["guard"]["threshold"] && gate["tpr"] == point["guard"]["tpr"]));
  CHECK(gate_of(command + Arguments{"--min-tpr", gate["checks"][0]["measured"]["interval"][0].dump()}) == "0 met");
  CHECK(gate_of(command + Arguments{"--min-tpr", gate["tpr"].dump()}) == "1 undecided");
  CHECK_THAT(run_pairrank(command + Arguments{"--min-tpr", gate["tpr"].dump()}).out,
             says("identities would settle it, and there are 150"));
  CHECK(gate_of(command + Arguments{"--min-tpr", "0.99"}) == "1 failed");
  CHECK(gate_of(command + Arguments{"--versus", blurred, "--max-tpr-loss", "0"}) == "0 met");
  CHECK(gate_of({"verify", blurred, "--fpr", "0.05", "--versus", sharp, "--max-tpr-loss", "0.05"}) == "1 failed");
  CHECK(gate_of(command + Arguments{"--group", "group", "--max-fpr-ratio", "3"}) == "0 met");
  CHECK(gate_of(command + Arguments{"--group", "group", "--max-fpr-ratio", "1.01"}) == "1 undecided");

  CHECK_THAT(refusal_of(command + Arguments{"--min-tpr", "95"}), says("--min-tpr is 95"));
  CHECK_THAT(refusal_of(command + Arguments{"--max-tpr-loss", "0.1"}), says("pass --versus"));
  CHECK_THAT(refusal_of({"verify", sharp, "--min-tpr", "0.5"}), says("pass --fpr"));
}

TEST_CASE("verify --certify judges a given threshold, a model's saved one, or a distance") {
  const Scratch scratch;
  const std::string table = scratch.write("t.csv", people_table(150));
  const Arguments command{"verify", table, "--similarity", "dot", "--certify", "4", "--fpr"};
  const auto point =
      json_of({"verify", table, "--similarity", "dot", "--threshold", "4", "--intervals"})["at_thresholds"][0];
  const double upper = point["fpr_interval"][1];
  CHECK(gate_of(command + Arguments{std::to_string(1.1 * upper)}) == "0 met");
  CHECK(gate_of(command + Arguments{std::to_string(0.99 * upper)}) == "1 undecided");
  CHECK(gate_of(command + Arguments{point["fpr"].dump()}) == "1 undecided");
  CHECK(gate_of(command + Arguments{"0.001"}) == "1 failed");
  CHECK(gate_of(command + Arguments{"0.2", "--min-tpr", point["tpr_interval"][0].dump()}) == "0 met");
  CHECK(gate_of(command + Arguments{"0.2", "--min-tpr", "0.9"}) == "1 failed");
  CHECK(json_of(command + Arguments{"0.2", "--group", "group", "--each-group"})["gate"]["checks"].size() == 3);

  const Arguments saved{"verify", table, "--certify", "saved", "--model"};
  CHECK(json_of(saved + Arguments{scratch.write("loose.json", dot_product_model(4, 0.2))})["gate"]["threshold"] == 4);
  CHECK(gate_of(saved + Arguments{scratch.write("strict.json", dot_product_model(4, 0.001))}) == "1 failed");
  CHECK_THAT(refusal_of({"verify", table, "--certify", "saved"}), says("no model"));
  CHECK_THAT(refusal_of({"verify", table, "--certify", "0,9", "--fpr", "0.1"}), says("--certify is '0,9'"));
  CHECK_THAT(refusal_of({"verify", table, "--certify", "0.9"}), says("pass --fpr"));

  std::string trials;
  for (int person = 0; person < 100; ++person)
    trials +=
        concatenate('p', person, "/a p", person, "/b 1 0.25\np", person, "/a p", (person + 1) % 100, "/b 0 0.75\n");
  const Arguments distances{"scores",   scratch.write("d", trials), "--format", "kaldi", "--distance", "--fpr", "0.2",
                            "--certify"};
  CHECK(json_of(distances + Arguments{"0.5", "--min-tpr", "0.8"})["gate"]["threshold"] == 0.5);
  CHECK(gate_of(distances + Arguments{"0.8"}) == "1 failed");
}

TEST_CASE("the report opens with the verdict, the rates in words and the worst group, and folds the rest") {
  const Scratch scratch;
  const ProgramRun run = run_pairrank({"verify", scratch.write("t.csv", people_table(150)), "--fpr", "0.01",
                                       "--min-tpr", "0.99", "--group", "group", "--versus-similarity", "dot",
                                       "--report", scratch.path("r.html"), "--plots", scratch.path("plots")});
  CHECK(run.status == 1);
  CHECK_THAT(run.out, says("Failed: "));
  const std::string page = contents_of(scratch.path("r.html"));
  CHECK_THAT(page.substr(0, page.find("<section>")), says("Failed: ") && says("At that threshold, 1 stranger in") &&
                                                         !says("At a threshold of") &&
                                                         says("highest rate of false accepts"));
  CHECK_THAT(page, says("<summary><h2>Groups</h2>"));
  CHECK_THAT(contents_of(scratch.path("plots/det.svg")), says("This matcher") && says(">dot<"));
}

}  // namespace pairrank::testing
