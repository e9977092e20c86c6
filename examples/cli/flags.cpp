#include <algorithm>
#include <cstdint>
#include <iostream>
#include <list>
#include <type_traits>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "flags.hpp"

namespace pairrank::cli {

struct Flag::Declared {
  CLI::Option* option;
  std::vector<std::string> library_options{};
  PathRole path_role = PathRole::none;
};

struct Flags::Parser {
  CLI::App* command;
  std::list<Flag::Declared> declared{};  // a list, since handles point into it

  Flag declare(CLI::Option* option) { return Flag(declared.emplace_back(Flag::Declared{option})); }
};

struct CommandLine::State {
  CLI::App program;
  std::list<Flags::Parser> parsers;
  std::list<Flags> flags;
};

namespace {

/// Leaves out the lists of flags that exclude one another, which would bury the help. A clash is still refused by name.
struct BriefHelp : CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    const std::string text = Formatter::make_option_opts(option);
    return text.substr(0, text.find(" Excludes:"));
  }
};

template <class T>
constexpr bool kIsInteger = std::is_integral_v<T>;
template <class T>
constexpr bool kIsInteger<std::optional<T>> = std::is_integral_v<T>;

/// CLI11 reads integers as C does, for which 010 is eight.
std::string without_leading_zeros(std::string number) {
  const std::size_t first = number.find_first_not_of(" \t+-");
  const auto is_digit = [&](std::size_t at) { return at < number.size() && number[at] >= '0' && number[at] <= '9'; };
  while (is_digit(first) && number[first] == '0' && is_digit(first + 1)) number.erase(first, 1);
  return number;
}

std::string joined(const std::vector<std::string>& words, const std::string& separator) {
  std::string text;
  for (const std::string& word : words) text += (&word == words.data() ? "" : separator) + word;
  return text;
}

}  // namespace

Flag Flag::optional(const std::string& help) const {
  declared_->option->required(false)->description(help);
  return *this;
}

Flag Flag::required() const {
  declared_->option->required();
  return *this;
}

Flag Flag::form(const std::string& placeholder) const {
  declared_->option->type_name(placeholder);
  return *this;
}

Flag Flag::under(const std::string& heading) const {
  declared_->option->group(heading);
  return *this;
}

Flag Flag::needs(Flag other) const {
  declared_->option->needs(other.declared_->option);
  return *this;
}

Flag Flag::excludes(Flag other) const {
  declared_->option->excludes(other.declared_->option);
  return *this;
}

Flag Flag::one_of(const std::vector<std::string>& choices) const {
  declared_->option->check(CLI::IsMember(choices));
  return form("");
}

Flag Flag::within(int least, int most) const {
  declared_->option->check(CLI::Range(least, most).description(""));
  return *this;
}

Flag Flag::positive() const {
  declared_->option->check(CLI::PositiveNumber.description(""));
  return *this;
}

Flag Flag::sets(const std::string& option) const {
  declared_->library_options.push_back(option);
  return *this;
}

Flag Flag::reads(const std::string& placeholder) const {
  declared_->path_role = PathRole::input;
  return form(placeholder);
}

Flag Flag::writes(const std::string& placeholder) const {
  declared_->path_role = PathRole::output;
  return form(placeholder);
}

Flag Flag::writes_plots() const {
  declared_->path_role = PathRole::plot_folder;
  return form("FOLDER");
}

bool Flag::given() const { return declared_->option->count() > 0; }

std::string Flag::name() const { return declared_->option->get_name(); }

template <class T>
Flag Flags::add(const std::string& names, T& value, const std::string& help) {
  CLI::Option* const option = parser_->command->add_option(names, value, help);
  if constexpr (kIsInteger<T>) option->transform(without_leading_zeros);
  if constexpr (std::is_unsigned_v<T>) option->check(CLI::NonNegativeNumber.description(""));
  return parser_->declare(option);
}

template <class T>
Flag Flags::add_list(const std::string& names, std::vector<T>& values, const std::string& help) {
  CLI::Option* const option = parser_->command->add_option(names, values, help);
  option->delimiter(',')->allow_extra_args(false);
  if constexpr (kIsInteger<T>) option->transform(without_leading_zeros);
  return parser_->declare(option);
}

