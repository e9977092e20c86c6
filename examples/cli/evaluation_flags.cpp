#include <algorithm>

#include <pairrank/io/findings/evaluation.hpp>
#include <pairrank/io/findings/groups.hpp>

#include "evaluation_flags.hpp"

namespace pairrank::cli {

void EvaluationFlags::declare(Flags& flags, std::string& group_column) {
  const std::string heading = "Intervals, groups and comparisons";
  flags.add_switch("--intervals", intervals, "Add confidence intervals, and rates that count each identity equally")
      .under(heading);
  flags.add_switch("--guard", options.guard, "Add thresholds that should hold each FPR on new identities")
      .under(heading);
  flags.add("--confidence", options.confidence, "Of the intervals and the guard [0.95]").form("C").under(heading);
  const Flag group =
      flags.add("--group", group_column, "Column of groups, to give each one's error rates").form("COL").under(heading);
  flags.add("--reference-group", options.reference_group, "What the groups' ratios divide by [the largest]")
      .form("NAME")
      .needs(group)
      .under(heading);
  flags.add("--max-rows-per-identity", options.max_rows_per_identity, "Keep so many of each, drawn at random")
      .form("N")
      .under(heading);
  flags.add("--worst", options.worst_pairs, "List so many of the highest impostor and lowest genuine pairs")
      .form("N")
      .sets("worst_pairs")
      .under(heading);
  flags.add("--versus", versus_path, "Compare with these embeddings of the same samples").reads().under(heading);
  versus.declare(flags, "versus-", heading);
  declared_ = flags.under(heading);
}

void EvaluationFlags::exclude(Flag other) const {
  for (const Flag flag : declared_) other.excludes(flag);
}

bool EvaluationFlags::given() const { return std::ranges::any_of(declared_, &Flag::given); }

void EvaluationFlags::add(Findings& findings, const Embeddings& data, const Evaluation& evaluation,
                          const Evaluation* rival, const std::string& rival_name) const {
  const bool grouped = !data.groups.empty();
  if (intervals) add_intervals(findings, evaluation);
  if (options.guard) add_guards(findings, evaluation);
  if (grouped) add_groups(findings, evaluation);
  if (rival != nullptr) add_comparison(findings, evaluation, *rival, rival_name);
  if (options.worst_pairs > 0) add_worst_pairs(findings, evaluation, data.identities, data.keys);
  const bool shows_intervals = intervals || options.guard || grouped || rival != nullptr;
  if (!shows_intervals) return;
  for (const EvaluationWarning& warning : evaluation.warnings) findings.warnings.push_back(warning.message);
}

}  // namespace pairrank::cli
