#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/column_coding.hpp>
#include <pairrank/io/detail/coded_cells.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank {

struct TableFeatures {
  RowMatrix<double> rows{};
  std::vector<std::string> notes{};  ///< For each column with missing cells or unseen categories, what was done.
};

/// Turns the rows of a table with numeric and text columns into rows of features. See `fit_table_encoder`.
class TableEncoder {
 public:
  /// `unnamed_columns` is the width of the training table if it had no header, else 0.
  /// @throws std::invalid_argument without columns, for unsorted categories or knots, or a deviation not above 0.
  explicit TableEncoder(std::vector<ColumnCoding> columns, Index unnamed_columns = 0)
      : columns_(std::move(columns)), unnamed_columns_(unnamed_columns) {
    if (columns_.empty()) reject("TableEncoder", "there are no columns", cure("pass at least one"));
    for (const ColumnCoding& column : columns_) {
      if (std::ranges::adjacent_find(column.categories, std::greater_equal{}) != column.categories.end())
        reject("TableEncoder", "the categories of ", excerpt(column.name), " are not strictly ascending",
               cure("sort them and drop repeats"));
      if (!std::isfinite(column.mean) || !std::isfinite(column.deviation) || column.deviation <= 0)
        reject("TableEncoder", "column ", excerpt(column.name), " has mean ", column.mean, " and deviation ",
               column.deviation, cure("both must be finite, and the deviation above 0"));
      check_knots(column);
      width_ += column.width();
    }
  }

  [[nodiscard]] const std::vector<ColumnCoding>& columns() const { return columns_; }
  [[nodiscard]] Index unnamed_columns() const { return unnamed_columns_; }
  /// The number of features.
  [[nodiscard]] Index width() const { return width_; }

  /// One name for each feature: "age", "age from 20 to 30", "city=Lyon", "age is missing".
  [[nodiscard]] std::vector<std::string> feature_names() const {
    std::vector<std::string> names;
    for (const ColumnCoding& column : columns_) {
      if (column.categories.empty()) names.push_back(column.name);
      for (Index ramp = 0; ramp < column.ramps(); ++ramp)
        names.push_back(column.name + " from " + detail::shortest_text(column.knots[ramp]) + " to " +
                        detail::shortest_text(column.knots[ramp + 1]));
      for (const std::string& category : column.categories) names.push_back(column.name + "=" + category);
      if (column.flags_missing) names.push_back(column.name + " is missing");
    }
    return names;
  }

  /// Columns are found by name, in any order, and others are ignored. A missing number counts as the training mean;
  /// a missing or unseen category as none of the known ones.
  /// @throws std::invalid_argument if a column is absent, a number is not one, or the result would pass 8 GiB.
  [[nodiscard]] TableFeatures transform(const Table& table) const {
    detail::check_features_fit<double>(table, table.rows(), width_);
    detail::check_unnamed_columns(table, columns_, unnamed_columns_);
    TableFeatures features{.rows = RowMatrix<double>::Zero(table.rows(), width_)};
    Index first = 0;
    for (const ColumnCoding& coding : columns_) {
      const auto cells = detail::coded_column(table, coding, std::numeric_limits<double>::max(), features.notes);
      for (Index row = 0; row < table.rows(); ++row)
        detail::spread_cell(coding, cells[row],
                            [&](Index own, double value) { features.rows(row, first + own) = value; });
      first += coding.width();
    }
    return features;
  }

  /// How `transform` reads `table`. `used` names the columns that the caller reads itself, such as the label.
  [[nodiscard]] InputRecord input_record(const Table& table, std::vector<ColumnNote> used = {}) const {
    InputRecord record = table.input_record("table");
    std::vector<bool> is_read(table.columns());
    for (const ColumnNote& column : used) is_read[table.column(column.name)] = true;
    record.used = std::move(used);
    for (const ColumnCoding& coding : columns_) {
      is_read[table.column(coding.name)] = true;
      record.features.push_back(coding.name);
      if (coding.dates) record.used.push_back({coding.name, "dates, as days"});
    }
    for (Index column = 0; column < table.columns(); ++column)
      if (!is_read[column])
        record.left_out.push_back({detail::column_title(table, column), "the model does not use it"});
    return record;
  }

 private:
  static void check_knots(const ColumnCoding& column) {
    bool sound = column.knots.empty() || (column.categories.empty() && column.ramps() > 0);
    for (Index ramp = 0; ramp < column.ramps(); ++ramp) {
      const double length = column.knots[ramp + 1] - column.knots[ramp];
      sound = sound && std::isfinite(length) && length > 0;
    }
    if (!sound)
      reject("TableEncoder", "the knots of ", excerpt(column.name), " make no ramps",
             cure("give a column of numbers none"), cure("two or more that are finite and ascending"));
  }

  std::vector<ColumnCoding> columns_;
  Index unnamed_columns_;
  Index width_ = 0;
};

}  // namespace pairrank
