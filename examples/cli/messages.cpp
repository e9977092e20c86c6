#include <algorithm>
#include <vector>

#include "messages.hpp"

namespace pairrank::cli {
namespace {

std::vector<std::string_view> split_at(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (auto at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + separator.size());
  }
  parts.push_back(text);
  return parts;
}

bool is_option_name(std::string_view word) {
  return !word.empty() && word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

/// max_genuine_pairs becomes "the limit on genuine pairs", and batch_size "the batch size".
std::string in_plain_words(std::string_view option) {
  std::string words(option);
  std::ranges::replace(words, '_', ' ');
  if (words.starts_with("max ")) return "the limit on " + words.substr(words.find(' ') + 1);
  // Messages go on with "is" or "has", so a plural needs a singular noun before it.
  return words.ends_with('s') ? "the set of " + words : "the " + words;
}

struct Clause {
  std::string text{};
  bool lacks_flag = false;  ///< Whether it named an option that has no flag.
};

Clause reworded(std::string_view clause, const FlagFinder& flag_for) {
  const std::vector<std::string_view> parts = split_at(clause, "`");
  Clause result{std::string(parts[0])};
  for (std::size_t k = 1; k < parts.size(); ++k) {
    const bool closed = k + 1 < parts.size();
    if (!closed || !is_option_name(parts[k])) {  // a backtick in the user's own text
      result.text.append("`").append(parts[k]);
      continue;
    }
    const std::optional<std::string> flag = flag_for(parts[k]);
    result.text.append(flag ? *flag : in_plain_words(parts[k])).append(parts[k + 1]);
    result.lacks_flag = result.lacks_flag || !flag;
    ++k;
  }
  return result;
}

/// A cure is "A", "A, or B" or "A, B, or C". This keeps the alternatives that the user can act on.
std::string feasible_cure(std::string_view cure, const Clause& cause, const FlagFinder& flag_for) {
  const bool has_alternatives = cure.find(", or ") != std::string_view::npos;
  std::string feasible;
  bool dropped = false;
  for (const std::string_view advice : has_alternatives ? split_at(cure, ", ") : std::vector{cure}) {
    const Clause clause = reworded(advice, flag_for);
    const bool is_example = advice.starts_with("such as");
    const bool refers_to_cause = advice.ends_with("raise it") || advice.ends_with("raise that limit");
    if (!is_example) dropped = clause.lacks_flag || (refers_to_cause && cause.lacks_flag);
    if (!dropped) feasible += (feasible.empty() ? "" : ", ") + clause.text;
  }
  return feasible.starts_with("or ") ? feasible.substr(feasible.find(' ') + 1) : feasible;
}

}  // namespace

std::string plain_message(std::string_view message) {
  if (message.starts_with("pairrank::")) message.remove_prefix(message.find(' ') + 1);
  return std::string(message);
}

std::string naming_flags(std::string_view message, const FlagFinder& flag_for) {
  constexpr std::string_view kBeforeCure = "; ";
  const std::size_t end_of_cause = message.rfind(kBeforeCure);
  const Clause cause = reworded(message.substr(0, end_of_cause), flag_for);
  if (end_of_cause == std::string_view::npos) return cause.text;
  const std::string cure = feasible_cure(message.substr(end_of_cause + kBeforeCure.size()), cause, flag_for);
  return cure.empty() ? cause.text : cause.text + std::string(kBeforeCure) + cure;
}

}  // namespace pairrank::cli
