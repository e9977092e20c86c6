// Made-up files in cases/, each with a trait that has misled other tools. The figures were worked out by brute force.

#include <sstream>
#include <string>

#include "inputs.hpp"

namespace pairrank::testing {
namespace {

/// Runs the words of `line` in a folder of cases/.
ProgramRun run_case(const std::string& folder, const std::string& line) {
  std::istringstream words(line + " --json --threads 1");
  Arguments arguments;
  for (std::string word; words >> word;) arguments.push_back(word);
  return run_pairrank(arguments, "cd " + shell_word(PAIRRANK_SOURCE_DIR "/tests/cli/cases/" + folder) + "&&");
}

nlohmann::json result_of_case(const std::string& folder, const std::string& line) {
  const ProgramRun run = run_case(folder, line);
  CAPTURE(folder, line, run.err);
  REQUIRE(run.status == 0);
  return nlohmann::json::parse(run.out);
}

struct CurveCase {
  std::string folder, line;
  int genuine, impostors;
  double auc, tpr;
};

}  // namespace

TEST_CASE("cases: each file gives the curve of what it means") {
  const CurveCase known = GENERATE(values<CurveCase>({
      {"asvspoof", "scores cm.csv --format csv --fpr 0.1", 25, 35, 0.9394285714, 0.8},
      {"asvspoof-protocol", "scores scores.txt --format asvspoof --trials protocol.txt --fpr 0.1", 21, 29, 0.9671592775,
       19.0 / 21},
      {"detector-columns",
       "verify faces.csv --fpr 0.1 --ignore FaceRectX,FaceRectY,FaceRectWidth,FaceRectHeight,FaceScore", 24, 252, 1, 1},
      {"headerless-labels", "verify reps.csv --labels labels.csv --identity 1 --fpr 0.1", 24, 252, 0.8885582011,
       2.0 / 3},
      {"keys-by-order", "verify xvector.ark --labels labels.csv --identity speaker --fpr 0.1", 48, 448, 0.9375930060,
       5.0 / 6},
      {"label-column-name",
       "scores scores.csv --format csv --score-column small_cosine --label-column decision --distance --fpr 1", 35, 55,
       0.8971428571, 1},
      {"lfw-pairs-no-counts", "verify embeddings.csv --pairs pairs.txt --fpr 1", 30, 30, 0.88, 1},
      {"multi-enrolment", "verify xvector.ark --labels utt2spk --pairs trials --enrol enrol_utt2spk --fpr 0.1", 10, 40,
       0.835, 0.6},
      {"pair-list-header", "verify embeddings.csv --pairs pairs.csv --fpr 0.1", 18, 18, 11.0 / 12, 8.0 / 9},
      {"pairs-by-id", "verify templates.csv --pairs pairs.txt --pair-ids keys --fpr 0.1", 25, 25, 0.9984, 1},
      {"pandas-zero-header", "scores --genuine genuine.csv --impostor impostor.csv --distance --fpr 0", 30, 60, 1, 1},
      {"vector-in-cell", "verify faces.csv --fpr 0.1", 24, 252, 0.9998346561, 1},
  }));
  CAPTURE(known.folder);
  const auto result = result_of_case(known.folder, known.line);
  CHECK(result["genuine_pairs"] == known.genuine);
  CHECK(result["impostor_pairs"] == known.impostors);
  CHECK_THAT(result["auc"].get<double>(), rounds_to(known.auc, 10));
  CHECK_THAT(result["points"][0]["tpr"].get<double>(), rounds_to(known.tpr, 10));
}

TEST_CASE("cases: a file with two readings is refused by its cause") {
  CHECK_THAT(run_case("detector-columns", "verify faces.csv").err, says("numbered run") && says("--ignore"));
  CHECK_THAT(run_case("zero-means-same", "verify embeddings.csv --pairs pairs.csv").err, says("far below 0.5"));
  CHECK_THAT(run_case("threshold-as-distance", "verify faces.csv --similarity euclidean --threshold 0.6").err,
             says("-0.36"));
  CHECK_THAT(run_case("pairs-by-id", "verify templates.csv --pairs pairs.txt").err, says("--pair-ids"));
  CHECK_THAT(run_case("self-and-mirror-trials", "verify emb.ark --pairs trials.txt").err,
             says("line 41") && says("--as-listed"));
  CHECK(result_of_case("self-and-mirror-trials", "verify emb.ark --pairs trials.txt --as-listed")["genuine_pairs"] ==
        32);
}

TEST_CASE("cases: probes that are the gallery, cameras spelt in two ways, and a table of speakers") {
  const auto among_the_rest = result_of_case("gallery-holds-probes", "identify all.csv --gallery all.csv --ranks 1");
  CHECK_THAT(among_the_rest["cmc"][0]["rate"].get<double>(), rounds_to(7.0 / 30, 10));
  const auto cameras =
      result_of_case("camera-spelling", "identify query.csv --gallery gallery.csv --retrieval --session camera");
  CHECK_THAT(cameras["retrieval"]["map"].get<double>(), rounds_to(0.4438785846, 10));

  const std::string folder = PAIRRANK_SOURCE_DIR "/tests/cli/cases/groups-by-speaker/";
  const auto groups =
      json_of({"scores", folder + "scores.txt", "--format", "voxceleb", "--trials", folder + "trials.txt", "--labels",
               folder + "meta.csv", "--identity", "Speaker ID", "--group", "Gender", "--threshold", "0.42005", "--fpr",
               "0.1"})["at_thresholds"][0]["groups"];
  CHECK_THAT(groups["f"]["fpr"].get<double>(), rounds_to(2.0 / 15, 10));
  CHECK_THAT(groups["m"]["fnr"].get<double>(), rounds_to(1.0 / 15, 10));
}

TEST_CASE("cases: a model learns past one column of huge noise") {
  const Scratch scratch;
  const std::string folder = PAIRRANK_SOURCE_DIR "/tests/cli/cases/feature-scales/";
  const std::string model = scratch.path("model.json");
  (void)json_of({"learn", folder + "train.csv", "--fpr", "0.05", "--out", model});
  // The cosine has a TPR of 0.158 on the raw columns, and 0.742 on standardised ones.
  CHECK(json_of({"verify", folder + "test.csv", "--model", model, "--fpr", "0.05"})["points"][0]["tpr"] >= 0.692);
}

TEST_CASE("cases: columns in another order, twin columns and dates") {
  CHECK(result_of_case("column-order", "identify probes.csv --gallery gallery.csv --ranks 1")["cmc"][0]["rate"] == 1);

  const auto audit = result_of_case(
      "twin-columns", "audit risk.csv --score decile_score --label outcome --positive 1 --group region --resamples 0");
  CHECK_THAT(audit["auc"]["value"].get<double>(), rounds_to(0.7479621062, 10));
  CHECK_THAT(audit["groups"]["north"]["auc"]["value"].get<double>(), rounds_to(0.7632432432, 10));

  const Scratch scratch;
  const std::string dates = PAIRRANK_SOURCE_DIR "/tests/cli/cases/dates/";
  const std::string model = scratch.path("model.json");
  (void)json_of({"classify", dates + "train.csv", "--label", "plan", "--out", model});
  const auto ranked = json_of(
      {"predict", dates + "test.csv", "--model", model, "--label", "plan", "--out", scratch.path("ranked.csv")});
  CHECK(ranked["top_1_error"] <= 0.15);
}

TEST_CASE("cases: embeddings, labels and pairs as pandas, R, Kaldi and Windows write them") {
  for (const std::string files :
       {"jobs.ark --labels labels_wav.csv", "int8_pandas.csv --pairs pairs.csv", "int8.npy --pairs pairs.csv",
        "x.npy --labels utt2spk --identity 2", "x.npy --labels labels_pandas.csv", "x.npy --labels r_labels.csv",
        "x.npy --labels lfw_paths.txt --pairs lfw_pairs.txt", "x.npy --labels lfw_windows.csv --pairs lfw_pairs.txt"}) {
    CAPTURE(files);
    const auto result = result_of_case("tools", "verify " + files);
    CHECK((result["rows"] == 6 && result["dimension"] == 4 && result["auc"] == 1));
  }
  const auto subset = result_of_case("tools", "verify r_subset.txt");
  CHECK((subset["rows"] == 4 && subset["dimension"] == 4 && subset["genuine_pairs"] == 2));
}

TEST_CASE("cases: scores as pandas, R, the speaker toolkits, NIST and bob write them") {
  const auto series =
      result_of_case("tools", "scores --genuine pandas_genuine.csv --impostor pandas_impostor.csv --distance");
  CHECK((series["genuine_pairs"] == 3 && series["impostor_pairs"] == 5));
  CHECK(result_of_case("tools", "scores pandas_bob2.csv --format bob2")["impostor_pairs"] == 5);
  CHECK(run_case("tools", "scores --genuine r_write_integers.txt --impostor impostor.txt").status == 2);
  CHECK(result_of_case("tools", "identify bob_pipeline.csv --format bob-csv")["cmc"][0]["rate"] == 0.5);

  const auto plain = result_of_case("tools", "scores wespeaker_cosine.score --format kaldi");
  for (const std::string file :
       {"speechbrain_scores.txt --format kaldi", "3dspeaker.score --format kaldi",
        "wespeaker_asnorm.score --format kaldi", "sre_output.tsv --format sre --trials sre_key.tsv"}) {
    CAPTURE(file);
    const auto result = result_of_case("tools", "scores " + file);
    for (const char* const figure : {"genuine_pairs", "impostor_pairs", "auc", "eer"})
      CHECK(result[figure] == plain[figure]);
  }
}

TEST_CASE("a list's label is read by the meaning of its name, and a bad one is blamed on its own column") {
  const Scratch scratch;
  const Arguments command{"verify", scratch.write("x.ark", "u [ 1 0 ]\nv [ 3 1 ]\nw [ 0 5 ]\n"), "--pairs"};
  for (const std::string list : {"a,b,is_different\nu,v,0\nu,w,1\n", "a,b,Impostor\nu,v,False\nu,w,True\n",
                                 "a,b,y\nu,v,1\nu,w,0\n", "a,b,Decision,\nu,v,Yes,\nu,w,No,\n"})
    CHECK(json_of(command + Arguments{scratch.write("pairs", list)})["auc"] == 1);
  CHECK_THAT(refusal_of(command + Arguments{scratch.write("pairs", "u v good\nv w bad\nw u bad\n")}),
             says("'good' in column 3"));
}

TEST_CASE("numbered keys join under two names, and an encoded embedding is not passed over") {
  const Scratch scratch;
  const std::string rows = scratch.write("e.csv", "image_id,x,y\n71,1,.1\n72,1,.2\n73,.1,1\n74,.2,1\n");
  const auto joined = json_of(
      {"verify", rows, "--labels", scratch.write("l.csv", "id,identity\n73,b\n71,a\n74,b\n72,a\n"), "--fpr", "0.5"});
  CHECK((joined["auc"] == 1 && joined["inputs"][1]["joined_by"] == "key"));
  const std::string encoded =
      "identity,score,embedding\na,.9,AACAPwAAAEAAAEBA\na,.8,AACAPwAAAEAAAEBB\nb,.7,AACAPwAAAEAAAEBC\n";
  CHECK_THAT(refusal_of({"verify", scratch.write("e.csv", encoded)}),
             says("in column 'embedding' is no list of numbers"));
}

TEST_CASE(
    "the flag --versus needs no labels of its own, and is refused where it has no keys and could be in either order") {
  const Scratch scratch;
  const std::string keyed = scratch.write("x.ark", "w [ .1 1 ]\nu [ 1 .1 ]\nz [ .2 1 ]\nv [ 1 .2 ]\n");
  const std::string table = scratch.write("t.csv", "file,identity,x,y\nu,a,1,.1\nv,a,1,.2\nw,b,.1,1\nz,b,.2,1\n");
  CHECK(json_of({"verify", table, "--versus", keyed, "--fpr", "0.5"})["versus"]["auc"] == 1);
  const std::string refusal =
      refusal_of({"verify", keyed, "--labels", scratch.write("l.csv", "file,identity\nu,a\nv,a\nw,b\nz,b\n"),
                  "--versus", scratch.write("bare.csv", "1,.1\n1,.2\n.1,1\n.2,1\n"), "--fpr", "0.5"});
  CHECK_THAT(refusal, says("it has no keys"));
}

}  // namespace pairrank::testing
