#include <string>

#include <pairrank/io/shares_table.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

Table listed_shares(const std::string& text, TableHeader header = TableHeader::absent) {
  const Scratch scratch;
  return read_table(scratch.write("shares.csv", text), {.header = header});
}

TEST_CASE("shares are read as people save them") {
  const std::string text =
      GENERATE("cat,0.25\n7,0.75\n", "class,share\r\ncat,0.25\r\n7,.75", "cat 0.25\n\n7   0.75\n",
               "\xEF\xBB\xBF\"class\";\"share\"\n\"cat\";0,25\n7;0,75\n", "class\t2030 share\ncat\t0.25\n7\t7.5e-1\n");
  CAPTURE(text);
  const TableHeader header = GENERATE(TableHeader::absent, TableHeader::detect);
  CHECK(shares_in(listed_shares(text, header)) == Shares<std::string>{{"7", 0.75}, {"cat", 0.25}});
}

TEST_CASE("shares of classes by stratum take three columns") {
  CHECK(class_stratum_shares_in(listed_shares("class,site,share\na,x,0.4\na,y,0.6\n")).at({"a", "y"}) == 0.6);
  CHECK_THROWS_WITH(shares_in(listed_shares("a,x,0.4\na,y,0.6\n")), says("it has 3 columns"));
}

TEST_CASE("a faulty list of shares is refused with its cause") {
  CHECK_THROWS_WITH(shares_in(listed_shares("a,0.5\na,0.5\n")), says("line 2: 'a' is listed again"));
  CHECK_THROWS_WITH(shares_in(listed_shares("a,0.5\nb,0.6\n")), says("shares.csv: the shares sum to 1.1"));
  CHECK_THROWS_WITH(shares_in(listed_shares("a,40\nb,60\n")), says("pass shares from 0 to 1"));
  CHECK_THROWS_WITH(shares_in(listed_shares("a,40%\nb,60%\n")), says("is not a number"));
}

}  // namespace
}  // namespace pairrank::testing
