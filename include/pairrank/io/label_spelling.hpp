#pragma once
// The one rule for when two labels are the same, whether they are identities, sessions, groups, classes or categories.

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/error.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>
#include <pairrank/io/detail/keys/key_spelling.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/input_record.hpp>

namespace pairrank {

/// What becomes of labels that are spelt alike but are not the same, such as Ann and ann.
enum class LabelSpelling { refuse, merge, distinct };

namespace detail {

// Enough of Unicode to notice two spellings of one name, in Latin, Greek, Cyrillic, kana and Hangul. The library can
// depend on no Unicode library, and this form is only ever compared, never shown.

/// Each combining mark, followed by the small letters that hold it, each before the letter that it adds the mark to.
inline constexpr std::u32string_view kComposedLetters =
    U"\u0300àaèeìiòoùuǜüǹnѐеѝиḕēṑōẁwầâằăềêồôờơừưỳy\u0301áaéeíióoúuýyćcĺlńnŕrśsźzǘüǵgǻåǽæǿøΐϊάαέεήηίιΰϋόούυώωѓг"
    U"ќкḉçḗēḯïḱkḿmṍõṓōṕpṹũẃwấâắăếêốôớơứư\u0302âaêeîiôoûuĉcĝgĥhĵjŝsŵwŷyẑzậạệẹộọ\u0303ãañnõoĩiũuṽvẫâẵăẽeễêỗôỡơữư"
    U"ỹy\u0304āaēeīiōoūuǖüǟäǡȧǣæǭǫȫöȭõȱȯȳyӣиӯуḡgḹḷṝṛ\u0306ăaĕeğgĭiŏoŭuйиўуӂжӑаӗеḝȩặạ\u0307ċcėeġgżzȧaȯoḃbḋdḟfḣh"
    U"ṁmṅnṗpṙrṡsṥśṧšṩṣṫtẇwẋxẏyẛſ\u0308äaëeïiöoüuÿyϊιϋυёеїіӓаӛәӝжӟзӥиӧоӫөӭэӱуӵчӹыḧhṏõṻūẅwẍxẗt\u0309ảaẩâẳăẻeểêỉi"
    U"ỏoổôởơủuửưỷy\u030Aåaůuẘwẙy\u030Bőoűuӳу\u030Cčcďděeľlňnřršsťtžzǎaǐiǒoǔuǚüǧgǩkǯʒǰjȟh\u030Fȁaȅeȉiȍoȑrȕuѷѵ"
    U"\u0311ȃaȇeȋiȏoȓrȗu\u031Bơoưu\u0323ḅbḍdḥhḳkḷlṃmṇnṛrṣsṭtṿvẉwẓzạaẹeịiọoợơụuựưỵy\u0324ṳu\u0325ḁa\u0326șsțt"
    U"\u0327çcģgķkļlņnŗrşsţtȩeḑdḩh\u0328ąaęeįiųuǫo\u032Dḓdḙeḽlṋnṱtṷu\u032Eḫh\u0330ḛeḭiṵu\u0331ḇbḏdḵkḻlṉnṟrṯtẕz"
    U"ẖh\u3099がかぎきぐくげけごこざさじしずすぜせぞそだたぢちづつでてどとばはびひぶふべへぼほゔうガカギキグク"
    U"ゲケゴコザサジシズスゼセゾソダタヂチヅツデテドトバハビヒブフベヘボホヴウヷワヸヰヹヱヺヲ\u309Aぱはぴひ"
    U"ぷふぺへぽほパハピヒプフペヘポホ";

constexpr bool is_combining_mark(char32_t c) { return (c >= 0x300 && c <= 0x36F) || c == 0x3099 || c == 0x309A; }

inline char32_t small_letter(char32_t c) {
  struct Capitals {
    char32_t first, last;
    int to_small;  ///< Where this is 1, capitals and small letters alternate.
  };
  constexpr std::array<Capitals, 22> kCapitals{
      {{0xC0, 0xDE, 32},   {0x100, 0x12E, 1},  {0x132, 0x136, 1},  {0x139, 0x147, 1},  {0x14A, 0x176, 1},
       {0x179, 0x17D, 1},  {0x1A0, 0x1A0, 1},  {0x1AF, 0x1AF, 1},  {0x1CD, 0x1DB, 1},  {0x1DE, 0x1EE, 1},
       {0x1F8, 0x232, 1},  {0x386, 0x386, 38}, {0x388, 0x38A, 37}, {0x38C, 0x38C, 64}, {0x38E, 0x38F, 63},
       {0x391, 0x3AB, 32}, {0x3C2, 0x3C2, 1},  {0x400, 0x40F, 80}, {0x410, 0x42F, 32}, {0x48A, 0x4BE, 1},
       {0x4D0, 0x4FE, 1},  {0x1E00, 0x1EFE, 1}}};
  if (c >= 0xFF01 && c <= 0xFF5E) return char32_t(folded(char(c - 0xFEE0)));  // ASCII at full width
  for (const auto& [first, last, to_small] : kCapitals)
    if (c >= first && c <= last && (to_small > 1 || (c - first) % 2 == 0)) return c + to_small;
  return c;
}

/// Appends a letter as its base and its marks, or a Hangul syllable as its two or three letters.
inline void append_decomposed(std::u32string& text, char32_t c) {
  if (const char32_t syllable = c - 0xAC00; syllable < 11172) {
    text += {0x1100 + syllable / 588, 0x1161 + syllable % 588 / 28};
    if (syllable % 28 > 0) text.push_back(0x11A7 + syllable % 28);
    return;
  }
  char32_t mark = 0;
  for (std::size_t at = 0; at < kComposedLetters.size() && c >= 0xC0 && c < 0x3100; at += 2) {
    if (is_combining_mark(kComposedLetters[at])) mark = kComposedLetters[at++];
    if (kComposedLetters[at] != c) continue;
    append_decomposed(text, kComposedLetters[at + 1]);
    c = mark;
    break;
  }
  text += c;
  for (std::size_t at = text.size() - 1;
       at > 0 && is_combining_mark(c) && is_combining_mark(text[at - 1]) && text[at - 1] > c; --at)
    std::swap(text[at - 1], text[at]);
}

/// Bytes that are equal for two UTF-8 texts that differ only in letter case or in how accents are encoded.
inline std::string caseless_form(std::string_view text) {
  std::u32string points;
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(folded(text[at++]));
    const int length = std::countl_one(lead);
    char32_t c = lead & (0xFF >> length);
    int bytes = 1;
    for (; bytes < length && at < text.size() && (text[at] & 0xC0) == 0x80; ++bytes) c = c << 6 | (text[at++] & 0x3F);
    const bool is_broken = length == 1 || bytes < length;  // as in Latin-1, whose bytes then stand for themselves
    append_decomposed(points, small_letter(is_broken && bytes == 1 ? lead : c));
  }
  std::string form;
  for (const char32_t c : points) form += c < 0x80 ? std::string{char(c)} : "\x80" + std::to_string(c) + ' ';
  return form;
}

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
  if (all_digits(label)) return plain_number(label);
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
/// rows. `plural` is what the labels name; among "groups" and "strata", F and Female are spelt alike too.
/// @throws std::invalid_argument if two different labels are spelt alike, unless `spelling` says what they are.
inline void unify_labels(const std::vector<std::vector<std::string>*>& columns, std::string_view plural,
                         LabelSpelling spelling = LabelSpelling::refuse) {
  const bool are_groups = plural == "groups" || plural == "strata";
  detail::KeyCodes given;
  std::vector<std::vector<detail::KeyCode>> codes;
  codes.reserve(columns.size());
  for (const std::vector<std::string>* const column : columns)
    codes.push_back(given.codes_of(std::ssize(*column), [&](Index row) { return std::string_view((*column)[row]); }));
  std::vector<std::string> plain(given.size()), forms(given.size());
  for (Index k = 0; k < given.size(); ++k) {
    plain[k] = plain_label(given.keys()[k]);
    forms[k] = spelling == LabelSpelling::distinct ? plain[k] : detail::loose_form(plain[k], are_groups);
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
  using detail::is_one_of;
  if (detail::all_digits(identity)) return false;
  return is_one_of(identity, {"-1", "-1.0", "-", "??", "???", "none", "nobody", "undefined", "unassigned"}) ||
         is_one_of(identity, {"unknown", "unk", "<unk>", "unknown_person", "unknown_speaker", "unknown_face"}) ||
         is_one_of(identity, {"unlabeled", "unlabelled", "unidentified", "other", "distractor", "stranger"}) ||
         is_one_of(identity, {"junk", "noise", "background", "outlier"});
}

}  // namespace pairrank
