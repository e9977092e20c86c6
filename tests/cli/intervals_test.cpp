#include <string>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/random.hpp>

#include "inputs.hpp"

namespace pairrank::testing {
namespace {

bool lies_well_inside(const nlohmann::json& value, const nlohmann::json& interval) {
  return interval.is_array() && interval[0] < value && value < interval[1];
}

double width_of(const nlohmann::json& interval) { return interval[1].get<double>() - interval[0].get<double>(); }

}  // namespace

TEST_CASE("verify --intervals: the EER and the minDCF of each prior have intervals") {
  const Scratch scratch;
  const Arguments command{"verify", scratch.write("t.csv", people_table(150)), "--intervals", "--fpr", "0.01"};
  const Arguments costs{"--costs", "--target-prior", "0.5,0.2"};
  const auto result = json_of(command + costs);
  CHECK(lies_well_inside(result["eer"], result["eer_interval"]));
  for (const auto& cost : result["costs"])
    CHECK(lies_well_inside(cost["min_dcf"]["value"], cost["min_dcf"]["interval"]));
  CHECK(result["costs"].size() == 2);
  CHECK(result["min_dcf"] == result["costs"][0]["min_dcf"]);
  CHECK(width_of(json_of(command + Arguments{"--confidence", "0.5"})["eer_interval"]) <
        width_of(result["eer_interval"]));
  CHECK(json_of(command + Arguments{"--max-fpr", "0.01"}).at("eer_interval").is_null());
  CHECK_THAT(run_pairrank(command + costs).out, says("minDCF at the prior 0.2"));
}

TEST_CASE("scores --intervals: the EER and minDCF have intervals") {
  RandomStream random(5);
  std::string text = "enrol,test,label,score\n";
  for (int a = 0; a < 120; ++a)
    for (int b = a + 1; b < 120; ++b) {
      const bool same = a / 3 == b / 3;
      text += concatenate('p', a / 3, '/', a, ",p", b / 3, '/', b, ',', int(same), ',', random.normal() + 2 * int(same),
                          '\n');
    }
  const Scratch scratch;
  const auto result = json_of(
      {"scores", scratch.write("s.csv", text), "--format", "csv", "--intervals", "--costs", "--target-prior", "0.5"});
  CHECK(lies_well_inside(result["eer"], result["eer_interval"]));
  CHECK(lies_well_inside(result["min_dcf"]["value"], result["min_dcf"]["interval"]));
}

TEST_CASE("verify --intervals leads with the figures that count identities equally where one dominates") {
  const Scratch scratch;
  std::string table = people_table(150);
  const Arguments flags{"--intervals", "--fpr", "0.02"};
  CHECK_FALSE(json_of(Arguments{"verify", scratch.write("even.csv", table)} + flags)["points"][0].contains(
      "identity_weighted_tpr"));
  const double without_star = json_of(Arguments{"verify", scratch.path("even.csv")} + flags)["points"][0]["tpr"];

  // One more person, whose pairs all match and outnumber everyone else's.
  for (int row = 0; row < 100; ++row) table += "star,g0,1,1," + std::to_string(1 + row * 1e-4) + "\n";
  const Arguments command = Arguments{"verify", scratch.write("t.csv", table)} + flags;
  const auto point = json_of(command + Arguments{"--report", scratch.path("r.html")})["points"][0];
  CHECK(point["tpr"] > without_star + 0.2);
  CHECK_THAT(point["identity_weighted_tpr"]["value"].get<double>(), WithinAbs(without_star, 0.02));
  CHECK(lies_well_inside(point["identity_weighted_tpr"]["value"], point["identity_weighted_tpr"]["interval"]));

  const std::string text = run_pairrank(command).out;
  CHECK_THAT(text.substr(0, text.find("Summary")), says("each identity counting equally") && says("1 stranger in 50"));
  CHECK(text.find("Each identity counting equally") < text.find("Pooled over pairs"));
  const std::string page = contents_of(scratch.path("r.html"));
  CHECK(page.find("each identity counting equally") < page.find("At a threshold of"));
}

TEST_CASE("identify --intervals: the CMC, the retrieval figures and the FNIR have intervals") {
  const Scratch scratch;
  const Arguments command{"identify",     scratch.write("probes.csv", people_table(120, 0.1)),
                          "--gallery",    scratch.write("gallery.csv", people_table(60, 0.3)),
                          "--similarity", "euclidean",
                          "--retrieval",  "--ranks",
                          "1,2",          "--fpir",
                          "0.3",          "--intervals"};
  const auto result = json_of(command);
  for (const auto& rank : result["cmc"]) CHECK(lies_well_inside(rank["rate"], rank["rate_interval"]));
  for (const std::string figure : {"map", "minp", "map_at_r", "r_precision"})
    CHECK(lies_well_inside(result["retrieval"][figure], result["retrieval"][figure + "_interval"]));
  CHECK(lies_well_inside(result["points"][0]["fnir"], result["points"][0]["fnir_interval"]));
  CHECK(width_of(json_of(command + Arguments{"--confidence", "0.5"})["cmc"][0]["rate_interval"]) <
        width_of(result["cmc"][0]["rate_interval"]));
  CHECK_THAT(refusal_of(command + Arguments{"--confidence", "95"}), says("--confidence is 95"));
  CHECK_THAT(refusal_of({"identify", scratch.write("s", "a a p 1\n"), "--format", "bob4", "--intervals"}),
             says("--intervals"));
}

}  // namespace pairrank::testing
