// The files in samples/ must load for good. They also seed the fuzzers.

#include <string>
#include <variant>
#include <vector>

#include <pairrank/io/embeddings.hpp>
#include <pairrank/io/pair_list.hpp>
#include <pairrank/io/score_list.hpp>
#include <pairrank/io/trials.hpp>

#include "support/catch.hpp"
#include "support/stored_sample.hpp"

namespace pairrank::testing {

TEST_CASE("samples: every format of embeddings holds the same rows") {
  const RowMatrix<double> expected{{1, 0.5}, {1, 0.25}, {-0.5, 2}, {-1.5, 2}};
  for (const std::string name : {"tables/plain.csv", "tables/spreadsheet.csv", "tables/pandas.tsv", "tables/spaces.txt",
                                 "npy/float32.npy", "npy/float16_v2.npy", "npy/fortran_big_endian_v3.npy",
                                 "archives/text.ark", "archives/binary.ark", "archives/vectors.fvecs"}) {
    CAPTURE(name);
    const Embeddings data = read_embeddings(
        stored_sample(name), {.labels = stored_sample(name.starts_with("tables") ? name : "npy/identities.npy")});
    REQUIRE((data.rows() == 4 && data.columns() == 2));
    CHECK(std::visit([&](const auto& rows) { return rows.template cast<double>() == expected; }, data.vectors));
    CHECK(data.identities == std::vector<std::string>{"a", "a", "b", "b"});
  }
}

TEST_CASE("samples: every format of scores holds the same trials") {
  using enum TrialFormat;
  const auto check = [](TrialFormat format, const std::string& name, const std::string& list = "") {
    CAPTURE(name);
    const Trials trials = read_trials(stored_sample("scores/" + name), format,
                                      {.trials = list.empty() ? "" : stored_sample("scores/" + list)});
    CHECK(trials.scores == std::vector{0.5, -2.0, 3.0});
    CHECK(trials.genuine == std::vector{true, false, false});
  };
  check(bob2, "bob2.txt");
  check(bob4, "bob4.txt");
  check(bob5, "bob5.txt");
  check(bob_csv, "bob.csv");
  check(csv, "labelled.csv");
  check(kaldi, "kaldi_scores.txt", "kaldi_trials.txt");
  check(voxceleb, "voxceleb_scores.txt", "voxceleb_trials.txt");
  check(pyeer_cmc, "kaldi_scores.txt", "pyeer_true_pairs.txt");
  CHECK(read_score_list(stored_sample("scores/list.txt")).scores == std::vector{0.5, -2.0, 3.0});
  CHECK(read_score_histogram(stored_sample("scores/histogram.txt")).back() == 5);
  CHECK(read_pair_list(stored_sample("scores/pairs.csv"), 4).pairs == std::vector<RowPair>{{0, 1}, {2, 1}, {0, 3}});
  const std::vector<std::string> images{"Al_0001", "Al_0002", "Bo_0001", "Bo_0002"};
  CHECK(read_pair_list(stored_sample("scores/lfw_pairs.txt"), 4, images).folds == std::vector{0, 0, 1, 1});
}

}  // namespace pairrank::testing
