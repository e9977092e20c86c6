#include <string>
#include <vector>

#include <pairrank/io/pair_list.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {

TEST_CASE("pair list: numbered folds keep their order, and a damaged one is no new fold") {
  const Scratch scratch;
  const auto folds_with = [&](const std::string& last) {
    return read_pair_list(scratch.write("p.csv", "fold,row_a,row_b,same\n10,0,1,1\n2,1,2,0\n" + last + ",0,2,1\n"), 3)
        .folds;
  };
  CHECK(folds_with("2.0") == std::vector{1, 0, 0});
  CHECK_THROWS_WITH(folds_with("#REF!"), says("line 4: '#REF!' in column 'fold' is not a number"));
  CHECK_THROWS_WITH(folds_with("inf"), says("line 4: 'inf' in column 'fold' is not a fold"));
}

}  // namespace pairrank::testing
