#pragma once

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <system_error>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/input_file.hpp>

namespace pairrank::detail {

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

}  // namespace pairrank::detail
