#include <algorithm>
#include <cmath>

#include <pairrank/core/normal.hpp>

#include "app/engine/pass_rates.hpp"

namespace pairrank::app {
namespace {

struct PassCount {
  double passed = 0;
  double total = 0;
  double squares = 0;

  void add(bool passes, double weight) {
    passed += passes ? weight : 0;
    total += weight;
    squares += weight * weight;
  }

  [[nodiscard]] IntervalEstimate share(double confidence) const {
    if (total == 0) return {};
    const double rate = passed / total;
    const double pull = std::pow(normal_quantile((1 + confidence) / 2) / total, 2) * squares;  // z^2 / n
    const double middle = (rate + pull / 2) / (1 + pull);
    const double reach = std::sqrt(pull * rate * (1 - rate) + pull * pull / 4) / (1 + pull);
    return {rate, Interval{std::clamp(middle - reach, 0.0, rate), std::clamp(middle + reach, rate, 1.0)}};
  }
};

}  // namespace

std::vector<PassRates> pass_rates(std::span<const double> scores, const GroupedLabels& labels,
                                  std::span<const double> weights, double threshold, double confidence) {
  std::vector<PassCount> cells(2 * labels.groups());
  std::vector<PassCount> groups(labels.groups());
  const double largest = weights.empty() ? 1 : std::ranges::max(weights);  // so that no square overflows
  for (Index row = 0; row < labels.rows(); ++row) {
    const int cell = labels.cells()[row];
    const double weight = weights.empty() ? 1 : weights[row] / largest;
    cells[cell].add(scores[row] >= threshold, weight);
    groups[cell / 2].add(scores[row] >= threshold, weight);
  }
  std::vector<PassRates> rates(groups.size());
  for (Index group = 0; group < labels.groups(); ++group)
    rates[group] = {cells[2 * group].share(confidence), cells[2 * group + 1].share(confidence),
                    groups[group].share(confidence)};
  return rates;
}

}  // namespace pairrank::app
