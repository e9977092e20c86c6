#pragma once
// The score files of bob, Kaldi, VoxCeleb and PyEER.

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/trial_table.hpp>
#include <pairrank/io/score_list.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank {

enum class TrialFormat {
  bob2,       ///< `label score`, the label being 1 or -1.
  bob4,       ///< `claimed_id real_id probe score`.
  bob5,       ///< `claimed_id model real_id probe score`.
  bob_csv,    ///< Columns named bio_ref_subject_id, probe_subject_id and score.
  kaldi,      ///< `enrol test score` with trials `enrol test target`; or alone, `[enrol test] score target`.
  voxceleb,   ///< `score file1 file2` with trials `label file1 file2`.
  pyeer_cmc,  ///< `query template score` with the true pairs `query template`.
  csv,        ///< Columns named score and label.
};

struct TrialFileOptions {
  std::filesystem::path trials{};  ///< The file of labels, for the formats that have one.
  FailedScores failed = FailedScores::refuse;
  char decimal = 0;     ///< As in `TableOptions`.
  std::string group{};  ///< The column of groups, if they are wanted, in a file with a header.
};

/// Scored comparisons, in the order of the score file.
struct Trials {
  std::vector<double> scores{};
  std::vector<bool> genuine{};
  std::vector<std::string> groups{};  ///< Empty unless asked for. A trial without a group has the empty string.
  std::vector<int> probes{};          ///< Numbers each trial's probe from 0; empty if the file does not name probes.
  Index failed_genuine = 0;           ///< Failed comparisons that were left out.
  Index failed_impostor = 0;
  Index spoofs = 0;  ///< Presentation attacks in bob's CSV, which are neither class and were left out.

  [[nodiscard]] std::vector<double> genuine_scores() const { return scores_where(true); }
  [[nodiscard]] std::vector<double> impostor_scores() const { return scores_where(false); }

 private:
  [[nodiscard]] std::vector<double> scores_where(bool wanted) const {
    std::vector<double> chosen;
    for (Index k = 0; k < std::ssize(scores); ++k)
      if (genuine[k] == wanted) chosen.push_back(scores[k]);
    return chosen;
  }
};

namespace detail {

/// What a format says of a table of scores.
struct TrialColumns {
  Index score = 0;
  std::vector<bool> genuine{};
  std::vector<Index> probe{};  ///< The columns that together name the probe.
  std::optional<Index> attack{};
};

inline std::vector<bool> equal_identities(const Table& table, Index claimed, Index real) {
  std::vector<bool> genuine(table.rows());
  for (Index row = 0; row < table.rows(); ++row) {
    for (const Index column : {claimed, real})
      if (table.cell(row, column).empty()) table.reject_cell(row, column, "is a missing identity; fill it in");
    genuine[row] = table.cell(row, claimed) == table.cell(row, real);
  }
  return genuine;
}

inline TrialColumns bob_csv_columns(const Table& table) {
  const Index real = table.column("probe_subject_id");
  TrialColumns columns{.score = table.column("score"),
                       .genuine = equal_identities(table, table.column("bio_ref_subject_id"), real),
                       .attack = table.find_column("probe_attack_type")};
  if (const auto key = table.find_column("probe_key")) columns.probe = {real, *key};
  return columns;
}

/// Every score needs its trial and every trial its score, once.
inline TrialColumns join_trials(const InputFile& file, const Table& scores, const InputFile& list, Index usual_end) {
  const bool kaldi = usual_end == 2;
  const Table trials = trial_table(list, list.text());
  check_trial_width(file, scores, 3, kaldi ? "enrol test score" : "score file1 file2");
  check_trial_width(list, trials, 3, kaldi ? "enrol test target" : "label file1 file2");
  const Index score = end_column(scores, usual_end, looks_numeric);
  const Index label = end_column(trials, usual_end, trial_label);
  const Index score_keys = score == 0 ? 1 : 0, trial_keys = label == 0 ? 1 : 0;
  const std::vector<bool> genuine = trial_labels(trials, label);
  const KeyPairIndex index(list, trials, trial_keys);

  TrialColumns columns{.score = score, .probe = {score_keys + 1}};
  std::vector<Index> scored_by(trials.rows(), -1);
  for (Index row = 0; row < scores.rows(); ++row) {
    const Index trial = index.find(scores, row, score_keys);
    if (trial < 0)
      file.fail_at(scores.line(row), "the pair ", KeyPairIndex::name_of(scores, row, score_keys), " has no trial in ",
                   list.path.string(), "; remove it, or pass the trial list that was scored");
    if (scored_by[trial] >= 0)
      file.fail_at(scores.line(row), "the score of ", KeyPairIndex::name_of(scores, row, score_keys),
                   " is a duplicate of line ", scores.line(scored_by[trial]), "; remove one");
    scored_by[trial] = row;
    columns.genuine.push_back(genuine[trial]);
  }
  for (Index trial = 0; trial < trials.rows(); ++trial)
    if (scored_by[trial] < 0)
      list.fail_at(trials.line(trial), "the trial ", KeyPairIndex::name_of(trials, trial, trial_keys),
                   " has no score in ", file.path.string(), "; score it, or give it the score nan if it failed");
  return columns;
}

inline TrialColumns join_true_pairs(const InputFile& file, const Table& scores, const InputFile& list) {
  const Table pairs = trial_table(list, list.text());
  check_trial_width(file, scores, 3, "query template score");
  check_trial_width(list, pairs, 2, "query template");
  const KeyPairIndex index(file, scores, 0);
  TrialColumns columns{.score = 2, .genuine = std::vector<bool>(scores.rows()), .probe = {0}};
  for (Index pair = 0; pair < pairs.rows(); ++pair) {
    const Index row = index.find(pairs, pair, 0);
    if (row < 0)
      list.fail_at(pairs.line(pair), "the pair ", KeyPairIndex::name_of(pairs, pair, 0), " has no score in ",
                   file.path.string(), "; score it, or give it the score nan if it failed");
    columns.genuine[row] = true;
  }
  return columns;
}

inline TrialColumns labelled_kaldi_columns(const InputFile& file, const Table& table) {
  if (table.columns() == 2) return {.score = 0, .genuine = trial_labels(table, 1)};
  check_trial_width(file, table, 4, "enrol test score target");
  const KeyPairIndex refuses_duplicates(file, table, 0);
  return {.score = 2, .genuine = trial_labels(table, 3), .probe = {1}};
}

inline TrialColumns find_trial_columns(const InputFile& file, const Table& table, TrialFormat format,
                                       const InputFile& list) {
  using enum TrialFormat;
  const bool joined = format == voxceleb || format == pyeer_cmc || (format == kaldi && table.columns() == 3);
  if (joined && list.path.empty()) file.fail("its scores have no labels; name the file of trials too");
  if (!joined && !list.path.empty())
    file.fail("in this format the scores come with their labels; name no file of trials");
  switch (format) {
    case bob2:
      check_trial_width(file, table, 2, "label score");
      return {.score = 1, .genuine = trial_labels(table, 0)};
    case bob4:
      check_trial_width(file, table, 4, "claimed_id real_id probe score");
      return {.score = 3, .genuine = equal_identities(table, 0, 1), .probe = {1, 2}};
    case bob5:
      check_trial_width(file, table, 5, "claimed_id model real_id probe score");
      return {.score = 4, .genuine = equal_identities(table, 0, 2), .probe = {2, 3}};
    case bob_csv:
      return bob_csv_columns(table);
    case kaldi:
      return joined ? join_trials(file, table, list, 2) : labelled_kaldi_columns(file, table);
    case voxceleb:
      return join_trials(file, table, list, 0);
    case pyeer_cmc:
      return join_true_pairs(file, table, list);
    case csv:
      break;
  }
  const std::optional<Index> label = find_label_column(table);
  TrialColumns columns{.score = table.column("score"),
                       .genuine = trial_labels(table, label ? *label : table.column("label"))};
  if (const auto probe = table.find_column("probe")) columns.probe = {*probe};
  return columns;
}

}  // namespace detail

