// Lists, shards, mapped arrays, and what is written.

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include <pairrank/io/write_embeddings.hpp>

#include "support/catch.hpp"
#include "support/embedding_files.hpp"
#include "support/npy_bytes.hpp"
#include "support/real_data.hpp"

namespace pairrank::testing {
namespace {

/// An entry of twenty bytes in a binary archive.
std::string archived_pair(char key, float x, float y) {
  return key + std::string(" \0BFV \4\2\0\0\0", 11) + bytes_of<float>({x, y});
}

Embeddings unlabelled(const std::string& path, const std::vector<std::filesystem::path>& shards = {}) {
  return read_embeddings(path, {.labelled = false, .shards = shards});
}

}  // namespace

TEST_CASE("Kaldi lists: entries come in the list's order, from wherever their archives are") {
  const Scratch scratch;
  std::filesystem::create_directories(scratch.path("exp/x"));
  scratch.write("exp/x/1.ark", archived_pair('a', 1, 2) + archived_pair('b', 3, 4));
  const std::string second = scratch.write("exp/x/2 b.ark", archived_pair('c', 5, 6));
  const auto listed = [&](const std::string& lines) { return unlabelled(scratch.write("exp/x/all.scp", lines)); };
  const Embeddings data = listed("b exp/x/1.ark:22\r\nc " + second + ":2\n\na\t/moved/away/1.ark:2\n");
  CHECK(data.keys == Names{"b", "c", "a"});
  CHECK(values_of(data) == RowMatrix<double>{{3, 4}, {5, 6}, {1, 2}});
  CHECK(warnings_of(data.inputs).empty());
  CHECK(unlabelled(scratch.write("exp/x/ONE.SCP", "a 1.ark:2\n")).keys == Names{"a"});
  scratch.write("exp/x/text.ark", "a  [ 1 2 ]\nb  [ 3 4 ]\n");
  CHECK(values_of(listed("b text.ark:13\n")) == RowMatrix<double>{{3, 4}});
  scratch.write("exp/x/frames.ark", "a  [\n  1 2\n  3 4 ]\n");
  CHECK_THROWS_WITH(listed("a frames.ark:2\n"), says("not one line of numbers"));

  CHECK_THROWS_WITH(listed("a 1.ark:22\nb 1.ark:2\n"), says("line 1") && says("stale") && says("`as_listed`"));
  CHECK(read_embeddings(scratch.path("exp/x/all.scp"), {.labelled = false, .as_listed = true}).keys == Names{"a", "b"});
  CHECK_THROWS_WITH(listed("a 1.ark:2\nb 1.ark:21\n"), says("line 2") && says("stale"));
  CHECK_THROWS_WITH(listed("a 1.ark:900\n"), says("stale"));
  CHECK_THROWS_WITH(listed("a 1.ark:2\na 1.ark:2\n"), says("duplicate of line 1"));
  CHECK_THROWS_WITH(listed("a absent.ark:2\n"), says("no archive 'absent.ark'"));
  CHECK_THROWS_WITH(listed("a copy-vector 1.ark - |\n"), says("none is ever run"));
  CHECK_THROWS_WITH(listed("a a.wav\n"), says("not 'key archive:offset'"));
}

TEST_CASE("Kaldi lists: a name that two different archives fit is refused") {
  const Scratch here, there;
  const std::string list = there.write("x.scp", "a x.ark:2\n");
  there.write("x.ark", archived_pair('a', 1, 2));
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(here.folder());
  here.write("x.ark", archived_pair('a', 1, 2));
  CHECK_NOTHROW(unlabelled(list));
  here.write("x.ark", archived_pair('a', 1, 3));
  CHECK_THROWS_WITH(unlabelled(list), says("two different archives fit 'x.ark'"));
  std::filesystem::current_path(before);
}

TEST_CASE("Kaldi lists: one that Kaldi wrote gives the rows of its archive") {
  if (skipped_without(data_file("vivos-xvectors/kaldi"))) return;
  const Embeddings listed = unlabelled(data_file("vivos-xvectors/kaldi/xvector.scp"));
  Embeddings all = unlabelled(data_file("vivos-xvectors/xvector.ark"));
  align_rows(all, listed);
  CHECK(listed.rows() == 80);
  CHECK(values_of(all) == values_of(listed));
}

TEST_CASE("shards: rows follow each other, with their keys, labels and columns in step") {
  const Scratch scratch;
  const Embeddings tables = read_embeddings(scratch.write("1.csv", ",file,identity,x,y\n0,u,a,1,2\n"),
                                            {.shards = {scratch.write("2.csv", ",y,x,identity,file\n0,4,3,b,v\n")}});
  CHECK(values_of(tables) == RowMatrix<double>{{1, 2}, {3, 4}});
  CHECK((tables.keys == Names{"u", "v"} && tables.identities == Names{"a", "b"} && tables.inputs.size() == 2));

  const std::string first = scratch.write("1.ark", archived_pair('u', 1, 2)),
                    second = scratch.write("2.ark", "v [ 3 4 ]\n");
  const Embeddings archives =
      read_embeddings(first, {.labels = scratch.write("utt2spk", "v b\nu a\n"), .shards = {second}});
  CHECK((values_of(archives) == values_of(tables) && archives.identities == tables.identities));
  CHECK_THROWS_WITH(unlabelled(first, {first}), says("named twice"));
  CHECK_THROWS_WITH(unlabelled(first, {scratch.write("3.ark", "u [ 3 4 ]\n")}), says("'u' comes twice"));
  CHECK_THROWS_WITH(unlabelled(first, {scratch.write("3.ark", "w [ 3 ]\n")}), says("it has 1 features but"));

  const std::string tenth = scratch.write("part10.txt", "1 2\n"), other = scratch.write("part2.txt", "3 4\n");
  const std::string labels = scratch.write("labels", "a\nb\n");
  CHECK_THROWS_WITH(unlabelled(first, {other}), says("only one is an archive"));
  CHECK_THROWS_WITH(read_embeddings(tenth, {.labels = labels, .shards = {other}}), says("comes before"));
  CHECK(read_embeddings(tenth, {.labels = labels, .by_order = true, .shards = {other}}).rows() == 2);
  CHECK(read_embeddings(other, {.labels = labels, .shards = {tenth}}).rows() == 2);
  CHECK_THROWS_WITH(unlabelled(scratch.path("1.csv"), {scratch.write("3.csv", "file,x,y\nu,3,4\n")}),
                    says("'u' comes twice") && says("`by_order`"));
}

TEST_CASE("mapped arrays: rewriting the file is noticed, and replacing it is harmless") {
  const Scratch scratch;
  const std::string path = scratch.path("rows.npy");
  write_npy(path, RowMatrix<float>{{1, 2}, {3, 4}});
  const StoredMatrix replaced = map_npy(path);
  write_npy(path, RowMatrix<float>{{5, 6}, {7, 8}});
  CHECK_NOTHROW(check_unchanged(replaced));

  std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) - std::chrono::seconds(1));
  const StoredMatrix mapped = map_npy(path), copied = read_npy(path);
  scratch.write("rows.npy", contents_of(path));
  CHECK_THROWS_WITH(check_unchanged(mapped), says("rows.npy: it was overwritten"));
  CHECK_NOTHROW(check_unchanged(copied));
}

