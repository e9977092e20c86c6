#pragma once
// NumPy's .npz archives. Needs libzip: link with -lzip.

#include <array>
#include <cmath>
#include <filesystem>
#include <istream>
#include <memory>
#include <sstream>
#include <streambuf>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <zip.h>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/arrays/npy_format.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/npy.hpp>

namespace pairrank {
namespace detail {

/// One file of an archive, unpacked as it is read.
class ZipEntryBuffer : public std::streambuf {
 public:
  ZipEntryBuffer(zip_t* archive, Index entry) : entry_(zip_fopen_index(archive, zip_uint64_t(entry), 0), zip_fclose) {}

  /// Reads to the end, where libzip compares the checksum.
  [[nodiscard]] bool is_intact() {
    while (underflow() != traits_type::eof()) continue;
    return !damaged_;
  }

 protected:
  int_type underflow() override {
    const zip_int64_t count = entry_ && !damaged_ ? zip_fread(entry_.get(), block_.data(), block_.size()) : -1;
    damaged_ = count < 0;
    if (count <= 0) return traits_type::eof();
    setg(block_.data(), block_.data(), block_.data() + count);
    return traits_type::to_int_type(block_[0]);
  }

 private:
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry_;
  std::array<char, 1 << 14> block_{};
  bool damaged_ = false;
};

/// Nothing if any value is a fraction, since that is no label.
template <Real Scalar>
std::vector<std::string> whole_numbers_as_text(const SharedRows<Scalar>& values) {
  std::vector<std::string> labels;
  for (Index row = 0; row < values.rows(); ++row) {
    if (values(row, 0) != std::floor(values(row, 0))) return {};
    labels.push_back(shortest_text(values(row, 0)));
  }
  return labels;
}

inline void read_npz_values(const InputFile& file, std::istream& stream, Index size, NamedArray& array) {
  const NpyHeader header = read_npy_header(file, stream, size);
  array.shape = header.shape;
  const bool holds_strings = header.kind == 'S' || header.kind == 'U';
  if (header.columns > 1 || header.kind == 'f') {
    array.numbers = npy_rows_as_stored(file, stream, header, false);
    if (header.columns == 1)
      array.labels = std::visit([](const auto& values) { return whole_numbers_as_text(values); }, *array.numbers);
    return;
  }
  std::string bytes(header.rows * header.item_bytes, '\0');
  read_exactly(file, stream, bytes.data(), std::ssize(bytes));
  std::vector<std::string> labels;
  labels.reserve(header.rows);
  for (Index row = 0; row < header.rows; ++row)
    labels.push_back(npy_label(file, header, bytes.substr(row * header.item_bytes, header.item_bytes)));
  array.labels = std::move(labels);
  std::istringstream again(std::move(bytes));
  if (!holds_strings) array.numbers = npy_rows_as_stored(file, again, header, false);
}

inline NamedArray read_npz_entry(const InputFile& file, zip_t* archive, Index entry, Index& bytes_left) {
  zip_stat_t about{};
  if (zip_stat_index(archive, zip_uint64_t(entry), 0, &about) != 0 || about.size > zip_uint64_t(bytes_left))
    file.fail("it claims more bytes than it can hold, so it is damaged", cure("save it again with numpy.savez"));
  bytes_left -= Index(about.size);
  const std::string_view name = about.name;
  if (!name.ends_with(".npy"))
    file.fail("it is a zip archive that holds ", excerpt(name), ", and so no .npz file",
              cure("save it with numpy.savez"));
  NamedArray array{.name = std::string(name.substr(0, name.size() - 4))};
  ZipEntryBuffer buffer(archive, entry);
  std::istream stream(&buffer);
  try {
    read_npz_values(file, stream, Index(about.size), array);
  } catch (const Error& error) {
    // An array that cannot be read matters only if it is asked for.
    if (array.labels.empty())
      array.fault = to_text({.cause = error.diagnostic().cause, .cures = error.diagnostic().cures});
  }
  if (!buffer.is_intact())
    file.fail("its array ", excerpt(array.name), " is damaged or encrypted", cure("copy it again"));
  return array;
}

}  // namespace detail

/// Reads every array of a file from numpy.savez or numpy.savez_compressed, in the file's order. To read embeddings
/// from one, pass this function to `read_embeddings` as `npz_reader`.
/// @throws std::invalid_argument if the file is no such archive, or is damaged.
[[nodiscard]] inline std::vector<NamedArray> read_npz(const std::filesystem::path& path) {
  constexpr Index kBestCompression = 1032;  // that of deflate, so a larger claim is refused before memory is allocated
  const detail::InputFile file{"read_npz", path};
  (void)file.open();
  Index bytes_left = kBestCompression * file.size();
  const std::unique_ptr<zip_t, void (*)(zip_t*)> archive(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!archive)
    file.fail("it is no zip archive, or is truncated", cure("copy it again"), cure("save it with numpy.savez"));
  std::vector<NamedArray> arrays(zip_get_num_entries(archive.get(), 0));
  for (Index entry = 0; entry < std::ssize(arrays); ++entry)
    arrays[entry] = detail::read_npz_entry(file, archive.get(), entry, bytes_left);
  if (arrays.empty()) file.fail("it is empty", cure("check the export"));
  return arrays;
}

}  // namespace pairrank
