// Score files as other programs write them.

#include <string>
#include <vector>

#include <pairrank/io/score_list.hpp>
#include <pairrank/io/trials.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

Trials read_written_trials(TrialFormat format, const std::string& scores, const std::string& key = "",
                           TrialFileOptions options = {}) {
  const Scratch scratch;
  if (!key.empty()) options.trials = scratch.write("key", key);
  return read_trials(scratch.write("scores", scores), format, options);
}

ScoreList read_written_scores(const std::string& text, const ScoreFileOptions& options = {}) {
  const Scratch scratch;
  return read_score_list(scratch.write("scores", text), options);
}

}  // namespace

TEST_CASE("score formats: each toolkit's file gives the same trials") {
  using enum TrialFormat;
  struct Files {
    std::string writer;
    TrialFormat format;
    std::string scores, key;
  };
  const std::string plain = "a p 0.5\nb p -2\na q 3\n";
  const std::string utterances = "u1 0.5\nu2 -2\nu3 3\n";
  const std::vector<Files> cases{
      {"SpeechBrain", kaldi, "a p 1 0.500000\nb p 0 -2.000000\na q 0 3.000000\n", ""},
      {"3D-Speaker", kaldi, "a p target 0.5\nb p nontarget -2\na q nontarget 3\n", ""},
      {"WeSpeaker's AS-norm", kaldi,
       "a p 0.5 target 20 21 0.2 0.3\nb p -2 nontarget 20 21 0.2 0.3\na q 3 nontarget 20 21 0.2 0.3\n", ""},
      {"a label first", kaldi, "target 0.5\nnontarget -2\nnontarget 3\n", ""},
      {"named columns", kaldi, "label,score,test,enrol\nYes,0.5,p,a\nNo,-2,p,b\nNo,3,q,a\n", ""},
      {"a headed key", kaldi, plain, "enrol,test,target\na,q,nontarget\na,p,target\nb,p,nontarget\n"},
      {"R's write.table", kaldi, plain, "V1 V2 V3\n1 a p target\n2 b p nontarget\n3 a q nontarget\n"},
      {"R without row names", kaldi, plain, "V1 V2 V3\na p target\nb p nontarget\na q nontarget\n"},
      {"R's write.csv", bob2, "\"\",\"V1\",\"V2\"\n\"1\",1,0.5\n\"2\",-1,-2\n\"3\",-1,3\n", ""},
      {"pandas with an index", bob4, ",0,1,2,3\n0,a,a,p,0.5\n1,b,a,p,-2.0\n2,a,b,q,3.0\n", ""},
      {"pandas without", voxceleb, "0,1,2\n0.5,a,p\n-2.0,b,p\n3.0,a,q\n", "0,1,2\n1,a,p\n0,b,p\n0,a,q\n"},
      {"numbers as keys", kaldi, "7 1 0.5\n8 1 -2\n7 2 3\n", "1 7 1\n0 8 1\n0 7 2\n"},
      {"bob 8", bob_csv,
       "probe_template_id,probe_subject_id,bio_ref_template_id,bio_ref_subject_id,score\n"
       "p,a,a,a,0.5\np,a,b,b,-2\nq,b,a,a,3\n",
       ""},
      {"NIST, with sides", sre, "modelid\tsegmentid\tside\tLLR\nm\tp\ta\t0.5\nm\tp\tb\t-2\nm\tq\ta\t3\n",
       "modelid\tsegmentid\tside\ttargettype\tgender\nm\tq\ta\tnontarget\tmale\nm\tp\tb\tnontarget\tmale\n"
       "m\tp\ta\ttarget\tmale\n"},
      {"NIST, without", sre, "modelid\tsegmentid\tLLR\na\tp.sph\t0.5\nb\tp.sph\t-2\na\tq.sph\t3\n",
       "modelid\tsegmentid\tside\ttargettype\na\tp\ta\ttarget\nb\tp\ta\tnontarget\na\tq\ta\tnontarget\n"},
      {"NIST, with no header", sre, "m p a 0.5\nm p b -2\nm q a 3\n",
       "m p b nontarget\nm p a target\nm q a nontarget\n"},
      {"ASVspoof 2019", asvspoof, utterances, "s u3 - A01 spoof\ns u1 - - bonafide\ns u2 - A02 spoof\n"},
      {"ASVspoof 2021", asvspoof, utterances,
       "s u1 alaw tx bonafide bonafide notrim eval\ns u2 alaw tx A07 spoof notrim eval\n"
       "s u3 none - A08 spoof notrim eval\n"},
      {"ASVspoof 5", asvspoof, "filename\tcm-score\nu1\t0.5\nu2\t-2\nu3\t3\n",
       "filename\tcm-label\nu2\tspoof\nu1\tbonafide\nu3\tspoof\n"},
      {"ASVspoof's labelled scores", asvspoof, "u1 - bonafide 0.5\nu2 A01 spoof -2\nu3 A01 spoof 3\n", ""},
      {"the same with speakers", asvspoof, "s u1 0.5 bonafide\ns u2 -2 spoof\ns u3 3 spoof\n", ""},
      {"a table of spoofs", csv, "utterance,key,score\nu1,bonafide,0.5\nu2,spoof,-2\nu3,spoof,3\n", ""},
      {"a table and its key", csv, "file,score\nu1,0.5\nu2,-2\nu3,3\n",
       "file,speaker,label\nu2.wav,s,spoof\nu1.wav,s,bona-fide\nu3.wav,s,spoof\n"}};
  for (const Files& files : cases) {
    CAPTURE(files.writer);
    const Trials trials = read_written_trials(files.format, files.scores, files.key);
    CHECK(trials.scores == std::vector{0.5, -2.0, 3.0});
    CHECK(trials.genuine == std::vector{true, false, false});
    CHECK((trials.probes.empty() || trials.probes == std::vector{0, 0, 1}));

    if (files.format == bob_csv) CHECK(trials.probes.size() == 3);
  }
}

