#pragma once
// `std::from_chars` for doubles, which libc++ lacks before version 20, and Apple's for longer still.

#include <charconv>
#include <optional>
#include <string_view>
#include <system_error>
#include <version>

#ifndef __cpp_lib_to_chars
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <locale>
#include <string>
#endif

namespace pairrank::detail {

/// The whole of `text` as a decimal number, an infinity or a NaN, in any locale. It takes no space and no plus sign
/// in front, and nothing that would round to 0 or to infinity.
inline std::optional<double> parse_double(std::string_view text) {
#ifdef __cpp_lib_to_chars
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
#else
  // `strtod` would also take spaces, a plus sign and hexadecimal digits.
  if (text.empty() || text.starts_with('+') || text.find_first_of(" \t\n\v\f\rxX") != std::string_view::npos)
    return std::nullopt;
  static const locale_t classic = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const double value = strtod_l(terminated.c_str(), &end, classic);
  const bool out_of_range = errno == ERANGE && (value == 0 || std::isinf(value));
  if (out_of_range || end != terminated.c_str() + terminated.size()) return std::nullopt;
#endif
  return value;
}

}  // namespace pairrank::detail
