#include <string>
#include <variant>
#include <vector>

#include <pairrank/io/models/network_file.hpp>
#include <pairrank/io/models/similarity_file.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

template <Real Scalar>
Network<Scalar> network_with_every_part() {
  const NetworkShape shape{
      .inputs = 5, .hidden = {7}, .outputs = 3, .shortcut = Shortcut::linear, .normalise_outputs = true};
  return {shape, normal_rows<Scalar>(Network<Scalar>(shape).parameters().size(), 1, 1), normal_rows<Scalar>(3, 1, 2),
          normal_rows<Scalar>(3, 1, 3).cwiseAbs()};
}

EmbeddingSimilarity<Network<float>> crowded_similarity() {
  RowMatrix<float> prototypes = normal_rows<float>(4, 3, 4);
  detail::scale_to_unit_rows(prototypes);
  return {network_with_every_part<float>(), Crowding<float>(prototypes, 0.3, 0.7)};
}

EmbeddingSimilarity<Network<float>> normalised_similarity(ScoreNorm kind) {
  return {network_with_every_part<float>(), CohortNorm(crowded_similarity().crowding()->prototypes(), kind, 3)};
}

EmbeddingSimilarity<Network<float>> plda_similarity() {
  return {network_with_every_part<float>(),
          Plda<float>(normal_rows<double>(3, 1, 5), normal_rows<double>(2, 3, 6), Eigen::Vector2d(3, 0.7))};
}

template <class S>
void check_reloads_alike(const S& similarity) {
  const Scratch scratch;
  save_model(scratch.path("m.json"), similarity);
  const StoredSimilarity stored = load_similarity(scratch.path("m.json"));
  CHECK(stored.columns() == 5);
  CHECK_FALSE(stored.calibration.has_value());
  const RowMatrix<double> rows = normal_rows<double>(20, 5, 5);
  for (Index row = 1; row < rows.rows(); ++row)
    CHECK(std::get<S>(stored.model)(rows.row(0), rows.row(row)) == similarity(rows.row(0), rows.row(row)));
}

}  // namespace

TEST_CASE("a reloaded similarity gives the same scores, bit for bit") {
  check_reloads_alike(crowded_similarity());
  for (const ScoreNorm kind : {ScoreNorm::z, ScoreNorm::t, ScoreNorm::s})
    check_reloads_alike(normalised_similarity(kind));
  check_reloads_alike(plda_similarity());
  check_reloads_alike(EmbeddingSimilarity(network_with_every_part<double>(), Comparison::euclidean));
  check_reloads_alike(Bilinear(normal_rows<double>(4, 5, 6), 2));
}

TEST_CASE("a similarity file keeps its threshold") {
  const Scratch scratch;
  save_model(scratch.path("m.json"), crowded_similarity(), CalibratedThreshold{.fpr = 1e-4, .threshold = 0.1 + 0.2});
  const CalibratedThreshold calibration =
      load_similarity(scratch.path("m.json")).calibration.value_or(CalibratedThreshold{});
  CHECK(calibration.fpr == 1e-4);
  CHECK(calibration.threshold == 0.1 + 0.2);
}

TEST_CASE("the damage of a stored cohort or PLDA is named") {
  const Scratch scratch;
  const auto saved = [&](const AnySimilarity& model) {
    save_model(scratch.path("m.json"), model);
    return detail::Json::parse(contents_of(scratch.path("m.json")));
  };
  const auto load = [&](const detail::Json& file) { return load_similarity(scratch.write("bad.json", file.dump())); };
  detail::Json with_cohort = saved(normalised_similarity(ScoreNorm::s));
  detail::Json with_plda = saved(plda_similarity());
  with_cohort["model"]["cohort_norm"]["top"] = 5;
  CHECK_THROWS_WITH(load(with_cohort), says("`top` is 5"));
  with_plda["model"]["plda"]["between"][0] = -1;
  CHECK_THROWS_WITH(load(with_plda), says("`between` is -1"));
  with_plda["model"]["crowding"] = saved(crowded_similarity())["model"]["crowding"];
  CHECK_THROWS_WITH(load(with_plda), says("has crowding beside"));
}

TEST_CASE("a damaged or newer similarity file is refused with its cause") {
  const Scratch scratch;
  save_model(scratch.path("m.json"), crowded_similarity());
  const std::string text = contents_of(scratch.path("m.json"));
  const auto load_with = [&](const std::string& place, const detail::Json& value) {
    detail::Json document = detail::Json::parse(text);
    document[detail::Json::json_pointer(place)] = value;
    return load_similarity(scratch.write("bad.json", document.dump()));
  };
  CHECK_THROWS_WITH(load_with("/version", 4), says("has version 4, and this pairrank reads up to version 3"));
  CHECK_THROWS_WITH(load_with("/kind", "pca"), says("does not compare pairs"));
  CHECK_THROWS_WITH(load_with("/model/network/inputs", 6), says("parameters but `parameters` holds"));
  CHECK_THROWS_WITH(load_with("/model/network/outputs", Index(1) << 62), says("more than 268435456 parameters"));
  CHECK_THROWS_WITH(load_with("/model/network/parameters/3", 1e300), says("holds a NaN or an infinity"));
  CHECK_THROWS_WITH(load_with("/model/network/activation", "tanh"), says("model.network.activation is the unknown"));
  CHECK_THROWS_WITH(load_with("/model/comparison", "cosine"), says("model.crowding does not fit"));
  CHECK_THROWS_WITH(load_similarity(scratch.write("cut.json", text.substr(0, text.size() / 2))), says("truncated"));
}

TEST_CASE("networks, standardisers and projections reload to the same outputs") {
  const Scratch scratch;
  const std::string path = scratch.path("m.json");
  const RowMatrix<float> rows = normal_rows<float>(9, 5, 7);
  const Network<float> network = network_with_every_part<float>();
  save_model(path, network);
  CHECK(load_network<float>(path).outputs(rows) == network.outputs(rows));
  CHECK_THROWS_WITH(load_pca(path), says("it holds a model of kind"));
  const Standardiser standardiser = fit_standardiser(rows).model;
  save_model(path, standardiser);
  CHECK(load_standardiser(path).transform(rows) == standardiser.transform(rows));
  const Pca pca(standardiser.mean(), normal_rows<double>(2, 5, 8), Eigen::Vector2d(3, 0.7), true);
  save_model(path, pca);
  CHECK(load_pca(path).transform(rows) == pca.transform(rows));
}

}  // namespace pairrank::testing
