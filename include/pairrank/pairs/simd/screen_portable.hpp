#pragma once

#include <cmath>
#include <cstdint>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/jobs.hpp>
#include <pairrank/pairs/simd/screen_job.hpp>

namespace pairrank::detail::simd::portable {

template <int Castings>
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
      const float most = std::fma(own.step, scaled, columns.offset[column]);
      bool survives = Castings == 0 && most >= own.bar[0];
      for (int c = 0; c < Castings; ++c)
        survives |=
            std::fma(own.gain[c] + columns.gain[c][column], most + own.offset, columns.shift[c][column]) >= own.bar[c];
      job.survivors[row] |= std::uint64_t(survives) << column;
    }
  }
  return blocks_with_survivors(job);
}

inline constexpr ScreenKernel kScreenKernel{{screen<0>, screen<1>, screen<2>}, 127, 0, 1. / 4, 1.5};

}  // namespace pairrank::detail::simd::portable
