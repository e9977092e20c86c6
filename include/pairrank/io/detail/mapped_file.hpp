#pragma once

#include <cerrno>
#include <cstddef>
#include <memory>
#include <system_error>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/input_file.hpp>

namespace pairrank::detail {

/// The first `bytes` of a regular file, read-only, until the last copy of the pointer goes.
inline std::shared_ptr<const char> map_file(const InputFile& file, Index bytes) {
  const int descriptor = ::open(file.path.c_str(), O_RDONLY | O_CLOEXEC);
  void* const start =
      descriptor < 0 ? MAP_FAILED : ::mmap(nullptr, std::size_t(bytes), PROT_READ, MAP_SHARED, descriptor, 0);
  const int cause = errno;
  if (descriptor >= 0) ::close(descriptor);
  if (start == MAP_FAILED)
    file.fail("cannot map it into memory (", std::generic_category().message(cause),
              "); copy it to a local disk, or raise the limit on memory");
  return {static_cast<const char*>(start), [start, bytes](const char*) { ::munmap(start, std::size_t(bytes)); }};
}

}  // namespace pairrank::detail
