#pragma once

#include <cstring>

#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// Sixteen bytes of numbers, in the compiler's portable vector type: Eigen 3.4 does not vectorise comparisons.
template <Real Scalar>
struct VectorLanes {
  using Vector [[gnu::vector_size(16)]] = Scalar;
  static constexpr Index kCount = 16 / sizeof(Scalar);

  static Vector load(const Scalar* from) {
    Vector values;
    std::memcpy(&values, from, sizeof values);
    return values;
  }
  static void store(Vector values, Scalar* to) { std::memcpy(to, &values, sizeof values); }
  static double sum(Vector values) {
    double total = 0;
    for (Index lane = 0; lane < kCount; ++lane) total += double(values[lane]);
    return total;
  }
};

}  // namespace pairrank::detail
