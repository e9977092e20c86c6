#include "everything.hpp"

namespace user {

TEST_CASE("a fair forest") {
  const auto sample = synthetic::GroupedSquare::sample(300, 0);
  const GroupedLabels labels(sample.labels, 1, sample.groups);
  const FairFit<RankingForest> fit = fit_fair_forest(sample.rows, labels, AucParity::intra, {.steps = 2}, {.trees = 2});
  const RankingForest copy(fit.model.trees(), fit.model.aggregation(), fit.model.corrections());
  CHECK(item_scores(sample.rows, copy) == item_scores(sample.rows, fit.model));
  static_assert(requires { fit_fair_forest(sample.rows, labels, CartLeafRank{}, RocLevels{}); });
}

TEST_CASE("weights from several biased samples") {
  const std::vector<double> weights = debiasing_weights(std::vector{0, 0}, RowMatrix<double>{{1}, {3}});
  CHECK_THAT(weights[0], near(1.5));
}

}  // namespace user
