#pragma once
// Embeddings among the arrays of a .npz file: one matrix beside vectors of labels, or one vector for each key.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/embeddings/label_table.hpp>
#include <pairrank/io/detail/embeddings/table_embeddings.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/shared_rows.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

inline std::vector<NamedArray> open_npz(const InputFile& file, const EmbeddingFileOptions& options) {
  if (options.npz_reader != nullptr) return options.npz_reader(file.path);
  (void)file.open();
  file.fail("it is a .npz archive, which needs libzip: build the program with it, or in the library pass ",
            "read_npz as the options' npz_reader", cure("or save the one array with numpy.save"));
}

inline std::string npz_contents(std::span<const NamedArray> arrays) {
  constexpr std::size_t kMostShown = 12;
  std::vector<std::string> items;
  for (const NamedArray& array : arrays)
    items.push_back(excerpt(array.name) + (array.fault.empty() ? "" : " (" + array.fault + ")"));
  return abridged_list(items, kMostShown);
}

inline bool has_value_for_each(const NamedArray& array, Index rows) {
  return !array.shape.empty() && array.shape[0] == rows &&
         std::ranges::count(array.shape, 1) + Index(rows > 1) == std::ssize(array.shape);
}

/// The arrays that hold a label for each of `rows`, as the columns of a table, so that one set of rules serves both.
inline std::optional<Table> npz_label_table(const InputFile& file, std::span<const NamedArray> arrays, Index rows) {
  std::string text;
  const auto append = [&](const std::string& cell) {
    text += '"';
    for (const char byte : cell) text.append(byte == '"' ? 2 : 1, byte);
    text += "\",";
  };
  std::vector<std::vector<std::string>> columns;
  for (const NamedArray& array : arrays) {
    if (!has_value_for_each(array, rows) || !array.fault.empty()) continue;
    columns.push_back(array.labels());
    columns.back().insert(columns.back().begin(), array.name);
  }
  if (columns.empty()) return std::nullopt;
  for (Index line = 0; line <= rows; ++line) {
    for (const std::vector<std::string>& column : columns) append(column[line]);
    text.back() = '\n';
  }
  Table table(file, std::move(text), {.delimiter = ',', .header = TableHeader::present});
  if (table.rows() != rows) file.fail("some of its labels are missing", cure("fill them in or remove the rows"));
  return table;
}

/// As numpy.savez(path, **vectors) writes them. Two arrays of one shape are more often a matrix and its labels.
inline bool holds_a_vector_for_each_key(std::span<const NamedArray> arrays) {
  return arrays.size() > 1 && std::ranges::all_of(arrays, [&](const NamedArray& array) {
           const bool is_vector =
               !array.shape.empty() &&
               has_value_for_each({.shape = {array.shape.rbegin(), array.shape.rend()}}, array.shape.back());
           return array.holds_numbers && is_vector && array.shape == arrays[0].shape && !is_label_name(array.name);
         });
}

inline StoredMatrix stack_npz_vectors(std::span<const NamedArray> arrays) {
  const auto as_one_row = []<class Rows>(const Rows& rows) -> StoredMatrix {
    return Rows(rows.storage(), 1, rows.size());
  };
  std::vector<StoredMatrix> rows;
  rows.reserve(arrays.size());
  for (const NamedArray& array : arrays) rows.push_back(std::visit(as_one_row, array.numbers()));
  return stacked_rows(rows);
}

/// The array named in `keep`; else the only matrix; else the only one named as embeddings are.
inline const NamedArray& find_npz_matrix(const InputFile& file, std::span<const NamedArray> arrays,
                                         const EmbeddingFileOptions& options) {
  std::vector<const NamedArray*> found;
  const bool names_one = !std::ranges::all_of(options.keep, all_digits);  // numbers are those of its columns
  for (const NamedArray& array : arrays) {
    const bool is_matrix = array.shape.size() > 1 && (array.shape.back() > 1 || arrays.size() == 1);
    const bool wanted = names_one ? std::ranges::count(options.keep, array.name) > 0
                                  : is_matrix && std::ranges::count(options.ignore, array.name) == 0;
    if (array.holds_numbers && wanted) found.push_back(&array);
  }
  if (found.size() > 1 && !names_one)
    std::erase_if(found, [](const NamedArray* array) { return !is_embedding_name(array->name); });
  if (found.size() != 1)
    file.fail("it has no single matrix of embeddings",
              cure("name one in ", option("keep"), ", among ", npz_contents(arrays)));
  return *found[0];
}

