#pragma once
// From a table's cells to rows of features.

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/tables/detail/dates.hpp>
#include <pairrank/tables/labels.hpp>

namespace pairrank {

/// How one column of a table becomes features.
struct ColumnCoding {
  std::string name{};
  std::vector<std::string> categories{};  ///< Ascending, one feature each. None for a column of numbers.
  double mean = 0;                        ///< A number x becomes (x - mean) / deviation, and a missing one 0.
  double deviation = 1;
  bool flags_missing = false;  ///< Whether one more feature is 1 where the cell is missing.
  bool dates = false;          ///< Whether the cells are dates. Their number is the days since 1970.
  /// Ascending. Each two neighbours give a number one more feature, a ramp: 0 up to the first, 1 from the second on,
  /// and a straight line between. A linear score of the ramps can bend at every knot.
  std::vector<double> knots{};
  DateOrder date_order = DateOrder::unknown;
  bool log_odds = false;  ///< Whether the cells are probabilities. The number of p is then log(p / (1 - p)).

  [[nodiscard]] Index ramps() const { return std::max<Index>(std::ssize(knots) - 1, 0); }
  [[nodiscard]] Index width() const {
    return std::max<Index>(std::ssize(categories), 1) + ramps() + Index(flags_missing);
  }
  bool operator==(const ColumnCoding&) const = default;
};

namespace detail {

/// The number of a cell that holds no category, or NaN if it is missing.
inline double number_in(const Table& table, Index row, Index column, const ColumnCoding& coding) {
  constexpr double kLeastChance = 1e-6;  // keeps a probability that was rounded to 0 or 1 near the others
  if (coding.dates) return days_in(table, row, column, coding.date_order);
  const double number = table.number(row, column, MissingValues::as_nan);
  if (!coding.log_odds) return number;
  if (number < 0 || number > 1)
    table.reject_cell(row, column, "is no probability", cure("pass scores of the kind that the model was fitted on"));
  return std::log((number + kLeastChance) / (1 - number + kLeastChance));
}

}  // namespace detail

struct TableFeatures {
  RowMatrix<double> rows{};
  std::vector<Warning> notes{};  ///< For each column with missing cells or unseen categories, what was done.
};

/// Turns the rows of a table with numeric and text columns into rows of features. See `fit_table_encoder`.
class TableEncoder {
 public:
  /// `unnamed_columns` is the width of the training table if it had no header, else 0.
  /// @throws std::invalid_argument without columns, for unsorted categories or knots, or a deviation not above 0.
  explicit TableEncoder(std::vector<ColumnCoding> columns, Index unnamed_columns = 0,
                        LabelSpelling spelling = LabelSpelling::refuse)
      : columns_(std::move(columns)), unnamed_columns_(unnamed_columns), spelling_(spelling) {
    if (columns_.empty()) reject("TableEncoder", "there are no columns", cure("pass at least one"));
    for (const ColumnCoding& column : columns_) {
      check(column);
      width_ += column.width();
    }
  }

  [[nodiscard]] const std::vector<ColumnCoding>& columns() const { return columns_; }
  [[nodiscard]] Index unnamed_columns() const { return unnamed_columns_; }
  /// What becomes of a cell such as "lyon", where the category is "Lyon".
  [[nodiscard]] LabelSpelling spelling() const { return spelling_; }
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
  [[nodiscard]] TableFeatures transform(const Table& table) const;

 private:
  static void check(const ColumnCoding& column) {
    if (std::ranges::adjacent_find(column.categories, std::greater_equal{}) != column.categories.end())
      reject("TableEncoder", "the categories of ", excerpt(column.name), " are not strictly ascending",
             cure("sort them and drop repeats"));
    if (!std::isfinite(column.mean) || !std::isfinite(column.deviation) || column.deviation <= 0)
      reject("TableEncoder", "column ", excerpt(column.name), " has mean ", column.mean, " and deviation ",
             column.deviation, cure("both must be finite, and the deviation above 0"));
    bool sound = column.knots.empty() || (column.categories.empty() && column.ramps() > 0);
    for (Index ramp = 0; ramp < column.ramps(); ++ramp) {
      const double length = column.knots[ramp + 1] - column.knots[ramp];
      sound = sound && std::isfinite(length) && length > 0;
    }
    if (!sound)
      reject("TableEncoder", "the knots of ", excerpt(column.name), " make no ramps",
             cure("give a column of numbers none, or two or more that are finite and ascending"));
  }

  std::vector<ColumnCoding> columns_;
  Index unnamed_columns_;
  LabelSpelling spelling_;
  Index width_ = 0;
};

namespace detail {

/// A table as an encoder reads it, in one number for each cell. The features of any rows are made on demand, so that a
/// caller need not hold one for each category of each row. It refers to the table and the encoder.
template <Real Scalar>
class CodedTable {
 public:
  CodedTable(const Table& table, const TableEncoder& encoder) : table_(table), encoder_(encoder) {
    check_unnamed_columns();
    for (const ColumnCoding& coding : encoder.columns()) cells_.push_back(read_column(coding));
  }

  [[nodiscard]] const TableEncoder& encoder() const { return encoder_; }
  [[nodiscard]] const std::vector<Warning>& notes() const { return notes_; }

