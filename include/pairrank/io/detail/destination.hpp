#pragma once

#include <charconv>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>

#include <sys/stat.h>
#include <unistd.h>

namespace pairrank::detail {

/// Where the bytes that are written to a path must go.
struct Destination {
  std::filesystem::path path;       ///< With links followed, so that a link keeps pointing at the new content.
  std::optional<int> descriptor{};  ///< Set if the path stands for a stream that this process has open.
  bool replaceable = false;         ///< False for a stream, a pipe or a device, which are written in place.
};

/// The standard output or error, if it goes to the file at `path`.
inline std::optional<int> standard_stream_at(const std::filesystem::path& path) {
  struct stat file{};
  if (::stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat stream{};
    if (::fstat(descriptor, &stream) != 0) continue;
    if (stream.st_dev == file.st_dev && stream.st_ino == file.st_ino) return descriptor;
  }
  return std::nullopt;
}

/// /dev/stdout and /dev/fd/3 are links to whatever the shell opened, which may be a log that others append to. So
/// links are followed one at a time, and never through a folder of descriptors.
inline Destination find_destination(std::filesystem::path path) {
  namespace fs = std::filesystem;
  constexpr int kMostLinks = 40;  // as in Linux, which then reports the loop when the path is opened
  std::error_code ignored;
  if (const auto descriptor = standard_stream_at(path)) return {path, descriptor};
  for (int links = 0; links < kMostLinks; ++links) {
    const fs::path folder = fs::canonical(fs::absolute(path, ignored).parent_path(), ignored);
    if (!folder.empty() && folder == fs::canonical("/dev/fd", ignored)) {
      const std::string name = path.filename().string();
      int descriptor = -1;
      std::from_chars(name.data(), name.data() + name.size(), descriptor);
      return {path, descriptor};
    }
    const bool of_another_process = folder.string().starts_with("/proc/") && folder.filename() == "fd";
    if (of_another_process) return {path};
    const fs::file_status status = fs::symlink_status(path, ignored);
    if (!fs::is_symlink(status))
      return {.path = path, .replaceable = !fs::exists(status) || fs::is_regular_file(status)};
    path = folder / fs::read_symlink(path, ignored);
  }
  return {path};
}

}  // namespace pairrank::detail
