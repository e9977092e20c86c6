#include <cmath>
#include <filesystem>
#include <limits>
#include <string>
#include <vector>

#include "inputs.hpp"
#include "support/npy_bytes.hpp"
#include "support/real_data.hpp"

namespace pairrank::testing {

TEST_CASE("verify: a pair exactly at the threshold is accepted") {
  const Scratch scratch;
  const std::string table = scratch.write("t.csv", "x,y,identity\n0,0,a\n3,4,a\n0,5,b\n9,9,b\n");
  const auto result = json_of({"verify", table, "--similarity", "euclidean", "--fpr", "0.5", "--threshold=-25"});
  CHECK((result["genuine_pairs"] == 2 && result["impostor_pairs"] == 4));
  CHECK(result["auc"] == 7.0 / 16);
  CHECK(result["points"][0]["threshold"] == -25);
  CHECK(result["at_thresholds"][0]["false_accepts"] == 2);
}

TEST_CASE("verify: --target-shares weighs a genuine pair as its person, and an impostor pair as both") {
  // Ann weighs as much as the two men. The threshold accepts every pair among the men's rows, and no other.
  const Scratch scratch;
  const std::string table = scratch.write("t.csv", "x,identity,sex\n0,a,F\n9,a,F\n30,b,M\n31,b,M\n34,c,M\n35,c,M\n");
  const Arguments command{"verify", table, "--similarity", "euclidean", "--threshold=-25", "--stratum", "sex"};
  const auto point = json_of(command + Arguments{"--target-shares", "uniform"})["at_thresholds"][0];
  CHECK_THAT(point["tpr"].get<double>(), WithinAbs(0.5, 1e-12));
  CHECK_THAT(point["fpr"].get<double>(), WithinAbs(4.0 / (4 + 8 * 2), 1e-12));
  CHECK_THAT(refusal_of(command), says("--stratum and --target-shares go together"));
}

TEST_CASE("verify: --max-fpr keeps the points and leaves the AUC unknown") {
  const Scratch scratch;
  const Arguments command{"verify", scratch.write("t.csv", people_table(60)), "--fpr", "1e-3,1e-2"};
  const auto part = json_of(command + Arguments{"--max-fpr", "0.01", "--threads", "3"});
  CHECK(part["points"] == json_of(command)["points"]);
  CHECK((part["auc"].is_null() && part["eer"].is_null()));
  CHECK_THAT(refusal_of(command + Arguments{"--max-fpr", "1e-3"}), says("raise --max-fpr"));
}

TEST_CASE("verify: bad input names the file, the place and the cure") {
  const Scratch scratch;
  const auto of_table = [&](const std::string& rows) {
    return refusal_of({"verify", scratch.write("t.csv", "identity,x,y\n" + rows)});
  };
  CHECK_THAT(of_table("a,1,2\na,nan,2\nb,3,1\n"), says("t.csv, line 3") && says("remove the row"));
  CHECK_THAT(of_table("a,1,2\na,inf,2\nb,3,1\n"), says("t.csv, line 3") && says("is infinite"));
  CHECK_THAT(of_table("a,1,2\na,0,0\nb,3,1\n"), says("t.csv: ") && says("zero vector at row 1") && says("drop that"));
  CHECK_THAT(of_table("a,1,2\na,1\nb,3,1\n"), says("t.csv, line 3: this row has 2 cells"));
  CHECK_THAT(of_table("a,1,2\nb,3,1\n"), says("t.csv: there is no genuine pair"));
  CHECK_THAT(of_table("a,1,2\na,3,1\n"), says("t.csv: there is no impostor pair"));

  const auto of_array = [&](const std::string& shape, const std::vector<float>& values) {
    return refusal_of({"verify", scratch.write("e.npy", npy_bytes("<f4", shape, bytes_of(values))), "--labels",
                       scratch.write("l.csv", "identity\na\na\nb\n")});
  };
  CHECK_THAT(of_array("3, 1", {1, std::numeric_limits<float>::infinity(), 3}), says("e.npy: the value at row 1"));
  CHECK_THAT(of_array("2, 1", {1, 2}), says("l.csv: it has 3 labels") && says("has 2 rows"));
  CHECK_THAT(of_array("3, 1", {1, 2}), says("e.npy") && says("truncated"));
  CHECK_THAT(of_array("3000000000, 512", {1, 2}), says("e.npy: its header claims"));
}

TEST_CASE("verify: a model file gives the similarity that it stands for") {
  const Scratch scratch;
  const std::string model = scratch.write("m.json", R"({"format": "pairrank-model", "kind": "bilinear", "version": 1,
    "model": {"factor": {"rows": 2, "columns": 2, "values": [1, 0, 0, 2]}, "negative_coordinates": 1}})");
  // The scores x x' - 4 y y' are 6 and -6 for the genuine pairs, and 2, 4, 3 and 6 for the impostors.
  const std::string table = scratch.write("t.csv", "identity,x,y\na,2,0\na,3,0\nb,1,1\nb,2,2\n");
  CHECK(json_of({"verify", table, "--model", model})["auc"] == 3.5 / 8);
  CHECK_THAT(refusal_of({"verify", scratch.write("wide.csv", people_table(3)), "--model", model}),
             says("wide.csv has 3 features") && says("m.json takes 2"));
  CHECK_THAT(refusal_of({"verify", table, "--model", table}), says("not valid JSON"));
}

