#include <cstdint>
#include <vector>

#include "everything.hpp"

namespace user {
namespace {

/// Twice the dot product, plus one.
struct DoubledDot {
  [[nodiscard]] static Comparison comparison() { return Comparison::dot; }
  [[nodiscard]] static RowTerms row_terms(const RowsRef<double>& points) {
    const Eigen::VectorXd ones = Eigen::VectorXd::Ones(points.rows());
    return {.probe_scales = ones, .probe_offsets = ones, .gallery_scales = ones, .gallery_offsets = 0 * ones};
  }
};

}  // namespace

TEST_CASE("a scale and an offset for each row") {
  const Rows rows{{1, 2}, {3, 4}};
  CHECK(score_matrix(rows, rows, DoubledDot{})(0, 1) == 23);
}

TEST_CASE("the resolution of scores") {
  const ScoreResolution resolution = score_resolution(People().rows, Cosine{}).value();
  CHECK(resolution.rounding < resolution.spread);
  CHECK(!resolution.too_coarse());
}

TEST_CASE("rows as people hold them, and packed bits") {
  const std::vector<std::vector<std::uint8_t>> codes{{0b0011, 0}, {0b0101, 255}};
  static_assert(NumberRows<decltype(codes)>);
  CHECK(score_matrix(codes, codes, Dot{})(0, 1) == 15);
  CHECK(score_matrix(codes, codes, Hamming{})(0, 1) == -10);
  CHECK(Hamming{}(codes[0], codes[1]) == -10);
}

}  // namespace user
