// The samples were written by numpy.savez and numpy.savez_compressed.

#include <cstddef>
#include <stdexcept>
#include <string>

#include <pairrank/io/npz.hpp>

#include "support/catch.hpp"
#include "support/embedding_files.hpp"
#include "support/stored_sample.hpp"

namespace pairrank::testing {
namespace {

Embeddings read_sample(const std::string& name, EmbeddingFileOptions options = {}) {
  options.npz_reader = read_npz;
  return read_embeddings(stored_sample("npz/" + name), options);
}

RowMatrix<double> sample_rows() { return RowMatrix<double>{{1, 0.5}, {1, 0.25}, {-0.5, 2}, {-1.5, 2}}; }

}  // namespace

TEST_CASE(".npz: a matrix beside its labels and keys") {
  const Embeddings data = read_sample("compressed.npz");
  CHECK(values_of(data) == sample_rows());
  CHECK(data.identities == Names{"a", "a", "b", "b"});
  CHECK(data.keys == Names{"u0", "u1", "u2", "u3"});
  CHECK(data.inputs.at(0).used == std::vector<ColumnNote>{{"labels", "identity"}, {"paths", "key"}});
  CHECK_THROWS_WITH(read_sample("compressed.npz", {.identity = "who"}), says("no vector 'who'") && says("'labels'"));
}

TEST_CASE(".npz: labels from another file are joined by key, to either layout") {
  const Scratch scratch;
  for (const std::string name : {"compressed.npz", "by_key.npz"}) {
    const Embeddings data = read_sample(name, {.labels = scratch.write("utt2spk", "u3 z\nu1 y\nu2 y\nu0 x\n")});
    CHECK(values_of(data) == sample_rows());
    CHECK(data.identities == Names{"x", "y", "y", "z"});
  }
  CHECK(read_sample("by_key.npz", {.labels = stored_sample("npz/compressed.npz")}).identities.back() == "b");
}

TEST_CASE(".npz: of two matrices one is named, and a pickled array matters only if it is asked for") {
  CHECK_THROWS_WITH(read_sample("objects.npz"), says("no single matrix") && says("'boxes'"));
  CHECK(read_sample("objects.npz", {.keep = {"x"}}).identities == Names{"7", "7", "8", "8"});
  CHECK(values_of(read_sample("objects.npz", {.ignore = {"boxes"}})) == sample_rows());
  CHECK_THROWS_WITH(read_sample("objects.npz", {.identity = "names", .keep = {"x"}}), says("pickled Python objects"));
}

TEST_CASE(".npz: no damaged byte changes a value") {
  const Scratch scratch;
  for (const std::string name : {"compressed.npz", "by_key.npz"}) {
    const std::string whole = contents_of(stored_sample("npz/" + name));
    CHECK_THROWS_WITH(read_npz(scratch.write("cut.npz", whole.substr(0, whole.size() - 30))), says("truncated"));
    for (std::size_t at = 0; at < whole.size(); ++at) {
      std::string damaged = whole;
      damaged[at] ^= 0x10;
      try {
        const Embeddings data =
            read_embeddings(scratch.write("damaged.npz", damaged), {.labelled = false, .npz_reader = read_npz});
        CAPTURE(name, at);
        REQUIRE(data.rows() == 4);
        REQUIRE(values_of(data) == sample_rows());
      } catch (const std::invalid_argument& error) {
        REQUIRE_THAT(error.what(), says("damaged.npz"));
      }
    }
  }
}

}  // namespace pairrank::testing
