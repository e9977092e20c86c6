#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/roc/detail/groups.hpp>

namespace pairrank {

/// The negatives, whose scores have the law H, or the positives, whose scores have the law G.
enum class ClassSide { negatives, positives };

/// Two groups, by their numbers. `first` plays the part of group 0 in a formula.
struct GroupPair {
  Index first = 0;
  Index second = 1;
};

namespace detail {

inline constexpr Index kMostGroups = 32;

/// A cell is one side of one group.
constexpr Index cell_of(ClassSide side, Index group) { return 2 * group + Index(side == ClassSide::positives); }
constexpr std::string_view side_name(Index cell) { return cell % 2 == 0 ? "negatives" : "positives"; }

inline void check_groups(std::string_view function, const EncodedLabels<std::string>& groups) {
  if (std::ssize(groups.classes) > kMostGroups)
    reject(function, "there are ", groups.classes.size(), " groups and the limit is ", kMostGroups, cure("merge some"),
           cure("cut a numeric column into ranges"));
  for (Index row = 0; row < std::ssize(groups.codes); ++row) {
    const int code = groups.codes[row];
    if (code < 0 || code >= std::ssize(groups.classes) || groups.classes[code].empty())
      reject(function, "the group is missing ", at_row(row), cure("give that row a group"), cure("drop it"));
  }
}

inline void check_several_groups(std::string_view function, std::span<const std::string> names) {
  if (names.size() < 2)
    reject(function, "every row is in the group '", names.front(), "'",
           cure("pass rows of two groups or more to compare"));
}

inline void check_group_pair(std::string_view function, GroupPair pair, Index groups) {
  if (std::min(pair.first, pair.second) < 0 || std::max(pair.first, pair.second) >= groups || pair.first == pair.second)
    reject(function, "the groups to compare are ", pair.first, " and ", pair.second, " but there ",
           groups == 1 ? "is " : "are ", groups, cure("pass two different ones, counting from 0"));
}

inline std::vector<GroupPair> all_group_pairs(Index groups) {
  std::vector<GroupPair> pairs;
  for (Index first = 0; first < groups; ++first)
    for (Index second = first + 1; second < groups; ++second) pairs.push_back({first, second});
  return pairs;
}

}  // namespace detail

/// Each row's class and group. Groups are numbered from 0 in ascending order of their labels.
class GroupedLabels {
 public:
  /// Rows whose label is not `positive` are negatives. A group may lack a class.
  /// @throws std::invalid_argument if a class has no rows, a group's label is empty, or there are over 32 groups.
  template <LabelRange Labels, LabelRange Groups>
  GroupedLabels(const Labels& labels, const LabelOf<Labels>& positive, const Groups& groups)
      : GroupedLabels(labels, positive, detail::encode_groups(groups)) {}

  /// The same with groups that are already numbered, in any order.
  template <LabelRange Labels>
  GroupedLabels(const Labels& labels, const LabelOf<Labels>& positive, EncodedLabels<std::string> groups) {
    detail::check_length("GroupedLabels", "groups", std::ssize(groups.codes), "labels", Index(std::size(labels)));
    detail::check_groups("GroupedLabels", groups);
    cells_ = std::move(groups.codes);
    names_ = std::move(groups.classes);
    Index positives = 0;
    auto cell = cells_.begin();
    for (const auto& label : labels) {
      *cell = 2 * *cell + int(positive == label);
      positives += *cell++ % 2;
    }
    if (positives == 0 || positives == rows())
      reject("GroupedLabels", positives == 0 ? "no" : "every", " label equals ", option("positive"), ", which is ",
             positive, cure("pass rows of both classes, and the positive one's label"));
  }

  [[nodiscard]] Index rows() const { return std::ssize(cells_); }
  [[nodiscard]] Index groups() const { return std::ssize(names_); }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// For each row, twice its group's number, plus 1 if it is a positive. Split within these to keep every share.
  [[nodiscard]] const std::vector<int>& cells() const { return cells_; }

  /// Those of the rows that `chosen` names, in that order. Every group keeps its number.
  /// @throws std::invalid_argument if they are all of one class.
  [[nodiscard]] GroupedLabels subset(std::span<const Index> chosen) const {
    std::vector<int> classes = take_entries(cells_, chosen);
    EncodedLabels<std::string> members{classes, names_};
    for (int& code : members.codes) code /= 2;
    for (int& code : classes) code %= 2;
    return {classes, 1, std::move(members)};
  }

 private:
  std::vector<int> cells_;
  std::vector<std::string> names_;
};

}  // namespace pairrank
