#include <cstddef>
#include <string>
#include <vector>

#include <pairrank/io/embeddings.hpp>

#include "inputs.hpp"
#include "support/real_data.hpp"

namespace pairrank::testing {

TEST_CASE("verify --pairs: each fold is judged at the threshold of the others") {
  const Scratch scratch;
  const Arguments command{"verify", scratch.write("e.ark", "a [ 0 ]\nb [ 1 ]\nc [ 3 ]\nd [ 10 ]\n"), "--similarity",
                          "euclidean", "--pairs"};
  // Fold 0 scores -1 and -4, and fold 1 scores -9 and -49.
  const std::string list = scratch.write("p.csv", "fold,row_a,row_b,same\n0,0,1,1\n0,1,2,0\n1,0,2,1\n1,2,3,0\n");
  const auto result = json_of(command + Arguments{list});
  CHECK((result["genuine_pairs"] == 2 && result["impostor_pairs"] == 2 && result["auc"] == 0.75));
  CHECK(result["fold_accuracy"]["folds"].dump() ==
        R"([{"accuracy":0.5,"threshold":-29.0},{"accuracy":0.5,"threshold":-2.5}])");
  CHECK_THAT(refusal_of(command + Arguments{scratch.write("t", "a b target\na e nontarget\n")}),
             says("line 2: no embedding has the key 'e'"));
  CHECK_THAT(refusal_of(command + Arguments{scratch.write("t", "a b target\na c nontarget\na b target\n")}),
             says("line 3 is a duplicate of line 1"));
  CHECK_THAT(refusal_of(command + Arguments{list, "--max-fpr", "0.1"}), says("excludes"));
}

TEST_CASE("verify --pairs: a list of every pair has the rates, groups and worst pairs of the run over all pairs") {
  const Scratch scratch;
  std::string list = "row_a,row_b,same\n";
  for (int first = 0; first < 80; ++first)
    for (int second = first + 1; second < 80; ++second)
      list += std::to_string(first) + "," + std::to_string(second) + (first / 4 == second / 4 ? ",1\n" : ",0\n");
  const Arguments all{"verify",      scratch.write("t.csv", people_table(20)),
                      "--intervals", "--group",
                      "group",       "--worst",
                      "2",           "--fpr",
                      "0.05",        "--versus-similarity",
                      "euclidean"};
  const auto expected = json_of(all);
  const auto listed = json_of(all + Arguments{"--pairs", scratch.write("p.csv", list)});
  for (const char* const place : {"/points/0/tpr", "/points/0/groups/g1/false_accepts", "/highest_impostors",
                                  "/lowest_genuine", "/versus/points/0/tpr_difference/value"}) {
    const nlohmann::json::json_pointer pointer(place);
    CHECK(listed.at(pointer) == expected.at(pointer));
  }
  CHECK(listed["points"][0]["tpr_interval"][0] < listed["points"][0]["tpr"]);
  CHECK((listed["eer_interval"][0] < listed["eer"] && listed["eer"] < listed["eer_interval"][1]));
  CHECK_THAT(refusal_of(all + Arguments{"--pairs", scratch.write("q.csv", "row_a,row_b,same\n0,1,1\n0,2,0\n0,9,0\n"),
                                        "--as-listed"}),
             says("pair number 2 is listed as impostor but has one identity"));
}

TEST_CASE("verify --pairs: LFW's 6,000 pairs") {
  if (skipped_without(data_file("lfw"))) return;
  const auto result = json_of({"verify", data_file("lfw/embeddings.npy"), "--pairs", data_file("lfw/pairs.csv"),
                               "--similarity", "euclidean", "--threshold=-0.36"});
  CHECK((result["genuine_pairs"] == 3000 && result["impostor_pairs"] == 3000));
  const auto& point = result["at_thresholds"][0];
  CHECK_THAT(1 - (point["fpr"].get<double>() + point["fnr"].get<double>()) / 2, rounds_to(0.9878, 4));
  CHECK(result["fold_accuracy"]["folds"].size() == 10);
  // From a search of every threshold in numpy.
  CHECK_THAT(result["fold_accuracy"]["mean"].get<double>(), rounds_to(0.989667, 6));
}

TEST_CASE("verify --pairs: a Kaldi trial list of all pairs gives the all-pairs figures") {
  const std::string archive = data_file("vivos-xvectors/xvector.ark");
  if (skipped_without(archive)) return;
  const std::vector<std::string> keys = read_embeddings(archive, {.labelled = false}).keys;
  const auto speaker = [&](std::size_t row) { return keys[row].substr(0, keys[row].find('-')); };
  std::string trials;
  for (std::size_t i = 0; i < keys.size(); ++i)
    for (std::size_t j = 0; j < i; ++j)
      trials += keys[i] + " " + keys[j] + (speaker(i) == speaker(j) ? " target\n" : " nontarget\n");
  const Scratch scratch;
  const auto result = json_of({"verify", archive, "--pairs", scratch.write("trials", trials), "--fpr", "1e-3,1e-4"});
  CHECK((result["genuine_pairs"] == 14820 && result["impostor_pairs"] == 273600));
  CHECK_THAT(result["auc"].get<double>(), rounds_to(0.954312, 6));
  CHECK_THAT(result["points"][0]["tpr"].get<double>(), rounds_to(0.3659, 4));
  CHECK_THAT(result["points"][1]["tpr"].get<double>(), rounds_to(0.2774, 4));
}

}  // namespace pairrank::testing
