#pragma once
// The application's errors, and how a front end puts any error or warning into its own words.

#include <exception>
#include <functional>
#include <optional>
#include <string>

#include <pairrank/core/error.hpp>

namespace pairrank::app {

/// What a front end calls an option, such as --fpr for fprs, or nothing if its users cannot set it.
using OptionNames = std::function<std::optional<std::string>(const std::string& option)>;

/// An option that has no name is said in plain words, and a cure that needs it is left out.
std::string in_words(Diagnostic record, const OptionNames& names);

/// The same for an `Error`. Any other exception has only its text.
std::string in_words(const std::exception& error, const OptionNames& names);

/// Ends the job with an `Error` of these parts, which are those of `reject`.
[[noreturn]] void refuse(const auto&... parts) { reject("", parts...); }

/// Runs a library call on data from `path`, and names that file in any error that names none.
auto naming_file(const std::string& path, const auto& call) {
  try {
    return call();
  } catch (const Error& error) {
    if (path.empty() || !error.diagnostic().file.empty()) throw;
    refuse(error.diagnostic(), in_file(path));
  }
}

}  // namespace pairrank::app
