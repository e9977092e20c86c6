#include <string>
#include <vector>

#include <pairrank/tables/groups.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

TableGroups groups_in(const std::string& more_rows, const GroupedColumns& columns) {
  const Scratch scratch;
  const std::string text = "paid,town,age\nyes,Oslo,24\nno,Bern,25\nyes,Rome,60\nno,Oslo,61\n" + more_rows;
  return grouped_labels_in(read_table(scratch.write("loans.csv", text)), columns);
}

TEST_CASE("a table's groups are a column's values, some of them against the rest, or a range") {
  const TableGroups by_column = groups_in("", {"paid", "yes", "town"});
  CHECK(by_column.labels.names() == std::vector<std::string>{"Bern", "Oslo", "Rome"});
  CHECK(by_column.labels.cells() == std::vector{3, 0, 5, 2});
  CHECK(by_column.notes.empty());
  const GroupedLabels by_value = groups_in("", {"paid", "yes", "town", {"Oslo", "Bern"}}).labels;
  CHECK(by_value.names().back() == "Oslo or Bern");
  CHECK(by_value.cells() == std::vector{3, 2, 1, 2});
  CHECK(groups_in("", {"paid", "yes", "town,age"}).labels.names().at(1) == "Oslo, 24");
  const GroupedLabels by_range = groups_in("", {"paid", "no", "age", {}, Interval{25, 60}}).labels;
  CHECK(by_range.names() == std::vector<std::string>{"outside 25 to 60", "25 to 60"});
  CHECK(by_range.cells() == std::vector{0, 3, 2, 1});
}

TEST_CASE("a label or a group that is missing or spelt two ways is never misread in silence") {
  const GroupedColumns by_town{"paid", "yes", "town"};
  CHECK_THROWS_WITH(groups_in("yes.,Oslo,30\n", by_town), says("'yes' and 'yes.'"));
  CHECK_THROWS_WITH(groups_in("yes,,30\n", by_town), says("line 6"));
  CHECK_THROWS_WITH(groups_in("yes,?,30\n", by_town), says("line 6"));
  CHECK_THROWS_WITH(groups_in("yes,Oslo,\n", {"paid", "yes", "age", {}, Interval{25, 60}}), says("line 6"));
  CHECK_THROWS_WITH(groups_in("no,oslo,30\n", by_town), says("'Oslo' and 'oslo'"));
  CHECK(groups_in("YES,oslo,30\n", {"paid", "yes", "town", {}, {}, LabelSpelling::merge}).labels.cells().back() == 3);
  CHECK(groups_in("no,Oslo,24.0\n", {"paid", "yes", "age", {"24.00"}}).labels.cells() == std::vector{3, 0, 1, 0, 2});
  CHECK_THAT(groups_in("late,Oslo,30\n", by_town).notes.at(0), says("all count as negative"));
  CHECK_THROWS_WITH(groups_in("", {"paid", "1", "town"}), says("never holds '1'; choose among 'no', 'yes'"));
  CHECK_THROWS_WITH(groups_in("", {"paid", "yes", "age", {}, Interval{0, 99}}), says("every number of column 'age'"));
}

}  // namespace
}  // namespace pairrank::testing
