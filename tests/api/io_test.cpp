// The readers and writers, as the manual shows them.

#include <string>
#include <variant>
#include <vector>

#include <pairrank/io/checkpoint_file.hpp>
#include <pairrank/io/embeddings.hpp>
#include <pairrank/io/pair_list.hpp>
#include <pairrank/io/system_scores.hpp>
#include <pairrank/io/table.hpp>
#include <pairrank/io/templates.hpp>
#include <pairrank/io/trials.hpp>
#include <pairrank/io/write_embeddings.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {

TEST_CASE("api: embeddings are read, pooled, paired and written") {
  const Scratch scratch;
  const std::string path = scratch.write("faces.csv", "file,who,set,x,y\nu,a,s,1,0\nv,a,s,3,2\nw,b,t,0,5\n");
  const Table table = read_table(path);
  CHECK(table.labels(table.column("who")) == std::vector<std::string>{"a", "a", "b"});

  const Embeddings data = read_embeddings(path, {.identity = "who", .template_column = "set"});
  CHECK(std::get<SharedRows<double>>(data.vectors)(1, 0) == 3);
  CHECK(std::get<SharedRows<double>>(pool_embeddings(data).vectors)(0, 0) == 2);
  CHECK(join_keys(std::vector<std::string>{"w.jpg", "u.jpg"}, data.keys).rows == std::vector<Index>{2, 0});

  const Embeddings enrolled = with_enrolled_models(data, scratch.write("spk2utt", "ann u v\n"));
  const PairList list = read_pair_list(scratch.write("trials", "ann w nontarget\n"), enrolled, {.for_scoring = true});
  CHECK(list.pairs == std::vector<RowPair>{{3, 2}});
  write_pair_scores(scratch.path("scores"), list, std::vector{0.5});
  CHECK(contents_of(scratch.path("scores")) == "ann w 0.5\n");

  write_embeddings(scratch.path("faces.npy"), data);
  Embeddings gallery = read_embeddings(scratch.path("faces.npy"), {.labels = scratch.path("faces.keys.csv")});
  check_unchanged(gallery.vectors);
  append_distractors(gallery, data);
  CHECK((gallery.rows() == 6 && gallery.identities[2] == "b" && gallery.identities[3] != "a"));
}

TEST_CASE("api: scores and checkpoints are read") {
  const Scratch scratch;
  const std::string counts = scratch.write("list", "3\n5\n");
  const std::string trials = scratch.write("trials", "a p 0.5 target\nb p -2 nontarget\n");
  CHECK(read_score_list(counts).scores == std::vector{3.0, 5.0});
  CHECK(read_score_histogram(counts).at(1) == 5);
  CHECK(read_trials(trials, TrialFormat::kaldi).impostor_scores() == std::vector{-2.0});
  CHECK(read_system_scores({{trials}, {counts}}, TrialFormat::kaldi).scores(1, 1) == 5);

  save_checkpoint(scratch.path("run"), {.fingerprint = 7});
  CHECK(load_checkpoint(scratch.path("run")).fingerprint == 7);
}

}  // namespace pairrank::testing
