#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>

#include <pairrank/io/checkpoint_file.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {

TEST_CASE("checkpoint file: what is saved comes back, and any changed or missing byte is noticed") {
  const Scratch scratch;
  const std::string path = scratch.path("c");
  const PairRocCheckpoint saved{~std::uint64_t(0), {{0.1, 512, {0, 1, std::int64_t(1) << 62}}, {-HUGE_VAL, 0, {}}}};
  save_checkpoint(path, saved);
  CHECK(load_checkpoint(path) == saved);
  const std::string bytes = contents_of(path);
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    CAPTURE(at);
    std::string changed = bytes;
    changed[at] ^= 0x40;
    const char* const cause = at < 20 ? "not a pairrank checkpoint" : at < 28 ? "update pairrank" : "damaged";
    CHECK_THROWS_WITH(load_checkpoint(scratch.write("c", changed)), says(cause));
    CHECK_THROWS_WITH(load_checkpoint(scratch.write("c", bytes.substr(0, at))), says(at < 20 ? cause : "truncated"));
  }
  CHECK_THROWS_WITH(load_checkpoint(scratch.write("c", bytes + "x")), says("damaged"));
}

TEST_CASE("checkpoint file: the sample of version 1 loads, and that of version 2 is written again byte for byte") {
  const std::string folder = PAIRRANK_SOURCE_DIR "/tests/io/samples/checkpoints/";
  const PairRocCheckpoint first = load_checkpoint(folder + "version_1.checkpoint");
  CHECK((first.passes.size() == 1 && first.passes.at(0).columns_done == 256));
  const Scratch scratch;
  save_checkpoint(scratch.path("c"), first);
  CHECK(load_checkpoint(scratch.path("c")) == first);
  save_checkpoint(scratch.path("c"), load_checkpoint(folder + "version_2.checkpoint"));
  CHECK(contents_of(scratch.path("c")) == contents_of(folder + "version_2.checkpoint"));
}

}  // namespace pairrank::testing
