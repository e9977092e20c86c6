#include <limits>
#include <string>
#include <vector>

#include <pairrank/io/score_list.hpp>

#include "support/catch.hpp"
#include "support/npy_bytes.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

ScoreList list_of(const std::string& text, const ScoreFileOptions& options = {}) {
  const Scratch scratch;
  return read_score_list(scratch.write("s.txt", text), options);
}

}  // namespace

TEST_CASE("score list: every usual layout gives the same scores") {
  const std::vector<double> expected{0.5, -2, 31.25};
  for (const std::string text :
       {"0.5\n-2\n31.25", " 0.5\r\n -2\r\n\r\n 3.125e1\r\n", "0,5\n-2\n31,25\n", "Score\n0,5\n-2,0\n31,25\n",
        "Run of March\n\nvalue\n0.5\n-2\n31.25\n", "a b 0.5\n1 2 -2\nc d 31.25\n", "3 4 0.5\n1 2 -2\n5 6 31.25\n",
        ",0\n0,0.5\n1,-2\n2,31.25\n", "score,quality\n0.5,0.1\n-2,0.2\n31.25,0.3\n"}) {
    CAPTURE(text);
    CHECK(list_of(text).scores == expected);
  }
  CHECK(list_of(npy_bytes("<f8", "3,", bytes_of(expected))).scores == expected);
  CHECK(list_of("inf\n1\n").scores[0] == std::numeric_limits<double>::infinity());
}

TEST_CASE("score list: failed comparisons are refused, or left out and counted") {
  const std::string text = "nan\n1\n\"\"\n2\n";
  CHECK_THROWS_WITH(list_of(text), says("s.txt, line 1: 'nan' in column 1 is a failed comparison"));
  const ScoreList list = list_of(text, {.failed = FailedScores::skip});
  CHECK(list.scores == std::vector<double>{1, 2});
  CHECK(list.failed == 2);
}

TEST_CASE("score list: what could be read in two ways is refused") {
  CHECK_THROWS_WITH(list_of("0.5 1\n0.25 0\n"), says("several of its 2 columns"));
  CHECK_THROWS_WITH(list_of("5 7 9\n"), says("one score a line"));
  CHECK_THROWS_WITH(list_of("1,57\n2,33\n3,12\n"), says("row number and a score"));
  CHECK(list_of("1,57\n2,33\n3,12\n", {.decimal = '.'}).scores == std::vector<double>{57, 33, 12});
  CHECK_THROWS_WITH(list_of("0.5x\n1\n2\n"), says("line 1: '0.5x'"));
  CHECK_THROWS_WITH(list_of("score\nfailed\n1\n2\n"), says("line 2: 'failed'"));
}

}  // namespace pairrank::testing
