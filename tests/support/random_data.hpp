#pragma once

#include <cstdint>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::testing {

template <Real Scalar>
RowMatrix<Scalar> normal_rows(Index rows, Index columns, std::uint64_t seed) {
  RandomStream random(seed);
  RowMatrix<Scalar> matrix(rows, columns);
  for (Index i = 0; i < matrix.size(); ++i) matrix.data()[i] = Scalar(random.normal());
  return matrix;
}

}  // namespace pairrank::testing
