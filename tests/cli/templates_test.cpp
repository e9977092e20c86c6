// The flags that pool rows, write a list's scores, and point at suspect labels.

#include <cmath>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include <pairrank/core/random.hpp>

#include "inputs.hpp"
#include "support/real_data.hpp"

namespace pairrank::testing {
namespace {

/// Template 7 is a photograph and a video of two frames.
const char* const kFrames =
    "identity,t,m,w,x,y\n"
    "a,7,1,1,8,0\na,7,2,1,0,2\na,7,2,3,0,6\n"
    "a,30,2,1,1,0\n"
    "b,4,5,1,0,1\n";

/// The last word of each line.
std::vector<double> last_numbers_in(const std::string& path) {
  std::vector<double> numbers;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) numbers.push_back(std::stod(line.substr(line.rfind(' '))));
  return numbers;
}

}  // namespace

TEST_CASE("verify --template: media, weights and unit length shape the pooled row") {
  const Scratch scratch;
  const std::string out = scratch.path("scores");
  const Arguments command{"verify",       scratch.write("t.csv", kFrames),
                          "--pairs",      scratch.write("pairs", "7 30 1\n7 4 0\n"),
                          "--template",   "t",
                          "--scores-out", out};
  const auto slope = [&](const Arguments& more) {
    CHECK(json_of(command + more)["rows"] == 3);
    const std::vector<double> cosines = last_numbers_in(out);
    return cosines.at(1) / cosines.at(0);
  };
  CHECK_THAT(slope({"--ignore", "m,w"}), WithinAbs(8.0 / 8, 1e-12));
  CHECK_THAT(slope({"--ignore", "w", "--medium", "m"}), WithinAbs(4.0 / 8, 1e-12));
  CHECK_THAT(slope({"--weight", "w", "--medium", "m"}), WithinAbs(10.0 / 8, 1e-12));
  CHECK_THAT(slope({"--weight", "w", "--medium", "m", "--unit-length"}), WithinAbs(2, 1e-12));
}

TEST_CASE("verify --template: a fault in the protocol is named") {
  const Scratch scratch;
  const auto refusal = [&](const std::string& rows, const Arguments& more) {
    return refusal_of(Arguments{"verify", scratch.write("t.csv", "identity,t,x,y\n" + rows)} + more);
  };
  const std::string sound = "a,p,1,0\na,q,1,1\nb,r,0,1\n";
  CHECK_THAT(refusal(sound + "b,p,2,1\n", {"--template", "t"}),
             says("the template 'p' has two identities, 'a' and 'b'"));
  CHECK_THAT(refusal(sound + "b,r,0,-1\n", {"--template", "t"}), says("the template 'r' pools to zero"));
  CHECK_THAT(refusal(sound, {"--template", "t", "--pairs", scratch.write("pairs", "p q 1\np s 0\n")}),
             says("line 2: no template has the key 's'"));
  CHECK_THAT(refusal(sound, {"--session", "identity"}), says("--session leaves no genuine pair"));
  CHECK_THAT(refusal(sound, {"--unit-length"}), says("pass --template or --enrol"));
}

TEST_CASE("verify --template --versus: a second file in another order is pooled alike") {
  const Scratch scratch;
  const std::string first = "file,identity,t,x,y\nf1,a,1,4,1\nf2,a,1,0,1\nf3,a,2,3,2\nf4,b,3,1,5\nf5,b,4,3,1\n";
  const std::string second = "file,identity,x,y\nf5,b,3,1\nf3,a,3,2\nf1,a,4,1\nf4,b,1,5\nf2,a,0,1\n";
  const auto result = json_of({"verify", scratch.write("1.csv", first), "--template", "t", "--fpr", "0.5", "--versus",
                               scratch.write("2.csv", second)});
  CHECK((result["rows"] == 4 && result["auc"] == 0.5 && result["versus"]["auc"] == 0.5));
}

TEST_CASE("identify --gallery-template: the gallery alone is pooled, and candidates are named by their keys") {
  const Scratch scratch;
  const Arguments command{"identify",     scratch.write("p.csv", "file,x\nq.jpg,5.5\n"),
                          "--gallery",    scratch.write("g.csv", "identity,t,x\na,t1,0.5\na,t1,10.5\nb,t2,7.5\n"),
                          "--similarity", "euclidean",
                          "--out",        scratch.path("found.csv")};
  (void)json_of(command);
  CHECK(contents_of(scratch.path("found.csv")).ends_with(",probe_key\n0,,1,2,b,-4,q.jpg\n"));
  CHECK(json_of(command + Arguments{"--gallery-template", "t"})["gallery_rows"] == 2);
  CHECK_THAT(contents_of(scratch.path("found.csv")), says(",gallery_key\n0,,1,0,a,") && says(",q.jpg,t1\n"));
}

