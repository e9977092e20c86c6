#pragma once
// Runs the built program as a user does.

#include <cstdlib>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {

using Arguments = std::vector<std::string>;

struct ProgramRun {
  int status = 0;
  std::string out, err;
};

inline std::string shell_word(const std::string& word) {
  std::string quoted = "'";
  for (const char byte : word) quoted += byte == '\'' ? std::string("'\\''") : std::string(1, byte);
  return quoted + "' ";
}

/// `launcher` goes before the program on the shell's command line.
inline ProgramRun run_pairrank(const Arguments& arguments, const std::string& launcher = "") {
  const Scratch scratch;
  std::string line = launcher + " " + shell_word(PAIRRANK_PROGRAM);
  for (const std::string& argument : arguments) line += shell_word(argument);
  line += "</dev/null >" + shell_word(scratch.path("out")) + "2>" + shell_word(scratch.path("err"));
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents_of(scratch.path("out")),
          contents_of(scratch.path("err"))};
}

/// The result of a run with --json, which must succeed and say nothing on stderr.
inline nlohmann::json json_of(Arguments arguments) {
  arguments.emplace_back("--json");
  const ProgramRun run = run_pairrank(arguments);
  CAPTURE(arguments);
  REQUIRE(run.err == "");  // NOLINT(readability-container-size-empty): a failure then shows the message
  REQUIRE(run.status == 0);
  return nlohmann::json::parse(run.out);
}

/// The message of a run, which must end with status 2 and no result.
inline std::string refusal_of(const Arguments& arguments) {
  const ProgramRun run = run_pairrank(arguments);
  CAPTURE(arguments, run.out, run.err);
  CHECK(run.status == 2);
  CHECK(run.out.empty());
  return run.err;
}

}  // namespace pairrank::testing