TEST_CASE("verify --model: the results open with how the saved threshold does, whatever else is asked") {
  const Scratch scratch;
  const std::string table = scratch.write("t.csv", people_table(40));
  const auto plain = json_of({"verify", table, "--similarity", "dot", "--threshold", "4"})["at_thresholds"][0];
  const double fpr = plain["fpr"];
  const auto with_target = [&](double target) {
    return Arguments{"verify", table, "--model", scratch.write("m.json", dot_product_model(4, target))};
  };
  for (const Arguments& more : {Arguments{}, {"--intervals"}, {"--max-fpr", "1e-3"}}) {
    const auto result = json_of(with_target(fpr) + more);
    const auto& saved = result["saved_threshold"];
    CHECK((saved["threshold"] == 4 && saved["fpr"] == fpr && saved["tpr"] == plain["tpr"] && saved["holds"] == true));
    CHECK_FALSE(result.contains("at_thresholds"));
  }
  const auto broken = json_of(with_target(fpr / 3));
  CHECK(broken["saved_threshold"]["holds"] == false);
  CHECK_THAT(broken["warnings"].dump(), says("saved threshold"));
  CHECK_THAT(run_pairrank(with_target(fpr / 3)).out, says("m.json\nThe model's saved threshold of 4 does not hold"));
  const std::string strict = scratch.write("strict.json", dot_product_model(100, 1e-9));
  CHECK(json_of({"verify", table, "--model", strict})["saved_threshold"]["holds"].is_null());
}

TEST_CASE("verify: a threshold outside the range of the similarity is refused, with the one that was meant") {
  const Scratch scratch;
  const Arguments command{"verify", scratch.write("t.csv", people_table(5)), "--threshold"};
  CHECK_THAT(refusal_of(command + Arguments{"0.6", "--similarity", "euclidean"}), says("pass -0.36"));
  CHECK_THAT(refusal_of(command + Arguments{"60"}), says("from -1 to 1"));
  CHECK(json_of(command + Arguments{"60", "--similarity", "dot"})["at_thresholds"][0]["tpr"] == 0);
}

