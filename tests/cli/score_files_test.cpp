// Score files of other tools, and trials whose identities are known.

#include <string>

#include "inputs.hpp"

namespace pairrank::testing {

TEST_CASE("scores: NIST's and ASVspoof's files are joined to their keys, and the reading is shown") {
  const Scratch scratch;
  const auto nist =
      json_of({"scores", scratch.write("out.tsv", "modelid\tsegmentid\tside\tLLR\nm\tp\ta\t2\nm\tq\ta\t1\n"),
               "--format", "sre", "--trials",
               scratch.write("key.tsv",
                             "modelid\tsegmentid\tside\ttargettype\nm\tq\ta\tnontarget\n"
                             "m\tp\ta\ttarget\n")});
  CHECK(nist["auc"] == 1);
  CHECK(nist["inputs"][1]["joined_by"] == "key");
  const Arguments spoofs{
      "scores",   scratch.write("cm", "u1 2\nu2 1\nu3 3\n"),
      "--format", "asvspoof",
      "--trials", scratch.write("protocol", "s u3 - A02 spoof\ns u1 - - bonafide\ns u2 - A01 spoof\n")};
  CHECK(json_of(spoofs)["auc"] == 0.5);
  CHECK_THAT(run_pairrank(spoofs).out, says("protocol: trials, 3 rows"));
}

TEST_CASE("scores: pandas' header is no perfect impostor, unless the flag says that there is none") {
  const Scratch scratch;
  const Arguments lists{"scores",     "--genuine",  scratch.write("g.csv", "0\n0.3\n0.4\n"),
                        "--distance", "--impostor", scratch.write("i.csv", "0\n0.6\n0.7\n0.8\n")};
  const auto result = json_of(lists);
  CHECK((result["impostor_pairs"] == 3 && result["auc"] == 1));
  CHECK(json_of(lists + Arguments{"--header", "absent"})["impostor_pairs"] == 4);
}

TEST_CASE("identify: bob 8 names its probes by template") {
  const Scratch scratch;
  const std::string scores = scratch.write("scores.csv",
                                           "probe_template_id,probe_subject_id,bio_ref_template_id,bio_ref_subject_id,"
                                           "score\nx,a,a,a,8\nx,a,b,b,3\ny,b,a,a,7\ny,b,b,b,4\n");
  CHECK_THAT(run_pairrank({"identify", scores, "--format", "bob-csv", "--ranks", "1"}).out, says("0.5000"));
}

TEST_CASE("scores: trials with identities get intervals, groups, worst pairs and a comparison") {
  const Scratch scratch;
  RandomStream random(3);
  std::string first, second, map = "key,identity,sex\n";
  const auto key = [](int row) { return "p" + std::to_string(row / 3) + "/" + std::to_string(row % 3); };
  for (int a = 0; a < 90; ++a) {
    map += key(a) + ",id" + std::to_string(a / 3) + (a < 45 ? ",f\n" : ",m\n");
    for (int b = 0; b < a; ++b) {
      const int genuine = int(a / 3 == b / 3);
      const double noise = random.normal();
      const std::string sides = key(a) + " " + key(b) + " ";
      first += sides + std::to_string(genuine) + " " + std::to_string(noise + 3 * genuine) + "\n";
      second.insert(0, sides + std::to_string(noise + genuine) + "\n");
    }
  }
  const Arguments plain{"scores", scratch.write("first", first), "--format", "kaldi", "--fpr", "0.05"};
  const auto found =
      json_of(plain + Arguments{"--intervals", "--worst", "2", "--versus", scratch.write("second", second)});
  const auto& point = found["points"][0];
  CHECK(point["tpr"] == json_of(plain)["points"][0]["tpr"]);
  CHECK((point["tpr_interval"][0] < point["tpr"] && point["tpr"] < point["tpr_interval"][1]));
  CHECK(found["versus"]["points"][0]["tpr_difference"]["interval"][0] > 0);
  CHECK(found["highest_impostors"].size() == 2);
  CHECK_THAT(found["identities_from"].get<std::string>(), says("before '/'"));

  const auto mapped =
      json_of(plain + Arguments{"--intervals", "--labels", scratch.write("map.csv", map), "--group", "sex"});
  CHECK(mapped["auc_interval"] == found["auc_interval"]);
  CHECK(mapped["points"][0]["groups"].size() == 2);

  const auto status_with = [&](const Arguments& requirement) { return run_pairrank(plain + requirement).status; };
  const auto shown = json_of(plain + Arguments{"--min-tpr", "0"})["gate"]["checks"][0]["measured"]["interval"][0];
  CHECK(status_with({"--min-tpr", shown.dump()}) == 0);
  CHECK(status_with({"--min-tpr", point["tpr"].dump()}) == 1);
  CHECK(status_with({"--versus", scratch.path("second"), "--max-tpr-loss", "0"}) == 0);
  CHECK(status_with({"--labels", scratch.path("map.csv"), "--group", "sex", "--max-fpr-ratio", "1.01"}) == 1);
  CHECK_THAT(refusal_of(plain + Arguments{"--max-tpr-loss", "0"}), says("pass --versus"));
}

TEST_CASE("scores: a column of the trials gives groups with intervals, if each key keeps to one group") {
  const Scratch scratch;
  RandomStream random(4);
  std::string table = "enrol,test,enrol_identity,test_identity,label,score,sex,channel\n";
  for (int a = 0; a < 80; ++a)
    for (int b = a % 2; b < a; b += 2) {
      const bool genuine = a / 8 == b / 8;
      const auto person = [](int row) { return row / 8 * 2 + row % 2; };
      table += concatenate("u", a, ",u", b, ",p", person(a), ",p", person(b), ",", int(genuine), ",",
                           random.normal() + 3 * genuine, a % 2 == 0 ? ",f" : ",m", b < 20 ? ",x\n" : ",y\n");
    }
  const Arguments plain{"scores", scratch.write("t.csv", table), "--format", "csv", "--fpr", "0.1"};
  const auto counted = json_of(plain + Arguments{"--group", "sex"})["points"][0]["groups"]["f"];
  const auto found = json_of(plain + Arguments{"--group", "sex", "--intervals"})["points"][0]["groups"]["f"];
  CHECK(found["fpr"] == counted["fpr"]);
  CHECK((found["fpr_interval"][0] < found["fpr"] && found["fpr"] < found["fpr_interval"][1]));
  CHECK_THAT(json_of(plain + Arguments{"--group", "channel", "--intervals"})["warnings"].dump(), says("no intervals"));
  CHECK_THAT(refusal_of(plain + Arguments{"--group", "channel", "--max-fpr-ratio", "2"}), says("as --labels"));
}

}  // namespace pairrank::testing
