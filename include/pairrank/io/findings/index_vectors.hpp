#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>

#include <pairrank/io/findings/detail/figures.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/matcher/index_vectors.hpp>

namespace pairrank {

/// Says that `vectors` were written to `path`, how to score a pair of them, and at what threshold.
inline void add_index_vectors(Findings& findings, const std::string& path, const IndexVectors& vectors,
                              const std::optional<CalibratedThreshold>& calibration) {
  const auto shape = [](const auto& matrix) { return std::pair(matrix.rows(), matrix.cols()); };
  const auto [rows, dimension] = std::visit(shape, vectors.vectors);
  const bool distance = vectors.comparison == Comparison::euclidean;
  findings.json["out"] = path;
  findings.json["rows"] = rows;
  findings.json["dimension"] = dimension;
  findings.json["two_sided"] = vectors.two_sided;
  findings.json["similarity"] = distance ? "euclidean" : "dot";
  findings.title = detail::concatenate("Wrote ", path, ": ", count_text(rows), " rows of ", dimension,
                                       " numbers. A pair's score is ",
                                       distance ? "minus its squared distance." : "its dot product.");
  if (!calibration) return;
  findings.json["threshold"] = detail::json_number(calibration->threshold);
  findings.json["target_fpr"] = calibration->fpr;
  findings.json["fpr_interval"] = detail::json_interval(calibration->fpr_interval);
  add_warnings(findings, threshold_warnings(*calibration));
  findings.opening.push_back("For FPR " + detail::general_text(calibration->fpr) + ", accept a score of at least " +
                             detail::score_text(calibration->threshold) + ".");
}

}  // namespace pairrank
