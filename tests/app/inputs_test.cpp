#include <algorithm>
#include <string>
#include <vector>

#include "app/engine/measuring.hpp"
#include "app/inputs/rows.hpp"
#include "app/inputs/samples.hpp"
#include "app/inputs/scores.hpp"
#include "app/render/inputs.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {

TEST_CASE("inputs: rows in memory stay in place, even with a gap between them") {
  const std::vector<float> values{1, 0, 99, 3, 4, 99, 0, 2, 99};
  const app::RowsInMemory rows{"embeddings",
                               {.vectors = app::borrowed_rows(values.data(), 3, 2, 3), .identities = {"b", "a", "b"}}};
  const app::Samples samples = app::read_samples({.rows = rows, .matcher = app::StockSimilarity{"dot"}});
  CHECK(std::get<SharedRows<float>>(samples.rows.vectors).data() == values.data());
  CHECK(samples.identities == std::vector{1, 0, 1});
  const Eigen::VectorXd scores = app::score_pairs(samples, std::vector<RowPair>{{0, 1}, {1, 2}}, {.threads = 1});
  CHECK((scores[0] == 3 && scores[1] == 8));
  CHECK(app::input_sentences(samples.inputs).empty());
}

TEST_CASE("inputs: labels in memory must be whole, and a gallery must have the kinds that its probes have") {
  const std::vector<double> values{1, 0, 3, 4, 5, 1};
  const auto rows_with = [&](int first, const std::vector<std::string>& identities,
                             const std::vector<std::string>& sessions = {}) {
    const StoredMatrix vectors = app::borrowed_rows(values.data() + first, 2, 2, 2);
    return app::RowsInMemory{"rows", {.vectors = vectors, .identities = identities, .sessions = sessions}};
  };
  CHECK_THROWS_WITH(app::read_samples({rows_with(0, {"a"})}), says("`identities` has 1 entries but there are 2 rows"));
  CHECK_THROWS_WITH(app::read_samples({rows_with(0, {"a", "b"}), rows_with(1, {"a", ""})}),
                    says("`gallery_identities` is missing at row 1"));
  CHECK_THROWS_WITH(app::read_samples({rows_with(0, {"a", "b"}, {"1", "2"}), rows_with(1, {"a", "b"})}),
                    says("`sessions` and `gallery_sessions` go together"));
}

TEST_CASE("inputs: a sentence says what each file gave") {
  const Scratch scratch;
  const app::EmbeddingFiles files{
      {scratch.write("e.csv", "city,file,age,x,y\nOslo,u.jpg,1,0.5,1.5\nOslo,v.jpg,2,2.5,3.5\n")},
      scratch.write("l.csv", "name,file,clip,note\na,v,1,-\nb,u,2,-\n")};
  const auto sentences =
      app::input_sentences(app::read_rows(files, {.identity = "name", .session = "clip", .ignore = {"age"}}).inputs);
  CHECK_THAT(sentences.at(0), says("embeddings, 2 rows, table with a header; 2 features: x, y; read: file (key); "
                                   "left out: age (as asked), city (it holds text)"));
  CHECK_THAT(sentences.at(1), says("read: name (identity), clip (session), file (key); left out: note (it was not "
                                   "asked for); joined by key, apart from extensions"));
}

TEST_CASE("inputs: a trial that failed in one system is dropped from all") {
  const Scratch scratch;
  const app::TrialFile file{.path = scratch.write("a", "a/1 a/2 1 target\nb/1 a/2 2 nontarget\nb/1 b/2 3 target\n"),
                            .versus = scratch.write("b", "nan\n20\n30\n")};
  const app::ScoreSet set = app::read_scores(file, {.format = "kaldi", .skip_failed = true}, {.identities = true});
  CHECK((set.trials.scores == std::vector{2.0, 3.0} && set.rival == std::vector{20.0, 30.0}));
  CHECK((set.trials.failed_genuine == 1 && set.trials.failed_impostor == 0));
  CHECK(set.samples.value().keys[0] == "b/1");
}

