// The pairrank program: picks the command, and prints its result or its error.

#include <algorithm>
#include <exception>
#include <iostream>
#include <map>
#include <memory>
#include <new>
#include <string>

#include <unistd.h>

#include "app/outputs.hpp"
#include "command.hpp"
#include "progress_bar.hpp"

namespace pairrank::cli {
namespace {

constexpr int kNotPassed = 1;
constexpr int kMostThreads = 4096;

void tell(const std::string& sentence) { std::cerr << app::terminal_line("pairrank: " + sentence); }

/// A command with the flags that all commands share.
class Invocation {
 public:
  Invocation(const CommandEntry& entry, Flags& flags) : command_(entry.make()), flags_(flags) {
    command_->declare(flags);
    if (command_->has_report()) {
      flags.add("--report", report_, "Write one self-contained HTML page").writes("FILE.html").under("Files");
      flags.add("--plots", plots_, "Write each plot as SVG in this folder").writes_plots().under("Files");
    }
    flags.add("--threads", context_.threads, "Threads to use; 0, the default, means all").within(0, kMostThreads);
    flags.add_switch("--json", as_json_, "Print the results as JSON");
  }

  /// Gives the exit status.
  int run() {
    try {
      return run_and_publish();
    } catch (const std::bad_alloc&) {
      tell("out of memory; use fewer rows or a larger machine");
    } catch (const std::exception& error) {
      if (context_.ranks.is_first()) tell(app::in_words(error, flag_names()));
    }
    return kBadInput;
  }

 private:
  int run_and_publish() {
    if (command_->runs_on_all_ranks()) {
      context_.ranks = app::Ranks::all_launched();
      if (const auto warning = app::unshared_tasks_warning()) tell(*warning);
    } else if (const int rank = app::launched_rank(); rank > 0) {
      tell(concatenate("rank ", rank, " does nothing, since the first MPI rank runs this command alone"));
      return 0;
    }
    if (const auto warning = app::binding_warning(context_.threads)) tell(*warning);
    context_.wants_plots = !report_.empty() || !plots_.empty();
    context_.ranks.together([&] {
      using enum PathRole;
      if (context_.ranks.is_first())
        app::check_paths({flags_.paths(input), flags_.paths(output), flags_.paths(plot_folder)});
    });
    const Outcome outcome = run_with_progress();
    if (!context_.ranks.is_first()) return 0;
    publish(outcome.document({flag_names(), context_.wants_plots}));
    return outcome.passed ? 0 : kNotPassed;
  }

  [[nodiscard]] Outcome run_with_progress() const {
    app::Context context = context_;
    if (!context.ranks.is_first()) return command_->run(context);
    ProgressBar bar(std::cerr);
    if (isatty(STDERR_FILENO) != 0)
      context.progress = [&bar](const Progress& progress) {
        bar.show(progress);
        return Flow::proceed;
      };
    context.say = [&](const Warning& warning) {
      bar.wipe();
      tell(app::in_words(warning.diagnostic(), flag_names()));
    };
    return command_->run(context);
  }

  /// Writes the files, and then prints.
  void publish(const app::Document& document) const {
    const app::OptionNames names = flag_names();
    const app::ReportTable settings{
        .rows = {{"Command", flags_.command_line()}, {"Version", "pairrank " PAIRRANK_VERSION}}};
    if (!plots_.empty()) app::write_plots(plots_, document);
    if (!report_.empty()) app::write_text(report_, to_html(document, names, settings));
    std::cout << (as_json_ ? to_json(document, names) : to_text(document, names));
    if (!std::cout.flush())
      app::refuse("cannot write the results to standard output", cure("check the disk or the pipe"));
  }

  [[nodiscard]] app::OptionNames flag_names() const {
    return [this](const std::string& name) { return flags_.flag_for(name); };
  }

  std::unique_ptr<Command> command_;
  const Flags& flags_;
  app::Context context_;
  std::string report_, plots_;
  bool as_json_ = false;
};

int run_program(int argc, char** argv) {
  CommandLine line("Measures a matcher exactly over every pair, and learns similarities and scores.",
                   "pairrank " PAIRRANK_VERSION);
  std::map<std::string, Invocation> invocations;
  for (const auto& [name, entry] : registered_commands()) {
    Flags& flags = line.add_command(name, entry.summary);
    // Declaring the flags of every command would take longer than a small run does.
    if (std::count(argv, argv + argc, name) > 0) invocations.try_emplace(name, entry, flags);
  }
  // Every rank would print the same help, or the same fault of usage.
  const auto state = app::launched_rank() > 0 ? std::ios::failbit : std::ios::goodbit;
  std::cout.clear(state);
  std::cerr.clear(state);
  const CommandLine::Parsed parsed = line.parse(argc, argv);
  std::cerr.clear();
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
