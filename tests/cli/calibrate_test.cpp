#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <pairrank/io/table.hpp>

#include "inputs.hpp"
#include "support/real_data.hpp"

namespace pairrank::testing {
namespace {

/// The score 1 is three times as likely for a genuine trial as for an impostor, and 0 a third as likely.
constexpr const char* kTwoValuedTrials =
    "a p 1 target\na q 1 target\na r 1 target\na s 0 target\n"
    "b p 1 nontarget\nb q 0 nontarget\nb r 0 nontarget\nb s 0 nontarget\n";

double figure_at(const nlohmann::json& result, const std::string& pointer) {
  return result.at(nlohmann::json::json_pointer(pointer)).get<double>();
}

}  // namespace

TEST_CASE("calibrate: a saved model gives new scores their ratios and probabilities") {
  const Scratch scratch;
  const std::string trials = scratch.write("trials", kTwoValuedTrials);
  const std::string model = scratch.path("llr.json");
  const auto fit = json_of({"calibrate", trials, "--format", "kaldi", "--out", model, "--target-prior", "0.5,0.1"});
  CHECK_THAT(figure_at(fit, "/weights/0"), WithinAbs(std::log(9.0), 1e-6));
  CHECK_THAT(figure_at(fit, "/offset"), WithinAbs(-std::log(3.0), 1e-6));
  CHECK(figure_at(fit, "/costs/0/actual_dcf/value") == 0.5);
  CHECK(figure_at(fit, "/costs/1/actual_dcf/value") == 1);
  CHECK(fit["separable"] == false);

  const std::string out = scratch.path("llr.csv");
  (void)json_of({"calibrate", scratch.write("new", "=c t 1\nc u nan\nd t 0\n"), "--format", "kaldi", "--skip-failed",
                 "--apply", model, "--scores-out", out, "--prior", "0.25"});
  const Table written = read_table(out);
  CHECK(written.names() == Arguments{"enrol", "test", "llr", "probability"});
  CHECK((written.cell(0, 0) == "'=c" && written.is_missing(1, 2)));
  CHECK_THAT(written.number(0, 3), WithinAbs(0.5, 1e-6));
  CHECK_THAT(written.number(2, 3), WithinAbs(0.1, 1e-6));

  const auto through =
      json_of({"scores", trials, "--format", "kaldi", "--costs", "--llr", model, "--target-prior", "0.5"});
  CHECK(figure_at(through, "/actual_dcf/value") == 0.5);
  CHECK_THAT(figure_at(through, "/cllr"), WithinAbs(figure_at(fit, "/cllr"), 1e-12));

  const Arguments apply{"calibrate", scratch.write("list", "40\n70\n"), "--apply", model};
  CHECK_THAT(json_of(apply + Arguments{"--scores-out", out})["warnings"].dump(), says("outside the range 0 to 1"));
  CHECK_THAT(refusal_of(apply), says("pass --scores-out"));
  CHECK_THAT(refusal_of(apply + Arguments{"--with", scratch.path("list"), "--scores-out", out}), says("was given 2"));
  CHECK_THAT(refusal_of({"calibrate", trials}), says("pass --format"));
}

TEST_CASE("calibrate: a mark of failure is refused, or counted once it is named") {
  const Scratch scratch;
  const Arguments command{"calibrate", "--impostor", scratch.write("i", "-1.5\n0.5\n-0.5\n2.25\n"), "--genuine"};
  const std::string marked = scratch.write("marked", "2.5\n-9999\n1.5\n3.5\n");
  CHECK_THAT(refusal_of(command + Arguments{marked}), says("-9999") && says("--failed-score"));
  const auto result = json_of(command + Arguments{marked, "--failed-score=-9999"});
  CHECK(result["failed_genuine"] == 1);
  CHECK(result["weights"] == json_of(command + Arguments{scratch.write("g", "2.5\n1.5\n3.5\n")})["weights"]);
}

TEST_CASE("calibrate: fused systems go by their names, and a name at another place is refused") {
  const Scratch scratch;
  const std::string table =
      scratch.write("s.csv", "label,a,b,c\n1,2.5,1,3\n1,0.5,3,1\n1,1.5,0,2\n0,1.75,1.5,1\n0,0.25,1,0\n0,1,2.5,2\n");
  const Arguments command{"calibrate", table, "--format", "csv", "--score-column"};
  const std::string model = scratch.path("model.json");
  const auto fitted = json_of(command + Arguments{"a,b", "--out", model});
  CHECK(json_of(command + Arguments{"b,a", "--apply", model})["cllr"] == fitted["cllr"]);
  CHECK_THAT(refusal_of(command + Arguments{"c,a", "--apply", model}), says("is system 2 here, but was system 1"));
}

TEST_CASE("calibrate: separable scores get a finite model and a warning, and distances a negative weight") {
  const Scratch scratch;
  const Arguments lists{"--genuine", scratch.write("g", "0.1\n0.2\n"), "--impostor", scratch.write("i", "0.7\n0.9\n")};
  const std::string model = scratch.path("llr.json");
  const auto fit = json_of(Arguments{"calibrate", "--out", model} + lists);
  CHECK((figure_at(fit, "/weights/0") < 0 && figure_at(fit, "/weights/0") > -10));
  CHECK_THAT(fit["warnings"].dump(), says("separable"));
  const Arguments costs = Arguments{"scores", "--costs", "--llr", model, "--target-prior", "0.5"} + lists;
  CHECK(figure_at(json_of(costs + Arguments{"--distance"}), "/actual_dcf/value") == 0);
  CHECK_THAT(refusal_of(costs), says("at the other end"));
}

TEST_CASE("calibrate: a matcher's model has the same actual cost in verify, over all pairs") {
  const Scratch scratch;
  const std::string people = scratch.write("people.csv", people_table(12));
  const std::string model = scratch.path("llr.json");
  const auto fit = json_of({"calibrate", people, "--identity", "identity", "--out", model, "--target-prior", "0.2"});
  const auto all = json_of({"verify", people, "--costs", "--llr", model, "--target-prior", "0.2"});
  CHECK(fit["impostor_pairs"] == all["impostor_pairs"]);
  CHECK(all["actual_dcf"]["false_accepts"] > 0);
  CHECK(fit["actual_dcf"]["value"] == all["actual_dcf"]["value"]);
  CHECK(json_of({"verify", people, "--costs"})["actual_dcf"].is_null());
}

TEST_CASE("calibrate: ECAPA's cosine fused with another system on the VoxCeleb1 trials") {
  if (skipped_without(data_file("voxceleb1-ecapa"))) return;
  const std::string folder = data_file("voxceleb1-ecapa/");
  const Arguments cosine{"calibrate", folder + "embeddings.npy", "--pairs", folder + "pairs.csv"};
  const auto alone = json_of(cosine);
  CHECK_THAT(figure_at(alone, "/weights/0"), WithinAbs(36.1633, 1e-4));
  CHECK_THAT(figure_at(alone, "/offset"), WithinAbs(-10.0536, 1e-4));
  CHECK_THAT(figure_at(alone, "/actual_dcf/value"), rounds_to(0.1139, 4));
  const auto fit = json_of(cosine + Arguments{"--with", folder + "other_system.txt"});
  CHECK_THAT(figure_at(fit, "/weights/0"), WithinAbs(25.7593, 1e-4));
  CHECK_THAT(figure_at(fit, "/weights/1"), WithinAbs(12.5771, 1e-4));
  CHECK_THAT(figure_at(fit, "/cllr"), rounds_to(0.03229, 5));
  CHECK_THAT(figure_at(fit, "/actual_dcf/value"), rounds_to(0.1091, 4));
}

TEST_CASE("scores: a threshold from development scores is reported on both sets") {
  const Scratch scratch;
  const Arguments both{"scores",   scratch.write("eval", "1 3\n1 5\n1 7\n1 9\n-1 0\n-1 4\n"),
                       "--format", "bob2",
                       "--dev",    scratch.write("dev", "1 6\n1 8\n-1 1\n-1 2\n")};
  const auto points = json_of(both + Arguments{"--criterion", "hter,fpr", "--fpr", "0"})["transferred_thresholds"];
  CHECK(points[0]["threshold"] == 4);
  CHECK(points[0]["development"]["hter"] == 0);
  CHECK(points[0]["evaluation"]["hter"] == 0.375);
  CHECK(points[1]["threshold"] == 6);
  CHECK(points[1]["evaluation"]["false_rejects"] == 2);
  CHECK_THAT(refusal_of(both + Arguments{"--criterion", "best"}), says("pass eer, hter or fpr"));
}

TEST_CASE("scores: bob's stored reports, with their failed comparisons") {
  if (skipped_without(data_file("scores-bob"))) return;
  const auto check = [](const std::string& number, const std::string& set, const std::vector<double>& percents) {
    const std::string folder = data_file("scores-bob/two-column/");
    const auto point = json_of({"scores", folder + "test-" + number + ".txt", "--format", "bob2", "--skip-failed",
                                "--dev", folder + "dev-" + number + ".txt"})["transferred_thresholds"][0][set];
    const Arguments figures{"/fpr", "/fnr", "/with_failures/far", "/with_failures/frr", "/with_failures/hter"};
    for (std::size_t k = 0; k < figures.size(); ++k)
      CHECK_THAT(100 * figure_at(point, figures[k]), rounds_to(percents[k], 3));
  };
  check("1", "development", {6.263, 6.208, 5.924, 11.273, 8.599});
  check("1", "evaluation", {5.637, 6.131, 5.366, 10.637, 8.001});
  check("2", "development", {4.591, 4.484, 4.348, 9.547, 6.947});
  check("2", "evaluation", {3.333, 7.006, 3.170, 11.563, 7.367});
}

}  // namespace pairrank::testing
