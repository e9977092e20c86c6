#include <algorithm>
#include <array>
#include <sstream>
#include <string>

#include "inputs.hpp"
#include "support/blobs.hpp"

namespace pairrank::testing {
namespace {

/// Size tells a cat from the others, and sound tells a dog from a fox.
std::string animal_table(Index rows) {
  const std::array<std::string, 3> kinds{"cat", "dog", "fox"};
  const auto noise = blobs(rows, 1, 3, 0, 1);
  std::string text = "size,sound,kind\n";
  for (Index row = 0; row < rows; ++row) {
    const int kind = noise.labels[row];
    text += std::to_string((kind == 0 ? 4 : 20) + noise.rows(row, 0)) + (kind == 1 ? ",bark," : ",cry,") + kinds[kind] +
            "\n";
  }
  return text;
}

/// A folder for one model and its predictions.
struct Classified {
  Scratch scratch;
  std::string model = scratch.path("model.json");

  [[nodiscard]] Arguments classify(const std::string& table, Arguments flags = {}) const {
    flags.insert(flags.begin(), {"classify", scratch.write("training.csv", table), "--label", "kind", "--out", model});
    return flags;
  }
  [[nodiscard]] Arguments predict(const std::string& table, Arguments flags = {}) const {
    flags.insert(flags.begin(),
                 {"predict", scratch.write("new.csv", table), "--model", model, "--out", scratch.path("out.csv")});
    return flags;
  }
  [[nodiscard]] std::string written() const { return contents_of(scratch.path("out.csv")); }
};

TEST_CASE("classify and predict rank labels from numbers and text, by every method") {
  const Arguments flags =
      GENERATE(Arguments{}, Arguments{"--method", "softmax"}, Arguments{"--learner", "svm"}, Arguments{"--folds", "3"},
               Arguments{"--learner", "mlp", "--hidden", "8", "--steps", "200", "--learning-rate", "0.03"},
               Arguments{"--method", "softmax", "--learner", "mlp", "--steps", "200"});
  const Classified run;
  const auto fit = json_of(run.classify(animal_table(90), flags));
  CHECK(fit["features"] == 3);
  CHECK(fit["validation"]["rows"] == 18);
  CHECK(fit["validation"]["top_1_error"] == 0);
  CHECK(json_of(run.predict("sound,size,other\ncry,20,x\nbark,19,y\ncry,3,z\n", {"--top", "1"}))["rows"] == 3);
  CHECK(run.written() == "rank_1\nfox\ndog\ncat\n");
  CHECK(json_of(run.predict("size,sound,kind\n4,cry,cat\n4,cry,owl\n", {"--label", "kind"}))["top_2_error"] == 0.5);
  CHECK(run.written().starts_with("rank_1,rank_2,rank_3\ncat,fox,dog\n"));
}

TEST_CASE("classify and predict refuse a doubtful decimal mark until it is stated") {
  const Classified run;
  std::string table = "size;kind\n";
  for (int row = 0; row < 10; ++row)
    table += "1,10" + std::to_string(row) + ";cat\n9,10" + std::to_string(row) + ";dog\n";
  CHECK_THAT(run_pairrank(run.classify(table)).err, says("state the decimal mark"));
  CHECK(json_of(run.classify(table, {"--decimal", "comma"}))["features"] == 1);
  const std::string new_rows = "size;note\n2,000;a\n8,000;b\n";
  CHECK_THAT(run_pairrank(run.predict(new_rows)).err, says("state the decimal mark"));
  CHECK(json_of(run.predict(new_rows, {"--decimal", "comma", "--top", "1"}))["rows"] == 2);
  CHECK(run.written() == "rank_1\ncat\ndog\n");
}

TEST_CASE("missing values, unseen categories and a class of one row are reported, and labels stay text") {
  const Classified run;
  const std::string warnings =
      json_of(run.classify(animal_table(30) + ",cry,fox\n90,roar,=lion()\n"))["warnings"].dump();
  CHECK_THAT(warnings, says("1 cell missing") && says("only one row stands for 1 of the 4 classes"));
  CHECK_THAT(json_of(run.predict("size,sound\n4,hoot\n?,bark\n95,roar\n", {"--top", "1"}))["warnings"].dump(),
             says("not seen in training") && says("taken as the training mean"));
  CHECK(run.written() == "rank_1\ncat\ndog\n'=lion()\n");
}

TEST_CASE("classify and predict refuse a label or a category that is spelt in two ways, unless told") {
  const Classified run;
  CHECK(json_of(run.classify(animal_table(30)))["warnings"].empty());
  const std::string respelt = "size,sound,kind\n20,Bark,Dog\n";
  CHECK_THAT(refusal_of(run.predict(respelt)), says("'bark' and 'Bark'") && says("--spelling"));
  CHECK(json_of(run.predict(respelt, {"--label", "kind", "--spelling", "merge"}))["top_1_error"] == 0);
  CHECK_THAT(refusal_of(run.predict("size,sound,kind\n20,bark,2\n", {"--label", "kind"})), says("knows none"));
  const std::string stopped = animal_table(30) + "20,cry,fox.\n";
  CHECK_THAT(refusal_of(run.classify(stopped)), says("training.csv") && says("'fox' and 'fox.'"));
  CHECK(json_of(run.classify(stopped, {"--spelling", "merge"}))["classes"] == 3);
  CHECK(json_of(run.classify(stopped, {"--spelling", "distinct"}))["classes"] == 4);

  json_of(run.classify("x,kind\n0.5,1\n1.5,1.0\n8.5,2\n9.5,2\n",
                       {"--target-shares", run.scratch.write("s.csv", "1.0,0.5\n2.0,0.5\n")}));
  CHECK(json_of(run.predict("x,kind\n0.5,1.0\n9.5,2.0\n", {"--label", "kind"}))["top_1_error"] == 0);
}

TEST_CASE("tables as other tools write them are learned as well as by logistic duels in numpy") {
  const Classified run;
  const auto measured = [&](const std::string& name, const Arguments& truth, const Arguments& flags) {
    const std::string folder = PAIRRANK_SOURCE_DIR "/tests/cli/cases/" + name;
    json_of(Arguments{"classify", folder + "/train.csv", "--out", run.model} + truth + flags);
    return json_of(run.predict(contents_of(folder + "/test.csv"), truth));
  };
  const Arguments outcome{"--label", "outcome"};
  CHECK_THAT(measured("category-as-float", outcome, {"--categorical", "branch"})["top_1_error"].get<double>(),
             rounds_to(0.047, 3));
  CHECK_THAT(measured("weights-sum-to-one", outcome, {"--weight", "weight"})["top_1_error"].get<double>(),
             rounds_to(0.045, 3));
  CHECK_THAT(measured("ranking-in-cell", {"--places", "ranking"}, {})["kendall_tau"].get<double>(),
             rounds_to(0.887, 3));
}

TEST_CASE("predict copies a table's keys") {
  const Classified run;
  json_of(run.classify(animal_table(30)));
  const std::string table = "PetId,size,sound,owner\n007,4,cry,\"Lee, Ann\"\n008,20,bark,=x\n";
  json_of(run.predict(table, {"--top", "1"}));
  CHECK(run.written() == "PetId,rank_1\n007,cat\n008,dog\n");
  json_of(run.predict(table, {"--top", "1", "--key", "owner"}));
  CHECK(run.written() == "owner,rank_1\n\"Lee, Ann\",cat\n'=x,dog\n");
}

TEST_CASE("predict gives the probabilities of the classes, from duels as from a softmax") {
  std::string table = "site,kind\n";
  for (int copy = 0; copy < 20; ++copy) table += "x,a\nx,a\nx,a\nx,a\nx,a\nx,b\nx,b\nx,c\ny,a\ny,b\ny,c\n";
  const Classified run;
  json_of(run.classify(table, {"--l2", "1e-4", "--method", GENERATE("ovo", "softmax")}));
  json_of(run.predict("site\nx\n", {"--top", "1", "--probabilities"}));
  std::istringstream written(run.written());
  std::string cell;
  std::getline(written, cell);
  CHECK(cell == "rank_1,probability_a,probability_b,probability_c");
  std::getline(written, cell, ',');
  for (const double share : {5.0 / 8, 2.0 / 8, 1.0 / 8}) {
    std::getline(written, cell, ',');
    CHECK_THAT(std::stod(cell), WithinAbs(share, 0.002));
  }
  json_of(run.classify(table, {"--learner", "svm"}));
  CHECK_THAT(refusal_of(run.predict("site\nx\n", {"--probabilities"})), says("give no probabilities"));
}

TEST_CASE("target shares and weights decide what the features cannot") {
  std::string table = "site,w,kind\n";
  for (int copy = 0; copy < 10; ++copy) table += "x,1,a\nx,1,a\nx,1,a\nx,9,b\ny,1,a\ny,9,b\ny,9,b\n";
  const Classified run;
  const auto answers = [&](Arguments flags) {
    flags.insert(flags.end(), {"--ignore", "w"});
    const double effective = json_of(run.classify(table, flags))["effective_rows"];
    json_of(run.predict("site\nx\ny\n", {"--top", "1"}));
    return run.written().substr(7) + std::to_string(std::lround(effective));
  };
  const auto listed = [&](const std::string& text) { return run.scratch.write("shares.csv", text); };
  CHECK(answers({}) == "a\nb\n70");
  CHECK(answers({"--target-shares", "uniform"}) == "a\nb\n69");
  CHECK(answers({"--target-shares", listed("kind,share\na,0.9\nb,0.1\n")}) == "a\na\n49");
  CHECK(answers({"--target-shares", listed("x,0.2\ny,0.8\n"), "--stratum", "site"}) == "a\nb\n45");
  CHECK(answers({"--target-shares", listed("a,x,0.1\nb,x,0.4\na,y,0.4\nb,y,0.1\n"), "--stratum", "site"}) ==
        "b\na\n30");
  CHECK(answers({"--weight", "w"}) == "b\nb\n39");
  CHECK(answers({"--weight", "w", "--clip", "1"}) == "a\nb\n70");
}

TEST_CASE("target shares are read as people save them") {
  const std::string text =
      GENERATE("cat,0.25\n7,0.75\n", "class,share\r\ncat,0.25\r\n7,.75", "cat 0.25\n\n7   0.75\n",
               "\xEF\xBB\xBF\"class\";\"share\"\n\"cat\";0,25\n7;0,75\n", "class\t2030 share\ncat\t0.25\n7\t7.5e-1\n");
  CAPTURE(text);
  const Classified run;
  const Arguments shares{"--target-shares", run.scratch.write("shares.csv", text)};
  // The weights are 0.5, 0.5, 1.5 and 1.5.
  const auto fit = json_of(run.classify("x,kind\n1.5,cat\n2.5,cat\n3.5,7\n4.5,7\n", shares));
  CHECK_THAT(fit["effective_rows"].get<double>(), WithinAbs(3.2, 1e-12));
}

TEST_CASE("classify learns from places with gaps, and predict ranks and measures their columns") {
  // The young put tea before coffee and the old after. Water is last, and each row leaves one place out.
  std::string table = "age,water,tea,coffee\n";
  for (int copy = 0; copy < 10; ++copy) table += "20,,1,2\n22,2,1,\n24,2,,1\n60,,2,1\n62,3,2,\n64,3,,1\n";
  const Classified run;
  const auto classify = [&](const std::string& text, Arguments flags) {
    flags.insert(flags.begin(), {"classify", run.scratch.write("training.csv", text), "--out", run.model});
    return flags;
  };
  const auto fit = json_of(classify(table, {"--places", "water,tea,coffee"}));
  CHECK(fit["features"] == 1);
  CHECK(fit["validation"]["kendall_tau"] == 1);
  CHECK(json_of(run.predict("age\n21\n63\n"))["rows"] == 2);
  CHECK(run.written() == "rank_1,rank_2,rank_3\ntea,coffee,water\ncoffee,tea,water\n");
  const std::string judged = "age,tea,coffee,milk\n21,1,2,1\n63,1,2,1\n63,2,1,1\n63,2,1,1\n63,,1,1\n";
  CHECK(json_of(run.predict(judged, {"--places", "tea,coffee", "--top", "1"}))["kendall_tau"] == 0.5);
  CHECK(run.written().starts_with("rank_1\ntea\ncoffee\n"));
  CHECK_THAT(refusal_of(run.predict(judged, {"--places", "tea,milk"})), says("'milk', which is no label"));

  std::string in_cells = "age,order\n";
  for (int copy = 0; copy < 10; ++copy) in_cells += "20,tea>coffee>water\n60,coffee>tea\n";
  CHECK(json_of(classify(in_cells, {"--places", "order"}))["classes"] == 3);
  CHECK(json_of(run.predict("age,order\n21,tea>coffee\n63,coffee>water\n", {"--places", "order"}))["kendall_tau"] == 1);

  const std::string chain = "x,a,b,c\n1.5,1,2,\n2.5,,1,2\n1.5,1,2,\n2.5,,1,2\n";
  CHECK_THAT(json_of(classify(chain, {"--places", "a,b,c"}))["warnings"].dump(), says("such as 'a' and 'c'"));
  CHECK_THAT(refusal_of(classify(chain, {"--places", "a,c"})), says("no row orders 'a'"));
  CHECK_THAT(refusal_of(classify(table, {"--places", "tea"})), says("two columns or more"));
  CHECK_THAT(refusal_of(classify(table, {"--places", "tea,coffee", "--method", "softmax"})), says("trains duels"));
  CHECK_THAT(refusal_of(classify(table, {})), says("--label is required"));
}

TEST_CASE("with ramps, linear duels find a class in the middle of a number's range") {
  std::string table = "size,kind\n";
  for (int row = 0; row < 300; ++row) table += std::to_string(row % 30) + (row % 30 / 10 == 1 ? ",fits\n" : ",not\n");
  const Classified run;
  CHECK(json_of(run.classify(table))["validation"]["top_1_error"] > 0.3);
  CHECK(json_of(run.classify(table, {"--ramps", "16"}))["validation"]["top_1_error"] < 0.1);
  json_of(run.predict("size\n3\n15\n27\n", {"--top", "1"}));
  CHECK(run.written() == "rank_1\nnot\nfits\nnot\n");
}

TEST_CASE("classify refuses what it cannot do, and writes no model") {
  const Classified run;
  const auto refused = [&](const Arguments& flags) { return refusal_of(run.classify(animal_table(30), flags)); };
  const auto listed = [&](const std::string& text) {
    return Arguments{"--target-shares", run.scratch.write("shares.csv", text)};
  };
  CHECK_THAT(refused(listed("cat,0.5\nowl,0.5\n")),
             says("shares.csv: class 'owl' has a target share of 0.5 but no row"));
  CHECK_THAT(refused(listed("cat,0.5\ndog,0.4\n")), says("shares.csv: the shares sum to 0.9"));
  CHECK_THAT(refused(listed("cat,0.5\ncat,0.5\n")), says("line 2: 'cat' in column 1 is listed again"));
  CHECK_THAT(refused(listed("cat,40\ndog,60\n")), says("pass shares from 0 to 1"));
  CHECK_THAT(refused(listed("cat,40%\ndog,60%\n")), says("is not a number"));
  CHECK_THAT(refused(listed("cat,x,0.4\ndog,y,0.6\n")), says("it has 3 columns"));
  CHECK_THAT(refused({"--hidden", "4"}), says("--hidden does not go with --learner logistic"));
  CHECK_THAT(refused({"--clip", "4"}), says("no weights to cap"));
  CHECK_THAT(refusal_of(run.classify("x,w,kind\n1,1,a\n5,-1,b\n", {"--weight", "w"})),
             says("line 3") && says("is not a weight"));
  CHECK_THAT(refusal_of(run.classify(animal_table(6) + "5,cry,\n")), says("line 8") && says("missing label"));
  std::string many = "x,kind\n";
  for (int row = 0; row < 9000; ++row) many += std::to_string(row % 7) + ",k" + std::to_string(row) + "\n";
  CHECK_THAT(refusal_of(run.classify(many)), says("9000 classes would need"));
  CHECK(!std::filesystem::exists(run.model));
}

TEST_CASE("predict applies a table scorer, and names a missing column or a model of another kind") {
  const Classified run;
  run.scratch.write("model.json", contents_of(PAIRRANK_SOURCE_DIR "/tests/io/samples/models/table_scorer.json"));
  CHECK(json_of(run.predict("identity,x\na,1\nb,-1.5\n"))["rows"] == 2);
  CHECK(run.written() == "score\n1.5\n1\n");
  CHECK_THAT(refusal_of(run.predict("name,x\na,1\nb,-1.5\n")), says("identity"));
  CHECK_THAT(refusal_of(run.predict("identity,x\na,1\n", {"--top", "1"})), says("gives a score"));
  run.scratch.write("model.json", R"({"format": "pairrank-model", "kind": "pca", "version": 1, "model": {}})");
  CHECK_THAT(refusal_of(run.predict("age\n1\n")), says("does not read tables"));
}

}  // namespace
}  // namespace pairrank::testing
