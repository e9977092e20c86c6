#pragma once
// Enough of Unicode to notice two spellings of one name, in Latin, Greek, Cyrillic, kana and Hangul. The library can
// depend on no Unicode library, and this form is only ever compared, never shown.

#include <array>
#include <bit>
#include <string>
#include <string_view>
#include <utility>

#include <pairrank/io/detail/text/cell_text.hpp>

namespace pairrank::detail {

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
  return {reinterpret_cast<const char*>(points.data()), points.size() * sizeof(char32_t)};
}

}  // namespace pairrank::detail
