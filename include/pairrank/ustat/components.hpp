#pragma once

#include <cstddef>
#include <vector>

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank {

/// Hoeffding's split of a kernel's variance. For two samples of degree 1, `single` is the thesis's (sigma_1^2,
/// sigma_2^2) and `interaction` its sigma_0^2 (chapter 6); for one sample of degree 2, chapter 4 calls them sigma_0^2
/// and sigma_1^2.
struct HoeffdingComponents {
  std::vector<int> degrees{};    ///< Of each sample.
  std::vector<double> single{};  ///< For each sample, the variance of E[h | one of its items].
  double interaction = 0;        ///< The rest, which takes two or more items to explain.

  /// The variance of h on one tuple.
  [[nodiscard]] double total() const {
    double sum = interaction;
    for (std::size_t sample = 0; sample < single.size(); ++sample) sum += degrees.at(sample) * single[sample];
    return sum;
  }
};

}  // namespace pairrank
