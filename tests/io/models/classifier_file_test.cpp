#include <string>
#include <vector>

#include <pairrank/io/models/classifier_file.hpp>
#include <pairrank/io/models/table_file.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

LinearScore random_line(std::uint64_t seed) { return {normal_rows<double>(2, 1, seed), 1.0 / 3}; }

template <class Model>
Model reloaded_classifier(const Model& model) {
  const Scratch scratch;
  save_model(scratch.path("model.json"), model);
  return load_classifier<Model>(scratch.path("model.json"));
}

TEST_CASE("classifiers and label rankers reload bit for bit") {
  CHECK(reloaded_classifier(random_line(1)).coefficients() == random_line(1).coefficients());
  const OvoRanker<int, LinearScore> duels({-4, 0, 9}, 2, {random_line(1), random_line(2), random_line(3)});
  CHECK(reloaded_classifier(duels).classes() == duels.classes());
  CHECK(reloaded_classifier(duels).duel(0, 2).coefficients() == random_line(2).coefficients());
  CHECK(reloaded_classifier(duels).duel(0, 2).intercept() == 1.0 / 3);
  const OvaRanker<std::string, Stump> stumps({"a", "b"}, 2, {Stump{}, Stump{1, 0.1, false}});
  for (const Index k : {0, 1}) CHECK(reloaded_classifier(stumps).classifier(k) == stumps.classifier(k));
  const SoftmaxClassifier<std::string, float> softmax(
      {"a", "b"}, random_network<float>({.inputs = 2, .hidden = {3}, .outputs = 2}));
  CHECK(reloaded_classifier(softmax).network().parameters() == softmax.network().parameters());
}

TEST_CASE("a classifier of another type, or a damaged one, is refused") {
  const Scratch scratch;
  const std::string path = scratch.path("model.json");
  using Duels = OvoRanker<int, LinearScore>;
  save_model(path, Duels({1, 2}, 2, {random_line(1)}));
  CHECK_THROWS_WITH(load_classifier<Stump>(path), says("ovo linear"));
  auto document = nlohmann::json::parse(contents_of(path));
  document["model"]["classes"].push_back(3);
  CHECK_THROWS_WITH(load_classifier<Duels>(scratch.write("more.json", document.dump())), says("1 duels for 3 classes"));
  document["model"]["features"] = 1'000'000'000'000;
  CHECK_THROWS_WITH(load_classifier<Duels>(scratch.write("wide.json", document.dump())), says("is not valid"));
}

TEST_CASE("a table classifier carries its encoder, which must fit its ranker") {
  const Scratch scratch;
  const OvoRanker<std::string, LinearScore> duel({"no", "yes"}, 2, {random_line(1)});
  const TableEncoder encoder({{.name = "city", .categories = {"Lyon", "Nice"}}});
  save_model(scratch.path("model.json"), TableClassifier{encoder, duel});
  const TableClassifier loaded = load_table_classifier(scratch.path("model.json"));
  CHECK(loaded.encoder.columns() == encoder.columns());
  CHECK(std::get<0>(loaded.ranker).duel(0, 1).coefficients() == random_line(1).coefficients());
  CHECK_THROWS_WITH(
      save_model(scratch.path("model.json"), TableClassifier{TableEncoder({ColumnCoding{.name = "age"}}), duel}),
      says("takes 2 features, but the encoder makes 1"));
}

}  // namespace
}  // namespace pairrank::testing
