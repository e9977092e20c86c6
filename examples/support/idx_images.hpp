#pragma once
// MNIST and Fashion-MNIST from their gzipped idx files. Link with ZLIB::ZLIB.

#include <array>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <zlib.h>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/binary_numbers.hpp>

namespace pairrank::examples {

/// Where Debian's package dataset-fashion-mnist puts its files.
inline constexpr const char* kFashionMnistFolder = "/usr/share/datasets/fashion-mnist";

struct LabelledImages {
  RowMatrix<float> pixels;  ///< One image a row, from 0 to 1.
  std::vector<int> labels;
};

/// An idx file of bytes, with its first axis as rows.
inline RowMatrix<std::uint8_t> read_idx(const std::filesystem::path& path) {
  const auto close = [](gzFile open) { gzclose(open); };
  const std::unique_ptr<gzFile_s, decltype(close)> file(gzopen(path.c_str(), "rb"));
  const auto require = [&](bool holds) {
    if (!holds)
      throw std::invalid_argument(path.string() + ": not a whole idx file of at most 1 GiB; install it again");
  };
  const auto read = [&](void* to, Index bytes) { require(file && gzread(file.get(), to, unsigned(bytes)) == bytes); };
  const auto read_word = [&] {
    std::array<char, 4> bytes{};
    read(bytes.data(), 4);
    return Index(detail::load_number<std::uint32_t>(bytes.data(), std::endian::big));
  };
  const Index axes = read_word() - 0x800;
  require(axes >= 1 && axes <= 3);
  Index rows = 0, size = 1;
  for (Index axis = 0; axis < axes; ++axis) {
    const Index extent = read_word();
    if (axis == 0) rows = extent;
    size *= extent;
    require(size > 0 && size <= 1 << 30);
  }
  RowMatrix<std::uint8_t> values(rows, size / rows);
  read(values.data(), size);
  return values;
}

/// `part` is "train" or "t10k".
inline LabelledImages read_images(const std::filesystem::path& folder, const std::string& part) {
  const auto pixels = read_idx(folder / (part + "-images-idx3-ubyte.gz"));
  const auto labels = read_idx(folder / (part + "-labels-idx1-ubyte.gz"));
  if (labels.size() != pixels.rows())
    throw std::invalid_argument(folder.string() + ": images and labels differ in number; install them again");
  return {pixels.cast<float>() / 255.0F, {labels.data(), labels.data() + labels.size()}};
}

}  // namespace pairrank::examples
