#pragma once
// A command is one file of this folder that defines a `const Registration`. The program finds it by itself.

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "app/context.hpp"
#include "app/present/document.hpp"
#include "flags.hpp"

namespace pairrank::cli {

inline constexpr int kBadInput = 2;  ///< The exit status of a refusal.

/// A job's result, with its type erased.
struct Outcome {
  /// `met` is whether the result meets what the flags required. If not, the exit status is 1.
  template <class Result>
  explicit Outcome(Result result, bool met = true)
      : document([held = std::make_shared<const Result>(std::move(result))](const app::RenderOptions& options) {
          return render(*held, options);
        }),
        passed(met) {}

  std::function<app::Document(const app::RenderOptions&)> document;
  bool passed;
};

class Command {
 public:
  virtual ~Command() = default;
  /// Binds flags to the members of a request. --threads, --json and --help are added for every command.
  virtual void declare(Flags& flags) = 0;
  /// Hands the request to its job. Any exception becomes a message on stderr and exit status 2.
  virtual Outcome run(const app::Context& context) = 0;
  /// Whether it takes --report and --plots.
  [[nodiscard]] virtual bool has_report() const { return false; }
  /// Whether every MPI rank runs it. Otherwise the first does, alone, and MPI is not started. Only the first prints.
  [[nodiscard]] virtual bool runs_on_all_ranks() const { return false; }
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

}  // namespace pairrank::cli
