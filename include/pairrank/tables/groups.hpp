#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/interval.hpp>
#include <pairrank/fairness/grouped_labels.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/label_spelling.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank {

/// Where a table keeps each row's class and group. By default, each value of the column `group` is a group.
struct GroupedColumns {
  std::string label{};
  std::string positive{};  ///< Rows with any other label are negatives.
  std::string group{};
  std::vector<std::string> group_values{};  ///< If given, rows with one of these are group 1, and the rest group 0.
  std::optional<Interval> group_range{};    ///< Likewise for the numbers in this range, ends included.
};

struct TableGroups {
  GroupedLabels labels;
  std::vector<Warning> notes{};  ///< What a user should be told, such as several labels counted as negative.
};

namespace detail {

inline std::string quoted_values(std::span<const std::string> values) {
  constexpr std::size_t kMostShown = 12;
  std::string text;
  for (const std::string& value : values.first(std::min(values.size(), kMostShown)))
    text += (text.empty() ? "" : ", ") + excerpt(value);
  return values.size() > kMostShown ? text + ", ..." : text;
}

class GroupedTableReader {
 public:
  GroupedTableReader(const Table& table, const GroupedColumns& columns)
      : table_(table), columns_(columns), label_(table.column(columns.label)), group_(table.column(columns.group)) {}

  TableGroups read() && {
    if (label_ == group_) file_.fail("the label and the group are the same column", cure("name two different ones"));
    if (columns_.group_range && !columns_.group_values.empty())
      file_.fail("the group is given both by values and by a range", cure("give one"));
    EncodedLabels<std::string> labels = encode_labels(table_.labels(label_));
    const std::vector<int> classes = rows_among(label_, labels, {&columns_.positive, 1});
    std::erase(labels.classes, columns_.positive);
    if (labels.classes.size() > 1)
      notes_.emplace_back("the labels ", quoted_values(labels.classes), " all count as negative");
    return {GroupedLabels(classes, 1,
                          columns_.group_range            ? by_range(*columns_.group_range)
                          : columns_.group_values.empty() ? by_column()
                                                          : by_values()),
            std::move(notes_)};
  }

 private:
  [[nodiscard]] std::string name_of(Index column) const { return excerpt(table_.names()[column]); }

  /// 1 for the rows that hold one of `chosen`, else 0.
  [[nodiscard]] std::vector<int> rows_among(Index column, const EncodedLabels<std::string>& found,
                                            std::span<const std::string> chosen) const {
    std::vector<int> is_chosen(found.classes.size());
    for (const std::string& value : chosen) {
      const auto place = std::ranges::find(found.classes, value);
      if (place == found.classes.end())
        file_.fail("column ", name_of(column), " never holds ", excerpt(value),
                   cure("choose among ", quoted_values(found.classes)));
      is_chosen[place - found.classes.begin()] = 1;
    }
    for (int code = 0; code < std::ssize(found.classes); ++code)
      for (const std::string& value : chosen)
        if (is_chosen[code] == 0 && plain_label(value) == plain_label(found.classes[code]))
          table_.reject_cell(std::ranges::find(found.codes, code) - found.codes.begin(), column,
                             "looks like another spelling of ", excerpt(value), cure("write it one way throughout"));
    if (std::ranges::count(is_chosen, 0) == 0)
      file_.fail("column ", name_of(column), " holds only ", quoted_values(chosen),
                 cure("add rows to compare them with"));
    std::vector<int> flags;
    flags.reserve(found.codes.size());
    for (const int code : found.codes) flags.push_back(is_chosen[code]);
    return flags;
  }

  EncodedLabels<std::string> by_column() {
    const std::vector<std::string> labels = table_.labels(group_);
    EncodedLabels<std::string> groups = encode_labels(labels);
    if (std::ssize(groups.classes) > kMostGroups)
      file_.fail("column ", name_of(group_), " has ", groups.classes.size(), " values and the limit is ", kMostGroups,
                 " groups", cure("set some values, or a range of numbers, against the rest"));
    if (const auto doubt = spelling_doubt(labels, "groups"))
      notes_.emplace_back(in_file(table_.path().string()), *doubt);
    return groups;
  }

  [[nodiscard]] EncodedLabels<std::string> by_values() const {
    std::string name;
    for (const std::string& value : columns_.group_values) name += (name.empty() ? "" : " or ") + value;
    return {rows_among(group_, encode_labels(table_.labels(group_)), columns_.group_values), {"not " + name, name}};
  }

  [[nodiscard]] EncodedLabels<std::string> by_range(Interval range) const {
    const std::string name = shortest_text(range.low) + " to " + shortest_text(range.high);
    std::vector<int> inside;
    for (Index row = 0; row < table_.rows(); ++row) {
      const double value = table_.number(row, group_);
      inside.push_back(int(value >= range.low && value <= range.high));
    }
    if (const Index count = std::ranges::count(inside, 1); count == 0 || count == table_.rows())
      file_.fail(count == 0 ? "no" : "every", " number of column ", name_of(group_), " is from ", name,
                 cure("give a range, low end first, that divides the rows"));
    return {std::move(inside), {"outside " + name, name}};
  }

  const Table& table_;
  const GroupedColumns& columns_;
  InputFile file_{"grouped_labels_in", table_.path()};
  Index label_;
  Index group_;
  std::vector<Warning> notes_;
};

}  // namespace detail

/// Each row's class and group.
/// @throws std::invalid_argument if a cell is missing, a named value never occurs or is also spelt another way, or
/// there are over 32 groups.
[[nodiscard]] inline TableGroups grouped_labels_in(const Table& table, const GroupedColumns& columns) {
  return detail::GroupedTableReader(table, columns).read();
}

}  // namespace pairrank
