// What every command says beside its figures: how it read its files, and what it doubts.

#include <string>

#include <pairrank/io/npy.hpp>

#include "inputs.hpp"

namespace pairrank::testing {
namespace {

/// Columns y, town and x, where y follows x. Each of `towns` gets 40 rows.
std::string town_table(const Arguments& towns) {
  RandomStream random(3);
  std::string text = "y,town,x\n";
  for (const std::string& town : towns)
    for (int row = 0; row < 40; ++row)
      text += std::to_string(row % 2) + "," + town + "," + std::to_string(row % 2 + random.normal()) + "\n";
  return text;
}

const Arguments kByTown{"--label", "y", "--positive", "1", "--group", "town"};

bool is_utf8(const std::string& text) { return nlohmann::json::accept(nlohmann::json(text).dump()); }

}  // namespace

TEST_CASE("every command says how it read each file, in print and in the JSON") {
  const Scratch scratch;
  const std::string people = scratch.write("people.csv", people_table(60));
  const std::string towns = scratch.write("towns.csv", town_table({"a", "b"}));
  const std::string scores = scratch.write("scores.csv", "score,label\n2.5,1\n1.5,0\n");
  const std::string shares = scratch.write("shares.csv", "0,0.25\n1,0.75\n");
  const std::string model = scratch.path("model");
  const auto check = [](const Arguments& command, const Arguments& files) {
    CAPTURE(command);
    const std::string printed = run_pairrank(command).out;
    const auto result = json_of(command);
    Arguments paths;
    for (const auto& input : result.at("inputs")) paths.push_back(input["path"]);
    CHECK(paths == files);
    for (const std::string& file : files) CHECK_THAT(printed, says("\nInputs\n") && says("\n  " + file + ": "));
  };
  check({"verify", people, "--report", scratch.path("r.html")}, {people});
  CHECK_THAT(contents_of(scratch.path("r.html")), says("Inputs</h2>") && says("3 features: x, y, z"));
  check({"identify", people, "--gallery", people}, {people, people});
  check({"scores", scores, "--format", "csv"}, {scores});
  check({"learn", people, "--method", "mmc", "--fpr", "0.1", "--out", model}, {people});
  check({"embed", people, "--model", model, "--out", scratch.path("e.npy")}, {people});
  check(Arguments{"audit", towns, "--score", "x", "--resamples", "0"} + kByTown, {towns});
  check(Arguments{"fair", towns, "--constraint", "none", "--linear", "--steps", "2", "--out", model} + kByTown,
        {towns});
  check({"classify", towns, "--label", "y", "--target-shares", shares, "--out", model}, {towns, shares});
  check({"predict", towns, "--model", model, "--out", scratch.path("p.csv")}, {towns});
}

TEST_CASE("audit writes only UTF-8 from a Latin-1 file, and says what it could not show") {
  const Scratch scratch;
  const std::string table = scratch.write("t.csv", town_table({"N\xEEmes", "Z\xC3\xBCrich"}));
  const Arguments command = Arguments{"audit", table, "--score", "x", "--resamples", "0"} + kByTown;
  const ProgramRun run = run_pairrank(command + Arguments{"--report", scratch.path("r"), "--plots", scratch.path("p")});
  CHECK_THAT(run.out, says("N\uFFFDmes") && says("Z\u00FCrich") && says("save the files as UTF-8"));
  for (const std::string& text : {run.out, contents_of(scratch.path("r")), contents_of(scratch.path("p/fpr_gap.svg")),
                                  refusal_of(command + Arguments{"--group-value", "Lyon"})})
    CHECK(is_utf8(text));
  CHECK(json_of(command)["groups"].size() == 2);
}

TEST_CASE("audit prints a summary for 32 groups, and keeps every pair in the JSON") {
  const Scratch scratch;
  Arguments towns;
  for (int town = 0; town < 32; ++town) towns.push_back("t" + std::to_string(town));
  const Arguments command =
      Arguments{"audit", scratch.write("t.csv", town_table(towns)), "--score", "x", "--resamples", "0"} + kByTown;
  const std::string printed = run_pairrank(command).out;
  CHECK_THAT(printed, says("largest gap from another") && says("by --json"));
  CHECK(printed.size() < 12'000);
  CHECK(json_of(command)["pairs"].size() == 32 * 31 / 2);
}

TEST_CASE("verify scores in double when float cannot tell the scores apart") {
  const Scratch scratch;
  RandomStream random(5);
  RowMatrix<double> rows(100, 16);
  for (double& value : rows.reshaped()) value = random.normal();
  std::string labels = "identity\n";
  for (int row = 0; row < 100; ++row) labels += "p" + std::to_string(row / 4) + "\n";
  const auto result_for = [&](const auto& matrix) {
    write_npy(scratch.path("e.npy"), matrix);
    return json_of({"verify", scratch.path("e.npy"), "--labels", scratch.write("l.csv", labels)});
  };
  const RowMatrix<float> offset = (rows.array() + 3000).cast<float>();
  const auto result = result_for(offset);
  CHECK_THAT(result["inputs"][0]["format"].get<std::string>(), says("scored in double"));
  CHECK((result["warnings"].empty() && result["auc"] == result_for(RowMatrix<double>(offset.cast<double>()))["auc"]));
  CHECK(result_for(RowMatrix<float>(rows.cast<float>()))["inputs"][0]["format"] == ".npy array");
}

}  // namespace pairrank::testing
