// What a learned model changes in how rows are read and compared.

#include <cstdint>
#include <string>

#include <pairrank/core/random.hpp>

#include "inputs.hpp"

namespace pairrank::testing {
namespace {

/// Nine rows of each of 60 people, in 16 dimensions, keyed p0_0, p0_1, ...
std::string keyed_people(std::uint64_t seed, double offset = 0) {
  RandomStream noise(seed);
  std::string text = "file,identity";
  for (int column = 0; column < 16; ++column) text += concatenate(",f", column);
  for (int row = 0; row < 9 * 60; ++row) {
    RandomStream person(seed + 1, row / 9);
    text += concatenate("\np", row / 9, "_", row % 9, ",p", row / 9);
    for (int column = 0; column < 16; ++column) text += concatenate(",", offset + person.normal() + noise.normal());
  }
  return text;
}

std::string fitted_model(const Scratch& scratch, const std::string& method) {
  std::string model = scratch.path("model.json");
  (void)json_of({"learn", scratch.write("train.csv", keyed_people(1)), "--method", method, "--insist", "--fpr", "0.1",
                 "--out", model});
  return model;
}

}  // namespace

TEST_CASE("verify --versus: the rival's rows go through the same model") {
  const Scratch scratch;
  const std::string model = fitted_model(scratch, "whitening");
  const std::string rows = keyed_people(3);
  const Arguments command{"verify", scratch.write("a.csv", rows), "--model", model, "--fpr", "0.1", "--versus"};
  const auto result = json_of(command + Arguments{scratch.write("b.csv", rows)});
  CHECK(result["versus"]["auc"] == result["auc"]);
  CHECK_THAT(refusal_of(command + Arguments{scratch.write("c.csv", people_table(135))}), says("--versus-similarity"));
}

TEST_CASE("identify --model: probes with an offset are found to have drifted") {
  const Scratch scratch;
  const Arguments options{"--retrieval", "--model", fitted_model(scratch, "whitening")};
  CHECK(json_of(Arguments{"identify", scratch.write("a.csv", keyed_people(3))} + options)["drift"]["detected"] ==
        false);
  const auto shifted = json_of(Arguments{"identify", scratch.write("b.csv", keyed_people(3, 0.8))} + options);
  CHECK(shifted["drift"]["detected"] == true);
  CHECK_THAT(shifted["warnings"].dump(), says("its threshold does not hold"));
}

TEST_CASE("verify --enrol: PLDA knows how many samples a model has") {
  const Scratch scratch;
  const Arguments command{"verify",  scratch.write("a.csv", keyed_people(3)),
                          "--model", fitted_model(scratch, "plda"),
                          "--costs", "--pairs"};
  std::string of_one, of_eight, models, samples;
  for (int person = 0; person < 60; ++person) {
    of_one += concatenate("p", person, "_0 m", person, "\n");
    for (int row = 0; row < 8; ++row) of_eight += concatenate("p", person, "_", row, " m", person, "\n");
    for (int tested = 0; tested < 60; ++tested) {
      const std::string rest = concatenate(" p", tested, "_8 ", person == tested ? "target\n" : "nontarget\n");
      models += concatenate("m", person, rest);
      samples += concatenate("p", person, "_0", rest);
    }
  }
  const auto enrolled = [&](const std::string& list) {
    return json_of(command + Arguments{scratch.write("trials", models), "--enrol", scratch.write("enrol", list)});
  };
  const auto plain = json_of(command + Arguments{scratch.write("trials", samples)});
  CHECK_THAT(enrolled(of_one)["cllr"].get<double>(), WithinRel(plain["cllr"].get<double>(), 1e-4));
  // Ratios that count the samples are calibrated, so little is left for a calibration to gain.
  const auto counted = enrolled(of_eight);
  CHECK(counted["cllr"].get<double>() - counted["min_cllr"].get<double>() < 0.06);
  CHECK(counted["cllr"] < plain["cllr"]);
}

}  // namespace pairrank::testing
