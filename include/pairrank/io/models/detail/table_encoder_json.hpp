#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <pairrank/io/models/detail/model_field.hpp>
#include <pairrank/io/table_encoder.hpp>

namespace pairrank::detail {

inline constexpr int kNewestTableModel = 2;

/// Version 2 adds dates and ramps. A model with neither is written as version 1, which every release opens.
inline int table_model_version(const TableEncoder& encoder) {
  const auto is_new = [](const ColumnCoding& coding) { return coding.dates || !coding.knots.empty(); };
  return std::ranges::any_of(encoder.columns(), is_new) ? kNewestTableModel : 1;
}

inline Json table_encoder_json(const TableEncoder& encoder) {
  Json columns = Json::array();
  for (const ColumnCoding& coding : encoder.columns()) {
    Json column{{"name", coding.name}, {"flags_missing", coding.flags_missing}};
    if (coding.categories.empty()) {
      column["mean"] = coding.mean;
      column["deviation"] = coding.deviation;
      if (coding.dates) column["dates"] = true;
      if (!coding.knots.empty()) column["knots"] = coding.knots;
    } else {
      column["categories"] = coding.categories;
    }
    columns.push_back(std::move(column));
  }
  return {{"columns", std::move(columns)}, {"unnamed_columns", encoder.unnamed_columns()}};
}

inline TableEncoder read_table_encoder(const ModelField& field) {
  std::vector<ColumnCoding> codings;
  for (const ModelField& column : field["columns"].items()) {
    ColumnCoding coding{.name = column["name"].text(), .flags_missing = column["flags_missing"].flag()};
    if (const auto categories = column.find("categories")) coding.categories = categories->texts();
    if (coding.categories.empty()) {
      coding.mean = column["mean"].number();
      coding.deviation = column["deviation"].number();
      if (const auto dates = column.find("dates")) coding.dates = dates->flag();
      if (const auto knots = column.find("knots"))
        for (const ModelField& knot : knots->items()) coding.knots.push_back(knot.number());
    }
    codings.push_back(std::move(coding));
  }
  return TableEncoder(std::move(codings), field["unnamed_columns"].integer());
}

}  // namespace pairrank::detail
