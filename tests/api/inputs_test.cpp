#include <string>
#include <variant>
#include <vector>

#include "everything.hpp"
#include "support/scratch.hpp"
#include "support/stored_sample.hpp"

#ifdef PAIRRANK_WITH_ZIP
#include <pairrank/io/npz.hpp>
#endif

namespace user {

TEST_CASE("the record of an input") {
  const InputRecord input{.role = "embeddings",
                          .path = "faces.csv",
                          .format = "table",
                          .rows = 2,
                          .features = {"a", "b", "c", "d", "e"},
                          .used = {ColumnNote{.name = "who", .note = "identity"}},
                          .left_out = {{"city", "it holds text"}},
                          .joined_by = "order",
                          .warnings = {}};
  CHECK(describe(input) ==
        "faces.csv: embeddings, 2 rows, table; 5 features: a, b, c, ..., e; read: who (identity); "
        "left out: city (it holds text); joined by order");
}

TEST_CASE("the join") {
  using Keys = std::vector<std::string>;
  static_assert(KeyRange<Keys>);
  const KeyJoin join = join_keys(Keys{"b.wav", "c.wav"}, Keys{"a", "b"});
  CHECK((join.rows.at(0) == 1 && join.unmatched == 1 && join.first_unmatched == 1));
  CHECK((join.joined_by.starts_with("key") && !join.failure.empty()));
}

TEST_CASE("embeddings that are joined, aligned and written") {
  const pairrank::testing::Scratch scratch;
  const std::string path = scratch.write("a.csv", "image_id,identity,clip,x,y\n7,ann,c,1,2\n9,ann,d,3,4\n");
  const EmbeddingFileOptions options{.key = "image_id",
                                     .by_order = false,
                                     .header = TableHeader::present,
                                     .shards = {},
                                     .labels_if_present = true,
                                     .session = "clip",
                                     .template_column = "identity",
                                     .medium = "clip",
                                     .weight = "image_id",
                                     .npz_reader = nullptr,
                                     .ignore_if_present = {"age"}};
  const Embeddings first = read_embeddings(path, options);
  CHECK((first.sessions == first.media && first.templates == first.identities && first.weights == Numbers{7, 9}));
  CHECK(first.inputs.at(0).features == first.feature_names);
  CHECK(std::get<SharedRows<double>>(first.vectors).storage() != nullptr);
  check_unchanged(first.vectors);

  Embeddings other = first;
  align_features(other, {"y", "x"}, "a model", AlignOptions{.by_order = false});
  align_gallery(other, first);
  align_rows(other, first);
  CHECK(other.feature_names == first.feature_names);
  CHECK(write_embeddings(scratch.path("b.npy"), other).back() == keys_file_for(scratch.path("b.npy")));

  const PairList list =
      read_pair_list(scratch.write("pairs", "9 7 1\n"), first, PairListOptions{.pair_ids = PairIds::keys});
  CHECK((list.pairs.at(0).first == 1 && list.inputs.at(0).rows == 1));
  static_assert(PairIds::detect != PairIds::rows);
}

TEST_CASE("templates, enrolled models, and the scores of a list") {
  const Rows rows{{2, 0}, {0, 4}};
  const Labels media{0, 1};
  const Numbers weights{1, 3};
  const PooledTemplates<double, int> pooled =
      pool_templates(rows, Labels{7, 7}, PoolOptions{.media = media, .weights = weights, .unit_length = true});
  CHECK((pooled.rows == Rows{{0.25, 0.75}} && pooled.templates == Labels{7} && pooled.pooled_into == Labels{0, 0}));

  const pairrank::testing::Scratch scratch;
  const Embeddings data{.vectors = SharedRows(rows), .keys = {"u", "v"}, .templates = {"t", "t"}};
  CHECK(pool_embeddings(data, TemplateOptions{.unit_length = false}).rows() == 1);
  const Embeddings enrolled = with_enrolled_models(data, scratch.write("utt2spk", "u ann\n"));
  const PairList list = read_pair_list(scratch.write("trials", "ann v\n"), enrolled, {.for_scoring = true});
  write_pair_scores(scratch.path("scores"), list, Numbers{0.5});
  CHECK(pairrank::testing::contents_of(scratch.path("scores")) == "ann v 0.5\n");
}

TEST_CASE("a table's record, and its dates") {
  const pairrank::testing::Scratch scratch;
  const Table table = read_table(scratch.write("a.csv", "day,paid\n1970-01-03,yes\n"));
  const TableEncoder encoder({ColumnCoding{.name = "day", .dates = true}});
  CHECK(encoder.transform(table).rows(0, 0) == 2);
  CHECK(encoder.input_record(table, {{"paid", "label"}}).rows == table.input_record("table").rows);
}

#ifdef PAIRRANK_WITH_ZIP
TEST_CASE(".npz files") {
  const NamedArray array = read_npz(pairrank::testing::stored_sample("npz/compressed.npz")).at(0);
  CHECK((array.name == "embeddings" && array.shape.size() == 2 && array.numbers));
  CHECK((array.labels.empty() && array.fault.empty()));
}
#endif

}  // namespace user
