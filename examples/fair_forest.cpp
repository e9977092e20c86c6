// A ranking forest that ranks as well within a small group as within a large one (thesis, example 10.11).

#include <cmath>
#include <exception>
#include <iostream>

#include <pairrank/fairness/fit_fair_forest.hpp>
#include <pairrank/synthetic/two_groups.hpp>

int main() try {
  using namespace pairrank;
  const auto [rows, classes, groups] = synthetic::GroupedSquare::sample(10'000, 0);
  const auto test = synthetic::GroupedSquare::sample(20'000, 1);

  const GroupedLabels labels(classes, 1, groups);
  const FairFit<RankingForest> fit = fit_fair_forest(rows, labels, AucParity::intra, {.strengths = {1}}, {.trees = 20});

  const auto gap_of = [&](const char* name, const RankingForest& forest) {
    const auto measured = grouped_scores(item_scores(test.rows, forest), GroupedLabels(test.labels, 1, test.groups));
    const double gap = std::abs(measured.auc_gap(AucParity::intra).value());
    std::cout << name << ": AUC " << measured.auc().value() << ", gap " << gap << '\n';
    return gap;
  };
  const double before = gap_of("as grown", RankingForest(fit.model.trees(), fit.model.aggregation()));
  return gap_of("corrected", fit.model) < before ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
