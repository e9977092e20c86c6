#pragma once
// NumPy's .npz archives. Needs libzip: link with -lzip.

#include <array>
#include <filesystem>
#include <istream>
#include <memory>
#include <streambuf>
#include <string>
#include <string_view>
#include <vector>

#include <zip.h>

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

/// One array, and a share in its open archive.
struct NpzEntry {
  InputFile file;
  std::shared_ptr<zip_t> archive;
  Index place = 0;
  Index bytes = 0;
  std::string name;

  /// Returns what `use(stream, header)` makes of the array, if its checksum then holds.
  auto unpack(const auto& use) const {
    ZipEntryBuffer buffer(archive.get(), place);
    std::istream stream(&buffer);
    NpyHeader header;
    read_npy_header(file, stream, bytes, header);
    auto values = use(stream, header);
    if (!buffer.is_intact()) file.fail("its array ", excerpt(name), " is damaged or encrypted", cure("copy it again"));
    return values;
  }
};

inline NamedArray read_npz_entry(const InputFile& file, const std::shared_ptr<zip_t>& archive, Index entry,
                                 Index& bytes_left) {
  zip_stat_t about{};
  if (zip_stat_index(archive.get(), zip_uint64_t(entry), 0, &about) != 0 || about.size > zip_uint64_t(bytes_left))
    file.fail("it claims more bytes than it can hold, so it is damaged", cure("save it again with numpy.savez"));
  bytes_left -= Index(about.size);
  const std::string_view name = about.name;
  if (!name.ends_with(".npy"))
    file.fail("it is a zip archive that holds ", excerpt(name), ", and so no .npz file",
              cure("save it with numpy.savez"));
  NamedArray array{.name = std::string(name.substr(0, name.size() - 4))};
  const NpzEntry held{file, archive, entry, Index(about.size), array.name};
  array.numbers = [held] {
    return held.unpack([&](std::istream& stream, const NpyHeader& header) {
      return npy_rows_as_stored(held.file, stream, header, false);
    });
  };
  array.labels = [held] {
    return held.unpack(
        [&](std::istream& stream, const NpyHeader& header) { return npy_labels(held.file, stream, header); });
  };
  ZipEntryBuffer buffer(archive.get(), entry);
  std::istream stream(&buffer);
  NpyHeader header;
  try {
    read_npy_header(file, stream, held.bytes, header);
    array.holds_numbers = header.kind != 'S' && header.kind != 'U';
  } catch (const Error& error) {
    if (!buffer.is_intact())
      file.fail("its array ", excerpt(array.name), " is damaged or encrypted", cure("copy it again"));
    // An array of another type matters only if it is asked for.
    array.fault = to_text({.cause = error.diagnostic().cause, .cures = error.diagnostic().cures});
  }
  array.shape = header.shape;
  return array;
}

}  // namespace detail

/// Lists the arrays of a file from numpy.savez or numpy.savez_compressed, in the file's order. To read embeddings
/// from one, pass this function to `read_embeddings` as `npz_reader`.
/// @throws std::invalid_argument if the file is no such archive, or is damaged.
[[nodiscard]] inline std::vector<NamedArray> read_npz(const std::filesystem::path& path) {
  constexpr Index kBestCompression = 1032;  // that of deflate, so a larger claim is refused before memory is allocated
  const detail::InputFile file{"read_npz", path};
  (void)file.open();
  Index bytes_left = kBestCompression * file.size();
  zip_t* const opened = zip_open(path.c_str(), ZIP_RDONLY, nullptr);
  if (opened == nullptr)
    file.fail("it is no zip archive, or is truncated", cure("copy it again"), cure("save it with numpy.savez"));
  const std::shared_ptr<zip_t> archive(opened, zip_discard);
  std::vector<NamedArray> arrays(zip_get_num_entries(archive.get(), 0));
  for (Index entry = 0; entry < std::ssize(arrays); ++entry)
    arrays[entry] = detail::read_npz_entry(file, archive, entry, bytes_left);
  if (arrays.empty()) file.fail("it is empty", cure("check the export"));
  return arrays;
}

}  // namespace pairrank
