#pragma once
// The scores that several systems gave the same trials, side by side.

#include <algorithm>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/trials/scored_trials.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/score_list.hpp>
#include <pairrank/io/score_options.hpp>

namespace pairrank {

/// Where one system's scores are.
struct SystemFile {
  std::filesystem::path path{};
  std::string score_column{};  ///< As in `ScoreFileOptions`. One file may thus hold several systems.
};

/// A column of text, which holds each distinct text once.
struct TextColumn {
  std::string name{};
  std::vector<std::string> texts{};
  std::vector<int> codes{};  ///< For each row, the place of its text.

  [[nodiscard]] const std::string& operator[](Index row) const { return texts[codes[row]]; }
};

/// The trials of the first file, in its order.
struct SystemScores {
  RowMatrix<double> scores{};   ///< A row for each trial and a column for each system. NaN marks a failed comparison.
  std::vector<bool> genuine{};  ///< Empty if no labels were given.
  std::vector<TextColumn> keys{};        ///< The columns that name the trials, the enrolled side first.
  std::vector<TextColumn> identities{};  ///< Of the enrolled and the tested side, if the file states them.
  std::vector<std::string> groups{};     ///< As in `Trials`.
  Index spoofs = 0;                      ///< Likewise.
  std::vector<InputRecord> inputs{};
};

namespace detail {

class SystemScoresReader {
 public:
  SystemScoresReader(std::optional<TrialFormat> format, const TrialFileOptions& options)
      : format_(format), options_(options) {}

  SystemScores read(std::span<const SystemFile> files) {
    if (files.empty()) reject(kFunction, option("files"), " is empty", cure("name at least one"));
    if (!format_ && (!options_.trials.empty() || !options_.subset.empty()))
      reject(kFunction, option("trials"), " and ", option("subset"), " need the ", option("format"), " of the scores");
    systems_ = std::ssize(files);
    for (Index system = 0; system < systems_; ++system) {
      const InputFile file{kFunction, files[system].path};
      const std::string& column = files[system].score_column;
      if (system == 0 && format_) {
        read_first_trials(file, column);
      } else {
        add_system(system, file, column);
      }
    }
    return std::move(result_);
  }

 private:
  static constexpr std::string_view kFunction = "read_system_scores";

  void read_first_trials(const InputFile& file, const std::string& score_column) {
    TrialFileOptions options = options_;
    options.score_column = score_column;
    ScoredTrials& first = first_.emplace(file, file.text(), *format_, options);
    const TrialTable& trials = first.scores();
    listed_ = trials.table.rows();
    kept_ = first.counted_rows(result_.spoofs);
    if (first.has_labels())
      for (const Index row : kept_) result_.genuine.push_back(first.is_genuine(row));
    for (const Index column : trials.layout.keys) result_.keys.push_back(kept_texts(column));
    name_unnamed_keys();
    for (const Index column : trials.layout.identities) result_.identities.push_back(kept_texts(column));
    for (TextColumn& column : result_.identities)
      for (std::string& identity : column.texts) identity = plain_label(identity);
    result_.groups = first.groups(options_.group, kept_);
    result_.scores.resize(std::ssize(kept_), systems_);
    for (Index k = 0; k < std::ssize(kept_); ++k)
      result_.scores(k, 0) = score_in(trials.table, kept_[k], *trials.layout.score, options_.failed);
    result_.inputs = first.finish_records();
  }

  TextColumn kept_texts(Index column) {
    TrialTable& trials = first_->scores();
    TextColumn kept{.name = trials.table.names()[column], .codes = renumbered(trials.coded(column).codes, kept_)};
    for (std::size_t k = 0; k < kept_.size(); ++k)
      if (kept.codes[k] == std::ssize(kept.texts)) kept.texts.emplace_back(trials.table.cell(kept_[k], column));
    return kept;
  }

  /// Names that `TrialFormat::csv` knows, so that the trials can be written and read again.
  void name_unnamed_keys() {
    std::vector<TextColumn>& keys = result_.keys;
    if (first_->scores().table.has_header()) return;
    for (TextColumn& key : keys) key.name = "key_" + key.name;
    if (keys.size() == 1) keys[0].name = "utterance";
    if (keys.size() < 2 || !first_->scores().layout.identities.empty()) return;
    keys[0].name = "enrol";
    keys[1].name = "test";
    if (keys.size() == 3) keys[2].name = "side";
  }

