#include <cstdint>
#include <filesystem>
#include <sstream>
#include <string>

#include <pairrank/io/npy.hpp>

#include "inputs.hpp"
#include "support/noisy_identities.hpp"

namespace pairrank::testing {
namespace {

/// Four rows of each person, in six columns of which the last three are noise.
std::string noisy_table(Index people, std::uint64_t seed, double noise = 2) {
  const NoisyIdentities data = noisy_identities(4 * people, people, 6, noise, seed);
  std::ostringstream text;
  text << "identity,a,b,c,d,e,f\n";
  for (Index row = 0; row < data.rows.rows(); ++row) {
    text << 'p' << data.identities[row];
    for (const double value : data.rows.row(row)) text << ',' << value;
    text << '\n';
  }
  return text.str();
}

struct LearnFiles {
  Scratch scratch;
  std::string training = scratch.write("training.csv", noisy_table(150, 1));
  std::string fresh = scratch.write("fresh.csv", noisy_table(60, 2));
  std::string model = scratch.path("model.json");
  std::string array = scratch.path("out.npy");
  Arguments learn{"learn", training, "--fpr", "0.05", "--out", model};

  [[nodiscard]] nlohmann::json point_of(const Arguments& matcher) const {
    return json_of(Arguments{"verify", fresh, "--fpr", "0.05"} + matcher)["points"][0];
  }
};

}  // namespace

TEST_CASE("learn: every method beats cosine on new identities") {
  const LearnFiles files;
  const double cosine = files.point_of({})["tpr"];
  const auto method =
      GENERATE(values<Arguments>({{"proc", "--steps", "60"},
                                  {"proc", "--steps", "60", "--hidden", "8", "--max-fpr", "0.2"},
                                  {"contrastive", "--steps", "60", "--batch-size", "96"},
                                  {"triplet", "--steps", "60", "--batch-size", "96"},
                                  {"softmax", "--steps", "60", "--batch-size", "96"},
                                  {"center", "--steps", "60", "--batch-size", "96"},
                                  {"bilinear"},
                                  {"mmc"},
                                  {"tree", "--depth", "3"},
                                  {"forest", "--trees", "3", "--max-pairs", "4000", "--min-leaf", "20"}}));
  CAPTURE(method);
  const auto result = json_of(files.learn + Arguments{"--method"} + method);
  CHECK(result["holdout"] == "identities");
  CHECK(result["validation_rows"] == 120);
  CHECK(result["validation"]["fpr"] <= 0.05);
  CHECK(files.point_of({"--model", files.model})["tpr"] > cosine + 0.1);
}

TEST_CASE("learn: a seed gives one file, whatever the threads") {
  const LearnFiles files;
  const auto written = [&](const std::string& seed, const std::string& threads) {
    json_of(files.learn + Arguments{"--steps", "20", "--learning-rate", "0.1", "--seed", seed, "--threads", threads});
    return contents_of(files.model);
  };
  const std::string first = written("0", "1");
  CHECK(first == written("0", "3"));
  CHECK(first != written("1", "1"));
}

TEST_CASE("learn: it says when it diverges, and when it keeps cosine") {
  const LearnFiles files;
  const ProgramRun diverged = run_pairrank(files.learn + Arguments{"--steps", "20", "--learning-rate", "1e30"});
  CHECK_THAT(diverged.out + diverged.err, says("training diverged") && says("lower --learning-rate"));
  const ProgramRun idle = run_pairrank(files.learn + Arguments{"--steps", "1", "--learning-rate", "1e-9"});
  CHECK_THAT(idle.out + idle.err, says("did not beat cosine"));
  CHECK(files.point_of({"--model", files.model})["tpr"] == files.point_of({})["tpr"]);
}

TEST_CASE("learn: a refusal names its cause and writes no model") {
  const LearnFiles files;
  CHECK_THAT(refusal_of(files.learn + Arguments{"--trees", "5"}), says("--trees does not go with --method proc"));
  for (const std::string method : {"proc", "mmc"})
    CHECK_THAT(refusal_of({"learn", files.training, "--method", method, "--fpr", "1e-5", "--out", files.model}),
               says("6960 impostor pairs, so the smallest rate that they can show is 0.000143"));
  CHECK_THAT(refusal_of(files.learn + Arguments{"--method", "bilinear", "--level", "0"}),
             says("the smallest feasible one is 0.4"));
  CHECK_THAT(refusal_of({"learn", files.scratch.write("single.csv", "identity,x\na,1\nb,2\nc,3\nd,4\n"), "--out",
                         files.model}),
             says("share an identity"));
  CHECK_FALSE(std::filesystem::exists(files.model));
  const std::string before = contents_of(files.training);
  refusal_of({"learn", files.training, "--out", files.training});
  CHECK(contents_of(files.training) == before);
}

TEST_CASE("embed: the array scores its pairs as the model does") {
  const LearnFiles files;
  const auto method = GENERATE(values<Arguments>({{"proc", "--steps", "30", "--dimensions", "4"}, {"mmc"}}));
  const auto learned = json_of(files.learn + Arguments{"--method"} + method);
  const auto embedded = json_of({"embed", files.fresh, "--model", files.model, "--out", files.array});
  CHECK(embedded["threshold"] == learned["validation"]["threshold"]);
  CHECK(embedded["dimension"] == (method[0] == "proc" ? 4 : 6));
  const auto from_array = json_of({"verify", files.array, "--labels", files.fresh, "--fpr", "0.05", "--similarity",
                                   embedded["similarity"]})["points"][0];
  const auto from_model = files.point_of({"--model", files.model});
  CHECK(from_array["tpr"] == from_model["tpr"]);
  CHECK_THAT(from_array["threshold"].get<double>(), WithinRel(from_model["threshold"].get<double>(), 1e-6));
}

TEST_CASE("embed: the two sides of an indefinite form give its scores") {
  const LearnFiles files;
  json_of(files.learn + Arguments{"--method", "bilinear", "--multiplier", "100", "--insist"});
  const Arguments embed{"embed", files.fresh, "--model", files.model, "--out", files.array};
  CHECK_THAT(refusal_of(embed), says("--side"));
  CHECK_FALSE(std::filesystem::exists(files.array));
  json_of(embed + Arguments{"--side", "gallery"});
  const RowMatrix<double> gallery = read_npy<double>(files.array);
  json_of(embed + Arguments{"--queries"});
  const RowMatrix<double> queries = read_npy<double>(files.array);
  const auto point = files.point_of({"--model", files.model});
  const double threshold = point["threshold"].get<double>() - 1e-9;
  Index accepted = 0;
  for (Index row = 0; row < gallery.rows(); ++row)
    for (Index mate = row + 60; mate < gallery.rows(); mate += 60)
      accepted += Index(queries.row(row).dot(gallery.row(mate)) >= threshold);
  CHECK(double(accepted) / 360 == point["tpr"]);
}

TEST_CASE("embed: rows that have drifted are not offered the threshold") {
  const LearnFiles files;
  json_of(files.learn + Arguments{"--method", "cosine"});
  RowMatrix<double> rows = noisy_identities(240, 60, 6, 2, 2).rows.cast<double>();
  const auto embedded = [&] {
    write_npy(files.scratch.path("rows.npy"), rows);
    return json_of(
        {"embed", files.scratch.path("rows.npy"), "--model", files.model, "--out", files.array, "--by-order"});
  };
  const auto alike = embedded();
  CHECK(alike["drift"]["detected"] == false);
  CHECK(alike.contains("threshold"));
  rows.array() += 2;
  const auto shifted = embedded();
  CHECK(shifted["drift"]["detected"] == true);
  CHECK_FALSE(shifted.contains("threshold"));
}

TEST_CASE("learn: pairs within one session are not validated on") {
  // Each of a person's two videos has two equal frames.
  const NoisyIdentities videos = noisy_identities(300, 150, 6, 2, 1);
  std::ostringstream text;
  text << "identity,video,a,b,c,d,e,f\n";
  for (Index frame = 0; frame < 600; ++frame) {
    text << 'p' << videos.identities[frame / 2] << ",v" << frame / 2;
    for (const double value : videos.rows.row(frame / 2)) text << ',' << value;
    text << '\n';
  }
  const LearnFiles files;
  files.scratch.write("training.csv", text.str());
  const Arguments learn = files.learn + Arguments{"--method", GENERATE("cosine", "mmc")};
  const double within = json_of(learn)["start_validation"]["tpr"];
  const double across = json_of(learn + Arguments{"--session", "video"})["start_validation"]["tpr"];
  // A third of the genuine pairs are within a video, and all of those are accepted.
  CHECK_THAT(within, WithinAbs(1.0 / 3 + 2 * across / 3, 0.02));
}

TEST_CASE("embed: a tree, other columns, and a damaged or newer model are refused") {
  const LearnFiles files;
  const auto refusal = [&](const std::string& rows, const std::string& model) {
    return refusal_of({"embed", rows, "--model", model, "--out", files.array});
  };
  json_of(files.learn + Arguments{"--method", "tree", "--depth", "1", "--insist"});
  CHECK_THAT(refusal(files.fresh, files.model), says("has no embedding"));
  json_of(files.learn + Arguments{"--method", "mmc"});
  CHECK_THAT(refusal(files.scratch.write("narrow.csv", "x,y\n1,2\n3,4\n"), files.model),
             says("has 2 features") && says("takes 6"));
  const std::string text = contents_of(files.model);
  CHECK_THAT(refusal(files.fresh, files.scratch.write("cut.json", text.substr(0, text.size() / 2))), says("cut.json"));
  auto newer = nlohmann::json::parse(text);
  newer["version"] = 99;
  CHECK_THAT(refusal(files.fresh, files.scratch.write("later.json", newer.dump())), says("version 99"));
  CHECK_FALSE(std::filesystem::exists(files.array));
}

}  // namespace pairrank::testing
