#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <istream>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/binary_numbers.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>

namespace pairrank::detail {

inline constexpr Index kLongestNpyHeader = 65535;

struct NpyHeader {
  char kind = 0;  ///< NumPy's letter: f, i, u, b, or S and U for strings.
  Index item_bytes = 0;
  std::endian order = std::endian::native;
  bool fortran_order = false;
  std::vector<Index> shape;
  Index rows = 1;     ///< The first axis.
  Index columns = 1;  ///< The product of the other axes.
  Index data_offset = 0;
};

[[noreturn]] inline void reject_npy_header(const InputFile& file, std::string_view key) {
  file.fail("its .npy header has no readable '", key, "', so the file is damaged",
            cure("save it again with numpy.save"));
}

/// What follows `key` and its colon in a Python dictionary literal.
inline std::string_view npy_entry(const InputFile& file, std::string_view dictionary, const std::string& key) {
  const auto at = std::min(dictionary.find("'" + key + "'"), dictionary.find('"' + key + '"'));
  if (at == std::string_view::npos) reject_npy_header(file, key);
  const std::string_view rest = trimmed(dictionary.substr(at + key.size() + 2));
  if (!rest.starts_with(':')) reject_npy_header(file, key);
  return trimmed(rest.substr(1));
}

inline Index npy_count(const InputFile& file, std::string_view digits, std::string_view key) {
  Index count = 0;
  if (!all_digits(digits) || std::from_chars(digits.data(), digits.data() + digits.size(), count).ec != std::errc())
    reject_npy_header(file, key);
  return count;
}

inline void parse_npy_type(const InputFile& file, std::string_view entry, NpyHeader& header) {
  if (entry.starts_with('[')) file.fail("it holds a structured array", cure("save a plain array of numbers"));
  if (!entry.starts_with('\'') && !entry.starts_with('"')) reject_npy_header(file, "descr");
  const std::string_view descr = entry.substr(1, entry.find(entry[0], 1) - 1);
  if (descr.starts_with('<')) header.order = std::endian::little;
  if (descr.starts_with('>')) header.order = std::endian::big;
  const std::string_view type = descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
  if (type.starts_with('O'))
    file.fail("it holds pickled Python objects",
              cure("save it as numbers or strings, with astype('float32') or astype(str)"));
  const bool text = (type.starts_with('S') || type.starts_with('U')) && type.size() <= 7;
  const std::vector<std::string_view> numeric{"f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1"};
  if (!text && std::ranges::find(numeric, type) == numeric.end())
    file.fail("its element type ", excerpt(descr), " is not supported", cure("save it as float32 or float64"));
  header.kind = type[0];
  header.item_bytes = npy_count(file, type.substr(1), "descr") * (header.kind == 'U' ? 4 : 1);
  if (header.item_bytes == 0) reject_npy_header(file, "descr");
}

inline std::vector<Index> parse_npy_shape(const InputFile& file, std::string_view entry) {
  const auto close = entry.find(')');
  if (!entry.starts_with('(') || close == std::string_view::npos) reject_npy_header(file, "shape");
  std::vector<Index> shape;
  for (std::string_view rest = trimmed(entry.substr(1, close - 1)); !rest.empty();) {
    const auto comma = std::min(rest.find(','), rest.size());
    std::string_view digits = trimmed(rest.substr(0, comma));
    if (digits.ends_with('L')) digits.remove_suffix(1);  // Python 2
    shape.push_back(npy_count(file, digits, "shape"));
    rest = trimmed(rest.substr(std::min(comma + 1, rest.size())));
  }
  return shape;
}

inline void check_npy_size(const InputFile& file, NpyHeader& header, Index bytes) {
  std::string shape;
  for (const Index extent : header.shape) shape += (shape.empty() ? "" : " x ") + std::to_string(extent);
  if (std::ranges::count(header.shape, 0) > 0) file.fail("its array is empty (", shape, ")", cure("check the export"));
  const Index held = bytes - header.data_offset;
  Index claimed = header.item_bytes;
  for (const Index extent : header.shape)
    claimed = extent > held / claimed ? std::numeric_limits<Index>::max() : claimed * extent;
  if (claimed > held)
    file.fail("its header claims ", shape, " values of ", header.item_bytes, " bytes, but only ", held,
              " bytes follow, so the file is truncated or damaged", cure("copy or save it again"));
  if (claimed < held)
    file.fail(held - claimed, " bytes follow its array of ", shape, " values",
              cure("if several arrays were saved into one file, join them with numpy.concatenate"));
  header.rows = header.shape.empty() ? 1 : header.shape[0];
  header.columns = claimed / header.item_bytes / header.rows;
}

/// The Python dictionary at the start of a file. It leaves `stream` at the first value, and notes that offset.
inline std::string read_npy_dictionary(const InputFile& file, std::istream& stream, NpyHeader& header) {
  const auto take = [&](Index count) {
    std::string bytes(count, '\0');
    if (!stream.read(bytes.data(), count))
      file.fail("it ends inside its .npy header, so it is truncated", cure("copy or save it again"));
    return bytes;
  };
  const std::string start = take(8);
  if (!start.starts_with(kNpyMagic)) {
    file.refuse_foreign_format(start);
    file.fail("it does not start as a .npy file does", cure("save it with numpy.save"));
  }
  const int version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3) file.fail("it has .npy version ", version, cure("save it as version 1, 2 or 3"));
  const Index length =
      version == 1 ? load_number<std::uint16_t>(take(2).data()) : Index(load_number<std::uint32_t>(take(4).data()));
  if (length > kLongestNpyHeader)
    file.fail("its header claims ", length, " bytes and the limit is ", kLongestNpyHeader, cure("save it again"));
  header.data_offset = (version == 1 ? 10 : 12) + length;
  return take(length);
}

/// Reads and checks the header. The data is then known to fill the file exactly. `size` is that of a file inside an
/// archive. `header` has its shape even if its type is then refused.
inline void read_npy_header(const InputFile& file, std::istream& stream, std::optional<Index> size, NpyHeader& header) {
  const std::string dictionary = read_npy_dictionary(file, stream, header);
  header.shape = parse_npy_shape(file, npy_entry(file, dictionary, "shape"));
  parse_npy_type(file, npy_entry(file, dictionary, "descr"), header);
  const std::string_view fortran = npy_entry(file, dictionary, "fortran_order");
  header.fortran_order = fortran.starts_with("True");
  if (!header.fortran_order && !fortran.starts_with("False")) reject_npy_header(file, "fortran_order");
  check_npy_size(file, header, size ? *size : file.size());
}

inline NpyHeader read_npy_header(const InputFile& file, std::istream& stream) {
  NpyHeader header;
  read_npy_header(file, stream, std::nullopt, header);
  return header;
}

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
      return std::isnan(double(value)) ? std::string() : number_as_label(double(value));
    }
  });
}

/// Every element as text. A NaN is "".
inline std::vector<std::string> npy_labels(const InputFile& file, std::istream& stream, const NpyHeader& header) {
  std::vector<std::string> labels;
  std::string item(header.item_bytes, '\0');
  for (Index row = 0; row < header.rows * header.columns; ++row) {
    read_exactly(file, stream, item.data(), header.item_bytes);
    labels.push_back(npy_label(file, header, item));
  }
  return labels;
}

}  // namespace pairrank::detail
