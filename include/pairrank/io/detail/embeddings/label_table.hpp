#pragma once
// Gives each row of embeddings its labels from a table. That is often all words, so its form alone cannot show whether
// it has a header.

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_columns.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>
#include <pairrank/io/detail/keys/key_spelling.hpp>
#include <pairrank/io/detail/keys/row_matching.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

struct LabelColumn {
  std::string name;
  const char* role;
  std::vector<std::string> Embeddings::* field;  ///< None for the weights, which are numbers.
  MissingLabels missing;

  /// Groups and strata may cross several columns, and come from wherever the identities do.
  [[nodiscard]] bool is_of_people() const { return field == &Embeddings::groups || field == &Embeddings::strata; }
  [[nodiscard]] bool is_read(const Embeddings& data) const {
    return field == nullptr ? !data.weights.empty() : !(data.*field).empty();
  }
};

inline std::vector<LabelColumn> label_columns_asked(const EmbeddingFileOptions& options) {
  std::vector<LabelColumn> columns{{options.group, "group", &Embeddings::groups, options.missing_groups},
                                   {options.stratum, "stratum", &Embeddings::strata, MissingLabels::refuse},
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

/// Reads the column at `rows`, or whole if there are none.
inline void read_label_column(const Table& table, const LabelColumn& asked, std::span<const Index> rows,
                              Embeddings& data, InputRecord& input) {
  const std::vector<Index> columns =
      asked.is_of_people() ? table.columns_named(asked.name) : std::vector{table.column(asked.name)};
  if (asked.field == nullptr) {
    data.weights = taken_at(table.weights(columns[0]), rows);
  } else {
    data.*asked.field = taken_at(table.labels(columns, asked.missing), rows);
  }
  for (const Index column : columns) record_use(input, column_title(table, column), asked.role);
}

inline std::string identity_name(const EmbeddingFileOptions& options) {
  return options.identity.empty() ? "identity" : options.identity;
}

/// A row that holds the name of a column that was asked for is the header.
inline TableOptions labelled_table_options(const EmbeddingFileOptions& options) {
  TableOptions layout{.decimal = options.decimal, .expected_names = options.ignore};
  layout.expected_names.push_back(identity_name(options));
  if (!options.key.empty()) layout.expected_names.push_back(options.key);
  for (const LabelColumn& column : label_columns_asked(options)) {
    layout.expected_names.push_back(column.name);
    for (const std::string& name : listed_names(column.name)) layout.expected_names.push_back(name);
  }
  return layout;
}

/// Whether what was taken for a header is the first row, as in Kaldi's utt2spk.
inline bool header_is_a_row(const Table& table, const EmbeddingFileOptions& options, std::span<const KeyView> keys,
                            Index count) {
  const std::vector<std::string>& names = table.names();
  const std::vector<std::string> expected = labelled_table_options(options).expected_names;
  const auto is_usual_name = [](std::string_view name) { return is_label_name(name) || is_key_name(name); };
  const auto is_expected = [&](const std::string& name) { return !all_digits(name) && table.find_column(name); };
  if (std::ranges::any_of(names, [](const std::string& name) { return name.empty() || looks_numeric(name); }) ||
      std::ranges::any_of(expected, is_expected))
    return false;
  if (std::ranges::any_of(names, [&](const std::string& name) { return is_among_keys(name, keys); })) return true;
  if (std::ranges::any_of(names, is_usual_name)) return false;
  bool name_recurs = false, has_a_path = false;
  for (Index column = 0; column < table.columns(); ++column) {
    if (mostly_holds(table, column, looks_numeric)) return false;
    name_recurs = name_recurs || std::ranges::count(table.cells(column), names[column]) > 0;
    has_a_path = has_a_path || without_extension(names[column]) != names[column];
  }
  return name_recurs || std::ranges::any_of(expected, all_digits) || (has_a_path && table.rows() + 1 == count);
}

/// Whether the first row is a header: a usual name above one column or, with one row too many, pandas' 0 or R's x.
inline bool first_row_is_a_header(const Table& table, Index count) {
  const bool one_too_many = table.rows() == count + 1;
  bool counts_columns = true;
  for (Index column = 0; column < table.columns(); ++column)
    counts_columns = counts_columns && table.cell(0, column) == std::to_string(column);
  if (counts_columns && one_too_many) return true;
  const std::string_view first = table.cell(0, 0);
  const bool is_a_name =
      is_label_name(first) || (one_too_many && (is_key_name(first) || is_one_of(first, {"x", "V1"})));
  return table.columns() == 1 && table.rows() > 1 && is_a_name && std::ranges::count(table.cells(0), first) == 1;
}

/// `keys` and `count` are those of the embeddings.
inline Table read_label_table(const InputFile& file, const EmbeddingFileOptions& options, std::span<const KeyView> keys,
                              Index count) {
  std::string text = file.text();
  TableOptions layout = labelled_table_options(options);
  {
    Table table(file, text, layout);
    const bool misread =
        table.has_header() ? header_is_a_row(table, options, keys, count) : first_row_is_a_header(table, count);
    if (!misread) return table;
    layout.header = table.has_header() ? TableHeader::absent : TableHeader::present;
  }
  return {file, std::move(text), layout};
}

/// The column asked for; else the one named identity; else the only one that is not a key or a row number. Where
/// identities are not needed, there may be none.
inline std::optional<Index> find_identity_column(const InputFile& file, const Table& labels,
                                                 const EmbeddingFileOptions& options, const KeyView* key) {
  if (identity_name(options) != "identity") return labels.column(options.identity);
  if (const auto column = labels.find_column("identity")) return column;
  if (!options.labelled && !options.template_column.empty()) return std::nullopt;
  std::vector<Index> candidates;
  for (Index column = 0; column < labels.columns(); ++column) {
    const bool is_key = key != nullptr && column_title(labels, column) == key->name;
    if (labels.columns() == 1 || (!is_key && !labels.is_row_index(column))) candidates.push_back(column);
  }
  // With no names to go by, as in utt2spk, a column that never repeats is no identity.
  if (candidates.size() == 2 && key == nullptr && (!labels.has_header() || all_digits(labels.names()[candidates[0]])))
    std::erase_if(candidates, [&](Index column) { return view_of_column(labels, column, {}).all_differ(); });
  if (candidates.size() != 1) return options.labelled ? std::optional(labels.column("identity")) : std::nullopt;
  const std::string_view heading =
      labels.has_header() ? std::string_view(labels.names()[candidates[0]]) : labels.cell(0, candidates[0]);
  if (!is_one_of(heading, {"group", "gender", "sex"})) return candidates[0];
  if (!options.labelled) return std::nullopt;
  file.fail("there is no column 'identity', only ", excerpt(heading), cure("add one"),
            cure("name that one as the identity"));
}

/// `hints` has any further cures.
inline void check_label_count(const InputFile& file, Index labels, const Embeddings& data, Diagnostic hints = {}) {
  if (labels == data.rows()) return;
  if (labels == data.columns()) hints.cures.push_back(phrase("transpose the embeddings if each is a column"));
  if (std::abs(labels - data.rows()) == 1 && !data.inputs[0].features.empty())
    hints.cures.push_back(phrase("say whether the embeddings' first line is a header with ", option("header")));
  file.fail("it has ", labels, " labels but ", data.inputs[0].path, data.inputs.size() > 1 ? " with its shards" : "",
            " has ", data.rows(), " rows", cure("give one label for each row"), hints);
}

inline void refuse_repeated_key(const Table& labels, const KeyView& keys) {
  const auto rows = repeated_key(keys.keys);
  for (Index column = 0; rows && column < labels.columns(); ++column)
    if (column_title(labels, column) == keys.name)
      labels.reject_cell(rows->second, column, "is a key already given on line ", labels.line(rows->first),
                         cure("remove one"), cure("match the rows in order with ", option("by_order")));
}

/// The row of `labels` for each embedding. `columns` are those of its columns that could be keys.
inline RowMatching match_labels(const InputFile& file, const Table& labels, const KeyedFile& embeddings,
                                std::span<const KeyView> columns, const Embeddings& data, bool by_order) {
  RowMatching matching = match_rows(embeddings, {file.path.string(), labels.rows(), columns}, by_order);
  if (!matching.failure.empty()) {
    if (matching.repeats_a_key) refuse_repeated_key(labels, *matching.second_keys);
    file.fail("it ", matching.failure.diagnostic());
  }
  if (!matching.rows.empty()) return matching;
  const bool may_have_header = !labels.has_header() && labels.rows() == data.rows() + 1;
  const bool may_have_none = labels.has_header() && labels.rows() + 1 == data.rows();
  Diagnostic hints;
  if (may_have_header) hints = cure("name the identity column if the first line is a header");
  if (may_have_none) hints = cure("give the identity column's number if the first line is no header");
  check_label_count(file, labels.rows(), data, hints);
  return matching;
}

inline void attach_label_table(Embeddings& data, const InputFile& file, const Table& labels,
                               std::span<const KeyView> own_keys, const EmbeddingFileOptions& options) {
  const std::optional<Index> named_identity = labels.find_column(identity_name(options));
  std::vector<KeyView> columns = stated_key_column(labels, options.key);
  if (columns.empty() && !options.key.empty() && data.row_keys.kind != KeyKind::stated)
    (void)labels.column(options.key);
  if (columns.empty()) columns = find_key_columns(labels, {}, labels.columns() == 1 ? 0 : named_identity.value_or(-1));
  const RowMatching matching =
      match_labels(file, labels, {data.inputs[0].path, data.rows(), own_keys}, columns, data, options.by_order);

  InputRecord input = labels.input_record("labels");
  for (Index column = 0; column < labels.columns(); ++column)
    input.left_out.push_back({column_title(labels, column), "it was not asked for"});
  const bool key_is_stated = !columns.empty() && columns[0].kind == KeyKind::stated;
  const KeyView* const key = key_is_stated ? columns.data() : matching.second_keys;
  const std::optional<Index> identity = find_identity_column(file, labels, options, key);
  if (identity) {
    data.identities = taken_at(labels.labels(*identity), matching.rows);
    record_use(input, column_title(labels, *identity), "identity");
  }
  for (const LabelColumn& asked : label_columns_asked(options))
    if (!asked.is_read(data) || !labels.find_columns(asked.name).empty())
      read_label_column(labels, asked, matching.rows, data, input);
  input.joined_by = matching.joined_by;
  if (matching.second_keys != nullptr) record_use(input, matching.second_keys->name, "key");
  for (InputRecord& shard : data.inputs)
    if (matching.first_keys != nullptr) record_use(shard, matching.first_keys->name, "key");

  // A list of pairs may name the rows by any of these columns.
  const bool had_keys = !data.keys.empty();
  for (const KeyView& column : columns) {
    const bool is_identity =
        identity && column.name == column_title(labels, *identity) && column.kind != KeyKind::stated;
    const bool is_known = &column == matching.second_keys && matching.joined_by == "key";
    if (!is_known && (!is_identity || labels.columns() == 1))
      adopt_key_column(column, matching.rows, data.keys, data.row_keys);
  }
  if (!had_keys && !data.keys.empty()) record_use(input, data.row_keys.name, "key");
  data.inputs.push_back(std::move(input));
}

}  // namespace pairrank::detail
