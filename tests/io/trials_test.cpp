#include <cstdint>
#include <string>
#include <vector>

#include <pairrank/io/pair_list.hpp>
#include <pairrank/io/trials.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

Trials trials_of(TrialFormat format, const std::string& scores, const std::string& list = "",
                 TrialFileOptions options = {}) {
  const Scratch scratch;
  if (!list.empty()) options.trials = scratch.write("trials", list);
  return read_trials(scratch.write("scores", scores), format, options);
}

PairList pair_list_of(const std::string& text, const std::vector<std::string>& keys = {}) {
  const Scratch scratch;
  return read_pair_list(scratch.write("pairs", text), 3, keys);
}

}  // namespace

TEST_CASE("trials: every format gives the same scores") {
  using enum TrialFormat;
  struct Files {
    TrialFormat format;
    std::string scores, list;
  };
  const std::vector<Files> cases{
      {bob2, "1 0.5\n-1 -2\n-1 3\n", ""},
      {bob4, "# a comment\na a p 0.5\nb a p -2\na b q 3\n", ""},
      {bob5, "1 m 1 p 0.5\n2 m 1 p -2\n1 m 2 q 3\n", ""},
      {bob_csv, "score,probe_subject_id,probe_attack_type,bio_ref_subject_id\n0.5,a,,a\n9,a,mask,a\n-2,a,,b\n3,b,,a\n",
       ""},
      {kaldi, "a p 0.5\nb p -2\na q 3\n", "a q nontarget\na p target\nb p nontarget\n"},
      {kaldi, "0.5 target\n-2 nontarget\n3 nontarget\n", ""},
      {kaldi, "a p 0.5 target\nb p -2 nontarget\na q 3 nontarget\n", ""},
      {voxceleb, "0.5 a p\n-2 b p\n3 a q\n", "0 a q\n0 b p\n1 a p\n"},
      {voxceleb, "a p 0.5\nb p -2\na q 3\n", "1 a p\n0 b p\n0 a q\n"},
      {pyeer_cmc, "p a 0.5\np b -2\nq a 3\n", "p a\n"},
      {csv, "Score;Label\n0,5;TRUE\n-2;FALSE\n3;FALSE\n", ""}};
  for (const Files& files : cases) {
    CAPTURE(files.scores);
    const Trials trials = trials_of(files.format, files.scores, files.list);
    CHECK(trials.genuine_scores() == std::vector{0.5});
    CHECK(trials.impostor_scores() == std::vector{-2.0, 3.0});
    CHECK((trials.probes.empty() || trials.probes == std::vector{0, 0, 1}));
    CHECK(trials.spoofs == (files.format == bob_csv ? 1 : 0));
  }
}

TEST_CASE("trials: scores and trials must match one to one") {
  const std::string list = "a p target\nb p nontarget\n";
  const auto join = [](const std::string& scores, const std::string& trials) {
    return trials_of(TrialFormat::kaldi, scores, trials);
  };
  CHECK_THROWS_WITH(join("a p 1\n", list), says("trials, line 2: the trial 'b' 'p' has no score"));
  CHECK_THROWS_WITH(join("a p 1\np b 2\n", list), says("scores, line 2: the pair 'p' 'b' has no trial"));
  CHECK_THROWS_WITH(join("a p 1\nb p 2\na p 3\n", list), says("line 3: the score of 'a' 'p' is a duplicate of line 1"));
  CHECK_THROWS_WITH(join("a p 1\n", list + list), says("line 3 ('a' 'p') is a duplicate of line 1"));
  CHECK_THROWS_WITH(join("a p 1\n", "a p maybe\n"), says("line 1: 'maybe' in column 3 is not a trial label"));
  CHECK_THROWS_WITH(join("a p 1\n", ""), says("name the file of trials"));
  CHECK_THROWS_WITH(trials_of(TrialFormat::bob4, "1 0.5\n"), says("line 1: it has 2 columns"));
  CHECK_THROWS_WITH(trials_of(TrialFormat::bob2, "1 5\n0 4\n-1 3\n"),
                    says("line 3: '-1' in column 1 is a third label"));
}

TEST_CASE("trials: failed comparisons are counted by class") {
  const std::string text = "1 nan\n1 2\n-1 nan\n-1 NaN\n-1 1\n";
  CHECK_THROWS_WITH(trials_of(TrialFormat::bob2, text), says("line 1: 'nan' in column 2 is a failed comparison"));
  const Trials trials = trials_of(TrialFormat::bob2, text, "", {.failed = FailedScores::skip});
  CHECK(std::vector{trials.failed_genuine, trials.failed_impostor, std::ssize(trials.scores)} ==
        std::vector<Index>{1, 2, 2});
}

TEST_CASE("histogram: a line's position is its score") {
  const Scratch scratch;
  CHECK(read_score_histogram(scratch.write("h", "3\n0\n5\n\n")) == std::vector<std::int64_t>{3, 0, 5});
  CHECK_THROWS_WITH(read_score_histogram(scratch.write("h", "3\n\n5\n")), says("line 2: a blank line"));
  CHECK_THROWS_WITH(read_score_histogram(scratch.write("h", "3\n0.5\n")),
                    says("line 2: '0.5' in column 1 is not a count"));
}

TEST_CASE("pair list: rows, keys and LFW's names give the same pairs") {
  const std::vector<std::string> keys{"x/Al_0001.jpg", "x/Al_0002.jpg", "x/Bo_0011.jpg"};
  for (const std::string text : {"row_b,row_a,same\n1,0,1\n1,2,0\n", "0 1 1\n2 1 0\n", "1\nAl\t1\t2\nBo\t11\tAl\t2\n",
                                 "x/Al_0001.jpg x/Al_0002.jpg target\nx/Bo_0011.jpg x/Al_0002.jpg nontarget\n",
                                 "1 x/Al_0001.jpg x/Al_0002.jpg\n0 x/Bo_0011.jpg x/Al_0002.jpg\n"}) {
    CAPTURE(text);
    const PairList list = pair_list_of(text, keys);
    CHECK(list.pairs == std::vector<RowPair>{{0, 1}, {2, 1}});
    CHECK(list.genuine == std::vector{true, false});
  }
  CHECK(pair_list_of("2 1\nAl 1 2\nBo 11 Al 2\nAl 2 1\nBo 11 Al 1\n", keys).folds == std::vector{0, 0, 1, 1});
  CHECK(pair_list_of("fold,row_a,row_b,same\n7,0,1,1\n3,0,2,0\n").folds == std::vector{1, 0});
  CHECK_THROWS_WITH(pair_list_of("2 1\nAl 1 2\n", keys), says("promises 4 pairs"));
  CHECK_THROWS_WITH(pair_list_of("row_a,row_b,same\n0,3,1\n"), says("line 2: '3' in column 'row_b' is not a row"));
  CHECK_THROWS_WITH(pair_list_of("1 u v\n", keys), says("line 1: no embedding has the key 'u'"));
  CHECK_THROWS_WITH(pair_list_of("0 1 1\n2 1 0\n0 1 1\n"), says("line 3 is a duplicate of line 1"));
  CHECK_THROWS_WITH(pair_list_of("0 2 1\n1 2 0\n"), says("could be the label"));
}

}  // namespace pairrank::testing
