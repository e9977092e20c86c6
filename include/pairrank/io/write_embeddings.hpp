#pragma once

#include <cstdint>
#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/csv.hpp>
#include <pairrank/io/detail/files/binary_numbers.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_columns.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/npy.hpp>

namespace pairrank {
namespace detail {

/// The keys, identities and groups, under names by which a reader knows them again.
inline std::vector<KeyView> label_columns_of(const Embeddings& data) {
  std::vector<KeyView> columns = key_views(data);
  std::erase_if(columns, [&](const KeyView& column) {
    const bool is_written_below = column.kind == KeyKind::identities && !data.identities.empty();
    return is_written_below || (column.kind == KeyKind::positions && column.counts_rows());
  });
  for (KeyView& column : columns) {
    if (column.kind == KeyKind::positions) column.name = "index";
    if (column.name.empty() || all_digits(column.name)) column.name = "key" + column.name;
  }
  if (!columns.empty() && columns[0].name.starts_with("key")) columns[0].name = "key";
  if (!data.identities.empty()) columns.push_back({"identity", {}, {data.identities.begin(), data.identities.end()}});
  if (!data.groups.empty()) columns.push_back({"group", {}, {data.groups.begin(), data.groups.end()}});
  for (const KeyView& column : columns)
    check_length("write_embeddings", column.name, std::ssize(column.keys), "vectors", data.rows());
  return columns;
}

/// The labels, then the first `features` columns of `rows`.
template <Real Scalar>
void write_embedding_table(std::ostream& out, const std::vector<KeyView>& labels, const SharedRows<Scalar>& rows,
                           Index features, char delimiter) {
  std::string line;
  const auto add = [&](const std::string& cell) { line.append(cell).push_back(delimiter); };
  const auto end_line = [&] {
    line.back() = '\n';
    out << line;
    line.clear();
  };
  for (const KeyView& column : labels) add(csv_cell(column.name));
  for (Index feature = 0; feature < features; ++feature) add("f" + std::to_string(feature));
  end_line();
  for (Index row = 0; row < rows.rows(); ++row) {
    for (const KeyView& column : labels) add(csv_cell(column.keys[row]));
    for (Index feature = 0; feature < features; ++feature) add(csv_cell(double(rows(row, feature))));
    end_line();
  }
}

inline std::vector<std::string_view> kaldi_keys(const InputFile& file, const Embeddings& data) {
  for (const KeyView& column : key_views(data)) {
    if (!column.all_differ()) continue;
    for (const std::string_view key : column.keys)
      if (key.empty() || key.find_first_of(" \t\r\n") != std::string_view::npos)
        file.fail("a key in a Kaldi archive is one word, and ", excerpt(key), " is not", cure("write .csv or .npy"));
    return column.keys;
  }
  file.fail("a Kaldi archive needs a different key for each row, and these rows have none", cure("write .csv or .npy"));
}

/// With `keys` a Kaldi archive, and without them an fvecs file.
template <Real Stored, Real Scalar>
void write_binary_vectors(std::ostream& out, const SharedRows<Scalar>& rows,
                          const std::vector<std::string_view>& keys) {
  for (Index row = 0; row < rows.rows(); ++row) {
    if (!keys.empty()) out << keys[row] << ' ' << '\0' << (std::is_same_v<Stored, float> ? "BFV \4" : "BDV \4");
    write_little_endian(out, std::int32_t(rows.cols()));
    for (Index column = 0; column < rows.cols(); ++column) write_little_endian(out, Stored(rows(row, column)));
  }
}

}  // namespace detail

/// Where `write_embeddings` puts the keys and labels that a .npy or .fvecs file cannot hold: faces.keys.csv for
/// faces.npy. Empty for any other name.
[[nodiscard]] inline std::filesystem::path keys_file_for(std::filesystem::path path) {
  const bool has_one = detail::is_one_of(path.extension().string(), {".npy", ".fvecs"});
  return has_one ? path.replace_extension(".keys.csv") : std::filesystem::path();
}

/// Writes embeddings with their keys and labels, atomically, in the format that the extension names: .csv, .tsv or
/// .txt (a table), .ark (binary Kaldi, with keys only), .fvecs (in single precision) or .npy. An extension that names
/// no format also gets a .npy array. Returns the files written, of which the second is any `keys_file_for(path)`.
/// @throws std::invalid_argument for the extension of a format that is not written, or for an archive without keys.
inline std::vector<std::filesystem::path> write_embeddings(const std::filesystem::path& path, const Embeddings& data) {
  const detail::InputFile file{"write_embeddings", path};
  const std::string extension = path.extension().string();
  if (detail::is_one_of(extension, {".npz",   ".scp",   ".parquet", ".pq",     ".feather", ".arrow", ".h5",
                                    ".hdf5",  ".hdf",   ".pkl",     ".pickle", ".pt",      ".pth",   ".safetensors",
                                    ".mat",   ".json",  ".jsonl",   ".xlsx",   ".xls",     ".gz",    ".zip",
                                    ".bvecs", ".ivecs", ".fbin",    ".faiss",  ".rds",     ".html",  ".svg"}))
    file.fail("a ", extension, " file is not written", cure("end the name in .npy, .csv, .tsv, .ark or .fvecs"));
  const std::vector<detail::KeyView> labels = detail::label_columns_of(data);
  std::vector<std::filesystem::path> written{path};
  const auto write = [&]<class Scalar>(const SharedRows<Scalar>& rows) {
    if (detail::is_one_of(extension, {".csv", ".tsv", ".txt"})) {
      const char delimiter = detail::same_name(extension, ".csv") ? ',' : '\t';
      write_atomically(
          path, [&](std::ostream& out) { detail::write_embedding_table(out, labels, rows, rows.cols(), delimiter); });
    } else if (detail::same_name(extension, ".ark")) {
      const std::vector<std::string_view> keys = detail::kaldi_keys(file, data);
      write_atomically(path, [&](std::ostream& out) { detail::write_binary_vectors<Scalar>(out, rows, keys); });
    } else if (detail::same_name(extension, ".fvecs")) {
      write_atomically(path, [&](std::ostream& out) { detail::write_binary_vectors<float>(out, rows, {}); });
    } else {
      detail::write_npy_rows(path, rows, false);
    }
    if (labels.empty() || keys_file_for(path).empty()) return;
    write_atomically(written.emplace_back(keys_file_for(path)),
                     [&](std::ostream& out) { detail::write_embedding_table(out, labels, rows, 0, ','); });
  };
  std::visit(write, data.vectors);
  return written;
}

}  // namespace pairrank
