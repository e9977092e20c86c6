#pragma once
// Embeddings that were saved in several files, as parallel jobs write them.

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/align.hpp>
#include <pairrank/io/detail/column_names.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/key_columns.hpp>
#include <pairrank/io/detail/key_rows.hpp>
#include <pairrank/io/detail/label_columns.hpp>
#include <pairrank/io/detail/stacked_rows.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/npy.hpp>

namespace pairrank::detail {

template <class T>
void move_to_end(std::vector<T>& all, std::vector<T>& more) {
  all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

/// The columns of keys that every shard has. Each shard's own index starts again, and so is none.
inline void join_shard_keys(const InputFile& file, std::span<const Embeddings> shards, Embeddings& all) {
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
    const bool must_differ = column.name.empty() || (column.kind == KeyKind::words && is_key_name(column.name));
    if (const auto rows = must_differ ? repeated_key(column.keys) : std::nullopt) {
      const std::string doubt =
          "the key " + excerpt(column.keys[rows->first]) + " comes twice among its shards; remove one";
      if (column.name.empty()) file.fail(doubt);
      warn(all, all.inputs[0], doubt);
    }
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
    move_to_end(all.notes, shard.notes);
  }
  all.vectors = stacked_rows(parts);
  for (const StoredMatrix& part : parts) check_unchanged(part);
  join_shard_keys(file, shards, all);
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
inline std::string shard_order_doubt(std::span<const InputRecord> shards) {
  const auto number_in = [](const std::string& path) {
    return NumberedName(std::string_view(path).substr(0, path.find_last_of("0123456789") + 1));
  };
  for (Index k = 1; k < std::ssize(shards); ++k) {
    const NumberedName before = number_in(shards[k - 1].path), after = number_in(shards[k].path);
    if (before.stem == after.stem && before.number > after.number)
      return concatenate("labels are matched by order, and the shard ", shards[k - 1].path, " comes before ",
                         shards[k].path,
                         "; name the shards in the order of the labels, or confirm this one with `by_order`");
  }
  return {};
}

}  // namespace pairrank::detail
