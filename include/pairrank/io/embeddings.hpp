#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/align.hpp>
#include <pairrank/io/check_features.hpp>
#include <pairrank/io/detail/arrays/vector_files.hpp>
#include <pairrank/io/detail/embeddings/label_table.hpp>
#include <pairrank/io/detail/embeddings/npz_embeddings.hpp>
#include <pairrank/io/detail/embeddings/table_embeddings.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_columns.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/label_spelling.hpp>
#include <pairrank/io/npy.hpp>
#include <pairrank/io/shared_rows.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank {
namespace detail {

/// The columns of keys that every shard has. Each shard's own index starts again, and so is none.
inline void join_shard_keys(const InputFile& file, std::span<const Embeddings> shards, bool by_order, Embeddings& all) {
  const auto is_an_archive = [](const Embeddings& shard) { return !shard.keys.empty() && shard.row_keys.name.empty(); };
  std::vector<KeyView> columns = key_views(shards[0]);
  std::erase_if(columns, [](const KeyView& column) { return column.kind == KeyKind::positions; });
  for (const Embeddings& shard : shards.subspan(1)) {
    const std::vector<KeyView> own = key_views(shard);
    if (is_an_archive(shard) != is_an_archive(shards[0]))
      file.fail("of it and ", shard.inputs[0].path, ", only one is an archive with keys",
                cure("pass shards of one kind"));
    std::erase_if(columns, [&](KeyView& column) {
      const auto more = std::ranges::find(own, column.name, &KeyView::name);
      if (more != own.end()) column.keys.insert(column.keys.end(), more->keys.begin(), more->keys.end());
      return more == own.end();
    });
  }
  for (const KeyView& column : columns) {
    const bool must_differ =
        column.name.empty() || (!by_order && column.kind == KeyKind::words && is_key_name(column.name));
    if (const auto rows = must_differ ? repeated_key(column.keys) : std::nullopt)
      file.fail("the key ", excerpt(column.keys[rows->first]), " comes twice among its shards", cure("remove one"),
                column.name.empty() ? Diagnostic() : cure("pass over the keys with ", option("by_order")));
    adopt_key_column(column, {}, all.keys, all.row_keys);
  }
}

/// The rows of all the shards, in the order given. They are copied, so none stays mapped.
inline Embeddings join_shards(const InputFile& file, std::vector<Embeddings> shards, bool by_order) {
  Embeddings all{.feature_names = shards[0].feature_names};
  std::vector<StoredMatrix> parts;
  for (Embeddings& shard : shards) {
    const InputFile part{file.function, shard.inputs[0].path};
    if (shard.columns() != shards[0].columns())
      part.fail("it has ", shard.columns(), " features but ", file.path.string(), " has ", shards[0].columns(),
                cure("pass shards from one model"));
    std::error_code ignored;
    for (const InputRecord& earlier : all.inputs)
      if (std::filesystem::equivalent(earlier.path, part.path, ignored))
        part.fail("it is named twice", cure("name each shard once"));
    if (!parts.empty()) align_features(shard, all.feature_names, file.path.string(), {by_order});
    parts.push_back(shard.vectors);
    all.inputs.push_back(shard.inputs[0]);
  }
  all.vectors = stacked_rows(parts);
  for (const StoredMatrix& part : parts) check_unchanged(part);
  join_shard_keys(file, shards, by_order, all);
  for (Embeddings& shard : shards) {
    for (const auto field : kLabelFields) move_to_end(all.*field, shard.*field);
    move_to_end(all.weights, shard.weights);
  }
  // What only some shards have belongs to no known rows.
  for (const auto field : kLabelFields)
    if (std::ssize(all.*field) != all.rows()) (all.*field).clear();
  if (std::ssize(all.weights) != all.rows()) all.weights.clear();
  return all;
}

/// A shell sorts part10 before part2, which matters when labels go by order.
inline void check_shard_order(const InputFile& labels, std::span<const InputRecord> shards) {
  const auto number_in = [](const std::string& path) {
    return NumberedName(std::string_view(path).substr(0, path.find_last_of("0123456789") + 1));
  };
  for (Index k = 1; k < std::ssize(shards); ++k) {
    const NumberedName before = number_in(shards[k - 1].path), after = number_in(shards[k].path);
    if (before.stem == after.stem && before.number > after.number)
      labels.fail("labels are matched by order, and the shard ", shards[k - 1].path, " comes before ", shards[k].path,
                  cure("name the shards in the order of the labels"),
                  cure("confirm this one with ", option("by_order")));
  }
}

inline bool is_npz(const InputFile& file) { return file.path.extension() == ".npz" && !file.starts_with(kNpyMagic); }

inline bool is_npy(const InputFile& file) { return file.path.extension() == ".npy" || file.starts_with(kNpyMagic); }

/// The rows are contiguous.
template <Real Scalar>
void check_finite_vectors(const InputFile& file, const SharedRows<Scalar>& vectors) {
  constexpr Index kLanes = 16;  // sums of their own, so that the loop vectorises
  const Scalar* const values = vectors.data();
  const Index blocked = vectors.size() / kLanes * kLanes;
  std::array<Scalar, kLanes> zeros{};  // NaN unless all are finite
  for (Index first = 0; first < blocked; first += kLanes)
    for (Index lane = 0; lane < kLanes; ++lane) zeros[lane] += values[first + lane] * 0;
  for (Index at = zeros == std::array<Scalar, kLanes>{} ? blocked : 0; at < vectors.size(); ++at)
    if (!std::isfinite(values[at]))
      file.fail("the value ", at_row(at / vectors.cols()), ", column ", at % vectors.cols(), ", is ",
                std::isnan(values[at]) ? "NaN" : "infinite", cure("drop or repair that row"));
}

/// Nothing if the file is a table.
inline std::optional<Embeddings> read_vector_file(const InputFile& file, bool as_listed) {
  Embeddings data{.inputs = {{.role = "embeddings", .path = file.path.string()}}};
  InputRecord& input = data.inputs[0];
  const std::string extension = file.path.extension().string();
  if (is_npy(file)) {
    data.vectors = map_npy(file.path);
    input.format = ".npy array";
  } else if (same_name(extension, ".fvecs")) {
    data.vectors = SharedRows(read_fvecs(file));
    input.format = "fvecs file";
  } else if (is_one_of(extension, {".ark", ".scp"}) || kaldi_form(file) != KaldiForm::none) {
    read_kaldi_file(file, as_listed, data);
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
  std::optional<Embeddings> data =
      is_npz(file) ? read_npz_embeddings(file, options, source) : read_vector_file(file, options.as_listed);
  if (!data) return read_table_embeddings(file, options, source);
  std::visit([&](const auto& vectors) { check_finite_vectors(file, vectors); }, data->vectors);
  if (source == LabelSource::own && data->identities.empty())
    file.fail("it holds vectors but no identities", cure("name a file of labels too"));
  // An array's columns have only numbers. In a .npz file, other names are those of its arrays.
  const auto numbered = [&](std::vector<std::string> names) {
    std::erase_if(names, [&](const std::string& name) { return is_npz(file) && !all_digits(name); });
    return names;
  };
  file.check([&] { check_features(*data, numbered(options.ignore), numbered(options.keep), options.any_scale); });
  data->inputs[0].rows = data->rows();
  return *std::move(data);
}

inline void attach_label_file(Embeddings& data, const InputFile& file, const EmbeddingFileOptions& options) {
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
  if (data.inputs.back().joined_by == "order" && !options.by_order)
    check_shard_order(file, std::span(data.inputs).first(data.inputs.size() - 1));
}

/// `file` is the one that gave the labels.
inline void check_labels(const InputFile& file, Embeddings& data, const EmbeddingFileOptions& options) {
  for (const LabelColumn& asked : label_columns_asked(options))
    if (!asked.is_read(data))
      file.fail("it has no column ", excerpt(asked.name), " to give each row's ", asked.role,
                cure("pass ", option("labels"), " as a table with that column"));
  constexpr std::array kPlurals{"identities", "groups", "sessions", "templates", "media", "strata"};
  for (std::size_t k = 0; k < kPlurals.size(); ++k)
    file.check([&] { unify_labels({&(data.*kLabelFields[k])}, kPlurals[k], options.spelling); });
  if (options.allows_unlabelled || !options.labelled) return;
  const auto first = std::ranges::find_if(data.identities, marks_nobody);
  if (const auto rows = std::count_if(first, data.identities.end(), marks_nobody); rows > 1)
    file.fail(rows, " rows have an identity such as ", excerpt(*first),
              ", which may stand for nobody known, and would count as one person", cure("remove them"),
              cure("set ", option("allows_unlabelled"), " and decide what they are"));
}

}  // namespace detail

/// Joins the file `options.labels` to rows that are already in memory, as `read_embeddings` does.
inline void attach_labels(Embeddings& data, const EmbeddingFileOptions& options) {
  const detail::InputFile file{"attach_labels", options.labels};
  detail::own_record(data);
  detail::attach_label_file(data, file, options);
  detail::check_labels(file, data, options);
}

/// Reads embeddings and their labels. The embeddings are a .npy array, a .npz archive, an .fvecs file, a Kaldi archive
/// or .scp list, or a table whose numeric columns are the features. Labels are joined to them by key, as `join_keys`
/// does, if both files have keys, and by order otherwise. A .npy array is mapped, as by `map_npy`. Labels are spelt as
/// `unify_labels` spells them, and the result's `inputs` say how each file was read.
/// @throws std::invalid_argument naming the file and the line or row of a bad value or a key that the labels lack, and
/// wherever two readings would differ, with the option that settles it.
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
  const detail::InputFile labels{file.function, has_label_file ? options.labels : path};
  if (has_label_file) detail::attach_label_file(data, labels, options);
  if (source != detail::LabelSource::nowhere) detail::check_labels(labels, data, options);
  return data;
}

}  // namespace pairrank
