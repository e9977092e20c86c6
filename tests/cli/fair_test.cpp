#include <cmath>
#include <cstdint>
#include <filesystem>
#include <sstream>
#include <string>

#include "inputs.hpp"

namespace pairrank::testing {
namespace {

/// Merit tells the class. The north has more positives, so the best score lifts it.
std::string applicants_table(int count, std::uint64_t seed) {
  RandomStream random(seed);
  std::string text = "hired,region,age,merit\n";
  for (int row = 0; row < count; ++row) {
    const bool north = row % 2 == 0;
    const bool hired = random.uniform() < (north ? 0.6 : 0.25);
    text += std::string(hired ? "yes," : "no,") + (north ? "north," : "south,") + std::to_string(20 + row % 50) + "," +
            std::to_string(random.normal() + int(hired)) + "\n";
  }
  return text;
}

const Arguments kByRegion{"--label", "hired", "--positive", "yes", "--group", "region"};

TEST_CASE("audit prints the gaps of a table's scores") {
  const Scratch scratch;
  const std::string path = scratch.write("scored.csv",
                                         "hired,region,s\nno,north,1\nyes,north,4\nno,north,5\nyes,north,8\n"
                                         "no,south,2\nyes,south,3\nno,south,0\nyes,south,6\nno,west,7\n");
  const Arguments audit = Arguments{"audit", path, "--score", "s"} + kByRegion;
  const auto json = json_of(audit + Arguments{"--fpr-levels", "0.5", "--gamma", "0,0,2,2,2"});
  CHECK(json["auc"]["value"] == 0.75);
  const auto& pair = json["pairs"][0];
  CHECK(pair["auc_gaps"]["intra"]["value"] == -0.25);
  CHECK(pair["auc_gaps"]["gamma"]["value"] == -0.5);
  CHECK(pair["auc_gaps"]["xauc"]["interval"].size() == 2);
  CHECK(pair["negatives"]["sup"]["value"] == 0.5);
  CHECK(json["pairs"][1]["auc_gaps"]["intra"]["value"].is_null());
  CHECK_THAT(json["warnings"].dump(), says("the group 'west' has no positives"));
  CHECK(json_of(audit + Arguments{"--group-value", "north"})["groups"]["not north"]["negatives"] == 3);
  CHECK_THAT(run_pairrank(audit + Arguments{"--report", scratch.path("audit.html")}).out, says("-0.2500"));
  CHECK_THAT(contents_of(scratch.path("audit.html")), says("Gap in FPR at one threshold"));
  CHECK_THAT(refusal_of(audit + Arguments{"--tpr-levels", "1"}), says("--tpr-levels"));
  CHECK_THAT(refusal_of(audit + Arguments{"--gamma", "1,2"}), says("takes five numbers"));
  scratch.write("scored.csv", "hired,region,s\nno,north,1\nyes,north,4\n");
  CHECK_THAT(refusal_of(audit), says("every row is in the group 'north'"));
}

TEST_CASE("audit gives each group's rates at a threshold, and opens with its conclusion") {
  const Scratch scratch;
  std::string table = "hired,region,s,minus_s\n";
  for (int copy = 0; copy < 50; ++copy)
    table +=
        "no,north,1,-1\nno,north,5,-5\nyes,north,5,-5\nyes,north,8,-8\n"
        "no,south,1,-1\nno,south,0,0\nyes,south,3,-3\nyes,south,6,-6\n";
  const Arguments audit = Arguments{"audit", scratch.write("scored.csv", table), "--resamples", "40"} + kByRegion;
  const auto groups = json_of(audit + Arguments{"--score", "s", "--threshold", "5"})["thresholds"][0]["groups"];
  CHECK(groups["north"]["fpr"]["value"] == 0.5);
  CHECK(groups["north"]["selected"]["value"] == 0.75);
  CHECK(groups["south"]["tpr"]["value"] == 0.5);
  CHECK_THAT(groups["north"]["fpr"]["interval"][0].get<double>(), rounds_to(0.4038, 4));  // Wilson's, for 50 of 100
  CHECK_THAT(run_pairrank(audit + Arguments{"--score", "s", "--threshold", "5"}).out,
             says("the FPR goes from 0.0000 (south) to 0.5000 (north)") && says("The groups are treated differently"));

  const Arguments reversed = audit + Arguments{"--score", "minus_s", "--threshold", "-5"};
  CHECK_THAT(refusal_of(reversed), says("positives score lower") && says("--direction"));
  CHECK(json_of(reversed + Arguments{"--direction", "lower"})["thresholds"][0]["groups"] == groups);
  CHECK(json_of(reversed + Arguments{"--direction", "higher"})["auc"]["value"] < 0.2);

  table = "hired,region,s\n";
  for (int row = 0; row < 200; ++row)
    for (const char* region : {",north,", ",south,"})
      table += (row % 2 == 0 ? "no" : "yes") + (region + std::to_string(row % 7 + 3 * (row % 2))) + "\n";
  scratch.write("scored.csv", table);
  CHECK_THAT(run_pairrank(audit + Arguments{"--score", "s"}).out, says("No gap between the groups is beyond chance"));
}

TEST_CASE("fair starts from another model's score, and repairs it") {
  const Scratch scratch;
  RandomStream random(6);
  std::string table = "hired,region,accent,chance\n";
  for (int row = 0; row < 4000; ++row) {
    const bool north = row % 2 == 0;
    const double chance = 1 / (1 + std::exp(-2 * random.normal() + (north ? -1 : 1)));
    table += std::string(random.uniform() < chance ? "yes," : "no,") + (north ? "north," : "south,") +
             std::to_string(int(north) + 0.2 * random.normal()) + "," + std::to_string(chance) + "\n";
  }
  const Arguments fair = Arguments{"fair", scratch.write("past.csv", table), "--out", scratch.path("m.json")} +
                         kByRegion + Arguments{"--ramps", "0", "--weight-decays", "0.001", "--hidden", "8"};
  const auto untrained = json_of(
      fair + Arguments{"--start", "chance", "--constraint", "none", "--steps", "1", "--learning-rate", "1e-12"});
  CHECK_THAT(untrained["validation"]["auc"].get<double>(), WithinAbs(untrained["start"]["auc"].get<double>(), 1e-5));
  const auto repaired = json_of(fair + Arguments{"--start", "chance", "--constraint", "xauc", "--steps", "600"});
  CHECK(repaired["start"]["gap"] > 0.15);
  CHECK(repaired["validation"]["gap"] < 0.02);
  CHECK(repaired["validation"]["auc"] > 0.8);
  CHECK_THAT(refusal_of(fair + Arguments{"--start", "chance", "--ignore", "chance", "--constraint", "none"}),
             says("--start names 'chance', which is left out"));
}

TEST_CASE("fair writes a model whose predictions on new rows pass an audit") {
  const Scratch scratch;
  const std::string model = scratch.path("model.json");
  const Arguments fair = Arguments{"fair", scratch.write("past.csv", applicants_table(8000, 1)), "--out", model} +
                         kByRegion +
                         Arguments{"--keep", "region", "--linear", "--steps", "600", "--learning-rate", "0.03"};
  const std::string fresh = applicants_table(8000, 2);
  const auto gap_of = [&](const std::string& constraint) {
    CHECK(json_of(fair + Arguments{"--constraint", constraint, "--weight-decays", "0.01"})["status"] == "step_limit");
    json_of({"predict", scratch.write("new.csv", fresh), "--model", model, "--out", scratch.path("scores.csv")});
    std::istringstream rows(fresh);
    std::istringstream scores(contents_of(scratch.path("scores.csv")));
    std::string joined;
    for (std::string row, score; std::getline(rows, row) && std::getline(scores, score);)
      joined.append(row).append(",").append(score).append("\n");
    const auto audit = json_of(
        Arguments{"audit", scratch.write("joined.csv", joined), "--score", "score", "--resamples", "0"} + kByRegion);
    return std::abs(audit["pairs"][0]["auc_gaps"]["xauc"]["value"].get<double>());
  };
  CHECK(gap_of("none") > 0.3);
  CHECK(gap_of("xauc") < 0.05);
  const Arguments loose = fair + Arguments{"--constraint", "xauc", "--weight-decays", "0.01", "--max-gap", "0.1"};
  const auto spent = json_of(loose + Arguments{"--strengths", "1"})["validation"];
  const auto closed = json_of(loose + Arguments{"--strengths", "1", "--gap-share", "0"})["validation"];
  CHECK_THAT(spent["gap"].get<double>(), WithinAbs(0.05, 0.02));
  CHECK(closed["gap"] < 0.02);
  CHECK(spent["auc"] > closed["auc"]);
}

TEST_CASE("fair codes numbers as ramps only where they clearly rank better") {
  const Scratch scratch;
  const std::string model = scratch.path("model.json");
  const auto fit = [&](const std::string& table, const Arguments& flags) {
    return json_of(Arguments{"fair", scratch.write("past.csv", table), "--out", model, "--constraint", "intra"} +
                   kByRegion + flags +
                   Arguments{"--linear", "--steps", "200", "--learning-rate", "0.03", "--weight-decays", "0.01"});
  };
  const auto straight = fit(applicants_table(1000, 4), {});
  CHECK(straight["ramps"] == 0);
  CHECK(straight["codings"].size() == 3);
  RandomStream random(5);
  std::string wide = "hired,region,a,b,c\n";
  for (int row = 0; row < 1000; ++row) {
    wide += std::string(row % 3 == 0 ? "yes," : "no,") + (row % 2 == 0 ? "north" : "south");
    for (int column = 0; column < 3; ++column) wide += "," + std::to_string(random.normal());
    wide += "\n";
  }
  CHECK_THAT(fit(wide, {"--ramps", "0,1000"})["warnings"].dump(), says("1000 ramps were not tried"));
  std::string bent = "hired,region,age\n";
  for (int row = 0; row < 1200; ++row) {
    const int age = 20 + row % 45;
    bent += std::string(age >= 35 && age < 50 ? "yes," : "no,") + (row % 2 == 0 ? "north," : "south,") +
            std::to_string(age) + "\n";
  }
  CHECK(fit(bent, {"--ramps", "0"})["validation"]["auc"] < 0.6);
  const auto chosen = fit(bent, {});
  CHECK(chosen["ramps"] == 16);
  CHECK(chosen["validation"]["auc"] > 0.99);
  json_of({"predict", scratch.write("new.csv", "region,age\nnorth,25\nnorth,42\nnorth,60\n"), "--model", model, "--out",
           scratch.path("scores.csv")});
  std::istringstream scores(contents_of(scratch.path("scores.csv")));
  std::string header;
  double young = 0;
  double middle = 0;
  double old = 0;
  scores >> header >> young >> middle >> old;
  CHECK(middle > young);
  CHECK(middle > old);
}

TEST_CASE("fair takes a range as the group, reads it only if told to, and fails if its constraint is unmet") {
  const Scratch scratch;
  const Arguments fair{"fair",
                       scratch.write("past.csv", applicants_table(1000, 3)),
                       "--out",
                       scratch.path("model.json"),
                       "--steps",
                       "200",
                       "--weight-decays",
                       "0.01"};
  const auto by_age =
      json_of(fair + Arguments{"--label", "hired", "--positive", "yes", "--group", "age", "--group-range", "25,60",
                               "--ignore", "region", "--constraint", "roc", "--refit", "--max-gap", "0.2"});
  CHECK(by_age["groups"][1] == "25 to 60");
  CHECK(by_age["features"] == 1);
  CHECK(by_age["group_is_feature"] == false);
  CHECK(by_age["refitted"]["gaps"].size() == 4);
  std::filesystem::remove(scratch.path("model.json"));
  const ProgramRun unmet = run_pairrank(
      fair + kByRegion + Arguments{"--constraint", "xauc", "--strengths", "0.001", "--keep", "region", "--json"});
  CHECK(unmet.status == 1);
  CHECK(std::filesystem::exists(scratch.path("model.json")));
  const auto weak = nlohmann::json::parse(unmet.out);
  CHECK(weak["group_is_feature"] == true);
  CHECK(weak["status"] == "constraint_unmet");
  CHECK_THAT(weak["warnings"].dump(), says("the constraint is not met"));
  CHECK_THAT(refusal_of(fair + kByRegion + Arguments{"--constraint", "xauc", "--fpr-levels", "0.1"}),
             says("are for --constraint roc"));
}

TEST_CASE("learn --group writes a model under which verify finds equal FPRs") {
  const Scratch scratch;
  const std::string people = scratch.write("people.csv", people_table(400, 0.1));
  const std::string model = scratch.path("model.json");
  const Arguments learn{"learn", people, "--group", "group", "--fpr", "0.02", "--out", model};
  const auto json = json_of(learn + Arguments{"--steps", "100", "--learning-rate", "0.003"});
  CHECK(json["status"] == "step_limit");
  CHECK(json["validation"]["groups"]["g1"]["false_accepts"] > 0);
  CHECK(json["start_validation"]["fpr_ratio"] >= 1);
  const auto groups =
      json_of({"verify", people, "--group", "group", "--model", model, "--fpr", "0.02"})["points"][0]["groups"];
  CHECK_THAT(groups["g0"]["fpr"].get<double>(), WithinRel(groups["g1"]["fpr"].get<double>(), 0.2));
  CHECK_THAT(refusal_of(learn + Arguments{"--method", "tree"}), says("--group does not go with --method tree"));
}

}  // namespace
}  // namespace pairrank::testing
