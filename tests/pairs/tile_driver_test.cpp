#include <algorithm>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/pairs/tile_driver.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("the shares of a plan visit each pair of a staircase once") {
  RandomStream random(GENERATE(range(0U, 20U)));
  const Index rows = random.below(60);
  detail::Staircase region;
  Eigen::MatrixXi expected = Eigen::MatrixXi::Zero(rows, 300);
  for (detail::Span span; std::ssize(region.columns) < rows;) {
    span.begin += random.below(4);
    span.end = std::max(span.begin, span.end + random.below(5));
    expected.row(std::ssize(region.columns)).segment(span.begin, span.size()).setOnes();
    region.columns.push_back(span);
  }
  const detail::BlockPlan plan({&region, 1}, {1 + random.below(9), 1 + random.below(20)});
  CHECK(plan.pairs() == expected.sum());
  detail::ThreadTeam team("test", 2);
  Eigen::MatrixXi visits = Eigen::MatrixXi::Zero(rows, 300);
  for (Index share = 0; share < 3; ++share)
    detail::walk_blocks(plan, {team, {}, "pairs", {share, 3}}, [&](const detail::Block& block, int) {
      for (Index row = block.rows.begin; row < block.rows.end; ++row)
        for (Index column = block.columns_of(row).begin; column < block.columns_of(row).end; ++column)
          ++visits(row, column);
    });
  CHECK(visits == expected);
}

TEST_CASE("a walk reports rising progress up to its total, and can be stopped") {
  const auto region = detail::Staircase::upper_triangle(100);
  const detail::BlockPlan plan({&region, 1}, {8, 8});
  detail::ThreadTeam team("test", GENERATE(1, 2));
  std::vector<std::int64_t> heard;
  const ProgressCallback listen = [&](const Progress& progress) {
    heard.push_back(progress.done);
    return Flow::proceed;
  };
  detail::walk_blocks(plan, {team, listen}, [](const detail::Block&, int) {});
  CHECK(std::ranges::is_sorted(heard));
  CHECK(heard.back() == 4950);
  const ProgressCallback stop = [](const Progress&) { return Flow::stop; };
  CHECK_THROWS_AS(detail::walk_blocks(plan, {team, stop}, [](const detail::Block&, int) {}), Cancelled);
}

}  // namespace pairrank::testing
