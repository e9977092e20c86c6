#include <limits>

#include "command.hpp"
#include "curve_flags.hpp"

namespace pairrank::cli {

void declare_points(Flags& flags, app::CurveRequest& curve) {
  flags.add_list("--fpr,--far", curve.fprs, "False positive rates at which to give the TPR [0.1,0.01,...]")
      .form("A,B")
      .sets("fprs");
  flags.add_list("--threshold", curve.thresholds, "Thresholds at which to give both error rates")
      .form("T,U")
      .sets("thresholds");
}

void declare_curve(Flags& flags, app::CurveRequest& curve) {
  declare_points(flags, curve);
  const Flag file =
      flags.add("--curve", curve.curve_file, "Write the curve's points").writes("FILE.csv").under("Files");
  flags.add("--curve-points", curve.curve_points, "Write at most so many of them, spread along the curve")
      .form("N")
      .within(2, std::numeric_limits<int>::max())
      .needs(file)
      .under("Files");
}

void declare_pair_choice(Flags& flags, app::PairChoice& choice, Flag pairs) {
  const std::string heading = "Large sets";

  flags.add("--max-fpr,--max-far", choice.max_fpr, "Count exactly up to this FPR, and no further; 1 counts everything")
      .form("A")
      .under(heading);
  flags
      .add("--exact-fpr", choice.exact_fpr,
           "Count exactly up to this FPR and each --fpr, and sample the rest [1e-4 above a billion pairs]")
      .form("A")
      .under(heading);
  flags
      .add("--false-accepts", choice.false_accepts,
           "Sample the impostor pairs, until so many are expected at the lowest --fpr")
      .form("K")
      .positive()
      .under(heading);
  flags.add("--impostor-pairs", choice.impostor_pairs, "Sample at most so many of them")
      .form("B")
      .positive()
      .under(heading);
  for (const Flag flag : flags.under(heading)) flag.excludes(pairs);
  flags.add("--max-rows-per-identity", choice.max_rows_per_identity, "Keep so many of each, drawn at random")
      .form("N")
      .under(heading);
  declare_seed(flags, choice.seed);
}

Flag declare_checkpoint(Flags& flags, std::string& path) {
  return flags.add("--checkpoint", path, "Save the counts here as they grow, and resume from them")
      .writes("FILE")
      .under("Files");
}

Flag declare_reference_group(Flags& flags, std::string& name) {
  return flags.add("--reference-group", name, "What the groups' ratios divide by [the largest]")
      .form("NAME")
      .needs(flags.named("--group"));
}

std::vector<Flag> declare_requirements(Flags& flags, app::EvaluationRequest& request) {
  Requirements& limits = request.requirements;
  const std::string heading = "Requirements at each --fpr; the exit status is 1 unless the intervals show them met";
  flags.add("--min-tpr", limits.min_tpr, "The least TPR").form("T").under(heading);
  flags.add("--max-tpr-loss", limits.max_tpr_loss, "The most that it may fall below that of --versus")
      .form("D")
      .under(heading);
  flags.add("--max-fpr-ratio", limits.max_fpr_ratio, "The largest ratio of one group's FPR to another's")
      .form("R")
      .needs(flags.named("--group"))
      .under(heading);
  flags.add("--certify", request.certify, "Judge this threshold, or the model's saved one, in place of a guarded one")
      .form("T|saved")
      .under(heading);
  flags.add_switch("--each-group", limits.each_group, "Every group must be shown to meet them too")
      .needs(flags.named("--group"))
      .under(heading);
  return flags.under(heading);
}

std::vector<Flag> CostFlags::declare_terms(Flags& flags) {
  return {flags.add_list("--target-prior", priors_, "Shares of genuine trials in use [0.01]").form("P,Q"),
          flags.add("--miss-cost", terms_.miss_cost, "The cost of a false reject [1]").form("C"),
          flags.add("--false-accept-cost", terms_.false_accept_cost, "The cost of a false accept [1]").form("C")};
}

void CostFlags::declare(Flags& flags, std::string& llr_model) {
  const Flag costs =
      flags.add_switch("--costs", wanted_, "Add minDCF, minimum Cllr and, for listed scores, the actual DCF and Cllr");
  costs.under("Costs");
  for (const Flag term : declare_terms(flags)) term.needs(costs).under("Costs");
  flags.add("--llr", llr_model, "Read the scores through this model of `pairrank calibrate`, for the actual costs")
      .reads()
      .needs(costs)
      .under("Costs");
}

void CostFlags::declare_for_ratios(Flags& flags) {
  wanted_ = true;
  flags.add_switch("--costs", wanted_, "The costs are given whenever the trials have labels").under("Costs");
  for (const Flag term : declare_terms(flags)) term.under("Costs");
}

std::vector<DetectionCostOptions> CostFlags::settings() const {
  if (!wanted_) return {};
  std::vector<DetectionCostOptions> all;
  all.reserve(priors_.size());
  for (const double prior : priors_) all.push_back({prior, terms_.miss_cost, terms_.false_accept_cost});
  return all;
}

}  // namespace pairrank::cli
