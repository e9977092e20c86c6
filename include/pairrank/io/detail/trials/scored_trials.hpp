#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/check_pairs.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/detail/trials/trial_layouts.hpp>
#include <pairrank/io/detail/trials/trial_table.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/join.hpp>
#include <pairrank/io/score_options.hpp>

namespace pairrank::detail {

inline void refuse_repeated_trials(TrialTable& trials) {
  const std::vector<KeyCode> codes = trials.codes_of(trials.layout.keys);
  for (Index row = 0; row < std::ssize(codes); ++row)
    if (codes[row] != row)
      trials.file.fail_at(trials.table.line(row), "the trial ", trials.name_of(row), " is a duplicate of line ",
                          trials.table.line(codes[row]), cure("remove one"));
}

/// Only a trial of two keys has two sides that could be one, or be swapped.
inline PairFaults find_trial_faults(TrialTable& trials, const std::vector<bool>& genuine) {
  const std::span<const Index> keys = trials.layout.keys;
  const CodedKeys& first = trials.coded(keys[0]);
  const auto own_codes = KeyCode(first.distinct.size());
  std::vector<KeyCode> rest = trials.codes_of(keys.subspan(1));
  rest.resize(first.codes.size());
  std::vector<KeyCode> shared(std::ranges::max(rest) + 1);  // their codes in one numbering with the first side's
  for (KeyCode code = 0; code < shared.size(); ++code) {
    const Index same = keys.size() == 2 ? first.distinct.find(trials.coded(keys[1]).distinct.keys()[code]) : kNoSuchKey;
    shared[code] = same == kNoSuchKey ? own_codes + code : KeyCode(same);
  }
  std::vector<CodePair> pairs(rest.size());
  for (std::size_t row = 0; row < pairs.size(); ++row) pairs[row] = {first.codes[row], shared[rest[row]]};
  return find_pair_faults(pairs, genuine, {}, own_codes + std::ssize(shared));
}

struct TrialJoin {
  std::vector<Index> rows{};  ///< For each wanted trial, its row in the other file.
  std::string joined_by = "key";
};

/// A key that one file lacks cannot be joined on. A speaker comes before an utterance, and a side after a pair.
inline void keep_shared_keys(TrialLayout& one, TrialLayout& other) {
  const std::size_t shared = std::min(one.keys.size(), other.keys.size());
  for (std::vector<Index>* const keys : {&one.keys, &other.keys}) {
    if (shared == 1) *keys = {keys->back()};
    keys->resize(shared);
  }
}

inline bool are_in_step(const TrialTable& one, const TrialTable& other) {
  if (one.table.rows() != other.table.rows()) return false;
  for (Index row = 0; row < one.table.rows(); ++row)
    for (std::size_t k = 0; k < one.layout.keys.size(); ++k)
      if (one.table.cell(row, one.layout.keys[k]) != other.table.cell(row, other.layout.keys[k])) return false;
  return true;
}

/// Finds every trial of `wanted` in `other`, which has as many keys. Two files in one order may repeat keys, as bob's
/// do. Otherwise each column of keys is joined by itself, and the trials of both files are then numbered together,
/// those of `other` first.
inline TrialJoin join_trials(TrialTable& wanted, TrialTable& other, std::string_view lacking, const Diagnostic& cures) {
  if (are_in_step(wanted, other)) return {all_rows(wanted.table.rows())};
  refuse_repeated_trials(other);
  TrialJoin join;
  std::vector<KeyCode> trials;
  for (std::size_t k = 0; k < wanted.layout.keys.size(); ++k) {
    const CodedKeys& theirs = other.coded(other.layout.keys[k]);
    const CodedKeys& ours = wanted.coded(wanted.layout.keys[k]);
    const KeyJoin side = join_keys(ours.distinct.keys(), theirs.distinct.keys());
    if (side.joined_by != "key") join.joined_by = side.joined_by;
    std::vector<KeyCode> codes = theirs.codes;
    for (const KeyCode code : ours.codes)
      codes.push_back(KeyCode(side.rows[code] < 0 ? theirs.distinct.size() : side.rows[code]));
    trials = combined_codes(trials, codes);
  }
  join.rows.assign(trials.begin() + other.table.rows(), trials.end());
  for (Index row = 0; row < wanted.table.rows(); ++row)
    if (join.rows[row] >= other.table.rows())
      wanted.file.fail_at(wanted.table.line(row), wanted.layout.keys.size() == 1 ? "the key " : "the pair ",
                          wanted.name_of(row), " has no ", lacking, " in ", other.file.path.string(),
                          " (whose first is ", other.name_of(0), ")", cures);
  return join;
}

inline Diagnostic unscored_cures() {
  return {.cures = {phrase("score it"), phrase("give it the score nan if it failed")}};
}

/// Checks that each of `trials` has one of the `scores` that were joined to them. If `needed` is not empty, only the
/// trials that it marks must have one.
inline void check_scored_once(const TrialTable& scores, const TrialJoin& join, const TrialTable& trials,
                              const std::vector<bool>& needed = {}) {
  std::vector<Index> scored_by(trials.table.rows(), -1);
  for (Index row = 0; row < scores.table.rows(); ++row)
    if (const Index earlier = std::exchange(scored_by[join.rows[row]], row); earlier >= 0)
      scores.file.fail_at(scores.table.line(row), "the score of ", scores.name_of(row), " is a duplicate of line ",
                          scores.table.line(earlier), cure("remove one"));
  for (Index row = 0; row < trials.table.rows(); ++row)
    if (scored_by[row] < 0 && (needed.empty() || needed[row]))
      trials.file.fail_at(trials.table.line(row), "the trial ", trials.name_of(row), " has no score in ",
                          scores.file.path.string(), unscored_cures());
}

/// Whether two cells have one `plain_label`. Two spellings of one differ in length, and start alike.
inline bool are_one_label(std::string_view one, std::string_view other) {
  if (one.size() == other.size() || one.empty() || other.empty() || one[0] != other[0]) return one == other;
  return !all_digits(one.size() > other.size() ? one : other) && plain_label(one) == plain_label(other);
}

inline TrialLabels labels_of(const TrialTable& trials) {
  const Table& table = trials.table;
  const TrialLayout& layout = trials.layout;
  if (layout.label) return read_trial_labels(table, *layout.label);
  TrialLabels labels{.genuine = std::vector<bool>(table.rows())};
  for (Index row = 0; row < table.rows(); ++row) {
    for (const Index column : layout.identities)
      if (table.cell(row, column).empty()) table.reject_cell(row, column, "is a missing identity", cure("fill it in"));
    labels.genuine[row] = are_one_label(table.cell(row, layout.identities[0]), table.cell(row, layout.identities[1]));
    if (layout.attack)
      labels.attack.push_back(!table.is_missing(row, *layout.attack) && table.cell(row, *layout.attack) != "None");
  }
  return labels;
}

/// The two sides may name people and not samples, or each side may count its own from 1. So self trials are a fault
/// only if they are some of the genuine trials and none of the impostors.
inline void check_trials(TrialTable& trials, const std::vector<bool>& genuine) {
  const PairFaults faults = find_trial_faults(trials, genuine);
  const std::vector<Index>& keys = trials.layout.keys;
  Index genuine_selves = 0;
  for (Index row = 0; row < trials.table.rows() && faults.with_itself.count > 0; ++row)
    genuine_selves += Index(genuine[row] && trials.table.cell(row, keys[0]) == trials.table.cell(row, keys[1]));
  if (genuine_selves < faults.with_itself.count) return refuse_repeated_trials(trials);
  if (genuine_selves > 0 && genuine_selves == std::count(genuine.begin(), genuine.end(), true)) return;
  const auto place_of = [&](Index row) {
    return concatenate("line ", trials.table.line(row), " (", trials.name_of(row), ")");
  };
  trials.file.check([&] { refuse_pair_faults(faults, place_of); });
}

/// The label column that the user chose. ASVspoof 5 has one for its countermeasure's score and one for the others.
inline std::string label_column_in(const Table& table, const std::string& chosen, std::string_view score_name) {
  return chosen.empty() && same_name(score_name, "cm-score") && table.find_column("cm-label") ? "cm-label" : chosen;
}

/// The codes at `rows`, numbered afresh in the order in which they first come.
inline std::vector<int> renumbered(const std::vector<KeyCode>& codes, std::span<const Index> rows) {
  std::vector<int> new_code(codes.size(), -1), numbers;
  numbers.reserve(rows.size());
  int next = 0;
  for (const Index row : rows) {
    if (new_code[codes[row]] < 0) new_code[codes[row]] = next++;
    numbers.push_back(new_code[codes[row]]);
  }
  return numbers;
}

/// A file of scores, with the labels that it holds or that a key file gives it.
class ScoredTrials {
 public:
  ScoredTrials(const InputFile& file, std::string text, TrialFormat format, const TrialFileOptions& options)
      : scores_(file, std::move(text), "scores",
                {.decimal = options.decimal,
                 .header = options.header,
                 .expected_names = listed_names(options.label_column)}),
        options_(options) {
    const std::string own_label =
        options.trials.empty() ? label_column_in(scores_.table, options.label_column, options.score_column) : "";
    scores_.layout = LayoutFinder(scores_, options.score_column, own_label).of_scores(format);
    if (!options.trials.empty()) open_key({file.function, options.trials}, format);
    if (!options.subset.empty()) choose_subset(options.subset);
    if (key_ && format == TrialFormat::pyeer_cmc) {
      mark_true_pairs();
    } else if (key_) {
      label_from_key(format);
    } else if (scores_.layout.has_labels()) {
      labels_ = labels_of(scores_);
      if (scores_.layout.keys_differ && !options.as_listed) check_trials(scores_, labels_.genuine);
    }
  }

