// Learns a score that ranks as well within one group as within the other, and audits it on new rows.

#include <exception>
#include <iostream>

#include <pairrank/fairness/audit.hpp>
#include <pairrank/fairness/fit_fair_score.hpp>
#include <pairrank/synthetic/two_groups.hpp>

int main() try {
  using namespace pairrank;
  // A matrix with a row for each person, and each row's class and group.
  const auto [rows, classes, groups] = synthetic::GroupedSquare::sample(10'000, 0);
  const GroupedLabels labels(classes, 1, groups);  // 1 is the positive class

  const FairOptions linear{.hidden = {}, .steps = 1000, .learning_rate = 0.05};
  const auto fit = fit_fair_score(rows, labels, AucParity::intra, linear);
  for (const TradeOff& point : fit.curve)
    std::cout << "strength " << point.strength << ": AUC " << point.auc << ", gap " << point.gap.value() << '\n';

  const auto test = synthetic::GroupedSquare::sample(10'000, 1);
  const GroupedLabels test_labels(test.labels, 1, test.groups);
  const FairnessAudit audit = audit_scores(item_scores(test.rows, fit.model), test_labels, {.resamples = 200});
  const Interval gap = audit.pairs[0].parities[std::size_t(AucParity::intra)].interval.value();
  std::cout << "on new rows the gap is from " << gap.low << " to " << gap.high << '\n';
  return fit.status == FitStatus::step_limit ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