TEST_CASE("an AUC far under one half is refused for listed pairs, for scores, and for a second system") {
  const Scratch scratch;
  std::string pairs = "first,second,label\n", trials = "enrol,test,label,score,distance\n";
  std::string rows = "x,y\n";
  for (int row = 0; row < 80; ++row) rows += concatenate(std::cos(row - row % 4), ',', std::sin(row - row % 4), '\n');
  for (int row = 0; row < 80; row += 4) {
    pairs += concatenate(row, ',', row + 1, ",0\n", row, ',', (row + 5) % 80, ",1\n");
    trials += concatenate('p', row, "/a,p", row, "/b,1,", 100 + row, ',', row, '\n');
    trials += concatenate('p', row, "/a,p", (row + 4) % 80, "/b,0,", row, ',', 100 + row, '\n');
  }
  const Arguments listed{"verify", scratch.write("t.csv", rows), "--pairs", scratch.write("p.csv", pairs)};
  CHECK_THAT(refusal_of(listed), says("p.csv: the AUC is") && says("swap the labels") && says("--as-listed"));
  CHECK(json_of(listed + Arguments{"--as-listed"})["auc"] < 0.2);

  const Arguments scored{"scores", scratch.write("s.csv", trials), "--format", "csv", "--score-column"};
  CHECK_THAT(refusal_of(scored + Arguments{"distance"}), says("pass --distance"));
  CHECK(json_of(scored + Arguments{"distance", "--distance"})["auc"] == 1);
  CHECK_THAT(refusal_of(scored + Arguments{"score", "--distance"}), says("leave out --distance"));
  CHECK_THAT(refusal_of(scored + Arguments{"score", "--versus-column", "distance"}), says("column distance: the AUC"));
  const auto few =
      json_of({"scores", "--genuine", scratch.write("g", "1.5\n"), "--impostor", scratch.write("i", "2.5\n")});
  CHECK_THAT(few["warnings"].dump(), says("AUC is below 0.5"));
}

TEST_CASE("verify --gallery-sizes: a list of one person has the FPR, and a list past the sample is a projection") {
  const Scratch scratch;
  const Arguments command{"verify", scratch.write("t.csv", people_table(200)), "--fpr", "0.002", "--gallery-sizes"};
  const auto point = json_of(command + Arguments{"1,100,400"})["points"][0];
  const auto& galleries = point["galleries"];
  CHECK_THAT(galleries[0]["fpir"].get<double>(), WithinAbs(point["fpr"].get<double>(), 1e-9));
  CHECK((galleries[1]["fpir"] > galleries[0]["fpir"] && galleries[2]["fpir"] > galleries[1]["fpir"]));
  CHECK((galleries[1]["projected"] == false && galleries[2]["projected"] == true));
  CHECK_THAT(refusal_of(command + Arguments{"1000000"}), says("--gallery-sizes"));
}

TEST_CASE("verify: real embeddings give the figures of a full matrix in float64") {
  if (skipped_without(data_file("lfw"))) return;
  struct Known {
    std::string set, file, similarity;
    int genuine, impostor;
    double auc, eer, at_1e3, at_1e4;
  };
  for (const Known& known : std::vector<Known>{
           {"lfw", "embeddings.npy", "cosine", 242257, 87307271, 0.999476, 0.0078, 0.9487, 0.7768},
           {"lfw", "embeddings.npy", "euclidean", 242257, 87307271, 0.999526, 0.0071, 0.9491, 0.7364},
           {"orl", "embeddings.npy", "cosine", 1800, 78000, 0.999965, 0.0028, 0.9922, 0.9722},
           {"orl", "pixels.npy", "cosine", 1800, 78000, 0.912862, 0.1745, 0.2833, 0.1139},
           {"vivos-xvectors", "embeddings.npy", "cosine", 14820, 273600, 0.954312, 0.1208, 0.3659, 0.2774},
           {"vivos-xvectors", "xvector.ark", "cosine", 14820, 273600, 0.954312, 0.1208, 0.3659, 0.2774}}) {
    CAPTURE(known.set, known.file, known.similarity);
    const auto result =
        json_of({"verify", data_file(known.set) / known.file, "--labels", data_file(known.set) / "labels.csv",
                 "--similarity", known.similarity, "--fpr", "1e-3,1e-4"});
    CHECK(result["genuine_pairs"] == known.genuine);
    CHECK(result["impostor_pairs"] == known.impostor);
    CHECK_THAT(result["auc"].get<double>(), rounds_to(known.auc, 6));
    // The known EER is that of the nearest vertex, which is up to one impostor away from the crossing.
    CHECK_THAT(result["eer"].get<double>(), WithinAbs(known.eer, 0.5e-4 + 1.0 / known.impostor));
    CHECK_THAT(result["points"][0]["tpr"].get<double>(), rounds_to(known.at_1e3, 4));
    CHECK_THAT(result["points"][1]["tpr"].get<double>(), rounds_to(known.at_1e4, 4));
  }
}

}  // namespace pairrank::testing
