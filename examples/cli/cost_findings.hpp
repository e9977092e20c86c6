#pragma once

#include <array>
#include <optional>
#include <utility>

#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "curve_findings.hpp"

namespace pairrank::cli {

/// minDCF and Cllr, as speaker recognition reports them.
class CostFlags {
 public:
  void declare(CLI::App& flags) {
    auto* const costs = flags.add_flag("--costs", wanted_, "Add minDCF, minimum Cllr and, for listed scores, Cllr");
    flags.add_option("--target-prior", options_.target_prior, "minDCF's share of genuine trials [0.01]")
        ->needs(costs)
        ->type_name("P")
        ->group("Costs");
    flags.add_option("--miss-cost", options_.miss_cost, "Its cost of a false reject [1]")
        ->needs(costs)
        ->type_name("C")
        ->group("Costs");
    flags.add_option("--false-accept-cost", options_.false_accept_cost, "Its cost of a false accept [1]")
        ->needs(costs)
        ->type_name("C")
        ->group("Costs");
    costs->group("Costs");
  }

  /// Before the work, so that a long run cannot end at a bad cost.
  void check() const { (void)min_dcf(roc_curve(std::array{1.0}, std::array{0.0}), options_); }

  void add(Findings& findings, const RocCurve& curve, const CurveFlags& flags) const {
    if (!wanted_) return;
    const DetectionCost cost = min_dcf(curve, options_);
    const auto least_cllr = curve.max_fpr() == 1 ? std::optional(min_cllr(curve)) : std::nullopt;
    const bool has_scores = !data_of(curve).binned && !flags.distances;
    const auto as_given = has_scores ? std::optional(cllr(curve)) : std::nullopt;
    findings.json.update({{"min_dcf", point_json(cost.point, flags)},
                          {"cllr", json_number(as_given)},
                          {"min_cllr", json_number(least_cllr)}});
    findings.json["min_dcf"].update({{"value", cost.value},
                                     {"target_prior", options_.target_prior},
                                     {"miss_cost", options_.miss_cost},
                                     {"false_accept_cost", options_.false_accept_cost}});
    ReportSection section{"Costs",
                          {{.rows = {{"minDCF", rate_text(cost.value)},
                                     {"its threshold", score_text(flags.shown(cost.point.threshold))}}}}};
    if (as_given) section.tables[0].rows.push_back({"Cllr", fixed(*as_given)});
    if (least_cllr) section.tables[0].rows.push_back({"minimum Cllr", fixed(*least_cllr)});
    section.notes.push_back(detail::concatenate("minDCF has the prior ", options_.target_prior, ", the miss cost ",
                                                options_.miss_cost, " and the false-accept cost ",
                                                options_.false_accept_cost, "."));
    if (as_given) section.notes.emplace_back("Cllr reads each score as a natural-log likelihood ratio.");
    findings.sections.push_back(std::move(section));
  }

 private:
  bool wanted_ = false;
  DetectionCostOptions options_;
};

}  // namespace pairrank::cli
