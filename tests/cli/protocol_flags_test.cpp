// The flags that choose which pairs count: sampling, sessions, a gallery, distractors and retrieval.

#include <string>

#include "inputs.hpp"
#include "support/real_data.hpp"

namespace pairrank::testing {
namespace {

/// On a line, where the nearer of two rows is plain to see.
const char* const kLineProbes = "identity,group,camera,x\na,u,1,0.5\nb,v,1,10.5\nz,v,1,30.5\n";
const char* const kLineGallery = "identity,group,camera,x\na,u,1,1.5\na,u,2,7.5\nb,v,2,5.5\n";

}  // namespace

TEST_CASE("verify --false-accepts: the result says that it is sampled, and its intervals hold the exact TPR") {
  const Scratch scratch;
  const Arguments exact{"verify", scratch.write("t.csv", people_table(500)), "--fpr", "0.01", "--threshold", "0.99"};
  const Arguments sampled = exact + Arguments{"--false-accepts", "2000"};
  const auto truth = json_of(exact);
  CHECK_FALSE(truth.contains("sampling"));
  for (const Arguments& more : {Arguments{}, {"--intervals"}}) {
    const auto result = json_of(sampled + more);
    const double share = result["sampling"]["impostor_share"];
    CHECK(share < 0.5);
    CHECK_THAT(result["impostor_pairs"].get<double>(), WithinAbs(share * truth["impostor_pairs"].get<double>(), 1));
    CHECK(result["genuine_pairs"] == truth["genuine_pairs"]);
    const auto& interval = result["points"][0]["tpr_sampling_interval"];
    CHECK((interval[0] <= truth["points"][0]["tpr"] && truth["points"][0]["tpr"] <= interval[1]));
    CHECK(result["at_thresholds"][0].contains("fpr_sampling_interval"));
  }
  const std::string said = "% of the impostor pairs and all the genuine pairs were scored";
  CHECK_THAT(run_pairrank(sampled + Arguments{"--report", scratch.path("r.html")}).out, says(said));
  CHECK_THAT(contents_of(scratch.path("r.html")), says(said) && says("% of impostor pairs)"));

  CHECK(json_of(exact + Arguments{"--impostor-pairs", "500000"})["impostor_pairs"] <= 500'000);
  const auto whole = json_of(exact + Arguments{"--impostor-pairs", "99000000"});
  CHECK(whole["sampling"]["impostor_share"] == 1);
  CHECK(whole["points"][0]["tpr"] == truth["points"][0]["tpr"]);
}

TEST_CASE("verify --gallery counts probes by gallery rows, and --session leaves out mates of one camera") {
  const Scratch scratch;
  const Arguments command{"verify",       scratch.write("p.csv", kLineProbes),
                          "--gallery",    scratch.write("g.csv", kLineGallery),
                          "--similarity", "euclidean",
                          "--ignore"};
  // The genuine distances are 1, 7 and 5; the impostors' are 5, 9, 3, 29, 23 and 25.
  const auto all = json_of(command + Arguments{"camera", "--worst", "1", "--group", "group"});
  CHECK((all["genuine_pairs"] == 3 && all["impostor_pairs"] == 6 && all["gallery_rows"] == 3));
  CHECK_THAT(all["auc"].get<double>(), WithinAbs((6 + 4 + 4.5) / 18, 1e-12));
  CHECK(all["highest_impostors"][0]["identities"] == nlohmann::json::array({"b", "a"}));
  CHECK(all["group_curves"].size() == 2);
  const auto apart = json_of(command + Arguments{"group", "--session", "camera"});
  CHECK((apart["genuine_pairs"] == 2 && apart["impostor_pairs"] == 6));
  CHECK_THAT(apart["auc"].get<double>(), WithinAbs((4 + 4.5) / 12, 1e-12));
}

TEST_CASE("identify: retrieval, groups, distractors and ranks by person") {
  const Scratch scratch;
  const Arguments command{"identify",     scratch.write("p.csv", kLineProbes),
                          "--gallery",    scratch.write("g.csv", kLineGallery),
                          "--similarity", "euclidean",
                          "--ignore",     "camera",
                          "--ranks",      "1,2,3"};
  // The mates of a come first and third, and that of b second.
  const auto result = json_of(command + Arguments{"--retrieval", "--group", "group", "--threshold", "-4"});
  CHECK_THAT(result["retrieval"]["map"].get<double>(), WithinAbs(((1 + 2.0 / 3) / 2 + 0.5) / 2, 1e-12));
  CHECK(result["groups"]["v"]["retrieval"]["map"] == 0.5);
  CHECK(result["groups"]["u"]["at_thresholds"][0]["fnir"] == 0);
  CHECK(result["groups"]["v"]["at_thresholds"][0]["fnir"] == 1);

  const auto crowded = json_of(command + Arguments{"--distractors", scratch.write("d.csv", "x\n10.25\n50.5\n")});
  CHECK((crowded["gallery_rows"] == 5 && crowded["cmc"][1]["rate"] == 0.5 && crowded["cmc"][2]["rate"] == 1));

  const Arguments twice{"identify",     scratch.write("one.csv", "identity,x\nb,0.5\n"),
                        "--gallery",    scratch.write("two.csv", "identity,x\na,1.5\na,2.5\nb,3.5\n"),
                        "--similarity", "euclidean",
                        "--ranks",      "2"};
  CHECK(json_of(twice)["cmc"][0]["rate"] == 0);
  CHECK(json_of(twice + Arguments{"--rank-by-identity"})["cmc"][0]["rate"] == 1);
}

TEST_CASE("identify --out searches for probes that have no labels") {
  const Scratch scratch;
  const auto result = json_of({"identify", scratch.write("p.csv", "x\n3.25\n"), "--gallery",
                               scratch.write("g.csv", "identity,x\na,1.5\nb,3.5\n"), "--similarity", "euclidean",
                               "--out", scratch.path("found.csv")});
  CHECK(result["unlabelled_probes"] == 1);
  CHECK(contents_of(scratch.path("found.csv")).ends_with("\n0,,1,1,b,-0.0625\n"));
}

TEST_CASE("identify --retrieval --session: VoxCeleb1 has the figures of a direct computation") {
  const auto folder = data_file("voxceleb1-ecapa");
  if (skipped_without(folder)) return;
  const auto figures = json_of({"identify", folder / "embeddings.npy", "--labels", folder / "labels.csv", "--retrieval",
                                "--session", "video"})["retrieval"];
  CHECK_THAT(figures["map"].get<double>(), rounds_to(0.987665, 5));
  CHECK_THAT(figures["minp"].get<double>(), rounds_to(0.808842, 4));
  CHECK_THAT(figures["map_at_r"].get<double>(), rounds_to(0.967478, 5));
  CHECK_THAT(figures["r_precision"].get<double>(), rounds_to(0.969757, 5));
}

}  // namespace pairrank::testing
