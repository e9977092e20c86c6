#include "everything.hpp"

namespace user {

TEST_CASE("cores, and samples that are kept") {
  CHECK(usable_cores() >= 1);
  const WithDegree<2, Numbers> part = with_degree<2>(Numbers{1, 2});
  CHECK((part.kept != nullptr && part.sample.size() == 2));
}

}  // namespace user
