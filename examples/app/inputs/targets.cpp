#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "app/inputs/targets.hpp"
#include "app/wording.hpp"

namespace pairrank::app {

Targets Targets::subset(const std::vector<Index>& rows) const {
  if (!labels.empty()) return {take_entries(labels, rows)};
  return {.rankings = {rankings.labels, take_rows(rankings.places, rows)}};
}

Targets read_targets(const Table& table, const std::string& label, const std::vector<std::string>& places,
                     LabelSpelling spelling) {
  if (places.empty()) return {labels_in(table, label, "classes", spelling)};
  return {.rankings = rankings_in(table, places, spelling)};
}

Targets read_targets_for(const std::vector<std::string>& classes, const Table& table, const std::string& label,
                         const std::vector<std::string>& places, LabelSpelling spelling) {
  // Labels that are spelt alike are a doubt only if the model does not know both.
  Targets given = read_targets(table, label, places, LabelSpelling::distinct);
  respell_as(classes, given.labels, "classes", spelling);
  if (places.empty()) return given;
  std::vector<std::string>& names = given.rankings.labels;
  respell_as(classes, names, "labels", spelling);
  RowMatrix<double> known(table.rows(), std::ssize(classes));
  std::fill_n(known.data(), known.size(), NAN);
  for (Index k = 0; k < std::ssize(names); ++k) {
    const Index position = std::find(classes.begin(), classes.end(), names[k]) - classes.begin();
    if (position == known.cols())
      refuse(option("places"), " names ", excerpt(names[k]), ", which is no label of the model",
             cure("name the labels as in training"));
    for (Index row = 0; row < table.rows(); ++row)
      if (const double place = given.rankings.places(row, k); !std::isnan(place)) known(row, position) = place;
  }
  return {.rankings = {classes, std::move(known)}};
}

std::vector<Index> counted_rows(const std::vector<double>& weights) {
  std::vector<Index> rows;
  for (Index row = 0; row < std::ssize(weights); ++row)
    if (weights[row] > 0) rows.push_back(row);
  return rows;
}

RowSplit split_rows(const Targets& targets, const std::vector<Index>& rows, const SplitOptions& options) {
  const std::vector<int> codes =
      targets.labels.empty() ? std::vector<int>(rows.size()) : encode_labels(take_entries(targets.labels, rows)).codes;
  std::vector<Index> left(codes.size());
  for (const int code : codes) ++left[code];
  const RowSplit drawn = split_within_classes(codes, options);
  RowSplit split{.training = take_entries(rows, drawn.training)};
  for (const Index position : drawn.held_out)
    (--left[codes[position]] > 0 ? split.held_out : split.training).push_back(rows[position]);
  return split;
}

}  // namespace pairrank::app
