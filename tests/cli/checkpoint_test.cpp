#include <algorithm>
#include <string>

#include <pairrank/io/checkpoint_file.hpp>

#include "inputs.hpp"
#include "support/checkpointed_rows.hpp"

namespace pairrank::testing {
namespace {

std::string whole_number_table(int count) {
  const CheckpointedRows sample(count);
  std::string text = "identity,x,y\n";
  for (int row = 0; row < count; ++row)
    text +=
        concatenate('p', 100'000 + sample.identities[row], ',', sample.rows(row, 0), ',', sample.rows(row, 1), '\n');
  return text;
}

const std::string kStoredCheckpoint = PAIRRANK_SOURCE_DIR "/tests/io/samples/checkpoints/version_1.checkpoint";
const std::string kNewestCheckpoint = PAIRRANK_SOURCE_DIR "/tests/io/samples/checkpoints/version_3.checkpoint";

}  // namespace

TEST_CASE("verify --checkpoint: the stored sample's counts are taken up, and give the result of a whole run") {
  const Scratch scratch;
  const Arguments plain{"verify", scratch.write("t.csv", whole_number_table(600)), "--similarity", "dot"};
  const std::string path = scratch.write("c", contents_of(kStoredCheckpoint));
  auto expected = json_of(plain);
  expected["resumed"] = true;
  CHECK(json_of(plain + Arguments{"--checkpoint", path, "--threads", "3"}) == expected);
  CHECK(load_checkpoint(path).passes.at(0).columns_done == 600);

  PairRocCheckpoint altered = load_checkpoint(kStoredCheckpoint);
  --*std::ranges::max_element(altered.passes.at(0).counts);
  ++altered.passes.at(0).counts.back();
  save_checkpoint(path, altered);
  CHECK(json_of(plain + Arguments{"--checkpoint", path})["auc"] < expected["auc"]);
}

TEST_CASE("verify --checkpoint: an earlier version's counts that do not apply are kept aside, and counted again") {
  const Scratch scratch;
  const Arguments plain{"verify", scratch.write("t.csv", whole_number_table(600)), "--similarity", "dot", "--threshold",
                        "3"};
  const std::string path = scratch.write("c", contents_of(kStoredCheckpoint));
  const ProgramRun run = run_pairrank(plain + Arguments{"--checkpoint", path, "--json"});
  auto expected = json_of(plain);
  expected["resumed"] = false;
  CHECK(nlohmann::json::parse(run.out) == expected);
  CHECK_THAT(run.err, says("counted again") && says("c.earlier"));
  CHECK(contents_of(path + ".earlier") == contents_of(kStoredCheckpoint));
  CHECK(json_of(plain + Arguments{"--checkpoint", path})["resumed"] == true);
}

TEST_CASE("verify --intervals --checkpoint: the stored evaluation of version 2 is taken up, each time") {
  const Scratch scratch;
  const Arguments plain{"verify",       scratch.write("t.csv", whole_number_table(600)),
                        "--similarity", "dot",
                        "--intervals",  "--fpr",
                        "1e-3",         "--max-fpr",
                        "1e-3"};
  const std::string stored = PAIRRANK_SOURCE_DIR "/tests/io/samples/checkpoints/version_2_intervals.checkpoint";
  const std::string path = scratch.write("c", contents_of(stored));
  auto expected = json_of(plain);
  expected["resumed"] = true;
  CHECK(json_of(plain + Arguments{"--checkpoint", path}) == expected);
  CHECK(json_of(plain + Arguments{"--checkpoint", path}) == expected);
}

TEST_CASE("verify --checkpoint: other input, other settings and other files are refused and left alone") {
  const Scratch scratch;
  const std::string table = scratch.write("t.csv", whole_number_table(600));
  const std::string path = scratch.write("c", contents_of(kNewestCheckpoint));
  CHECK(json_of({"verify", table, "--similarity", "dot", "--checkpoint", path})["resumed"] == true);
  std::string edited = whole_number_table(600);
  edited[edited.size() - 2] = '7';
  for (const Arguments& other : {Arguments{table, "--similarity", "euclidean"},
                                 {table, "--similarity", "dot", "--max-fpr", "0.5"},
                                 {table, "--similarity", "dot", "--threshold", "3"},
                                 {scratch.write("edited.csv", edited), "--similarity", "dot"}})
    CHECK_THAT(refusal_of(Arguments{"verify", "--checkpoint", path} + other), says("made from other rows"));
  CHECK(contents_of(path) == contents_of(kNewestCheckpoint));
  CHECK_THAT(refusal_of({"verify", table, "--checkpoint", scratch.write("notes", "mine")}), says("not a pairrank"));
  CHECK(contents_of(scratch.path("notes")) == "mine");
  CHECK_THAT(refusal_of({"verify", table, "--checkpoint", scratch.path("absent/c")}), says("cannot write it"));
  CHECK_THAT(refusal_of({"verify", table, "--similarity", "dot", "--checkpoint", path, "--intervals"}),
             says("made from other rows"));
}

TEST_CASE("the flag --checkpoint: a run that is killed at its first checkpoint resumes") {
  const Scratch scratch;
  const std::string numbers = scratch.write("t.csv", whole_number_table(6000));
  const std::string people = scratch.write("people.csv", people_table(750));
  const std::string rival = scratch.write("rival.csv", people_table(750, 0.4));
  for (const Arguments& plain :
       {Arguments{"verify", numbers, "--similarity", "dot"},
        {"verify", people, "--intervals", "--group", "group", "--worst", "3", "--versus", rival, "--fpr", "1e-3"},
        {"identify", people, "--retrieval"}}) {
    const Scratch folder;
    const Arguments saving = plain + Arguments{"--checkpoint", folder.path("c"), "--threads", "1"};
    kill_at_first_checkpoint(plain, folder.path("c"));
    auto expected = json_of(plain);
    expected["resumed"] = true;
    CHECK(json_of(saving) == expected);
    CHECK(json_of(saving) == expected);  // now from files that are complete
  }
}

TEST_CASE("verify --intervals --checkpoint: a rerun with a report resumes") {
  const Scratch scratch;
  const Arguments command{"verify", scratch.write("t.csv", people_table(40)), "--intervals", "--checkpoint",
                          scratch.path("c")};
  auto expected = json_of(command);
  expected["resumed"] = true;
  CHECK(json_of(command + Arguments{"--report", scratch.path("r.html")}) == expected);
  CHECK_THAT(contents_of(scratch.path("r.html")), says("95% interval at each FPR"));
}

}  // namespace pairrank::testing
