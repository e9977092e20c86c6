#pragma once

#include <array>
#include <charconv>
#include <string>
#include <string_view>

namespace pairrank::detail {

/// Text that stays text in HTML and SVG, between tags and in attributes.
inline std::string escaped_markup(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (std::string_view("&<>\"'").find(byte) != std::string_view::npos) {
      escaped += "&#" + std::to_string(int(byte)) + ";";
    } else {
      escaped += static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;
    }
  }
  return escaped;
}

/// As printf's %g, whatever the locale, with the exponent kept short: 0.25, 1e-5.
inline std::string significant_text(double value, int digits) {
  std::array<char, 40> buffer{};
  char* const end =
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, std::chars_format::general, digits).ptr;
  std::string text(buffer.data(), end);
  if (const auto at = text.find("e+"); at != std::string::npos) text.erase(at + 1, text[at + 2] == '0' ? 2 : 1);
  if (const auto at = text.find("e-0"); at != std::string::npos) text.erase(at + 2, 1);
  return text;
}

}  // namespace pairrank::detail
