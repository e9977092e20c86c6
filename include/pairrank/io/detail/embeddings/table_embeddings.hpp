#pragma once
// Embeddings in a table, with whatever labels and keys stand beside them.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/check_features.hpp>
#include <pairrank/io/detail/embeddings/label_table.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_columns.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/shared_rows.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

inline constexpr std::string_view kHoldsText = "it holds text";
inline constexpr std::string_view kHoldsLists = "it holds lists";

/// Words among numbers, or nothing but missing values, are a damaged feature, which reading it will report.
inline bool holds_only_text(const Table& table, Index column) {
  bool any_text = false;
  for (Index row = 0; row < table.rows(); ++row) {
    if (marks_missing(table.cell(row, column))) continue;
    if (looks_numeric(table.cell(row, column))) return false;
    any_text = true;
  }
  return any_text;
}

/// Why a column is no feature, or nothing if it may be one.
inline std::string_view reason_to_leave_out(const Table& table, Index column) {
  constexpr Index kRowsThatProveAnIndex = 10;
  const std::string& name = table.names()[column];
  if (holds_only_text(table, column)) return kHoldsText;
  if (table.is_row_index(column) && (table.rows() >= kRowsThatProveAnIndex || name.empty() || name == "Unnamed: 0"))
    return "it numbers the rows";
  if (is_label_name(name)) return "its name is that of a label";
  const auto is_fraction = [](std::string_view text) { return looks_numeric(text) && !all_digits(text); };
  const bool is_key = is_key_name(name) && !mostly_holds(table, column, is_fraction);
  return is_key ? "it names the rows" : "";
}

struct FeatureColumns {
  std::vector<Index> numbers;  ///< Ascending.
  std::optional<Index> lists;  ///< A column with a whole vector in each cell.
  std::vector<std::pair<Index, std::string>> left_out;
};

/// The length of the lists in a column of text, or 0 if it has none.
inline std::size_t list_length(const Table& table, Index column) {
  if (!mostly_holds(table, column, vector_cell_length)) return 0;
  Index row = 0;
  while (vector_cell_length(table.cell(row, column)) == 0) ++row;
  return vector_cell_length(table.cell(row, column));
}

/// A column of lists may be the embedding, or a face's box or landmarks beside it. It is the embedding if it is kept,
/// or if it is so named or far outnumbers the plain columns, and those are no numbered run.
inline void choose_list_column(const InputFile& file, const Table& table, std::span<const Index> candidates,
                               std::span<const Index> kept, FeatureColumns& features) {
  constexpr std::size_t kListedForEachPlain = 4;
  const auto is_kept = [&](Index column) { return std::ranges::count(kept, column) > 0; };
  const auto is_named = [&](Index column) { return is_kept(column) || is_embedding_name(table.names()[column]); };
  const auto claim = [&](Index column) {
    return std::tuple(is_kept(column), is_named(column), list_length(table, column));
  };
  const Index best = std::ranges::max(candidates, {}, claim);
  const std::string title = excerpt(column_title(table, best));
  std::vector<std::string> plain_names;
  plain_names.reserve(features.numbers.size());
  for (const Index column : features.numbers) plain_names.push_back(table.names()[column]);
  const std::vector<Index> runs = numbered_run_lengths(plain_names);
  const bool plain_run = !runs.empty() && std::ranges::max(runs) > 1;
  const std::size_t length = list_length(table, best);
  if (!is_named(best) && length <= features.numbers.size()) return;
  if (!is_kept(best) && (plain_run || (!is_named(best) && length <= kListedForEachPlain * features.numbers.size())))
    file.fail("its embedding could be the lists in column ", title, " or the columns of numbers",
              cure("name that column in ", option("keep")), cure("in ", option("ignore")));
  for (const Index column : candidates)
    if (column != best && (claim(column) == claim(best) || is_kept(column)))
      file.fail("columns ", title, " and ", excerpt(column_title(table, column)), " both hold lists of numbers",
                cure("name the one embedding in ", option("keep")));
  features.lists = best;
  std::erase_if(features.left_out, [&](const auto& column) { return column.first == best; });
  std::erase_if(features.numbers, [&](Index column) {
    if (!is_kept(column)) features.left_out.emplace_back(column, "the embedding is in " + title);
    return !is_kept(column);
  });
}

