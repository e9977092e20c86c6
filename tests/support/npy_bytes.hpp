#pragma once
// Builds .npy files byte by byte, independently of the library's writer.

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

namespace pairrank::testing {

template <class T>
std::string bytes_of(const std::vector<T>& values, std::endian order = std::endian::little) {
  std::string all;
  for (const T value : values) {
    std::string bytes(reinterpret_cast<const char*>(&value), sizeof(T));
    if (order != std::endian::native) std::ranges::reverse(bytes);
    all += bytes;
  }
  return all;
}

inline std::string npy_bytes(const std::string& descr, const std::string& shape, const std::string& data,
                             bool fortran = false, char version = 1) {
  const std::string header =
      "{'shape': (" + shape + "), 'descr': '" + descr + "', 'fortran_order': " + (fortran ? "True" : "False") + "}\n";
  return std::string("\x93NUMPY") + version + '\0' + char(header.size()) + std::string(version == 1 ? 1 : 3, '\0') +
         header + data;
}

}  // namespace pairrank::testing
