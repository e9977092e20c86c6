// `learn` with no method, and with the back ends.

#include <cstdint>
#include <filesystem>
#include <sstream>
#include <string>

#include <pairrank/io/npy.hpp>

#include "inputs.hpp"
#include "support/noisy_identities.hpp"

namespace pairrank::testing {
namespace {

std::string table_of_people(const NoisyIdentities& data, bool grouped = false) {
  std::ostringstream text;
  text << (grouped ? "identity,group" : "identity");
  for (Index column = 0; column < data.rows.cols(); ++column) text << ",f" << column;
  for (Index row = 0; row < data.rows.rows(); ++row) {
    text << "\np" << data.identities[row];
    if (grouped) text << ",g" << data.identities[row] % 2;
    for (const double value : data.rows.row(row)) text << ',' << value;
  }
  return text.str() + '\n';
}

struct ChoiceFiles {
  Scratch scratch;
  std::string training, fresh;
  std::string model = scratch.path("model.json");
  std::string array = scratch.path("out.npy");

  ChoiceFiles(const NoisyIdentities& seen, const NoisyIdentities& unseen, bool grouped = false)
      : training(scratch.write("training.csv", table_of_people(seen, grouped))),
        fresh(scratch.write("fresh.csv", table_of_people(unseen, grouped))) {}
  /// Four rows each, in eight columns of which half are noise.
  explicit ChoiceFiles(Index people, double noise = 2)
      : ChoiceFiles(noisy_identities(4 * people, people, 8, noise, 1), noisy_identities(400, 100, 8, noise, 2)) {}