TEST_CASE("score formats: pandas' bare header is told from data, or refused") {
  const ScoreList series = read_written_scores("0\n0.3\n0.0\n0.55\n");
  CHECK((series.scores == std::vector{0.3, 0.0, 0.55} && series.inputs[0].format == "table with a header"));
  CHECK(read_written_scores("0\n0.3\n", {.header = TableHeader::absent}).scores == std::vector{0.0, 0.3});
  CHECK_THROWS_WITH(read_written_scores("Run of March\n\n0\n0.3\n0.4\n"), says("line 3") && says("`header`"));
  CHECK(read_written_scores("0\n0.3\n1\n").scores.size() == 3);
  CHECK(read_written_scores(" 0\n 3\n 1\n").scores.size() == 3);
  CHECK_THROWS_WITH(read_written_scores("0\n3\n1\n"), says("line 1") && says("`header`"));
  CHECK(read_written_scores("0\n3\n1\n", {.header = TableHeader::present}).scores == std::vector{3.0, 1.0});

  CHECK(read_written_trials(TrialFormat::bob2, "0,1\n1,0.9\n0,0.7\n").scores == std::vector{0.9, 0.7});
  CHECK(read_written_scores("0,1\na,0.9\nb,0.7\n").scores == std::vector{0.9, 0.7});
  CHECK(read_written_scores("0,1\n0,9\n0,7\n").scores == std::vector{0.1, 0.9, 0.7});
}

TEST_CASE("score formats: rows of integers are not cut to their last column in silence") {
  const std::string from_r = "90 80 40 70 60\n55 66 77 88 99\n";
  CHECK_THROWS_WITH(read_written_scores(from_r), says("several of its 5 columns"));
  CHECK(read_written_scores(from_r, {.score_column = "2"}).scores == std::vector{80.0, 66.0});
  for (const std::string numbered :
       {"4 7 57\n2 9 33\n3 1 12\n", "1 1 1 2 57\n1 1 1 3 33\n2 1 2 2 12\n", "a 57 1\nb 33 0\n"}) {
    CHECK_THROWS_WITH(read_written_scores(numbered), says("`score_column`"));
  }
}

