#include <string>

#include <pairrank/io/findings/judgement.hpp>

#include "requirement_flags.hpp"

namespace pairrank::cli {

std::vector<Flag> RequirementFlags::declare(Flags& flags) {
  const std::string heading = "Requirements at each --fpr; the exit status is 1 unless the intervals show them met";
  flags.add("--min-tpr", limits.min_tpr, "The least TPR").form("T").under(heading);
  flags.add("--max-tpr-loss", limits.max_tpr_loss, "The most that it may fall below that of --versus")
      .form("D")
      .under(heading);
  flags.add("--max-fpr-ratio", limits.max_fpr_ratio, "The largest ratio of one group's FPR to another's")
      .form("R")
      .needs(flags.named("--group"))
      .under(heading);
  return flags.under(heading);
}

void RequirementFlags::check(const std::vector<double>& fprs) const {
  validate_requirements(limits);
  if (given() && fprs.empty()) refuse("a requirement is judged at a false positive rate; pass --fpr");
}

bool RequirementFlags::add(Findings& findings, const Evaluation& own, const Evaluation* rival) const {
  if (!given()) return true;
  const Judgement judgement = judge(own, limits, rival);
  add_judgement(findings, judgement, own.confidence);
  return judgement.verdict == Verdict::met;
}

}  // namespace pairrank::cli
