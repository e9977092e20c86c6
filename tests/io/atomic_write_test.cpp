#include <csignal>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <iterator>
#include <ostream>
#include <stdexcept>
#include <string>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <pairrank/io/atomic_write.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

/// Runs `body` in a child process, and returns the signal that ended it, or 0.
int ending_signal_of(const std::function<void()>& body) {
  std::fflush(stdout);
  const pid_t child = ::fork();
  if (child == 0) {
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
    body();
    ::_exit(0);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

auto files_in(const Scratch& scratch) {
  return std::distance(std::filesystem::directory_iterator(scratch.folder()), {});
}

}  // namespace

TEST_CASE("atomic write: a failure leaves the old file and no other") {
  const Scratch scratch;
  const auto path = scratch.write("out.txt", "old");
  const auto interrupted = [](std::ostream& out) {
    out << "half" << std::flush;
    throw std::runtime_error("interrupted");
  };
  CHECK_THROWS_WITH(write_atomically(path, interrupted), "interrupted");
  CHECK_THROWS_WITH(write_atomically(path, [](std::ostream& out) { out.setstate(std::ios::badbit); }),
                    says("cannot write"));
  check_writable(path);
  check_writable(scratch.path("new.txt"));
  CHECK(contents_of(path) == "old");
  CHECK(files_in(scratch) == 1);
}

TEST_CASE("atomic write: links and permissions survive") {
  namespace fs = std::filesystem;
  const Scratch scratch;
  const auto path = scratch.write("out.txt", "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path, scratch.path("link"));
  write_atomically(scratch.path("link"), [](std::ostream& out) { out << "new"; });
  CHECK(contents_of(path) == "new");
  CHECK(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("atomic write: a file that may be written but not replaced is written in place") {
  namespace fs = std::filesystem;
  if (::geteuid() != 0) {
    std::puts("SKIPPED: needs root, to make a file of another user's");
    return;
  }
  const Scratch scratch;
  const auto path = scratch.write("out.txt", "old and longer");
  fs::permissions(scratch.folder(), fs::perms::all | fs::perms::sticky_bit);
  fs::permissions(path, fs::perms::all);
  ending_signal_of([&] {
    constexpr uid_t kNobody = 65534;
    if (::setuid(kNobody) != 0) return;
    try {
      write_atomically(path, [](std::ostream& out) { out << "new"; });
    } catch (const Error& error) {
      std::fputs(error.what(), stderr);
    }
  });
  CHECK(contents_of(path) == "new");
  CHECK(files_in(scratch) == 1);
}

TEST_CASE("atomic write: a signal leaves a whole file and no other") {
  using Draft = detail::PendingFile::Draft;
  const int signal = GENERATE(SIGINT, SIGTERM);
  const Draft draft = GENERATE(Draft::unnamed_if_possible, Draft::named);
  const Scratch scratch;
  const auto path = scratch.write("out.txt", "old");
  CHECK(signal == ending_signal_of([&] {
          detail::PendingFile file(path, draft);
          file.stream() << "half" << std::flush;
          std::raise(signal);
          file.stream() << " and half";
          file.commit();
        }));
  CHECK((contents_of(path) == "old" || contents_of(path) == "half and half"));
  CHECK(files_in(scratch) == 1);
}

TEST_CASE("atomic write: a log that the standard output goes to is added to") {
  const Scratch scratch;
  const auto log = scratch.write("job.log", "earlier\n");
  std::filesystem::create_symlink("/dev/stdout", scratch.path("link"));
  const std::string name = GENERATE("/dev/stdout", "/dev/fd/1", "link", "job.log");
  const int mode = GENERATE(O_APPEND, O_TRUNC);
  ending_signal_of([&] {
    ::dup2(::open(log.c_str(), O_WRONLY | mode), STDOUT_FILENO);
    std::fputs("before\n", stdout);
    check_writable(scratch.folder() / name);
    write_atomically(scratch.folder() / name, [](std::ostream& out) { out << "curve\n"; });
    std::fputs("after\n", stdout);
    std::fflush(stdout);
  });
  CHECK(contents_of(log) == std::string(mode == O_APPEND ? "earlier\n" : "") + "before\ncurve\nafter\n");
}

TEST_CASE("atomic write: any open descriptor is added to, if it may be") {
  const Scratch scratch;
  const auto log = scratch.write("job.log", "earlier\n");
  const int appending = ::open(log.c_str(), O_WRONLY | O_APPEND);
  const int reading = ::open(log.c_str(), O_RDONLY);
  write_atomically("/dev/fd/" + std::to_string(appending), [](std::ostream& out) { out << "curve\n"; });
  CHECK_THROWS_WITH(check_writable("/dev/fd/" + std::to_string(reading)), says("open for reading only"));
  ::close(appending);
  ::close(reading);
  CHECK(contents_of(log) == "earlier\ncurve\n");
}

TEST_CASE("atomic write: the stream takes more than its buffer") {
  const Scratch scratch;
  const std::string body(200'000, 'x');
  write_atomically(scratch.path("out"), [&](std::ostream& out) { out << "!" << body; });
  CHECK(contents_of(scratch.path("out")) == "!" + body);
}

TEST_CASE("atomic write: an unwritable path is named with the cause") {
  const Scratch scratch;
  CHECK_THROWS_WITH(check_writable(scratch.path("no/out.txt")), says("no/out.txt: cannot write it (No such file"));
  CHECK_THROWS_WITH(check_writable(scratch.folder()), says("it is a folder"));
}

}  // namespace pairrank::testing
