#include <string>

#include <pairrank/io/table.hpp>

#include "inputs.hpp"

namespace pairrank::testing {

TEST_CASE("the flag --curve-points thins the curve's file, and a long one is announced") {
  const Scratch scratch;
  std::string impostors;
  for (int score = 0; score <= 1'000'000; ++score) impostors += std::to_string(score) + '\n';
  const Arguments command{"scores",
                          "--genuine",
                          scratch.write("g", "999000.5\n2000000\n"),
                          "--impostor",
                          scratch.write("i", impostors),
                          "--header",
                          "absent",
                          "--curve",
                          scratch.path("c.csv")};
  CHECK_THAT(run_pairrank(command).err, says("writing 1,000,004 points") && says("--curve-points"));
  CHECK(run_pairrank(command + Arguments{"--curve-points", "50"}).err.empty());
  const Index rows = read_table(scratch.path("c.csv")).rows();
  CHECK((rows > 40 && rows <= 50));
  CHECK_THAT(refusal_of(command + Arguments{"--curve-points", "1"}), says("--curve-points"));
}

}  // namespace pairrank::testing
