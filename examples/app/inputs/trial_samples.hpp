#pragma once
// Who is in each trial, which intervals need: trials that share a person do not err independently.

#include <array>
#include <string>
#include <vector>

#include <pairrank/io/system_scores.hpp>

#include "app/inputs/sources.hpp"

namespace pairrank::app {

/// A sample is whatever one side of a trial names.
struct TrialSamples {
  std::vector<RowPair> pairs{};           ///< The enrolled and the tested sample of each trial.
  std::vector<std::string> keys{};        ///< For each sample. Empty for trials in memory.
  std::vector<std::string> identities{};  ///< For each sample.
  std::vector<std::string> groups{};      ///< Likewise. Empty if not known, or if a sample's trials differ in group.
  std::string source{};                   ///< Where a file's identities came from, in a few words.
  std::vector<InputRecord> inputs{};      ///< Of the file of labels.
};

/// Finds the identity on each side of each labelled trial: in the table `file.labels`, or else in the score file's own
/// columns, or else at the start of the keys. Groups come from that table's column of groups, or else from the trials.
TrialSamples find_trial_samples(const SystemScores& trials, const TrialFile& file, const ScoreReading& reading);

/// Gives each label one spelling, and does as `reading` says with samples of nobody known.
void settle_trial_labels(TrialSamples& samples, const ScoreReading& reading);

/// The first part of each key, after the parts that all the keys share.
std::vector<std::string> leading_parts(const std::vector<std::string>& keys, char separator);

/// What may end the person's part of a key: VoxCeleb's paths and Kaldi's keys start with the speaker.
inline constexpr std::array kKeySeparators{'/', '\\', '-'};

/// Gives the samples the identities and groups that the table `file.labels` has for their keys. A key that is itself
/// an identity there stands for that person's model. The table may instead have a row for each person, if the keys
/// start with their names.
void look_up_identities(TrialSamples& samples, const TrialFile& file, const std::string& group);

}  // namespace pairrank::app
