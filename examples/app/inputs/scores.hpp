#pragma once
// The one way in for scores, from files or from memory.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <pairrank/io/system_scores.hpp>
#include <pairrank/io/trials.hpp>
#include <pairrank/roc/curve.hpp>

#include "app/inputs/sources.hpp"
#include "app/inputs/trial_samples.hpp"

namespace pairrank::app {

struct ScoreNeeds {
  bool distances = false;   ///< Whether the numbers are distances. The scores are then their negatives.
  bool identities = false;  ///< Whether a file of trials must give `samples`, and any rival.
  bool probes = false;      ///< Whether it should number its probes, for a search.
};

struct ScoreSet {
  std::string files{};  ///< For titles and errors. Empty for scores in memory.
  Trials trials{};      ///< Where the classes came apart, it holds only the failures and the inputs.
  ByClass<double> scores{};
  ScoreWeights weights{};
  std::optional<TrialSamples> samples{};
  std::optional<std::vector<double>> rival{};  ///< A second system's score of each trial.
  std::string rival_name{};
  std::shared_ptr<const void> storage{};  ///< Of `scores` and `weights`, unless that is the caller's.
};

ScoreSet read_scores(const ScoresSource& source, const ScoreReading& reading, const ScoreNeeds& needs = {});

/// For trials that a job has scored itself.
ScoreSet split_by_class(Trials trials, const std::string& files);

RocCurve curve_of(const ScoreSet& set);

/// As `ScoreSet::files`.
std::string path_of(const ScoresSource& source);

/// Removes the trials that failed in any system. Gives what is left but for its scores, with the counts of the
/// failures if there are labels.
Trials drop_failed_trials(SystemScores& systems);

TrialFormat trial_format_named(const std::string& name);
TrialFileOptions trial_file_options(const ScoreReading& reading);

}  // namespace pairrank::app
