#include <array>
#include <cctype>
#include <string_view>
#include <utility>

#include <pairrank/io/findings/inputs.hpp>
#include <pairrank/io/findings/trials.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "engine.hpp"
#include "trial_flags.hpp"

namespace pairrank::cli {
namespace {

constexpr const char* kFormatNames = "bob2, bob4, bob5, bob-csv, kaldi, voxceleb, sre, asvspoof, pyeer-cmc or csv";

/// The name may be in either letter case, and have an underscore for its hyphen.
TrialFormat trial_format_named(const std::string& given) {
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
  for (const unsigned char letter : given) folded += letter == '_' || letter == ' ' ? '-' : char(std::tolower(letter));
  for (const auto& [name, value] : kFormats)
    if (name == folded) return value;
  if (given.empty()) refuse("a score file needs --format; pass ", kFormatNames);
  refuse("--format '", given, "' is unknown; pass ", kFormatNames);
}

void negate_distances(std::vector<double>& scores) {
  for (double& score : scores) score = 0 - score;
}

}  // namespace

void TrialFlags::declare(Flags& flags, const std::string& heading) {
  flags.add("--format", format, std::string("Layout of a score file: ") + kFormatNames).form("NAME").under(heading);
  flags.add("--trials", trials, "The trials' labels, if the scores come without them").reads().under(heading);
  flags
      .add_switch("--skip-failed", skip_failed, "Leave out and count failed comparisons (NaN), rather than refuse them")
      .under(heading);
  flags.add("--score-column", score_column, "Column of scores [found by itself]").form("COL").under(heading);
  flags.add("--subset", subset, "Keep the trials with this value, in the scores or in --trials")
      .form("COL=VALUE")
      .under(heading);
}

void TrialFlags::declare_decimal_and_header(Flags& flags) {
  declare_decimal(flags, decimal);
  const auto set = [this](const std::string& given) {
    header = given == "present" ? TableHeader::present : TableHeader::absent;
  };
  flags.add_parsed("--header", set, "Whether the scores have a header, if a first line of numbers leaves it in doubt")
      .one_of({"present", "absent"});
}

TrialFormat TrialFlags::parsed_format() const { return trial_format_named(format); }

TrialFileOptions TrialFlags::options() const {
  return {.trials = trials,
          .failed = skip_failed ? FailedScores::skip : FailedScores::refuse,
          .decimal = decimal,
          .group = group,
          .header = header,
          .score_column = score_column,
          .subset = subset};
}

Trials TrialFlags::read(const std::string& path, bool distances, Findings& findings) const {
  Trials read = read_trials(path, parsed_format(), options());
  if (distances) negate_distances(read.scores);
  add_inputs(findings, read.inputs);
  add_left_out(findings, read);
  return read;
}

ScoreSet::ScoreSet(const ScoreFiles& files, const TrialFlags& flags, bool distances, bool histogram) {
  if (files.path.empty()) {
    read_lists(files, flags, histogram);
  } else {
    TrialFileOptions options = flags.options();
    options.number_probes = false;
    *this = ScoreSet(read_trials(files.path, flags.parsed_format(), options));
  }
  if (!distances) return;
  for (std::vector<double>* const scores : {&trials_.scores, &genuine_, &impostor_}) negate_distances(*scores);
}

ScoreSet::ScoreSet(Trials trials)
    : trials_(std::move(trials)), genuine_(trials_.genuine_scores()), impostor_(trials_.impostor_scores()) {}

void ScoreSet::read_lists(const ScoreFiles& files, const TrialFlags& flags, bool histogram) {
  const ScoreFileOptions options{flags.options().failed, flags.decimal, flags.header, flags.score_column};
  const auto read = [&](const std::string& path, const char* role, Index& failed) {
    ScoreList list = read_score_list(path, options);
    failed = list.failed;
    trials_.inputs.push_back(std::move(list.inputs[0]));
    trials_.inputs.back().role = role;
    return std::move(list.scores);
  };
  genuine_ = read(files.genuine, "genuine scores", trials_.failed_genuine);
  if (!histogram) {
    impostor_ = read(files.impostor, "impostor scores", trials_.failed_impostor);
    return;
  }
  impostor_counts_ = read_score_histogram(files.impostor);
  const Index lines = std::ssize(impostor_counts_);
  for (Index score = 0; score < lines; ++score) impostor_.push_back(double(score));
  trials_.inputs.push_back({.role = "impostor scores", .path = files.impostor, .format = "histogram", .rows = lines});
}

RocCurve ScoreSet::curve() const {
  if (impostor_counts_.empty()) return curve_of_scores(genuine_, impostor_);
  return roc_curve(genuine_, impostor_, std::vector<std::int64_t>(genuine_.size(), 1), impostor_counts_);
}

}  // namespace pairrank::cli
