#pragma once

#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// For a loop over scattered rows, where the processor cannot guess the next.
[[gnu::always_inline]] inline void prefetch_row(const RealMatrix auto& rows, Index row) {
  constexpr Index kCacheLine = 64 / sizeof(*rows.data());
  for (Index j = 0; j < rows.cols(); j += kCacheLine) __builtin_prefetch(rows.data() + row * rows.rowStride() + j);
}

}  // namespace pairrank::detail