TEST_CASE("score formats: a first trial that failed is no header") {
  const TrialFileOptions skip{.failed = FailedScores::skip};
  CHECK(read_written_trials(TrialFormat::kaldi, "a p target NA\nb p nontarget 2\n", "", skip).failed_genuine == 1);
  CHECK(read_written_trials(TrialFormat::bob4, "a a p None\nb a p 2\n", "", skip).failed_genuine == 1);
  CHECK_THROWS_WITH(read_written_scores("None\n2\n3\n"), says("line 1: 'None' in column 1 is a failed comparison"));
  CHECK(read_written_trials(TrialFormat::bob4, "a,a,p,\nb,a,p,2\n", "", skip).failed_genuine == 1);
}

TEST_CASE("score formats: doubtful columns and trials are refused until an option settles them") {
  using enum TrialFormat;
  const auto refused = [](TrialFormat format, const std::string& scores, const std::string& key, const char* cause) {
    CHECK_THROWS_WITH(read_written_trials(format, scores, key), says(cause) && says("`as_listed`"));
    CHECK(std::ssize(read_written_trials(format, scores, key, {.as_listed = true}).scores) == 3);
  };
  refused(voxceleb, "9 a b\n9 c c\n2 a c\n", "1 a b\n1 c c\n0 a c\n", "key: line 2 ('c' 'c') compares a sample");
  refused(voxceleb, "9 a b\n9 b a\n2 a c\n", "1 a b\n0 b a\n0 a c\n", "line 2 ('b' 'a') has another label");
  refused(csv, "enrol,test,score,label\na,b,2,1\nc,d,3,0\nc,d,3,0\n", "", "line 4 ('c' 'd') is a duplicate");
  refused(asvspoof, "u - bonafide 2\nv A01 spoof 1\nu - bonafide 2\n", "", "line 3 ('u') is a duplicate");
  // The sides name people, or each counts its own samples.
  CHECK(read_written_trials(csv, "enrol,test,score,label\na,a,2,1\na,a,3,1\na,b,1,0\n").scores.size() == 3);
  CHECK(read_written_trials(kaldi, "1 1 0.1 nontarget\n1 2 0.9 target\n2 1 0.2 nontarget\n").scores.size() == 3);

  for (const std::string scores : {"a p 1 0\nb p 0 1\n", "a p 1 0.5 7.5\nb p 0 0.25 3.5\n"}) {
    CHECK_THROWS_WITH(read_written_trials(kaldi, scores), says("`score_column`"));
    CHECK(read_written_trials(kaldi, scores, "", {.score_column = "4"}).genuine == std::vector{true, false});
  }
  CHECK(read_written_trials(kaldi, "a p 1 0.5 7.5\nb p 0 0.25 3.5\n", "", {.score_column = "5"}).scores[0] == 7.5);
}

TEST_CASE("score formats: the column of labels may have any name") {
  using enum TrialFormat;
  const std::string table = "file_x,file_y,decision,is_different,score\na,b,Yes,0,0.5\na,c,No,1,0.25\n";
  CHECK_THROWS_WITH(read_written_trials(csv, table), says("'decision'") && says("`label_column`"));
  for (const std::string column : {"decision", "is_different"})
    CHECK(read_written_trials(csv, table, "", {.label_column = column}).genuine == std::vector{true, false});
  const std::string key = "enrol test guess truth\nb p yes no\na p yes yes\n";
  CHECK(read_written_trials(kaldi, "a p 0.5\nb p 0.25\n", key, {.label_column = "truth"}).genuine ==
        std::vector{true, false});
  CHECK(read_written_trials(bob4, "7 7.0 p 2.5\n7 70 p 1.5\n").genuine == std::vector{true, false});
}

