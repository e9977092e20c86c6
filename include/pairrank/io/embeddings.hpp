#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/feature_columns.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/row_labels.hpp>
#include <pairrank/io/npy.hpp>
#include <pairrank/io/shared_rows.hpp>
#include <pairrank/io/table.hpp>
#include <pairrank/io/vector_files.hpp>

namespace pairrank {

struct EmbeddingFileOptions {
  /// A table or a .npy vector with a row for each embedding. Empty if the embeddings' own table has the labels.
  std::filesystem::path labels{};
  std::string identity{};             ///< Its column. By default the one named identity, or the only one.
  std::string group{};                ///< The column of groups, if they are wanted.
  std::vector<std::string> ignore{};  ///< Columns of the embeddings' table that are not features.
  std::vector<std::string> keep{};    ///< Columns that are features, though they look like labels or row numbers.
  char decimal = 0;                   ///< As in `TableOptions`.
  bool labelled = true;               ///< Whether identities are needed. If not, none are read.
  MissingLabels missing_groups = MissingLabels::refuse;
};

struct Embeddings {
  StoredMatrix vectors{};  ///< All finite. A table gives `double`.
  std::vector<std::string> identities{};
  std::vector<std::string> groups{};  ///< Empty unless asked for.
  std::vector<std::string> keys{};   ///< Names of the rows, if the file has them: Kaldi's keys, a column of file names.
  std::vector<std::string> notes{};  ///< What a user should be told, such as columns that were left out.

