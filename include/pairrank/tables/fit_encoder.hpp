#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <iterator>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/sort.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/learn/standardise.hpp>
#include <pairrank/tables/encoder.hpp>

namespace pairrank {

struct TableEncoderOptions {
  std::vector<std::string> ignore{};       ///< Columns that are no features. Name the label here.
  std::vector<std::string> categorical{};  ///< Columns to read as categories whatever they hold, such as postcodes.
  std::vector<std::string> keep{};         ///< Columns to use even if they seem only to name the rows.
  std::vector<Index> rows{};               ///< The rows to learn from. If empty, all.
  Index max_categories = 1000;             ///< A text column with more is left out, unless it is named above.
  /// If above 0, each number also becomes ramps between this many quantiles of its rows and as many of its distinct
  /// values, so that even a linear score can follow any curve of it. Try 16, or 64 on a large table.
  Index ramps = 0;
  LabelSpelling spelling = LabelSpelling::refuse;  ///< For categories such as Yes and yes.
  DateOrder date_order = DateOrder::unknown;       ///< Needed only for a column of dates with no day above 12.
  std::vector<std::string> log_odds{};             ///< Columns of probabilities, to be read as their log odds.
};

struct TableEncoderFit {
  TableEncoder model;
  std::vector<Warning> notes{};  ///< Each column that was left out unasked, and why.
};

namespace detail {

/// The values that cut `numbers` into `parts` equal shares, and those that cut its distinct values so. The first kind
/// alone would spend every knot on 0 in a column that is mostly 0, and the second would ignore where the rows lie.
/// Gives none for fewer than three knots, since a single ramp says no more than the number does.
inline std::vector<double> ramp_knots(std::vector<double> numbers, Index parts) {
  if (parts == 0 || numbers.empty()) return {};
  std::vector<double> knots;
  const auto add_quantiles = [&] {
    for (Index part = 0; part <= parts; ++part) knots.push_back(numbers[part * (std::ssize(numbers) - 1) / parts]);
  };
  const auto drop_repeats = [](std::vector<double>& sorted) {
    sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  };
  sort_ascending(numbers);
  add_quantiles();
  drop_repeats(numbers);
  add_quantiles();
  std::ranges::sort(knots);
  drop_repeats(knots);
  if (knots.size() < 3) return {};
  return knots;
}

/// A number dressed for the eye, such as $1,200.50, 45% or (3.5). As a category it would lose its order.
inline bool is_decorated_number(std::string_view text) {
  std::string bare(text);
  for (const std::string_view mark :
       {"$", "\u20AC", "\u00A3", "\u00A5", "%", ",", ".", "'", "\u2019", " ", "\u00A0", "\u202F", "\u2212", "(", ")"})
    for (auto at = bare.find(mark); at != std::string::npos; at = bare.find(mark, at)) bare.erase(at, mark.size());
  return all_digits(without_sign(bare));
}

/// What the training rows hold in one column.
class ColumnSurvey {
 public:
  /// `form` has the column's name, and says whether it holds dates or probabilities.
  ColumnSurvey(const Table& table, Index column, std::span<const Index> rows, ColumnCoding form, bool categorical)
      : table_(table),
        column_(column),
        form_(std::move(form)),
        numeric_(form_.dates || (!categorical && table.is_numeric(column))) {
    // Of numbers, only those that may name the rows need telling apart.
    const bool needs_texts = !numeric_ || is_id_name(form_.name);
    std::vector<Index> decorated;
    for (const Index row : rows) {
      if (numeric_ ? !add_number(row) : table.is_missing(row, column)) continue;
      const std::string_view text = table.cell(row, column);
      if (!numeric_ && !categorical && !looks_numeric(text) && is_decorated_number(text)) decorated.push_back(row);
      if (needs_texts) texts_.code_of(text);
      ++present_;
    }
    if (2 * std::ssize(decorated) >= present_ && present_ > 0)
      refuse(decorated[0], "is a number with a symbol or a separator");
    form_.flags_missing = present_ < std::ssize(rows);
  }

  /// Why the column can be no feature, or nothing.
  [[nodiscard]] std::string_view emptiness() const {
    if (present_ == 0) return "all its cells are missing";
    const bool is_constant = numeric_ ? std::ranges::count(numbers_, numbers_[0]) == present_ : texts_.size() == 1;
    return is_constant && !form_.flags_missing ? "it holds one value" : "";
  }

  /// Why the column is probably no feature, or nothing.
  [[nodiscard]] std::string doubt(Index max_categories) const {
    constexpr Index kRowsOfEvidence = 10;
    const std::string& name = table_.names()[column_];
    const Index distinct = texts_.size();
    const bool enough = present_ >= kRowsOfEvidence;
    if (table_.is_row_index(column_) && (enough || name.empty() || name == "Unnamed: 0")) return "it numbers the rows";
    if (distinct == present_ && (is_id_name(name) || (enough && !numeric_))) return "each row has its own value";
    if (!numeric_ && distinct > max_categories)
      return concatenate("it has ", distinct, " categories and the limit is ", max_categories);
    return "";
  }

