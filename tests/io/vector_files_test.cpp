#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "support/catch.hpp"
#include "support/embedding_files.hpp"
#include "support/npy_bytes.hpp"
#include "support/real_data.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

Embeddings read_vectors(const std::string& path) { return read_embeddings(path, {.labelled = false}); }

std::string int32_bytes(std::int32_t value) { return bytes_of<std::int32_t>({value}); }

template <class T>
std::string kaldi_entry(const std::string& key, const std::vector<T>& values) {
  return key + std::string(" \0B", 3) + (sizeof(T) == 4 ? "FV \4" : "DV \4") + int32_bytes(int(values.size())) +
         bytes_of(values);
}

}  // namespace

TEST_CASE("Kaldi archives: text and binary give the same vectors") {
  const Scratch scratch;
  const RowMatrix<double> expected{{1, -2.5}, {3, 4}};
  const std::string one_row =
      std::string("b \0BDM \4", 8) + int32_bytes(1) + "\4" + int32_bytes(2) + bytes_of<double>({3, 4});
  for (const std::string& bytes :
       {std::string("a  [ 1 -2.5 ]\r\nb  [\n  3 4 ]\n"), kaldi_entry<double>("a", {1, -2.5}) + one_row}) {
    const Embeddings archive = read_vectors(scratch.write("x.ark", bytes));
    CHECK(archive.keys == std::vector<std::string>{"a", "b"});
    CHECK(std::get<SharedRows<double>>(archive.vectors) == expected);
  }
}

TEST_CASE("Kaldi archives: damage is named") {
  const Scratch scratch;
  const auto read = [&](const std::string& bytes) { return read_vectors(scratch.write("x.ark", bytes)); };
  const std::string first = kaldi_entry<float>("a", {1, 2}), second = kaldi_entry<float>("b", {3, 4});
  for (std::size_t size = 1; size < second.size(); ++size)
    CHECK_THROWS_WITH(read(first + second.substr(0, size)), says("truncated"));
  CHECK_THROWS_WITH(read(first + second + first), says("the entry 'a' is a duplicate of entry 1"));
  CHECK_THROWS_WITH(read("a [ 1 ]\n\nb [ 2 ]\na [ 3 ]\n"), says("line 4: the entry 'a' is a duplicate of line 1"));
  CHECK_THROWS_WITH(read(first + kaldi_entry<float>("b", {3})), says("'b' has 1 values, and the first has 2"));
  CHECK_THROWS_WITH(read(std::string("a \0BFV \4", 8) + int32_bytes(2000000000)), says("truncated"));
  CHECK_THROWS_WITH(read(std::string("a \0BCM2 ", 8)), says("compressed"));
  CHECK_THROWS_WITH(read("a [ 1 2 ]\nb [ 1 ]\n"), says("line 2: the entry 'b' has 1 values"));
  CHECK_THROWS_WITH(read("a [\n1 2\n3 4 ]\n"), says("line 1: the entry 'a' is not one line of numbers"));
  CHECK_THROWS_WITH(read("a [ 0,5 1,5 ]\n"), says("between spaces"));
  CHECK_THROWS_WITH(read("a [ 1 2 ]\nb [ 1 2"), says("line 2") && says("truncated"));
  CHECK_THROWS_WITH(read("a x.ark:2\n"), says("scp"));
}

TEST_CASE("Kaldi archives: real x-vectors equal their .npy copy") {
  if (skipped_without(data_file("vivos-xvectors"))) return;
  const Embeddings archive = read_vectors(data_file("vivos-xvectors/xvector.ark"));
  CHECK(archive.keys.size() == 760);
  CHECK((std::get<SharedRows<float>>(archive.vectors) == read_npy<float>(data_file("vivos-xvectors/embeddings.npy"))));
}

TEST_CASE("fvecs: every vector's length is checked") {
  const Scratch scratch;
  const auto read = [&](const std::string& bytes) { return values_of(read_vectors(scratch.write("x.fvecs", bytes))); };
  const std::string first = int32_bytes(2) + bytes_of<float>({1, 2}), values = bytes_of<float>({3, 4});
  CHECK(read(first + int32_bytes(2) + values) == RowMatrix<double>{{1, 2}, {3, 4}});
  CHECK_THROWS_WITH(read(first + int32_bytes(5) + values), says("at row 1 (counting from 0) has length 5"));
  CHECK_THROWS_WITH(read(first + values), says("truncated"));
  CHECK_THROWS_WITH(read(int32_bytes(-1) + values), says("not an fvecs file"));
}

}  // namespace pairrank::testing
