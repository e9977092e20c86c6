#include <cmath>
#include <cstring>
#include <filesystem>
#include <limits>
#include <string>

#include <pairrank/io/models/model_file.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {

TEST_CASE("model file: numbers come back bit for bit") {
  using Limits = std::numeric_limits<double>;
  RowMatrix<double> wide = normal_rows<double>(50, 6, 3);
  wide.row(0) << -0.0, Limits::denorm_min(), Limits::max(), Limits::infinity(), -Limits::infinity(), 1e23;
  const Eigen::MatrixXf narrow = normal_rows<float>(7, 3, 4);
  const Scratch scratch;
  const auto path = scratch.path("m.json");
  detail::write_model_file(path, "demo", 2,
                           {{"wide", detail::matrix_json(wide)},
                            {"narrow", detail::matrix_json(narrow)},
                            {"bias", detail::vector_json(wide.row(1))}});
  CHECK(model_kind(path) == "demo");
  const detail::ModelFile file("load", path);
  const detail::ModelField model = file.model("demo", 2);
  CHECK(model["wide"].matrix() == wide);
  CHECK(std::signbit(model["wide"].matrix()(0, 0)));
  CHECK(model["narrow"].matrix<float>() == narrow);
  CHECK(model["bias"].vector() == wide.row(1).transpose());
  CHECK_THROWS_WITH(file.model("demo", 1), says("version 2, and this pairrank reads up to version 1"));
  CHECK_THROWS_WITH(file.model("tree", 2), says("kind 'demo'; pass one of kind 'tree'"));
  CHECK_THROWS_WITH(detail::number_json(Limits::quiet_NaN()), says("NaN"));
  CHECK_THROWS_WITH(detail::write_model_file(path, "demo", 1, {{"name", "\xE9"}}), says("not UTF-8"));
}

TEST_CASE("model file: a damaged field is named with its place") {
  const Scratch scratch;
  const detail::ModelFile file("load", scratch.write("m.json", R"({"format": "pairrank-model", "kind": "demo",
      "version": 1, "model": {"trees": [{"left": [1, 9]}], "huge": 18446744073709551615, "words": ["a", 2],
      "matrix": {"rows": 2000000000, "columns": 2000000000, "values": [1]}}})"));
  const detail::ModelField model = file.model("demo", 1);
  CHECK_THROWS_WITH(model["trees"].items()[0]["left"].integers(0, 3),
                    says("m.json: model.trees[0].left[1] is not a whole number from 0 to 3"));
  CHECK_THROWS_WITH(model["huge"].integer(-1), says("not a whole number"));
  CHECK_THROWS_WITH(model["absent"], says("model.absent is missing"));
  CHECK_THROWS_WITH(model["words"].texts(), says("model.words[1] is not a string"));
  CHECK_THROWS_WITH(model["words"].vector(), says("model.words[0] is not a number"));
  CHECK_THROWS_WITH(model["matrix"].matrix(), says("but has 1 values"));
  CHECK_THROWS_WITH(file.checked([] { reject("Tree", "a cycle"); }), says("m.json: the model in it is not valid"));
}

TEST_CASE("model file: other files are refused quickly") {
  const Scratch scratch;
  const auto kind_of = [&](const std::string& text) { return model_kind(scratch.write("m.json", text)); };
  CHECK_THROWS_WITH(kind_of(R"({"format": "pairrank-model", "kind": "de)"), says("truncated"));
  CHECK_THROWS_WITH(kind_of(R"({"format": 3})"), says("not a pairrank model"));
  CHECK_THROWS_WITH(kind_of("[1e999]"), says("too large"));
  CHECK_THROWS_WITH(kind_of(std::string(100000, '[')), says("deeper than 32"));
  CHECK(kind_of(R"({"format": "pairrank-model", "kind": "\")" + std::string(40, '[') + "\"}").size() == 41);
  std::filesystem::resize_file(scratch.path("m.json"), detail::kLargestModelFile + 1);
  CHECK_THROWS_WITH(model_kind(scratch.path("m.json")), says("at most 1 GiB"));
}

}  // namespace pairrank::testing
