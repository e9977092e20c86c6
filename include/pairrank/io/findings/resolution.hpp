#pragma once

#include <string>

#include <pairrank/io/findings/detail/figures.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/pairs/resolution.hpp>

namespace pairrank {

/// Warns if rounding is large enough to reorder the scores of the embeddings in the file `path`.
inline void add_resolution(Findings& findings, const std::string& path, const ScoreResolution& resolution) {
  if (!resolution.too_coarse()) return;
  findings.warnings.push_back(path +
                              ": the scores are at the resolution of floating point: the highest differ by about " +
                              detail::significant_text(resolution.spread, 2) + " and rounding moves each by " +
                              detail::significant_text(resolution.rounding, 2) +
                              ", so the figures may be wrong; subtract the mean row, or store the rows as float64");
}

}  // namespace pairrank