  [[nodiscard]] Arguments learn(const std::string& fpr = "0.02") const {
    return {"learn", training, "--fpr", fpr, "--out", model};
  }
  [[nodiscard]] nlohmann::json point_with(const Arguments& flags) const {
    return json_of(Arguments{"verify", fresh, "--fpr", "0.02"} + flags)["points"][0];
  }
  [[nodiscard]] double gain() const {
    return point_with({"--model", model})["tpr"].get<double>() - point_with({})["tpr"].get<double>();
  }
};

/// The odd identities lie close together, so one threshold gives them most of the false accepts.
NoisyIdentities half_crowded(Index people, std::uint64_t seed) {
  NoisyIdentities data = noisy_identities(3 * people, people, 24, 0, seed);
  data.rows = data.rows.leftCols(12).eval() + 0.4 * normal_rows<double>(3 * people, 12, seed + 9);
  for (Index row = 0; row < data.rows.rows(); ++row) data.rows(row, 0) += 3 * (data.identities[row] % 2);
  return data;
}

}  // namespace

TEST_CASE("learn: it chooses a clear gain, on all rows, with a threshold that holds for new people") {
  const ChoiceFiles files(150);
  const auto result = json_of(files.learn() + Arguments{"--threads", "1"});
  CHECK(result["method"] == "auto");
  CHECK(result["holdout"] == "identities");
  CHECK(result["candidates"][0]["name"] == "cosine");
  CHECK(result["warnings"].empty());
  CHECK(files.gain() > 0.3);
  const std::string threshold = result["validation"]["threshold"].dump();
  const auto deployed = json_of({"verify", files.fresh, "--model", files.model, "--threshold", threshold});
  CHECK_THAT(deployed.at("at_thresholds").at(0)["fpr"].get<double>(), WithinRel(0.02, 0.4));
  const std::string first = contents_of(files.model);
  json_of(files.learn() + Arguments{"--threads", "3"});
  CHECK(contents_of(files.model) == first);
}

TEST_CASE("learn: it keeps cosine where nothing can beat it") {
  const auto isotropic = [](std::uint64_t seed) {
    NoisyIdentities data = noisy_identities(200, 40, 12, 0, seed);
    data.rows = data.rows.leftCols(6).eval();
    return data;
  };
  const ChoiceFiles files(isotropic(GENERATE(1, 2, 3)), isotropic(4));
  const auto result = json_of(files.learn());
  CHECK(result["chosen"] == "cosine");
  CHECK(result["status"] == "no_improvement");
  CHECK(files.gain() == 0);
}

TEST_CASE("learn: twenty people are enough, and a column of huge noise does no harm") {
  const auto drowned = [](std::uint64_t seed) {
    NoisyIdentities data = noisy_identities(200, 20, 10, 1000, seed);
    data.rows = data.rows.leftCols(6).eval();
    return data;
  };
  const ChoiceFiles files(drowned(1), drowned(2));
  json_of(files.learn());
  const double cosine = files.point_with({"--keep", "f5"})["tpr"];
  CHECK(files.point_with({"--model", files.model})["tpr"] > cosine + 0.5);
  const auto network = json_of(files.learn() + Arguments{"--method", "proc", "--steps", "2"});
  CHECK_THAT(network["warnings"].dump(), says("scales differ") && says("standardise"));
}

TEST_CASE("learn and embed say when the identities cannot support the threshold") {
  const ChoiceFiles files(20);
  const Arguments embed{"embed", files.fresh, "--model", files.model, "--out", files.array, "--side", "gallery"};
  const auto learned = json_of(files.learn("0.001"));
  CHECK(learned["validation"]["supported"] == false);
  CHECK(learned["validation"]["fpr_interval"].is_null());  // none of them can be spared to show the model's scale
  for (const auto& result : {learned, json_of(embed)})
    CHECK_THAT(result["warnings"].dump(), says("of 20 identities, are too few to support an FPR of 0.001"));
  const auto known = json_of(files.learn() + Arguments{"--holdout", "rows"});
  for (const auto& result : {known, json_of(embed)}) CHECK_THAT(result["warnings"].dump(), says("not for new people"));
}

TEST_CASE("learn: too few identities leave cosine, unless they are known classes") {
  const NoisyIdentities classes = noisy_identities(200, 4, 8, 2, 1);
  const ChoiceFiles files(classes, classes);
  const auto result = json_of(files.learn());
  CHECK(result["chosen"] == "cosine");
  CHECK_THAT(result["warnings"].dump(), says("there are 4 identities") && says("--holdout"));
  CHECK_THAT(refusal_of(files.learn() + Arguments{"--method", "lda"}), says("there are 4 identities"));
  json_of(files.learn() + Arguments{"--holdout", "rows"});
  CHECK(files.gain() > 0.3);
}

TEST_CASE("learn: each back end gives a model that verify, identify and embed take alike") {
  const ChoiceFiles files(60);
  const auto [name, flags] =
      GENERATE(table<std::string, Arguments>({{"centring", {"--method", "centring"}},
                                              {"whitening", {"--method", "whitening"}},
                                              {"lda", {"--method", "lda", "--dimensions", "4"}},
                                              {"plda", {"--method", "plda"}},
                                              {"plda + s-norm", {"--method", "plda", "--norm", "s"}},
                                              {"z-norm", {"--method", "cosine", "--norm", "z"}},
                                              {"t-norm", {"--method", "lda", "--norm", "t"}},
                                              {"s-norm", {"--norm", "s", "--cohort-top", "9"}}}));
  CHECK_THAT(json_of(files.learn() + flags + Arguments{"--insist"})["chosen"].get<std::string>(), says(name));
  json_of({"identify", files.fresh, "--gallery", files.fresh, "--model", files.model});
  const Arguments embed{"embed", files.fresh, "--model", files.model, "--out", files.array};
  json_of(embed + Arguments{"--side", "gallery"});
  const RowMatrix<double> gallery = read_npy<double>(files.array);
  json_of(embed + Arguments{"--queries"});
  const RowMatrix<double> queries = read_npy<double>(files.array);
  const auto point = files.point_with({"--model", files.model});
  const double threshold = point["threshold"].get<double>() - 1e-5;  // the vectors round differently
  // Under Z-norm and T-norm either row may be the probe. For the others the two counts are equal.
  double both_ways = 0;
  double either_way = 0;
  for (Index row = 0; row < 400; ++row)
    for (Index mate = row + 100; mate < 400; mate += 100) {
      const bool forward = queries.row(row).dot(gallery.row(mate)) >= threshold;
      const bool backward = queries.row(mate).dot(gallery.row(row)) >= threshold;
      both_ways += double(forward && backward);
      either_way += double(forward || backward);
    }
  CHECK(both_ways / 600 <= point["tpr"].get<double>());
  CHECK(either_way / 600 >= point["tpr"].get<double>());
}

TEST_CASE("learn: it says when the model holds people, and can be forbidden to") {
  const ChoiceFiles files(half_crowded(300, 1), half_crowded(70, 2));
  const Arguments own{"--method", "cosine", "--cohort", files.fresh};
  // Of the 210 rows, any that seem to be of a held-out person are left out.
  const int stored = json_of(files.learn() + own)["stored_embeddings"];
  CHECK((stored > 200 && stored <= 210));
  CHECK_THAT(run_pairrank(files.learn() + own).out, says(std::to_string(stored) + " embeddings of real people"));
  CHECK_THAT(refusal_of(files.learn() + own + Arguments{"--no-embeddings"}), says("--no-embeddings forbids"));
  CHECK_THAT(json_of(files.learn())["candidates"].dump(), says("crowding") && says("s-norm"));
  const auto forbidden = json_of(files.learn() + Arguments{"--no-embeddings"});
  CHECK(forbidden["stored_embeddings"] == 0);
  CHECK_THAT(forbidden["candidates"].dump(), !says("crowding") && !says("s-norm"));
  const std::string narrow = files.scratch.path("narrow.npy");
  write_npy(narrow, normal_rows<float>(5, 3, 1));
  CHECK_THAT(refusal_of(files.learn() + Arguments{"--cohort", narrow}), says("3 features"));
}

TEST_CASE("learn --target-shares sets the threshold for a population of those shares") {
  const ChoiceFiles files(half_crowded(300, 1), half_crowded(300, 2), true);
  const Arguments target{"--stratum", "group", "--target-shares",
                         files.scratch.write("shares.csv", "g0,0.1\ng1,0.9\n")};
  const auto fpr_of_target = [&](const Arguments& flags) {
    json_of(files.learn() + Arguments{"--method", "cosine"} + flags);
    return json_of(Arguments{"verify", files.fresh, "--model", files.model} + target)["saved_threshold"]["fpr"]
        .get<double>();
  };
  CHECK(fpr_of_target({}) > 0.04);
  CHECK_THAT(fpr_of_target(target), WithinRel(0.02, 0.4));
}

TEST_CASE("learn --group chooses a candidate under which new people's FPRs are close") {
  const ChoiceFiles files(half_crowded(300, 1), half_crowded(300, 2), true);
  const auto ratio = [&](const Arguments& flags) {
    return files.point_with(Arguments{"--group", "group"} + flags)["disparity"]["fpr_ratio"].get<double>();
  };
  const auto result = json_of(files.learn() + Arguments{"--group", "group"});
  CHECK(result["validation"]["fpr_ratio"] <= 1.5);
  CHECK_THAT(result["candidates"].dump(), says("fair proc"));
  CHECK(ratio({}) > 4);
  CHECK(ratio({"--model", files.model}) < 1.5);
  std::filesystem::remove(files.model);
  CHECK(run_pairrank(files.learn() + Arguments{"--group", "group", "--steps", "1", "--learning-rate", "1e-9"}).status ==
        1);
  CHECK(std::filesystem::exists(files.model));
}

}  // namespace pairrank::testing