  [[nodiscard]] TrialTable& scores() { return scores_; }
  [[nodiscard]] bool has_labels() const { return !labels_.genuine.empty(); }
  [[nodiscard]] bool is_genuine(Index row) const { return labels_.genuine[listed_row(row)]; }
  /// The rows of the scores that are in the subset, less the attacks, which are counted.
  [[nodiscard]] std::vector<Index> counted_rows(Index& attacks) const {
    std::vector<Index> rows;
    rows.reserve(scores_.table.rows());
    for (Index row = 0; row < scores_.table.rows(); ++row) {
      if (!chosen_.empty() && !chosen_[subset_in_key_ ? key_rows_[row] : row]) continue;
      const bool is_attack = !labels_.attack.empty() && labels_.attack[listed_row(row)];
      attacks += Index(is_attack);
      if (!is_attack) rows.push_back(row);
    }
    return rows;
  }

  /// A column of either file, as a label for each of these scores. Nothing if it has no name.
  [[nodiscard]] std::vector<std::string> groups(const std::string& name, std::span<const Index> rows) {
    if (name.empty()) return {};
    TrialTable& holder = file_with_column(name);
    const std::vector<Index> columns = holder.table.columns_named(name);
    for (const Index column : columns) holder.note_use(column, "group");
    std::vector<std::string> listed = holder.table.labels(columns, MissingLabels::as_empty), labels;
    labels.reserve(rows.size());
    for (const Index row : rows) labels.push_back(std::move(listed[&holder == &scores_ ? row : key_rows_[row]]));
    holder.file.check([&] { unify_labels({&labels}, "groups", options_.spelling); });
    return labels;
  }

