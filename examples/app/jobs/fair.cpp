#include <algorithm>
#include <utility>

#include "app/append.hpp"
#include "app/engine/tables.hpp"
#include "app/fair.hpp"

namespace pairrank::app {
namespace {

FairConstraint constraint_of(const FairRequest& request) {
  const GapRequest& gaps = request.gaps;
  const bool has_levels = !gaps.fpr_levels.empty() || !gaps.tpr_levels.empty();
  if (has_levels && request.constraint != "roc")
    refuse(option("fpr_levels"), " and ", option("tpr_levels"), " are for ", option("constraint"), " roc");
  const std::optional<Gamma> gamma = given_gamma(gaps);
  if (gamma.has_value() != (request.constraint == "gamma"))
    refuse(option("gamma"), " and ", option("constraint"), " gamma go together");
  if (gamma) return *gamma;
  if (request.constraint == "roc") return levels_of(gaps);
  for (const AucParity parity : kAucParities)
    if (to_string(parity) == request.constraint) return parity;
  return NoConstraint{};
}

std::vector<Warning> shortfall_of(const FairFit<Network<float>>& fit, double max_gap) {
  if (fit.status == FitStatus::constraint_unmet)
    return {Warning(
        "the constraint is not met: a gap of ", fixed_text(fit.refitted.value_or(fit.chosen).gap), " is left and ",
        option("max_gap"), " is ", general_text(max_gap),
        cure("small groups need more rows, and others higher ", option("strengths"), " or more ", option("steps")))};
  if (fit.status == FitStatus::diverged) return {Warning("training diverged", cure("lower ", option("learning_rate")))};
  if (fit.status == FitStatus::no_improvement) return {Warning("no model ranks the held-out rows better than chance")};
  return {};
}

/// A model that reads the group treats people differently by it, which the user must ask for.
TableEncoderOptions features_of(const FairRequest& request, const Table& table) {
  const GroupedFile& file = request.table;
  TableEncoderOptions encoding = request.options.encoding;
  encoding.spelling = file.spelling;
  encoding.ignore.push_back(file.label);
  if (!file.weight.empty()) encoding.ignore.push_back(file.weight);
  for (const Index group : table.find_columns(file.group))
    if (std::ranges::none_of(encoding.keep, [&](const std::string& name) { return table.column(name) == group; }))
      encoding.ignore.push_back(table.names()[group]);
  return encoding;
}

}  // namespace

std::vector<std::string> constraint_names() {
  std::vector<std::string> names{"none", "roc", "gamma"};
  for (const AucParity parity : kAucParities) names.emplace_back(to_string(parity));
  return names;
}

FairResult fair(const FairRequest& request, const Context& context) {
  const FairConstraint constraint = constraint_of(request);
  const GroupedFile& file = request.table;
  const GroupedTable data = read_grouped(file);
  const Table& table = data.table;

  FairTableOptions options = request.options;
  options.encoding = features_of(request, table);
  if (request.linear) options.training.hidden.clear();
  options.training.weights = data.weights;
  options.training.threads = context.threads;
  options.training.progress = context.progress;
  const FairTableFit fit =
      naming_file(file.path, [&] { return train_fair_score(table, data.labels, constraint, options); });
  save_table_model(request.out, TableScorer{fit.encoder, fit.score.model});

  std::optional<TradeOff> start_figures;
  if (!options.start.empty()) {
    const Eigen::VectorXd scores = table.numbers(table.column(options.start));
    start_figures =
        trade_off_of({scores.data(), std::size_t(scores.size())}, data, fit.score.validation_rows, constraint);
  }
  const std::vector<Index> groups = table.find_columns(file.group);
  const auto is_group = [&](const ColumnCoding& column) {
    return std::ranges::count(groups, table.column(column.name)) > 0;
  };
  std::vector<Warning> warnings = data.warnings;
  append(warnings, fit.notes);
  append(warnings, shortfall_of(fit.score, options.training.max_gap));
  return {.fit = fit,
          .out = request.out,
          .constraint = request.constraint,
          .rows = table.rows(),
          .group = file.group,
          .groups = data.labels.names(),
          .group_is_feature = std::ranges::any_of(fit.encoder.columns(), is_group),
          .start = options.start,
          .start_figures = start_figures,
          .inputs = {record_of(table, fit.encoder, data.used)},
          .warnings = std::move(warnings)};
}

}  // namespace pairrank::app
