#pragma once
// Labels that probably do not mean what they say. Each doubt is a sentence with a count, or empty.

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/key_rows.hpp>
#include <pairrank/io/detail/key_spelling.hpp>

namespace pairrank::detail {

/// One spelling for Yes and yes, 1 and 1.0, Ann_Lee and "ann lee", or >50K and >50K. with its full stop.
inline std::string plain_label(std::string_view label) {
  if (label.ends_with('.')) label = trimmed(label.substr(0, label.size() - 1));
  if (label.starts_with('+') && parse_number(label)) label.remove_prefix(1);
  std::string plain = plain_number(label);
  const bool has_point = plain.find('.') != std::string::npos;
  if (const auto fraction = has_point ? parse_number(plain) : std::nullopt) plain = shortest_text(*fraction);
  std::ranges::transform(plain, plain.begin(), folded);
  return plain;
}

inline std::string plain_group(std::string_view group) {
  std::string plain = plain_label(group);
  if (is_one_of(plain, {"male", "man", "men"})) return "m";
  return is_one_of(plain, {"female", "woman", "women"}) ? "f" : plain;
}

/// `plural` is what the labels name.
std::string spelling_doubt(std::span<const std::string> labels, std::string_view plural, auto&& plain_form) {
  KeyRows seen;
  std::vector<std::string_view> distinct;
  for (Index row = 0; row < std::ssize(labels); ++row)
    if ((row == 0 || labels[row] != labels[row - 1]) && seen.first_of(labels[row], row) == row)
      distinct.emplace_back(labels[row]);

  std::vector<std::string> plain;
  plain.reserve(distinct.size());
  KeyRows first_spelling(std::ssize(distinct));
  Index respelt = 0;
  std::string example;
  for (Index k = 0; k < std::ssize(distinct); ++k) {
    const Index first = first_spelling.first_of(plain.emplace_back(plain_form(distinct[k])), k);
    if (first == k || respelt++ > 0) continue;
    const auto counted = [&](std::string_view label) {
      const auto rows = std::ranges::count(labels, label);
      return concatenate(excerpt(label), " (", rows, rows == 1 ? " row)" : " rows)");
    };
    example = counted(distinct[first]) + " and " + counted(distinct[k]);
  }
  if (respelt == 0) return {};
  return concatenate(example, " count as two ", plural,
                     respelt > 1 ? concatenate(", and ", respelt - 1, " more are spelt in two ways") : "",
                     "; if they are one, write it one way throughout");
}

inline std::string group_spelling_doubt(std::span<const std::string> groups) {
  return spelling_doubt(groups, "groups", plain_group);
}

/// Clustering tools and data sets give one mark to all the rows of nobody in particular.
inline std::string placeholder_doubt(std::span<const std::string> identities) {
  const auto is_placeholder = [](std::string_view label) {
    return is_one_of(label, {"-1",           "-1.0",      "unknown",        "unk",
                             "<unk>",        "none",      "unlabeled",      "unlabelled",
                             "unidentified", "other",     "distractor",     "stranger",
                             "junk",         "noise",     "background",     "-",
                             "??",           "???",       "nobody",         "outlier",
                             "unassigned",   "undefined", "unknown_person", "unknown_speaker",
                             "unknown_face"});
  };
  const auto first = std::ranges::find_if(identities, is_placeholder);
  const Index rows = std::count_if(first, identities.end(), is_placeholder);
  if (rows < 2) return {};
  return concatenate(rows, " rows have an identity such as ", excerpt(*first), ", and rows that share it count as one ",
                     "person; if it stands for nobody known, remove them or give each an identity of its own");
}

}  // namespace pairrank::detail