TEST_CASE("inputs: the trials' identities come from a map, the file's columns or the start of the keys") {
  const Scratch scratch;
  const auto identities_of = [&](const std::string& format, const std::string& text, const std::string& map = "") {
    const app::TrialFile file{scratch.write("trials", text), map.empty() ? "" : scratch.write("map", map)};
    const app::TrialSamples samples = app::read_scores(file, {.format = format}, {.identities = true}).samples.value();
    std::string sides;
    for (const auto [enrolled, tested] : samples.pairs)
      sides += samples.identities[enrolled] + ":" + samples.identities[tested] + " ";
    return sides;
  };
  const std::string expected = "al:al bo:al ";
  const std::string plain = "u1 u2 0.9 target\nu3 u2 0.1 nontarget\n";
  CHECK(identities_of("kaldi", plain, "u3.wav bo\nu1.wav al\nu2.wav al\n") == expected);
  CHECK(identities_of("kaldi", plain, "speaker,age,file\nbo,3,u3\nal,4,u1\nal,4,u2\n") == expected);
  CHECK(identities_of("kaldi", "al u2 0.9 target\nbo u2 0.1 nontarget\n", "u2 al\nu3 bo\n") == expected);
  CHECK(identities_of("kaldi", "/d/al/1 /d/al/2 0.9 target\n/d/bo/1 /d/al/2 0.1 nontarget\n") == expected);
  CHECK(identities_of("kaldi", "al-1 al-2 0.9 target\nbo-1 al-2 0.1 nontarget\n") == expected);
  CHECK(identities_of("kaldi", "al/1 al/2 0.9 target\nbo/1 al/2 0.1 nontarget\n", "speaker,age\nbo,3\nal,4\n") ==
        expected);
  CHECK(identities_of("bob5", "al x al x 0.9\nbo x al x 0.1\n") == expected);
  CHECK(identities_of("csv", "identity_a,identity_b,score\nal,al,0.9\nbo,al,0.1\n") == expected);

  CHECK_THROWS_WITH(identities_of("kaldi", plain), says("do not show their identities"));
  CHECK_THROWS_WITH(identities_of("kaldi", plain, "u1 al\nu2 al\n"), says("no row for the key 'u3'"));
  CHECK_THROWS_WITH(identities_of("kaldi", plain, "u1 al\nu2 al\nu3 al\n"), says(": 1, the first being 'u3' 'u2'"));
  CHECK_THROWS_WITH(identities_of("bob2", "1 0.9\n-1 0.1\n"), says("does not name both sides"));
}

TEST_CASE("inputs: a column of groups that a table of people lacks is refused") {
  const Scratch scratch;
  const std::string people = scratch.write("people.csv", "speaker,sex\nal,m\nbo,f\n");
  const app::TrialFile trials{scratch.write("trials", "al/1 al/2 0.9 target\nbo/1 al/2 0.1 nontarget\n"), people};
  CHECK_THROWS_WITH(app::read_scores(trials, {.format = "kaldi", .group = "age"}, {.identities = true}),
                    says("no column 'age'"));
  const app::EmbeddingFiles rows{{scratch.write("e.csv", "identity,x\nal,0.5\nbo,1.5\n")}};
  CHECK_THROWS_WITH(app::read_rows(rows, {.group = "age", .group_table = people}), says("no column 'age'"));
  CHECK(app::read_rows(rows, {.group = "sex", .group_table = people}).groups == std::vector<std::string>{"m", "f"});
}

TEST_CASE("inputs: labelled scores in memory are split with their weights, and 1 stands for True") {
  const std::vector<double> scores{0.1, 0.2, 0.3};
  const std::vector<double> weights{1, 2, 3};
  const std::vector<int> codes{1, 0, 1};
  app::LabelledScoresInMemory given{scores, codes, {"False", "True"}, "1", std::span(weights)};
  const app::ScoreSet set = app::read_scores(given, {});
  CHECK(std::ranges::equal(set.scores.genuine, std::vector{0.1, 0.3}));
  CHECK(std::ranges::equal(std::get<app::ByClass<double>>(set.weights).impostor, std::vector{2.0}));
  given.positive = "yes";
  CHECK_THROWS_WITH(app::read_scores(given, {}), says("no label equals `positive`, which is 'yes'"));
}

}  // namespace pairrank::testing
