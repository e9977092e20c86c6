#include <bit>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>
#include <variant>
#include <vector>

#include <pairrank/io/npy.hpp>

#include "support/catch.hpp"
#include "support/npy_bytes.hpp"
#include "support/random_data.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

template <class Stored, class Expected>
void check_npy_type(const std::string& type) {
  const Scratch scratch;
  const Stored last = std::is_signed_v<Stored> ? Stored(-6) : Stored(200);
  const RowMatrix<Expected> expected{{1, 2, 3}, {4, 5, Expected(last)}};
  for (const char version : {'\1', '\2', '\3'})
    for (const bool fortran : {false, true})
      for (const auto order : {std::endian::little, std::endian::big}) {
        CAPTURE(type, int(version), fortran, order);
        const auto values =
            fortran ? std::vector<Stored>{1, 4, 2, 5, 3, last} : std::vector<Stored>{1, 2, 3, 4, 5, last};
        const std::string descr = (order == std::endian::big ? ">" : "<") + type;
        const auto path = scratch.write("a.npy", npy_bytes(descr, "2, 3", bytes_of(values, order), fortran, version));
        CHECK((std::get<SharedRows<Expected>>(read_npy(path)) == expected));
        CHECK((std::get<SharedRows<Expected>>(map_npy(path)) == expected));
      }
}

}  // namespace

TEST_CASE("npy: every type, version, storage order and byte order gives the same matrix") {
  check_npy_type<float, float>("f4");
  check_npy_type<double, double>("f8");
  check_npy_type<std::int8_t, double>("i1");
  check_npy_type<std::int16_t, double>("i2");
  check_npy_type<std::int32_t, double>("i4");
  check_npy_type<std::int64_t, double>("i8");
  check_npy_type<std::uint8_t, double>("u1");
  check_npy_type<std::uint16_t, double>("u2");
  check_npy_type<std::uint32_t, double>("u4");
  check_npy_type<std::uint64_t, double>("u8");
}

TEST_CASE("npy: every float16 value is read exactly") {
  std::vector<std::uint16_t> patterns(65536);
  for (std::size_t k = 0; k < patterns.size(); ++k) patterns[k] = std::uint16_t(k);
  const Scratch scratch;
  const auto path = scratch.write("h.npy", npy_bytes(">f2", "65536,", bytes_of(patterns, std::endian::big)));
  const auto values = std::get<SharedRows<float>>(read_npy(path));
  Index wrong = 0;
  for (const std::uint16_t bits : patterns) {
    const auto expected = float(Eigen::numext::bit_cast<Eigen::half>(bits));
    wrong += std::isnan(expected) ? !std::isnan(values(bits, 0)) : values(bits, 0) != expected;
  }
  CHECK(wrong == 0);
}

TEST_CASE("npy: further axes are flattened in C order") {
  const Scratch scratch;
  const auto path = scratch.write("a.npy", npy_bytes("|u1", "2L, 2L, 2L", "\1\5\3\7\2\6\4\10", true));
  CHECK((read_npy<float>(path) == RowMatrix<float>{{1, 2, 3, 4}, {5, 6, 7, 8}}));
  CHECK(read_npy<double>(scratch.write("one.npy", npy_bytes("|b1", "", "\1")))(0, 0) == 1);
}

TEST_CASE("npy: what is written is read back bit for bit") {
  const Scratch scratch;
  const Eigen::MatrixXd by_column = normal_rows<double>(37, 5, 1);
  write_npy(scratch.path("a.npy"), by_column);
  CHECK((std::get<SharedRows<double>>(read_npy(scratch.path("a.npy"))) == by_column));
  const RowMatrix<float> by_row = normal_rows<float>(9, 7, 2);
  write_npy(scratch.path("a.npy"), by_row.leftCols(3));
  CHECK((std::get<SharedRows<float>>(read_npy(scratch.path("a.npy"))) == by_row.leftCols(3)));
  CHECK((contents_of(scratch.path("a.npy")).size() - sizeof(float) * 27) % 64 == 0);
  write_npy(scratch.path("a.npy"), Eigen::Vector3d(1, 2, 3));
  CHECK_THAT(contents_of(scratch.path("a.npy")), says("'shape': (3,)"));
}

TEST_CASE("npy: a mapped array is the file itself, and outlives its name") {
  const Scratch scratch;
  const std::string path = scratch.path("a.npy");
  write_npy(path, RowMatrix<float>{{1, 2}, {3, 4}});
  SharedRows<float> mapped;
  mapped = std::get<SharedRows<float>>(map_npy(path));
  const auto copied = std::get<SharedRows<float>>(read_npy(path));
  std::fstream(path, std::ios::in | std::ios::out | std::ios::binary).seekp(-4, std::ios::end)
      << bytes_of(std::vector{9.0F}, std::endian::native);
  write_npy(path, RowMatrix<float>::Zero(1, 1));
  CHECK((mapped == RowMatrix<float>{{1, 2}, {3, 9}}));
  CHECK(copied(1, 1) == 4);
}

TEST_CASE("npy: labels keep all their digits and letters") {
  const Scratch scratch;
  const std::vector<std::int64_t> ids{(1LL << 60) + 1, -4};
  const auto path = scratch.write("a.npy", npy_bytes("<i8", "2,", bytes_of(ids)));
  CHECK(read_npy_labels(path) == std::vector<std::string>{"1152921504606846977", "-4"});
  CHECK_THROWS_WITH(read_npy(path), says("at row 0 (counting from 0) is beyond 2^53"));
  const std::vector<char32_t> names{U'Z', U'o', U'\u00eb', U'A', U'l', 0};
  CHECK(read_npy_labels(scratch.write("u.npy", npy_bytes("<U3", "2,", bytes_of(names)))) ==
        std::vector<std::string>{"Zo\xC3\xAB", "Al"});
}

TEST_CASE("npy: a damaged file is refused before memory is allocated") {
  const Scratch scratch;
  const auto read = [&](const std::string& bytes) { return read_npy(scratch.write("bad.npy", bytes)); };
  const std::string whole = npy_bytes("<f4", "2, 2", std::string(16, '\0'));
  for (std::size_t size = 0; size < whole.size(); ++size)
    CHECK_THROWS_WITH(read(whole.substr(0, size)), says("truncated"));
  CHECK_THROWS_WITH(read(whole + whole), says("several arrays"));
  CHECK_THROWS_WITH(read(npy_bytes("<f4", "4611686018427387904, 4", "abcd")), says("bad.npy: its header claims"));
  CHECK_THROWS_WITH(read(npy_bytes("<f4", "4611686018427387904, 0", "")), says("empty"));
  CHECK_THROWS_WITH(read(npy_bytes("<f4", "-1, 4", "")), says("'shape'"));
  CHECK_THROWS_WITH(read(npy_bytes("|O", "1,", "x")), says("pickled"));
  CHECK_THROWS_WITH(read(npy_bytes("<c8", "1,", "12345678")), says("'<c8' is not supported"));
  CHECK_THROWS_WITH(read(npy_bytes("<f4", "1,", "abcd", false, 4)), says("version 4"));
  CHECK_THROWS_WITH(read(std::string("\x93NUMPY\2\0\xff\xff\xff\xff", 12)), says("the limit is 65535"));
  CHECK_THROWS_WITH(read("PK\3\4 an archive"), says(".npz"));
  CHECK_THROWS_WITH(read_npy(scratch.path("absent.npy")), says("absent.npy: cannot open it"));
  CHECK_THROWS_WITH(read_npy(scratch.folder()), says("folder"));
}

}  // namespace pairrank::testing
