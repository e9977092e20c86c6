#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <istream>
#include <string>
#include <type_traits>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/binary_numbers.hpp>
#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/npy_header.hpp>

namespace pairrank::detail {

/// Calls `use` with a value of the C++ type that the file stores.
decltype(auto) with_npy_type(const NpyHeader& header, auto&& use) {
  const bool is_signed = header.kind == 'i';
  if (header.kind == 'f') {
    if (header.item_bytes == 2) return use(HalfBits{});
    return header.item_bytes == 4 ? use(float{}) : use(double{});
  }
  if (header.item_bytes == 1) return is_signed ? use(std::int8_t{}) : use(std::uint8_t{});
  if (header.item_bytes == 2) return is_signed ? use(std::int16_t{}) : use(std::uint16_t{});
  if (header.item_bytes == 4) return is_signed ? use(std::int32_t{}) : use(std::uint32_t{});
  return is_signed ? use(std::int64_t{}) : use(std::uint64_t{});
}

inline void read_exactly(const InputFile& file, std::istream& stream, void* to, Index bytes) {
  if (!stream.read(static_cast<char*>(to), bytes))
    file.fail("it ends early, so it is truncated", cure("copy it again"));
}

/// Where the value at position `stored` of a Fortran-ordered file belongs in C order.
inline Index c_position(const NpyHeader& header, Index stored) {
  Index position = 0;
  for (const Index extent : header.shape) {
    position = position * extent + stored % extent;
    stored /= extent;
  }
  return position;
}

template <class Stored, Real Scalar>
void convert_npy_values(const InputFile& file, std::istream& stream, const NpyHeader& header, Scalar* values) {
  constexpr Index kBlock = 1 << 14;
  const Index count = header.rows * header.columns;
  std::vector<char> block(kBlock * sizeof(Stored));
  for (Index first = 0; first < count; first += kBlock) {
    const Index size = std::min(kBlock, count - first);
    read_exactly(file, stream, block.data(), size * header.item_bytes);
    for (Index k = 0; k < size; ++k) {
      const auto value = load_number<Stored>(block.data() + k * header.item_bytes, header.order);
      const Index position = header.fortran_order ? c_position(header, first + k) : first + k;
      if constexpr (std::integral<Stored> && sizeof(Stored) == 8) {
        constexpr Stored kExact = Stored(1) << 53;
        if (value > kExact || (std::is_signed_v<Stored> && std::int64_t(value) < -std::int64_t(kExact)))
          file.fail("the integer ", value, " ", at_row(position / header.columns),
                    " is beyond 2^53 and would be rounded", cure("scale the array"), cure("save it as float64"));
      }
      values[position] = Scalar(value);
    }
  }
}

/// Whether the file's bytes are already those of a `RowMatrix<Scalar>`.
template <Real Scalar>
bool is_stored_as(const NpyHeader& header) {
  return header.kind == 'f' && header.item_bytes == sizeof(Scalar) && header.order == std::endian::native &&
         !header.fortran_order;
}

template <Real Scalar>
RowMatrix<Scalar> read_npy_values(const InputFile& file, std::istream& stream, const NpyHeader& header) {
  if (header.kind == 'S' || header.kind == 'U') file.fail("it holds strings", cure("pass an array of numbers"));
  RowMatrix<Scalar> values(header.rows, header.columns);
  if (is_stored_as<Scalar>(header)) {
    read_exactly(file, stream, values.data(), values.size() * header.item_bytes);
  } else {
    with_npy_type(header,
                  [&]<class Stored>(Stored) { convert_npy_values<Stored>(file, stream, header, values.data()); });
  }
  return values;
}

/// One element as text. Integers keep all their digits.
inline std::string npy_label(const InputFile& file, const NpyHeader& header, const std::string& item) {
  if (header.kind == 'S') return item.substr(0, item.find('\0'));
  if (header.kind == 'U') {
    std::u32string points;
    for (std::size_t at = 0; at < item.size(); at += 4) points += load_number<char32_t>(&item[at], header.order);
    if (std::ranges::any_of(points, [](char32_t c) { return c > 0x10FFFF || (c >= 0xD800 && c <= 0xDFFF); }))
      file.fail("it holds a string that is not Unicode", cure("save it again"));
    const std::u8string bytes = std::filesystem::path(points.substr(0, points.find(U'\0'))).u8string();
    return {bytes.begin(), bytes.end()};
  }
  return with_npy_type(header, [&]<class Stored>(Stored) {
    const auto value = load_number<Stored>(item.data(), header.order);
    if constexpr (std::integral<Stored>) {
      return std::to_string(value);
    } else {
      return shortest_text(double(value));
    }
  });
}

}  // namespace pairrank::detail
