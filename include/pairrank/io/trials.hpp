#pragma once
// The score files of bob, PyEER, the speaker toolkits, and the NIST and ASVspoof evaluations.

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/trials/scored_trials.hpp>
#include <pairrank/io/detail/trials/trial_table.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/score_options.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank {

/// Scored comparisons, in the order of the score file.
struct Trials {
  std::vector<double> scores{};
  std::vector<bool> genuine{};
  std::vector<std::string> groups{};  ///< Empty unless asked for. A trial without a group has the empty string.
  std::vector<int> probes{};          ///< Numbers each trial's probe from 0; empty if the file does not name probes.
  Index failed_genuine = 0;           ///< Failed comparisons that were left out.
  Index failed_impostor = 0;
  Index spoofs = 0;  ///< Presentation attacks listed beside impostors, which are neither class and were left out.
  std::vector<InputRecord> inputs{};  ///< How each file was read, with any doubts about its trials.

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

/// Reads a file of scored trials, in time and memory linear in its size. Scores and trials are joined on their keys, as
/// `join_keys` matches them, so the two files may be in any order.
/// @throws std::invalid_argument naming the line of a trial with no score, a score with no trial, a trial that
/// `check_pairs` refuses, a bad label, or a failed comparison that is not to be skipped.
[[nodiscard]] inline Trials read_trials(const std::filesystem::path& path, TrialFormat format,
                                        const TrialFileOptions& options = {}) {
  const detail::InputFile file{"read_trials", path};
  detail::ScoredTrials scored(file, file.text(), format, options);
  const Table& table = scored.scores().table;
  const detail::TrialLayout& layout = scored.scores().layout;
  if (!scored.has_labels()) {
    Diagnostic cures;
    for (const Index column : table.data_columns())
      if (cures.cures.empty() && column != layout.score && detail::always_holds(table, column, detail::is_trial_label))
        cures = cure("if column ", excerpt(table.names()[column]), " has them, name it with ", option("label_column"));
    file.fail("its scores have no labels", cures, cure("name the file of trials too"));
  }
  Trials trials;
  std::vector<Index> rows = scored.counted_rows(trials.spoofs);
  trials.scores.reserve(rows.size());
  for (const Index row : rows) {
    const bool genuine = scored.is_genuine(row);
    const double score = detail::score_in(table, row, *layout.score, options.failed);
    if (std::isnan(score)) {
      ++(genuine ? trials.failed_genuine : trials.failed_impostor);
      continue;
    }
    rows[trials.scores.size()] = row;
    trials.scores.push_back(score);
    trials.genuine.push_back(genuine);
  }
  rows.resize(trials.scores.size());
  trials.groups = scored.groups(options.group, rows);
  if (options.number_probes && !layout.probe.empty())
    trials.probes = detail::renumbered(scored.scores().codes_of(layout.probe), rows);
  trials.inputs = scored.finish_records();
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
      table.reject_cell(row, 0, "is not a count", cure("in a histogram, line k holds the number of scores equal to k"));
    if (row > 0 && table.line(row) != table.line(row - 1) + 1)
      file.fail_at(table.line(row) - 1, "a blank line would shift the scores",
                   cure("write 0 for a score that never occurs"));
    counts.push_back(std::int64_t(count));
  }
  return counts;
}

}  // namespace pairrank
