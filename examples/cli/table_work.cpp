#include <cmath>

#include <pairrank/io/models/fit_fair_table_score.hpp>
#include <pairrank/io/models/fit_table_classifier.hpp>

#include "table_work.hpp"

namespace pairrank::cli {

Table open_table(const std::string& path, const TableOptions& options) { return read_table(path, options); }

std::vector<double> weights_in(const Table& table, const std::string& column) {
  const Index place = table.column(column);
  const Eigen::VectorXd weights = table.numbers(place);
  for (Index row = 0; row < table.rows(); ++row)
    if (weights[row] < 0 || std::isinf(weights[row]))
      table.reject_cell(row, place, "is no weight; give a finite number of 0 or more");
  return {weights.begin(), weights.end()};
}

TableClassifierFit train_classifier(const Table& table, const std::string& label,
                                    const std::vector<std::string>& places, const std::vector<double>& weights,
                                    const TableClassifierOptions& options, const std::string& out) {
  TableClassifierFit fit = places.empty() ? fit_table_classifier(table, label, weights, options)
                                          : fit_table_classifier_from_places(table, places, weights, options);
  save_model(out, fit.model);
  return fit;
}

FairTableFit train_fair_score(const Table& table, const GroupedLabels& labels, const FairConstraint& constraint,
                              const FairTableOptions& options) {
  return fit_fair_table_score(table, labels, constraint, options);
}

TableClassifier open_classifier(const std::string& path) { return load_table_classifier(path); }

TableRankings rank_rows(const Table& table, const TableClassifier& model, const RankLabelsOptions& options) {
  return rank_table(table, model, options);
}

}  // namespace pairrank::cli
