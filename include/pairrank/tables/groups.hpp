#pragma once

#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/interval.hpp>
#include <pairrank/fairness/grouped_labels.hpp>
#include <pairrank/tables/labels.hpp>

namespace pairrank {

/// Where a table keeps each row's class and group. By default, each value of the column `group` is a group.
struct GroupedColumns {
  std::string label{};
  std::string positive{};                   ///< Rows with any other label are negatives.
  std::string group{};                      ///< Several columns, as "sex,race", make a group of each combination.
  std::vector<std::string> group_values{};  ///< If given, rows with one of these are group 1, and the rest group 0.
  std::optional<Interval> group_range{};    ///< Likewise for the numbers in this range, ends included.
  LabelSpelling spelling = LabelSpelling::refuse;
};

struct TableGroups {
  GroupedLabels labels;
  std::vector<Warning> notes{};  ///< What a user should be told, such as several labels counted as negative.
};

namespace detail {

class GroupedTableReader {
 public:
  GroupedTableReader(const Table& table, const GroupedColumns& columns) : table_(table), columns_(columns) {}

  [[nodiscard]] TableGroups read() const {
    if (std::ranges::count(table_.find_columns(columns_.group), table_.column(columns_.label)) > 0)
      file_.fail("the label and the group are the same column", cure("name two different ones"));
    if (columns_.group_range && !columns_.group_values.empty())
      file_.fail("the group is given both by values and by a range", cure("give one"));
    const EncodedLabels<std::string> labels = values_in(columns_.label, "classes");
    const std::vector<int> classes = rows_among(columns_.label, "classes", labels, {columns_.positive});
    std::vector<std::string> negatives = labels.classes;
    negatives.erase(negatives.begin() + labels.codes[std::ranges::find(classes, 1) - classes.begin()]);
    std::vector<Warning> notes;
    if (negatives.size() > 1) notes.emplace_back("the labels ", quoted_list(negatives), " all count as negative");
    return {GroupedLabels(classes, 1, columns_.group_range ? by_range(*columns_.group_range) : by_values()), notes};
  }

 private:
  [[nodiscard]] EncodedLabels<std::string> values_in(const std::string& column, std::string_view plural) const {
    return encode_labels(labels_in(table_, column, plural, columns_.spelling));
  }

  /// 1 for the rows that hold one of `chosen`, else 0.
  [[nodiscard]] std::vector<int> rows_among(const std::string& column, std::string_view plural,
                                            const EncodedLabels<std::string>& found,
                                            std::vector<std::string> chosen) const {
    respell_as(found.classes, chosen, plural, columns_.spelling);
    std::vector<int> is_chosen(found.classes.size());
    for (const std::string& value : chosen) {
      const auto place = std::ranges::find(found.classes, value);
      if (place == found.classes.end())
        file_.fail("column ", excerpt(column), " never holds ", excerpt(value),
                   cure("choose among ", quoted_list(found.classes)));
      is_chosen[place - found.classes.begin()] = 1;
    }
    if (std::ranges::count(is_chosen, 0) == 0)
      file_.fail("column ", excerpt(column), " holds only ", quoted_list(chosen),
                 cure("add rows to compare them with"));
    std::vector<int> flags = found.codes;
    for (int& flag : flags) flag = is_chosen[flag];
    return flags;
  }

  [[nodiscard]] EncodedLabels<std::string> by_values() const {
    EncodedLabels<std::string> groups = values_in(columns_.group, "groups");
    if (columns_.group_values.empty()) {
      if (std::ssize(groups.classes) <= kMostGroups) return groups;
      file_.fail("column ", excerpt(columns_.group), " has ", groups.classes.size(), " values and the limit is ",
                 kMostGroups, " groups", cure("set some values, or a range of numbers, against the rest"));
    }
    std::string name;
    for (const std::string& value : columns_.group_values) name += (name.empty() ? "" : " or ") + value;
    return {rows_among(columns_.group, "groups", groups, columns_.group_values), {"not " + name, name}};
  }

  [[nodiscard]] EncodedLabels<std::string> by_range(Interval range) const {
    const std::string name = shortest_text(range.low) + " to " + shortest_text(range.high);
    const Index column = table_.column(columns_.group);
    std::vector<int> inside;
    for (Index row = 0; row < table_.rows(); ++row) {
      const double value = table_.number(row, column);
      inside.push_back(int(value >= range.low && value <= range.high));
    }
    if (const Index count = std::ranges::count(inside, 1); count == 0 || count == table_.rows())
      file_.fail(count == 0 ? "no" : "every", " number of column ", excerpt(columns_.group), " is from ", name,
                 cure("give a range, low end first, that divides the rows"));
    return {std::move(inside), {"outside " + name, name}};
  }

  const Table& table_;
  const GroupedColumns& columns_;
  InputFile file_{"grouped_labels_in", table_.path()};
};

}  // namespace detail

/// Each row's class and group.
/// @throws std::invalid_argument if a cell is missing, a named value never occurs, there are over 32 groups, or as
/// `unify_labels` does.
[[nodiscard]] inline TableGroups grouped_labels_in(const Table& table, const GroupedColumns& columns) {
  return detail::GroupedTableReader(table, columns).read();
}

}  // namespace pairrank
