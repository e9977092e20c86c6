#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/tables/labels.hpp>

namespace pairrank {
namespace detail {

/// 0 may be the first place, or somebody's mark for an unknown one. It is a place if no row speaks against that: by
/// two zeros, by a whole ranking without one, or by a place beyond the last.
inline bool could_count_from_zero(std::span<const double> places) {
  const auto zeros = std::ranges::count(places, 0.0);
  const bool whole = std::ranges::none_of(places, [](double place) { return std::isnan(place); });
  const bool beyond = std::ranges::any_of(places, [&](double place) { return place >= double(places.size()); });
  return !beyond && (zeros == 1 || (zeros == 0 && !whole));
}

}  // namespace detail

/// The places that the columns `names` give their labels, side by side in that order, with NaN for a missing cell.
/// @throws std::invalid_argument for a column named twice, or for a cell that may be a mark for an unknown place: one
/// that is negative or infinite, or 0 in a table that does not count from 0.
[[nodiscard]] inline RowMatrix<double> places_in(const Table& table, const std::vector<std::string>& names) {
  std::vector<Index> columns;
  for (const std::string& name : names) {
    const Index column = table.column(name);
    if (std::ranges::count(columns, column) > 0)
      detail::InputFile{"places_in", table.path()}.fail("column ", excerpt(name), " is named twice",
                                                        cure("name each label's column once"));
    columns.push_back(column);
  }
  RowMatrix<double> places = table.matrix(columns, MissingValues::as_nan);
  bool from_zero = true;
  for (Index row = 0; row < places.rows(); ++row)
    from_zero = from_zero && detail::could_count_from_zero({places.data() + row * places.cols(), columns.size()});
  for (Index row = 0; row < places.rows(); ++row)
    for (Index label = 0; label < places.cols(); ++label)
      if (places(row, label) < 0 || (places(row, label) == 0 && !from_zero))
        table.reject_cell(row, columns[label], "is no place",
                          cure("count places from 1, and leave an unknown one empty"));
  return places;
}

struct TablePlaces {
  std::vector<std::string> labels{};  ///< Ascending.
  RowMatrix<double> places{};         ///< A column for each label.
};

/// Each row's order of the labels. Several `names` are columns as for `places_in`. One is a column of cells such as
/// "tea > coffee = milk", from first to last, in which a label that is left out has an unknown place.
/// @throws std::invalid_argument also for a cell that names a label twice, or if none has a ">".
[[nodiscard]] inline TablePlaces rankings_in(const Table& table, std::vector<std::string> names,
                                             LabelSpelling spelling = LabelSpelling::refuse) {
  if (names.size() != 1) {
    for (std::string& name : names) name = table.names()[table.column(name)];
    std::ranges::sort(names);
    return {names, places_in(table, names)};
  }
  const Index column = table.column(names[0]);
  std::vector<std::string> labels;
  std::vector<Index> rows, places;  // of each entry of `labels`
  for (Index row = 0; row < table.rows(); ++row) {
    std::string_view rest = table.is_missing(row, column) ? "" : table.cell(row, column);
    for (Index place = 1; !rest.empty();) {
      const std::size_t end = std::min(rest.find_first_of(">="), rest.size());
      if (labels.emplace_back(detail::trimmed(rest.substr(0, end))).empty())
        table.reject_cell(row, column, "lacks a label before a > or an =", cure("write it as a>b=c"));
      rows.push_back(row);
      places.push_back(place);
      place += Index(rest.substr(end).starts_with('>'));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }
  if (std::ranges::count(places, 2) == 0)
    reject("rankings_in", in_file(table.path().string()), option("places"),
           " needs two columns or more, one for each label, or one column of rankings such as a>b>c");
  unify_labels({&labels}, "labels", spelling);
  const EncodedLabels<std::string> coded = encode_labels(labels);
  constexpr Index kMostPlaces = Index(1) << 28;  // 2 GiB
  if (table.rows() * std::ssize(coded.classes) > kMostPlaces)
    reject("rankings_in", in_file(table.path().string()), "its rankings name ", coded.classes.size(),
           " labels, too many for so many rows", cure("check that ", option("places"), " names the rankings"));
  TablePlaces read{coded.classes, RowMatrix<double>(table.rows(), std::ssize(coded.classes))};
  std::fill_n(read.places.data(), read.places.size(), std::numeric_limits<double>::quiet_NaN());
  for (std::size_t k = 0; k < labels.size(); ++k) {
    double& place = read.places(rows[k], coded.codes[k]);
    if (!std::isnan(place)) table.reject_cell(rows[k], column, "names a label twice", cure("keep one of them"));
    place = double(places[k]);
  }
  return read;
}

}  // namespace pairrank
