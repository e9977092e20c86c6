#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/column_names.hpp>
#include <pairrank/io/detail/dates.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank {

/// How one column of a table becomes features.
struct ColumnCoding {
  std::string name{};
  std::vector<std::string> categories{};  ///< Ascending, one feature each. None for a column of numbers.
  double mean = 0;                        ///< A number x becomes (x - mean) / deviation, and a missing one 0.
  double deviation = 1;
  bool flags_missing = false;  ///< Whether one more feature is 1 where the cell is missing.
  bool dates = false;          ///< Whether the cells are dates, year first. Their number is the days since 1970.

  [[nodiscard]] Index width() const { return std::max<Index>(std::ssize(categories), 1) + Index(flags_missing); }
  bool operator==(const ColumnCoding&) const = default;
};

struct TableFeatures {
  RowMatrix<double> rows{};
  std::vector<std::string> notes{};  ///< For each column with missing cells or unseen categories, what was done.
};

/// Turns the rows of a table with numeric and text columns into rows of features. See `fit_table_encoder`.
class TableEncoder {
 public:
  /// `unnamed_columns` is the width of the training table if it had no header, else 0.
  /// @throws std::invalid_argument without columns, or for unsorted categories or a deviation that is not above 0.
  explicit TableEncoder(std::vector<ColumnCoding> columns, Index unnamed_columns = 0)
      : columns_(std::move(columns)), unnamed_columns_(unnamed_columns) {
    if (columns_.empty()) detail::reject("TableEncoder", "there are no columns; pass at least one");
    for (const ColumnCoding& column : columns_) {
      if (std::ranges::adjacent_find(column.categories, std::greater_equal{}) != column.categories.end())
        detail::reject("TableEncoder", "the categories of ", detail::excerpt(column.name),
                       " are not strictly ascending; sort them and drop repeats");
      if (!std::isfinite(column.mean) || !std::isfinite(column.deviation) || column.deviation <= 0)
        detail::reject("TableEncoder", "column ", detail::excerpt(column.name), " has mean ", column.mean,
                       " and deviation ", column.deviation, "; both must be finite, and the deviation above 0");
      width_ += column.width();
    }
  }

  [[nodiscard]] const std::vector<ColumnCoding>& columns() const { return columns_; }
  [[nodiscard]] Index unnamed_columns() const { return unnamed_columns_; }
  /// The number of features.
  [[nodiscard]] Index width() const { return width_; }

  /// One name for each feature: "age", "city=Lyon", "age is missing".
  [[nodiscard]] std::vector<std::string> feature_names() const {
    std::vector<std::string> names;
    for (const ColumnCoding& column : columns_) {
      if (column.categories.empty()) names.push_back(column.name);
      for (const std::string& category : column.categories) names.push_back(column.name + "=" + category);
      if (column.flags_missing) names.push_back(column.name + " is missing");
    }
    return names;
  }

  /// Columns are found by name, in any order, and others are ignored. A missing number counts as the training mean;
  /// a missing or unseen category as none of the known ones.
  /// @throws std::invalid_argument if a column is absent, a number is not one, or the result would pass 8 GiB.
  [[nodiscard]] TableFeatures transform(const Table& table) const {
    check_fits(table);
    TableFeatures features{.rows = RowMatrix<double>::Zero(table.rows(), width_)};
    Index first = 0;
    for (const ColumnCoding& coding : columns_) {
      fill(table, coding, first, features);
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
  void check_fits(const Table& table) const {
    const detail::InputFile file{"TableEncoder::transform", table.path()};
    if (const double gib = double(table.rows()) * double(width_) * 8 * 0x1p-30; gib > 8)
      file.fail(table.rows(), " rows of ", width_, " features would take ", std::ceil(gib),
                " GiB and the limit is 8; pass fewer rows, or leave out the text columns with most categories");
    // Without names, a dropped column would silently shift the others.
    const bool only_features =
        table.columns() == std::ssize(columns_) && columns_.back().name == std::to_string(table.columns());
    if (unnamed_columns_ > 0 && table.columns() != unnamed_columns_ && !only_features)
      file.fail("it has ", table.columns(), " columns, and the model was trained on ", unnamed_columns_,
                " that had no header; keep the same columns in the same order");
  }

  /// NaN for a missing cell.
  static double number_in(const Table& table, Index row, Index column, const ColumnCoding& coding) {
    return coding.dates ? detail::days_in(table, row, column) : table.number(row, column, MissingValues::as_nan);
  }

  static void fill(const Table& table, const ColumnCoding& coding, Index first, TableFeatures& features) {
    const Index column = table.column(coding.name);
    const bool numeric = coding.categories.empty();
    Index missing = 0;
    std::vector<Index> unseen;
    for (Index row = 0; row < table.rows(); ++row) {
      const double number = numeric ? number_in(table, row, column, coding) : 0;
      if (numeric ? std::isnan(number) : table.is_missing(row, column)) {
        ++missing;
        if (coding.flags_missing) features.rows(row, first + coding.width() - 1) = 1;
      } else if (numeric) {
        features.rows(row, first) = (number - coding.mean) / coding.deviation;
        if (std::isinf(features.rows(row, first))) table.reject_cell(row, column, "is too large; repair the row");
      } else {
        const std::string_view text = table.cell(row, column);
        const auto found = std::lower_bound(coding.categories.begin(), coding.categories.end(), text);
        if (found != coding.categories.end() && *found == text) {
          features.rows(row, first + (found - coding.categories.begin())) = 1;
        } else {
          unseen.push_back(row);
        }
      }
    }
    const auto note = [&](Index count, const auto&... parts) {
      features.notes.push_back(detail::concatenate(table.path().string(), ": column ", detail::excerpt(coding.name),
                                                   ": ", count, count == 1 ? " cell " : " cells ", parts...));
    };
    if (missing > 0)
      note(missing, "missing, taken as ", numeric ? "the training mean" : "none of the known categories",
           coding.flags_missing ? " and flagged" : "");
    if (!unseen.empty())
      note(std::ssize(unseen), "with a category not seen in training, such as ",
           detail::excerpt(table.cell(unseen[0], column)), " on line ", table.line(unseen[0]),
           ", taken as none of the known categories");
  }

  std::vector<ColumnCoding> columns_;
  Index unnamed_columns_;
  Index width_ = 0;
};

}  // namespace pairrank
