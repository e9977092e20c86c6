#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <system_error>

#include <pairrank/io/detail/files/pending_file.hpp>

namespace pairrank {

/// Lets `write` fill a temporary file beside `path`, flushes it to the disk, then renames it to `path`. If `write`
/// throws, the disk is full or the program is interrupted, whatever was at `path` is left as it was, and nothing beside
/// it. A pipe, a device or an open stream such as /dev/stdout is added to in place. The stream is binary and has the
/// classic locale.
/// @throws std::invalid_argument if the file cannot be written.
inline void write_atomically(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write) {
  detail::PendingFile file(path);
  write(file.stream());
  file.commit();
}

/// Throws now what `write_atomically` would throw at the end of a long run, and changes nothing.
inline void check_writable(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_fifo(path, ignored)) const detail::PendingFile trial(path);
}

}  // namespace pairrank
