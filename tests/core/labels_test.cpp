#include <algorithm>
#include <array>
#include <cstdint>
#include <ranges>
#include <string>
#include <vector>

#include <pairrank/core/labels.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("labels of any kind are numbered in ascending order") {
  const std::vector<int> codes{2, 0, 2, 1};
  CHECK(encode_labels(std::vector<long>{1L << 40, -3, 1L << 40, 7}).codes == codes);
  CHECK(encode_labels(Eigen::Vector4i(9, 1, 9, 5)).codes == codes);
  CHECK(encode_labels(Eigen::Vector4i(9, 1, 9, 5) * 2).classes == std::vector{2, 10, 18});
  CHECK(encode_labels(std::vector<bool>{true, false}).codes == std::vector{1, 0});
  const auto words = encode_labels(std::array{"pear", "fig", "pear", "lime"});
  CHECK(words.codes == codes);
  CHECK(words.classes == std::vector<std::string>{"fig", "lime", "pear"});
  STATIC_REQUIRE(!LabelRange<std::vector<double>>);
}

TEST_CASE("labels that are made on demand are numbered as stored ones are") {
  const auto name_of = [](int row) { return std::string(row % 40, 'x') + std::to_string(row * 7919 % 1000); };
  const auto made = encode_labels(std::views::iota(0, 3000) | std::views::transform(name_of));
  REQUIRE(made.classes.size() == 1000);
  CHECK(std::ranges::is_sorted(made.classes));
  for (int row = 0; row < 3000; ++row) REQUIRE(made.classes[made.codes[row]] == name_of(row));
  CHECK(encode_labels(std::vector<std::uint64_t>{~0ULL, 1, ~0ULL}).codes == std::vector{1, 0, 1});
}

TEST_CASE("rows are listed class by class, in row order") {
  const detail::RowsByClass classes(std::vector{2, 0, 2, 0, 0}, 3);
  CHECK(classes.rows == std::vector<Index>{1, 3, 4, 0, 2});
  CHECK(classes.rows_of(1).empty());
  CHECK(classes.positions(2).begin == 3);
}

}  // namespace pairrank::testing
