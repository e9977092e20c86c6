#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <functional>
#include <locale>
#include <ostream>
#include <random>
#include <string>
#include <system_error>

#include <pairrank/core/checks.hpp>

namespace pairrank {
namespace detail {

/// A file under construction beside its destination, removed unless it is committed.
class PendingFile {
 public:
  explicit PendingFile(const std::filesystem::path& path) : shown_(path), target_(path) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    if (fs::is_directory(status) || !path.has_filename()) fail("it is a folder");
    if (fs::is_regular_file(status)) {
      if (!std::ofstream(path, std::ios::app)) fail(std::generic_category().message(errno));
      target_ = fs::canonical(path);  // a symbolic link keeps pointing at the new content
    }
    // A device or a pipe cannot be replaced, and has no old content to protect.
    if (!fs::exists(status) || fs::is_regular_file(status))
      draft_ = target_.parent_path() / concatenate(".pairrank-", std::random_device()(), ".part");
    stream_.imbue(std::locale::classic());
    stream_.open(draft_.empty() ? target_ : draft_, std::ios::binary);
    if (!stream_) fail(std::generic_category().message(errno));
    if (fs::is_regular_file(status)) fs::permissions(draft_, status.permissions(), ignored);
  }
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile() {
    stream_.close();
    std::error_code ignored;
    if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
  }

  std::ostream& stream() { return stream_; }

  void commit() {
    stream_.close();
    if (!stream_) fail(std::generic_category().message(errno));
    std::error_code error;
    if (!draft_.empty()) std::filesystem::rename(draft_, target_, error);
    if (error) fail(error.message());
    draft_.clear();
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    reject("write_atomically", shown_.string(), ": cannot write it (", cause,
           "); name a file in a folder that exists, has room and may be written to");
  }

  std::filesystem::path shown_, target_, draft_;
  std::ofstream stream_;
};

}  // namespace detail

/// Lets `write` fill a temporary file beside `path`, then renames it to `path`. If `write` throws or the disk is
/// full, whatever was at `path` is left as it was. The stream is binary and has the classic locale.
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
