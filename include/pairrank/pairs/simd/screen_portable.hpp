#pragma once

#include <cmath>
#include <cstdint>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/jobs.hpp>
#include <pairrank/pairs/simd/screen_job.hpp>

namespace pairrank::detail::simd::portable {

template <bool WithTerms>
std::uint32_t screen(const ScreenJob& job) {
  const ScreenedColumns& columns = *job.columns;
  for (Index row = 0; row < job.blocks * kBlockRows; ++row) {
    const std::uint8_t* left = job.bytes + 4 * job.quads * row;
    auto sums = columns.margin;
    for (Index quad = 0; quad < job.quads; ++quad)
      for (Index column = 0; column < kScreenColumns; ++column)
        for (Index k = 0; k < 4; ++k)
          sums[column] += std::int8_t(left[4 * quad + k]) * job.panel[4 * (quad * kScreenColumns + column) + k];
    const ScreenedRow own = job.rows[row];
    for (Index column = 0; column < kScreenColumns; ++column) {
      const float scaled = float(sums[column] + own.margin) * columns.step[column];
      float most = std::fma(own.step, scaled, columns.offset[column]);
      if constexpr (WithTerms)
        most = std::fma(own.gain + columns.gain[column], most + own.offset, columns.shift[column]);
      job.survivors[row] |= std::uint64_t(most >= own.bar) << column;
    }
  }
  return blocks_with_survivors(job);
}

inline constexpr ScreenKernel kScreenKernel{screen<false>, screen<true>, 127, 0, 1. / 4, 1.5};

}  // namespace pairrank::detail::simd::portable
