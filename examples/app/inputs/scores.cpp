#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <string_view>
#include <utility>
#include <variant>

#include <pairrank/io/check_pairs.hpp>

#include "app/checks/identities.hpp"
#include "app/checks/labels.hpp"
#include "app/engine/measuring.hpp"
#include "app/inputs/scores.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

void negate_distances(std::vector<double>& scores) {
  for (double& score : scores) score = 0 - score;
}

/// Keeps the two classes' values alive for as long as `set`, and gives a view of them.
template <class T>
ByClass<T> held_by(ScoreSet& set, std::vector<T> genuine, std::vector<T> impostor) {
  struct Held {
    std::vector<T> genuine, impostor;
    std::shared_ptr<const void> earlier;
  };
  const auto held = std::make_shared<const Held>(Held{std::move(genuine), std::move(impostor), set.storage});
  set.storage = held;
  return {held->genuine, held->impostor};
}

template <class T>
ByClass<T> split_into(ScoreSet& set, std::span<const T> values, const std::vector<bool>& is_genuine) {
  std::vector<T> genuine, impostor;
  impostor.reserve(std::count(is_genuine.begin(), is_genuine.end(), false));
  for (std::size_t k = 0; k < values.size(); ++k) (is_genuine[k] ? genuine : impostor).push_back(values[k]);
  return held_by(set, std::move(genuine), std::move(impostor));
}

void remove_failures(SystemScores& systems, Trials& counts) {
  std::vector<Index> sound;
  for (Index row = 0; row < systems.scores.rows(); ++row) {
    if (!systems.scores.row(row).hasNaN()) {
      systems.scores.row(std::ssize(sound)) = systems.scores.row(row);
      sound.push_back(row);
    } else if (!systems.genuine.empty()) {
      ++(systems.genuine[row] ? counts.failed_genuine : counts.failed_impostor);
    }
  }
  systems.scores.conservativeResize(std::ssize(sound), Eigen::NoChange);
  const auto keep_sound = [&](auto& values) {
    if (values.empty()) return;
    for (Index k = 0; k < std::ssize(sound); ++k) values[k] = values[sound[k]];
    values.resize(sound.size());
  };
  keep_sound(systems.genuine);
  keep_sound(systems.groups);
  for (TextColumn& column : systems.keys) keep_sound(column.codes);
  for (TextColumn& column : systems.identities) keep_sound(column.codes);
}

ScoreSet with_trial_samples(const TrialFile& file, const ScoreReading& reading, bool distances) {
  std::vector<SystemFile> files{{file.path, reading.score_column}};
  const bool compares = !file.versus.empty() || !file.versus_column.empty();
  if (compares) files.push_back({file.versus.empty() ? file.path : file.versus, file.versus_column});
  TrialFileOptions options = trial_file_options(reading);
  if (!file.labels.empty()) options.group.clear();
  SystemScores systems = read_system_scores(files, trial_format_named(reading.format), options);
  if (distances) systems.scores = 0 - systems.scores.array();

  Trials trials = drop_failed_trials(systems);
  for (Index trial = 0; trial < systems.scores.rows(); ++trial) trials.scores.push_back(systems.scores(trial, 0));
  ScoreSet set = split_by_class(std::move(trials), file.path);
  const TrialSamples& samples = set.samples.emplace(find_trial_samples(systems, file, reading));
  set.trials.inputs.insert(set.trials.inputs.end(), samples.inputs.begin(), samples.inputs.end());
  if (!compares) return set;
  std::vector<double>& rival = set.rival.emplace();
  for (Index trial = 0; trial < systems.scores.rows(); ++trial) rival.push_back(systems.scores(trial, 1));
  set.rival_name = files[1].path.string() + (file.versus_column.empty() ? "" : ", column " + file.versus_column);
  return set;
}

ScoreSet scores_in(const TrialFile& file, const ScoreReading& reading, const ScoreNeeds& needs) {
  if (needs.identities) return with_trial_samples(file, reading, needs.distances);
  TrialFileOptions options = trial_file_options(reading);
  options.number_probes = needs.probes;
  Trials trials = read_trials(file.path, trial_format_named(reading.format), options);
  if (needs.distances) negate_distances(trials.scores);
  return split_by_class(std::move(trials), file.path);
}

