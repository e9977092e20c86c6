#include <iterator>
#include <utility>

#include "app/checks/labels.hpp"
#include "app/inputs/audited_rows.hpp"

namespace pairrank::app {
namespace {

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

AuditedRows read_audited(const AuditRequest& request, double sign) {
  AuditedRows rows = std::visit([](const auto& source) { return audited_rows(source); }, request.scores);
  for (double& score : rows.scores) score *= sign;
  return rows;
}

}  // namespace pairrank::app
