#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <pairrank/io/table.hpp>

#include "support/catch.hpp"
#include "support/real_data.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

using Words = std::vector<std::string>;

Table table_of(const std::string& text, const TableOptions& options = {}) {
  const Scratch scratch;
  return read_table(scratch.write("t.csv", text), options);
}

}  // namespace

TEST_CASE("table: a file as people save it gives the clean file's cells") {
  const std::string text =
      GENERATE("name,x,y\nann,0.5,-2\nbob,1.25,30\n", "name,x,y\r\nann,0.5,-2\r\nbob,1.25,30",
               "name,x,y\rann,0.5,-2\rbob,1.25,30\r",
               "\xEF\xBB\xBF\"name\",\"x\",\"y\"\n\"ann\",\"0.5\",\"-2\"\n\"bob\",\"1.25\",\"30\"\n",
               "name;x;y\nann;0,5;-2\nbob;1,25;30\n", "name,x,y\nann,\"0,5\",-2\nbob,\"1,25\",30\n",
               "name\tx\ty\nann\t0,5\t-2\nbob\t1,25\t+3e1\n", "  name   x    y\n  ann  0.5   -2 \n  bob  1.25\t30\n",
               "name x y\nann 0,5 -2,0\nbob 1,25 30,0\n", "\n\nname,x,y\n\nann,0.5,-2\n,,\nbob,1.25,30\n \n\n",
               "Faces, March\n\nname,x,y\nann,0.5,-2\nbob,1.25,30\n",
               "Faces,,\nSecond run,,\n,,\nname,x,y\nann,0.5,-2\nbob,1.25,30\n",
               "sep=;\nname;x;y\nann;0.5;-2\nbob;1.25;30\n", "NAME , X , Y\n ann , 0.5 , -2\n \"bob\" , 1.25 , 30\n",
               "name,x,y,\nann,0.5,-2,\nbob,1.25,30,\n", ",name,x,y\n,ann,0.5,-2\n,bob,1.25,30\n",
               "# name x y\nann 0.5 -2\nbob 1.25 30\n", "# name,x,y\nann,0.5,-2\nbob,1.25,30\n");
  CAPTURE(text);
  const Table table = table_of(text);
  REQUIRE(table.columns() == 3);
  CHECK(table.labels(table.column("name")) == Words{"ann", "bob"});
  CHECK((table.matrix(std::vector{table.column("x"), table.column("y")}) == RowMatrix<double>{{0.5, -2}, {1.25, 30}}));
  CHECK((!table.is_numeric(0) && table.is_numeric(1)));
}

TEST_CASE("table: a first row of data is not taken for a header, nor the reverse") {
  for (const std::string text : {"0.5,1\n2,3\n", "0,5;1\n2;3\n", "0,5 1,0\n2,0 3,0\n", "ann,0.5\nbob,2\n", "ann\nbob\n",
                                 "My vectors\n0.5,1\n2,3\n", "0,1,2\n3,4,5\n", "0.5,oops,1\n2,3,4\n"}) {
    CAPTURE(text);
    const Table table = table_of(text);
    CHECK((table.rows() == 2 && !table.has_header() && table.names()[0] == "1"));
  }
  for (const std::string text : {"0,1,2\n0.5,1,2\n3,4,5\n", ",0,1\n0,5,6\n1,7,8\n", "id\n7\n8\n", "a,b\nc,d\ne,f\n",
                                 "name,0,1,2\nann,0.5,1,2\nbob,3,4,5\n", "score\n0,5\n0,25\n", "Run 3\n\nid\n7\n8\n"}) {
    CAPTURE(text);
    const Table table = table_of(text);
    CHECK((table.rows() == 2 && table.has_header()));
  }
  CHECK(table_of("who\nAnn Lee\nBo Chan\n", {.expected_names = {"who"}}).labels(0) == Words{"Ann Lee", "Bo Chan"});
  CHECK(table_of("Faces, March\nwho,sex\nann,F\n", {.expected_names = {"who"}}).rows() == 1);
  CHECK(table_of("1,2\n3,4\n", {.header = TableHeader::present}).rows() == 1);
  CHECK(table_of("a,b\nc,d\n", {.header = TableHeader::absent}).rows() == 2);
}

TEST_CASE("table: row numbers are recognised") {
  CHECK(table_of(",x\n7,0.5\n3,0.1\n").is_row_index(0));
  CHECK(table_of("\"x\" \"y\"\n\"1\" 0.5 2\n\"2\" 0.1 3\n").names() == Words{"", "x", "y"});
  const Table table = table_of("n,x\n1,1\n2,2\n3,4\n");
  CHECK((table.is_row_index(0) && !table.is_row_index(1)));
}

TEST_CASE("table: headers as pandas and R write them") {
  for (const std::string text : {"0,1,2,3\n9,-1,5,1\n7,3,0,7\n", "1,2,3,4\n0.5,1.0,2.0,3.0\n3.0,4.0,5.5,1.0\n",
                                 "0,1\na.jpg,3\nb.jpg,4\n", "0\nann\nbob\n", "0,0,1,2,3\n7,0.5,1,2,3\n7,3,4,5,6\n",
                                 "\"x\" \"y\"\n\"7\" 0.5 2\n\"3\" 0.1 3\n", "\"x\"\n\"u\" 0.5\n\"v\" 0.1\n"}) {
    CAPTURE(text);
    const Table table = table_of(text);
    CHECK((table.rows() == 2 && table.has_header()));
  }
  for (const std::string text : {"0,1,2,3\n4,5,6,7\n", "0,1\n0.5,0.5\n", "1,2,3,4\n0.5,1,2,3\n"})
    CHECK(table_of(text).rows() == 2);
  CHECK(table_of("\"who\"\n\"1\" \"a\"\n\"2\" \"a\"\n", {.expected_names = {"who"}}).names() == Words{"", "who"});
}