ScoreSet scores_in(const ScoreLists& lists, const ScoreReading& reading, const ScoreNeeds& needs) {
  ScoreSet set{.files = path_of(lists)};
  const ScoreFileOptions options{.failed = trial_file_options(reading).failed,
                                 .decimal = reading.decimal,
                                 .header = reading.header,
                                 .score_column = reading.score_column};
  const auto read = [&](const std::string& path, const char* role, Index& failed) {
    ScoreList list = read_score_list(path, options);
    failed = list.failed;
    set.trials.inputs.emplace_back(std::move(list.inputs[0])).role = role;
    return std::move(list.scores);
  };
  std::vector<double> genuine = read(lists.genuine, "genuine scores", set.trials.failed_genuine);
  std::vector<double> impostor;
  if (lists.histogram) {
    std::vector<std::int64_t> counts = read_score_histogram(lists.impostor);
    const Index lines = std::ssize(counts);
    for (Index score = 0; score < lines; ++score) impostor.push_back(double(score));
    set.weights = held_by(set, std::vector<std::int64_t>(genuine.size(), 1), std::move(counts));
    set.trials.inputs.push_back(
        {.role = "impostor scores", .path = lists.impostor, .format = "histogram", .rows = lines});
  } else {
    impostor = read(lists.impostor, "impostor scores", set.trials.failed_impostor);
  }
  if (needs.distances) {
    negate_distances(genuine);
    negate_distances(impostor);
  }
  set.scores = held_by(set, std::move(genuine), std::move(impostor));
  return set;
}

ScoreSet scores_in(const ScoresInMemory& given) { return {.scores = given.scores, .weights = given.weights}; }

std::vector<bool> marks_positives(const LabelledScoresInMemory& given, LabelSpelling spelling) {
  check_label_count("labels", given.codes.size(), std::ssize(given.scores));
  std::vector<std::string> names = given.names;
  unify_labels({&names}, "labels", spelling);
  const std::string positive = positive_among(names, given.positive);
  std::vector<bool> is_positive;
  is_positive.reserve(given.codes.size());
  for (const int code : given.codes) {
    const std::string& label = names.at(code);
    if (label.empty()) refuse_missing_label("labels", std::ssize(is_positive));
    is_positive.push_back(label == positive);
  }
  return is_positive;
}

void refuse_nan_scores(std::span<const double> scores) {
  const auto failed = std::ranges::find_if(scores, [](double score) { return std::isnan(score); });
  if (failed != scores.end())
    refuse(option("scores"), " is NaN at row ", failed - scores.begin(), cure("drop or repair that row"));
}

ScoreSet scores_in(const LabelledScoresInMemory& given, LabelSpelling spelling) {
  refuse_nan_scores(given.scores);
  const std::vector<bool> is_positive = marks_positives(given, spelling);
  ScoreSet set;
  set.scores = split_into(set, given.scores, is_positive);
  const auto split_weights = [&](auto weights) {
    check_label_count("weights", weights.size(), std::ssize(given.scores));
    set.weights = split_into(set, weights, is_positive);
  };
  if (const auto* const counts = std::get_if<std::span<const std::int64_t>>(&given.weights)) split_weights(*counts);
  if (const auto* const shares = std::get_if<std::span<const double>>(&given.weights)) split_weights(*shares);
  return set;
}

