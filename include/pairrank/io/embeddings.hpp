#pragma once

#include <cmath>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/label_columns.hpp>
#include <pairrank/io/detail/label_doubts.hpp>
#include <pairrank/io/detail/label_table.hpp>
#include <pairrank/io/detail/npz_embeddings.hpp>
#include <pairrank/io/detail/row_labels.hpp>
#include <pairrank/io/detail/shards.hpp>
#include <pairrank/io/detail/table_embeddings.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/npy.hpp>
#include <pairrank/io/shared_rows.hpp>
#include <pairrank/io/table.hpp>
#include <pairrank/io/vector_files.hpp>

namespace pairrank {
namespace detail {

inline bool is_npz(const InputFile& file) { return file.path.extension() == ".npz" && !file.starts_with(kNpyMagic); }

inline bool is_npy(const InputFile& file) { return file.path.extension() == ".npy" || file.starts_with(kNpyMagic); }

template <Real Scalar>
void check_finite_vectors(const InputFile& file, const SharedRows<Scalar>& vectors) {
  for (Index row = 0; row < vectors.rows(); ++row) {
    if ((vectors.row(row) * Scalar(0)).sum() == 0) continue;  // NaN unless all are finite; vectorises
    for (Index column = 0; column < vectors.cols(); ++column)
      if (!std::isfinite(vectors(row, column)))
        file.fail("the value ", at_row(row), ", column ", column, ", is ",
                  std::isnan(vectors(row, column)) ? "NaN" : "infinite", cure("drop or repair that row"));
  }
}

/// Nothing if the file is a table.
inline std::optional<Embeddings> read_vector_file(const InputFile& file) {
  Embeddings data{.inputs = {{.role = "embeddings", .path = file.path.string()}}};
  InputRecord& input = data.inputs[0];
  const std::filesystem::path extension = file.path.extension();
  if (is_npy(file)) {
    data.vectors = map_npy(file.path);
    input.format = ".npy array";
  } else if (extension == ".fvecs") {
    data.vectors = SharedRows(read_fvecs(file.path));
    input.format = "fvecs file";
  } else if (extension == ".ark" || extension == ".scp" || kaldi_form(file) != KaldiForm::none) {
    KaldiVectors archive = read_kaldi_file(file);
    data.vectors = archive.vectors;
    data.keys = std::move(archive.keys);
    input.format = archive.format;
    data.notes = input.warnings = archive.warnings;
  } else {
    return std::nullopt;
  }
  return data;
}

inline LabelSource label_source(const std::filesystem::path& path, const EmbeddingFileOptions& options) {
  if (!options.labelled && !options.labels_if_present) return LabelSource::nowhere;
  std::error_code ignored;
  if (!options.labels.empty() && !std::filesystem::equivalent(path, options.labels, ignored))
    return LabelSource::other_file;
  return options.labelled ? LabelSource::own : LabelSource::own_if_present;
}

inline Embeddings read_embedding_file(const InputFile& file, const EmbeddingFileOptions& options, LabelSource source) {
  std::optional<Embeddings> data = is_npz(file) ? read_npz_embeddings(file, options, source) : read_vector_file(file);
  if (!data) return read_table_embeddings(file, options, source);
  std::visit([&](const auto& vectors) { check_finite_vectors(file, vectors); }, data->vectors);
  if (source == LabelSource::own && data->identities.empty())
    file.fail("it holds vectors but no identities", cure("name a file of labels too"));
  if (!is_npz(file) && !(options.ignore.empty() && options.keep.empty()))
    file.fail("only a table has columns to ignore or keep", cure("name none"));
  data->inputs[0].rows = data->rows();
  return *std::move(data);
}

inline void attach_labels(Embeddings& data, const InputFile& file, const EmbeddingFileOptions& options) {
  const std::vector<KeyView> keys = key_views(data);
  if (is_npz(file)) {
    const std::vector<NamedArray> arrays = open_npz(file, options);
    const std::optional<Table> labels = npz_label_table(file, arrays, data.rows());
    if (!labels) file.fail("it has no vector of ", data.rows(), " labels", cure("it holds ", npz_contents(arrays)));
    attach_label_table(data, file, *labels, keys, options);
    data.inputs.back().format = ".npz archive";
  } else if (is_npy(file)) {
    if (!options.group.empty()) file.fail("a .npy vector has no column of groups", cure("pass the labels as a table"));
    data.identities = read_npy_labels(file.path);
    check_label_count(file, std::ssize(data.identities), data);
    data.inputs.push_back({.role = "labels",
                           .path = file.path.string(),
                           .format = ".npy array",
                           .rows = data.rows(),
                           .joined_by = "order"});
  } else {
    attach_label_table(data, file, read_label_table(file, options, keys, data.rows()), keys, options);
  }
  InputRecord& labels = data.inputs.back();
  if (labels.joined_by == "order" && !options.by_order)
    warn(data, labels, shard_order_doubt(std::span(data.inputs).first(data.inputs.size() - 1)));
}

}  // namespace detail

/// Reads embeddings and their labels. The embeddings are a .npy array, a .npz archive, an .fvecs file, a Kaldi archive
/// or .scp list, or a table whose numeric columns are the features. Labels are joined to them by key, as `join_keys`
/// does, if both files have keys, and by order otherwise. A .npy array is mapped, as by `map_npy`. The result's
/// `inputs` say how each file was read, and what was doubtful.
/// @throws std::invalid_argument naming the file and the line or row of a bad value, a key that the labels lack, or the
/// lengths that differ.
[[nodiscard]] inline Embeddings read_embeddings(const std::filesystem::path& path,
                                                const EmbeddingFileOptions& options = {}) {
  const detail::InputFile file{"read_embeddings", path};
  const detail::LabelSource source = detail::label_source(path, options);
  Embeddings data = detail::read_embedding_file(file, options, source);
  if (!options.shards.empty()) {
    std::vector<Embeddings> shards;
    shards.push_back(std::move(data));
    for (const std::filesystem::path& shard : options.shards)
      shards.push_back(detail::read_embedding_file({file.function, shard}, options, source));
    data = detail::join_shards(file, std::move(shards), options.by_order);
  }
  const bool has_label_file = source == detail::LabelSource::other_file;
  if (has_label_file) detail::attach_labels(data, {file.function, options.labels}, options);
  for (const detail::LabelColumn& asked : detail::label_columns_asked(options))
    if (source != detail::LabelSource::nowhere && !asked.is_read(data))
      file.fail("it has no column ", detail::excerpt(asked.name), " to give each row's ", asked.role,
                cure("pass ", option("labels"), " as a table with that column"));
  InputRecord& labels = has_label_file ? data.inputs.back() : data.inputs.front();
  if (options.labelled) {
    detail::warn(data, labels, detail::placeholder_doubt(data.identities));
    detail::warn(data, labels, detail::spelling_doubt(data.identities, "identities", detail::plain_label));
  }
  detail::warn(data, labels, detail::group_spelling_doubt(data.groups));
  return data;
}

}  // namespace pairrank