TEST_CASE("a column that is a label in one file is no feature in the others") {
  const Scratch scratch;
  const std::string rows = scratch.write("rows.csv", "identity,camera,x\na,1,0.5\na,900,1.5\nb,1,7.5\nb,900,9.5\n");
  const Arguments by_camera{"--session", "camera", "--similarity", "euclidean"};
  CHECK(json_of(Arguments{"verify", rows, "--versus", rows, "--fpr", "0.5"} + by_camera)["versus"]["auc"] == 1);
  const std::string strangers = scratch.write("strangers.csv", "camera,x\n3,50.5\n");
  CHECK(json_of(Arguments{"identify", rows, "--gallery", rows, "--distractors", strangers} +
                by_camera)["gallery_rows"] == 5);
}

TEST_CASE("verify --scores-out: a list without labels is scored in its own layout, and has no rates") {
  const Scratch scratch;
  const std::string out = scratch.path("scores");
  const Arguments command{"verify", scratch.write("x.ark", "u [ 1 0 ]\nv [ 3 2 ]\nw [ 0 5 ]\n"), "--similarity", "dot",
                          "--pairs"};
  const Arguments unlabelled = command + Arguments{scratch.write("trials", "v w\nu v\n")};
  const auto result = json_of(unlabelled + Arguments{"--scores-out", out});
  CHECK((result["scored_pairs"] == 2 && !result.contains("auc")));
  CHECK(contents_of(out) == "v w 10\nu v 3\n");
  CHECK_THAT(refusal_of(unlabelled), says("--scores-out"));
  CHECK_THAT(refusal_of(unlabelled + Arguments{"--scores-out", out, "--fpr", "0.1"}), says("it has no rates"));

  CHECK(json_of(command + Arguments{scratch.write("trials", "1 v w\n0 u v\n"), "--scores-out", out})["auc"] == 1);
  CHECK(contents_of(out) == "10 v w\n3 u v\n");
  (void)json_of(command + Arguments{scratch.write("trials", "ann w\n"), "--enrol",
                                    scratch.write("spk2utt", "ann u v\n"), "--scores-out", out});
  CHECK(contents_of(out) == "ann w 5\n");
}

TEST_CASE("verify --template: IJB-A's protocol in InsightFace's layout gives the scores of a direct computation") {
  const auto folder = data_file("ijba-protocol");
  if (skipped_without(folder)) return;
  // The protocol has no embeddings, so each image is a made-up number, and the dot product compares the templates.
  RandomStream random(3);
  std::string values;
  std::map<int, std::map<std::string, std::vector<double>>> frames;
  std::ifstream images(folder / "ijba_face_tid_mid.txt");
  int id = 0;
  for (std::string image, medium; images >> image >> id >> medium;) {
    const std::string value = std::to_string(1 + random.uniform());
    values += value + '\n';
    frames[id][medium].push_back(std::stod(value));
  }
  std::map<int, double> pooled;
  for (const auto& [name, media] : frames)
    for (const auto& [medium, own] : media)
      for (const double frame : own) pooled[name] += frame / double(own.size() * media.size());

  const Scratch scratch;
  const auto list = folder / "ijba_template_pair_label.txt";
  const auto result =
      json_of({"verify", scratch.write("x.txt", values), "--labels", folder / "ijba_face_tid_mid.txt", "--template",
               "2", "--medium", "3", "--pairs", list, "--similarity", "dot", "--scores-out", scratch.path("out")});
  CHECK((result["rows"] == 1970 && result["genuine_pairs"] == 1803 && result["impostor_pairs"] == 11787 - 1803));
  std::ifstream pairs(list);
  int wrong = 0;
  for (const double score : last_numbers_in(scratch.path("out"))) {
    int first = 0;
    int second = 0;
    pairs >> first >> second >> id;
    wrong += int(std::abs(score - pooled.at(first) * pooled.at(second)) > 1e-12);
  }
  CHECK(wrong == 0);
}

TEST_CASE("verify --worst names a mislabelled row once, and two names of one person") {
  const Scratch scratch;
  const std::string rows =
      "identity,x\nann,0.1\nann,0.2\nann,0.3\nann,20.2\nbo,20.1\nbo,20.4\ncy,50.1\ncy,50.5\ncyril,50.2\n";
  const auto result = json_of({"verify", scratch.write("t.csv", rows), "--similarity", "euclidean", "--worst", "1"});
  const auto& row = result["suspect_rows"][0];
  CHECK((row["row"] == 3 && row["mates"] == 3 && row["nearest_identity"] == "bo"));
  CHECK(result["alike_identities"][0]["identities"] == nlohmann::json::array({"cy", "cyril"}));
}

}  // namespace pairrank::testing
