#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/pair_list.hpp>

#include "support/catch.hpp"
#include "support/embedding_files.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

using ListedRowPairs = std::vector<RowPair>;

/// Four rows, with these cells in front.
Embeddings rows_keyed(const std::string& heading, const Names& cells) {
  std::string text = heading + ",x\n";
  for (const std::string& cell : cells) text += cell + ",0.5\n";
  return embeddings_of(text, "", {.labelled = false, .labels_if_present = true});
}

PairList pairs_among(const Embeddings& data, const std::string& text, const PairListOptions& options = {}) {
  const Scratch scratch;
  return read_pair_list(scratch.write("pairs", text), data, options);
}

}  // namespace

TEST_CASE("pair list: headers, labels and keys as other tools write them") {
  const Embeddings data = rows_keyed("file", {"d/a.jpg", "d/b.jpg", "d/c.jpg", "d/e.jpg"});
  for (const std::string text :
       {"file_x,file_y,Decision\nd/a.jpg,d/b.jpg,Yes\nd/c.jpg,d/a.jpg,No\n", "a b target\nc a nontarget\n",
        "1 d\\a.png d\\b.png\n0 d\\c.png d\\a.png\n", "img1,img2,same\na,b,True\nc,a,False\n",
        "enrol test target\na b target\nc a nontarget\n", "0,1,2\na,b,1\nc,a,0\n", "0,1,2\n0,1,1\n2,0,0\n",
        ",left,right,verdict\n0,a,b,bonafide\n1,c,a,spoof\n",
        "Exported today\nsame,file_y,fold,file_x\n1,b,0,a\n0,a,1,c\n",
        "distance,file_x,file_y,decision\n0.3,a,b,Yes\n0.9,c,a,No\n"}) {
    CAPTURE(text);
    const PairList list = pairs_among(data, text);
    CHECK(list.pairs == ListedRowPairs{{0, 1}, {2, 0}});
    CHECK(list.genuine == std::vector{true, false});
    CHECK(warnings_of(list.inputs).empty());
  }
  CHECK_THROWS_WITH(pairs_among(data, "x1 x2 target\na b target\n"), says("line 1: no embedding has the key 'x1'"));
  const Embeddings lfw =
      rows_keyed("path", {"l\\Al_Jr.\\Al_Jr._0001.jpg", "l\\Al_Jr.\\Al_Jr._0002.jpg", "l\\Bo\\Bo_0001.jpg"});
  CHECK(pairs_among(lfw, "1\nAl_Jr. 1 2\nBo 1 Al_Jr. 1\n").pairs == ListedRowPairs{{0, 1}, {2, 0}});
  const PairList uncounted = pairs_among(lfw, "Al_Jr.\t1\t2\nBo\t1\tAl_Jr.\t1\n");
  CHECK((uncounted.pairs == ListedRowPairs{{0, 1}, {2, 0}} && uncounted.genuine == std::vector{true, false}));
}

TEST_CASE("pair list: the whole list decides whether numbers are rows or keys") {
  const Embeddings data = rows_keyed("template_id", {"1", "2", "3", "4"});
  CHECK(pairs_among(data, "2 3 1\n4 2 0\n").pairs == ListedRowPairs{{1, 2}, {3, 1}});
  for (const std::string either : {"2 3 1\n0 2 0\n", "2 3 1\n1 2 0\n"})
    CHECK_THROWS_WITH(pairs_among(data, either), says("'template_id'") && says("`pair_ids`"));
  for (const PairIds ids : {PairIds::rows, PairIds::keys}) {
    const PairList list = pairs_among(data, "2 3 1\n1 2 0\n", {.pair_ids = ids});
    CHECK((list.pairs[0].first == (ids == PairIds::rows ? 2 : 1) && warnings_of(list.inputs).empty()));
  }
  CHECK(pairs_among(data, "row_a,row_b,same\n2,3,1\n").pairs == ListedRowPairs{{2, 3}});
  CHECK_THROWS_WITH(pairs_among(data, "2 3 1\n9 2 0\n"), says("line 2: no embedding has the key '9'"));
  CHECK_THROWS_WITH(pairs_among(rows_keyed("id", {"3", "2", "1", "0"}), "2 3 1\n0 2 0\n"), says("`pair_ids`"));
}

