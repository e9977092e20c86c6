#include <algorithm>
#include <cstddef>
#include <map>
#include <string_view>
#include <utility>

#include "app/checks/identities.hpp"
#include "app/inputs/rows.hpp"
#include "app/inputs/score_matrix.hpp"
#include "app/inputs/trial_samples.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

/// Two samples are one if they have the same key, and the same identity where the file states one.
TrialSamples list_samples(const SystemScores& trials, bool with_identities) {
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
std::vector<Index> contradicted_trials(const TrialSamples& samples, const std::vector<bool>& genuine) {
  std::vector<Index> trials;
  for (Index trial = 0; trial < std::ssize(genuine); ++trial) {
    const auto [enrolled, tested] = samples.pairs[trial];
    if ((samples.identities[enrolled] == samples.identities[tested]) != genuine[trial]) trials.push_back(trial);
  }
  return trials;
}

/// The start of each key is believed to be its identity only if every label bears it out.
bool take_identities_from_keys(TrialSamples& samples, const std::vector<bool>& genuine) {
  for (const char separator : kKeySeparators) {
    samples.identities = leading_parts(samples.keys, separator);
    if (!contradicted_trials(samples, genuine).empty()) continue;
    samples.source = concatenate("the part of each key before '", separator, "', such as ",
                                 excerpt(samples.identities[0]), ", which agrees with every label");
    return true;
  }
  return false;
}

/// The group of each sample's trials, or nothing if some sample is in trials of two groups.
std::vector<std::string> groups_of_samples(const TrialSamples& samples, const std::vector<std::string>& trial_groups) {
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

}  // namespace

std::vector<std::string> leading_parts(const std::vector<std::string>& keys, char separator) {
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

void settle_trial_labels(TrialSamples& samples, const ScoreReading& reading) {
  if (reading.unlabelled == "drop")
    refuse(option("unlabelled"), " cannot drop the samples of listed trials", cure("make them strangers"),
           cure("remove their trials"));
  Embeddings labels{.vectors = row_numbers(std::ssize(samples.identities)),
                    .identities = std::move(samples.identities),
                    .groups = std::move(samples.groups),
                    .inputs = {{.path = samples.source, .format = kInMemory}}};
  settle_labels(labels, nullptr, {.unlabelled = reading.unlabelled, .spelling = reading.spelling});
  samples.identities = std::move(labels.identities);
  samples.groups = std::move(labels.groups);
}

TrialSamples find_trial_samples(const SystemScores& trials, const TrialFile& file, const ScoreReading& reading) {
  const Diagnostic place = in_file(file.path);
  const bool own_columns = !trials.identities.empty() && file.labels.empty();
  if (trials.genuine.empty()) refuse(place, "it has no labelled trial", cure("name the file of trials too"));
  if (!own_columns && trials.keys.size() < 2)
    refuse(place, "it does not name both sides of each trial, so their identities are unknown",
           cure("pass a format that does"));
  if (!trials.identities.empty() && trials.keys.size() > 2 && !own_columns)
    refuse(place, "it has identities of its own", cure("leave out ", option("labels")));
  TrialSamples samples = list_samples(trials, own_columns);
  if (own_columns) {
    samples.source = "the columns " + trials.identities[0].name + " and " + trials.identities[1].name;
  } else if (!file.labels.empty()) {
    look_up_identities(samples, file, reading.group);
    settle_trial_labels(samples, reading);
  } else if (!take_identities_from_keys(samples, trials.genuine)) {
    refuse(place, "its keys, such as ", excerpt(samples.keys[0]), ", do not show their identities",
           cure("pass a table of keys and identities as ", option("labels")));
  }
  if (const std::vector<Index> wrong = contradicted_trials(samples, trials.genuine); !wrong.empty()) {
    const auto [enrolled, tested] = samples.pairs[wrong[0]];
    refuse(place, "trials whose label contradicts the identities in ", samples.source, ": ", wrong.size(),
           ", the first being ", excerpt(samples.keys[enrolled]), " ", excerpt(samples.keys[tested]),
           cure("correct one or the other"));
  }
  if (samples.groups.empty() && !trials.groups.empty()) samples.groups = groups_of_samples(samples, trials.groups);
  return samples;
}

}  // namespace pairrank::app
