#pragma once
// Matches the trials of two files.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/trial_index.hpp>
#include <pairrank/io/detail/trial_table.hpp>
#include <pairrank/io/join.hpp>

namespace pairrank::detail {

struct TrialJoin {
  std::vector<Index> rows{};  ///< For each wanted trial, its row in the other file, or -1.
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

inline std::vector<std::string_view> cells_of(const Table& table, Index column) {
  std::vector<std::string_view> cells(table.rows());
  for (Index row = 0; row < table.rows(); ++row) cells[row] = table.cell(row, column);
  return cells;
}

/// Spells each key of `wanted` as the other file does, one column at a time, and then looks the trial up.
inline TrialJoin join_respelt_trials(const TrialTable& wanted, const TrialIndex& index) {
  const TrialTable& other = index.trials();
  TrialJoin join;
  std::vector<std::vector<std::string_view>> respelt;
  for (std::size_t k = 0; k < wanted.layout.keys.size(); ++k) {
    std::vector<std::string_view> names = cells_of(other.table, other.layout.keys[k]);
    std::unordered_set<std::string_view> seen;
    std::erase_if(names, [&](std::string_view name) { return !seen.insert(name).second; });
    std::vector<std::string_view>& cells = respelt.emplace_back(cells_of(wanted.table, wanted.layout.keys[k]));
    const KeyJoin side = join_keys(cells, names);
    if (side.joined_by != "key") join.joined_by = side.joined_by;
    for (std::size_t row = 0; row < cells.size(); ++row)
      if (side.rows[row] >= 0) cells[row] = names[side.rows[row]];
  }
  TrialKeys keys(respelt.size());
  for (Index row = 0; row < wanted.table.rows(); ++row) {
    for (std::size_t k = 0; k < keys.size(); ++k) keys[k] = respelt[k][row];
    join.rows.push_back(index.find(keys));
  }
  return join;
}

/// Finds every trial of `wanted`, which has as many keys as the indexed file.
inline TrialJoin join_trials(const TrialTable& wanted, const TrialIndex& index, std::string_view lacking,
                             std::string_view advice) {
  const TrialTable& other = index.trials();
  TrialJoin join;
  join.rows.reserve(wanted.table.rows());
  TrialKeys keys;
  for (Index row = 0; row < wanted.table.rows(); ++row) {
    read_keys(wanted, row, keys);
    const bool in_step = row < other.table.rows() && has_keys(other, row, keys);
    join.rows.push_back(in_step ? row : index.find(keys));
    if (join.rows.back() >= 0) continue;
    join = join_respelt_trials(wanted, index);
    break;
  }
  if (const Index row = std::ranges::find(join.rows, -1) - join.rows.begin(); row < wanted.table.rows())
    wanted.file.fail_at(wanted.table.line(row), keys.size() == 1 ? "the key " : "the pair ", wanted.name_of(row),
                        " has no ", lacking, " in ", other.file.path.string(), " (whose first is ", other.name_of(0),
                        ")", cure(advice));
  return join;
}

/// The row of `scores` for each trial that they were joined to, or -1.
inline std::vector<Index> scoring_rows(const TrialTable& scores, const TrialJoin& join, Index trials) {
  std::vector<Index> scored_by(trials, -1);
  for (Index row = 0; row < scores.table.rows(); ++row) {
    Index& earlier = scored_by[join.rows[row]];
    if (earlier >= 0)
      scores.file.fail_at(scores.table.line(row), "the score of ", scores.name_of(row), " is a duplicate of line ",
                          scores.table.line(earlier), cure("remove one"));
    earlier = row;
  }
  return scored_by;
}

inline constexpr std::string_view kUnscoredCure = "score it, or give it the score nan if it failed";

[[noreturn]] inline void reject_unscored(const TrialTable& trials, Index row, const TrialTable& scores) {
  trials.file.fail_at(trials.table.line(row), "the trial ", trials.name_of(row), " has no score in ",
                      scores.file.path.string(), cure(kUnscoredCure));
}

}  // namespace pairrank::detail