TEST_CASE("table: a column that repeats another's name and cells is read once") {
  const Table table = table_of("a,b,a,c\n1,2,1,1\n3,4,3,3\n");
  CHECK(table.names() == Words{"a", "b", "c"});
  CHECK(table.cell(1, table.column("c")) == "3");
  CHECK(table.input_record("table").left_out.at(0).name == "a");
}

TEST_CASE("table: a binary format is named for what it is") {
  CHECK_THROWS_WITH(table_of("PAR1\x15\x04"), says("Parquet") && says("to_csv"));
  CHECK_THROWS_WITH(table_of("\x89HDF\r\n"), says("HDF5") && says("numpy.save"));
  CHECK_THROWS_WITH(table_of("\x80\x04\x95"), says("pickle"));
  CHECK_THROWS_WITH(table_of("\x93NUMPY\x01"), says(".npy array") && says("pipe"));
  CHECK(table_of("PAR1,PAR2\n1,2\n").columns() == 2);
}

TEST_CASE("table: offsets stay exact beyond 4 GiB") {
  const std::vector<std::size_t> offsets{0, 0xFFFF'FFFF, 0x1'0000'0000, 0x1'0000'0007, 0x3'0000'0001, 0x3'0000'0001};
  detail::AscendingOffsets stored;
  for (const std::size_t offset : offsets) stored.push_back(offset);
  for (Index k = 0; k < std::ssize(offsets); ++k) CHECK(stored[k] == offsets[k]);
}

TEST_CASE("table: quoted cells hold delimiters, quotes and line breaks") {
  const Table table = table_of("who,x\n\"Lee, \"\"Ann\"\"\",1\n\"two\nlines\",2\n\"NA\",3\n");
  CHECK(table.labels(0) == Words{"Lee, \"Ann\"", "two\nlines", "NA"});
  CHECK(table.line(2) == 5);
}

TEST_CASE("table: missing values are refused unless asked for") {
  const Table table = table_of("who,x\nann,?\nNA,2\ncy,\n");
  CHECK_THROWS_WITH(table.numbers(1), says("t.csv, line 2: '?' in column 'x' is a missing value"));
  CHECK_THROWS_WITH(table.labels(0), says("line 3: 'NA' in column 'who' is a missing label"));
  CHECK(table.numbers(1, MissingValues::as_nan).array().isNaN().count() == 2);
}

TEST_CASE("table: a mark that may separate thousands is never guessed") {
  const std::string text = "a;b\n1,234;1\n12,500;2\n";
  CHECK_THROWS_WITH(table_of(text).numbers(0), says("line 2: '1,234' in column 'a' may have a decimal mark"));
  CHECK(table_of(text, {.decimal = ','}).number(0, 0) == 1.234);
  CHECK(table_of(text + "0,5;3\n").number(1, 0) == 12.5);
  CHECK_THROWS_WITH(table_of("a;b\n1.234;0,5\n").numbers(0), says("thousands"));
}

TEST_CASE("table: a bad file is refused with its line") {
  CHECK_THROWS_WITH(table_of("a,b,c\n1,2,3\n\n4,5\n6,7,8\n"), says("line 4: this row has 2 cells but the table has 3"));
  CHECK_THROWS_WITH(table_of("1,2\n3,4,5\n6,7,8\n"), says("line 1: this row has 2 cells"));
  CHECK_THROWS_WITH(table_of("a,b\n3,4,5\n6,7,8\n"), says("line 1: this row has 2 cells"));
  CHECK_THROWS_WITH(table_of("a,b\n1,2\n\"3,4\n5,6\n"), says("line 3: a quote opens"));
  CHECK_THROWS_WITH(table_of("a,b\n1,2\n3,4\na,b\n5,6\n"), says("line 4: this row repeats the header"));
  CHECK_THROWS_WITH(table_of("a,b\n1,2\n3,x\n5,6\n").numbers(1), says("line 3: 'x' in column 'b' is not a number"));
  CHECK_THROWS_WITH(table_of("a,b\n1,inf\n").matrix(std::vector<Index>{1}), says("infinite"));
  CHECK_THROWS_WITH(table_of(std::string("\xFF\xFE"
                                         "a\0,\0",
                                         6)),
                    says("UTF-16"));
  CHECK_THROWS_WITH(table_of("\n \n"), says("empty"));
  CHECK_THROWS_WITH(table_of("a,b\n"), says("no rows"));
  CHECK_THROWS_WITH(table_of("a,b\n1,2\n").column("c"), says("choose one of 'a', 'b'"));
  CHECK_THROWS_WITH(table_of("a,a\n1,2\n").column("A"), says("both named"));
}

TEST_CASE("table: the public tables have their published shapes") {
  struct Known {
    const char* file;
    Index rows, columns, numeric;
  };
  for (const Known known :
       {Known{"adult/adult.data", 32561, 15, 6}, Known{"german/german.data", 1000, 21, 8},
        Known{"compas/compas.csv", 9388, 12, 9}, Known{"bank/bank-additional-full.csv", 41188, 21, 10}}) {
    if (skipped_without(data_file(known.file))) return;
    const Table table = read_table(data_file(known.file));
    Index numeric = 0;
    for (Index column = 0; column < table.columns(); ++column)
      numeric += table.is_numeric(column) && table.numbers(column).allFinite();
    CHECK(std::vector{table.rows(), table.columns(), numeric} == std::vector{known.rows, known.columns, known.numeric});
  }
}

}  // namespace pairrank::testing
