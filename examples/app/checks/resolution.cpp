#include <algorithm>
#include <cmath>
#include <variant>

#include "app/checks/resolution.hpp"
#include "app/engine/measuring.hpp"
#include "app/inputs/rows.hpp"
#include "app/present/figures.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

/// Whether the rows agree in their leading digits. Otherwise only scores that truly tie are close enough to reorder.
bool are_far_from_origin(const SharedRows<double>& rows) {
  constexpr double kLeastShare = 1e-4;
  double size = 0;
  double difference = 0;
  for (Index row = 0; row < rows.rows(); ++row)
    for (Index column = 0; column < rows.cols(); ++column) {
      size = std::max(size, std::abs(rows(row, column)));
      difference = std::max(difference, std::abs(rows(row, column) - rows(0, column)));
    }
  return difference < kLeastShare * size;
}

}  // namespace

void ensure_resolution(Samples& samples) {
  const bool gallery_is_larger = samples.gallery && samples.gallery->rows() > samples.rows.rows();
  Embeddings& data = gallery_is_larger ? *samples.gallery : samples.rows;
  const auto measure = [&] { return measure_resolution(data.vectors, samples.matcher).value_or(ScoreResolution{}); };
  if (!measure().too_coarse()) return;
  if (std::holds_alternative<SharedRows<float>>(data.vectors)) {
    samples.rows.vectors = in_double(samples.rows.vectors);
    if (samples.gallery) samples.gallery->vectors = in_double(samples.gallery->vectors);
    note_reading(samples.rows, "scored in double precision, since single would reorder the scores");
  }
  const ScoreResolution resolution = measure();
  if (!resolution.too_coarse()) return;
  const Warning doubt(
      in_file(data.inputs[0].path), "the scores are at the resolution of floating point: the highest differ by about ",
      significant_text(resolution.spread, 2), " and rounding moves each by ", significant_text(resolution.rounding, 2));
  if (are_far_from_origin(in_double(data.vectors))) refuse(doubt.diagnostic(), cure("subtract the mean row"));
  samples.rows.inputs[0].warnings.emplace_back(doubt.diagnostic(), ", so pairs that tie may come in any order");
}

}  // namespace pairrank::app
