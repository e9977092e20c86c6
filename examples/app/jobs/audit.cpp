#include <algorithm>
#include <cmath>
#include <utility>

#include "app/append.hpp"
#include "app/audit.hpp"
#include "app/checks/choices.hpp"
#include "app/checks/rates.hpp"
#include "app/engine/pass_rates.hpp"
#include "app/engine/tables.hpp"
#include "app/inputs/audited_rows.hpp"

namespace pairrank::app {
namespace {

std::vector<Warning> audit_doubts(const FairnessAudit& audit) {
  constexpr Index kFewRows = 30;  // a bootstrap of fewer gives intervals that are too narrow
  std::vector<Warning> doubts;
  for (const GroupAudit& group : audit.groups)
    for (const auto& [rows, side] :
         {std::pair(group.negatives, "negatives"), std::pair(group.positives, "positives")}) {
      if (rows == 0) {
        doubts.emplace_back("the group '", group.name, "' has no ", side,
                            ", so the figures that need them are undefined");
      } else if (rows < kFewRows) {
        doubts.emplace_back("the group '", group.name, "' has only ", rows, " ", side,
                            ", too few for reliable intervals");
      }
    }
  if (audit.auc.value.value_or(1) < 0.5)
    doubts.emplace_back("the AUC is under 0.5, so the scores rank worse than chance");
  return doubts;
}

/// Scores that rank far worse than chance are the wrong way round, or their labels are.
void check_audit_direction(const FairnessAudit& audit) {
  constexpr double kLeastShortfall = 0.1;
  constexpr double kStandardErrors = 3;
  double negatives = 0;
  double positives = 0;
  for (const GroupAudit& group : audit.groups) {
    negatives += double(group.negatives);
    positives += double(group.positives);
  }
  const double chance_error = std::sqrt((negatives + positives + 1) / (12 * negatives * positives));
  if (0.5 - audit.auc.value.value_or(1) > std::max(kLeastShortfall, kStandardErrors * chance_error))
    refuse("the AUC is ", fixed_text(audit.auc.value), ", so positives score lower", cure("check ", option("positive")),
           cure("say with ", option("direction"), " whether they should score higher or lower"));
}

}  // namespace

AuditResult audit(const AuditRequest& request, const Context& context) {
  const AuditOptions shown{.levels = levels_of(request.gaps),
                           .range = range_of(request.range, "range").value_or(AuditOptions{}.range),
                           .gamma = given_gamma(request.gaps),
                           .resamples = request.resamples,
                           .confidence = request.confidence,
                           .seed = request.seed};
  check_thresholds(request.thresholds);
  const bool is_reversed =
      !request.direction.empty() && choice_among({"higher", "lower"}, "direction", request.direction) == 1;
  const double sign = is_reversed ? -1 : 1;
  const AuditedRows rows = read_audited(request, sign);
  AuditOptions options = shown;
  options.weights = rows.weights;
  options.threads = context.threads;
  options.progress = context.progress;
  AuditResult result{.audit = naming_file(rows.path, [&] { return audit_groups(rows.scores, rows.labels, options); }),
                     .options = shown,
                     .rows = rows.labels.rows(),
                     .path = rows.path,
                     .group = rows.group,
                     .inputs = rows.inputs,
                     .warnings = rows.warnings};
  if (request.direction.empty()) naming_file(rows.path, [&] { check_audit_direction(result.audit); });
  for (const double threshold : request.thresholds)
    result.at_thresholds.push_back(
        {threshold, pass_rates(rows.scores, rows.labels, rows.weights, sign * threshold, request.confidence)});
  append(result.warnings, audit_doubts(result.audit));
  if (context.wants_plots) result.curves = gap_curves(rows.scores, rows.labels, rows.weights);
  return result;
}

}  // namespace pairrank::app