template Flag Flags::add(const std::string&, std::string&, const std::string&);
template Flag Flags::add(const std::string&, double&, const std::string&);
template Flag Flags::add(const std::string&, int&, const std::string&);
template Flag Flags::add(const std::string&, std::int64_t&, const std::string&);
template Flag Flags::add(const std::string&, std::uint64_t&, const std::string&);
template Flag Flags::add(const std::string&, std::optional<double>&, const std::string&);
template Flag Flags::add(const std::string&, std::optional<std::string>&, const std::string&);
template Flag Flags::add(const std::string&, std::optional<int>&, const std::string&);
template Flag Flags::add(const std::string&, std::optional<std::int64_t>&, const std::string&);
template Flag Flags::add_list(const std::string&, std::vector<std::string>&, const std::string&);
template Flag Flags::add_list(const std::string&, std::vector<double>&, const std::string&);
template Flag Flags::add_list(const std::string&, std::vector<std::int64_t>&, const std::string&);

Flag Flags::add_repeated(const std::string& names, std::vector<std::string>& values, const std::string& help) {
  CLI::Option* const option = parser_->command->add_option(names, values, help);
  return parser_->declare(option->allow_extra_args(option->get_positional()));
}

Flag Flags::add_switch(const std::string& names, bool& value, const std::string& help) {
  return parser_->declare(parser_->command->add_flag(names, value, help));
}

Flag Flags::add_parsed(const std::string& names, const std::function<void(const std::string&)>& parse,
                       const std::string& help) {
  return parser_->declare(parser_->command->add_option_function<std::string>(names, parse, help));
}

Flag Flags::add_each(const std::string& names, const std::function<void(const std::string&)>& parse,
                     const std::string& help) {
  const auto parse_all = [parse](const std::vector<std::string>& values) {
    for (const std::string& value : values) parse(value);
  };
  CLI::Option* const option = parser_->command->add_option_function<std::vector<std::string>>(names, parse_all, help);
  return parser_->declare(option->allow_extra_args(option->get_positional()));
}

Flag Flags::named(const std::string& name) const {
  const CLI::Option* const option = parser_->command->get_option(name);
  return Flag(*std::ranges::find(parser_->declared, option, &Flag::Declared::option));
}

std::vector<Flag> Flags::under(const std::string& heading) const {
  std::vector<Flag> flags;
  for (Flag::Declared& declared : parser_->declared)
    if (declared.option->get_group() == heading) flags.emplace_back(declared);
  return flags;
}

std::optional<std::string> Flags::flag_for(std::string_view option) const {
  for (const Flag::Declared& declared : parser_->declared)
    if (std::ranges::count(declared.library_options, option) > 0) return declared.option->get_name();
  std::string flag = "--" + std::string(option);
  std::ranges::replace(flag, '_', '-');
  if (parser_->command->get_option_no_throw(flag) == nullptr) return std::nullopt;
  return flag;
}

std::vector<std::string> Flags::paths(PathRole role) const {
  std::vector<std::string> paths;
  for (const Flag::Declared& declared : parser_->declared)
    for (const std::string& path : declared.option->results())
      if (declared.path_role == role && !path.empty()) paths.push_back(path);
  return paths;
}

std::string Flags::command_line() const {
  std::string line = "pairrank " + parser_->command->get_name();
  for (const Flag::Declared& declared : parser_->declared) {
    const CLI::Option& option = *declared.option;
    if (option.count() == 0) continue;
    if (option.nonpositional()) line += " " + option.get_name();
    if (option.get_expected() > 0) line += " " + joined(option.results(), ",");
  }
  return line;
}

CommandLine::CommandLine(const std::string& description, const std::string& version)
    : state_(std::make_unique<State>()) {
  constexpr int kHelpColumn = 34;  // past the longest flag and its placeholder
  CLI::App& program = state_->program;
  program.name("pairrank")->description(description)->require_subcommand(0, 1);
  program.set_version_flag("--version", version);
  program.formatter(std::make_shared<BriefHelp>());
  program.get_formatter()->column_width(kHelpColumn);
}

CommandLine::~CommandLine() = default;

Flags& CommandLine::add_command(const std::string& name, const std::string& summary) {
  state_->parsers.push_back({state_->program.add_subcommand(name, summary)});
  return state_->flags.emplace_back(state_->parsers.back());
}

CommandLine::Parsed CommandLine::parse(int argc, char** argv) {
  CLI::App& program = state_->program;
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return {.sound = program.exit(error) == 0};
  }
  if (!program.get_subcommands().empty()) return {program.get_subcommands()[0]->get_name()};
  std::cerr << program.help();
  return {.sound = false};
}

}  // namespace pairrank::cli
