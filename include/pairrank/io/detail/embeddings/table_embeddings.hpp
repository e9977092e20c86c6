#pragma once
// Embeddings in a table, with whatever labels and keys stand beside them.

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/check_features.hpp>
#include <pairrank/io/detail/embeddings/feature_columns.hpp>
#include <pairrank/io/detail/embeddings/label_table.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_columns.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

/// Where the labels of a file of embeddings come from.
enum class LabelSource {
  nowhere,
  own_if_present,
  own,
  other_file,
};

/// Reads the labels of the embeddings' own table, and returns their columns, the identity's (or -1) first. Where labels
/// are not read from it, columns with their names are still no features.
inline std::vector<Index> take_own_labels(const Table& table, const EmbeddingFileOptions& options, LabelSource source,
                                          Embeddings& data) {
  InputRecord& input = data.inputs[0];
  const bool is_own = source == LabelSource::own || source == LabelSource::own_if_present;
  const auto find = [&](const std::string& name, bool required) -> std::vector<Index> {
    const bool numbers_another_file = !is_own && (!table.has_header() || all_digits(name));
    if (numbers_another_file) return {};
    std::vector<Index> columns = required ? required_columns(table, name) : table.find_columns(name);
    for (const Index column : columns) input.left_out.push_back({column_title(table, column), "it is a label"});
    return columns;
  };
  std::vector<Index> taken =
      find(identity_name(options), source == LabelSource::own || (is_own && !options.identity.empty()));
  bool wanted = !taken.empty() && is_own;
  for (Index row = 0; row < table.rows() && wanted && source != LabelSource::own; ++row)
    wanted = !table.is_missing(row, taken[0]);
  if (wanted)
    read_label_column(table, {identity_name(options), "identity", &Embeddings::identities, MissingLabels::refuse}, {},
                      data, input);

  if (taken.empty()) taken.push_back(-1);
  for (const LabelColumn& asked : label_columns_asked(options)) {
    const std::vector<Index> columns = find(asked.name, is_own);
    if (columns.empty()) continue;
    taken.insert(taken.end(), columns.begin(), columns.end());
    // Groups come from wherever the identities do.
    if (is_own || asked.field != &Embeddings::groups) read_label_column(table, asked, {}, data, input);
  }
  return taken;
}

/// `features` is sorted.
inline void take_own_keys(const Table& table, const EmbeddingFileOptions& options, std::span<const Index> features,
                          Index identity, LabelSource source, Embeddings& data) {
  std::vector<KeyView> columns = stated_key_column(table, options.key);
  if (columns.empty() && !options.key.empty() && source != LabelSource::other_file) (void)table.column(options.key);
  if (columns.empty()) columns = find_key_columns(table, features, identity);
  for (const KeyView& column : columns) adopt_key_column(column, {}, data.keys, data.row_keys);
  if (!data.keys.empty() && data.row_keys.kind != KeyKind::identities)
    record_use(data.inputs[0], data.row_keys.name, "key");
}

/// A first line 0, 1 or 0, 1, 2 that was not plainly pandas' header may be that all the same.
inline void refuse_doubtful_header(const InputFile& file, const Table& table, std::span<const Index> features) {
  if (table.has_header() || features.size() < 2) return;
  for (Index k = 0; k < std::ssize(features); ++k)
    if (table.cell(0, features[k]) != std::to_string(k)) return;
  file.fail("its first row counts 0, 1, ... as pandas' header does, but may be data",
            cure("say which it is with ", option("header")));
}

inline Embeddings read_table_embeddings(const InputFile& file, const EmbeddingFileOptions& options,
                                        LabelSource source) {
  TableOptions layout = labelled_table_options(options);
  layout.header = options.header;
  const Table table(file, file.text(), layout);
  Embeddings data{.inputs = {table.input_record("embeddings")}};
  InputRecord& input = data.inputs[0];

  std::vector<Index> ignored, kept;
  for (const std::string& name : options.ignore) ignored.push_back(table.column(name));
  for (const std::string& name : options.keep) kept.push_back(table.column(name));
  std::vector<Index> taken = take_own_labels(table, options, source, data);
  for (const std::string& name : options.ignore_if_present) {
    if (!table.has_header() || name.empty() || all_digits(name)) continue;
    for (const Index column : table.find_columns(name))
      if (std::ranges::count(taken, column) + std::ranges::count(ignored, column) == 0) ignored.push_back(column);
  }
  for (const Index column : ignored) input.left_out.push_back({column_title(table, column), "as asked"});
  taken.insert(taken.end(), ignored.begin(), ignored.end());
  if (const auto key = options.key.empty() ? std::nullopt : table.find_column(options.key)) taken.push_back(*key);

  const FeatureColumns features = choose_features(file, table, taken, kept);
  for (const auto& [column, reason] : features.left_out)
    input.left_out.push_back({column_title(table, column), reason});
  data.vectors = SharedRows(read_features(table, features));
  if (features.lists) {
    input.features.push_back(column_title(table, *features.lists));
    input.format += concatenate(", with lists of ", data.columns() - std::ssize(features.numbers));
  }
  for (const Index column : features.numbers) input.features.push_back(column_title(table, column));
  if (!features.lists) {
    if (table.has_header()) data.feature_names = input.features;
    if (options.header == TableHeader::detect) refuse_doubtful_header(file, table, features.numbers);
    std::vector<std::string> vouched_for;
    vouched_for.reserve(kept.size());
    for (const Index column : kept) vouched_for.push_back(column_title(table, column));
    file.check([&] { refuse_stray_features(data.vectors, input.features, vouched_for); });
  }

  std::vector<Index> no_keys = features.numbers;
  for (const auto& [column, reason] : features.left_out)
    if (reason == kHoldsLists) no_keys.push_back(column);
  if (features.lists) no_keys.push_back(*features.lists);
  std::ranges::sort(no_keys);
  take_own_keys(table, options, no_keys, taken[0], source, data);
  return data;
}

}  // namespace pairrank::detail
