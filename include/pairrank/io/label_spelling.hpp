#pragma once
// The one rule for when two labels are the same, whether they are identities, sessions, groups, classes or categories.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/core/error.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>
#include <pairrank/io/detail/keys/key_spelling.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/detail/text/unicode_form.hpp>
#include <pairrank/io/input_record.hpp>

namespace pairrank {

/// What becomes of labels that are spelt alike but are not the same, such as Ann and ann.
enum class LabelSpelling { refuse, merge, distinct };

namespace detail {

/// `text` is a date of ten bytes, a space or a T, and a time in hours, minutes, seconds or fractions of a second.
inline std::string plain_date(std::string_view text) {
  std::string time(text.substr(11));
  while (time.size() > 8 && (time.back() == '0' || time.back() == '.')) time.pop_back();
  while (time.size() < 8) time += ":00";
  return std::string(text.substr(0, 10)) + (time == "00:00:00" ? "" : " " + time);
}

}  // namespace detail

/// The one spelling of a label. 3, 3.0 and 3.000e+00 are 3, and a date is written without the zeros that its unit of
/// time adds. Any other label stays as it is, since 007, 1.10 and 1e3 may well be names.
[[nodiscard]] inline std::string plain_label(std::string_view label) {
  const std::size_t end_of_digits = label.find_first_not_of("0123456789", label.starts_with('-') ? 1 : 0);
  if (end_of_digits == std::string_view::npos) return std::string(label);
  const std::string_view digits = label.substr(0, end_of_digits), rest = label.substr(end_of_digits);
  if (!detail::all_digits(detail::without_sign(digits))) return std::string(label);
  if (rest == ",0" || (rest[0] == '.' && rest.find_first_not_of('0', 1) == std::string_view::npos))
    return std::string(digits == "-0" ? "0" : digits);
  const bool has_time = digits.size() == 4 && label.size() >= 13 && label[4] == '-' && label[7] == '-' &&
                        (label[10] == ' ' || label[10] == 'T');
  if (has_time && label.find_first_not_of("0123456789:.", 11) == std::string_view::npos)
    return detail::plain_date(label);
  const std::optional<double> value =
      rest.find('+') == std::string_view::npos ? std::nullopt : detail::parse_number(label);
  return value ? detail::number_as_label(*value) : std::string(label);
}

namespace detail {

/// Equal for labels that are spelt alike. Among groups, so are F and Female.
inline std::string loose_form(std::string_view label, bool is_group) {
  if (label.size() > 1 && label.ends_with('.')) label = trimmed(label.substr(0, label.size() - 1));
  if (label.starts_with('+') && parse_number(label)) label.remove_prefix(1);
  if (is_group && is_one_of(label, {"male", "man", "men"})) label = "m";
  if (is_group && is_one_of(label, {"female", "woman", "women"})) label = "f";
  const std::string plain = plain_number(plain_label(label));
  const std::optional<double> fraction = plain.find('.') == std::string::npos ? std::nullopt : parse_number(plain);
  return caseless_form(fraction ? shortest_text(*fraction) : plain);
}

}  // namespace detail

/// Whether two labels differ at most in letter case, Unicode form, a last full stop, padding zeros, or a space, hyphen
/// or underscore between words.
[[nodiscard]] inline bool are_spelt_alike(std::string_view one, std::string_view other) {
  return detail::loose_form(one, false) == detail::loose_form(other, false);
}

/// Rewrites each label as `plain_label` does, in all the columns that are compared with each other, such as the
/// identities of probes and of a gallery. Merged labels take the spelling that sorts first, whatever the order of the
/// rows. `plural` is what the labels name; among "groups", F and Female are spelt alike too.
/// @throws std::invalid_argument if two different labels are spelt alike, unless `spelling` says what they are.
inline void unify_labels(const std::vector<std::vector<std::string>*>& columns, std::string_view plural,
                         LabelSpelling spelling = LabelSpelling::refuse) {
  detail::KeyCodes given;
  std::vector<std::vector<detail::KeyCode>> codes;
  codes.reserve(columns.size());
  for (const std::vector<std::string>* const column : columns)
    codes.push_back(given.codes_of(std::ssize(*column), [&](Index row) { return std::string_view((*column)[row]); }));
  std::vector<std::string> plain(given.size()), forms(given.size());
  for (Index k = 0; k < given.size(); ++k) {
    plain[k] = plain_label(given.keys()[k]);
    forms[k] = spelling == LabelSpelling::distinct ? plain[k] : detail::loose_form(plain[k], plural == "groups");
  }
  const std::vector<detail::KeyCode> form_of =
      detail::KeyCodes(given.size()).codes_of(given.size(), [&](Index k) { return std::string_view(forms[k]); });
  std::vector<std::string_view> chosen;
  for (Index k = 0; k < given.size(); ++k) {
    if (form_of[k] == chosen.size()) chosen.emplace_back(plain[k]);
    std::string_view& first = chosen[form_of[k]];
    if (first != plain[k] && spelling == LabelSpelling::refuse)
      reject("unify_labels", "the ", plural, " ", excerpt(first), " and ", excerpt(plain[k]),
             " differ only in their spelling (letter case, Unicode form, zeros or punctuation)",
             cure("write each in one way"), cure("set ", option("spelling"), " to merge or distinct"));
    first = std::min<std::string_view>(first, plain[k]);
  }
  for (std::size_t k = 0; k < columns.size(); ++k)
    for (std::size_t row = 0; row < codes[k].size(); ++row) (*columns[k])[row] = chosen[form_of[codes[k][row]]];
}

/// Whether an identity is a mark that clustering tools and data sets give to all the rows of nobody in particular.
[[nodiscard]] inline bool marks_nobody(std::string_view identity) {
  return detail::is_one_of(identity == "-1.0" ? "-1" : identity, {"-1",
                                                                  "unknown",
                                                                  "unk",
                                                                  "<unk>",
                                                                  "none",
                                                                  "unlabeled",
                                                                  "unlabelled",
                                                                  "unidentified",
                                                                  "other",
                                                                  "distractor",
                                                                  "stranger",
                                                                  "junk",
                                                                  "noise",
                                                                  "background",
                                                                  "-",
                                                                  "??",
                                                                  "???",
                                                                  "nobody",
                                                                  "outlier",
                                                                  "unassigned",
                                                                  "undefined",
                                                                  "unknown_person",
                                                                  "unknown_speaker",
                                                                  "unknown_face"});
}

}  // namespace pairrank
