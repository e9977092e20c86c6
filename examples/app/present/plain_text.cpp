#include <cstddef>

#include "app/present/plain_text.hpp"

namespace pairrank::app {
namespace {

/// The bytes of the control character that UTF-8 `text` starts with, or 0.
std::size_t control_length(std::string_view text) {
  const auto byte = [&](std::size_t at) { return at < text.size() ? int(static_cast<unsigned char>(text[at])) : 0; };
  if (byte(0) < 0x20 || byte(0) == 0x7F) return 1;
  if (byte(0) == 0xC2 && byte(1) >= 0x80 && byte(1) < 0xA0) return 2;  // U+0080 to U+009F
  // U+2028 to U+202E and U+2066 to U+2069 break the line, or reverse the figures that follow a name.
  if (text.starts_with("\xE2\x80") && byte(2) >= 0xA8 && byte(2) <= 0xAE) return 3;
  if (text.starts_with("\xE2\x81") && byte(2) >= 0xA6 && byte(2) <= 0xA9) return 3;
  return text.starts_with("\xEF\xBF\xBE") || text.starts_with("\xEF\xBF\xBF") ? 3 : 0;  // U+FFFE and U+FFFF
}

}  // namespace

std::string without_controls(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::size_t length = control_length(text);
    plain += length > 0 ? ' ' : text.front();
    text.remove_prefix(length > 0 ? length : 1);
  }
  return plain;
}

std::string escaped_markup(std::string_view text) {
  std::string escaped;
  for (const char byte : without_controls(text)) {
    const bool is_markup = std::string_view("&<>\"'").find(byte) != std::string_view::npos;
    escaped += is_markup ? "&#" + std::to_string(int(byte)) + ";" : std::string(1, byte);
  }
  return escaped;
}

}  // namespace pairrank::app
