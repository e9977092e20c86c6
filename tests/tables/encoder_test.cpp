#include <cmath>
#include <string>
#include <vector>

#include <pairrank/tables/fit_encoder.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

Table table_to_encode(const std::string& text) {
  const Scratch scratch;
  return read_table(scratch.write("t.csv", text));
}

const char* const kPeopleToEncode = "age,city,y\n20,Lyon,a\n40,Paris,b\n?,Lyon,a\n30,,b\n";

}  // namespace

TEST_CASE("a table encoder standardises numbers, codes text and flags missing cells") {
  const Table table = table_to_encode(kPeopleToEncode);
  const TableEncoder encoder = fit_table_encoder(table, {.ignore = {"y"}}).model;
  CHECK(encoder.feature_names() ==
        std::vector<std::string>{"age", "age is missing", "city=Lyon", "city=Paris", "city is missing"});
  const double z = std::sqrt(1.5);
  const RowMatrix<double> expected{{-z, 0, 1, 0, 0}, {z, 0, 0, 1, 0}, {0, 1, 1, 0, 0}, {0, 0, 0, 0, 1}};
  const TableFeatures features = encoder.transform(table);
  CHECK((features.rows - expected).norm() < 1e-14);
  CHECK_THAT(features.notes.at(0), says("'age': 1 cell missing, taken as the training mean and flagged"));
}

TEST_CASE("a table encoder finds columns by name and reports unseen categories") {
  const TableEncoder encoder = fit_table_encoder(table_to_encode(kPeopleToEncode), {.ignore = {"y"}}).model;
  const TableFeatures features = encoder.transform(table_to_encode("City,extra,age\nParis,x,30\nNice,y,30\n"));
  CHECK(features.rows == RowMatrix<double>{{0, 0, 0, 1, 0}, {0, 0, 0, 0, 0}});
  CHECK_THAT(features.notes.at(0), says("not seen in training, such as 'Nice' on line 3"));
  CHECK_THROWS_WITH(encoder.transform(table_to_encode("age,town\n1,a\n2,b\n")), says("there is no column 'city'"));
  CHECK_THROWS_WITH(encoder.transform(table_to_encode("age,city\n1,a\nold,b\n3,c\n")), says("line 3: 'old'"));
}

TEST_CASE("a table encoder learns from the chosen rows alone") {
  const auto fit = fit_table_encoder(table_to_encode(kPeopleToEncode), {.ignore = {"y"}, .rows = {0, 1}});
  CHECK(fit.model.columns().at(0) == ColumnCoding{.name = "age", .mean = 30, .deviation = 10});
}

TEST_CASE("ramps have knots at the quantiles of the rows and of the distinct values") {
  const Table table = table_to_encode("gain,flag\n0,0\n0,1\n0,0\n0,1\n0,0\n0,1\n10,0\n20,1\n30,0\n70,1\n");
  const TableEncoder encoder = fit_table_encoder(table, {.ramps = 2}).model;
  CHECK(encoder.feature_names() == std::vector<std::string>{"gain", "gain from 0 to 20", "gain from 20 to 70", "flag"});
  const TableFeatures features = encoder.transform(table_to_encode("gain,flag\n-5,0\n5,0\n45,0\n99,0\nNA,0\n"));
  CHECK(features.rows.middleCols(1, 2) == RowMatrix<double>{{0, 0}, {0.25, 0}, {1, 0.5}, {1, 1}, {13.0 / 20, 0}});
  CHECK(fit_table_encoder(table, {.ramps = 3}).model.columns()[0].knots == std::vector<double>{0, 10, 20, 70});
  CHECK_THROWS_WITH(fit_table_encoder(table, {.ramps = 1}), says("pass 0 for none, or 2 to 1000"));
  CHECK_THROWS_WITH(TableEncoder({ColumnCoding{.name = "x", .knots = {1, 1}}}), says("make no ramps"));
}

TEST_CASE("a table encoder leaves out columns that cannot generalise, and says so") {
  std::string text = "n,name,user_id,same,void,x,zip\n";
  for (int row = 0; row < 12; ++row)
    text += concatenate(row, ",p", row, ",", 7 * row, ",k,,", row % 5, ",", 75000 + row % 2, "\n");
  const Table table = table_to_encode(text);
  const auto fit = fit_table_encoder(table, {.categorical = {"zip"}});
  CHECK(fit.model.feature_names() == std::vector<std::string>{"x", "zip=75000", "zip=75001"});
  CHECK(fit.notes.size() == 5);
  CHECK(fit_table_encoder(table, {.keep = {"n"}}).model.columns().at(0).name == "n");
  CHECK_THROWS_WITH(fit_table_encoder(table, {.ignore = {"x", "zip"}}), says("no column is left"));
}

