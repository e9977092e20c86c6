#include <variant>
#include <vector>

#include "everything.hpp"

namespace user {

static_assert(int(FitStatus::stalled) == int(FitStatus::constraint_unmet) + 1);

TEST_CASE("a similarity chosen at run time") {
  const RowMatrix<float> rows{{1, 0}, {1, 0.1F}, {0, 1}, {0.1F, 1}};
  const std::vector<int> identities{0, 0, 1, 1};
  const Matcher matcher = stock_matcher(kStockMatchers.front());
  CHECK(pair_roc(rows, identities, matcher).at_fpr(0.1).tpr == 1);

  const StoredSimilarity stored{.model = Bilinear(RowMatrix<double>::Identity(2, 2), 1), .feature_names = {"x", "y"}};
  const IndexVectors queries = index_vectors(rows, stored.model, PairSide::query);
  CHECK(queries.two_sided);
  CHECK(queries.comparison == Comparison::dot);
  CHECK(queries.vectors != index_vectors(rows, stored.model, PairSide::gallery).vectors);
}

}  // namespace user