  void add_system(Index system, const InputFile& file, const std::string& column) {
    const ScoreFileOptions options{options_.failed, options_.decimal, options_.header, column};
    if (file.starts_with(kNpyMagic)) return add_list(system, file, read_npy_scores(file, options));
    std::string text = file.text();
    const bool is_list =
        !format_ || has_one_number_a_line(file, text, options.decimal) || split_top(text, {}).width == 1;
    if (is_list) return add_list(system, file, parse_score_list(file, std::move(text), options));
    ScoredTrials other(file, std::move(text), *format_,
                       {.decimal = options.decimal,
                        .header = options.header,
                        .score_column = column,
                        .as_listed = options_.as_listed});
    add_trials(system, other);
  }

  void add_list(Index system, const InputFile& file, const ScoreList& list) {
    InputRecord& input = result_.inputs.emplace_back(list.inputs[0]);
    if (system == 0) {
      listed_ = std::ssize(list.scores);
      kept_ = all_rows(listed_);
      result_.scores.resize(listed_, systems_);
    } else {
      check_same_length(file, std::ssize(list.scores));
      input.joined_by = "order";
      const bool may_have_keys = std::ranges::count(input.left_out, "not needed", &ColumnNote::note) > 0;
      if (may_have_keys && input.path != result_.inputs[0].path && !options_.as_listed)
        file.fail("its other columns may be keys, in another order than the first file's",
                  cure("give the ", option("format")), cure("match the lines in order with ", option("as_listed")));
    }
    for (Index k = 0; k < std::ssize(kept_); ++k) result_.scores(k, system) = list.scores[kept_[k]];
  }

  void add_trials(Index system, ScoredTrials& other) {
    TrialTable& trials = other.scores();
    TrialTable& first = first_->scores();
    TrialJoin join{all_rows(listed_), "order"};
    if (first.layout.keys.empty() || trials.layout.keys.empty()) {
      check_same_length(trials.file, trials.table.rows());
    } else {
      keep_shared_keys(first.layout, trials.layout);
      join = join_trials(first, trials, "score", unscored_cures());
      check_scored_once(first, join, trials);
    }
    trials.input.joined_by = join.joined_by;
    for (Index k = 0; k < std::ssize(kept_); ++k) {
      const Index row = join.rows[kept_[k]];
      if (other.has_labels() && first_->has_labels() && other.is_genuine(row) != result_.genuine[k])
        trials.file.fail_at(trials.table.line(row), "this trial has the other label on line ",
                            first.table.line(kept_[k]), " of ", result_.inputs[0].path,
                            cure("pass scores of the same trials"));
      result_.scores(k, system) = score_in(trials.table, row, *trials.layout.score, options_.failed);
    }
    result_.inputs.push_back(trials.finish_record());
  }

  void check_same_length(const InputFile& file, Index scores) const {
    if (scores != listed_)
      file.fail("it has ", scores, " scores but ", result_.inputs[0].path, " has ", listed_,
                cure("pass one for each trial, in the same order"));
  }

  std::optional<TrialFormat> format_;
  const TrialFileOptions& options_;
  std::optional<ScoredTrials> first_;
  Index systems_ = 0;
  Index listed_ = 0;         ///< The rows of the first file.
  std::vector<Index> kept_;  ///< Those that are in the result.
  SystemScores result_;
};

}  // namespace detail

/// Reads the input of `fit_llr` or `LlrModel::llrs`. With a `format`, the files hold trials, whose labels may be
/// absent, and are joined to the first by key. A plain list of scores, or a file without keys, is matched by order.
/// Without a `format`, all are plain lists. A failed comparison that `options` lets pass stays in place, as NaN.
/// @throws std::invalid_argument as `read_trials` does, or if two files differ in their trials or labels.
[[nodiscard]] inline SystemScores read_system_scores(const std::vector<SystemFile>& files,
                                                     std::optional<TrialFormat> format = {},
                                                     const TrialFileOptions& options = {}) {
  return detail::SystemScoresReader(format, options).read(files);
}

}  // namespace pairrank
