// The pairrank program: picks the command, and prints its result or its error.

#include <exception>
#include <iostream>
#include <map>
#include <memory>
#include <new>
#include <string>

#include <unistd.h>

#include "command.hpp"
#include "launch.hpp"
#include "progress_bar.hpp"

namespace pairrank::cli {
namespace {

constexpr int kBadInput = 2;

/// Leaves out the lists of flags that exclude one another, which would bury the help. A clash is still refused by name.
struct BriefHelp : CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    const std::string text = Formatter::make_option_opts(option);
    return text.substr(0, text.find(" Excludes:"));
  }
};

void print_output(Output& output, bool as_json) {
  if (as_json) {
    output.json["warnings"] = output.warnings;
    std::cout << output.json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  } else {
    std::cout << output.text.str() << (output.warnings.empty() ? "" : "\n");
    for (const std::string& warning : output.warnings) std::cout << "Warning: " << warning << '\n';
  }
  if (!std::cout.flush()) refuse("cannot write the results to standard output; check the disk or the pipe");
}

void run_command(Command& command, Context context, Output& output) {
  ProgressBar bar(std::cerr);
  if (isatty(STDERR_FILENO) != 0)
    context.progress = [&bar](const Progress& progress) {
      bar.show(progress);
      return Flow::proceed;
    };
  command.run(context, output);
}

int run_program(int argc, char** argv, const Launch& launch) {
  CLI::App app("Measures a matcher exactly over every pair, and learns similarities and scores.", "pairrank");
  app.set_version_flag("--version", "pairrank " PAIRRANK_VERSION);
  app.require_subcommand(0, 1);
  app.formatter(std::make_shared<BriefHelp>());
  app.get_formatter()->column_width(34);
  Context context{.ranks = launch.ranks()};
  bool as_json = false;
  std::map<std::string, std::unique_ptr<Command>> commands;
  for (const auto& [name, entry] : registered_commands()) {
    CLI::App& flags = *app.add_subcommand(name, entry.summary);
    (commands[name] = entry.make())->declare(flags);
    flags.add_option("--threads", context.threads, "Threads to use; 0, the default, means all")
        ->check(CLI::Range(0, 4096).description(""));
    flags.add_flag("--json", as_json, "Print the results as JSON");
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadInput;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return kBadInput;
  }
  Command& command = *commands.at(app.get_subcommands()[0]->get_name());
  Output output;
  if (launch.is_first() || command.runs_on_all_ranks()) run_command(command, context, output);
  if (launch.is_first()) print_output(output, as_json);
  return 0;
}

}  // namespace
}  // namespace pairrank::cli

int main(int argc, char** argv) try {
  const pairrank::cli::Launch launch;
  if (!launch.is_first()) {
    std::cout.setstate(std::ios::failbit);
    std::cerr.setstate(std::ios::failbit);
  }
  try {
    return pairrank::cli::run_program(argc, argv, launch);
  } catch (const std::bad_alloc&) {
    std::cerr << "pairrank: out of memory; use fewer rows or a larger machine\n";
  } catch (const std::exception& error) {
    std::cerr << "pairrank: " << pairrank::cli::plain_message(error.what()) << '\n';
  }
  return pairrank::cli::kBadInput;
} catch (const std::exception& error) {  // MPI did not start
  std::cerr << "pairrank: " << error.what() << '\n';
  return pairrank::cli::kBadInput;
}
