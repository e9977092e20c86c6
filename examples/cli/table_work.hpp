#pragma once
// The library's heavy work on tables as plain functions, so that table_work.cpp compiles each once.

#include <string>
#include <vector>

#include <pairrank/fairness/audit.hpp>
#include <pairrank/io/models/fair_table_fit.hpp>
#include <pairrank/io/models/rank_table.hpp>
#include <pairrank/io/models/table_classifier_fit.hpp>
#include <pairrank/io/models/table_scorer_file.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::cli {

Table open_table(const std::string& path, const TableOptions& options);

/// A column of sample weights. Refuses a cell that is negative or infinite.
std::vector<double> weights_in(const Table& table, const std::string& column);

/// Fits to `places` if there are any, or else to `label`, and saves the model at `out`.
TableClassifierFit train_classifier(const Table& table, const std::string& label,
                                    const std::vector<std::string>& places, const std::vector<double>& weights,
                                    const TableClassifierOptions& options, const std::string& out);

FairTableFit train_fair_score(const Table& table, const GroupedLabels& labels, const FairConstraint& constraint,
                              const FairTableOptions& options);

TableClassifier open_classifier(const std::string& path);

TableRankings rank_rows(const Table& table, const TableClassifier& model, const RankLabelsOptions& options);

}  // namespace pairrank::cli
