// Audits a score, learns a fair one, and trains under a fairness penalty of your own.

#include <cmath>
#include <exception>
#include <iostream>

#include <pairrank/fairness/audit.hpp>
#include <pairrank/fairness/fit_fair_score.hpp>
#include <pairrank/synthetic/two_groups.hpp>

int main() try {
  using namespace pairrank;
  const auto [rows, classes, groups] = synthetic::GroupedSquare::sample(10'000, 0);
  const auto test = synthetic::GroupedSquare::sample(10'000, 1);
  const GroupedLabels test_labels(test.labels, 1, test.groups);

  const GroupedLabels labels(classes, 1, groups);  // 1 is the positive class
  const auto fit = fit_fair_score(rows, labels, AucParity::intra, {.hidden = {}, .steps = 1000, .learning_rate = 0.05});
  for (const TradeOff& point : fit.curve)
    std::cout << "strength " << point.strength << ": AUC " << point.auc << ", gap " << point.gap.value() << '\n';

  const FairnessAudit audit = audit_scores(item_scores(test.rows, fit.model), test_labels, {.resamples = 200});
  const Interval gap = audit.pairs[0].parities[std::size_t(AucParity::intra)].interval.value();
  std::cout << "on new rows the gap is from " << gap.low << " to " << gap.high << '\n';

  const auto squared_gap = [&](const Batch<double>& batch, BatchGradient<double>& gradient) {
    const auto smoothed = smoothed_auc_gap(batch.scores.col(0), labels.subset(batch.rows), AucParity::intra);
    gradient.scores += 4 * smoothed.value * smoothed.gradient;
    return 2 * smoothed.value * smoothed.value;
  };
  const auto own = fit_model(rows, {}, Network<double>({.inputs = 2}), AucLoss(labels), squared_gap,
                             {.steps = 300, .learning_rate = 0.05});

  const double left = grouped_scores(item_scores(test.rows, own.model), test_labels).auc_gap(AucParity::intra).value();
  std::cout << "a squared penalty leaves " << left << '\n';
  return fit.status == FitStatus::step_limit && std::abs(left) < fit.curve.front().gap ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