TEST_CASE("pair list: identities settle what the numbers are, and show a list that is wrong") {
  const Embeddings data = rows_keyed("image_id,identity", {"1,a", "2,a", "3,b", "4,b"});
  for (const auto& [text, first] : {std::pair("1 2 1\n3 2 0\n", 0), std::pair("2 3 1\n1 2 0\n", 2)}) {
    const PairList list = pairs_among(data, text);
    CHECK((list.pairs[0].first == first && warnings_of(list.inputs).empty()));
  }
  const std::string wrong = "row_a,row_b,same\n1,2,1\n0,1,1\n";
  CHECK_THROWS_WITH(pairs_among(data, wrong), says("contradict 1 of its 2") && says("`as_listed`"));
  CHECK(pairs_among(data, wrong, {.as_listed = true}).genuine == std::vector{true, true});
  const Embeddings bare = rows_keyed("y", Names(6, "0.25"));
  CHECK_THROWS_WITH(pairs_among(bare, "1 2 1\n3 4 1\n5 2 0\n"), says("may count from 1"));
}

TEST_CASE("pair list: self pairs, two labels and duplicates are refused, in a file and in memory") {
  const Embeddings data = rows_keyed("file", {"a", "b", "c", "d"});
  const auto refused = [&](const std::string& text, const std::string& in_a_file, const std::string& in_memory) {
    CHECK_THROWS_WITH(pairs_among(data, text), says(in_a_file) && says("`as_listed`"));
    const PairList list = pairs_among(data, text, {.as_listed = true});
    CHECK_THROWS_WITH(check_pairs(list.pairs, list.genuine), says(in_memory));
  };
  refused("1 a b\n1 c c\n1 d d\n", "pairs: line 2 compares a sample with itself, and 1 more", "pair 1 compares");
  refused("1 a b\n0 a c\n1 c a\n", "line 3 has another label than the same pair has in line 2", "pair 2 has another");
  refused("1 b a\n1 a b\n0 a c\n1 a b\n", "line 4 is a duplicate of line 2", "pair 3 is a duplicate of pair 1");
  CHECK_THAT(warnings_of(pairs_among(data, "1 a b\n0 a c\n1 b a\n").inputs),
             says("1 pair twice, once in each order, first on lines 1 and 3"));
  CHECK(warnings_of(pairs_among(data, "fold,row_a,row_b,same\n0,0,1,1\n1,0,1,1\n").inputs).empty());
}

TEST_CASE("pair list: scores are written in the list's own layout") {
  const Scratch scratch;
  const Embeddings data = rows_keyed("file", {"A_0001", "A_0002", "=c"});
  const auto scored = [&](const std::string& text) {
    write_pair_scores(scratch.path("out"), pairs_among(data, text, {.for_scoring = true, .as_listed = true}),
                      std::vector{0.5, -2.0});
    return contents_of(scratch.path("out"));
  };
  CHECK(scored("A_0001 A_0002 target\n=c A_0001 nontarget\n") == "A_0001 A_0002 0.5\n=c A_0001 -2\n");
  CHECK(scored("A_0001 A_0002\n=c A_0001\n") == "A_0001 A_0002 0.5\n=c A_0001 -2\n");
  CHECK(scored("1 A_0001 A_0002\n0 =c A_0001\n") == "0.5 A_0001 A_0002\n-2 =c A_0001\n");
  CHECK(scored("row_a;row_b;same\n0;1;1\n2;0;0\n") == "row_a;row_b;same;score\n0;1;1;0.5\n2;0;0;-2\n");
  CHECK(scored("file_x,file_y\nA_0001,A_0002\n=c,A_0001\n") ==
        "file_x,file_y,score\nA_0001,A_0002,0.5\n'=c,A_0001,-2\n");
  CHECK(scored("1\nA 1 2\nA 2 A 1\n") == "A_0001 A_0002 0.5\nA_0002 A_0001 -2\n");
  CHECK_THROWS_WITH(pairs_among(data, "A_0001 A_0002\n=c A_0001\n"), says("no labels"));
  CHECK_THROWS_WITH(
      write_pair_scores(scratch.path("out"), pairs_among(data, "row_a,row_b,same\n0,1,1\n"), std::vector{0.5}),
      says("`for_scoring`"));
}

TEST_CASE("pair list: numbered folds keep their order, and a damaged one is no new fold") {
  const Scratch scratch;
  const auto folds_with = [&](const std::string& last) {
    return read_pair_list(scratch.write("p.csv", "fold,row_a,row_b,same\n10,0,1,1\n2,1,2,0\n" + last + ",0,2,1\n"), 3)
        .folds;
  };
  CHECK(folds_with("2.0") == std::vector{1, 0, 0});
  CHECK_THROWS_WITH(folds_with("#REF!"), says("line 4: '#REF!' in column 'fold' is not a number"));
  CHECK_THROWS_WITH(folds_with("inf"), says("line 4: 'inf' in column 'fold' is not a fold"));
}

}  // namespace pairrank::testing
