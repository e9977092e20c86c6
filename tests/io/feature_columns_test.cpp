#include <string>
#include <vector>

#include <pairrank/io/align.hpp>
#include <pairrank/io/check_features.hpp>
#include <pairrank/io/write_embeddings.hpp>

#include "support/catch.hpp"
#include "support/embedding_files.hpp"

namespace pairrank::testing {
namespace {

/// Twelve rows of six fractions, the third being `scale` times the row's number, plus `offset`.
Embeddings with_third_column(const std::string& header, double scale, double offset,
                             const EmbeddingFileOptions& options = {.labelled = false}) {
  std::string text = header;
  for (int row = 0; row < 12; ++row)
    text += "0.5,0.25," + std::to_string(scale * (row % 5) + offset) + ",1.5,-0.5,0.75\n";
  return embeddings_of(text, "", options);
}

Embeddings one_row_named(const std::string& header, const std::string& row = "0.5,1.5,2.5") {
  return embeddings_of(header + row + "\n", "", {.labelled = false});
}

}  // namespace

TEST_CASE("features: columns that may only describe the row are refused until they are named") {
  const std::string header = "e_0,e_1,score,e_2,e_3,e_4\n";
  CHECK_THROWS_WITH(with_third_column(header, 0.1, 0.05),
                    says("vectors: column 'score' (beside a numbered run") && says("`ignore`") && says("`keep`"));
  CHECK(with_third_column(header, 0.1, 0.05, {.keep = {"Score"}, .labelled = false}).columns() == 6);
  CHECK(with_third_column(header, 0.1, 0.05, {.ignore = {"score"}, .labelled = false}).columns() == 5);
  CHECK(embeddings_of("template,identity,f0,f1,f2,f3\n4,a,.5,1,2,3\n4,a,.5,1,2,4\n").columns() == 4);
  CHECK(with_third_column("", 0.1, 0.05).columns() == 6);
  CHECK(with_third_column("a,b,c,d,e,f\n", 0.1, 0.05).columns() == 6);
  CHECK_THROWS_WITH(with_third_column("", 3, 20), says("column '3' (whole numbers among fractions)"));
  CHECK_THROWS_WITH(with_third_column("", 100, 0.5), says("column '3' (far larger"));
}

TEST_CASE("features: arrays and rows in memory get the checks of a table") {
  const Embeddings table = with_third_column("", 3, 20, {.keep = {"3"}, .labelled = false});
  const RowMatrix<double> without = values_of(with_third_column("", 3, 20, {.ignore = {"3"}, .labelled = false}));
  const Scratch scratch;
  const std::string path = write_embeddings(scratch.path("rows.npy"), table)[0];
  CHECK_THROWS_WITH(read_embeddings(path, {.labelled = false}), says("rows.npy: column '3' (whole numbers"));
  CHECK(values_of(read_embeddings(path, {.ignore = {"3"}, .labelled = false})) == without);
  CHECK(read_embeddings(path, {.keep = {"3"}, .labelled = false}).columns() == 6);
  CHECK_THROWS_WITH(read_embeddings(path, {.ignore = {"box"}, .labelled = false}), says("no column 'box'"));

  Embeddings frame{.vectors = table.vectors, .feature_names = {"a", "b", "label", "d", "e", "f"}};
  check_features(frame);
  CHECK((values_of(frame) == without && frame.feature_names == Names{"a", "b", "d", "e", "f"}));
}

TEST_CASE("features: a vector in one cell is read however Python or R printed it") {
  for (const std::string cell :
       {"\"[0.5, -1.0, 2e1]\"", "[ 0.5 -1.  20. ]", "\"[ 0.5 -1.\n  20. ]\"", "\"(0.5, -1, 20)\"", "\"{0.5,-1,20}\"",
        "0.5 -1 20", "0.5;-1;20", "\"c(0.5, -1, 20)\"", "\"tensor([[0.5, -1., 20.]], device='cuda:0')\"",
        "\"array([0.5, -1., 20.], dtype=float32)\"", "\"[np.float32(0.5), np.float32(-1.0), np.float32(20.0)]\""}) {
    CAPTURE(cell);
    const std::string rest = ",\"[1, 2, 3, 4]\"," + cell + ",0.9\n";
    const Embeddings data = embeddings_of(concatenate("identity,box,embedding,confidence\na", rest, "b", rest));
    REQUIRE(data.columns() == 3);
    CHECK(values_of(data) == RowMatrix<double>{{0.5, -1, 20}, {0.5, -1, 20}});
    CHECK(warnings_of(data.inputs).empty());
  }
  CHECK(embeddings_of("a,\"[1, 2]\"\nb,\"[3, 4]\"\n", "", {.identity = "1"}).rows() == 2);
  CHECK(embeddings_of("embedding\n\"[1, 2]\"\n\"[3, 4]\"\n", "a\nb\n").rows() == 2);
}

TEST_CASE("features: a list is never taken for the embedding, nor passed over, in silence") {
  const std::string boxed = "identity,box,f0,f1\na,\"[1, 2, 3, 4]\",0.5,1.5\n";
  CHECK_THROWS_WITH(embeddings_of(boxed), says("could be the lists in column 'box'"));
  CHECK(embeddings_of(boxed, "", {.ignore = {"box"}}).columns() == 2);
  CHECK_THROWS_WITH(embeddings_of("identity,v,age\na,\"[1, 2, 3]\",7\n"), says("`keep`"));
  CHECK(embeddings_of("identity,v,age\na,\"[1, 2, 3, 4, 5]\",7\n").columns() == 5);
  const auto second_row = [](const std::string& cell) {
    return embeddings_of("identity,v\na,[1 2 3]\na,[1 2 3]\nb," + cell + "\n");
  };
  CHECK_THROWS_WITH(second_row("[1 2 ... 3]"), says("line 4") && says("abridged"));
  CHECK_THROWS_WITH(second_row("[1 2]"), says("lists 2 numbers but line 2 lists 3"));
  CHECK_THROWS_WITH(second_row("[1 nan 3]"), says("NaN"));
  CHECK_THROWS_WITH(second_row(""), says("lists 0 numbers"));
  CHECK_THROWS_WITH(embeddings_of("identity,u,v\na,[1 2],[3 4]\n"), says("both hold lists"));
  CHECK(values_of(embeddings_of("identity,u,v\na,[1 2],[3 4]\n", "", {.keep = {"v"}})) == RowMatrix<double>{{3, 4}});
  CHECK_THROWS_WITH(embeddings_of("a,[0.5,0.1,0.2,0.3]\nb,[0.5,0.1,0.2,0.3]\n", "", {.identity = "1"}),
                    says("runs over several cells"));
}

TEST_CASE("features: a first row that counts is a header, or is refused until an option says") {
  const std::string four = "0,1,2,3\n9,1,5,1\n7,3,0,7\n", three = "0,1,2\n9,1,5\n7,3,0\n";
  CHECK(embeddings_of(four, "a\nb\n").inputs[0].format == "table with a header");
  CHECK_THROWS_WITH(embeddings_of(four, "a\nb\nc\n"), says("`header`"));
  CHECK_THROWS_WITH(embeddings_of(three, "a\nb\nc\n"), says("may be data") && says("`header`"));
  CHECK(embeddings_of(three, "a\nb\n", {.header = TableHeader::present}).rows() == 2);
  CHECK(embeddings_of(four, "a\nb\nc\n", {.header = TableHeader::absent}).rows() == 3);
  CHECK(embeddings_of("0,1,2\n0.5,1,5\n7,3,0\n", "a\nb\n").rows() == 2);
}

TEST_CASE("features: columns are matched by name, or by their numbers") {
  const Names wanted{"f8", "f9", "f10"};
  const auto aligned = [&](const std::string& header, const Names& names, bool by_order = false) {
    Embeddings data = one_row_named(header);
    align_features(data, names, "the model", {.by_order = by_order});
    return values_of(data);
  };
  for (const std::string header : {"f10,f8,f9\n", "F10,F8,F9\n", "V2,V0,V1\n", "f11,f9,f10\n"})
    CHECK(aligned(header, wanted) == RowMatrix<double>{{1.5, 2.5, 0.5}});
  const RowMatrix<double> unmoved{{0.5, 1.5, 2.5}};
  CHECK(aligned("", wanted) == unmoved);
  CHECK(aligned("f10,f8,f9\n", wanted, true) == unmoved);
  CHECK_THROWS_WITH(aligned("f1,f10,f2\n", {}), says("not in the order of its numbers") && says("`by_order`"));
  CHECK_THROWS_WITH(aligned("a,b,c\n", wanted), says("'a' where the model has 'f8'") && says("`by_order`"));
  CHECK_THROWS_WITH(aligned("f7,f8,f10\n", wanted), says("'f7' where the model has 'f9'"));
  CHECK_THROWS_WITH(aligned("f9,age,f8\n", wanted), says("'age' where the model has 'f10'"));
  CHECK_THROWS_WITH(aligned("f1,age,f2\n", {"f1", "f2"}), says("3 features but the model has 2 (only one has 'age')"));
}

TEST_CASE("features: a second system's rows are joined to the first's") {
  const Embeddings first = embeddings_of("file,identity,x\nu.jpg,a,1\nv.jpg,a,2\nw.jpg,b,3\n");
  Embeddings other = embeddings_of("file,identity,z\nw,b,30\nextra,c,40\nv,a,20\nu,a,10\n");
  align_rows(other, first);
  CHECK(values_of(other) == RowMatrix<double>{{10}, {20}, {30}});
  CHECK(other.keys == Names{"u", "v", "w"});
  Embeddings lacking = embeddings_of("file,identity,z\nu,a,1\nv,a,2\nx,b,3\n"),
             unkeyed = embeddings_of("identity,z\na,1\nb,2\nb,3\n");
  CHECK_THROWS_WITH(align_rows(lacking, first), says("no row for the key 'w.jpg'"));
  CHECK_NOTHROW(align_rows(lacking, first, {.by_order = true}));
  CHECK_THROWS_WITH(align_rows(unkeyed, first), says("at row 1") && says("'b', not 'a'"));
}

TEST_CASE("features: an array is not joined through labels that its rival lists in another order") {
  const Scratch scratch;
  const EmbeddingFileOptions options{.labels = scratch.write("labels", "file,identity\nv,a\nu,a\n")};
  const Embeddings first = read_embeddings(scratch.write("first", "u [ 1 ]\nv [ 2 ]\n"), options);
  Embeddings other = read_embeddings(scratch.write("other", "0.5\n1.5\n"), options);
  CHECK_THROWS_WITH(align_rows(other, first), says("could be in the order of"));
}

}  // namespace pairrank::testing
