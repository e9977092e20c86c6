#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include <pairrank/matcher/stock_matcher.hpp>
#include <pairrank/pairs/hamming.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "every_way.hpp"
#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

using Codes = RowMatrix<std::uint8_t>;

Codes random_codes(Index rows, Index bytes, std::uint64_t seed) {
  RandomStream random(seed);
  return Codes::NullaryExpr(rows, bytes, [&] { return std::uint8_t(random.below(256)); });
}

RowMatrix<float> unpacked(const Codes& codes) {
  return RowMatrix<float>::NullaryExpr(codes.rows(), 8 * codes.cols(),
                                       [&](Index row, Index bit) { return float(codes(row, bit / 8) >> bit % 8 & 1); });
}

}  // namespace

TEST_CASE("the Hamming score is minus the squared distance of the unpacked bits, on every kernel") {
  const Index bytes = GENERATE(1, 8, 13, 256);
  const Codes probes = random_codes(11, bytes, 1);
  const Codes gallery = random_codes(547, bytes, 2);
  const RowMatrix<double> expected = score_matrix(unpacked(probes), unpacked(gallery), Euclidean{});
  check_tiles_and_lists(probes, gallery, Hamming{}, expected);
  CHECK(Hamming{}(probes.row(3), gallery.row(9)) == expected(3, 9));
  CHECK(score_matrix(unpacked(probes), unpacked(gallery), Hamming{}) == expected);
  CHECK(score_matrix(probes.cast<float>(), gallery.cast<float>(), stock_matcher("hamming")) == expected);
  CHECK(score_matrix(probes.cast<double>().array() - 128, gallery.cast<double>().array() - 128, Hamming{}) == expected);
}

TEST_CASE("the Hamming curve of one set is that of its unpacked bits") {
  const Codes codes = random_codes(700, 5, 3);
  std::vector<int> identities(700);
  for (int row = 0; row < 700; ++row) identities[row] = row % 100;
  const RocCurve expected = pair_roc(unpacked(codes), identities, Euclidean{});
  for_each_instruction_set([&] {
    const RocCurve curve = pair_roc(codes, identities, Hamming{});
    CHECK(curve.auc() == expected.auc());
    CHECK(curve.at_fpr(0.01).false_accepts == expected.at_fpr(0.01).false_accepts);
  });
}

TEST_CASE("a wide integer brings all its bits") {
  const std::vector<std::array<std::uint64_t, 2>> words{{~0ULL, 1}, {0, 3}};
  CHECK(score_matrix(words, words, Hamming{}) == RowMatrix<double>{{0, -65}, {-65, 0}});
  const RowMatrix<std::int16_t> halves{{-1, 0, 0}, {0, 0, 256}};
  CHECK(score_matrix(halves, halves, Hamming{})(0, 1) == -17);
}

TEST_CASE("what is not packed bits is refused") {
  const auto score = [](const RowMatrix<float>& rows) { return score_matrix(rows, rows, Hamming{}); };
  CHECK_THROWS_WITH(score(RowMatrix<float>{{1, 2}, {3, 0.5F}}), says("holds 0.5 at row 1"));
  CHECK_THROWS_WITH(score(RowMatrix<float>{{1, 256}}), says("so it is not all bytes"));
  CHECK_THROWS_WITH(score(RowMatrix<float>{{200, -3}}), says("so it is not all bytes"));
  CHECK_THROWS_WITH(score(RowMatrix<float>{{1, NAN}}), says("so it is not all bytes"));
  CHECK_THROWS_WITH(score(RowMatrix<float>(2, 0)), says("has no column"));
  CHECK_THROWS_WITH(score(2 * unpacked(random_codes(3, 2, 4)).array() - 1), says("signs and not packed bits"));
  CHECK_THROWS_WITH(Hamming{}(std::vector{1, 2}, std::vector{1}), says("pass rows of one length"));
}

}  // namespace pairrank::testing
