#include <string>
#include <vector>

#include "app/inputs/samples.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

/// One woman with three rows, and two men with one and two.
app::SamplesSource stratified_rows(const Scratch& scratch, const app::Reading& reading) {
  const std::string rows = scratch.write("rows.txt", "1.5 .1\n1.5 .2\n1.5 .3\n.1 1.5\n-1.5 .1\n-1.5 .2\n");
  const std::string labels = "identity,sex,light\na,F,day\na,F,day\na,F,night\nb,M,day\nc,M,day\nc,M,night\n";
  return {.rows = app::EmbeddingFiles{{rows}, scratch.write("labels.csv", labels)}, .reading = reading};
}

}  // namespace

TEST_CASE("strata: a person's stratum has a share of the people, and any other a share of the rows") {
  const Scratch scratch;
  const auto read = [&](const app::Reading& reading) { return app::read_samples(stratified_rows(scratch, reading)); };
  const std::string people = scratch.write("people.csv", "identity,gender\nc,M\na,F\nb,M\n");
  for (const app::Reading& reading :
       {app::Reading{.group = "sex", .stratum = "sex", .target_shares = "uniform"},
        app::Reading{.stratum = "sex", .target_shares = scratch.write("shares.csv", "sex,share\nM,0.5\nF,0.5\n")},
        app::Reading{.group_table = people, .stratum = "gender", .shares = {{"F", 0.5}, {"M", 0.5}}}}) {
    const app::Samples samples = read(reading);
    CHECK(samples.weights == std::vector{1.5, 1.5, 1.5, 0.75, 0.75, 0.75});
    CHECK(samples.weights_of == WeightsOf::people);
    CHECK(samples.inputs.back().role == "target shares of people");
  }
  const app::Samples by_light = read({.stratum = "light", .target_shares = "uniform"});
  CHECK(by_light.weights == std::vector{0.75, 0.75, 1.5, 0.75, 0.75, 1.5});
  CHECK(by_light.weights_of == WeightsOf::rows);
  CHECK(read({.stratum = "identity", .target_shares = "uniform"}).weights_of == WeightsOf::rows);
  CHECK(read({}).weights.empty());
}

TEST_CASE("strata: a target that cannot be met is refused") {
  const Scratch scratch;
  const auto read = [&](const app::Reading& reading) { return app::read_samples(stratified_rows(scratch, reading)); };
  CHECK_THROWS_WITH(read({.stratum = "sex"}), says("go together"));
  CHECK_THROWS_WITH(read({.target_shares = "uniform"}), says("go together"));
  CHECK_THROWS_WITH(read({.stratum = "sex", .shares = {{"F", 0.5}, {"X", 0.5}}}), says("'X' has a target share"));
  CHECK_THROWS_WITH(read({.stratum = "sex", .shares = {{"Female", 0.5}, {"M", 0.5}}}), says("`spelling`"));
  app::SamplesSource with_gallery = stratified_rows(scratch, {.stratum = "sex", .target_shares = "uniform"});
  with_gallery.gallery = with_gallery.rows;
  CHECK_THROWS_WITH(app::read_samples(with_gallery), says("not a gallery"));
}

}  // namespace pairrank::testing
