#pragma once
// The columns that describe a row, other than its identity and its key.

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/column_names.hpp>
#include <pairrank/io/detail/row_matching.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

/// The fields of `Embeddings` that hold a label for each row, or nothing.
inline constexpr std::array kLabelFields{&Embeddings::identities, &Embeddings::groups, &Embeddings::sessions,
                                         &Embeddings::templates, &Embeddings::media};

struct LabelColumn {
  std::string name;
  const char* role;
  std::vector<std::string> Embeddings::* field;  ///< None for the weights, which are numbers.
  MissingLabels missing;

  [[nodiscard]] bool is_read(const Embeddings& data) const {
    return field == nullptr ? !data.weights.empty() : !(data.*field).empty();
  }
};

inline std::vector<LabelColumn> label_columns_asked(const EmbeddingFileOptions& options) {
  std::vector<LabelColumn> columns{{options.group, "group", &Embeddings::groups, options.missing_groups},
                                   {options.session, "session", &Embeddings::sessions, MissingLabels::as_empty},
                                   {options.template_column, "template", &Embeddings::templates, MissingLabels::refuse},
                                   {options.medium, "medium", &Embeddings::media, MissingLabels::refuse},
                                   {options.weight, "weight", nullptr, MissingLabels::refuse}};
  std::erase_if(columns, [](const LabelColumn& column) { return column.name.empty(); });
  return columns;
}

/// Moves a column from those left out to those used.
inline void record_use(InputRecord& input, const std::string& name, const std::string& role) {
  std::erase_if(input.left_out, [&](const ColumnNote& column) { return column.name == name; });
  if (!name.empty() && std::ranges::count(input.used, ColumnNote{name, role}) == 0) input.used.push_back({name, role});
}

inline std::vector<double> weights_in(const Table& table, Index column) {
  std::vector<double> weights(table.rows());
  for (Index row = 0; row < table.rows(); ++row) {
    weights[row] = table.number(row, column);
    if (weights[row] < 0 || std::isinf(weights[row]))
      table.reject_cell(row, column, "is not a weight", cure("pass finite numbers of 0 or more"));
  }
  return weights;
}

/// Reads the column at `rows`, or whole if there are none.
inline void read_label_column(const Table& table, const LabelColumn& asked, std::span<const Index> rows,
                              Embeddings& data, InputRecord& input) {
  const Index column = table.column(asked.name);
  if (asked.field == nullptr) {
    data.weights = taken_at(weights_in(table, column), rows);
  } else {
    data.*asked.field = taken_at(table.labels(column, asked.missing), rows);
  }
  record_use(input, column_title(table, column), asked.role);
}

}  // namespace pairrank::detail
