#include <map>
#include <string>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/io/align.hpp>
#include <pairrank/io/pair_list.hpp>
#include <pairrank/io/templates.hpp>

#include "support/catch.hpp"
#include "support/embedding_files.hpp"
#include "support/real_data.hpp"

namespace pairrank::testing {

TEST_CASE("templates: a pooled row has the direction of the sum of its media's weighted means") {
  const bool unit_length = GENERATE(false, true);
  RandomStream random(11);
  RowMatrix<double> rows(200, 5);
  std::vector<int> templates, media;
  std::vector<double> weights;
  std::map<int, std::map<int, std::vector<Eigen::RowVectorXd>>> terms;
  for (Index row = 0; row < rows.rows(); ++row) {
    for (double& value : rows.row(row)) value = random.normal();
    templates.push_back(100 * int(12 * random.uniform()));
    media.push_back(int(4 * random.uniform()));
    weights.push_back(random.uniform());
    terms[templates.back()][media.back()].emplace_back(rows.row(row) * weights.back() /
                                                       (unit_length ? rows.row(row).norm() : 1));
  }
  const auto pooled = pool_templates(rows, templates, {.media = media, .weights = weights, .unit_length = unit_length});
  REQUIRE(pooled.templates.size() == terms.size());
  for (Index row = 0; row < pooled.rows.rows(); ++row) {
    Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(5);
    for (const auto& [medium, frames] : terms.at(pooled.templates[row]))
      for (const Eigen::RowVectorXd& frame : frames) sum += frame / double(frames.size());
    CHECK(pooled.rows.row(row).normalized().isApprox(sum.normalized(), 1e-12));
  }
}

TEST_CASE("templates: each fault names its template") {
  const auto pooled = [](const std::string& rows) {
    return pool_embeddings(embeddings_of("identity,t,w,x,y\n" + rows, "", {.template_column = "t", .weight = "w"}));
  };
  const Embeddings data = pooled("a,7,1,1,0\na,7,3,5,4\nb,3,1,0,1\n");
  CHECK(values_of(data) == RowMatrix<double>{{0, 1}, {4, 3}});
  CHECK((data.keys == Names{"3", "7"} && data.identities == Names{"b", "a"}));
  CHECK_THROWS_WITH(pooled("a,7,1,1,0\nb,7,1,0,1\n"), says("the template '7' has two identities, 'a' and 'b'"));
  CHECK_THROWS_WITH(pooled("a,7,1,1,2\na,7,1,-1,-2\n"), says("the template '7' pools to zero"));
  CHECK_THROWS_WITH(pooled("a,7,0,1,2\n"), says("the template '7' pools to zero"));
  CHECK_THROWS_WITH(pooled("a,7,-1,1,2\n"), says("line 2: '-1' in column 'w' is not a weight"));
  const Scratch scratch;
  CHECK_THROWS_WITH(read_pair_list(scratch.write("pairs", "7 3 0\n3 1 0\n"), data),
                    says("line 2: no template has the key '1'"));
}

TEST_CASE("templates: models are enrolled from utt2spk, spk2utt or a table, and may share a sample's name") {
  const Scratch scratch;
  const Embeddings samples = embeddings_of("u [ 1 0 ]\nv [ 3 2 ]\nw [ 0 5 ]\nz [ 7 7 ]\n", "", {.labelled = false});
  for (const std::string text :
       {"u ann\nw z\nv ann\n", "ann u v\nz w\n", "ann u.wav\nann v.wav\nz w.wav\n",
        "modelid\tsegmentid\nann\tu\nann\tv\nz\tw\n", "file,speaker\nu,ann\nv,ann\nw,z\n", "ann u,v\nz w\n",
        "z\tw\nann\tu,v\n", "modelid\tsegmentid\tside\nann\tu\ta\nann\tv\ta\nz\tw\ta\n"}) {
    CAPTURE(text);
    const Embeddings all = with_enrolled_models(samples, scratch.write("enrol", text));
    CHECK(values_of(all).bottomRows(2) == RowMatrix<double>{{2, 1}, {0, 5}});
    CHECK(read_pair_list(scratch.write("trials", "z z target\nann z nontarget\n"), all).pairs ==
          std::vector<RowPair>{{5, 3}, {4, 3}});
  }
  const Embeddings all = with_enrolled_models(samples, scratch.write("enrol", "ann u v\n"));
  const std::string swapped = scratch.write("trials", "1 u ann\n0 w ann\n");
  CHECK(read_pair_list(swapped, all, {.as_listed = true}).pairs == std::vector<RowPair>{{0, 4}, {2, 4}});
  CHECK_THROWS_WITH(read_pair_list(swapped, all), says("1 of its trials test a sample against a model that was"));
  CHECK_THROWS_WITH(read_pair_list(scratch.write("trials", "ann w target\nbo w nontarget\n"), all),
                    says("line 2: no enrolled model has the key 'bo'"));
  CHECK_THROWS_WITH(with_enrolled_models(samples, scratch.write("enrol", "u ann\nv ann\nx ann\n")),
                    says("line 3: no embedding has the key 'x'"));
  CHECK_THROWS_WITH(with_enrolled_models(samples, scratch.write("enrol", "ann u v u\n")), says("one sample twice"));
  CHECK_THROWS_WITH(with_enrolled_models(samples, scratch.write("enrol", "u v\nw v\n")),
                    says("either could name the models"));
}

TEST_CASE("templates: enrolled models equal the speaker means that Kaldi wrote") {
  if (skipped_without(data_file("vivos-xvectors/kaldi"))) return;
  const Embeddings samples = read_embeddings(data_file("vivos-xvectors/xvector.ark"), {.labelled = false});
  const Embeddings means = read_embeddings(data_file("vivos-xvectors/kaldi/spk_xvector.ark"), {.labelled = false});
  std::string utt2spk;
  for (const std::string& key : samples.keys) utt2spk += key + " " + key.substr(0, key.find('-')) + "\n";
  const Scratch scratch;
  Embeddings all = with_enrolled_models(samples, scratch.write("utt2spk", utt2spk));
  align_rows(all, means);
  CHECK(means.rows() == 19);
  CHECK((values_of(all) - values_of(means)).cwiseAbs().maxCoeff() < 2e-6);
}

}  // namespace pairrank::testing
