#pragma once

#include <cmath>
#include <iterator>
#include <map>

namespace pairrank::testing {

/// Whether all of `outcomes` outcomes, and no other, were counted about equally often: Pearson's statistic is within
/// five standard deviations of its mean.
template <class Outcome>
bool looks_uniform(const std::map<Outcome, int>& counts, int outcomes) {
  double expected = 0;
  for (const auto& [outcome, count] : counts) expected += double(count) / outcomes;
  double statistic = 0;
  for (const auto& [outcome, count] : counts) statistic += (count - expected) * (count - expected) / expected;
  return std::ssize(counts) == outcomes && statistic - (outcomes - 1) < 5 * std::sqrt(2.0 * (outcomes - 1));
}

}  // namespace pairrank::testing
