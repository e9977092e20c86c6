#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "inputs.hpp"
#include "support/real_data.hpp"

namespace pairrank::testing {

TEST_CASE("identify: a hit needs both rank and threshold, and only strangers count in the FPIR") {
  const Scratch scratch;
  // The gallery is the two axes, so a probe's coordinates are its scores.
  const std::string probes = scratch.write("p.csv", "identity,x,y\na,9,1\nb,8,6\nb,1,4\n=x,7,6\ny,2,3\n");
  const Arguments command{"identify",     probes, "--gallery",   scratch.write("g.csv", "identity,x,y\na,1,0\nb,0,1\n"),
                          "--similarity", "dot",  "--threshold", "5",
                          "--ranks",      "1,2"};
  const auto result = json_of(command + Arguments{"--fpir", "0", "--report", scratch.path("r.html")});
  CHECK((result["mated_probes"] == 3 && result["non_mated_probes"] == 2));
  CHECK((result["cmc"][0]["rate"] == 2.0 / 3 && result["cmc"][1]["rate"] == 1));
  CHECK((result["at_thresholds"][0]["fpir"] == 0.5 && result["at_thresholds"][0]["fnir"] == 2.0 / 3));
  CHECK(result["points"][0]["threshold"] == 9);
  CHECK_THAT(contents_of(scratch.path("r.html")), says("Identification rate") && says("FNIR"));

  const auto of_two = json_of(command + Arguments{"--candidates", "2", "--out", scratch.path("c.csv")});
  CHECK(of_two["at_thresholds"][0]["fnir"] == 1.0 / 3);
  CHECK_THAT(contents_of(scratch.path("c.csv")), says("\n1,b,1,0,a,8\n1,b,2,1,b,6\n") && says("'=x"));
  CHECK_THAT(refusal_of({"identify", probes, "--gallery", scratch.write("wide.csv", people_table(2))}),
             says("has 2 features") && says("wide.csv has 3"));
  CHECK_THAT(refusal_of({"identify", probes}), says("--gallery"));
}

TEST_CASE("identify --out lists the nearest others of rows that have no labels") {
  const Scratch scratch;
  const std::string rows = scratch.write("r.csv", "id,x,y\np,1,0.5\nq,5,7\nr,1,0.5\ns,5,4\n");
  const auto result = json_of({"identify", rows, "--similarity", "euclidean", "--out", scratch.path("c.csv")});
  CHECK(result["unlabelled_probes"] == 4);
  CHECK_THAT(contents_of(scratch.path("c.csv")), says(",p,r\n1,,1,3,,-9,q,s\n2,,1,0,,") && says("\n3,,1,1,,-9,s,q\n"));
}

TEST_CASE("identify --rank-by-identity: the FNIR is that of the lists that are written") {
  const Scratch scratch;
  const std::string gallery = scratch.write("g.csv", "identity,x\na,9\na,8\nb,7\nb,6\nc,5\n");
  const auto result =
      json_of({"identify", scratch.write("p.csv", "identity,x\nb,1\nc,2\n"), "--gallery", gallery, "--similarity",
               "dot", "--rank-by-identity", "--candidates", "2", "--threshold", "0", "--out", scratch.path("c.csv")});
  CHECK(result["at_thresholds"][0]["fnir"] == 0.5);
  CHECK_THAT(contents_of(scratch.path("c.csv")), says("\n0,b,1,0,a,9\n0,b,2,2,b,7\n1,c,1,0,a,18\n1,c,2,2,b,14\n"));
}

TEST_CASE("identify: a matrix of scores, dropped rows, and groups from a table of people") {
  const Scratch scratch;
  const Arguments command{
      "identify",         scratch.write("s.csv", "identity,s1,s2,s3\na,.9,.95,.1\n-1,.5,.5,.5\nb,.8,.1,.3\n"),
      "--similarity",     "precomputed",
      "--gallery-labels", scratch.write("g.csv", "identity\na\n-1\nb\n"),
      "--ranks",          "1"};
  CHECK_THAT(refusal_of(command), says("--unlabelled"));
  const auto result =
      json_of(command + Arguments{"--unlabelled", "drop", "--out", scratch.path("c.csv"), "--candidates", "2",
                                  "--group", "sex,land", "--group-table",
                                  scratch.write("people.csv", "name,sex,land\nb,m,NO\nc,f,NO\na,f,SE\n")});
  CHECK((result["groups"]["f, SE"]["cmc"][0]["rate"] == 1 && result["groups"]["m, NO"]["cmc"][0]["rate"] == 0));
  CHECK_THAT(contents_of(scratch.path("c.csv")), says("\n2,b,1,0,a,0.8\n2,b,2,2,b,0.3\n"));
  CHECK_THAT(
      refusal_of(command + Arguments{"--group", "2", "--group-table", scratch.write("spk2gender", "a f\nc m\n")}),
      says("no row for the identity 'b'"));
}

TEST_CASE("identify: distances that are taken for scores, and a threshold that no score reaches, are refused") {
  const Scratch scratch;
  std::string distances;
  for (int probe = 0; probe < 8; ++probe)
    for (int model = 0; model < 8; ++model)
      distances += concatenate("p", model, " p", probe, " f", probe, model == probe ? " 0.25\n" : " 1.5\n");
  const Arguments command{"identify", scratch.write("d.txt", distances), "--format", "bob4"};
  CHECK_THAT(refusal_of(command), says("far below 0.5") && says("--distance"));
  CHECK(json_of(command + Arguments{"--distance"})["cmc"][0]["rate"] == 1);
  CHECK_THAT(refusal_of({"identify", scratch.write("t.csv", people_table(3)), "--retrieval", "--similarity",
                         "euclidean", "--threshold", "0.6"}),
             says("-0.36"));
}

TEST_CASE("identify: the searches in bob's and PyEER's files") {
  const std::filesystem::path bob = data_file("scores-bob"), pyeer = data_file("scores-pyeer");
  if (skipped_without(bob) || skipped_without(pyeer)) return;
  for (const auto& [name, format] :
       {std::pair("four-column/scores-cmc-4col.txt", "bob4"), std::pair("five-column/scores-cmc-5col.txt", "bob5")}) {
    const auto result = json_of({"identify", bob / name, "--format", format, "--ranks", "1,2,3,4,5"});
    std::vector<double> rates;
    for (const auto& entry : result["cmc"]) rates.push_back(entry["rate"]);
    CHECK(rates == std::vector{0.76, 0.89, 0.96, 0.98, 1.0});
  }
  const auto check_open_set = [&](const std::string& name, double fnir, double fpir) {
    const auto result = json_of({"identify", bob / ("four-column/scores-cmc-4col-open-set" + name + ".txt"), "--format",
                                 "bob4", "--threshold", "0.5"});
    CHECK((result["at_thresholds"][0]["fnir"] == fnir && result["at_thresholds"][0]["fpir"] == fpir));
  };
  check_open_set("", 0, 0);
  check_open_set("-one-error", 1.0 / 7, 0);
  check_open_set("-two-errors", 1.0 / 7, 0.5);
  CHECK(json_of({"identify", pyeer / "cmc/exp1_scores.txt", "--format", "pyeer-cmc", "--trials",
                 pyeer / "cmc/exp1_tp.txt"})["cmc"][0]["rate"] == 21.0 / 85);
}

}  // namespace pairrank::testing
