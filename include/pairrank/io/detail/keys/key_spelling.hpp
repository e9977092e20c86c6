#pragma once
// The ways in which two files may spell one key.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/io/detail/text/cell_text.hpp>

namespace pairrank::detail {

/// An extension is two to four letters and digits, not all digits, so "take.2" and "utt.0001" have none.
inline std::string_view without_extension(std::string_view key) {
  const std::size_t dot = key.rfind('.');
  if (dot == std::string_view::npos || dot == 0) return key;
  const std::string_view ending = key.substr(dot + 1);
  const auto is_alphanumeric = [](char c) { return is_digit(c) || is_letter(c); };
  const bool is_extension = ending.size() >= 2 && ending.size() <= 4 && std::ranges::all_of(ending, is_alphanumeric) &&
                            !all_digits(ending) && !parse_number(key);
  return is_extension ? key.substr(0, dot) : key;
}

/// What follows the last slash of either kind.
inline std::string_view without_folder(std::string_view key) { return key.substr(key.find_last_of("/\\") + 1); }

/// 007, 7.0 and 7.000e+00 all become 7. Other text is unchanged.
inline std::string plain_number(std::string_view text) {
  if (all_digits(text)) return std::string(text.substr(std::min(text.find_first_not_of('0'), text.size() - 1)));
  const auto value = text.find('.') == std::string_view::npos ? std::nullopt : parse_number(text);
  const bool whole = value && std::abs(*value) < 0x1p53 && *value == std::floor(*value);
  return whole ? std::to_string(std::int64_t(*value)) : std::string(text);
}

/// With single forward slashes, and neither "./" in front nor the apostrophe that keeps "-a" from being a formula.
inline std::string plain_path(std::string_view key) {
  if (key.starts_with('\'') && key.find_first_of("=+-@") == 1) key.remove_prefix(1);
  std::string path;
  for (const char byte : key) {
    const bool is_slash = byte == '/' || byte == '\\';
    if (!is_slash || !path.ends_with('/')) path += is_slash ? '/' : byte;
  }
  return path.starts_with("./") ? path.substr(2) : path;
}

/// What a comparison of keys overlooks in their folders, from the least to the most.
enum class FolderRule {
  same,     ///< Only the kind of slash.
  leading,  ///< Leading folders that one key has and the other lacks.
  root,     ///< Those, after the folder that holds all the files of each side.
  dashes,   ///< Slashes written as dashes, as Kaldi's recipes make keys from paths.
};

inline void drop_common_folder(std::vector<std::string>& paths) {
  if (paths.empty()) return;
  std::string_view common = paths[0];
  for (const std::string& path : paths)
    common = common.substr(0, std::ranges::mismatch(common, path).in1 - common.begin());
  const std::size_t length = common.rfind('/') + 1;
  for (std::string& path : paths) path.erase(0, length);
}

/// One side's keys in the form in which a rule compares them.
inline std::vector<std::string> respelt_keys(std::span<const std::string_view> keys, FolderRule folders,
                                             bool drop_extension) {
  std::vector<std::string> respelt;
  respelt.reserve(keys.size());
  for (const std::string_view key : keys) {
    std::string& path = respelt.emplace_back(plain_path(drop_extension ? without_extension(key) : key));
    if (folders == FolderRule::dashes) {
      std::ranges::replace(path, '/', '-');
    } else {
      const std::size_t name = path.rfind('/') + 1;
      path = path.substr(0, name) + plain_number(std::string_view(path).substr(name));
    }
  }
  if (folders == FolderRule::root) drop_common_folder(respelt);
  return respelt;
}

}  // namespace pairrank::detail