  [[nodiscard]] std::vector<InputRecord> finish_records() {
    std::vector<InputRecord> inputs{scores_.finish_record()};
    if (key_) inputs.push_back(key_->finish_record());
    return inputs;
  }

 private:
  [[nodiscard]] Index listed_row(Index row) const { return key_rows_.empty() ? row : key_rows_[row]; }

  TrialTable& file_with_column(const std::string& name) {
    const bool in_key = key_ && key_->layout.label && scores_.table.find_columns(name).empty();
    return in_key ? *key_ : scores_;
  }

  void open_key(const InputFile& file, TrialFormat format) {
    if (scores_.layout.has_labels())
      scores_.file.fail("in this format the scores come with their labels", cure("name no file of trials"));
    if (scores_.layout.keys.empty())
      scores_.file.fail("it has no keys by which to find its trials", cure("name two columns 'enrol' and 'test'"));
    key_.emplace(file, file.text(), "trials", TableOptions{.expected_names = listed_names(options_.label_column)});
    const bool by_utterance = format == TrialFormat::csv && scores_.layout.keys.size() == 1;
    const std::string& score_name = scores_.table.names()[*scores_.layout.score];
    key_->layout = LayoutFinder(*key_, "", label_column_in(key_->table, options_.label_column, score_name))
                       .of_key(by_utterance ? TrialFormat::asvspoof : format);
    keep_shared_keys(scores_.layout, key_->layout);
  }

