#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "app/append.hpp"
#include "app/audit.hpp"
#include "app/checks/choices.hpp"
#include "app/checks/labels.hpp"
#include "app/checks/rates.hpp"
#include "app/engine/pass_rates.hpp"
#include "app/engine/tables.hpp"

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
  if (audit.auc.value.value_or(1) < 0.5) doubts.emplace_back("the AUC is under 0.5, so the scores rank worse than chance");
  return doubts;
}

/// Scores that rank far worse than chance are the wrong way round, or their labels are.
void check_direction(const FairnessAudit& audit) {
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

/// Scores with their rows' classes, groups and any weights, wherever they came from.
struct AuditedRows {
  std::vector<double> scores;
  GroupedLabels labels;
  std::vector<double> weights;
  std::string path{}, group{};
  std::vector<InputRecord> inputs{};
  std::vector<Warning> warnings{};
};

AuditedRows audited_rows(const ScoredFile& file) {
  GroupedTable data = read_grouped(file);
  const Eigen::VectorXd scores = data.table.numbers(data.table.column(file.score));
  InputRecord record = data.table.input_record("table");
  record.used = data.used;
  record.used.push_back({file.score, "score"});
  return {.scores = {scores.begin(), scores.end()},
          .labels = std::move(data.labels),
          .weights = std::move(data.weights),
          .path = file.path,
          .group = file.group,
          .inputs = {record},
          .warnings = std::move(data.warnings)};
}

AuditedRows audited_rows(const GroupedScoresInMemory& given) {
  const Index rows = std::ssize(given.scores);
  check_complete("labels", given.labels, rows);
  check_complete("groups", given.groups, rows);
  if (given.weights) check_label_count("weights", given.weights->size(), rows);
  const std::span<const double> weights = given.weights.value_or(std::span<const double>());
  std::vector<std::string> labels = given.labels;
  std::vector<std::string> groups = given.groups;
  std::vector<std::string> positive{given.positive};
  unify_labels({&labels, &positive}, "classes", given.spelling);
  unify_labels({&groups}, "groups", given.spelling);
  return {{given.scores.begin(), given.scores.end()},
          GroupedLabels(labels, positive_among(labels, positive[0]), groups),
          {weights.begin(), weights.end()}};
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
  const bool is_reversed = !request.direction.empty() && choice_among({"higher", "lower"}, "direction", request.direction) == 1;
  const double sign = is_reversed ? -1 : 1;
  AuditedRows rows = std::visit([](const auto& source) { return audited_rows(source); }, request.scores);
  for (double& score : rows.scores) score *= sign;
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
  if (request.direction.empty()) naming_file(rows.path, [&] { check_direction(result.audit); });
  for (const double threshold : request.thresholds)
    result.at_thresholds.push_back({threshold, pass_rates(rows.scores, rows.labels, rows.weights, sign * threshold, request.confidence)});
  append(result.warnings, audit_doubts(result.audit));
  if (context.wants_plots) result.curves = gap_curves(rows.scores, rows.labels, rows.weights);
  return result;
}

}  // namespace pairrank::app
