#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/detail/text/table_cells.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/label_spelling.hpp>
#include <pairrank/io/table_options.hpp>

namespace pairrank {

/// What to do with a missing number: an empty cell, ?, NA, N/A, NaN, `#N/A` or null.
enum class MissingValues { refuse, as_nan };

/// Likewise for a missing label.
enum class MissingLabels { refuse, as_empty };

/// A delimited text file in memory. Cells stay text until a column is asked for as numbers or as labels. Rows and
/// columns count from 0, and errors name the file's line.
class Table {
 public:
  /// Use `read_table`.
  Table(detail::InputFile file, std::string text, const TableOptions& options)
      : file_(std::move(file)), cells_(file_, std::move(text), options) {
    for (Index source = 0; source < cells_.width(); ++source) {
      const std::string name = has_header() ? cells_.header()[source] : std::to_string(sources_.size() + 1);
      if ((name.empty() || !has_header()) && cells_.width() > 1 && is_blank(source)) continue;
      sources_.push_back(source);
      names_.push_back(name);
    }
    drop_twin_columns();
    refuse_repeated_header();
    refuse_total_row();
    settle_decimal_mark(options.decimal);
  }

  [[nodiscard]] Index rows() const { return cells_.rows(); }
  [[nodiscard]] Index columns() const { return std::ssize(sources_); }
  [[nodiscard]] const std::filesystem::path& path() const { return file_.path; }
  [[nodiscard]] bool has_header() const { return !cells_.header().empty(); }
  /// Without a header, the columns are named 1, 2, ...
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// The line of the file, counting from 1, on which a row starts.
  [[nodiscard]] Index line(Index row) const { return cells_.line(row); }
  [[nodiscard]] std::string_view cell(Index row, Index column) const { return cells_.at(row, sources_[column]); }

  /// The column of exactly this name, or else of this name in another letter case. Throws if two match equally.
  [[nodiscard]] std::optional<Index> find_column(std::string_view name) const {
    const bool exact = std::ranges::find(names_, name) != names_.end();
    std::optional<Index> found;
    for (Index column = 0; column < columns(); ++column) {
      if (exact ? names_[column] != name : !detail::same_name(names_[column], name)) continue;
      if (found)
        file_.fail("columns ", *found + 1, " and ", column + 1, " are both named ", excerpt(name), cure("rename one"));
      found = column;
    }
    return found;
  }

  /// The first of these that the table has.
  [[nodiscard]] std::optional<Index> find_any_column(std::initializer_list<std::string_view> wanted) const {
    for (const std::string_view name : wanted)
      if (const auto found = find_column(name)) return found;
    return std::nullopt;
  }

  /// As `find_column`, but throws if there is none, listing the names.
  [[nodiscard]] Index column(std::string_view name) const {
    if (const auto found = find_column(name)) return *found;
    if (!has_header())
      file_.fail("there is no column ", excerpt(name), ", since no header row was found", cure("add one"),
                 cure("give the column's number, from 1 to ", columns()));
    file_.fail("there is no column ", excerpt(name), cure("choose one of ", detail::quoted_list(names_, 24)));
  }

  /// The column of this name, or else those of the names that it lists between commas. Empty if any is lacking.
  [[nodiscard]] std::vector<Index> find_columns(std::string_view list) const {
    if (const auto whole = find_column(list)) return {*whole};
    std::vector<Index> found;
    for (const std::string& name : detail::listed_names(list)) {
      const std::optional<Index> column = find_column(name);
      if (!column) return {};
      found.push_back(*column);
    }
    return found;
  }

  /// As `find_columns`, but throws as `column` does.
  [[nodiscard]] std::vector<Index> columns_named(std::string_view list) const {
    const std::vector<Index> found = find_columns(list);
    return found.empty() ? std::vector{column(list)} : found;
  }

  /// All the columns but the row names that pandas and R put first.
  [[nodiscard]] std::vector<Index> data_columns() const {
    std::vector<Index> chosen;
    for (Index column = has_row_names() ? 1 : 0; column < columns(); ++column) chosen.push_back(column);
    return chosen;
  }

  /// Views of a column's text, which last as long as the table.
  [[nodiscard]] std::vector<std::string_view> cells(Index column) const {
    std::vector<std::string_view> texts(rows());
    for (Index row = 0; row < rows(); ++row) texts[row] = cell(row, column);
    return texts;
  }

  /// Quotes make a mark such as "NA" an ordinary label. A spreadsheet's error, such as `#REF!`, never is one.
  [[nodiscard]] bool is_missing(Index row, Index column) const {
    const std::string_view text = cell(row, column);
    if (text.starts_with('#') && detail::is_one_of(text, {"#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"}))
      return true;
    return text.empty() || (detail::marks_missing(text) && !cells_.quoted(row, sources_[column]));
  }

