#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// A copy of rows of bits, each filled up with zeros to whole words of 64.
class PackedBits {
 public:
  /// An integer brings all its bits. A `float` or `double` stands for one byte, as the readers of files give them.
  template <class T>
  PackedBits(std::string_view function, std::string_view name, const RowsRef<T>& rows) {
    using Unit = std::conditional_t<Real<T>, std::uint8_t, T>;
    if (rows.cols() == 0 && rows.rows() > 0)
      reject(function, option(name), " has no column", cure("pass one code in each row"));
    const Index bytes = rows.cols() * Index(sizeof(Unit));
    if (8 * bytes > kMostBits)
      reject(function, option(name), " has ", 8 * bytes, " bits in a row", cure("pass at most ", kMostBits));
    if constexpr (Real<T>) check_bytes(function, name, rows);
    if constexpr (std::is_signed_v<T>) check_not_signs(function, name, rows);
    words_.setZero(rows.rows(), divide_up(bytes, 8));
    for (Index row = 0; row < rows.rows(); ++row) {
      auto* to = reinterpret_cast<std::uint8_t*>(words_.row(row).data());
      if constexpr (Real<T>) {
        for (const T value : entries(rows, row)) *to++ = std::uint8_t(int(value));
      } else {
        std::memcpy(to, entries(rows, row).data(), bytes);
      }
    }
  }

  [[nodiscard]] Index words() const { return words_.cols(); }
  [[nodiscard]] const std::uint64_t* operator[](Index row) const { return words_.data() + row * words(); }

 private:
  /// A float holds every count up to this.
  static constexpr Index kMostBits = Index(1) << 24;

  template <class T>
  static std::span<const T> entries(const RowsRef<T>& rows, Index row) {
    return {rows.data() + row * rows.outerStride(), std::size_t(rows.cols())};
  }

  template <Real T>
  static void check_bytes(std::string_view function, std::string_view name, const RowsRef<T>& rows) {
    T least = 0;
    T most = 0;
    for (Index row = 0; row < rows.rows(); ++row)
      for (const T value : entries(rows, row)) {
        least = std::min(least, value);
        most = std::max(most, value);
        const bool in_range = least >= -128 && most <= (least < 0 ? 127 : 255);
        if (std::isnan(value) || !in_range || value != T(int(value)))
          reject(function, option(name), " holds ", value, " ", at_row(row),
                 ", so it is not all bytes, from 0 to 255 or from -128 to 127",
                 cure("pack eight bits into each column, as numpy.packbits does"));
      }
  }

  /// Read as bytes, -1 and 1 differ in seven bits, which would multiply every distance by seven.
  template <class T>
  static void check_not_signs(std::string_view function, std::string_view name, const RowsRef<T>& rows) {
    // Fewer entries could be such bytes by chance.
    constexpr Index kFewestEntries = 8;
    bool any_negative = false;
    for (Index row = 0; row < rows.rows(); ++row)
      for (const T value : entries(rows, row)) {
        if (value != 1 && value != -1) return;
        any_negative = any_negative || value < 0;
      }
    if (any_negative && rows.size() >= kFewestEntries)
      reject(function, option(name), " holds only -1 and 1, which are signs and not packed bits",
             cure("use the cosine, which ranks them as the Hamming distance would"));
  }

  RowMatrix<std::uint64_t> words_;
};

}  // namespace pairrank::detail
