#pragma once
// The flags of `verify` that need `evaluate`, and so a second pass over the pairs.

#include <algorithm>
#include <string>
#include <vector>

#include <pairrank/roc/evaluate_options.hpp>

#include "matcher.hpp"

namespace pairrank::cli {

class EvaluationFlags {
 public:
  EvaluateOptions options;
  bool intervals = false;
  std::string versus_path;
  MatcherFlags versus;

  void declare(CLI::App& flags, std::string& group_column) {
    flags.add_flag("--intervals", intervals, "Add confidence intervals, and rates that count each identity equally")
        ->group(kHeading);
    flags.add_flag("--guard", options.guard, "Add thresholds that should hold each FPR on new identities")
        ->group(kHeading);
    flags.add_option("--confidence", options.confidence, "Of the intervals and the guard [0.95]")
        ->type_name("C")
        ->group(kHeading);
    auto* const group = flags.add_option("--group", group_column, "Column of groups, to give each one's error rates")
                            ->type_name("COL")
                            ->group(kHeading);
    flags.add_option("--reference-group", options.reference_group, "What the groups' ratios divide by [the largest]")
        ->needs(group)
        ->type_name("NAME")
        ->group(kHeading);
    flags.add_option("--max-rows-per-identity", options.max_rows_per_identity, "Keep so many of each, drawn at random")
        ->type_name("N")
        ->group(kHeading);
    flags.add_option("--worst", options.worst_pairs, "List so many of the highest impostor and lowest genuine pairs")
        ->type_name("N")
        ->group(kHeading);
    flags.add_option("--versus", versus_path, "Compare with these embeddings of the same samples")
        ->type_name("FILE")
        ->group(kHeading);
    versus.declare(flags, "versus-", kHeading);
    declared_ = flags.get_options([](const CLI::Option* option) { return option->get_group() == kHeading; });
  }

  void exclude(CLI::Option* other) const {
    for (CLI::Option* const option : declared_) other->excludes(option);
  }

  [[nodiscard]] bool given() const {
    return std::ranges::any_of(declared_, [](const CLI::Option* option) { return option->count() > 0; });
  }

  [[nodiscard]] bool compares() const { return !versus_path.empty() || versus.given(); }

 private:
  static constexpr const char* kHeading = "Intervals, groups and comparisons";

  std::vector<CLI::Option*> declared_;
};

}  // namespace pairrank::cli
