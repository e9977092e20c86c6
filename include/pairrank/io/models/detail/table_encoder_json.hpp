#pragma once

#include <utility>
#include <vector>

#include <pairrank/io/models/detail/model_field.hpp>
#include <pairrank/io/table_encoder.hpp>

namespace pairrank::detail {

inline Json table_encoder_json(const TableEncoder& encoder) {
  Json columns = Json::array();
  for (const ColumnCoding& coding : encoder.columns()) {
    Json column{{"name", coding.name}, {"flags_missing", coding.flags_missing}};
    if (coding.categories.empty()) {
      column["mean"] = coding.mean;
      column["deviation"] = coding.deviation;
      if (coding.dates) column["dates"] = true;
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
    }
    codings.push_back(std::move(coding));
  }
  return TableEncoder(std::move(codings), field["unnamed_columns"].integer());
}

}  // namespace pairrank::detail
