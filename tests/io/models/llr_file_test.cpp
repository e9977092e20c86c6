#include <cmath>

#include <pairrank/io/models/llr_file.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/stored_sample.hpp"

namespace pairrank::testing {

TEST_CASE("llr file: the stored sample loads whole") {
  const LlrModel model = load_llr(stored_sample("models/llr.json"));
  CHECK(model.llrs(RowMatrix<double>{{0.75, 2}})[0] == 2);
  CHECK(model.systems.at(1).name == "distance");
  CHECK(model.systems.at(1).fitted_range.high == 20);
}

TEST_CASE("llr file: a model reloads bit for bit, and a damaged one is refused") {
  const Scratch scratch;
  const LlrModel model{.systems = {{1.0 / 3}, {-std::sqrt(2.0)}}, .offset = 0.1};
  save_model(scratch.path("llr.json"), model);
  const RowMatrix<double> scores{{0.7, 1e-3}, {-5, 11}};
  CHECK(load_llr(scratch.path("llr.json")).llrs(scores) == model.llrs(scores));
  CHECK_THROWS_WITH(save_model(scratch.path("llr.json"), LlrModel{}), says("has no system"));
  const auto infinite = scratch.write("bad.json", R"({"format": "pairrank-model", "kind": "llr", "version": 1,
    "model": {"offset": 0, "systems": [{"weight": "inf", "name": "", "lowest": 0, "highest": 1}]}})");
  CHECK_THROWS_WITH(load_llr(infinite), says("not finite"));
  CHECK_THROWS_WITH(load_llr(stored_sample("models/pca.json")), says("kind 'pca'"));
}

}  // namespace pairrank::testing
