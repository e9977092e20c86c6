#include <filesystem>
#include <iterator>
#include <ostream>
#include <stdexcept>

#include <pairrank/io/atomic_write.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {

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
  CHECK(std::distance(std::filesystem::directory_iterator(scratch.folder()), {}) == 1);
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

TEST_CASE("atomic write: an unwritable path is named with the cause") {
  const Scratch scratch;
  CHECK_THROWS_WITH(check_writable(scratch.path("no/out.txt")), says("no/out.txt: cannot write it (No such file"));
  CHECK_THROWS_WITH(check_writable(scratch.folder()), says("it is a folder"));
}

}  // namespace pairrank::testing
