#include <algorithm>
#include <vector>

#include "app/wording.hpp"

namespace pairrank::app {
namespace {

/// max_genuine_pairs becomes "the limit on genuine pairs", and batch_size "the batch size".
std::string in_plain_words(std::string name) {
  std::ranges::replace(name, '_', ' ');
  if (name.starts_with("max ")) return "the limit on " + name.substr(name.find(' ') + 1);
  // Messages go on with "is" or "has", so a plural needs a singular noun before it.
  return name.ends_with('s') ? "the set of " + name : "the " + name;
}

}  // namespace

std::string in_words(Diagnostic record, const OptionNames& names) {
  const auto has_no_name = [&](const Phrase::Piece& piece) { return piece.is_option && !names(piece.text); };
  std::erase_if(record.cures, [&](const Phrase& words) { return std::ranges::any_of(words.pieces, has_no_name); });
  return pairrank::to_text(record, [&](const std::string& name) { return names(name).value_or(in_plain_words(name)); });
}

std::string in_words(const std::exception& error, const OptionNames& names) {
  const auto* const refusal = dynamic_cast<const Error*>(&error);
  return refusal != nullptr ? in_words(refusal->diagnostic(), names) : error.what();
}

}  // namespace pairrank::app
