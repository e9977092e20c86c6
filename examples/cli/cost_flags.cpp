#include <pairrank/io/findings/costs.hpp>
#include <pairrank/io/models/llr_file.hpp>

#include "cost_flags.hpp"

namespace pairrank::cli {

std::vector<Flag> CostFlags::declare_terms(Flags& flags) {
  return {flags.add_list("--target-prior", priors_, "Shares of genuine trials in use [0.01]").form("P,Q"),
          flags.add("--miss-cost", options_.miss_cost, "The cost of a false reject [1]").form("C"),
          flags.add("--false-accept-cost", options_.false_accept_cost, "The cost of a false accept [1]").form("C")};
}

void CostFlags::declare(Flags& flags) {
  const Flag costs =
      flags.add_switch("--costs", wanted_, "Add minDCF, minimum Cllr and, for listed scores, the actual DCF and Cllr");
  costs.under("Costs");
  for (const Flag term : declare_terms(flags)) term.needs(costs).under("Costs");
  flags.add("--llr", model_path_, "Read the scores through this model of `pairrank calibrate`, for the actual costs")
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
  std::vector<DetectionCostOptions> all;
  all.reserve(priors_.size());
  for (const double prior : priors_) all.push_back({prior, options_.miss_cost, options_.false_accept_cost});
  return all;
}

void CostFlags::prepare(ReportedPoints& points) {
  std::vector<double> ratios;
  for (const DetectionCostOptions& setting : settings()) ratios.push_back(bayes_threshold(setting));
  if (model_path_.empty()) return;
  model_ = load_llr(model_path_);
  if (model_->systems.size() > 1)
    refuse(model_path_, " fuses ", model_->systems.size(), " systems; give them all to pairrank calibrate --apply");
  double& weight = model_->systems[0].weight;
  if (points.distances) weight = -weight;
  if (weight <= 0)
    refuse(model_path_, " was fitted on scores whose better matches lie at the other end; fit it on these ones");
  for (const double ratio : ratios) {
    const double threshold = model_->threshold_for(ratio);
    points.thresholds.push_back(points.distances ? 0 - threshold : threshold);
  }
}

void CostFlags::add(Findings& findings, const RocCurve& curve) const {
  if (wanted_) add_costs(findings, curve, settings(), model_);
}

}  // namespace pairrank::cli
