#pragma once
// The library's heavy work on tables as plain functions, so that tables.cpp compiles each once.

#include <span>
#include <string>
#include <variant>
#include <vector>

#include <pairrank/fairness/audit.hpp>
#include <pairrank/tables/table_models.hpp>

#include "app/audit.hpp"
#include "app/inputs/targets.hpp"
#include "app/ranking_quality.hpp"

namespace pairrank::app {

using TableModel = std::variant<TableClassifier, TableScorer>;

TableModel load_table_model(const std::string& path);
void save_table_model(const std::string& path, const TableModel& model);

/// Fits to `places` if there are any, or else to `label`.
TableClassifierFit train_classifier(const Table& table, const std::string& label,
                                    const std::vector<std::string>& places, const std::vector<double>& weights,
                                    const TableClassifierOptions& options);

/// Ascending.
const std::vector<std::string>& classes_of(const TableClassifier& model);

/// Without `rows`, all are ranked.
TableRankings rank_rows(const Table& table, const TableClassifier& model, const RankLabelsOptions& options,
                        const std::vector<Index>& rows = {});

/// A column for each class. The model's margins must be log odds.
RowMatrix<double> probabilities_of(const Table& table, const TableClassifier& model);

/// The top-5 error is the deepest that is commonly quoted.
inline constexpr Index kDeepestTop = 5;

/// Any places of `truth` follow `ranked.classes`. Without `weights`, the rows count equally.
RankingQuality quality_of(const LabelRankings<std::string>& ranked, const Targets& truth,
                          std::vector<double> weights = {});

FairTableFit train_fair_score(const Table& table, const GroupedLabels& labels, const FairConstraint& constraint,
                              const FairTableOptions& options);

/// What a model says of each row.
struct Predictions {
  Eigen::VectorXd scores{};  ///< Or else what follows.
  LabelRankings<std::string> ranked{};
  Index places = 0;                   ///< How many labels of each ranking are wanted.
  RowMatrix<double> probabilities{};  ///< If they are wanted.
  std::vector<Warning> notes{};
};

Predictions score_rows(const Table& table, const TableScorer& model);

/// A line for each row of `table`, which starts with its columns `keys`.
void write_predictions(const std::string& path, const Table& table, const std::vector<Index>& keys,
                       const Predictions& made);

FairnessAudit audit_groups(std::span<const double> scores, const GroupedLabels& labels, const AuditOptions& options);

std::vector<GapCurve> gap_curves(std::span<const double> scores, const GroupedLabels& labels,
                                 const std::vector<double>& weights);

/// The AUC of the `chosen` rows' scores, and their gaps under the constraint.
TradeOff trade_off_of(std::span<const double> scores, const GroupedTable& data, const std::vector<Index>& chosen,
                      const FairConstraint& constraint);

}  // namespace pairrank::app