  [[nodiscard]] RowMatrix<Scalar> dense(std::span<const Index> rows) const {
    if (const double gib = double(rows.size()) * double(encoder_.width()) * sizeof(Scalar) * 0x1p-30; gib > 8)
      reject(kName, in_file(table_.path().string()), rows.size(), " rows of ", encoder_.width(),
             " features would take ", std::ceil(gib), " GiB and the limit is 8", cure("pass fewer rows"),
             cure("leave out the text columns with most categories"));
    RowMatrix<Scalar> features(std::ssize(rows), encoder_.width());
    std::fill_n(features.data(), features.size(), Scalar(0));
    for (Index k = 0; k < features.rows(); ++k)
      spread_row(rows[k], [&](Index feature, double value) { features(k, feature) = Scalar(value); });
    return features;
  }

  /// Calls `set(feature, value)` for the features of a row, in ascending order. Those left out are 0.
  void spread_row(Index row, auto set) const {
    Index first = 0;
    for (Index column = 0; column < std::ssize(cells_); ++column) {
      const ColumnCoding& coding = encoder_.columns()[column];
      const double cell = cells_[column][row];
      const bool missing = std::isnan(cell);
      if (coding.categories.empty()) {
        const double number = missing ? coding.mean : cell;
        set(first, (number - coding.mean) / coding.deviation);
        for (Index ramp = 0; ramp < coding.ramps() && number > coding.knots[ramp]; ++ramp) {
          const double foot = coding.knots[ramp];
          set(first + 1 + ramp, std::min((number - foot) / (coding.knots[ramp + 1] - foot), 1.0));
        }
      } else if (!missing && cell != kUnseenCategory) {
        set(first + Index(cell), 1.0);
      }
      first += coding.width();
      if (missing && coding.flags_missing) set(first - 1, 1.0);
    }
  }

 private:
  static constexpr std::string_view kName = "TableEncoder::transform";
  static constexpr double kUnseenCategory = -1;
  /// In single precision, far enough below the largest number that a model's sums stay finite.
  static constexpr double kLargestFeature = sizeof(Scalar) == 4 ? 1e30 : std::numeric_limits<double>::max();

  /// Without names, a dropped column would silently shift the others.
  void check_unnamed_columns() const {
    const Index width = table_.columns();
    const auto& codings = encoder_.columns();
    const bool only_features = width == std::ssize(codings) && codings.back().name == std::to_string(width);
    if (encoder_.unnamed_columns() > 0 && width != encoder_.unnamed_columns() && !only_features)
      reject(kName, in_file(table_.path().string()), "it has ", width, " columns, and the model was trained on ",
             encoder_.unnamed_columns(), " that had no header", cure("keep the same columns in the same order"));
  }

  /// NaN for a missing cell.
  [[nodiscard]] std::vector<double> read_numbers(Index column, ColumnCoding coding) const {
    if (coding.dates) coding.date_order = date_order_of(table_, column, coding.date_order);
    std::vector<double> numbers(table_.rows());
    for (Index row = 0; row < table_.rows(); ++row) {
      numbers[row] = number_in(table_, row, column, coding);
      if (std::abs((numbers[row] - coding.mean) / coding.deviation) > kLargestFeature)
        table_.reject_cell(row, column, "is too large", cure("repair the row"));
    }
    return numbers;
  }

  /// Each cell's position in `categories`, or `kUnseenCategory`. NaN for a missing cell.
  [[nodiscard]] std::vector<double> read_categories(Index column, const std::vector<std::string>& categories) const {
    std::vector<std::string> texts = table_.labels(column, MissingLabels::as_empty);
    respell_as(categories, texts, "categories of " + excerpt(table_.names()[column]), encoder_.spelling());
    std::vector<double> positions(texts.size(), std::numeric_limits<double>::quiet_NaN());
    for (Index row = 0; row < table_.rows(); ++row) {
      if (texts[row].empty()) continue;
      const auto found = std::lower_bound(categories.begin(), categories.end(), texts[row]);
      const bool is_known = found != categories.end() && *found == texts[row];
      positions[row] = is_known ? double(found - categories.begin()) : kUnseenCategory;
    }
    return positions;
  }

  /// Notes what becomes of the missing cells and the unseen categories.
  std::vector<double> read_column(const ColumnCoding& coding) {
    const Index column = table_.column(coding.name);
    const bool numeric = coding.categories.empty();
    std::vector<double> cells = numeric ? read_numbers(column, coding) : read_categories(column, coding.categories);
    const auto note = [&](Index count, const auto&... parts) {
      notes_.emplace_back(in_file(table_.path().string()), "column ", excerpt(coding.name), ": ", count,
                          count == 1 ? " cell " : " cells ", parts...);
    };
    if (const Index missing = std::ranges::count_if(cells, [](double cell) { return std::isnan(cell); }); missing > 0)
      note(missing, "missing, taken as ", numeric ? "the training mean" : "none of the known categories",
           coding.flags_missing ? " and flagged" : "");
    const Index first_unseen = std::ranges::find(cells, kUnseenCategory) - cells.begin();
    if (!numeric && first_unseen < table_.rows())
      note(std::ranges::count(cells, kUnseenCategory), "with a category not seen in training, such as ",
           excerpt(table_.cell(first_unseen, column)), " on line ", table_.line(first_unseen),
           ", taken as none of the known categories");
    return cells;
  }

  const Table& table_;
  const TableEncoder& encoder_;
  std::vector<std::vector<double>> cells_;  ///< By column, then by row.
  std::vector<Warning> notes_;
};

}  // namespace detail

inline TableFeatures TableEncoder::transform(const Table& table) const {
  const detail::CodedTable<double> coded(table, *this);
  return {coded.dense(detail::all_rows(table.rows())), coded.notes()};
}

}  // namespace pairrank
