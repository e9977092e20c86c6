#include <string>

#include "inputs.hpp"

namespace pairrank::testing {

TEST_CASE("compare: each matcher has the figures of verify, and its difference from the first") {
  const Scratch scratch;
  const std::string first = scratch.write("first.csv", people_table(100, 0.3));
  const std::string sharp = scratch.write("sharp.csv", people_table(100, 0.1));
  const std::string blurred = scratch.write("blurred.csv", people_table(100, 0.8));
  const Arguments points{"--fpr", "0.05,0.01", "--threshold", "0.9"};
  const Arguments command = Arguments{"compare", first, sharp, blurred} + points;
  const auto matchers = json_of(command)["matchers"];
  REQUIRE(matchers.size() == 3);
  CHECK(matchers[0]["points"][0]["tpr_difference"].is_null());
  for (const auto& matcher : matchers) {
    const auto alone = json_of(Arguments{"verify", matcher["name"], "--intervals", "--versus", first} + points);
    CHECK(matcher["auc"] == alone["auc"]);
    CHECK(matcher["at_thresholds"][0]["fpr"] == alone["at_thresholds"][0]["fpr"]);
    for (const char* const key : {"tpr", "threshold", "tpr_interval"})
      CHECK(matcher["points"][1][key] == alone["points"][1][key]);
    if (matcher["name"] != first)
      CHECK(matcher["points"][1]["tpr_difference"]["value"] == alone["versus"]["points"][1]["tpr_difference"]["value"]);
  }
  const ProgramRun run = run_pairrank(command + Arguments{"--plots", scratch.path("plots")});
  CHECK_THAT(run.out, says("Better than " + first + " at FPR 0.01: " + sharp) &&
                          says("Worse than " + first + " at FPR 0.01: " + blurred));
  CHECK_THAT(contents_of(scratch.path("plots/roc.svg")), says("sharp.csv") && says("blurred.csv"));
  CHECK_THAT(refusal_of({"compare", first, scratch.write("few.csv", people_table(9))}), says("few.csv"));
}

TEST_CASE("compare: a model is applied to the first file") {
  const Scratch scratch;
  const std::string table = scratch.write("t.csv", people_table(30));
  const std::string model = scratch.write("m.json", dot_product_model(1, 0.01));
  CHECK(json_of({"compare", table, model})["matchers"][1]["auc"] ==
        json_of({"verify", table, "--similarity", "dot"})["auc"]);
}

}  // namespace pairrank::testing
