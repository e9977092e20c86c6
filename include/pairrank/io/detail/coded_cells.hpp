#pragma once
// From a table's cells to features, in two steps. A cell is first read as one number, and only then spread over its
// features, so that a caller need not hold a feature for each category of each row.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/io/column_coding.hpp>
#include <pairrank/io/detail/dates.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

inline constexpr double kMissingCell = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kUnseenCategory = -1;

/// Without names, a dropped column would silently shift the others.
inline void check_unnamed_columns(const Table& table, std::span<const ColumnCoding> codings, Index unnamed_columns) {
  const bool only_features =
      table.columns() == std::ssize(codings) && codings.back().name == std::to_string(table.columns());
  if (unnamed_columns > 0 && table.columns() != unnamed_columns && !only_features)
    InputFile{"TableEncoder::transform", table.path()}.fail(
        "it has ", table.columns(), " columns, and the model was trained on ", unnamed_columns, " that had no header",
        cure("keep the same columns in the same order"));
}

template <Real Scalar>
void check_features_fit(const Table& table, Index rows, Index width) {
  if (const double gib = double(rows) * double(width) * sizeof(Scalar) * 0x1p-30; gib > 8)
    InputFile{"TableEncoder::transform", table.path()}.fail(
        rows, " rows of ", width, " features would take ", std::ceil(gib), " GiB and the limit is 8",
        cure("pass fewer rows"), cure("leave out the text columns with most categories"));
}

/// A cell's number, or its category's position in `coding.categories`, or one of the two marks above.
/// `largest` is the largest feature that the caller can hold.
inline double coded_cell(const Table& table, Index row, Index column, const ColumnCoding& coding, double largest) {
  if (coding.categories.empty()) {
    const double number = coding.dates ? days_in(table, row, column) : table.number(row, column, MissingValues::as_nan);
    if (std::abs((number - coding.mean) / coding.deviation) > largest)
      table.reject_cell(row, column, "is too large", cure("repair the row"));
    return number;
  }
  if (table.is_missing(row, column)) return kMissingCell;
  const std::string_view text = table.cell(row, column);
  const auto found = std::lower_bound(coding.categories.begin(), coding.categories.end(), text);
  if (found == coding.categories.end() || *found != text) return kUnseenCategory;
  return double(found - coding.categories.begin());
}

/// `coded_cell` for a whole column. Adds to `notes` what becomes of its missing cells and unseen categories.
inline std::vector<double> coded_column(const Table& table, const ColumnCoding& coding, double largest,
                                        std::vector<std::string>& notes) {
  const Index column = table.column(coding.name);
  std::vector<double> cells(table.rows());
  for (Index row = 0; row < table.rows(); ++row) cells[row] = coded_cell(table, row, column, coding, largest);

  const auto note = [&](Index count, const auto&... parts) {
    notes.push_back(concatenate(table.path().string(), ": column ", excerpt(coding.name), ": ", count,
                                count == 1 ? " cell " : " cells ", parts...));
  };
  const bool numeric = coding.categories.empty();
  if (const Index missing = std::ranges::count_if(cells, [](double cell) { return std::isnan(cell); }); missing > 0)
    note(missing, "missing, taken as ", numeric ? "the training mean" : "none of the known categories",
         coding.flags_missing ? " and flagged" : "");
  const Index first_unseen = std::ranges::find(cells, kUnseenCategory) - cells.begin();
  if (!numeric && first_unseen < table.rows())
    note(std::ranges::count(cells, kUnseenCategory), "with a category not seen in training, such as ",
         excerpt(table.cell(first_unseen, column)), " on line ", table.line(first_unseen),
         ", taken as none of the known categories");
  return cells;
}

/// Calls `set(feature, value)` for the features of a coded cell, in ascending order. Those left out are 0.
void spread_cell(const ColumnCoding& coding, double cell, auto set) {
  const bool missing = std::isnan(cell);
  if (coding.categories.empty()) {
    const double number = missing ? coding.mean : cell;
    set(Index(0), (number - coding.mean) / coding.deviation);
    for (Index ramp = 0; ramp < coding.ramps() && number > coding.knots[ramp]; ++ramp) {
      const double foot = coding.knots[ramp];
      set(1 + ramp, std::min((number - foot) / (coding.knots[ramp + 1] - foot), 1.0));
    }
  } else if (!missing && cell != kUnseenCategory) {
    set(Index(cell), 1.0);
  }
  if (missing && coding.flags_missing) set(coding.width() - 1, 1.0);
}

}  // namespace pairrank::detail
