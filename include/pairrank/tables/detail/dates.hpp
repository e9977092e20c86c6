#pragma once
// Dates as features.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <limits>
#include <optional>
#include <string_view>

#include <pairrank/io/table.hpp>

namespace pairrank {

/// How to read a date such as 01/02/2024. One with the year first, or with the month's name, needs no order.
enum class DateOrder { unknown, day_first, month_first };

namespace detail {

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

  /// The number of the month that is named here, in English, or -1.
  int month_name() {
    constexpr std::array kMonths{"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"};
    const auto month =
        std::ranges::find_if(kMonths, [&](const char* name) { return same_name(rest_.substr(0, 3), name); });
    if (month == kMonths.end()) return -1;
    while (!rest_.empty() && is_letter(rest_[0])) rest_.remove_prefix(1);
    return int(month - kMonths.begin()) + 1;
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

/// The seconds since midnight UTC in " 14:30", " 2:30 PM", "T14:30:05.25Z" or "T14:30:05+01:00". Fractions are dropped.
inline std::optional<int> parse_time_of_day(DateScanner text) {
  if (!text.pass(" T")) return std::nullopt;
  int hour = text.number(1, 2);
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
  if (!in_range || !is_one_of(text.rest(), {"", "Z", " UTC", " AM", " PM"})) return std::nullopt;
  if (is_one_of(text.rest(), {" AM", " PM"})) hour = hour % 12 + (same_name(text.rest(), " PM") ? 12 : 0);
  return 3600 * hour + 60 * (minute - minutes_ahead) + second;
}

/// The fields of 2024-03-01, 2024/3/1, 01.03.2024, 1-Mar-2024 or March 1, 2024, with or without a time.
struct WrittenDate {
  int year = -1;
  int month = -1;  ///< Where the order is open, the first field,
  int day = -1;    ///< and the second.
  bool order_is_open = false;
  std::optional<int> seconds{};  ///< None if the text is no date.

  explicit WrittenDate(std::string_view cell) {
    DateScanner text(cell);
    year = text.number(4, 4);
    const bool year_first = year >= 0;
    if (year_first && !text.pass("-/.")) return;
    const auto pass_separator = [&] {
      const bool has_mark = text.pass("-/.,");
      const bool has_space = !year_first && text.pass(" ");
      return has_mark || has_space;
    };
    const int first_name = text.month_name();
    const int first = first_name > 0 ? first_name : text.number(1, 2);
    if (first < 0 || !pass_separator()) return;
    const int second_name = text.month_name();
    month = second_name > 0 ? second_name : first;
    day = second_name > 0 ? first : text.number(1, 2);
    if (!year_first && pass_separator()) {
      year = text.number(4, 4);
      if (year < 0) year = text.number(2, 2);
    }
    order_is_open = !year_first && first_name < 0 && second_name < 0;
    if (std::min(year, day) >= 0) seconds = text.rest().empty() ? 0 : parse_time_of_day(text);
  }

  /// Since 1970. A year of two digits gives none, since it has no century and could stand first.
  [[nodiscard]] std::optional<double> days(DateOrder order) const {
    constexpr double kSecondsInADay = 86400;
    if (!seconds || year < 100 || (order_is_open && order == DateOrder::unknown)) return std::nullopt;
    const bool swap = order_is_open && order == DateOrder::day_first;
    const std::chrono::year_month_day date = std::chrono::year(year) / (swap ? day : month) / (swap ? month : day);
    if (!date.ok()) return std::nullopt;
    return double(std::chrono::sys_days(date).time_since_epoch().count()) + *seconds / kSecondsInADay;
  }
};

inline bool resembles_date(std::string_view cell) { return WrittenDate(cell).seconds.has_value(); }

/// The `given` order, or else the one that a day above 12 shows.
inline DateOrder date_order_of(const Table& table, Index column, DateOrder given) {
  for (Index row = 0; row < table.rows() && given == DateOrder::unknown; ++row) {
    const WrittenDate date(table.cell(row, column));
    if (date.order_is_open && date.month > 12) return DateOrder::day_first;
    if (date.order_is_open && date.day > 12) return DateOrder::month_first;
  }
  return given;
}

/// A cell's date as days since 1970, or NaN if it is missing. NaT is how pandas may mark that.
inline double days_in(const Table& table, Index row, Index column, DateOrder order) {
  const std::string_view text = table.cell(row, column);
  if (marks_missing(text) || text == "NaT") return std::numeric_limits<double>::quiet_NaN();
  const WrittenDate date(text);
  if (const std::optional<double> days = date.days(order)) return *days;
  const Diagnostic leave = cure("name the column in ", option("categorical"), " or ", option("ignore"));
  if (order == DateOrder::unknown && date.days(DateOrder::day_first))
    table.reject_cell(row, column, "may have the day or the month first", cure("set ", option("date_order")),
                      cure("write it as 2024-03-31"), leave);
  table.reject_cell(row, column, "is not a date with a year of four digits, in its column's order",
                    cure("write it as 2024-03-31"), leave);
}

}  // namespace detail
}  // namespace pairrank
