#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/io/system_scores.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

SystemScores read_written_systems(const std::vector<std::string>& texts, std::optional<TrialFormat> format,
                                  const TrialFileOptions& options = {}) {
  const Scratch scratch;
  std::vector<SystemFile> files;
  files.reserve(texts.size());
  for (const std::string& text : texts) files.push_back({scratch.write("system" + std::to_string(files.size()), text)});
  return read_system_scores(files, format, options);
}

}  // namespace

TEST_CASE("system scores: files are joined by key, and plain lists by order") {
  const SystemScores read = read_written_systems(
      {"a p 1 target\nb p 2 nontarget\na q 3 nontarget\n", "a q.wav 30\na p.wav 10\nb p.wav 20\n", "0.1\n0.2\n0.3\n"},
      TrialFormat::kaldi);
  CHECK(read.scores == RowMatrix<double>{{1, 10, 0.1}, {2, 20, 0.2}, {3, 30, 0.3}});
  CHECK(read.genuine == std::vector{true, false, false});
  CHECK((read.keys.at(0)[2] == "a" && read.keys.at(1)[2] == "q" && read.keys[1].name == "test"));
  CHECK_THAT(read.inputs.at(1).joined_by, says("extensions"));
  CHECK(read.inputs.at(2).joined_by == "order");
}

TEST_CASE("system scores: labels may be absent, failures keep their place, and a file may hold two systems") {
  const SystemScores read =
      read_written_systems({"a p nan\nb p 2\n"}, TrialFormat::kaldi, {.failed = FailedScores::skip});
  CHECK(read.genuine.empty());
  CHECK((std::isnan(read.scores(0, 0)) && read.scores(1, 0) == 2));
  const Scratch scratch;
  const std::string path = scratch.write("both.csv", "label,face,voice\n1,1,10\n0,2,20\n");
  CHECK(read_system_scores({{path, "voice"}, {path, "face"}}, TrialFormat::csv).scores ==
        RowMatrix<double>{{10, 1}, {20, 2}});
}

TEST_CASE("system scores: files of other trials are refused") {
  const auto beside = [](const std::string& text) {
    return read_written_systems({"a p 1 target\nb p 2 nontarget\n", text}, TrialFormat::kaldi);
  };
  CHECK_THROWS_WITH(beside("a p 1\n"), says("line 2: the pair 'b' 'p' has no score"));
  CHECK_THROWS_WITH(beside("a p 1\nb p 2\nc p 3\n"), says("line 3: the trial 'c' 'p' has no score"));
  CHECK_THROWS_WITH(beside("1\n2\n3\n"), says("it has 3 scores"));
  CHECK_THROWS_WITH(beside("a p 1 nontarget\nb p 2 target\n"), says("the other label"));
  const std::vector<std::string> keyed{"a p 1\nb p 2\n", "b p 2\na p 1\n"};
  CHECK_THROWS_WITH(read_written_systems(keyed, {}), says("may be keys") && says("`format`"));
  CHECK(read_written_systems(keyed, {}, {.as_listed = true}).scores == RowMatrix<double>{{1, 2}, {2, 1}});
}

}  // namespace pairrank::testing
