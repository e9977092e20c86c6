#pragma once
// Where each format keeps its keys, labels and scores.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/detail/trials/trial_table.hpp>
#include <pairrank/io/score_options.hpp>

namespace pairrank::detail {

/// Finds the layout of one table. A header's names come first, then what the columns hold, then the format's order.
class LayoutFinder {
 public:
  /// The names are those that the user chose, if any.
  LayoutFinder(const TrialTable& trials, std::string score_column, const std::string& label_column)
      : trials_(trials), table_(trials.table), columns_(table_.data_columns()), chosen_score_(std::move(score_column)) {
    if (!label_column.empty()) chosen_label_ = table_.column(label_column);
  }

  [[nodiscard]] TrialLayout of_scores(TrialFormat format) const {
    TrialLayout layout = usual_scores(format);
    if (!chosen_score_.empty()) layout.score = table_.column(chosen_score_);
    if (chosen_label_) layout.label = chosen_label_;
    return layout;
  }

  /// The file that labels the scores.
  [[nodiscard]] TrialLayout of_key(TrialFormat format) const {
    using enum TrialFormat;
    if (format == asvspoof) return asvspoof_protocol();
    if (format == pyeer_cmc) {
      require_width(2, "query template");
      return {.keys = columns_};
    }
    if (const auto label = named_label()) return with_sides({.label = label});
    if (format == csv) return with_sides({.label = table_.column("label")});
    if (format == sre) return unnamed_sre({.label = find_label_words().value_or(columns_.back())});
    require_width(3, format == kaldi ? "enrol test target" : "label file1 file2");
    return with_sides({.label = likelier_end(format == voxceleb, is_trial_label)});
  }

 private:
  static constexpr Index kSampledRows = 1000;  // spread over the file, since lists are often sorted by class

  static bool is_score(std::string_view text) { return looks_numeric(text) || marks_failure(text); }

  [[nodiscard]] Index width() const { return std::ssize(columns_); }

  /// The share of a column's cells that pass `test`.
  [[nodiscard]] double share(Index column, bool (*test)(std::string_view)) const {
    const Index sampled = std::min(table_.rows(), kSampledRows);
    Index passed = 0;
    for (Index k = 0; k < sampled; ++k)
      if (test(table_.cell(k * table_.rows() / sampled, column))) ++passed;
    return double(passed) / double(sampled);
  }

  [[noreturn]] void reject_width(std::string_view expected) const {
    trials_.file.fail_at(table_.line(0), "it has ", width(), " columns, not '", expected, "'",
                         cure("check the format"));
  }

  void require_width(Index wanted, std::string_view expected) const {
    if (width() != wanted) reject_width(expected);
  }

  /// The column at the usual end, unless the one at the other end passes `test` more often.
  [[nodiscard]] Index likelier_end(bool usually_first, bool (*test)(std::string_view)) const {
    const Index usual = usually_first ? columns_.front() : columns_.back();
    const Index other = usually_first ? columns_.back() : columns_.front();
    return share(other, test) > share(usual, test) ? other : usual;
  }

  [[nodiscard]] std::optional<Index> named_label() const {
    return chosen_label_ ? chosen_label_ : find_label_column(table_);
  }

  /// The last such column, since ASVspoof's column of attacks says "bonafide" too.
  [[nodiscard]] std::optional<Index> find_label_words() const {
    if (chosen_label_) return chosen_label_;
    for (Index k = width() - 1; k >= 0; --k)
      if (share(columns_[k], is_label_word) > 0.5) return columns_[k];
    return find_label_column(table_);
  }

  [[nodiscard]] std::vector<Index> other_columns(const TrialLayout& layout) const {
    std::vector<Index> others = columns_;
    std::erase_if(others, [&](Index column) { return column == layout.score || column == layout.label; });
    return others;
  }

  /// The enrolled and the tested side, if the header names both, then NIST's further keys.
  [[nodiscard]] std::vector<Index> named_sides() const {
    const std::vector<std::string>& names = table_.names();
    const auto enrolled = std::ranges::find_if(names, names_enrolled_side);
    const auto tested = std::ranges::find_if(names, names_tested_side);
    if (enrolled == names.end() || tested == names.end()) return {};
    std::vector<Index> keys{enrolled - names.begin(), tested - names.begin()};
    for (const std::string_view name : {"imageid", "side"})
      if (const auto column = table_.find_column(name)) keys.push_back(*column);
    return keys;
  }