  /// Whether most cells, missing ones aside, are numbers. A stray word thus leads to an error from `numbers`, rather
  /// than turning a column of numbers into one of categories.
  [[nodiscard]] bool is_numeric(Index column) const {
    Index lead = 0;
    for (Index row = 0; row < rows() && std::abs(lead) <= rows() - row; ++row)
      if (!detail::marks_missing(cell(row, column))) lead += detail::looks_numeric(cell(row, column)) ? 1 : -1;
    return lead > 0;
  }

  /// One cell as a number, which may be infinite.
  [[nodiscard]] double number(Index row, Index column, MissingValues missing = MissingValues::refuse) const {
    const std::string_view text = cell(row, column);
    if (const double plain = detail::number_or_nan(text); decimal_ != ',' && !std::isnan(plain)) return plain;
    std::optional<double> value = detail::parse_number(text);
    const char mark = value ? '.' : ',';
    if (!value && decimal_ != '.') value = detail::parse_comma_number(text);
    if (value ? std::isnan(*value) : detail::marks_missing(text)) {
      if (missing == MissingValues::as_nan) return std::numeric_limits<double>::quiet_NaN();
      reject_cell(row, column, "is a missing value (NaN)", cure("fill it in or remove the row"));
    }
    if (!value) reject_cell(row, column, "is not a number", cure("correct it or remove the row"));
    if (mark != (decimal_ == ',' ? ',' : '.') && detail::could_group_thousands(text, mark))
      reject_cell(row, column, "may have a decimal mark or a thousands separator", cure("state the decimal mark"),
                  cure("save the numbers without separators"));
    return *value;
  }

  [[nodiscard]] Eigen::VectorXd numbers(Index column, MissingValues missing = MissingValues::refuse) const {
    Eigen::VectorXd values(rows());
    for (Index row = 0; row < rows(); ++row) values[row] = number(row, column, missing);
    return values;
  }

  /// A column of finite numbers of 0 or more.
  [[nodiscard]] std::vector<double> weights(Index column) const {
    std::vector<double> values(rows());
    for (Index row = 0; row < rows(); ++row) {
      values[row] = number(row, column);
      if (values[row] < 0 || std::isinf(values[row]))
        reject_cell(row, column, "is not a weight", cure("pass finite numbers of 0 or more"));
    }
    return values;
  }

  /// The chosen columns side by side. Infinite values are refused.
  [[nodiscard]] RowMatrix<double> matrix(std::span<const Index> chosen,
                                         MissingValues missing = MissingValues::refuse) const {
    RowMatrix<double> values(rows(), std::ssize(chosen));
    for (Index row = 0; row < rows(); ++row)
      for (Index k = 0; k < values.cols(); ++k) {
        values(row, k) = number(row, chosen[k], missing);
        if (std::isinf(values(row, k))) reject_cell(row, chosen[k], "is infinite", cure("repair or remove the row"));
      }
    return values;
  }

  /// A column as text, such as identities or groups.
  [[nodiscard]] std::vector<std::string> labels(Index column, MissingLabels missing = MissingLabels::refuse) const {
    std::vector<std::string> values;
    values.reserve(rows());
    for (Index row = 0; row < rows(); ++row) {
      const bool absent = is_missing(row, column);
      if (absent && missing == MissingLabels::refuse)
        reject_cell(row, column, "is a missing label", cure("fill it in"),
                    cure("put it in quotes if it is a real one"));
      values.emplace_back(absent ? std::string_view() : cell(row, column));
    }
    return values;
  }

  /// The labels of several columns crossed, as "F, young". A row that lacks one has none.
  [[nodiscard]] std::vector<std::string> labels(std::span<const Index> chosen,
                                                MissingLabels missing = MissingLabels::refuse) const {
    if (chosen.size() == 1) return labels(chosen[0], missing);
    std::vector<std::string> crossed(rows());
    for (std::size_t k = 0; k < chosen.size(); ++k) {
      const std::vector<std::string> parts = labels(chosen[k], missing);
      for (Index row = 0; row < rows(); ++row) {
        const bool is_whole = !parts[row].empty() && (k == 0 || !crossed[row].empty());
        crossed[row] = is_whole ? crossed[row] + (k > 0 ? ", " : "") + plain_label(parts[row]) : "";
      }
    }
    return crossed;
  }

  /// Whether a column only numbers the rows: it counts up from 0 or 1, or it is the unnamed first column that pandas
  /// and R add.
  [[nodiscard]] bool is_row_index(Index column) const {
    if (column == 0 && has_row_names()) return true;
    const Index first = cell(0, column) == "1" ? 1 : 0;
    for (Index row = 0; row < rows(); ++row)
      if (cell(row, column) != std::to_string(first + row)) return false;
    return rows() > 2;
  }

  /// The start of a record of this table as an input. The caller adds the columns that it reads.
  [[nodiscard]] InputRecord input_record(std::string role) const {
    InputRecord record{.role = std::move(role),
                       .path = path().string(),
                       .format = has_header() ? "table with a header" : "table with no header",
                       .rows = rows()};
    for (const std::string& name : twins_) record.left_out.push_back({name, "it repeats the column of that name"});
    return record;
  }

