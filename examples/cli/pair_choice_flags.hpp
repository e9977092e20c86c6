#pragma once
// The flags of `verify` that say how many of all the pairs to score.

#include <cstdint>
#include <vector>

#include "command.hpp"
#include "samples.hpp"

namespace pairrank::cli {

struct PairChoiceFlags {
  double max_fpr = 1;
  std::int64_t false_accepts = 0;
  std::int64_t impostor_pairs = 0;
  std::uint64_t seed = 0;

  /// `listed` is --pairs, which leaves no choice.
  void declare(Flags& flags, Flag listed);

  /// `fprs` are those of --fpr.
  void check(const std::vector<double>& fprs) const;

  [[nodiscard]] bool samples_pairs() const { return false_accepts > 0 || impostor_pairs > 0; }

  /// The target FPRs if none is asked for, where they must be known before the curve is. `rows` are those in use.
  [[nodiscard]] std::vector<double> default_fprs(const Samples& samples, const std::vector<Index>& rows) const;

  /// For `PairRocOptions` and `EvaluateOptions` alike.
  void prepare(auto& options) const {
    options.max_fpr = max_fpr;
    options.false_accepts = false_accepts;
    options.impostor_pairs = impostor_pairs;
    options.seed = seed;
  }

  /// `context`, with a progress callback that says early on if an exact count will be long.
  [[nodiscard]] Context with_long_run_notice(Context context) const;
};

}  // namespace pairrank::cli