  [[nodiscard]] Index rows() const {
    return std::visit([](const auto& matrix) { return matrix.rows(); }, vectors);
  }
  [[nodiscard]] Index columns() const {
    return std::visit([](const auto& matrix) { return matrix.cols(); }, vectors);
  }
};

namespace detail {

inline bool is_npy(const InputFile& file) {
  return file.path.extension() == ".npy" || file.path.extension() == ".npz" || file.starts_with(kNpyMagic);
}

inline Table read_labelled_table(const InputFile& file, const EmbeddingFileOptions& options) {
  TableOptions layout{.decimal = options.decimal, .expected_names = options.ignore};
  layout.expected_names.push_back(options.identity.empty() ? "identity" : options.identity);
  if (!options.group.empty()) layout.expected_names.push_back(options.group);
  return {file, file.text(), layout};
}

/// The first column of words that all differ, if any, among those not `taken` (which is sorted).
inline std::vector<std::string> find_row_keys(const Table& table, const std::vector<Index>& taken) {
  for (Index column = 0; column < table.columns(); ++column) {
    if (std::ranges::binary_search(taken, column) || table.is_numeric(column)) continue;
    std::unordered_set<std::string_view> seen;
    for (Index row = 0; row < table.rows() && !table.is_missing(row, column);) {
      if (!seen.insert(table.cell(row, column)).second) break;
      if (++row == table.rows()) return table.labels(column);
    }
  }
  return {};
}

inline Embeddings read_table_embeddings(const InputFile& file, const EmbeddingFileOptions& options, bool own_labels) {
  const Table table = read_labelled_table(file, options);
  Embeddings data;
  std::vector<Index> taken, kept;
  for (const std::string& name : options.ignore) taken.push_back(table.column(name));
  for (const std::string& name : options.keep) kept.push_back(table.column(name));
  const std::string identity = options.identity.empty() ? "identity" : options.identity;
  if (own_labels) {
    taken.push_back(table.column(identity));
    data.identities = table.labels(taken.back());
    if (!options.group.empty())
      data.groups = table.labels(taken.emplace_back(table.column(options.group)), options.missing_groups);
  } else if (table.has_header()) {
    for (const std::string& name : {identity, options.group})
      if (const auto column = table.find_column(name); column && !name.empty() && !all_digits(name))
        taken.push_back(*column);
  }
  const std::vector<Index> features = choose_features(file, table, taken, kept, data.notes);
  data.vectors = SharedRows(table.matrix(features));
  data.keys = find_row_keys(table, features);
  return data;
}

template <Real Scalar>
void check_finite_vectors(const InputFile& file, const SharedRows<Scalar>& vectors) {
  for (Index k = 0; k < vectors.size(); ++k)
    if (!std::isfinite(vectors.data()[k]))
      file.fail("the value ", at_row(k / vectors.cols()), ", column ", k % vectors.cols(), ", is ",
                std::isnan(vectors.data()[k]) ? "NaN" : "infinite", "; drop or repair that row");
}

inline std::optional<Embeddings> read_vector_file(const InputFile& file) {
  Embeddings data;
  if (is_npy(file)) {
    data.vectors = map_npy(file.path);
  } else if (file.path.extension() == ".fvecs") {
    data.vectors = SharedRows(read_fvecs(file.path));
  } else if (file.path.extension() == ".ark" || file.path.extension() == ".scp" ||
             kaldi_form(file) != KaldiForm::none) {
    KeyedVectors archive = read_kaldi_vectors(file.path);
    data.vectors = std::move(archive.vectors);
    data.keys = std::move(archive.keys);
  } else {
    return std::nullopt;
  }
  std::visit([&](const auto& vectors) { check_finite_vectors(file, vectors); }, data.vectors);
  return data;
}

inline void attach_labels(Embeddings& data, const InputFile& source, const EmbeddingFileOptions& options) {
  const InputFile file{source.function, options.labels};
  if (is_npy(file)) {
    if (!options.group.empty()) file.fail("a .npy vector has no column of groups; pass the labels as a table");
    data.identities = read_npy_labels(file.path);
    if (std::ssize(data.identities) != data.rows())
      file.fail("it has ", data.identities.size(), " labels but ", source.path.string(), " has ", data.rows(),
                " rows; give one label for each row");
    return;
  }
  Table labels = read_labelled_table(file, options);
  // Kaldi's utt2spk has no header, but being all words it seems to have one.
  const auto is_key = [&](const std::string& name) { return std::ranges::count(data.keys, name) > 0; };
  if (labels.has_header() && std::ranges::any_of(labels.names(), is_key))
    labels = read_table(file.path, {.header = TableHeader::absent});
  const std::optional<Index> key = find_key_column(labels, data.keys);
  const Index identity = find_identity_column(file, labels, options.identity, key);
  const auto rows =
      key ? rows_by_key(file, labels, *key, data.keys) : rows_by_order(file, labels, data.rows(), source.path);
  data.identities = labels_at(labels, identity, rows);
  if (!options.group.empty())
    data.groups = labels_at(labels, labels.column(options.group), rows, options.missing_groups);
  if (data.keys.empty() && labels.columns() > 1) data.keys = find_row_keys(labels, {identity});
}

}  // namespace detail

/// Reads embeddings and their labels. The embeddings are a .npy array, an .fvecs file, a Kaldi archive, or a table
/// whose numeric columns are the features. Labels are matched to them by key if both files have the same keys, as
/// with Kaldi's utt2spk, and by order otherwise. A .npy array is mapped, as by `map_npy`.
/// @throws std::invalid_argument naming the file and the line or row of a bad value, or the lengths that differ.
[[nodiscard]] inline Embeddings read_embeddings(const std::filesystem::path& path,
                                                const EmbeddingFileOptions& options = {}) {
  const detail::InputFile file{"read_embeddings", path};
  std::error_code ignored;
  const bool own_labels =
      options.labelled && (options.labels.empty() || std::filesystem::equivalent(path, options.labels, ignored));
  std::optional<Embeddings> data = detail::read_vector_file(file);
  if (data && own_labels) file.fail("it holds vectors but no identities; name a file of labels too");
  if (data && !(options.ignore.empty() && options.keep.empty()))
    file.fail("only a table has columns to ignore or keep; name none");
  if (!data) data = detail::read_table_embeddings(file, options, own_labels);
  if (options.labelled && !own_labels) detail::attach_labels(*data, file, options);
  return *std::move(data);
}

}  // namespace pairrank