/// The one vector that is named as labels are. Of several, one may belong to another matrix, as y does beside X_test.
inline std::string npz_identity_name(const InputFile& file, const Table& labels) {
  std::vector<std::string> found;
  for (std::string name : labels.names()) {
    const std::string& given = found.emplace_back(name);
    std::ranges::transform(name, name.begin(), folded);
    const bool is_y = is_one_of(name, {"y", "trainy", "testy"}) || name.starts_with("y_") || name.ends_with("_y");
    const bool says_so = name.find("label") != std::string::npos || name.find("identit") != std::string::npos;
    if (!is_y && !says_so && !given.starts_with("arr_")) found.pop_back();
  }
  if (found.size() > 1)
    file.fail("each of ", excerpt(found[0]), " and ", excerpt(found[1]), " could hold the identities",
              cure("name one as the ", option("identity")));
  return found.empty() ? "" : found[0];
}

inline Embeddings read_npz_embeddings(const InputFile& file, EmbeddingFileOptions options, LabelSource source) {
  const bool own_labels = source == LabelSource::own;
  const std::vector<NamedArray> arrays = open_npz(file, options);
  Embeddings data{.inputs = {{.role = "embeddings", .path = file.path.string(), .format = ".npz archive"}}};
  InputRecord& input = data.inputs[0];
  if (options.keep.empty() && holds_a_vector_for_each_key(arrays)) {
    data.vectors = stack_npz_vectors(arrays);
    for (const NamedArray& array : arrays) data.keys.push_back(array.name);
    input.format += " with a vector for each key";
    return data;
  }
  const NamedArray& matrix = find_npz_matrix(file, arrays, options);
  data.vectors = matrix.numbers();
  input.features = {matrix.name};
  std::vector<NamedArray> vectors;
  for (const NamedArray& array : arrays)
    if (&array != &matrix && std::ranges::count(options.ignore, array.name) == 0) vectors.push_back(array);

  if (const std::optional<Table> labels = npz_label_table(file, vectors, data.rows())) {
    if (own_labels && options.identity.empty()) options.identity = npz_identity_name(file, *labels);
    if (!own_labels || labels->find_column(identity_name(options)))
      take_own_keys(*labels, options, {}, take_own_labels(*labels, options, source, data)[0], source, data);
  }
  if (own_labels && data.identities.empty())
    file.fail("it has no vector ", excerpt(identity_name(options)), " with a label for each row",
              cure("name a file of ", option("labels")),
              cure("the ", option("identity"), " among ", npz_contents(arrays)));
  const bool may_be_joined =
      source != LabelSource::nowhere && !options.by_order && data.identities.empty() && data.keys.empty();
  for (const NamedArray& array : vectors)
    if (may_be_joined && !array.fault.empty() && has_value_for_each(array, data.rows()))
      file.fail("its array ", excerpt(array.name),
                " may hold the keys of the rows, but is pickled or of another type that is not read",
                cure("save it with astype(str)"), cure("match the rows in order with ", option("by_order")));
  for (const NamedArray& array : arrays) {
    const auto is_listed = [&](const auto& columns) {
      return std::ranges::count(columns, array.name, &ColumnNote::name);
    };
    if (&array != &matrix && is_listed(input.used) + is_listed(input.left_out) == 0)
      input.left_out.push_back({array.name, array.fault.empty() ? "it was not asked for" : array.fault});
  }
  return data;
}

}  // namespace pairrank::detail
