#include <algorithm>

#include <pairrank/io/findings/evaluation.hpp>
#include <pairrank/io/findings/groups.hpp>
#include <pairrank/io/findings/suspects.hpp>

#include "engine.hpp"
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
  flags
      .add("--worst", options.worst_pairs,
           "List so many of the worst pairs, suspect rows, and identities that look alike")
      .form("N")
      .sets("worst_pairs")
      .under(heading);
  flags.add_repeated("--versus", versus_paths, "Compare with these embeddings of the same samples")
      .reads()
      .under(heading);
  versus.declare(flags, "versus-", heading);
  declared_ = flags.under(heading);
  for (const Flag requirement : requirements_.declare(flags)) declared_.push_back(requirement);
}

void EvaluationFlags::check(const std::vector<double>& fprs) const {
  if (requirements_.limits.max_tpr_loss && !compares())
    refuse("--max-tpr-loss needs a second matcher; pass --versus, --versus-similarity or --versus-model");
  requirements_.check(fprs);
}

bool EvaluationFlags::given() const { return std::ranges::any_of(declared_, &Flag::given); }

bool EvaluationFlags::add(Findings& findings, const Samples& samples, const Evaluations& evaluations,
                          const Context& context) const {
  const auto& [own, rival, rival_name] = evaluations;
  const bool grouped = !samples.rows.groups.empty();
  if (intervals) add_intervals(findings, own, options.costs);
  if (options.guard) add_guards(findings, own);
  if (grouped) add_groups(findings, own);
  if (rival) add_comparison(findings, own, *rival, rival_name);
  if (options.worst_pairs > 0) {
    std::optional<RowNames> gallery;
    if (samples.gallery) gallery = {samples.gallery->identities, samples.gallery->keys};
    const RowNames rows{samples.rows.identities, samples.rows.keys};
    add_worst_pairs(findings, own, rows, gallery);
    const SuspectOptions search{options.worst_pairs, context.threads, context.progress};
    add_suspects(findings, suspects_among(samples, search), rows, gallery);
  }
  const bool shows_intervals = intervals || options.guard || grouped || rival || requirements_.given();
  if (shows_intervals)
    for (const EvaluationWarning& warning : own.warnings) findings.warnings.push_back(warning.message);
  return requirements_.add(findings, own, rival ? &*rival : nullptr);
}

}  // namespace pairrank::cli
