// A second translation unit with the whole library, so that a definition which is not inline fails to link.

#include <pairrank/pairrank.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("the umbrella header is all that a program needs to include") {
  const std::vector<double> genuine{3, 1};
  const std::vector<double> impostor{2, 0};
  CHECK(roc_curve(genuine, impostor).auc() == 0.75);
}

}  // namespace pairrank::testing