TEST_CASE("written embeddings read back with their keys, in the format that the extension names") {
  const Scratch scratch;
  const Embeddings data = embeddings_of("path,identity,x,y\n-u.jpg,a,0.5,1\n\"v,2.jpg\",a,3,-0.25\nw.jpg,b,1e-3,2\n");
  const std::string labels = scratch.write("labels.csv", "path,identity\nw.jpg,b\n\"v,2.jpg\",a\n-u.jpg,a\n");
  for (const std::string name : {"e.csv", "e.TSV", "e.ark", "e.npy", "e.fvecs"}) {
    CAPTURE(name);
    const auto files = write_embeddings(scratch.path(name), data);
    const Embeddings again =
        read_embeddings(files[0], {.labels = files.size() > 1 ? files[1] : std::filesystem::path(labels)});
    CHECK(values_of(again).cast<float>() == values_of(data).cast<float>());
    CHECK(again.identities == data.identities);
    CHECK(join_keys(again.keys, data.keys).rows == std::vector<Index>{0, 1, 2});
  }
  CHECK_THAT(contents_of(scratch.path("e.csv")), says("path,identity,f0,f1\n'-u.jpg,a,0.5,1\n"));
  CHECK_THROWS_WITH(write_embeddings(scratch.path("e.npz"), data), says("a .npz file is not written"));
  const Embeddings bare{.vectors = data.vectors};
  CHECK_THROWS_WITH(write_embeddings(scratch.path("bare.ark"), bare), says("needs a different key for each row"));
  CHECK(write_embeddings(scratch.path("bare.npy"), bare).size() == 1);
}

TEST_CASE(".npz files say what they need when no reader is given") {
  const Scratch scratch;
  CHECK_THROWS_WITH(unlabelled(scratch.write("e.npz", "PK\3\4")), says("libzip"));
}

}  // namespace pairrank::testing
