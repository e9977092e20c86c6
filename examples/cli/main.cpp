// The pairrank program: picks the command, and prints its findings or its error.

#include <cstdio>
#include <exception>
#include <iostream>
#include <map>
#include <memory>
#include <new>
#include <string>

#include <unistd.h>

#include "command.hpp"
#include "embeddings_flags.hpp"
#include "outputs.hpp"
#include "progress_bar.hpp"

namespace pairrank::cli {
namespace {

constexpr int kNotPassed = 1;
constexpr int kMostThreads = 4096;

/// A command with the flags that all commands share.
class Invocation {
 public:
  Invocation(const CommandEntry& entry, Flags& flags) : command_(entry.make()), flags_(flags) {
    command_->declare(flags);
    if (command_->has_report()) outputs_.declare_files(flags);
    flags.add("--threads", context_.threads, "Threads to use; 0, the default, means all").within(0, kMostThreads);
    outputs_.declare_json(flags);
  }

  /// Gives the exit status.
  int run() {
    try {
      return run_and_publish();
    } catch (const std::bad_alloc&) {
      std::cerr << "pairrank: out of memory; use fewer rows or a larger machine\n";
    } catch (const std::exception& error) {
      std::cerr << "pairrank: " << valid_utf8(in_own_words(plain_message(error.what()))) << '\n';
    }
    return kBadInput;
  }

 private:
  int run_and_publish() {
    if (command_->runs_on_all_ranks()) {
      context_.ranks = Ranks::all_launched();
    } else if (launched_rank() > 0) {
      std::fprintf(stderr, "pairrank: rank %d does nothing, since the first MPI rank runs this command alone\n",
                   launched_rank());
      return 0;
    }
    warn_of_binding(context_.threads);
    context_.ranks.together([&] {
      if (context_.ranks.is_first()) check_paths(flags_.paths());
    });
    const Findings findings = find();
    if (!context_.ranks.is_first()) return 0;
    outputs_.publish(findings, flags_.command_line());
    return command_->passed() ? 0 : kNotPassed;
  }

  [[nodiscard]] Findings find() const {
    Context context = context_;
    context.wants_plots = outputs_.wants_plots();
    ProgressBar bar(std::cerr);
    if (isatty(STDERR_FILENO) != 0)
      context.progress = [&bar](const Progress& progress) {
        bar.show(progress);
        return Flow::proceed;
      };
    context.say = [&bar](const std::string& sentence) {
      bar.wipe();
      std::cerr << "pairrank: " << sentence << '\n';
    };
    Findings findings;
    findings.option_name = [this](const std::string& option) { return flags_.flag_for(option).value_or(option); };
    try {
      command_->run(context, findings);
    } catch (const std::exception&) {
      check_embeddings_unchanged();  // which would be the true cause
      throw;
    }
    check_embeddings_unchanged();
    warn_of_invalid_text(findings);
    for (std::string& warning : findings.warnings) warning = in_own_words(warning);
    return findings;
  }

  [[nodiscard]] std::string in_own_words(const std::string& message) const {
    return naming_flags(message, [this](std::string_view option) { return flags_.flag_for(option); });
  }

  std::unique_ptr<Command> command_;
  const Flags& flags_;
  OutputFlags outputs_;
  Context context_;
};

int run_program(int argc, char** argv) {
  if (launched_rank() > 0) {
    std::cout.setstate(std::ios::failbit);
    std::cerr.setstate(std::ios::failbit);
  }
  CommandLine line("Measures a matcher exactly over every pair, and learns similarities and scores.",
                   "pairrank " PAIRRANK_VERSION);
  std::map<std::string, Invocation> invocations;
  for (const auto& [name, entry] : registered_commands())
    invocations.try_emplace(name, entry, line.add_command(name, entry.summary));
  const CommandLine::Parsed parsed = line.parse(argc, argv);
  if (parsed.command.empty()) return parsed.sound ? 0 : kBadInput;
  return invocations.at(parsed.command).run();
}

}  // namespace
}  // namespace pairrank::cli

int main(int argc, char** argv) try {
  return pairrank::cli::run_program(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "pairrank: " << error.what() << '\n';
  return pairrank::cli::kBadInput;
}
