#pragma once
// Labels that probably do not mean what they say.

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/core/error.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>
#include <pairrank/io/detail/keys/key_spelling.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/input_record.hpp>

namespace pairrank {

/// One spelling for Yes and yes, 1 and 1.0, Ann_Lee and "ann lee", or >50K and >50K. with its full stop.
[[nodiscard]] inline std::string plain_label(std::string_view label) {
  if (label.ends_with('.')) label = detail::trimmed(label.substr(0, label.size() - 1));
  if (label.starts_with('+') && detail::parse_number(label)) label.remove_prefix(1);
  std::string plain = detail::plain_number(label);
  const bool has_point = plain.find('.') != std::string::npos;
  if (const auto fraction = has_point ? detail::parse_number(plain) : std::nullopt)
    plain = detail::shortest_text(*fraction);
  std::ranges::transform(plain, plain.begin(), detail::folded);
  return plain;
}

/// Whether an identity is a mark that clustering tools and data sets give to all the rows of nobody in particular.
[[nodiscard]] inline bool marks_nobody(std::string_view identity) {
  return detail::is_one_of(identity, {"-1",           "-1.0",      "unknown",        "unk",
                                      "<unk>",        "none",      "unlabeled",      "unlabelled",
                                      "unidentified", "other",     "distractor",     "stranger",
                                      "junk",         "noise",     "background",     "-",
                                      "??",           "???",       "nobody",         "outlier",
                                      "unassigned",   "undefined", "unknown_person", "unknown_speaker",
                                      "unknown_face"});
}

/// Counts the labels that are spelt in two ways. `plural` is what they name; among "groups", F and Female are one.
[[nodiscard]] inline std::optional<Diagnostic> spelling_doubt(std::span<const std::string> labels,
                                                              std::string_view plural) {
  detail::KeyCodes distinct, forms;
  for (const std::string& label : labels) distinct.code_of(label);
  std::vector<std::string> plain;
  plain.reserve(distinct.size());
  std::vector<std::string_view> first_spellings;
  const auto counted = [&](std::string_view label) {
    const auto rows = std::count(labels.begin(), labels.end(), label);
    return concatenate(excerpt(label), " (", rows, rows == 1 ? " row)" : " rows)");
  };
  std::string example;
  for (const std::string_view label : distinct.keys()) {
    std::string& form = plain.emplace_back(plain_label(label));
    if (plural == "groups" && detail::is_one_of(form, {"male", "man", "men"})) form = "m";
    if (plural == "groups" && detail::is_one_of(form, {"female", "woman", "women"})) form = "f";
    const std::size_t code = forms.code_of(form);
    if (code == first_spellings.size()) {
      first_spellings.push_back(label);
    } else if (example.empty()) {
      example = counted(first_spellings[code]) + " and " + counted(label);
    }
  }
  const Index respelt = distinct.size() - forms.size();
  if (respelt == 0) return std::nullopt;
  return Warning(example, " count as two ", plural,
                 respelt > 1 ? concatenate(", and ", respelt - 1, " more are spelt in two ways") : "",
                 cure("if they are one, write it one way throughout"))
      .diagnostic();
}

}  // namespace pairrank
