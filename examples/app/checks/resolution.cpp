#include "app/checks/resolution.hpp"
#include "app/engine/measuring.hpp"
#include "app/present/figures.hpp"

namespace pairrank::app {

std::vector<Warning> resolution_warnings(const Samples& samples) {
  const bool gallery_is_larger = samples.gallery && samples.gallery->rows() > samples.rows.rows();
  const Embeddings& data = gallery_is_larger ? *samples.gallery : samples.rows;
  const std::optional<ScoreResolution> resolution = measure_resolution(data.vectors, samples.matcher);
  if (!resolution || !resolution->too_coarse()) return {};
  return {Warning(in_file(data.inputs[0].path),
                  "the scores are at the resolution of floating point: the highest differ by about ",
                  significant_text(resolution->spread, 2), " and rounding moves each by ",
                  significant_text(resolution->rounding, 2), ", so the figures may be wrong",
                  cure("subtract the mean row"), cure("store the rows as float64"))};
}

}  // namespace pairrank::app
