#pragma once
// The program's errors, and the library's in the program's words.

#include <functional>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace pairrank::cli {

/// Ends the command with the parts as its message, and exit status 2.
[[noreturn]] void refuse(const auto&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

/// A library error without the "pairrank::function: " that it starts with.
std::string plain_message(std::string_view message);

using FlagFinder = std::function<std::optional<std::string>(std::string_view option)>;

/// The library names its options in backticks. This puts the flag in the place of each. An option that has no flag is
/// said in plain words, and advice to change it is dropped, since the user could not follow it.
std::string naming_flags(std::string_view message, const FlagFinder& flag_for);

/// Runs a library call on data from `path`, and names that file in any error.
auto naming_file(const std::string& path, auto&& call) {
  try {
    return call();
  } catch (const std::invalid_argument& error) {
    if (plain_message(error.what()).starts_with(path)) throw;
    refuse(path, ": ", plain_message(error.what()));
  }
}

}  // namespace pairrank::cli