/// Without its vectors, a table would be scored on the few numbers beside them.
inline void refuse_encoded_vectors(const Table& table, const FeatureColumns& features) {
  constexpr std::size_t kFewestFeatures = 8;
  constexpr std::size_t kShortestEncoding = 16;
  if (features.lists || features.numbers.size() >= kFewestFeatures) return;
  for (const auto& [column, reason] : features.left_out)
    if (reason == kHoldsText && is_embedding_name(table.names()[column]) &&
        table.cell(0, column).size() >= kShortestEncoding)
      table.reject_cell(
          0, column, "is no list of numbers",
          cure("if it encodes the embedding, save that as [0.1, 0.2, ...], and if not, name the column in ",
               option("ignore")));
}

/// The columns that are neither `taken` nor plainly something else.
inline FeatureColumns choose_features(const InputFile& file, const Table& table, std::span<const Index> taken,
                                      std::span<const Index> kept) {
  FeatureColumns features;
  std::vector<Index> lists;
  for (Index column = 0; column < table.columns(); ++column) {
    const bool keep = std::ranges::count(kept, column) > 0;
    if (!keep && std::ranges::count(taken, column) > 0) continue;
    const std::string_view reason = reason_to_leave_out(table, column);
    if (reason == kHoldsText && mostly_holds(table, column, starts_cut_vector))
      table.reject_cell(0, column, "starts a list of numbers that runs over several cells",
                        cure("put each list in quotes"),
                        cure("give each coordinate a column (if this is JSON, save it as CSV or .npy)"));
    if (reason == kHoldsText && list_length(table, column) > 0) {
      lists.push_back(column);
      features.left_out.emplace_back(column, kHoldsLists);
    } else if (keep || reason.empty()) {
      features.numbers.push_back(column);
    } else {
      features.left_out.emplace_back(column, reason);
    }
  }
  if (!lists.empty()) choose_list_column(file, table, lists, kept, features);
  refuse_encoded_vectors(table, features);
  if (features.numbers.empty() && !features.lists)
    file.fail("it has no column of numbers to use as a feature", cure("give each coordinate its own column"));
  return features;
}

/// Any lists first, then the plain columns.
inline RowMatrix<double> read_features(const Table& table, const FeatureColumns& features) {
  RowMatrix<double> plain = table.matrix(features.numbers);
  if (!features.lists) return plain;
  const Index column = *features.lists;
  std::vector<double> values;
  std::size_t length = 0;
  for (Index row = 0; row < table.rows(); ++row) {
    const std::size_t before = values.size();
    const std::string_view word = parse_vector_cell(table.cell(row, column), values);
    if (word == "...")
      table.reject_cell(row, column, "is a vector that was abridged with '...' when it was saved",
                        cure("save it with tolist()"));
    if (!word.empty())
      table.reject_cell(row, column, "lists ", excerpt(word), ", which is not a number", cure("correct it"));
    if (row == 0) length = values.size();
    if (values.size() - before != length || length == 0)
      table.reject_cell(row, column, "lists ", values.size() - before, " numbers but line ", table.line(0), " lists ",
                        length, cure("pass vectors of one length"));
    if (!std::ranges::all_of(std::span(values).last(length), [](double value) { return std::isfinite(value); }))
      table.reject_cell(row, column, "lists a NaN or an infinite value", cure("repair or remove the row"));
    for (const double value : row_values(plain, row)) values.push_back(value);
  }
  return matrix_of(values, table.rows());
}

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
    std::vector<Index> columns = required ? table.columns_named(name) : table.find_columns(name);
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
    if (is_own || !asked.is_of_people()) read_label_column(table, asked, {}, data, input);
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
    file.check([&] { refuse_stray_features(data.vectors, input.features, vouched_for, options.any_scale); });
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