  /// Adds the two sides of a trial: those that are named, or else the first two columns that are left.
  [[nodiscard]] TrialLayout with_sides(TrialLayout layout) const {
    layout.keys = named_sides();
    if (layout.keys.empty()) {
      layout.keys = other_columns(layout);
      if (layout.keys.size() < 2) reject_width(layout.score ? "enrol test score" : "enrol test target");
      layout.keys.resize(2);
    }
    layout.probe = {layout.keys[1]};
    layout.keys_differ = true;
    return layout;
  }

  /// `modelid segmentid`, and `side` if that stands before the label or the score.
  [[nodiscard]] TrialLayout unnamed_sre(const TrialLayout& value) const {
    TrialLayout layout = with_sides(value);
    if (width() > 3 && columns_[3] == (layout.score ? layout.score : layout.label)) layout.keys.push_back(columns_[2]);
    return layout;
  }

  [[nodiscard]] TrialLayout usual_scores(TrialFormat format) const {
    using enum TrialFormat;
    const std::vector<Index>& at = columns_;
    switch (format) {
      case bob2:
        require_width(2, "label score");
        return label_and_score(at[0], at[1]);
      case bob4:
        require_width(4, "claimed_id real_id probe score");
        return {.score = at[3], .identities = {at[0], at[1]}, .keys = {at[0], at[1], at[2]}, .probe = {at[1], at[2]}};
      case bob5:
        require_width(5, "claimed_id model real_id probe score");
        return {.score = at[4], .identities = {at[0], at[2]}, .keys = {at[1], at[2], at[3]}, .probe = {at[2], at[3]}};
      case bob_csv:
        return bob_table();
      case pyeer_cmc:
        require_width(3, "query template score");
        return {.score = at[2], .keys = {at[0], at[1]}, .probe = {at[0]}, .keys_differ = true};
      case kaldi:
      case voxceleb:
        return speaker_scores(format == voxceleb);
      case sre:
        if (const auto score = find_named_score(table_, chosen_score_); score && table_.has_header())
          return with_sides({.score = score, .label = named_label()});
        return unnamed_sre({.score = at.back()});
      case asvspoof:
        return asvspoof_scores();
      case csv:
        break;
    }
    return named_table();
  }

  /// Tells two columns apart, whichever comes first.
  [[nodiscard]] TrialLayout label_and_score(Index label, Index score) const {
    const auto fit = [&](Index as_label, Index as_score) {
      return share(as_label, is_trial_label) + share(as_score, is_score);
    };
    const std::optional<Index> its_score = find_named_score(table_, chosen_score_), its_label = named_label();
    const bool reversed = its_score == label || its_label == score;
    const bool named = reversed || its_score == score || its_label == label;
    if (named ? reversed : fit(score, label) > fit(label, score)) std::swap(label, score);
    if (!named && fit(score, label) == 2)
      trials_.file.fail("columns ", table_.names()[label], " and ", table_.names()[score], " could both be labels",
                        cure("name the other with ", option("score_column")));
    return {.score = score, .label = label};
  }

  /// Kaldi and WeSpeaker put the label after the score, and SpeechBrain and 3D-Speaker before it.
  [[nodiscard]] TrialLayout speaker_scores(bool usually_first) const {
    if (width() == 2) return label_and_score(columns_[1], columns_[0]);
    if (const auto score = find_named_score(table_, chosen_score_); score && table_.has_header()) {
      const std::optional<Index> label = width() > 3 ? named_label() : std::nullopt;
      const bool all_named = label || width() == 3 || !named_sides().empty();
      if (all_named) return with_sides({.score = score, .label = label});
    }
    if (width() < 4 || usually_first) {
      require_width(3, usually_first ? "score file1 file2" : "enrol test score");
      return with_sides({.score = likelier_end(usually_first, is_score)});
    }
    const TrialLayout layout = label_and_score(columns_[3], columns_[2]);
    const bool score_may_go_on = layout.score == columns_[3] && width() > 4 && share(columns_[4], looks_numeric) == 1;
    if (score_may_go_on && chosen_score_.empty())
      trials_.file.fail("column ", table_.names()[columns_[3]], " or the next could hold the scores",
                        cure("name theirs with ", option("score_column")));
    return with_sides(layout);
  }

