#pragma once
// The scores that `calibrate` works on: from score files, from a matcher, or from both.

#include <cstdint>
#include <string>
#include <vector>

#include <pairrank/io/pair_list.hpp>
#include <pairrank/io/system_scores.hpp>

#include "embeddings_flags.hpp"
#include "matcher.hpp"
#include "trial_flags.hpp"

namespace pairrank::cli {

struct NamedSystems {
  SystemScores trials;
  std::vector<std::string> names;  ///< One for each column of the scores.
};

class CalibrationInput {
 public:
  void declare(Flags& flags);

  /// Without `needs_labels`, a file with no --format is a plain list of scores.
  [[nodiscard]] NamedSystems read(bool needs_labels, const Context& context, Findings& findings);

 private:
  [[nodiscard]] std::vector<SystemFile> systems_in(const std::vector<std::string>& paths) const;
  [[nodiscard]] NamedSystems read_files(const std::vector<std::string>& paths) const;
  [[nodiscard]] NamedSystems read_class_lists() const;
  [[nodiscard]] NamedSystems score_embeddings(const Context& context, Findings& findings);

  EmbeddingsFlags file_;  ///< Its path is the first file of scores, if there is no matcher.
  MatcherFlags matcher_;
  TrialFlags trial_flags_;
  std::string pairs_path_;
  PairListOptions pair_options_;
  std::vector<std::string> with_, genuine_, impostor_;
  std::uint64_t seed_ = 0;
};

}  // namespace pairrank::cli
