#pragma once
// A command is one file of this folder that defines a `const Registration`. The program finds it by itself.

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/io/findings/findings.hpp>

#include "flags.hpp"
#include "launch.hpp"
#include "messages.hpp"

namespace pairrank::cli {

inline constexpr int kBadInput = 2;  ///< The exit status of a refusal.

/// What the flags common to all commands ask for.
struct Context {
  int threads = 0;
  ProgressCallback progress{};                    ///< Draws a bar when stderr is a terminal.
  Ranks ranks{};                                  ///< Those that run the command.
  std::function<void(const std::string&)> say{};  ///< Puts a line on stderr at once.
  bool wants_plots = false;                       ///< Whether --report or --plots was given.
};

class Command {
 public:
  virtual ~Command() = default;
  /// Binds flags to members. --threads, --json and --help are added for every command.
  virtual void declare(Flags& flags) = 0;
  /// The findings are shown once it has succeeded. Any exception becomes a message on stderr and exit status 2.
  virtual void run(const Context& context, Findings& findings) = 0;
  /// Whether it takes --report and --plots.
  [[nodiscard]] virtual bool has_report() const { return false; }
  /// Whether every MPI rank runs it. Otherwise the first does, alone, and MPI is not started. Only the first prints.
  [[nodiscard]] virtual bool runs_on_all_ranks() const { return false; }
  /// After `run`: whether the findings meet what the flags required. If not, the exit status is 1.
  [[nodiscard]] virtual bool passed() const { return true; }
};

struct CommandEntry {
  const char* summary;
  std::unique_ptr<Command> (*make)();
};

inline std::map<std::string, CommandEntry>& registered_commands() {
  static std::map<std::string, CommandEntry> commands;
  return commands;
}

template <class Kind>
struct Registration {
  Registration(const char* name, const char* summary) {
    registered_commands()[name] = {summary, []() -> std::unique_ptr<Command> { return std::make_unique<Kind>(); }};
  }
};

/// For commands that draw at random.
inline void declare_seed(Flags& flags, std::uint64_t& seed) {
  flags.add("--seed", seed, "Seed of the random draws [" + std::to_string(seed) + "]");
}

inline void declare_decimal(Flags& flags, char& decimal) {
  const auto set = [&decimal](const std::string& mark) { decimal = mark == "comma" ? ',' : '.'; };
  flags.add_parsed("--decimal", set, "The decimal mark in text files, if numbers such as 1,234 leave it in doubt")
      .one_of({"point", "comma"});
}

inline void check_rates(const char* flag, std::span<const double> rates) {
  for (const double rate : rates) {
    const bool is_rate = rate >= 0 && rate <= 1;
    if (!is_rate) refuse(flag, " is ", rate, "; pass a rate from 0 to 1, such as 1e-3, with a decimal point");
  }
}

/// For a rate that may be neither 0 nor 1.
inline void check_level(const char* flag, double level) {
  const bool is_level = level > 0 && level < 1;
  if (!is_level) refuse(flag, " is ", level, "; pass a value strictly between 0 and 1");
}

}  // namespace pairrank::cli
