// The samples were written by numpy.savez and numpy.savez_compressed.

#include <cstddef>
#include <stdexcept>
#include <string>

#include <pairrank/io/npz.hpp>

#include "support/catch.hpp"
#include "support/embedding_files.hpp"
#include "support/npy_bytes.hpp"
#include "support/stored_sample.hpp"

namespace pairrank::testing {
namespace {

Embeddings read_sample(const std::string& name, EmbeddingFileOptions options = {}) {
  options.npz_reader = read_npz;
  return read_embeddings(stored_sample("npz/" + name), options);
}

using NpzArrays = std::vector<std::pair<std::string, std::string>>;

Embeddings read_zipped(const NpzArrays& arrays, EmbeddingFileOptions options = {}) {
  const Scratch scratch;
  zip_t* const archive = zip_open(scratch.path("e.npz").c_str(), ZIP_CREATE, nullptr);
  for (const auto& [name, bytes] : arrays)
    zip_file_add(archive, (name + ".npy").c_str(), zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
  REQUIRE(zip_close(archive) == 0);
  options.npz_reader = read_npz;
  return read_embeddings(scratch.path("e.npz"), options);
}

std::string npy_doubles(const std::string& shape, const std::vector<double>& values) {
  return npy_bytes("<f8", shape, bytes_of(values));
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

TEST_CASE(".npz: of several vectors of labels one is named") {
  const std::string rows = npy_doubles("2, 2", {1, 2, 3, 4}), train = npy_doubles("2,", {1e5, 2}),
                    test = npy_doubles("2,", {3, 4});
  CHECK(read_zipped({{"X", rows}, {"y", train}}).identities == Names{"100000", "2"});
  for (const Names& names : {Names{"X", "y", "X_test", "y_test"}, Names{"arr_0", "arr_1", "arr_2", "arr_3"}}) {
    const NpzArrays splits{{names[0], rows}, {names[1], train}, {names[2], rows}, {names[3], test}};
    CHECK_THROWS_WITH(read_zipped(splits, {.keep = {names[2]}}), says(names[3]) && says("`identity`"));
    CHECK(read_zipped(splits, {.identity = names[3], .keep = {names[2]}}).identities == Names{"3", "4"});
  }
}

TEST_CASE(".npz: rows whose keys may be pickled are not joined by order unasked") {
  const Scratch scratch;
  const NpzArrays arrays{{"x", npy_doubles("2, 2", {1, 2, 3, 4})}, {"paths", npy_bytes("|O", "2,", "\x80\4")}};
  const std::string labels = scratch.write("labels", "path,identity\nv,b\nu,a\n");
  CHECK_THROWS_WITH(read_zipped(arrays, {.labels = labels}),
                    says("'paths'") && says("astype(str)") && says("`by_order`"));
  CHECK(read_zipped(arrays, {.labels = labels, .by_order = true}).identities == Names{"b", "a"});
}

TEST_CASE(".npz: weights may be fractions, vectors may have idle axes, and other arrays are not unpacked") {
  const std::string unreadable = npy_bytes("<i8", "1, 2", bytes_of<std::int64_t>({std::int64_t(1) << 60, 0}));
  const NpzArrays arrays{{"embeddings", npy_doubles("2, 2", {1, 2, 3, 4})},
                         {"labels", npy_doubles("2,", {1, 1})},
                         {"det_score", npy_doubles("2,", {0.25, 0.5})},
                         {"faces", unreadable}};
  const Embeddings weighed = read_zipped(arrays, {.weight = "det_score"});
  CHECK(weighed.weights == std::vector{0.25, 0.5});
  CHECK(weighed.inputs[0].left_out == std::vector<ColumnNote>{{"faces", "it was not asked for"}});
  const Embeddings by_key =
      read_zipped({{"u", npy_doubles("1, 1, 2", {1, 2})}, {"v", npy_doubles("1, 1, 2", {3, 4})}}, {.labelled = false});
  CHECK((by_key.keys == Names{"u", "v"} && values_of(by_key) == values_of(weighed)));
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
