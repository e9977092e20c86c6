#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/table.hpp>

#include "inputs.hpp"
#include "support/real_data.hpp"

namespace pairrank::testing {
namespace {

Arguments score_lists(const Scratch& scratch, const std::string& genuine, const std::string& impostor) {
  return {"scores", "--genuine", scratch.write("g.txt", genuine), "--impostor", scratch.write("i.txt", impostor)};
}

/// The rule that the published EERs follow: the mean of the two error rates at the vertex where they are closest.
double nearest_vertex_eer(const std::string& curve_file) {
  const Table curve = read_table(curve_file);
  const Eigen::VectorXd fpr = curve.numbers(curve.column("fpr")), fnr = curve.numbers(curve.column("fnr"));
  Index nearest = 0;
  (fpr - fnr).cwiseAbs().minCoeff(&nearest);
  return (fpr[nearest] + fnr[nearest]) / 2;
}

}  // namespace

TEST_CASE("scores: rates and thresholds follow the definitions") {
  const Scratch scratch;
  const Arguments lists = score_lists(scratch, "9\n8\n4\n", "7\n5\n3\n2\n1\n");
  const auto result = json_of(lists + Arguments{"--far", "0.2,1e-6", "--threshold", "5"});
  CHECK_THAT(result["auc"].get<double>(), WithinAbs(13.0 / 15, 1e-15));
  CHECK_THAT(result["eer"].get<double>(), WithinAbs(1.0 / 3, 1e-15));
  CHECK(result["points"][0]["threshold"] == 8);
  CHECK(result["points"][0]["fpr"] == 0);
  CHECK(result["points"][1]["below_resolution"] == true);
  CHECK(result["at_thresholds"][0]["false_accepts"] == 2);
  CHECK_THAT(run_pairrank(lists).out, says("0.866667") && says("TPR (TAR)"));
}

TEST_CASE("scores: distances are negated only on request, and thresholds stay distances") {
  const Scratch scratch;
  const Arguments lists = score_lists(scratch, "1\n2\n5\n", "3\n4\n6\n7\n") + Arguments{"--fpr", "0.25"};
  const auto guessed = json_of(lists), told = json_of(lists + Arguments{"--distance"});
  CHECK_THAT(guessed["auc"].get<double>(), WithinAbs(1.0 / 6, 1e-15));
  CHECK(guessed["points"][0]["threshold"].is_null());
  CHECK_THAT(guessed["warnings"].dump(), says("pass --distance"));
  CHECK_THAT(told["auc"].get<double>(), WithinAbs(5.0 / 6, 1e-15));
  CHECK(told["points"][0]["threshold"] == 2);
}

TEST_CASE("scores: infinite scores rank, and labels may be words") {
  const Scratch scratch;
  CHECK(json_of(score_lists(scratch, "inf\n2\n-inf\n", "inf\n1\n-inf\n-inf\n"))["auc"] == 0.625);
  CHECK(json_of(score_lists(scratch, "inf\n", "1\n"))["points"][0]["threshold"] == "inf");
  const std::string words = "score,label\n0.9,genuine\n0.2,impostor\n0.6,genuine\n0.7,impostor\n0.1,impostor\n";
  CHECK_THAT(json_of({"scores", scratch.write("w.csv", words), "--format", "csv"})["auc"].get<double>(),
             WithinAbs(5.0 / 6, 1e-15));
}

TEST_CASE("scores: bad input names the line and the cure") {
  const Scratch scratch;
  const Arguments failed = score_lists(scratch, "2\nnan\n", "1\n0\n");
  CHECK_THAT(refusal_of(failed), says("g.txt, line 2") && says("failed comparison"));
  CHECK(json_of(failed + Arguments{"--skip-failed"})["failed_genuine"] == 1);
  CHECK_THAT(refusal_of(score_lists(scratch, "2\n", "")), says("i.txt: it is empty"));
  CHECK_THAT(refusal_of({"scores", scratch.write("s", "1 2\n1 3\n"), "--format", "bob2"}), says("no impostor score"));
  CHECK_THAT(refusal_of({"scores", scratch.path("s"), "--format", "htk"}), says("'htk' is unknown; pass bob2"));
  CHECK_THAT(refusal_of({"scores", scratch.path("s")}), says("needs --format"));
  CHECK_THAT(refusal_of(score_lists(scratch, "2\n", "1\n") + Arguments{"--fpr", "5"}), says("--fpr is 5"));
  CHECK_THAT(refusal_of({"scores", scratch.write("s", "a p 1\n"), "--format", "kaldi", "--trials",
                         scratch.write("t", "a p target\nb p nontarget\n")}),
             says("line 2: the trial 'b' 'p' has no score"));
}

TEST_CASE("scores: an output that cannot be written is refused first, and a failed run spares the old one") {
  const Scratch scratch;
  const Arguments failing = score_lists(scratch, "nan\n", "1\n");
  CHECK_THAT(refusal_of(failing + Arguments{"--report", scratch.path("absent/r.html")}), says("cannot write it"));
  CHECK_THAT(refusal_of(failing + Arguments{"--curve", scratch.path("g.txt")}), says("also an input"));
  CHECK_THAT(refusal_of(failing + Arguments{"--report", scratch.write("r.html", "old")}), says("NaN"));
  CHECK(contents_of(scratch.path("r.html")) == "old");
}

TEST_CASE("scores: PyEER's example files") {
  const std::filesystem::path folder = data_file("scores-pyeer");
  if (skipped_without(folder)) return;
  const auto lists = [&](const std::string& stem) {
    return Arguments{"scores", "--genuine", folder / (stem + "_true.txt"), "--impostor",
                     folder / (stem + "_false.txt")};
  };
  struct Known {
    Arguments arguments;
    int genuine, impostor;
    double auc, eer;
  };
  const Arguments cmc{"scores",   folder / "cmc/exp1_scores.txt", "--format", "pyeer-cmc",
                      "--trials", folder / "cmc/exp1_tp.txt"};
  for (const Known& known :
       std::vector<Known>{{lists("non_hist/exp1"), 2793, 4950, 0.965005, 0.08096},
                          {lists("non_hist/exp2"), 180, 3619, 0.992590, 0.04447},
                          {lists("non_hist/exp3") + Arguments{"--header", "absent"}, 2786, 66633, 0.908759, 0.11710},
                          {lists("hist/exp1") + Arguments{"--histogram"}, 2786, 66633, 0.908759, 0.11710},
                          {cmc, 85, 21760, 0.728389, 0.32941}}) {
    CAPTURE(known.arguments);
    const Scratch scratch;
    const auto result = json_of(known.arguments + Arguments{"--curve", scratch.path("curve.csv")});
    CHECK(result["genuine_pairs"] == known.genuine);
    CHECK(result["impostor_pairs"] == known.impostor);
    CHECK_THAT(result["auc"].get<double>(), rounds_to(known.auc, 6));
    CHECK_THAT(nearest_vertex_eer(scratch.path("curve.csv")), rounds_to(known.eer, 5));
  }
}

TEST_CASE("scores: bob's test files") {
  const std::filesystem::path folder = data_file("scores-bob");
  if (skipped_without(folder)) return;
  const auto run = [&](const std::string& name, const Arguments& more = {}) {
    const char* const format = name[1] == 'w' ? "bob2" : name[1] == 'o' ? "bob4" : name[1] == 'i' ? "bob5" : "bob-csv";
    return json_of(Arguments{"scores", folder / name, "--format", format, "--skip-failed"} + more);
  };
  for (const auto& [name, auc] :
       std::vector<std::pair<std::string, double>>{{"two-column/dev-1.txt", 0.947417},
                                                   {"two-column/dev-2.txt", 0.961512},
                                                   {"two-column/test-1.txt", 0.943844},
                                                   {"two-column/test-2.txt", 0.957763},
                                                   {"two-column/nonsep.txt", 0.9326},
                                                   {"two-column/linsep.txt", 1},
                                                   {"four-column/dev-4col.txt", 0.980404},
                                                   {"five-column/dev-5col.txt", 0.980404},
                                                   {"four-column/test-4col.txt", 0.987756},
                                                   {"five-column/test-5col.txt", 0.987756},
                                                   {"four-column/scores-cmc-4col.txt", 0.976005},
                                                   {"five-column/scores-cmc-5col.txt", 0.976005},
                                                   {"four-column/scores-nonorm-dev", 0.070453},
                                                   {"five-column/scores-nonorm-fivecol-dev", 0.070453},
                                                   {"four-column/scores-ztnorm-dev", 0.039279},
                                                   {"four-column/scores-nonorm-openset-dev", 0.024653},
                                                   {"four-column/scores-cmc-4col-open-set.txt", 1},
                                                   {"four-column/scores-cmc-4col-open-set-one-error.txt", 0.857143},
                                                   {"four-column/scores-cmc-4col-open-set-two-errors.txt", 0.814286},
                                                   {"csv/scores-dev.csv", 0.998115}}) {
    CAPTURE(name);
    const Arguments of_distances{"--as-listed"};  // the published figures take them for scores
    CHECK_THAT(run(name, auc < 0.5 ? of_distances : Arguments{}).at("auc").get<double>(), rounds_to(auc, 6));
  }
  const auto with_nan = run("two-column/dev-1.txt", {"--threshold=-8.025286e-03"});
  CHECK((with_nan["genuine_pairs"] == 451 && with_nan["failed_genuine"] == 479 - 451));
  CHECK((with_nan["impostor_pairs"] == 495 && with_nan["failed_impostor"] == 521 - 495));
  CHECK(with_nan["at_thresholds"][0]["false_accepts"] == 31);
  CHECK(with_nan["at_thresholds"][0]["false_rejects"] == 28);
  const auto iris = run("two-column/nonsep.txt", {"--fpr", "0.01,0.1,1"});
  CHECK((iris["points"][0]["fnr"] == 0.48 && iris["points"][1]["fnr"] == 0.12 && iris["points"][2]["fnr"] == 0));
  CHECK(run("four-column/dev-4col.txt")["genuine_pairs"] == 390);
  const auto spoofed = run("csv/scores-dev.csv");
  CHECK((spoofed["genuine_pairs"] == 5000 && spoofed["impostor_pairs"] == 5000 && spoofed["spoofs"] == 5000));
}

TEST_CASE("scores: a system on the VoxCeleb1-O trials") {
  const std::filesystem::path folder = data_file("scores-voxceleb");
  if (skipped_without(folder)) return;
  const auto result = json_of({"scores", folder / "scores.txt", "--format", "voxceleb", "--trials",
                               folder / "veri_test.txt", "--fpr", "1e-3,1e-4"});
  CHECK((result["genuine_pairs"] == 18860 && result["impostor_pairs"] == 18860));
  CHECK_THAT(result["auc"].get<double>(), rounds_to(0.998423, 6));
  CHECK_THAT(result["eer"].get<double>(), rounds_to(0.01564, 5));
  CHECK_THAT(result["points"][0]["tpr"].get<double>(), rounds_to(0.9089, 4));
  CHECK_THAT(result["points"][1]["tpr"].get<double>(), rounds_to(0.7616, 4));
}

}  // namespace pairrank::testing
