#pragma once
// How a command declares its flags. CLI11 does the parsing; it is slow to compile, so only flags.cpp includes it.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pairrank::cli {

enum class PathRole { none, input, output, plot_folder };

/// A handle on one declared flag. Each setter returns the handle, so that they chain.
class Flag {
 public:
  struct Declared;
  explicit Flag(Declared& declared) : declared_(&declared) {}

  Flag required() const;
  Flag optional(const std::string& help) const;     ///< Loosens a shared flag for a command that uses it differently.
  Flag form(const std::string& placeholder) const;  ///< How the help shows its value, such as COL.
  Flag under(const std::string& heading) const;     ///< Where the help lists it.
  Flag needs(Flag other) const;
  Flag excludes(Flag other) const;
  Flag one_of(const std::vector<std::string>& choices) const;
  Flag within(int least, int most) const;
  Flag positive() const;
  /// Names the library's option that it sets, where the two are spelt differently. Messages then name the flag.
  Flag sets(const std::string& option) const;

  // What it does with the path that it takes. All paths are checked against each other before a command runs.
  Flag reads(const std::string& placeholder = "FILE") const;
  Flag writes(const std::string& placeholder) const;
  Flag writes_plots() const;

  [[nodiscard]] bool given() const;
  [[nodiscard]] std::string name() const;

 private:
  Declared* declared_;
};

/// The flags of one command. `names` is a flag and its aliases, as in "--fpr,--far", or a positional NAME.
class Flags {
 public:
  struct Parser;
  explicit Flags(Parser& parser) : parser_(&parser) {}

  /// For text, numbers, and optional numbers. An integer is never read as octal.
  template <class T>
  Flag add(const std::string& names, T& value, const std::string& help);
  /// For values with commas between them.
  template <class T>
  Flag add_list(const std::string& names, std::vector<T>& values, const std::string& help);
  /// For text that may hold commas: the flag is repeated for each value. A positional takes all that are left.
  Flag add_repeated(const std::string& names, std::vector<std::string>& values, const std::string& help);
  /// A name that starts with ! sets `value` to false.
  Flag add_switch(const std::string& names, bool& value, const std::string& help);
  Flag add_parsed(const std::string& names, const std::function<void(const std::string&)>& parse,
                  const std::string& help);
  /// As `add_repeated`, with a call for each value.
  Flag add_each(const std::string& names, const std::function<void(const std::string&)>& parse,
                const std::string& help);

  [[nodiscard]] Flag named(const std::string& name) const;
  [[nodiscard]] std::vector<Flag> under(const std::string& heading) const;

  /// The flag that sets a library option, such as --max-fpr for max_fpr.
  [[nodiscard]] std::optional<std::string> flag_for(std::string_view option) const;
  /// The paths that the flags were given.
  [[nodiscard]] std::vector<std::string> paths(PathRole role) const;
  /// The command with the flags that it was given, for a report.
  [[nodiscard]] std::string command_line() const;

 private:
  Parser* parser_;
};

class CommandLine {
 public:
  CommandLine(const std::string& description, const std::string& version);
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;
  ~CommandLine();

  [[nodiscard]] Flags& add_command(const std::string& name, const std::string& summary);

  struct Parsed {
    std::string command{};  ///< Empty if there is nothing to run, and then the help or the fault has been printed.
    bool sound = true;
  };
  [[nodiscard]] Parsed parse(int argc, char** argv);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pairrank::cli
