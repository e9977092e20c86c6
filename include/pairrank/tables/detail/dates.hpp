#pragma once
// Dates as features. Only those with the year first are read, since 01/02/2024 has two meanings.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include <pairrank/io/table.hpp>

namespace pairrank::detail {

/// Takes the fields of a date from the front of a text.
class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) {}

  /// A number of so many digits, or -1.
  int number(std::size_t fewest, std::size_t most) {
    std::size_t digits = 0;
    int value = 0;
    for (; digits < std::min(most, rest_.size()) && is_digit(rest_[digits]); ++digits)
      value = 10 * value + (rest_[digits] - '0');
    if (digits < fewest) return -1;
    rest_.remove_prefix(digits);
    return value;
  }

  /// Passes one character, if it is among `marks`.
  bool pass(std::string_view marks) {
    const bool found = rest_.find_first_of(marks) == 0;
    if (found) rest_.remove_prefix(1);
    return found;
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

/// The seconds since midnight UTC in " 14:30", "T14:30:05.25Z" or "T14:30:05+01:00". Fractions are dropped.
inline std::optional<int> parse_time_of_day(DateScanner text) {
  if (!text.pass(" T")) return std::nullopt;
  const int hour = text.number(1, 2);
  const int minute = text.pass(":") ? text.number(2, 2) : -1;
  const int second = text.pass(":") ? text.number(2, 2) : 0;
  if (text.pass(".")) text.number(1, 9);
  int minutes_ahead = 0;
  if (const bool behind = text.rest().starts_with('-'); text.pass("+-")) {
    const int hours = text.number(2, 2);
    if (hours < 0) return std::nullopt;
    text.pass(":");
    minutes_ahead = (behind ? -1 : 1) * (60 * hours + text.number(0, 2));
  }
  const bool in_range = std::min({hour, minute, second}) >= 0 && hour <= 24 && minute < 60 && second <= 60;
  if (!in_range || !is_one_of(text.rest(), {"", "Z", " UTC"})) return std::nullopt;
  return 3600 * hour + 60 * (minute - minutes_ahead) + second;
}

/// The days since 1970 in 2024-03-01, 2024/3/1 or 2024.03.01, with or without a time.
inline std::optional<double> parse_date(std::string_view cell) {
  constexpr double kSecondsInADay = 86400;
  DateScanner text(cell);
  const int year = text.number(4, 4);
  const int month = year >= 0 && text.pass("-/.") ? text.number(1, 2) : -1;
  const int day = month >= 0 && text.pass("-/.") ? text.number(1, 2) : -1;
  if (day < 0) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  const std::optional<int> seconds = text.rest().empty() ? 0 : parse_time_of_day(text);
  if (!date.ok() || !seconds) return std::nullopt;
  return double(std::chrono::sys_days(date).time_since_epoch().count()) + *seconds / kSecondsInADay;
}

/// Whether a cell is a date in a form that is not read: 01/02/2024, 1.2.24, 01-Feb-2024 or Feb 1, 2024.
inline bool resembles_date(std::string_view cell) {
  DateScanner text(cell);
  const auto pass_month_name = [&] {
    const bool named = is_one_of(text.rest().substr(0, 3),
                                 {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"});
    while (named && !text.rest().empty() && is_letter(text.rest()[0])) text.pass(text.rest().substr(0, 1));
    return named;
  };
  for (int field = 0; field < 2; ++field) {
    if (text.number(1, 2) < 0 && !pass_month_name()) return false;
    if (!text.pass("-/.,") && !text.rest().starts_with(' ')) return false;
    text.pass(" ");
  }
  const std::size_t year_digits = std::min(text.rest().find_first_not_of("0123456789"), text.rest().size());
  return year_digits == 2 || year_digits == 4;
}

/// A cell's date as days since 1970, or NaN if it is missing. NaT is how pandas may mark that.
inline double days_in(const Table& table, Index row, Index column) {
  const std::string_view text = table.cell(row, column);
  if (marks_missing(text) || text == "NaT") return std::numeric_limits<double>::quiet_NaN();
  const std::optional<double> days = parse_date(text);
  if (!days) table.reject_cell(row, column, "is not a date with the year first", cure("write it as 2024-03-31"));
  return *days;
}

inline Warning unread_dates_note(const Table& table, Index column, bool as_categories) {
  return Warning(in_file(table.path().string()), "column ", excerpt(table.names()[column]),
                 " holds dates without the year first, so it is ", as_categories ? "read as categories" : "unused",
                 cure("write them as 2024-03-31 to keep their order"),
                 cure("name the column in ", option("categorical"), " or ", option("ignore")));
}

}  // namespace pairrank::detail