/// Reads a file of scored trials, in time and memory linear in its size. Scores and trials are joined on their
/// ordered pair of keys, so the two files may be in any order.
/// @throws std::invalid_argument naming the line of a trial with no score, a score with no trial, a duplicated pair of
/// keys, a bad label, or a failed comparison that is not to be skipped.
[[nodiscard]] inline Trials read_trials(const std::filesystem::path& path, TrialFormat format,
                                        const TrialFileOptions& options = {}) {
  const detail::InputFile file{"read_trials", path};
  const Table table = detail::trial_table(file, file.text(), options.decimal);
  const detail::TrialColumns columns = detail::find_trial_columns(file, table, format, {file.function, options.trials});
  const std::vector<std::string> groups = options.group.empty()
                                              ? std::vector<std::string>()
                                              : table.labels(table.column(options.group), MissingLabels::as_empty);
  Trials trials;
  std::unordered_map<std::string, int> probe_codes;
  std::string probe;
  for (Index row = 0; row < table.rows(); ++row) {
    if (columns.attack && !table.is_missing(row, *columns.attack) && table.cell(row, *columns.attack) != "None") {
      ++trials.spoofs;
      continue;
    }
    const double score = detail::score_in(table, row, columns.score, {.failed = options.failed});
    if (std::isnan(score)) {
      ++(columns.genuine[row] ? trials.failed_genuine : trials.failed_impostor);
      continue;
    }
    trials.scores.push_back(score);
    trials.genuine.push_back(columns.genuine[row]);
    if (!groups.empty()) trials.groups.push_back(groups[row]);
    if (columns.probe.empty()) continue;
    probe.clear();
    for (const Index column : columns.probe) probe.append(table.cell(row, column)).push_back('\0');
    trials.probes.push_back(probe_codes.try_emplace(probe, int(probe_codes.size())).first->second);
  }
  return trials;
}

/// Reads PyEER's histogram of impostor scores: entry k is how many have the score k.
[[nodiscard]] inline std::vector<std::int64_t> read_score_histogram(const std::filesystem::path& path) {
  const detail::InputFile file{"read_score_histogram", path};
  const Table table(file, file.text(), {.delimiter = detail::kNoDelimiter});
  std::vector<std::int64_t> counts;
  for (Index row = 0; row < table.rows(); ++row) {
    const double count = table.number(row, 0);
    if (count < 0 || count >= 0x1p53 || count != std::floor(count))
      table.reject_cell(row, 0, "is not a count; in a histogram, line k holds the number of scores equal to k");
    if (row > 0 && table.line(row) != table.line(row - 1) + 1)
      file.fail_at(table.line(row) - 1, "a blank line would shift the scores; write 0 for a score that never occurs");
    counts.push_back(std::int64_t(count));
  }
  return counts;
}

}  // namespace pairrank
