#include <string>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/embedding_files.hpp"
#include "support/npy_bytes.hpp"

namespace pairrank::testing {
namespace {

constexpr const char* kBareRows = "0.5 1.5\n2.5 3.5\n4.5 5.5\n";
constexpr const char* kKeyedRows = "u.wav [ 0.5 1.5 ]\nv.wav [ 2.5 3.5 ]\nw.wav [ 4.5 5.5 ]\n";
constexpr const char* kNumberedRows = "image_id,x,y\n30,0.5,1.5\n10,2.5,3.5\n20,4.5,5.5\n";

}  // namespace

TEST_CASE("labels: rows in another order are joined by their keys, with no doubt") {
  const std::vector<std::pair<std::string, std::string>> files{
      {kKeyedRows, "utterance,speaker\nw,b\nu,a\nv,a\n"},
      {kKeyedRows, "data\\w.flac b\ndata\\u.flac a\ndata\\v.flac a\ndata\\x.flac c\n"},
      {kKeyedRows, ",note,path,identity\n0,one,/d/w.wav,b\n1,two,/d/v.wav,a\n2,three,/d/u.wav,a\n"},
      {kNumberedRows, "image_id,identity\n10,a\n20,b\n30,a\n"},
      {kNumberedRows, "image_id,identity\n10.0,a\n20.0,b\n25.0,c\n30.0,a\n"},
      {kNumberedRows, "file,identity\n0010.jpg,a\n0020.jpg,b\n0030.jpg,a\n"},
      {"id,x,y\n1,0.5,1.5\n2,2.5,3.5\n3,4.5,5.5\n", "id,identity\n3,b\n1,a\n2,a\n"},
      {"3 [ 0.5 1.5 ]\n1 [ 2.5 3.5 ]\n2 [ 4.5 5.5 ]\n", "1 a\n2 b\n3 a\n"},
      {",x,y\n8,0.5,1.5\n4,2.5,3.5\n6,4.5,5.5\n", ",identity\n4,a\n6,b\n8,a\n"},
      {"template_id,x,y\n7,0.5,1.5\n7,2.5,3.5\n5,4.5,5.5\n", "template_id,identity\n5,b\n7,a\n"},
      {"taken,file,x,y\nMon,u,0.5,1.5\nTue,v,2.5,3.5\nWed,w,4.5,5.5\n", "file,identity\nw,b\nv,a\nu,a\n"},
      {"camera_id,file,x,y\n1,u,0.5,1.5\n1,v,2.5,3.5\n1,w,4.5,5.5\n",
       "camera_id,file,identity\n1,w,b\n1,v,a\n1,u,a\n"}};
  for (const auto& [vectors, labels] : files) {
    CAPTURE(vectors, labels);
    const Embeddings data = embeddings_of(vectors, labels);
    CHECK(data.identities == Names{"a", "a", "b"});
    CHECK(data.columns() == 2);
    CHECK_THAT(data.inputs.at(1).joined_by, says("key"));
    CHECK(warnings_of(data.inputs).empty());
  }
}

TEST_CASE("labels: keys that match only in part are refused, unless the order is asked for") {
  for (const auto& [vectors, labels] : {std::pair(kKeyedRows, "file,identity\nx,a\nv,a\ny,b\n"),
                                        std::pair(kNumberedRows, "image_id,identity\n10,a\n20,a\n31,b\n")}) {
    CHECK_THROWS_WITH(embeddings_of(vectors, labels), says("has no row for the key") && says("`by_order`"));
    const Embeddings data = embeddings_of(vectors, labels, {.by_order = true});
    CHECK(data.identities == Names{"a", "a", "b"});
    CHECK(warnings_of(data.inputs).empty());
  }
  // Both tables number their own rows, which must not hide that a file is missing.
  CHECK_THROWS_WITH(embeddings_of("id,file,x\n0,u,0.5\n1,v,1.5\n2,w,2.5\n", "id,file,identity\n0,v,a\n1,u,a\n2,z,b\n"),
                    says("no row for the key 'w'"));
  const std::string repeated = "file,x\nu,0.5\nu,1.5\nw,2.5\n";
  CHECK(embeddings_of(repeated, "file,identity\nu,a\nu,b\nw,b\n").identities == Names{"a", "b", "b"});
  CHECK_THROWS_WITH(embeddings_of(repeated, "file,identity\nw,b\nu,a\nu,b\n"), says("already given on line 3"));
}

TEST_CASE("labels: keys that match nowhere are refused, unless the order is asked for") {
  for (const std::string labels : {"file,identity\nf1,a\nf2,a\nf3,b\n", "image_id,identity\n7,a\n5,a\n9,b\n"}) {
    CHECK_THROWS_WITH(embeddings_of(kKeyedRows, labels), says("'u.wav' (its own keys look like") && says("`by_order`"));
    CHECK(embeddings_of(kKeyedRows, labels, {.by_order = true}).identities == Names{"a", "a", "b"});
  }
  // A table's own index, a camera and an age name no row.
  for (const std::string labels : {",identity\n0,a\n1,a\n2,b\n", "camera_id,age,identity\n4,31,a\n4,52,a\n7,18,b\n"})
    CHECK(embeddings_of(kKeyedRows, labels).inputs.at(1).joined_by == "order");

  const std::string renamed = "sample,identity\n10,a\n20,b\n30,a\n";
  CHECK(embeddings_of(kNumberedRows, renamed).identities == Names{"a", "a", "b"});
  // Numbers from 1 to 3 may only count each file's own rows.
  CHECK_THROWS_WITH(embeddings_of("image_id,x,y\n3,.5,1.5\n1,2.5,3.5\n2,4.5,5.5\n", "sample,identity\n1,a\n2,b\n3,a\n"),
                    says("in another order") && says("`key`"));
  CHECK(embeddings_of(kNumberedRows, renamed, {.key = "image_id"}).identities == Names{"a", "a", "b"});
  CHECK(embeddings_of(kNumberedRows, renamed, {.key = "sample"}).identities == Names{"a", "a", "b"});
  CHECK_THROWS_WITH(embeddings_of(kNumberedRows, renamed, {.key = "typo"}), says("no column 'typo'"));
  CHECK_THROWS_WITH(embeddings_of(kKeyedRows, "file,identity\nf1,a\nf2,a\nf3,b\n", {.key = "file"}), says("no row"));
}

TEST_CASE("labels: a column may give the rows of an array") {
  for (const std::string labels : {"row,identity\n2,b\n0,a\n1,a\n", "row,identity\n3,b\n1,a\n2,a\n"}) {
    const Embeddings data = embeddings_of(kBareRows, labels);
    CHECK(data.identities == Names{"a", "a", "b"});
    CHECK_THAT(data.inputs.at(1).joined_by, says("row number"));
    CHECK(embeddings_of(kBareRows, labels, {.by_order = true}).identities == Names{"b", "a", "a"});
  }
  const std::string shuffled = "index,identity\n2,b\n0,a\n1,a\n";
  CHECK_THROWS_WITH(embeddings_of(kBareRows, shuffled), says("in another order") && says("`by_order`"));
  CHECK_THROWS_WITH(embeddings_of(kBareRows, "row,identity\n7,b\n0,a\n1,a\n"), says("not each of them once"));
  CHECK(embeddings_of(kBareRows, shuffled, {.key = "index"}).identities == Names{"a", "a", "b"});
}

TEST_CASE("labels: a file of words is read with its header or without") {
  for (const auto& [labels, column] :
       std::vector<std::pair<std::string, std::string>>{{"a,p/0.jpg\na,p/1.jpg\nb,q/0.jpg\n", "1"},
                                                        {"u a\nv a\nw b\n", "2"},
                                                        {"u a\nv a\nw b\n", ""},
                                                        {"0\na\na\nb\n", ""},
                                                        {"\"x\"\n\"a\"\n\"a\"\n\"b\"\n", ""},
                                                        {"\"\",\"x\"\n\"1\",\"a\"\n\"2\",\"a\"\n\"3\",\"b\"\n", ""},
                                                        {",who\n0,a\n1,a\n2,b\n", ""},
                                                        {"0,1\nu,a\nv,a\nw,b\n", ""},
                                                        {"0,1\nu,a\nv,a\nw,b\n", "1"}}) {
    CAPTURE(labels, column);
    CHECK(embeddings_of(kBareRows, labels, {.identity = column}).identities == Names{"a", "a", "b"});
  }
  CHECK(embeddings_of(kBareRows, "u b\nv a\nw a\n", {.identity = "2"}).identities == Names{"b", "a", "a"});
  CHECK(embeddings_of(kBareRows, "0\n0\n0\n1\n").identities == Names{"0", "0", "1"});
  CHECK(embeddings_of(kBareRows, "0\n0\n1\n").identities == Names{"0", "0", "1"});
  // A header must not stand in for a missing label.
  for (const std::string labels : {"file,person\nu,a\nv,a\n", "0\na\na\n", "one,two\nu,a\nv,a\n"})
    CHECK_THROWS_WITH(embeddings_of(kBareRows, labels), says("it has 2 labels"));
}

TEST_CASE("labels: a mark for nobody and a second spelling are refused, and numbers are one") {
  const auto read = [](const std::string& labels, EmbeddingFileOptions options = {}) {
    options.group = "sex";
    return embeddings_of(kBareRows, "identity,sex\n" + labels, options);
  };
  CHECK(read("a,F\n-1,F\nb,M\n").identities == Names{"a", "-1", "b"});
  CHECK_THROWS_WITH(read("a,F\n-1,F\n-1.0,M\n"), says("2 rows have an identity such as '-1'"));
  CHECK(read("Unknown,F\nUnknown,F\nb,M\n", {.allows_unlabelled = true}).rows() == 3);
  CHECK_THROWS_WITH(read("7,F\n#REF!,F\n7,M\n"), says("line 3") && says("missing label"));
  CHECK(read("7,F\n7.0,F\n7,M\n").identities == Names{"7", "7", "7"});
  CHECK_THROWS_WITH(read("a,F\na,f\nb,M\n"), says("labels: the groups 'F' and 'f'") && says("`spelling`"));
  CHECK(read("a,F\na,F\nb,Female\n", {.spelling = LabelSpelling::merge}).groups == Names{"F", "F", "F"});
  CHECK(embeddings_of(kBareRows, npy_bytes("<f8", "3,", bytes_of<double>({1e5, 1e5, 2e6}))).identities ==
        Names{"100000", "100000", "2000000"});
}

TEST_CASE("labels: groups may cross several columns, of the embeddings' table or of the labels") {
  const EmbeddingFileOptions options{.group = "sex,age", .missing_groups = MissingLabels::as_empty};
  const Embeddings own = embeddings_of("identity,sex,age,x\na,F,3.0,0.5\na,F,3,1.5\nb,,4,2.5\n", "", options);
  CHECK((own.groups == Names{"F, 3", "F, 3", ""} && own.columns() == 1));
  CHECK(embeddings_of(kBareRows, "identity,sex,age\na,F,3.0\na,F,3\nb,,4\n", options).groups == own.groups);
}

TEST_CASE("labels: they are joined to rows in memory as to a file's") {
  const Scratch scratch;
  Embeddings data{.vectors = embeddings_of(kBareRows, "", {.labelled = false}).vectors, .keys = {"u", "v", "w"}};
  attach_labels(data, {.labels = scratch.write("utt2spk", "w 2.0\nv 1\nu 1\n")});
  CHECK(data.identities == Names{"1", "1", "2"});
}

TEST_CASE("labels: the record says what each file gave") {
  const Embeddings data = embeddings_of("city,file,age,x,y\nOslo,u.jpg,1,0.5,1.5\nOslo,v.jpg,2,2.5,3.5\n",
                                        "name,file,clip,note\na,v,1,-\nb,u,2,-\n",
                                        {.identity = "name", .ignore = {"age"}, .session = "clip"});
  using Notes = std::vector<ColumnNote>;
  const InputRecord &rows = data.inputs.at(0), &labels = data.inputs.at(1);
  CHECK((rows.rows == 2 && rows.format == "table with a header" && rows.features == Names{"x", "y"}));
  CHECK(
      (rows.used == Notes{{"file", "key"}} && rows.left_out == Notes{{"age", "as asked"}, {"city", "it holds text"}}));
  CHECK(labels.used == Notes{{"name", "identity"}, {"clip", "session"}, {"file", "key"}});
  CHECK(
      (labels.left_out == Notes{{"note", "it was not asked for"}} && labels.joined_by == "key, apart from extensions"));
  CHECK(data.sessions == Names{"2", "1"});
}

}  // namespace pairrank::testing