TEST_CASE("a table encoder does not take damaged numbers for categories") {
  CHECK_THROWS_WITH(fit_table_encoder(table_to_encode("doors,y\n2,a\n4,b\n5more,a\n")), says("as categorical"));
  CHECK_THROWS_WITH(fit_table_encoder(table_to_encode("pay,y\n$20,a\n$40,b\n$20,a\n")), says("with a symbol"));
}

TEST_CASE("a table encoder refuses a headerless table whose columns may have shifted") {
  const auto encoder = fit_table_encoder(table_to_encode("1,5,3,0\n0,7,4,1\n1,9,4,0\n"), {.ignore = {"1", "4"}}).model;
  CHECK_THROWS_WITH(encoder.transform(table_to_encode("5,3,0\n7,4,1\n")), says("keep the same columns"));
}

TEST_CASE("dates become days") {
  const Scratch scratch;
  const auto table = [&](const std::string& rows) { return read_table(scratch.write("t.csv", "day,x\n" + rows)); };
  const TableEncoder days({ColumnCoding{.name = "day", .dates = true}});
  CHECK(days.transform(table("1970-01-02,1\n2000/3/1,1\n1969-12-31 12:00,1\n1970-01-01T09:00:00.5+03:00,1\n")).rows ==
        RowMatrix<double>{{1}, {11017}, {-0.5}, {0.25}});
  CHECK_THROWS_WITH(days.transform(table("2023-02-29,1\n")), says("line 2") && says("not a date"));

  const TableEncoderFit fit = fit_table_encoder(table("1970-01-11,1\n1970-01-31,2\nNaT,3\n"));
  CHECK(fit.model.columns().at(0) ==
        ColumnCoding{.name = "day", .mean = 20, .deviation = 10, .flags_missing = true, .dates = true});
  CHECK(fit_table_encoder(table("2024-01-02,1\n2024-01-03,2\n"), {.categorical = {"day"}}).model.width() == 3);
}

TEST_CASE("dates with the day or the month first are read in the order that their column shows, or are refused") {
  const auto table = [](const std::string& rows) { return table_to_encode("day,x\n" + rows); };
  const std::string rows = GENERATE("01/02/1970,1\n21/02/1970,2\n", "2/1/1970,1\n2/21/1970 12:00 AM,2\n",
                                    "1.2.1970,1\n21.2.1970,2\n", "01-Feb-1970,1\n\"February 21, 1970\",2\n");
  CAPTURE(rows);
  CHECK(fit_table_encoder(table(rows)).model.columns().at(0).mean == 41);

  const Table open = table("01/02/1970,1\n03/02/1970,2\n");
  CHECK_THROWS_WITH(fit_table_encoder(open), says("may have the day or the month first") && says("`date_order`"));
  CHECK(fit_table_encoder(open, {.date_order = DateOrder::day_first}).model.columns().at(0).mean == 32);
  const TableEncoder day_first = fit_table_encoder(table("01/02/1970,1\n21/02/1970,2\n")).model;
  CHECK(day_first.transform(open).rows(1, 0) == -0.8);
  CHECK_THROWS_WITH(day_first.transform(table("02/21/1970,1\n")), says("in its column's order"));
  CHECK_THROWS_WITH(fit_table_encoder(table("13/02/1970,1\n02/13/1970,2\n")), says("line 3"));
  CHECK_THROWS_WITH(fit_table_encoder(table("1.2.24,1\n13.2.24,2\n")), says("a year of four digits"));
}

TEST_CASE("a category is one however its number is written, and other spellings are refused unless told") {
  const TableEncoder codes = fit_table_encoder(table_to_encode("c,x\n1,0\n2.0,1\n2,5\n"), {.categorical = {"c"}}).model;
  CHECK(codes.columns().at(0).categories == std::vector<std::string>{"1", "2"});
  CHECK(codes.transform(table_to_encode("c,x\n2.0,0\n1.00,0\n")).rows.leftCols(2) == RowMatrix<double>{{0, 1}, {1, 0}});
  const TableEncoder stored({ColumnCoding{.name = "c", .categories = {"1.0", "Lyon", "lyon"}}});
  CHECK(stored.transform(table_to_encode("c,x\n1,0\nlyon,0\n")).rows == RowMatrix<double>{{1, 0, 0}, {0, 0, 1}});
  CHECK_THROWS_WITH(stored.transform(table_to_encode("c,x\nLYON,0\n")), says("`spelling`"));

  const Table towns = table_to_encode("town,x\nLyon,1\nlyon,2\nNice,7\n");
  CHECK_THROWS_WITH(fit_table_encoder(towns), says("'Lyon' and 'lyon'"));
  CHECK(fit_table_encoder(towns, {.spelling = LabelSpelling::distinct}).model.width() == 4);
  const TableFeatures merged = fit_table_encoder(towns, {.spelling = LabelSpelling::merge}).model.transform(towns);
  CHECK(merged.rows.leftCols(2) == RowMatrix<double>{{1, 0}, {1, 0}, {0, 1}});
}

}  // namespace pairrank::testing