ScoreSet scores_in(const TrialsInMemory& given, const ScoreReading& reading) {
  const Index samples = std::ssize(given.identities);
  check_complete("identities", given.identities, samples);
  if (!given.groups.empty()) check_label_count("groups", given.groups.size(), samples);
  check_label_count("pairs", given.pairs.size(), std::ssize(given.scores));
  refuse_nan_scores(given.scores);
  TrialSamples named{.pairs = given.pairs, .identities = given.identities, .groups = given.groups};
  settle_trial_labels(named, reading);
  Trials trials{.scores = {given.scores.begin(), given.scores.end()}};
  for (const auto [first, second] : given.pairs) {
    if (std::min(first, second) < 0 || std::max(first, second) >= samples)
      refuse(option("pairs"), " has (", first, ", ", second, ") at row ", trials.genuine.size(),
             cure("pass rows from 0 to ", samples - 1));
    trials.genuine.push_back(named.identities[first] == named.identities[second]);
  }
  ScoreSet set = split_by_class(std::move(trials), "");
  if (!reading.as_listed) check_pairs(given.pairs, set.trials.genuine);
  set.samples = std::move(named);
  if (given.versus) {
    check_label_count("versus", given.versus->size(), std::ssize(given.scores));
    set.rival.emplace(given.versus->begin(), given.versus->end());
    set.rival_name = "the second system";
  }
  return set;
}

}  // namespace

ScoreSet read_scores(const ScoresSource& source, const ScoreReading& reading, const ScoreNeeds& needs) {
  if (const auto* const file = std::get_if<TrialFile>(&source)) return scores_in(*file, reading, needs);
  if (const auto* const lists = std::get_if<ScoreLists>(&source)) return scores_in(*lists, reading, needs);
  if (needs.distances) refuse("scores in memory are not read as distances", cure("negate them"));
  if (const auto* const classes = std::get_if<ScoresInMemory>(&source)) return scores_in(*classes);
  if (const auto* const trials = std::get_if<TrialsInMemory>(&source)) return scores_in(*trials, reading);
  return scores_in(std::get<LabelledScoresInMemory>(source), spelling_named(reading.spelling));
}

ScoreSet split_by_class(Trials trials, const std::string& files) {
  ScoreSet set{.files = files, .trials = std::move(trials)};
  set.scores = split_into<double>(set, set.trials.scores, set.trials.genuine);
  return set;
}

RocCurve curve_of(const ScoreSet& set) {
  return naming_file(set.files, [&] { return curve_of_scores(set.scores, set.weights); });
}

std::string path_of(const ScoresSource& source) {
  if (const auto* const lists = std::get_if<ScoreLists>(&source)) return lists->genuine + " and " + lists->impostor;
  const auto* const file = std::get_if<TrialFile>(&source);
  return file != nullptr ? file->path : "";
}

Trials drop_failed_trials(SystemScores& systems) {
  Trials trials{.spoofs = systems.spoofs, .inputs = systems.inputs};
  if (systems.scores.hasNaN()) remove_failures(systems, trials);
  trials.genuine = systems.genuine;
  trials.groups = systems.groups;
  return trials;
}

/// The name may be in either letter case, and have an underscore for its hyphen.
TrialFormat trial_format_named(const std::string& name) {
  using enum TrialFormat;
  using Named = std::pair<std::string_view, TrialFormat>;
  constexpr std::array<Named, 10> kFormats{{{"bob2", bob2},
                                            {"bob4", bob4},
                                            {"bob5", bob5},
                                            {"bob-csv", bob_csv},
                                            {"kaldi", kaldi},
                                            {"voxceleb", voxceleb},
                                            {"sre", sre},
                                            {"asvspoof", asvspoof},
                                            {"pyeer-cmc", pyeer_cmc},
                                            {"csv", csv}}};
  std::string folded;
  for (const unsigned char letter : name) folded += letter == '_' || letter == ' ' ? '-' : char(std::tolower(letter));
  for (const auto& [known, format] : kFormats)
    if (known == folded) return format;
  if (name.empty()) refuse("a score file needs ", option("format"), cure("pass ", kTrialFormatNames));
  refuse(option("format"), " '", name, "' is unknown", cure("pass ", kTrialFormatNames));
}

TrialFileOptions trial_file_options(const ScoreReading& reading) {
  return {.trials = reading.trials,
          .failed = reading.skip_failed ? FailedScores::skip : FailedScores::refuse,
          .decimal = reading.decimal,
          .group = reading.group,
          .header = reading.header,
          .score_column = reading.score_column,
          .subset = reading.subset,
          .label_column = reading.label_column,
          .spelling = spelling_named(reading.spelling),
          .as_listed = reading.as_listed};
}

}  // namespace pairrank::app
