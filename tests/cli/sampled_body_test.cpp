// Large runs count the tail exactly and sample the body.

#include <algorithm>
#include <string>

#include "inputs.hpp"

namespace pairrank::testing {

TEST_CASE("verify: above a billion pairs the named points are exact, and the rest is marked and within its error") {
  const Scratch scratch;
  const Arguments command{
      "verify", scratch.write("t.csv", people_table(11'300)), "--fpr", "2e-4", "--threshold", "0.999", "--costs"};
  const auto exact = json_of(command + Arguments{"--max-fpr", "1"});
  const auto result =
      json_of(command + Arguments{"--confidence", "0.999"} + Arguments{"--curve", scratch.path("c.csv")});
  CHECK_FALSE(exact.contains("sampled_body"));
  CHECK(result["impostor_pairs"] == exact["impostor_pairs"]);
  CHECK(result["sampled_body"]["exact_fpr"] > 2e-4);
  CHECK(result["sampled_body"]["impostor_share"] < 0.02);
  for (const char* list : {"points", "at_thresholds"}) {
    CHECK_FALSE(result[list][0].contains("estimated"));
    for (const char* key : {"threshold", "false_accepts", "false_rejects"})
      CHECK(result[list][0][key] == exact[list][0][key]);
  }
  for (const std::string figure : {"auc", "eer", "min_cllr"}) {
    const auto& limits = result[figure + "_sampling_interval"];
    CHECK((limits[0] <= exact[figure] && exact[figure] <= limits[1] && limits[0] < limits[1]));
  }
  CHECK_THAT(contents_of(scratch.path("c.csv")), says("threshold,estimated\n") && says(",0\n") && says(",1\n"));
}

TEST_CASE("verify: a smaller run is exact unless --exact-fpr is given, which the text and the report then say") {
  const Scratch scratch;
  const Arguments command{"verify", scratch.write("t.csv", people_table(1200))};
  CHECK_FALSE(json_of(command).contains("sampled_body"));
  const Arguments sampled = command + Arguments{"--exact-fpr", "1e-4"};
  const auto points = json_of(sampled)["points"];
  CHECK((points[0]["target_fpr"] == 0.1 && points[0]["estimated"] == true));
  CHECK((points[3]["target_fpr"] == 1e-4 && !points[3].contains("estimated")));
  const Arguments reported{"--intervals", "--group", "group", "--report", scratch.path("r.html")};
  CHECK_THAT(run_pairrank(sampled + reported).out,
             says("--max-fpr 1 counts everything") && says("~0.9") && says("+/-") && says("for FPR 0.1 (sampled)"));
  CHECK_THAT(contents_of(scratch.path("r.html")), says("(sampled beyond FPR"));
  CHECK_THAT(refusal_of(sampled + Arguments{"--false-accepts", "9"}), says("--exact-fpr needs all the pairs"));
}

TEST_CASE("verify --similarity precomputed: reversed scores are refused under --max-fpr too") {
  constexpr int kRows = 60;
  std::string table = "identity";
  for (int column = 0; column < kRows; ++column) table += concatenate(",s", column);
  for (int row = 0; row < kRows; ++row) {
    table += concatenate("\np", row / 3);
    for (int column = 0; column < kRows; ++column) {
      const double noise = RandomStream(std::min(row, column), std::max(row, column)).uniform();
      table += concatenate(',', row == column ? 9 : noise + (row / 3 == column / 3 ? 0 : 2));
    }
  }
  const Scratch scratch;
  const Arguments command{"verify", scratch.write("s.csv", table), "--similarity", "precomputed", "--max-fpr", "0.1"};
  CHECK_THAT(refusal_of(command), says("as distances do"));
}

}  // namespace pairrank::testing
