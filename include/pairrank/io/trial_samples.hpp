#pragma once
// Who is in each trial, which intervals need: trials that share a person do not err independently.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/identity_map.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/system_scores.hpp>
#include <pairrank/pairs/row_pair.hpp>

namespace pairrank {

struct TrialSampleOptions {
  std::filesystem::path labels{};  ///< A table with a row for each key of the trials, such as Kaldi's utt2spk.
  std::string identity{};          ///< Its column of identities, if that is not plain.
  std::string group{};             ///< Its column of groups, if they are wanted.
};

/// The arguments of `evaluate_trials`. A sample is whatever one side of a trial names.
struct TrialSamples {
  std::vector<RowPair> pairs{};           ///< The enrolled and the tested sample of each trial.
  std::vector<std::string> keys{};        ///< For each sample.
  std::vector<std::string> identities{};  ///< Likewise.
  std::vector<std::string> groups{};      ///< Likewise; empty if they are not known.
  std::string source{};                   ///< Where the identities came from, in a few words.
  std::vector<InputRecord> inputs{};      ///< Of the file of labels.
};

namespace detail {

/// Two samples are one if they have the same key, and the same identity where the file states one.
inline TrialSamples list_samples(const SystemScores& trials, bool with_identities) {
  TrialSamples samples{.pairs = std::vector<RowPair>(trials.scores.rows())};
  std::map<std::pair<std::string_view, std::string_view>, Index> sample_of;
  for (const int side : {0, 1}) {
    const bool has_keys = trials.keys.size() > 1;
    const std::size_t tested = with_identities ? trials.keys.size() - 1 : 1;  // bob puts the real identity between
    const TextColumn& keys = has_keys ? trials.keys[side == 0 ? 0 : tested] : trials.identities[side];
    std::vector<Index> last_sample(keys.texts.size(), -1);
    for (Index trial = 0; trial < trials.scores.rows(); ++trial) {
      const std::string_view identity = with_identities ? trials.identities[side][trial] : std::string_view();
      Index& sample = last_sample[keys.codes[trial]];
      if (sample < 0 || (with_identities && samples.identities[sample] != identity)) {
        const auto [place, fresh] = sample_of.try_emplace({keys[trial], identity}, std::ssize(samples.keys));
        if (fresh) {
          samples.keys.push_back(keys[trial]);
          samples.identities.emplace_back(identity);
        }
        sample = place->second;
      }
      (side == 0 ? samples.pairs[trial].first : samples.pairs[trial].second) = sample;
    }
  }
  return samples;
}

/// The trials whose label is not what their identities say.
inline std::vector<Index> contradicted_trials(const TrialSamples& samples, const std::vector<bool>& genuine) {
  std::vector<Index> trials;
  for (Index trial = 0; trial < std::ssize(genuine); ++trial) {
    const auto [enrolled, tested] = samples.pairs[trial];
    if ((samples.identities[enrolled] == samples.identities[tested]) != genuine[trial]) trials.push_back(trial);
  }
  return trials;
}

/// The first part of each key, after the parts that all the keys share.
inline std::vector<std::string> leading_parts(const std::vector<std::string>& keys, char separator) {
  std::string_view shared = keys[0];
  for (const std::string& key : keys)
    shared = shared.substr(0, std::ranges::mismatch(shared, key).in1 - shared.begin());
  const std::size_t last = shared.rfind(separator);
  const std::size_t start = last == std::string_view::npos ? 0 : last + 1;
  std::vector<std::string> parts;
  parts.reserve(keys.size());
  for (const std::string& key : keys) parts.push_back(key.substr(start, key.find(separator, start) - start));
  return parts;
}

/// VoxCeleb's paths and Kaldi's keys start with the speaker. That is believed only if every label bears it out.
inline bool take_identities_from_keys(TrialSamples& samples, const std::vector<bool>& genuine) {
  for (const char separator : {'/', '\\', '-'}) {
    samples.identities = leading_parts(samples.keys, separator);
    if (!contradicted_trials(samples, genuine).empty()) continue;
    samples.source = concatenate("the part of each key before '", separator, "', such as ",
                                 excerpt(samples.identities[0]), ", which agrees with every label");
    return true;
  }
  return false;
}

/// The group of each sample's trials, or nothing if some sample is in trials of two groups.
inline std::vector<std::string> groups_of_samples(const TrialSamples& samples,
                                                  const std::vector<std::string>& trial_groups) {
  std::vector<std::string> groups(samples.keys.size());
  std::vector<bool> seen(samples.keys.size());
  for (std::size_t trial = 0; trial < trial_groups.size(); ++trial)
    for (const Index sample : {samples.pairs[trial].first, samples.pairs[trial].second}) {
      if (!seen[sample]) groups[sample] = trial_groups[trial];
      if (groups[sample] != trial_groups[trial]) return {};
      seen[sample] = true;
    }
  return groups;
}

}  // namespace detail

/// Finds the identity on each side of each labelled trial: in `options.labels`, or else in the score file's own
/// columns, or else at the start of the keys. In `labels`, a key that is itself an identity stands for that person's
/// model. Groups come from `labels` too, or else from the trials' own, if those give each sample a single one.
/// @throws std::invalid_argument if none of those gives them, a key is not in `labels`, or a label contradicts them.
[[nodiscard]] inline TrialSamples find_trial_samples(const SystemScores& trials,
                                                     const TrialSampleOptions& options = {}) {
  const detail::InputFile file{"find_trial_samples", trials.inputs.empty() ? "" : trials.inputs[0].path};
  const bool own_columns = !trials.identities.empty() && options.labels.empty();
  if (trials.genuine.empty()) file.fail("it has no labelled trial", cure("name the file of trials too"));
  if (!own_columns && trials.keys.size() < 2)
    file.fail("it does not name both sides of each trial, so their identities are unknown",
              cure("pass a format that does"));
  if (!trials.identities.empty() && trials.keys.size() > 2 && !own_columns)
    file.fail("it has identities of its own", cure("leave out ", option("labels")));
  TrialSamples samples = detail::list_samples(trials, own_columns);
  if (own_columns) {
    samples.source = "the columns " + trials.identities[0].name + " and " + trials.identities[1].name;
  } else if (!options.labels.empty()) {
    const detail::IdentityMap map({file.function, options.labels}, options.identity, options.group, samples.keys);
    samples.identities = map.identities();
    samples.groups = map.groups();
    samples.inputs = {map.record()};
    samples.source = options.labels.string();
  } else if (!detail::take_identities_from_keys(samples, trials.genuine)) {
    file.fail("its keys, such as ", detail::excerpt(samples.keys[0]), ", do not show their identities",
              cure("pass a table of keys and identities as ", option("labels")));
  }
  if (const std::vector<Index> wrong = detail::contradicted_trials(samples, trials.genuine); !wrong.empty()) {
    const auto [enrolled, tested] = samples.pairs[wrong[0]];
    file.fail("trials whose label contradicts the identities in ", samples.source, ": ", wrong.size(),
              ", the first being ", detail::excerpt(samples.keys[enrolled]), " ", detail::excerpt(samples.keys[tested]),
              cure("correct one or the other"));
  }
  if (samples.groups.empty() && !trials.groups.empty())
    samples.groups = detail::groups_of_samples(samples, trials.groups);
  return samples;
}

}  // namespace pairrank
