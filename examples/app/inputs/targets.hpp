#pragma once
// What a table says of each row's labels: its one class, or the places of several.

#include <string>
#include <vector>

#include <pairrank/learn/splits.hpp>
#include <pairrank/tables/places.hpp>

namespace pairrank::app {

struct Targets {
  std::vector<std::string> labels{};  ///< For each row. If there are none, the rows have `rankings`.
  TablePlaces rankings{};

  [[nodiscard]] Targets subset(const std::vector<Index>& rows) const;
};

/// From the columns `places` if there are any, or else from `label`.
Targets read_targets(const Table& table, const std::string& label, const std::vector<std::string>& places,
                     LabelSpelling spelling);

/// The same in the terms of a model that has `classes`. The places of a label that the table leaves out are unknown.
Targets read_targets_for(const std::vector<std::string>& classes, const Table& table, const std::string& label,
                         const std::vector<std::string>& places, LabelSpelling spelling);

/// Those of weight above 0.
std::vector<Index> counted_rows(const std::vector<double>& weights);

/// Splits `rows`. Each class keeps one to train on.
RowSplit split_rows(const Targets& targets, const std::vector<Index>& rows, const SplitOptions& options);

}  // namespace pairrank::app
