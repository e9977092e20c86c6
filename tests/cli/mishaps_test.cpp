// What may go wrong around a run: a file that changes under it, a log that it writes into, a mistyped size.

#include <string>

#include <pairrank/io/npy.hpp>

#include "inputs.hpp"

namespace pairrank::testing {

TEST_CASE("an array that is overwritten during a run ends it with a message") {
  constexpr int kRows = 2000;
  const Scratch scratch;
  const std::string rows = scratch.path("rows.npy");
  const std::string pipe = scratch.path("labels");
  write_npy(rows, RowMatrix<float>::Random(kRows, 8).eval());
  write_npy(scratch.path("other.npy"), RowMatrix<float>::Random(GENERATE(1, 2 * kRows), 8).eval());
  std::string labels = "identity\n";
  for (int row = 0; row < kRows; ++row) labels += "p" + std::to_string(row / 4) + '\n';

  // The program maps the rows before it opens the pipe, so they change at a known moment.
  const std::string overwrite = "cat " + shell_word(scratch.path("other.npy")) + ">" + shell_word(rows);
  const std::string writer =
      "(" + overwrite + "; cat " + shell_word(scratch.write("text", labels)) + ") >" + shell_word(pipe);
  const ProgramRun run =
      run_pairrank({"verify", rows, "--labels", pipe}, "mkfifo " + shell_word(pipe) + ";" + writer + "&");
  CHECK((run.status == 2 && run.out.empty()));
  CHECK_THAT(run.err, says("rows.npy: it was overwritten"));
}

TEST_CASE("the flag --curve /dev/stdout adds to a log, and does not replace it") {
  const Scratch scratch;
  const std::string log = scratch.write("job.log", "an earlier line\n");
  const ProgramRun run = run_pairrank({"verify", scratch.write("t.csv", people_table(3)), "--curve", "/dev/stdout"},
                                      "sh -c " + shell_word(R"("$0" "$@" >>)" + shell_word(log)));
  CHECK(run.status == 0);
  CHECK(contents_of(log).starts_with("an earlier line\n"));
  CHECK_THAT(contents_of(log), says("fpr,tpr,fnr,threshold") && says("All pairs of"));
}

TEST_CASE("an absurd rank or number of folds is refused") {
  const Scratch scratch;
  const std::string table = scratch.write("t.csv", people_table(30));
  const std::string model = scratch.path("model.json");
  CHECK_THAT(refusal_of({"learn", table, "--method", "proc", "--fpr", "0.1", "--rank", "2000000000", "--out", model}),
             says("--rank"));
  CHECK_THAT(refusal_of({"classify", table, "--label", "group", "--folds", "2000000000", "--out", model}),
             says("--folds"));
}

}  // namespace pairrank::testing