TEST_CASE("score formats: each score of ASVspoof 5's second track meets its own label") {
  const std::string scores = "spk filename cm-score asv-score sasv-score\nE1 u 7 6 5\nE2 u 7 1 2\nE1 v -3 4 -4\n";
  const std::string key =
      "spk filename cm-label asv-label\nE1 v spoof spoof\nE2 u bonafide nontarget\nE1 u bonafide target\n";
  for (const TrialFormat format : {TrialFormat::asvspoof, TrialFormat::sre}) {
    const Trials joint = read_written_trials(format, scores, key);
    CHECK((joint.scores == std::vector{5.0, 2.0} && joint.genuine == std::vector{true, false} && joint.spoofs == 1));
    const Trials countermeasure = read_written_trials(format, scores, key, {.score_column = "cm-score"});
    CHECK(countermeasure.genuine_scores() == std::vector{7.0, 7.0});
    CHECK(countermeasure.impostor_scores() == std::vector{-3.0});
  }
}

TEST_CASE("score formats: spoofs beside impostors are a third class") {
  const Trials trials = read_written_trials(TrialFormat::asvspoof, "s u1 3\nt u1 1\ns u2 2\n",
                                            "s u2 A01 spoof\ns u1 bonafide target\nt u1 bonafide nontarget\n");
  CHECK(trials.scores == std::vector{3.0, 1.0});
  CHECK(trials.spoofs == 1);
  CHECK_THROWS_WITH(read_written_trials(TrialFormat::bob2, "1.0 5\n0.0 4\n-1.0 3\n"), says("a third label"));
}

TEST_CASE("score formats: keys are joined as in every other reader, and the join is recorded") {
  const std::string key = "1 id1/v/1.wav id1/w/2.wav\n0 id1/v/1.wav id2/x/1.wav\n";
  const Trials trials = read_written_trials(TrialFormat::voxceleb,
                                            "0.25 /data/id1/v/1 /data/id2/x/1\n0.5 /data/id1/v/1 /data/id1/w/2\n", key);
  CHECK(trials.genuine == std::vector{false, true});
  REQUIRE(trials.inputs.size() == 2);
  CHECK(trials.inputs[0].used == std::vector<ColumnNote>{{"1", "score"}, {"2", "key"}, {"3", "key"}});
  CHECK_THAT(trials.inputs[1].joined_by, says("folders") && says("extensions"));
  CHECK_THROWS_WITH(read_written_trials(TrialFormat::voxceleb, "0.5 x y\n", key),
                    says("the pair 'x' 'y' has no trial") && says("whose first is 'id1/v/1.wav' 'id1/w/2.wav'"));
}

TEST_CASE("score formats: groups and a subset may come from the key") {
  const std::string key = "s u1 - bonafide eval\ns u2 A01 spoof progress\ns u3 A02 spoof eval\n";
  const std::string scores = "u3 3\nu2 2\nu1 1\n";
  const auto read = [&](const std::string& text, const TrialFileOptions& options) {
    return read_written_trials(TrialFormat::asvspoof, text, key, options);
  };
  CHECK(read(scores, {.as_listed = true}).scores.size() == 3);
  CHECK_THROWS_WITH(read(scores, {}), says("1 trials of other phases") && says("5=eval"));
  const Trials chosen = read(scores, {.group = "3", .subset = "5=eval"});
  CHECK(chosen.scores == std::vector{3.0, 1.0});
  CHECK(chosen.groups == std::vector<std::string>{"A02", "-"});
  CHECK(read(scores, {.group = "3,5", .as_listed = true}).groups.at(1) == "A01, progress");
  CHECK(read("u3 3\nu1 1\n", {.subset = "5=eval"}).scores == chosen.scores);
  CHECK_THROWS_WITH(read("u3 3\nu1 1\n", {}), says("line 2: the trial 'u2' has no score"));
  CHECK_THROWS_WITH(read(scores, {.subset = "5=test"}), says("no row has 'test'"));
}

}  // namespace pairrank::testing
