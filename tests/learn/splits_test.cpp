#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <pairrank/learn/splits.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

std::vector<int> uneven_identities() {  // identity k has k % 7 + 1 rows, interleaved
  std::vector<int> identities;
  for (int copy = 0; copy < 7; ++copy)
    for (int identity = 0; identity < 70; ++identity)
      if (identity % 7 >= copy) identities.push_back(identity);
  return identities;
}

void check_partition(const RowSplit& split, Index count) {
  CHECK(std::ranges::is_sorted(split.training));
  CHECK(std::ranges::is_sorted(split.held_out));
  std::vector<Index> rows;
  std::ranges::merge(split.training, split.held_out, std::back_inserter(rows));
  CHECK(rows == detail::all_rows(count));
}

std::set<int> distinct_at(const std::vector<int>& labels, const std::vector<Index>& rows) {
  const auto taken = take_entries(labels, rows);
  return {taken.begin(), taken.end()};
}

}  // namespace

TEST_CASE("a split by identity keeps each on one side, and sizes in proportion") {
  const auto identities = uneven_identities();
  const RowSplit split = split_by_identity(identities, {.share = 0.2, .seed = GENERATE(0U, 1U, 2U)});
  check_partition(split, std::ssize(identities));
  CHECK(distinct_at(identities, split.held_out).size() == 14);
  CHECK(distinct_at(identities, split.training).size() == 56);
  CHECK(split.held_out.size() == identities.size() / 5);
  CHECK(split.held_out != split_by_identity(identities, {.seed = 9}).held_out);
}

TEST_CASE("folds hold out each identity or row once") {
  const auto identities = uneven_identities();
  const bool by_identity = GENERATE(true, false);
  std::vector<Index> held;
  for (const RowSplit& fold : by_identity ? folds_by_identity(identities) : folds_within_classes(identities)) {
    check_partition(fold, std::ssize(identities));
    CHECK(fold.held_out.size() == identities.size() / 5);
    if (by_identity) CHECK(distinct_at(identities, fold.held_out).size() == 14);
    held.insert(held.end(), fold.held_out.begin(), fold.held_out.end());
  }
  std::ranges::sort(held);
  CHECK(held == detail::all_rows(std::ssize(identities)));
}

TEST_CASE("a split within classes takes the same share of each") {
  std::vector<std::string> labels(100, "common");
  std::fill_n(labels.begin() + 30, 20, "rare");
  const RowSplit split = split_within_classes(labels, {.share = 0.25, .seed = 3});
  check_partition(split, 100);
  CHECK(split.held_out.size() == 25);
  CHECK(std::ranges::count(take_entries(labels, split.held_out), "rare") == 5);
}

TEST_CASE("splits leave neither side empty, or say why not") {
  CHECK(split_by_identity(std::vector{4, 4, 9}, {.share = 0.001}).held_out.size() < 3);
  CHECK_FALSE(split_by_identity(std::vector{4, 4, 9}, {.share = 0.001}).held_out.empty());
  CHECK_THROWS_WITH(split_by_identity(std::vector{4, 4}), says("needs 2 identities or more, and there are 1"));
  CHECK_THROWS_WITH(split_by_identity(std::vector{4, 5}, {.share = 1}), says("`share` is 1"));
  CHECK_THROWS_WITH(folds_by_identity(std::vector{4, 5}), says("`folds` is 5 but there are 2 identities"));
  CHECK_THROWS_WITH(take_rows(Eigen::Matrix2d::Identity(), std::vector<Index>{2}), says("names row 2"));
  CHECK(take_rows(Eigen::Matrix2d::Identity(), std::vector<Index>{1, 1})(0, 1) == 1);
}

}  // namespace pairrank::testing
