#pragma once
// Gives each row of embeddings its identity and its group, from a second file.

#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/embeddings/label_table.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_columns.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>
#include <pairrank/io/detail/keys/row_matching.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

/// `hints` has any further cures.
inline void check_label_count(const InputFile& file, Index labels, const Embeddings& data, Diagnostic hints = {}) {
  if (labels == data.rows()) return;
  if (labels == data.columns()) hints.cures.push_back(phrase("transpose the embeddings if each is a column"));
  if (std::abs(labels - data.rows()) == 1 && !data.inputs[0].features.empty())
    hints.cures.push_back(phrase("say whether the embeddings' first line is a header with ", option("header")));
  file.fail("it has ", labels, " labels but ", data.inputs[0].path, data.inputs.size() > 1 ? " with its shards" : "",
            " has ", data.rows(), " rows", cure("give one label for each row"), hints);
}

inline void refuse_repeated_key(const Table& labels, const KeyView& column) {
  Index place = 0;
  while (column_title(labels, place) != column.name) ++place;
  if (const auto rows = repeated_key(column.keys))
    labels.reject_cell(rows->second, place, "is a key already given on line ", labels.line(rows->first),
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