  void choose_subset(const std::string& condition) {
    const std::size_t equals = condition.find('=');
    if (equals == std::string::npos)
      scores_.file.fail(option("subset"), " is ", excerpt(condition), cure("write it as COLUMN=VALUE"));
    const std::string name = condition.substr(0, equals);
    const std::string value = condition.substr(equals + 1);
    TrialTable& holder = file_with_column(name);
    const Index column = holder.table.column(name);
    subset_in_key_ = &holder != &scores_;
    for (Index row = 0; row < holder.table.rows(); ++row)
      chosen_.push_back(are_one_label(holder.table.cell(row, column), value));
    const auto kept = std::count(chosen_.begin(), chosen_.end(), true);
    if (kept == 0)
      holder.file.fail("no row has ", excerpt(value), " in column ", excerpt(name), ", whose first value is ",
                       excerpt(holder.table.cell(0, column)), cure("correct ", option("subset")));
    holder.note_use(column, concatenate("the subset of ", kept, " rows with ", excerpt(value)));
  }

  /// Every score needs its trial, and every chosen trial its score, once.
  void label_from_key(TrialFormat format) {
    labels_ = labels_of(*key_);
    if (!options_.as_listed) check_trials(*key_, labels_.genuine);
    TrialJoin join = join_trials(scores_, *key_, "trial", cure("remove it, or pass the trial list that was scored"));
    check_scored_once(scores_, join, *key_, subset_in_key_ ? chosen_ : std::vector<bool>());
    key_rows_ = std::move(join.rows);
    key_->input.joined_by = join.joined_by;
    if (format == TrialFormat::asvspoof && chosen_.empty() && !options_.as_listed) refuse_pooled_phases();
  }

  void mark_true_pairs() {
    refuse_repeated_trials(scores_);
    const TrialJoin join = join_trials(*key_, scores_, "score", unscored_cures());
    labels_.genuine.assign(scores_.table.rows(), false);
    for (const Index row : join.rows) labels_.genuine[row] = true;
    key_->input.joined_by = join.joined_by;
    if (!options_.as_listed) check_trials(scores_, labels_.genuine);
  }

  /// ASVspoof 2021 lists three phases in one key, and publishes the figures of one.
  void refuse_pooled_phases() const {
    const Table& table = key_->table;
    for (Index column = 0; column < table.columns(); ++column) {
      if (!is_one_of(table.cell(0, column), {"eval", "progress", "hidden", "hidden_track"})) continue;
      const Index in_eval = std::ranges::count(table.cells(column), "eval");
      if (in_eval > 0 && in_eval < table.rows())
        key_->file.fail("it lists ", table.rows() - in_eval, " trials of other phases with the ", in_eval, " of 'eval'",
                        cure("set ", option("subset"), " to ", table.names()[column], "=eval"), as_listed_cure());
    }
  }

  TrialTable scores_;
  TrialFileOptions options_;
  std::optional<TrialTable> key_;
  std::vector<Index> key_rows_;  ///< For each score, its row of the key. Empty if the labels follow the scores' rows.
  TrialLabels labels_;
  std::vector<bool> chosen_;  ///< For each row of the file that has the subset's column. Empty if there is no subset.
  bool subset_in_key_ = false;
};

}  // namespace pairrank::detail