  /// A whole record, in which every column that is not `used` is left out.
  [[nodiscard]] InputRecord input_record(std::string role, std::vector<ColumnNote> used) const {
    InputRecord record = input_record(std::move(role));
    if (has_row_names()) record.left_out.push_back({"1", "it names the rows"});
    for (const Index column : data_columns())
      if (std::ranges::count(used, names_[column], &ColumnNote::name) == 0)
        record.left_out.push_back({names_[column], "not needed"});
    record.used = std::move(used);
    return record;
  }

  /// Throws `std::invalid_argument` naming the file, line, column and text of a cell; the parts go on from there.
  [[noreturn]] void reject_cell(Index row, Index column, const auto&... parts) const {
    const std::string name = has_header() ? excerpt(names_[column]) : names_[column];
    const std::string_view text = cell(row, column);
    file_.fail_at(line(row), text.empty() ? "the empty cell" : excerpt(text), " in column ", name, " ", parts...);
  }

 private:
  [[nodiscard]] bool has_row_names() const {
    return has_header() && columns() > 1 && (names_[0].empty() || names_[0] == "Unnamed: 0");
  }

  [[nodiscard]] bool is_blank(Index source) const {
    for (Index row = 0; row < rows(); ++row)
      if (!cells_.at(row, source).empty()) return false;
    return true;
  }

  /// A join of two tables may leave a column in twice, with one name and the same cells.
  void drop_twin_columns() {
    if (!has_header()) return;
    detail::KeyCodes names;
    std::vector<Index> source_named;
    std::erase_if(sources_, [&](Index source) {
      const std::string& name = cells_.header()[source];
      const detail::KeyCode code = names.code_of(name);
      if (code == source_named.size()) source_named.push_back(source);
      if (source_named[code] == source || name.empty()) return false;
      for (Index row = 0; row < rows(); ++row)
        if (cells_.at(row, source) != cells_.at(row, source_named[code])) return false;
      twins_.push_back(name);
      return true;
    });
    names_.clear();
    for (const Index source : sources_) names_.push_back(cells_.header()[source]);
  }

  void refuse_repeated_header() const {
    if (!has_header() || std::ranges::all_of(names_, detail::looks_numeric)) return;
    for (Index row = 0; row < rows(); ++row) {
      Index column = 0;
      while (column < columns() && cell(row, column) == names_[column]) ++column;
      if (column == columns()) file_.fail_at(line(row), "this row repeats the header", cure("remove it"));
    }
  }

  void refuse_total_row() const {
    const Index last = rows() - 1;
    if (last == 0 || columns() < 2 || !has_header()) return;
    if (!detail::is_one_of(cell(last, 0), {"total", "totals", "grand total", "sum", "average", "mean"})) return;
    for (Index row = 0; row < last; ++row)
      if (cell(row, 0) == cell(last, 0)) return;
    reject_cell(last, 0, "starts what looks like a row of totals", cure("remove the row"),
                cure("move it up if it is data"));
  }

  void settle_decimal_mark(char stated) {
    if (stated != 0 && stated != '.' && stated != ',') file_.fail("the decimal mark must be '.' or ','");
    decimal_ = stated;
    if (stated != 0 || !cells_.contains(',')) return;
    bool comma = false;
    for (Index row = 0; row < rows(); ++row)
      for (Index column = 0; column < columns(); ++column) {
        const std::string_view text = cell(row, column);
        if (text.find('.') != std::string_view::npos && detail::parse_number(text) &&
            !detail::could_group_thousands(text, '.'))
          return;
        comma = comma || (detail::parse_comma_number(text) && !detail::could_group_thousands(text, ','));
      }
    if (comma) decimal_ = ',';
  }

  detail::InputFile file_;
  detail::TableCells cells_;
  std::vector<Index> sources_;  ///< The file's columns, less twins and those with neither a name nor a value.
  std::vector<std::string> names_;
  std::vector<std::string> twins_;
  char decimal_ = 0;  ///< 0 when a comma is a decimal mark only where it can be nothing else.
};

/// Reads a table delimited by commas, semicolons, tabs or spaces, with or without a header. Quotes, a byte order
/// mark, any line ending, decimal commas, blank lines, a title above the header and padded cells are understood.
/// A column that repeats another's name and cells is read once.
/// Memory is the size of the file and 4 bytes a cell.
/// @throws std::invalid_argument if the file is unreadable, empty, not text or over 16 GiB, or has a ragged row or one
/// of over a million cells.
[[nodiscard]] inline Table read_table(const std::filesystem::path& path, const TableOptions& options = {}) {
  const detail::InputFile file{"read_table", path};
  return {file, file.text(), options};
}

}  // namespace pairrank
