#pragma once
// Runs the built program as a user does.

#include <csignal>
#include <cstdlib>
#include <filesystem>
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

/// Runs `command` with --checkpoint, and kills it as soon as that file appears. The file must not be there yet.
inline void kill_at_first_checkpoint(Arguments command, const std::string& path, const std::string& launcher = "") {
  constexpr int kKilled = 128 + SIGKILL;
  constexpr int kAttempts = 5;  // on a busy machine the run can end before its killer wakes
  const std::string killer = R"("$@" & until [ -e "$0" ] || ! kill -0 $!; do sleep 0.001; done; kill -9 $!; wait $!)";
  command.insert(command.end(), {"--checkpoint", path, "--threads", "1"});
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const ProgramRun run = run_pairrank(command, launcher + " sh -c " + shell_word(killer) + shell_word(path));
    if (run.status == kKilled && run.out.empty() && std::filesystem::exists(path)) return;
    std::filesystem::remove(path);
    std::filesystem::remove(path + ".versus");
  }
  FAIL("the run was never killed between its first checkpoint and its end");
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
