#include <cmath>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/tables/fit_fair_table_score.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("the gain in AUC is that of all weighted pairs, and its standard error is its spread over samples") {
  constexpr int kSamples = 1000;
  constexpr int kRows = 90;
  double sum = 0;
  double squares = 0;
  double claimed_variance = 0;
  for (int sample = 0; sample < kSamples; ++sample) {
    RandomStream random(sample);
    detail::AucComparison rows;
    std::vector<double> scores;
    std::vector<double> coarse;
    for (int row = 0; row < kRows; ++row) {
      rows.positive.push_back(int(row % 3 == 0));
      rows.weights.push_back(1 + row % 2);
      scores.push_back(random.normal() + rows.positive.back());
      coarse.push_back(std::round(scores.back() + random.normal()));
    }
    const detail::AucGain gain = rows.gain(scores, coarse);
    sum += gain.value;
    squares += gain.value * gain.value;
    claimed_variance += gain.standard_error * gain.standard_error / kSamples;
    if (sample > 0) continue;
    const auto win = [](double a, double b) { return double(a > b) + double(a == b) / 2; };
    double by_pairs = 0;
    for (int i = 0; i < kRows; ++i)
      for (int j = 0; j < kRows; ++j)
        if (rows.positive[i] > rows.positive[j])
          by_pairs += rows.weights[i] * rows.weights[j] * (win(scores[i], scores[j]) - win(coarse[i], coarse[j]));
    CHECK_THAT(gain.value, WithinAbs(by_pairs / (45 * 90), 1e-12));
  }
  CHECK_THAT(claimed_variance, WithinRel(squares / kSamples - std::pow(sum / kSamples, 2), 0.15));
}

}  // namespace pairrank::testing
