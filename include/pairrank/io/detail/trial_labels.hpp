#pragma once
// The words and numbers that say whether a trial is genuine.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

/// True for a genuine trial, false for an impostor or a spoof, nothing if `text` is no such label.
inline std::optional<bool> trial_label(std::string_view text) {
  for (const std::string_view word : {"1", "0", "-1"})
    if (text == word) return word == "1";
  if (is_one_of(text, {"target", "tgt", "genuine", "true", "same", "yes", "match", "mated", "bonafide", "bona-fide"}))
    return true;
  if (is_one_of(text, {"nontarget", "non-target", "imp", "impostor", "imposter", "false", "different", "no", "nonmatch",
                       "non-match", "nonmated", "non-mated", "spoof"}))
    return false;
  const std::optional<double> value = parse_number(text);
  if (value == 1.0 || value == 0.0 || value == -1.0) return value == 1.0;
  return std::nullopt;
}

inline bool is_trial_label(std::string_view text) { return trial_label(text).has_value(); }

inline bool is_label_word(std::string_view text) { return is_trial_label(text) && !parse_number(text); }

struct TrialLabels {
  std::vector<bool> genuine{};
  /// Marks the spoofs in a list that has impostors too, where they are neither class. Otherwise it is empty.
  std::vector<bool> attack{};
};

/// Reads a column of labels. A column has few spellings, so each is looked up once.
class TrialLabelReader {
 public:
  TrialLabelReader(const Table& table, Index column) : table_(table), column_(column) {}

  [[nodiscard]] TrialLabels read() {
    TrialLabels labels{.genuine = std::vector<bool>(table_.rows())};
    for (Index row = 0; row < table_.rows(); ++row) labels.genuine[row] = is_genuine(row);
    if (!has_spoofs_ || !has_impostors_) return labels;
    for (Index row = 0; row < table_.rows(); ++row) labels.attack.push_back(is_spoof(table_.cell(row, column_)));
    return labels;
  }

 private:
  static constexpr std::size_t kMostRemembered = 8;  // keeps the search short whatever the file holds

  struct Spelling {
    std::string_view text;
    bool genuine;
  };

  static bool is_spoof(std::string_view text) { return same_name(text, "spoof"); }

  bool is_genuine(Index row) {
    const std::string_view text = table_.cell(row, column_);
    if (text.size() == 1 && has_zero_ && (text[0] == '0' || text[0] == '1')) return text[0] == '1';  // the commonest
    for (const Spelling& known : spellings_)
      if (known.text == text) return known.genuine;
    const std::optional<bool> label = trial_label(text);
    if (!label)
      table_.reject_cell(row, column_, "is not a trial label",
                         cure("write 1 or target for a genuine trial, and 0, -1 or nontarget for an impostor"),
                         cure("check the format"));
    has_zero_ |= parse_number(text) == 0.0;
    has_minus_one_ |= parse_number(text) == -1.0;
    if (has_zero_ && has_minus_one_)
      table_.reject_cell(row, column_, "is a third label among 1, 0 and -1", cure("keep two of them"));
    has_spoofs_ |= is_spoof(text);
    has_impostors_ |= !*label && !is_spoof(text);
    if (spellings_.size() < kMostRemembered) spellings_.push_back({text, *label});
    return *label;
  }

  const Table& table_;
  Index column_;
  std::vector<Spelling> spellings_;
  bool has_zero_ = false;
  bool has_minus_one_ = false;
  bool has_spoofs_ = false;
  bool has_impostors_ = false;
};

/// For a reader that has no place for a third class.
inline std::vector<bool> trial_labels(const Table& table, Index column) {
  const TrialLabels labels = TrialLabelReader(table, column).read();
  if (!labels.attack.empty())
    table.reject_cell(std::find(labels.attack.begin(), labels.attack.end(), true) - labels.attack.begin(), column,
                      "is a third class beside genuine and impostor trials", cure("keep two of them"));
  return labels.genuine;
}

}  // namespace pairrank::detail
