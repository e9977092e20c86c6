#pragma once

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <locale>
#include <optional>
#include <ostream>
#include <random>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <pairrank/core/checks.hpp>
#include <pairrank/io/detail/descriptor_buffer.hpp>
#include <pairrank/io/detail/destination.hpp>

namespace pairrank::detail {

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
    require(std::rename(draft_name_.c_str(), destination_.path.c_str()) == 0);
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

}  // namespace pairrank::detail
