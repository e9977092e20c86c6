#include <array>
#include <cctype>
#include <string_view>
#include <utility>

#include <pairrank/io/findings/trials.hpp>

#include "trial_flags.hpp"

namespace pairrank::cli {
namespace {

constexpr const char* kFormatNames = "bob2, bob4, bob5, bob-csv, kaldi, voxceleb, pyeer-cmc or csv";

/// The name may be in either letter case, and have an underscore for its hyphen.
TrialFormat trial_format_named(const std::string& given) {
  using enum TrialFormat;
  using Named = std::pair<std::string_view, TrialFormat>;
  constexpr std::array<Named, 8> kFormats{{{"bob2", bob2},
                                           {"bob4", bob4},
                                           {"bob5", bob5},
                                           {"bob-csv", bob_csv},
                                           {"kaldi", kaldi},
                                           {"voxceleb", voxceleb},
                                           {"pyeer-cmc", pyeer_cmc},
                                           {"csv", csv}}};
  std::string folded;
  for (const unsigned char letter : given) folded += letter == '_' || letter == ' ' ? '-' : char(std::tolower(letter));
  for (const auto& [name, value] : kFormats)
    if (name == folded) return value;
  if (given.empty()) refuse("a score file needs --format; pass ", kFormatNames);
  refuse("--format '", given, "' is unknown; pass ", kFormatNames);
}

}  // namespace

void TrialFlags::declare(Flags& flags, const std::string& heading) {
  flags.add("--format", format, std::string("Layout of a score file: ") + kFormatNames).form("NAME").under(heading);
  flags.add("--trials", trials, "The trials' labels, for kaldi, voxceleb and pyeer-cmc").reads().under(heading);
  flags
      .add_switch("--skip-failed", skip_failed, "Leave out and count failed comparisons (NaN), rather than refuse them")
      .under(heading);
}

Trials TrialFlags::read(const std::string& path, char decimal, bool distances, Findings& findings) const {
  Trials read = read_trials(path, trial_format_named(format),
                            {.trials = trials, .failed = failed(), .decimal = decimal, .group = group});
  if (distances)
    for (double& score : read.scores) score = 0 - score;
  add_left_out(findings, read);
  return read;
}

}  // namespace pairrank::cli
