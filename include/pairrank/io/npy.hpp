#pragma once

#include <bit>
#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <istream>
#include <memory>
#include <ostream>
#include <string>
#include <system_error>
#include <variant>
#include <vector>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/detail/arrays/npy_format.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/shared_rows.hpp>

namespace pairrank {
namespace detail {

/// Ends a mapping, as the deleter of the pointer to it. Until then it remembers the file as it was.
struct FileMapping {
  void* start = nullptr;
  Index bytes = 0;
  std::filesystem::path path;
  struct stat identity{};
  std::filesystem::file_time_type written{};

  void operator()(const char* /*unused*/) const { ::munmap(start, std::size_t(bytes)); }

  /// A file that was deleted, or replaced by another, lives on unchanged for as long as it is mapped.
  [[nodiscard]] bool was_rewritten() const {
    struct stat now{};
    if (::stat(path.c_str(), &now) != 0 || now.st_dev != identity.st_dev || now.st_ino != identity.st_ino) return false;
    std::error_code gone;
    return now.st_size != bytes || (std::filesystem::last_write_time(path, gone) != written && !gone);
  }
};

/// A regular file of `bytes` bytes, read-only, until the last copy of the pointer goes.
inline std::shared_ptr<const char> map_file(const InputFile& file, Index bytes) {
  std::error_code ignored;
  FileMapping mapping{.start = MAP_FAILED, .bytes = bytes, .path = std::filesystem::absolute(file.path, ignored)};
  mapping.written = std::filesystem::last_write_time(file.path, ignored);
  const int descriptor = ::open(file.path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor >= 0 && ::fstat(descriptor, &mapping.identity) == 0)
    mapping.start = ::mmap(nullptr, std::size_t(bytes), PROT_READ, MAP_SHARED, descriptor, 0);
  const int cause = errno;
  if (descriptor >= 0) ::close(descriptor);
  if (mapping.start == MAP_FAILED)
    file.fail("cannot map it into memory (", std::generic_category().message(cause), ")",
              cure("copy it to a local disk"), cure("raise the limit on memory"));
  return {static_cast<const char*>(mapping.start), mapping};
}

template <Real Scalar>
SharedRows<Scalar> npy_rows(const InputFile& file, std::istream& stream, const NpyHeader& header, bool map) {
  if (!map || !is_stored_as<Scalar>(header) || header.data_offset % Index(sizeof(Scalar)) != 0)
    return SharedRows<Scalar>(read_npy_values<Scalar>(file, stream, header));
  const auto bytes = map_file(file, header.data_offset + header.rows * header.columns * header.item_bytes);
  return {{bytes, reinterpret_cast<const Scalar*>(bytes.get() + header.data_offset)}, header.rows, header.columns};
}

inline StoredMatrix npy_rows_as_stored(const InputFile& file, std::istream& stream, const NpyHeader& header, bool map) {
  if (header.kind == 'f' && header.item_bytes <= 4) return npy_rows<float>(file, stream, header, map);
  return npy_rows<double>(file, stream, header, map);
}

inline StoredMatrix npy_matrix(const InputFile& file, bool map) {
  auto stream = file.open();
  return npy_rows_as_stored(file, stream, read_npy_header(file, stream), map);
}

template <class Rows>
void write_npy_rows(const std::filesystem::path& path, const Rows& rows, bool one_axis) {
  constexpr Index kBytes = sizeof(typename Rows::Scalar);
  const std::string shape = one_axis ? concatenate(rows.size(), ",") : concatenate(rows.rows(), ", ", rows.cols());
  std::string header = concatenate("{'descr': '", std::endian::native == std::endian::little ? '<' : '>', 'f', kBytes,
                                   "', 'fortran_order': False, 'shape': (", shape, "), }");
  header.resize(round_up(std::ssize(header) + 11, 64) - 11, ' ');
  header += '\n';
  write_atomically(path, [&](std::ostream& out) {
    out << kNpyMagic << '\1' << '\0' << char(header.size()) << '\0' << header;
    for (Index row = 0; row < rows.rows(); ++row)
      out.write(reinterpret_cast<const char*>(row_values(rows, row).data()), rows.cols() * kBytes);
  });
}

}  // namespace detail

/// Reads a NumPy file (versions 1 to 3, either storage and byte order) without changing any value: float16 and
/// float32 as `float`; float64, integers and booleans as `double`, in which their sums of products stay exact.
/// The first axis gives the rows and the others are flattened, so a vector becomes one column.
/// @throws std::invalid_argument if the file is damaged or empty, or holds another type or an integer beyond 2^53.
/// The header is checked against the size of the file before memory is allocated.
[[nodiscard]] inline StoredMatrix read_npy(const std::filesystem::path& path) {
  return detail::npy_matrix({"read_npy", path}, false);
}

/// As above, rounding to the precision asked for.
template <Real Scalar>
[[nodiscard]] RowMatrix<Scalar> read_npy(const std::filesystem::path& path) {
  const detail::InputFile file{"read_npy", path};
  auto stream = file.open();
  return detail::read_npy_values<Scalar>(file, stream, detail::read_npy_header(file, stream));
}

/// As `read_npy`, but float32 or float64 in C order and the machine's byte order, as NumPy saves by default, is mapped
/// and not copied: processes share it, and the system may page it out. Any other array is converted into memory.
/// The file may be renamed, replaced or deleted meanwhile, but must not be rewritten in place, as numpy.save does:
/// reading past its new end raises SIGBUS, and `check_unchanged` tells of any other change.
[[nodiscard]] inline StoredMatrix map_npy(const std::filesystem::path& path) {
  return detail::npy_matrix({"map_npy", path}, true);
}

/// Call this after using rows from `map_npy` or `read_embeddings`, and before trusting the result. Rows that are not
/// mapped always pass.
/// @throws std::invalid_argument if their file has been written to since it was mapped.
inline void check_unchanged(const StoredMatrix& vectors) {
  const auto* const mapping =
      std::visit([](const auto& rows) { return std::get_deleter<detail::FileMapping>(rows.storage()); }, vectors);
  if (mapping != nullptr && mapping->was_rewritten())
    detail::InputFile{"check_unchanged", mapping->path}.fail(
        "it was overwritten while it was being read, so no result can be trusted",
        cure("run again, and save new arrays under another name"));
}

/// Reads a NumPy vector of numbers or strings as labels.
[[nodiscard]] inline std::vector<std::string> read_npy_labels(const std::filesystem::path& path) {
  const detail::InputFile file{"read_npy_labels", path};
  auto stream = file.open();
  const detail::NpyHeader header = detail::read_npy_header(file, stream);
  if (header.rows > 1 && header.columns > 1)
    file.fail("it has ", header.columns, " columns", cure("pass a vector with one label for each row"));
  std::vector<std::string> labels = detail::npy_labels(file, stream, header);
  for (Index row = 0; row < std::ssize(labels); ++row)
    if (labels[row].empty() || labels[row] == "nan")
      file.fail("the label ", detail::at_row(row), " is missing", cure("fill it in or remove the row"));
  return labels;
}

/// Writes a matrix, or an Eigen vector as one axis, in its own precision and in C order, atomically.
template <RealMatrix Matrix>
void write_npy(const std::filesystem::path& path, const Matrix& matrix) {
  const RowsRef<typename Matrix::Scalar> rows(matrix.matrix());
  detail::write_npy_rows(path, rows, Matrix::IsVectorAtCompileTime);
}

}  // namespace pairrank