  /// A template, so that only its callers compile the standardiser.
  template <Real Scalar>
  [[nodiscard]] ColumnCoding coding(const TableEncoderOptions& options) const {
    ColumnCoding coding = form_;
    if (numeric_) {
      const Standardiser scale =
          fit_standardiser(Eigen::Map<const RowMatrix<Scalar>>(numbers_.data(), present_, 1)).model;
      coding.mean = scale.mean()[0];
      coding.deviation = scale.deviation()[0];
      coding.knots = ramp_knots(numbers_, options.ramps);
    } else {
      std::vector<std::string> texts(texts_.keys().begin(), texts_.keys().end());
      unify_labels({&texts}, "categories of " + excerpt(coding.name), options.spelling);
      const std::set<std::string> categories(texts.begin(), texts.end());
      coding.categories.assign(categories.begin(), categories.end());
    }
    return coding;
  }

 private:
  /// False for a missing cell.
  bool add_number(Index row) {
    const std::string_view text = table_.cell(row, column_);
    if (!form_.dates && !looks_numeric(text) && !marks_missing(text))
      refuse(row, "is not a number, as most of its column is");
    const double number = number_in(table_, row, column_, form_);
    if (std::abs(number) > 1e150) table_.reject_cell(row, column_, "is too large", cure("repair or remove the row"));
    if (!std::isnan(number)) numbers_.push_back(number);
    return !std::isnan(number);
  }

  [[noreturn]] void refuse(Index row, std::string_view fault) const {
    table_.reject_cell(row, column_, fault, cure("save plain numbers"),
                       cure("name the column as categorical or as one to ignore"));
  }

  const Table& table_;
  Index column_;
  ColumnCoding form_;
  bool numeric_;
  Index present_ = 0;
  std::vector<double> numbers_;
  KeyCodes texts_;
};

}  // namespace detail

/// Learns to standardise each column of numbers or of dates, and to code each column of text one-hot. A column with
/// missing cells gets one more feature that flags them. Columns that are constant or only name the rows are left out,
/// with a note.
/// @throws std::invalid_argument for an unknown column, a word among numbers, or if no column is left.
template <std::same_as<double> Scalar = double>
[[nodiscard]] TableEncoderFit fit_table_encoder(const Table& table, const TableEncoderOptions& options = {}) {
  constexpr Index kMostRamps = 1000;
  if (options.ramps < 0 || options.ramps == 1 || options.ramps > kMostRamps)
    reject("fit_table_encoder", option("ramps"), " is ", options.ramps, cure("pass 0 for none, or 2 to ", kMostRamps));
  const auto columns_named = [&](const std::vector<std::string>& names) {
    std::set<Index> columns;
    for (const std::string& name : names) columns.insert(table.column(name));
    return columns;
  };
  const std::set<Index> ignored = columns_named(options.ignore);
  const std::set<Index> categorical = columns_named(options.categorical);
  const std::set<Index> kept = columns_named(options.keep);
  const std::set<Index> probabilities = columns_named(options.log_odds);
  detail::check_row_numbers("fit_table_encoder", "rows", options.rows, table.rows());
  const std::vector<Index> rows = options.rows.empty() ? detail::all_rows(table.rows()) : options.rows;
  std::vector<ColumnCoding> codings;
  std::vector<Warning> notes;
  for (Index column = 0; column < table.columns(); ++column) {
    if (ignored.contains(column)) continue;
    const std::string& name = table.names()[column];
    ColumnCoding form{.name = name, .log_odds = probabilities.contains(column)};
    form.dates = !categorical.contains(column) && detail::mostly_holds(table, column, detail::resembles_date);
    if (form.dates) form.date_order = detail::date_order_of(table, column, options.date_order);
    const detail::ColumnSurvey survey(table, column, rows, form, categorical.contains(column));
    std::string reason(survey.emptiness());
    if (reason.empty() && !kept.contains(column) && !categorical.contains(column))
      reason = survey.doubt(options.max_categories);
    if (reason.empty()) {
      codings.push_back(survey.coding<Scalar>(options));
    } else {
      notes.emplace_back(in_file(table.path().string()), "column ",
                         name.empty() ? std::to_string(column + 1) : excerpt(name), " is not used as a feature, since ",
                         reason);
    }
  }
  if (codings.empty())
    detail::InputFile{"fit_table_encoder", table.path()}.fail(
        "no column is left to learn from", cure("add one that varies and does more than name the rows"));
  return {TableEncoder(std::move(codings), table.has_header() ? 0 : table.columns(), options.spelling),
          std::move(notes)};
}

}  // namespace pairrank
