#include <algorithm>

#include <pairrank/io/findings/evaluation.hpp>
#include <pairrank/io/findings/groups.hpp>
#include <pairrank/io/findings/judgement.hpp>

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
  flags.add_repeated("--versus", versus_paths, "Compare with these embeddings of the same samples")
      .reads()
      .under(heading);
  versus.declare(flags, "versus-", heading);
  declared_ = flags.under(heading);

  const std::string gate = "Requirements at each --fpr; the exit status is 1 unless the intervals show them met";
  declared_.push_back(flags.add("--min-tpr", requirements_.min_tpr, "The least TPR").form("T").under(gate));
  declared_.push_back(
      flags.add("--max-tpr-loss", requirements_.max_tpr_loss, "The most that it may fall below that of --versus")
          .form("D")
          .under(gate));
  declared_.push_back(
      flags.add("--max-fpr-ratio", requirements_.max_fpr_ratio, "The largest ratio of one group's FPR to another's")
          .form("R")
          .needs(group)
          .under(gate));
}

void EvaluationFlags::check(const std::vector<double>& fprs) const {
  check_requirements(requirements_);
  if (requirements_.max_tpr_loss && !compares())
    refuse("--max-tpr-loss needs a second matcher; pass --versus, --versus-similarity or --versus-model");
  if (has_requirements() && fprs.empty()) refuse("a requirement is judged at a false positive rate; pass --fpr");
}

bool EvaluationFlags::given() const { return std::ranges::any_of(declared_, &Flag::given); }

bool EvaluationFlags::has_requirements() const {
  return requirements_.min_tpr || requirements_.max_tpr_loss || requirements_.max_fpr_ratio;
}

bool EvaluationFlags::add(Findings& findings, const Samples& samples, const Evaluations& evaluations) const {
  const auto& [own, rival, rival_name] = evaluations;
  const bool grouped = !samples.rows.groups.empty();
  if (intervals) add_intervals(findings, own);
  if (options.guard) add_guards(findings, own);
  if (grouped) add_groups(findings, own);
  if (rival) add_comparison(findings, own, *rival, rival_name);
  if (options.worst_pairs > 0) {
    std::optional<RowNames> gallery;
    if (samples.gallery) gallery = {samples.gallery->identities, samples.gallery->keys};
    add_worst_pairs(findings, own, {samples.rows.identities, samples.rows.keys}, gallery);
  }
  const bool shows_intervals = intervals || options.guard || grouped || rival || has_requirements();
  if (shows_intervals)
    for (const EvaluationWarning& warning : own.warnings) findings.warnings.push_back(warning.message);
  if (!has_requirements()) return true;
  const Judgement judgement = judge(own, requirements_, rival ? &*rival : nullptr);
  add_judgement(findings, judgement, own.confidence);
  return judgement.verdict == Verdict::met;
}

}  // namespace pairrank::cli
