#pragma once
// The library's heavy work on tables as plain functions, so that table_work.cpp compiles each once.

#include <string>
#include <vector>

#include <pairrank/fairness/audit.hpp>
#include <pairrank/fairness/fit_fair_score.hpp>
#include <pairrank/io/models/table_classifier_fit.hpp>
#include <pairrank/io/models/table_scorer_file.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::cli {

Table open_table(const std::string& path, const TableOptions& options);

/// A column of sample weights. Refuses a cell that is negative or infinite.
std::vector<double> weights_in(const Table& table, const std::string& column);

/// Fits, and saves the model at `out`.
TableClassifierFit train_classifier(const Table& table, const std::string& label, const std::vector<double>& weights,
                                    const TableClassifierOptions& options, const std::string& out);

FairFit<Network<float>> train_fair_score(const RowMatrix<float>& rows, const GroupedLabels& labels,
                                         const FairConstraint& constraint, const FairOptions& options);

TableClassifier open_classifier(const std::string& path);

LabelRankings<std::string> rank_rows(const RowMatrix<float>& rows, const TableRanker& ranker,
                                     const RankLabelsOptions& options);

}  // namespace pairrank::cli
