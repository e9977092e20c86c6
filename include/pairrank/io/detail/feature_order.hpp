#pragma once
// Matches the features of one table to those of another, or of a model, by their names.

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/io/detail/column_names.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/key_rows.hpp>

namespace pairrank::detail {

struct FeatureOrder {
  std::vector<Index> columns{};  ///< For each wanted feature, its place among those at hand. Empty if they stay put.
  std::string matched_by{};
  std::string doubt{};
  std::string failure{};
};

/// The places of `names` in the order of their numbers, if they are all of one numbered run. Else nothing.
inline std::vector<Index> order_of_run(std::span<const std::string> names) {
  if (names.empty() || numbered_run_lengths(names)[0] != std::ssize(names)) return {};
  std::vector<Index> order = all_rows(std::ssize(names));
  std::ranges::sort(order, {}, [&](Index column) { return std::pair(NumberedName(names[column]).number, column); });
  return order;
}

/// For each of `wanted`, the one of `names` that it is, in any letter case, or a negative number.
inline std::vector<Index> places_by_name(std::vector<std::string> wanted, std::vector<std::string> names) {
  const bool same_spelling = std::ranges::count(names, wanted[0]) > 0;
  KeyRows places(std::ssize(names));
  for (Index column = 0; column < std::ssize(names); ++column) {
    if (!same_spelling) std::ranges::transform(names[column], names[column].begin(), folded);
    places.add(names[column], column);
  }
  std::vector<Index> found;
  std::vector<bool> is_taken(names.size());
  for (std::string& name : wanted) {
    if (!same_spelling) std::ranges::transform(name, name.begin(), folded);
    const Index place = places.find(name);
    found.push_back(place >= 0 && is_taken[place] ? kAmbiguousKey : place);
    if (place >= 0) is_taken[place] = true;
  }
  return found;
}

/// An array has no names, and is presumably in the order of the numbers in the other's.
inline FeatureOrder order_without_names(std::span<const std::string> names, const std::string& source) {
  const std::vector<Index> run = order_of_run(names);
  if (std::ranges::is_sorted(run)) return {.matched_by = "position"};
  const Index before_the_turn =
      std::ranges::is_sorted_until(names, {}, [](const std::string& name) { return NumberedName(name).number; }) -
      names.begin() - 1;
  return {.matched_by = "position",
          .doubt = concatenate("its features are matched to those of ", source, " by position, as one side has no ",
                               "names, though ", excerpt(names[before_the_turn]), " comes before ",
                               excerpt(names[before_the_turn + 1]),
                               "; sort the columns by number, or confirm this with `by_order`")};
}

/// `wanted`, from `source`, and `names` are equally long, or one is empty.
inline FeatureOrder order_features(const std::vector<std::string>& wanted, const std::vector<std::string>& names,
                                   const std::string& source) {
  if (wanted.empty() || names.empty()) return order_without_names(wanted.empty() ? names : wanted, source);
  if (wanted == names) return {.matched_by = "name"};
  const std::vector<Index> places = places_by_name(wanted, names);
  const auto missing = std::ranges::find_if(places, [](Index place) { return place < 0; });
  if (missing == places.end()) return {.columns = places, .matched_by = "name"};

  const std::vector<Index> wanted_run = order_of_run(wanted), run = order_of_run(names);
  const std::string& lacking = wanted[missing - places.begin()];
  Index unwanted = 0;
  while (std::ranges::count(places, unwanted) > 0) ++unwanted;
  const std::string& standing = names[unwanted];
  const bool shares_names = std::ranges::any_of(places, [](Index place) { return place >= 0; });
  if (!wanted_run.empty() && !run.empty()) {
    FeatureOrder order{.columns = std::vector<Index>(run.size()), .matched_by = "the numbers in their names"};
    for (Index k = 0; k < std::ssize(run); ++k) order.columns[wanted_run[k]] = run[k];
    if (shares_names)
      order.doubt =
          concatenate("it has no feature ", excerpt(lacking), ", as ", source, " has, so features are matched ",
                      "in the order of their numbers; name them alike, or confirm the order with `by_order`");
    return order;
  }
  const std::string difference =
      concatenate("it has the feature ", excerpt(standing), " where ", source, " has ", excerpt(lacking));
  for (Index column = 0; column < std::ssize(places); ++column)
    if (places[column] >= 0 && places[column] != column)
      return {.failure = difference +
                         ", and others in another order; name them alike, or match them by position with `by_order`"};
  return {
      .matched_by = "position",
      .doubt = difference + ", so features are matched by position; name them alike, or confirm this with `by_order`"};
}

}  // namespace pairrank::detail
