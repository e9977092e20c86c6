#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include <pairrank/io/trials.hpp>

#include "command.hpp"
#include "findings.hpp"

namespace pairrank::cli {

/// The flags that name a file of scored trials.
struct TrialFlags {
  std::string format, trials, group;
  bool skip_failed = false;

  static constexpr const char* kFormatNames = "bob2, bob4, bob5, bob-csv, kaldi, voxceleb, pyeer-cmc or csv";

  void declare(CLI::App& flags, const std::string& heading = "Options") {
    flags.add_option("--format", format, std::string("Layout of a score file: ") + kFormatNames)->type_name("NAME");
    flags.add_option("--trials", trials, "The trials' labels, for kaldi, voxceleb and pyeer-cmc")->type_name("FILE");
    flags.add_flag("--skip-failed", skip_failed,
                   "Leave out and count failed comparisons (NaN), rather than refuse them");
    for (const char* const name : {"--format", "--trials", "--skip-failed"}) flags.get_option(name)->group(heading);
  }

  [[nodiscard]] FailedScores failed() const { return skip_failed ? FailedScores::skip : FailedScores::refuse; }

  /// The scores come back negated if they are `distances`.
  [[nodiscard]] Trials read(const std::string& path, char decimal, bool distances) const {
    Trials read =
        read_trials(path, parsed_format(), {.trials = trials, .failed = failed(), .decimal = decimal, .group = group});
    if (distances)
      for (double& score : read.scores) score = 0 - score;
    return read;
  }

 private:
  [[nodiscard]] TrialFormat parsed_format() const {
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
    for (const auto& [name, value] : kFormats)
      if (detail::same_name(name, format)) return value;
    if (format.empty()) refuse("a score file needs --format; pass ", kFormatNames);
    refuse("--format ", detail::excerpt(format), " is unknown; pass ", kFormatNames);
  }
};

inline void add_left_out(Findings& findings, const Trials& trials) {
  findings.json.update({{"failed_genuine", trials.failed_genuine},
                        {"failed_impostor", trials.failed_impostor},
                        {"spoofs", trials.spoofs}});
  if (trials.failed_genuine + trials.failed_impostor > 0)
    findings.warnings.push_back(
        detail::concatenate("failed comparisons are left out of every rate: ", trials.failed_genuine, " genuine and ",
                            trials.failed_impostor, " impostor"));
  if (trials.spoofs > 0)
    findings.warnings.push_back(with_commas(trials.spoofs) + " presentation attacks (probe_attack_type) are left out");
}

}  // namespace pairrank::cli
