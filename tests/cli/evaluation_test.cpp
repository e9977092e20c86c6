#include <cstddef>
#include <filesystem>
#include <string>

#include "inputs.hpp"
#include "support/real_data.hpp"

namespace pairrank::testing {
namespace {

/// On a line, so that every score is minus a squared difference. The last person has no group.
Arguments four_people(const Scratch& scratch) {
  return {"verify",
          scratch.write("line.csv", "identity,group,x\na,F,0\na,F,1\na,F,5\nb,F,3\nb,F,4\nc,M,10\nc,M,20\nd,,10.5\n"),
          "--similarity",
          "euclidean",
          "--fpr",
          "0.5",
          "--threshold=-4"};
}

bool holds(const nlohmann::json& interval, const nlohmann::json& value) {
  return interval.at(0) < value && value < interval.at(1);
}

}  // namespace

TEST_CASE("verify: groups share one threshold, and a row without a group counts in the pool") {
  const Scratch scratch;
  const auto result = json_of(four_people(scratch) + Arguments{"--group", "group", "--intervals"});
  const auto& point = result["at_thresholds"][0];
  CHECK((point["false_accepts"] == 4 && point["false_rejects"] == 3));
  CHECK((point["groups"]["F"]["fpr"] == 3.0 / 6 && point["groups"]["F"]["fnr"] == 2.0 / 4));
  CHECK((point["groups"]["M"]["fpr"].is_null() && point["groups"]["M"]["fnr"] == 1));
  CHECK((point["fpr_matrix"]["F"]["M"]["fpr"] == 0 && point["fpr_matrix"]["M"]["F"]["impostor_pairs"] == 10));
  CHECK((point["disparity"]["fnr_ratio"] == 2 && point["disparity"]["fpr_gap"].is_null()));
  CHECK_THAT(point["identity_weighted_fnr"]["value"].get<double>(), WithinAbs((2.0 / 3 + 0 + 1) / 3, 1e-12));
  CHECK((result["ungrouped_rows"] == 1 && result["reference_group"] == "F"));
  CHECK_THAT(result["warnings"].dump(), says("have no group") && says("there are 4 identities"));
  CHECK_THAT(refusal_of(four_people(scratch) + Arguments{"--group", "group", "--reference-group", "X"}),
             says("--reference-group is 'X'"));
  CHECK_THAT(refusal_of(four_people(scratch) + Arguments{"--group", "age"}), says("line.csv") && says("age"));
}

TEST_CASE("verify: the worst pairs come with their rows, and a cap drops rows") {
  const Scratch scratch;
  const auto result = json_of(four_people(scratch) + Arguments{"--worst", "1"});
  CHECK(result["highest_impostors"].dump() == R"([{"identities":["c","d"],"rows":[5,7],"score":-0.25}])");
  CHECK(result["lowest_genuine"].dump() == R"([{"identities":["c","c"],"rows":[5,6],"score":-100.0}])");
  const auto capped = json_of(four_people(scratch) + Arguments{"--worst", "1", "--max-rows-per-identity", "2"});
  CHECK((capped["rows"] == 7 && capped["genuine_pairs"] == 3 && capped["impostor_pairs"] == 18));
  CHECK(capped["highest_impostors"] == result["highest_impostors"]);
  CHECK_THAT(refusal_of(four_people(scratch) + Arguments{"--max-rows-per-identity", "1"}),
             says("--max-rows-per-identity is 1"));
}

TEST_CASE("verify: the worst pairs and the suspects keep their row numbers when unlabelled rows are dropped") {
  const Scratch scratch;
  const std::string table = scratch.write("t.csv", "identity,x\n-1,7.5\na,0.5\na,1.5\n-1,2.5\nb,3.5\nb,9.5\n");
  const auto result = json_of({"verify", table, "--similarity", "euclidean", "--unlabelled", "drop", "--worst", "1"});
  CHECK(result["highest_impostors"][0]["rows"].dump() == "[2,4]");
  CHECK(result["highest_impostors"][0]["identities"].dump() == R"(["a","b"])");
  CHECK(result["lowest_genuine"][0]["rows"].dump() == "[4,5]");
  CHECK((result["suspect_rows"][0]["row"] >= 4 && result["suspect_rows"][0]["nearest_row"] == 2));
}

TEST_CASE("verify: intervals surround the plain figures, and a guard is stricter or refuses") {
  const Scratch scratch;
  const Arguments command{"verify", scratch.write("t.csv", people_table(150))};
  const auto plain = json_of(command), result = json_of(command + Arguments{"--intervals", "--guard"});
  REQUIRE(result["points"].size() == plain["points"].size());
  for (std::size_t k = 0; k < plain["points"].size(); ++k)
    for (const auto& item : plain["points"][k].items()) CHECK(result["points"][k][item.key()] == item.value());
  const auto& point = result["points"][1];
  CHECK((holds(point["tpr_interval"], point["tpr"]) && holds(result["auc_interval"], plain["auc"])));
  CHECK(point["guard"]["threshold"] > point["threshold"]);
  CHECK(result["points"].back()["guard"]["threshold"].is_null());
  CHECK(result["points"].back()["guard"]["refusal"].is_string());
  const auto narrow = json_of(command + Arguments{"--intervals", "--confidence", "0.5"})["points"][1]["tpr_interval"];
  CHECK((holds(point["tpr_interval"], narrow[0]) && holds(point["tpr_interval"], narrow[1])));
  CHECK_THAT(refusal_of(command + Arguments{"--intervals", "--confidence", "95"}), says("--confidence is 95"));
}

TEST_CASE("verify: two matchers are compared on the same samples") {
  const Scratch scratch;
  const Arguments sharp{"verify", scratch.write("sharp.csv", people_table(150, 0.1)), "--fpr", "0.01"};
  const Arguments noisy{"verify", scratch.write("noisy.csv", people_table(150, 0.5)), "--fpr", "0.01"};
  const auto result = json_of(sharp + Arguments{"--versus", noisy[1], "--group", "group", "--reference-group", "g1"});
  const auto& other = result["versus"]["points"][0];
  CHECK(other["tpr"] == json_of(noisy)["points"][0]["tpr"]);
  CHECK(other["tpr_difference"]["value"] == result["points"][0]["tpr"].get<double>() - other["tpr"].get<double>());
  CHECK(other["tpr_difference"]["interval"][0] > 0);
  CHECK(json_of(sharp + Arguments{"--versus-similarity", "dot"})["versus"]["auc"] ==
        json_of(sharp + Arguments{"--similarity", "dot"})["auc"]);
  CHECK_THAT(refusal_of(sharp + Arguments{"--versus", scratch.write("few.csv", people_table(9))}),
             says("few.csv: its samples are not those of"));
}

TEST_CASE("verify: the report has the band and the groups, and labels stay text") {
  const Scratch scratch;
  std::string table = people_table(40);
  for (auto at = table.find("g1"); at != std::string::npos; at = table.find("g1")) table.replace(at, 2, "<script>");
  const auto result = json_of({"verify", scratch.write("t.csv", table), "--intervals", "--group", "group", "--report",
                               scratch.path("r.html"), "--plots", scratch.path("plots")});
  CHECK(result["group_curves"].contains("<script>"));
  CHECK_THAT(contents_of(scratch.path("r.html")),
             says("95% interval at each FPR") && says("FPR between") && says("--group group") && !says("<script"));
  CHECK_THAT(contents_of(scratch.path("plots/groups.svg")), says("&#60;script&#62;") && !says("<script"));
}

TEST_CASE("verify: LFW's groups have the curves of a full matrix in float64") {
  if (skipped_without(data_file("lfw"))) return;
  const auto result = json_of({"verify", data_file("lfw/embeddings.npy"), "--labels", data_file("lfw/labels.csv"),
                               "--fpr", "1e-3,1e-4", "--intervals", "--group", "group"});
  const auto check = [&](const char* name, int genuine, int impostor, double auc, double at_1e3, double at_1e4) {
    const auto &curve = result["group_curves"][name], &shared = result["points"][0]["groups"][name];
    CHECK((shared["genuine_pairs"] == genuine && shared["impostor_pairs"] == impostor));
    CHECK_THAT(curve["auc"].get<double>(), rounds_to(auc, 6));
    CHECK_THAT(curve["points"][0]["tpr"].get<double>(), rounds_to(at_1e3, 4));
    CHECK_THAT(curve["points"][1]["tpr"].get<double>(), rounds_to(at_1e4, 4));
  };
  check("F", 9803, 4387292, 0.997126, 0.8873, 0.6488);
  check("M", 232454, 52468057, 0.999390, 0.9408, 0.7603);
  CHECK_THAT(result["warnings"].dump(), says("one gives 58%"));
}

TEST_CASE("scores: an undefined group rate stays undefined, and a trial without a group counts in the pool") {
  const Scratch scratch;
  const auto of_rows = [&](const std::string& rows) {
    return json_of({"scores", scratch.write("s.csv", "group,label,score\n" + rows), "--format", "csv", "--group",
                    "group", "--threshold", "5"});
  };
  const auto point = of_rows("A,1,8\nA,1,3\nA,0,6\nA,0,1\nB,0,5\nB,0,2\nB,0,0\n")["at_thresholds"][0];
  CHECK((point["groups"]["A"]["fpr"] == 0.5 && point["groups"]["B"]["fpr"] == 1.0 / 3));
  CHECK((point["groups"]["B"]["fnr"].is_null() && point["disparity"]["fnr_gap"].is_null()));
  const auto result = of_rows("A,1,8\nA,0,1\nB,1,7\nB,0,2\n,1,0\n,0,9\n");
  CHECK((result["ungrouped_trials"] == 2 && result["at_thresholds"][0]["groups"].size() == 2));
  CHECK(result["at_thresholds"][0]["fpr"] == 1.0 / 3);
}

TEST_CASE("scores: the guard needs 59 independent impostors for an FPR of 0.05") {
  const Scratch scratch;
  const auto guard_of = [&](int impostors) {
    std::string lines;
    for (int score = 1; score <= impostors; ++score) lines += std::to_string(score) + "\n";
    return json_of({"scores", "--genuine", scratch.write("g", "59\n70\n"), "--impostor", scratch.write("i", lines),
                    "--fpr", "0.05", "--guard"})["points"][0]["guard"];
  };
  CHECK_THAT(guard_of(58)["refusal"].get<std::string>(), says("at least 59"));
  CHECK((guard_of(59)["threshold"] > 59 && guard_of(59)["tpr"] == 0.5));
}

TEST_CASE("scores: minDCF never cuts inside a tie, and Cllr is bob's") {
  const Scratch scratch;
  const Arguments command{
      "scores", "--genuine", scratch.write("g", "5\n5\n8\n"), "--impostor", scratch.write("i", "5\n5\n1\n0\n"),
      "--costs"};
  CHECK_THAT(json_of(command)["min_dcf"]["value"].get<double>(), WithinAbs(2.0 / 3, 1e-12));
  CHECK(json_of(command + Arguments{"--target-prior", "0.5"})["min_dcf"]["value"] == 0.5);
  CHECK_THAT(refusal_of(command + Arguments{"--target-prior", "2"}), says("--target-prior is 2"));
  const std::filesystem::path iris = data_file("scores-bob/two-column/nonsep.txt");
  if (skipped_without(iris)) return;
  const auto result = json_of({"scores", iris, "--format", "bob2", "--costs"});
  CHECK_THAT(result["cllr"].get<double>(), rounds_to(3.61833, 5));
  CHECK_THAT(result["min_cllr"].get<double>(), rounds_to(0.403062, 6));  // by scikit-learn's isotonic regression
}

}  // namespace pairrank::testing
