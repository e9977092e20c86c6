#pragma once

#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <ios>
#include <locale>
#include <optional>
#include <ostream>
#include <random>
#include <streambuf>
#include <string>
#include <system_error>
#include <vector>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <pairrank/core/checks.hpp>

namespace pairrank {
namespace detail {

/// A stream's buffer that writes to a file descriptor, and closes it. `std::ofstream` can only open a path.
class DescriptorBuffer final : public std::streambuf {
 public:
  DescriptorBuffer() { setp(bytes_.data(), bytes_.data() + bytes_.size()); }
  DescriptorBuffer(const DescriptorBuffer&) = delete;
  DescriptorBuffer& operator=(const DescriptorBuffer&) = delete;
  ~DescriptorBuffer() override {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  /// Takes the result of `open` or `dup`, and returns whether that call succeeded.
  bool adopt(int descriptor) {
    descriptor_ = descriptor;
    return descriptor >= 0;
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// The `errno` of the write that failed, or 0.
  [[nodiscard]] int error() const { return error_; }

 private:
  static constexpr std::size_t kBytes = std::size_t(1) << 16;  // what a pipe holds

  int sync() override {
    for (const char* next = pbase(); next < pptr() && error_ == 0;) {
      const auto written = ::write(descriptor_, next, std::size_t(pptr() - next));
      if (written >= 0) {
        next += written;
      } else if (errno != EINTR) {
        error_ = errno;
      }
    }
    setp(pbase(), epptr());
    return error_ == 0 ? 0 : -1;
  }

  int_type overflow(int_type byte) override {
    if (sync() != 0) return traits_type::eof();
    if (byte == traits_type::eof()) return traits_type::not_eof(byte);
    return sputc(traits_type::to_char_type(byte));
  }

  std::vector<char> bytes_ = std::vector<char>(kBytes);
  int descriptor_ = -1;
  int error_ = 0;
};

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

/// While it lives, the signals that end a program wait for the calling thread.
class DeferredSignals {
 public:
  DeferredSignals() {
    sigset_t deferred;
    sigemptyset(&deferred);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ}) sigaddset(&deferred, signal);
    pthread_sigmask(SIG_BLOCK, &deferred, &before_);
  }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// A file under construction, which takes the place of its destination when it is committed and otherwise leaves no
/// trace. The draft has no name until then, so it vanishes however the process ends. Where the file system cannot do
/// that (NFS), it has a hidden name, and signals wait for as long as it does.
class PendingFile {
 public:
  enum class Draft { unnamed_if_possible, named };

  explicit PendingFile(const std::filesystem::path& path, Draft draft = Draft::unnamed_if_possible)
      : shown_(path), destination_(find_destination(path)) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored) || !path.has_filename()) fail("it is a folder");
    if (destination_.descriptor) {
      share_stream(*destination_.descriptor);
    } else if (destination_.replaceable) {
      open_draft(draft);
    } else {
      require(buffer_.adopt(::open(destination_.path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)));
    }
    stream_.imbue(std::locale::classic());
  }
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile() {
    if (!draft_name_.empty()) ::unlink(draft_name_.c_str());
  }

  std::ostream& stream() { return stream_; }

  void commit() {
    if (!stream_.flush()) fail(std::generic_category().message(buffer_.error() != 0 ? buffer_.error() : EIO));
    if (!destination_.replaceable) return;
    // Without this, a power cut could keep the rename and lose the bytes. EINVAL means that there is nothing to flush.
    require(::fsync(buffer_.descriptor()) == 0 || errno == EINVAL);
    if (draft_name_.empty()) link_draft();
    if (std::rename(draft_name_.c_str(), destination_.path.c_str()) != 0) return copy_draft();
    draft_name_.clear();
    flush_folder();
  }

 private:
  static constexpr mode_t kReadAndWrite = 0666;  // less the umask, as for any new file

  /// A copy of the descriptor shares its position, so neither writer overwrites the other.
  void share_stream(int descriptor) {
    require(buffer_.adopt(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0)));
    if ((::fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) fail("it is open for reading only");
    if (descriptor == STDOUT_FILENO) std::fflush(stdout);
  }

  void open_draft(Draft draft) {
    struct stat old{};
    const bool replaces = ::stat(destination_.path.c_str(), &old) == 0;
    require(replaces ? ::access(destination_.path.c_str(), W_OK) == 0 : errno == ENOENT);
    if (draft == Draft::named || !open_unnamed_draft()) {
      const std::filesystem::path name = new_draft_name();
      require(buffer_.adopt(::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kReadAndWrite)));
      draft_name_ = name;
    }
    if (replaces) ::fchmod(buffer_.descriptor(), old.st_mode & ~mode_t(S_IFMT));
  }

  bool open_unnamed_draft() {
#ifdef O_TMPFILE
    const bool can_be_linked = ::access("/proc/self/fd", X_OK) == 0;
    return can_be_linked && buffer_.adopt(::open(folder().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, kReadAndWrite));
#else
    return false;
#endif
  }

  /// A link cannot replace a file, so the draft takes a name of its own first.
  void link_draft() {
    const std::string unnamed = concatenate("/proc/self/fd/", buffer_.descriptor());
    const std::filesystem::path name = new_draft_name();
    require(::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0);
    draft_name_ = name;
  }

  /// A file that is mounted by itself, as containers do, or that is another user's in a shared folder such as /tmp,
  /// may be written but not replaced.
  void copy_draft() const {
    require(errno == EBUSY || errno == EXDEV || errno == EPERM || errno == EACCES);
    std::ifstream draft(draft_name_, std::ios::binary);
    DescriptorBuffer copy;
    require(draft.is_open() && copy.adopt(::open(destination_.path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC)));
    std::copy(std::istreambuf_iterator<char>(draft), {}, std::ostreambuf_iterator<char>(&copy));
    if (copy.pubsync() != 0) fail(std::generic_category().message(copy.error()));
    require(::fsync(copy.descriptor()) == 0 || errno == EINVAL);
  }

  std::filesystem::path new_draft_name() {
    deferred_.emplace();
    return folder() / concatenate(".pairrank-", std::random_device()(), ".part");
  }

  /// Makes the rename last. The file is whole either way, so a failure is no error.
  void flush_folder() const {
    const int descriptor = ::open(folder().c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return;
    ::fsync(descriptor);
    ::close(descriptor);
  }

  [[nodiscard]] std::filesystem::path folder() const {
    return destination_.path.has_parent_path() ? destination_.path.parent_path() : ".";
  }

  void require(bool succeeded) const {
    if (!succeeded) fail(std::generic_category().message(errno));
  }

  [[noreturn]] void fail(const std::string& cause) const {
    reject("write_atomically", shown_.string(), ": cannot write it (", cause, ")",
           cure("name a file in a folder that exists, has room and may be written to"));
  }

  std::optional<DeferredSignals> deferred_;
  std::filesystem::path shown_;
  Destination destination_;
  std::filesystem::path draft_name_;
  DescriptorBuffer buffer_;
  std::ostream stream_{&buffer_};
};

}  // namespace detail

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
