#pragma once
// A command is one file of this folder that defines a `const Registration`. The program finds it by itself.

#include <cstdint>
#include <map>
#include <memory>
#include <ostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <nlohmann/json.hpp>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/progress.hpp>

#include "../support/text_table.hpp"

namespace pairrank {
class MpiWorkers;
}

namespace pairrank::cli {

using examples::fixed;
using examples::significant;
using examples::TextTable;
using examples::with_commas;
using Json = nlohmann::json;

/// What the flags common to all commands ask for.
struct Context {
  int threads = 0;
  ProgressCallback progress{};        ///< Draws a bar when stderr is a terminal.
  const MpiWorkers* ranks = nullptr;  ///< Set under mpirun.
};

/// A command fills in both forms. One of them is printed when it has succeeded.
struct Output {
  Json json = Json::object();
  std::ostringstream text;
  std::vector<std::string> warnings;  ///< Printed under the text, or as the JSON's `warnings`.
};

class Command {
 public:
  virtual ~Command() = default;
  /// Binds flags to members. --threads, --json and --help are added for every command.
  virtual void declare(CLI::App& flags) = 0;
  /// Any exception becomes a message on stderr and exit status 2.
  virtual void run(const Context& context, Output& output) = 0;
  /// Whether every MPI rank runs it. Otherwise the first does, alone. Only the first prints.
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
inline void declare_seed(CLI::App& flags, std::uint64_t& seed) {
  flags.add_option("--seed", seed, "Seed of the random draws")
      ->check(CLI::NonNegativeNumber.description(""))
      ->capture_default_str();
}

inline void declare_decimal(CLI::App& flags, char& decimal) {
  flags
      .add_option_function<std::string>(
          "--decimal", [&decimal](const std::string& mark) { decimal = mark == "comma" ? ',' : '.'; },
          "The decimal mark in text files, if numbers such as 1,234 leave it in doubt")
      ->check(CLI::IsMember({"point", "comma"}));
}

/// A flag that takes a list with commas.
CLI::Option* declare_list(CLI::App& flags, const std::string& name, auto& values, const std::string& help,
                          const std::string& form) {
  return flags.add_option(name, values, help)->delimiter(',')->allow_extra_args(false)->type_name(form);
}

[[noreturn]] void refuse(const auto&... parts) { throw std::invalid_argument(detail::concatenate(parts...)); }

/// A library message without its "pairrank::function: ", and with flags in place of the options that they set.
inline std::string plain_message(std::string_view message) {
  if (message.starts_with("pairrank::")) message.remove_prefix(message.find(' ') + 1);
  using Renamed = std::pair<std::string_view, std::string_view>;
  std::string text(message);
  for (const auto& [option, flag] : {Renamed{"`max_fpr`", "--max-fpr"},
                                     {"`max_gap`", "--max-gap"},
                                     {"`thresholds`", "--threshold"},
                                     {"`confidence`", "--confidence"},
                                     {"`reference_group`", "--reference-group"},
                                     {"`max_rows_per_identity`", "--max-rows-per-identity"},
                                     {"`worst_pairs`", "--worst"},
                                     {"`target_prior`", "--target-prior"},
                                     {"`memory_limit`", "--memory-limit"},
                                     {"`ceiling`", "--clip"},
                                     {"`miss_cost`", "--miss-cost"},
                                     {"`false_accept_cost`", "--false-accept-cost"}})
    for (auto at = text.find(option); at != std::string::npos; at = text.find(option))
      text.replace(at, option.size(), flag);
  return text;
}

/// Runs a library call on data from `path`, and names that file in any error.
auto naming_file(const std::string& path, auto&& call) {
  try {
    return call();
  } catch (const std::invalid_argument& error) {
    refuse(path, ": ", plain_message(error.what()));
  }
}

}  // namespace pairrank::cli
