#pragma once

#include <string>

#include <pairrank/io/trials.hpp>

#include "command.hpp"

namespace pairrank::cli {

/// The flags that name a file of scored trials.
struct TrialFlags {
  std::string format, trials, group;
  bool skip_failed = false;

  void declare(Flags& flags, const std::string& heading = "Options");

  [[nodiscard]] FailedScores failed() const { return skip_failed ? FailedScores::skip : FailedScores::refuse; }

  /// The scores come back negated if they are `distances`.
  [[nodiscard]] Trials read(const std::string& path, char decimal, bool distances, Findings& findings) const;
};

}  // namespace pairrank::cli
