#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/synthetic/labelled_sample.hpp>

namespace pairrank::synthetic {

/// Thesis 8.4.1: x is uniform on [0, 1], and its class is the leaf reached in a tree that halves the interval softly.
struct DyadicTree {
  double alpha = 0.8;  ///< The noise parameter, strictly between 0 and 1. Near 1, each split is sharp.
  int depth = 2;       ///< The thesis's D, from 0 to 15. There are 2^(D + 1) classes.

  /// The probability of each class at x. @throws std::invalid_argument for x outside [0, 1] or unsound members.
  [[nodiscard]] std::vector<double> posterior(double x) const {
    check("DyadicTree::posterior");
    detail::check_rate("DyadicTree::posterior", "x", x);
    std::vector<double> chances(std::size_t(2) << depth, 1.0);
    for (int leaf = 0; double& chance : chances) {
      for (int level = 0; level <= depth; ++level) {
        const double right = chance_of_right(x, level, leaf >> (depth + 1 - level));
        chance *= (leaf >> (depth - level)) % 2 == 1 ? right : 1 - right;
      }
      ++leaf;
    }
    return chances;
  }

  /// @throws std::invalid_argument if `count` is negative.
  [[nodiscard]] LabelledSample sample(Index count, std::uint64_t seed) const {
    check("DyadicTree::sample");
    detail::check_at_least("DyadicTree::sample", "count", count, 0);
    LabelledSample drawn{RowMatrix<double>(count, 1), std::vector<int>(count)};
    for (Index row = 0; row < count; ++row) {
      RandomStream random(seed, 0x64796164, row);
      drawn.rows(row, 0) = random.uniform();
      int& node = drawn.labels[row];
      for (int level = 0; level <= depth; ++level)
        node = 2 * node + int(random.uniform() < chance_of_right(drawn.rows(row, 0), level, node));
    }
    return drawn;
  }

 private:
  void check(std::string_view function) const {
    detail::check_level(function, "alpha", alpha);
    if (depth < 0 || depth > 15) reject(function, option("depth"), " is ", depth, cure("pass 0 to 15"));
  }

  [[nodiscard]] double chance_of_right(double x, int level, int node) const {
    const double centre = std::ldexp(2 * node + 1, -level - 1);
    const double offset = (x - centre) / (x < centre ? centre : 1 - centre);
    return (1 + std::copysign(std::pow(std::abs(offset), (1 - alpha) / alpha), offset)) / 2;
  }
};

}  // namespace pairrank::synthetic
