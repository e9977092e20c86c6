#pragma once
// Matches the trials of two files, and those of one file with each other.

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/check_pairs.hpp>
#include <pairrank/io/detail/trials/trial_table.hpp>
#include <pairrank/io/join.hpp>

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

}  // namespace pairrank::detail
