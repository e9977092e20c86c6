#pragma once

#include <cmath>
#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank {

/// A label as a cell of a CSV file, quoted if need be. One that a spreadsheet would run as a formula gets a leading
/// apostrophe; numbers such as -1 do not.
[[nodiscard]] inline std::string csv_cell(std::string_view text) {
  const std::string_view start = detail::trimmed(text).substr(0, 1);
  const bool number = std::isfinite(detail::parse_number(text).value_or(NAN));
  std::string cell = start.find_first_of("=+-@\r\n") == 0 && !number ? "'" : "";
  for (const char byte : text) cell.append(byte == '"' ? 2 : 1, byte);
  const bool plain = cell.find_first_of(",;\"\t\r\n") == std::string::npos && detail::trimmed(text) == text &&
                     !detail::marks_missing(text);
  return plain ? cell : '"' + cell + '"';
}

/// The shortest text that reads back as the same `double`.
[[nodiscard]] inline std::string csv_cell(double value) { return detail::shortest_text(value); }

/// Writes vertices of a curve as fpr, tpr, fnr and threshold; the last is empty where the vertex has none.
/// With `distances`, the curve is that of negated distances, and the thresholds are written as distances.
inline void write_curve_csv(const std::filesystem::path& path, const std::vector<RocPoint>& points,
                            bool distances = false) {
  write_atomically(path, [&](std::ostream& out) {
    out << "fpr,tpr,fnr,threshold\n";
    for (const RocPoint& point : points)
      out << csv_cell(point.fpr) << ',' << csv_cell(point.tpr) << ',' << csv_cell(1 - point.tpr) << ','
          << (point.threshold ? csv_cell(distances ? 0 - *point.threshold : *point.threshold) : "") << '\n';
  });
}

/// The same for every vertex. For fewer, pass `thinned_points`.
inline void write_curve_csv(const std::filesystem::path& path, const RocCurve& curve, bool distances = false) {
  write_curve_csv(path, curve.points(), distances);
}

}  // namespace pairrank
