#include <string>
#include <variant>
#include <vector>

#include <pairrank/io/embeddings.hpp>

#include "support/catch.hpp"
#include "support/embedding_files.hpp"
#include "support/npy_bytes.hpp"

namespace pairrank::testing {
namespace {

/// Twelve rows of four fractions, each after its row number or its class.
std::string rows_after(bool row_numbers) {
  std::string text;
  for (int row = 0; row < 12; ++row) text += std::to_string(row_numbers ? row : row / 3) + ",0.5,0.25,1.5,2.5\n";
  return text;
}

}  // namespace

TEST_CASE("embeddings: labels come from the same table or from any usual file") {
  const RowMatrix<double> expected{{0.5, 1.5}, {2.5, 3.5}, {4.5, 5.5}};
  const std::string plain = "0.5 1.5\n2.5 3.5\n4.5 5.5\n";
  const std::vector<std::pair<std::string, std::string>> files{
      {"x,Identity,y\n0.5,a,1.5\n2.5,a,3.5\n4.5,b,5.5\n", ""},
      {",identity,0,1\n4,a,0.5,1.5\n9,a,2.5,3.5\n2,b,4.5,5.5\n", ""},
      {"label,x,y\n7,0.5,1.5\n7,2.5,3.5\n8,4.5,5.5\n", "a\na\nb\n"},
      {plain, "speaker\na\na\nb\n"},
      {plain, ",0\n0,a\n1,a\n2,b\n"},
      {plain, "file;identity\nf;a\ng;a\nh;b\n"},
      {plain, npy_bytes("|S1", "3,", "aab")},
      {"u [ 0.5 1.5 ]\nv [ 2.5 3.5 ]\nw [ 4.5 5.5 ]\n", "w b\nunused c\nu a\nv a\n"},
      {"file,x,y\nu,0.5,1.5\nv,2.5,3.5\nw,4.5,5.5\n", "identity,file\nb,w\na,v\na,u\n"}};
  for (const auto& [vectors, labels] : files) {
    CAPTURE(vectors, labels);
    const Embeddings data = embeddings_of(vectors, labels);
    REQUIRE(data.columns() == 2);
    CHECK(std::get<SharedRows<double>>(data.vectors) == expected);
    CHECK(data.identities == Names{"a", "a", "b"});
  }
  const Embeddings grouped = embeddings_of("1,0.5,7\n1,2.5,8\n", "", {.identity = "1", .group = "3"});
  CHECK((grouped.groups == Names{"7", "8"} && grouped.columns() == 1));
}

TEST_CASE("embeddings: a no-break space does not split an identity, and a missing group is kept on request") {
  const std::string table = "identity,group,x\nAnn Lee,F,1\nAnn\xC2\xA0Lee,NA,2\n";
  const Embeddings data = embeddings_of(table, "", {.group = "group", .missing_groups = MissingLabels::as_empty});
  CHECK(data.identities == Names{"Ann Lee", "Ann Lee"});
  CHECK(data.groups == Names{"F", ""});
  CHECK_THROWS_WITH(embeddings_of(table, "", {.group = "group"}), says("line 3") && says("missing label"));
}

TEST_CASE("embeddings: a row number or a numeric label never passes silently for a feature") {
  const Embeddings numbered = embeddings_of(rows_after(true), "", {.labelled = false});
  CHECK(numbered.columns() == 4);
  CHECK(numbered.inputs.at(0).left_out == std::vector<ColumnNote>{{"1", "it numbers the rows"}});
  CHECK_THROWS_WITH(embeddings_of(rows_after(false), "", {.labelled = false}), says("column '1' (whole numbers among"));
  CHECK(embeddings_of(rows_after(false), "", {.ignore = {"1"}, .labelled = false}).columns() == 4);
  CHECK(embeddings_of(rows_after(false), "", {.keep = {"1"}, .labelled = false}).columns() == 5);
}

TEST_CASE("embeddings: labels that do not fit are refused") {
  const std::string plain = "0.5 1.5\n2.5 3.5\n4.5 5.5\n", keyed = "u [ 1 ]\nv [ 2 ]\n";
  CHECK_THROWS_WITH(embeddings_of(plain, "a\nb\n"), says("it has 2 labels but") && says("has 3 rows"));
  CHECK_THROWS_WITH(embeddings_of(plain, "name\na\nb\n"), says("it has 2 labels"));
  CHECK_THROWS_WITH(embeddings_of(plain, "who\na\na\nb\n"), says("if the first line is a header"));
  CHECK_THROWS_WITH(embeddings_of(plain, "p,q\na,b\na,b\nc,d\n"), says("no column 'identity'"));
  CHECK_THROWS_WITH(embeddings_of(plain, "group\nF\nF\nM\n", {.group = "group"}), says("no column 'identity'"));
  CHECK_THROWS_WITH(embeddings_of(plain, "group\nF\nF\nM\n"), says("no column 'identity'"));
  CHECK_THROWS_WITH(embeddings_of("identity,x\na,1\na,2\nTotal,3\n", ""), says("line 4") && says("row of totals"));
  CHECK_THROWS_WITH(embeddings_of(keyed, "u a\nw a\n"), says("no row for the key 'v'"));
  CHECK_THROWS_WITH(embeddings_of(keyed, "u a\nv a\nu b\n"), says("line 3: 'u' in column 1 is a key already given"));
  CHECK_THROWS_WITH(embeddings_of(keyed, ""), says("no identities"));
  CHECK_THROWS_WITH(embeddings_of("identity,x,y\na,1,err\na,2,err\nb,3,4\n", ""), says("line 2: 'err'"));
}

}  // namespace pairrank::testing