  [[nodiscard]] Index required_score() const {
    const std::optional<Index> score = find_named_score(table_, chosen_score_);
    return score ? *score : table_.column("score");
  }

  [[nodiscard]] TrialLayout bob_table() const {
    const Index claimed = table_.column("bio_ref_subject_id");
    const Index real = table_.column("probe_subject_id");
    TrialLayout layout{
        .score = required_score(), .identities = {claimed, real}, .attack = table_.find_column("probe_attack_type")};
    if (const auto probe = table_.find_any_column({"probe_key", "probe_template_id", "probe_reference_id"})) {
      const auto model = table_.find_any_column({"bio_ref_template_id", "bio_ref_reference_id"});
      layout.probe = {real, *probe};
      layout.keys = {model.value_or(claimed), real, *probe};
    }
    return layout;
  }

  [[nodiscard]] std::optional<Index> find_utterance_column() const {
    return table_.find_any_column({"utterance", "utt", "utt_id", "utterance_id", "filename", "file", "trial"});
  }

  [[nodiscard]] TrialLayout named_table() const {
    TrialLayout layout{.score = required_score(), .label = named_label(), .keys = named_sides()};
    layout.keys_differ = !layout.keys.empty();
    if (const auto utterance = find_utterance_column(); utterance && layout.keys.empty()) layout.keys = {*utterance};
    if (const auto probe = table_.find_column("probe")) layout.probe = {*probe};
    const auto claimed = table_.find_any_column({"enrol_identity", "enroll_identity", "identity_a"});
    const auto real = table_.find_any_column({"test_identity", "identity_b"});
    if (claimed && real) layout.identities = {*claimed, *real};
    return layout;
  }

  /// `[speaker] utterance score`; with labels, `utterance [attack] key score` or `speaker utterance score key`.
  [[nodiscard]] TrialLayout asvspoof_scores() const {
    TrialLayout layout{.score = find_named_score(table_, chosen_score_), .label = find_label_words()};
    if (!layout.score)
      layout.score = layout.label == columns_.back() && width() > 1 ? columns_[width() - 2] : columns_.back();
    layout.keys = other_columns(layout);
    if (const auto utterance = find_utterance_column(); utterance && layout.keys.size() > 2) {
      layout.keys = {*utterance};
      // ASVspoof 5 tries one file against several speakers.
      if (const auto speaker = table_.find_column("spk")) layout.keys = {*speaker, *utterance};
    }
    if (!layout.label) {
      if (layout.keys.empty() || layout.keys.size() > 2) reject_width("utterance score");
      layout.keys_differ = true;
      return layout;
    }
    if (*layout.label < *layout.score && layout.keys.size() == 2 && !table_.find_column("spk"))
      layout.keys.pop_back();                                                                // the attack
    layout.keys_differ = !layout.keys.empty() && share(layout.keys[0], is_label_word) == 0;  // they name utterances
    return layout;
  }

  /// Every edition starts `speaker utterance`, and has the label somewhere after those.
  [[nodiscard]] TrialLayout asvspoof_protocol() const {
    TrialLayout layout{.label = find_label_words(), .keys_differ = true};
    const std::vector<Index> others = other_columns(layout);
    if (!layout.label || others.empty())
      trials_.file.fail("it has no column of utterances beside one that says bonafide or spoof",
                        cure("pass the protocol"));
    const Index utterance = find_utterance_column().value_or(others.size() == 1 ? others[0] : others[1]);
    layout.keys = {utterance};
    if (utterance != others[0]) layout.keys = {others[0], utterance};
    return layout;
  }

  const TrialTable& trials_;
  const Table& table_;
  std::vector<Index> columns_;
  std::string chosen_score_;
  std::optional<Index> chosen_label_;
};

}  // namespace pairrank::detail
