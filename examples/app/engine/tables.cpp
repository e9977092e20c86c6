#include <cmath>
#include <iterator>
#include <utility>

#include <pairrank/io/models/table_file.hpp>
#include <pairrank/tables/fit_fair_table_score.hpp>
#include <pairrank/tables/fit_table_classifier.hpp>

#include "app/engine/tables.hpp"

namespace pairrank::app {

TableModel load_table_model(const std::string& path) {
  const std::string kind = model_kind(path);
  if (kind == "table_classifier") return load_table_classifier(path);
  if (kind == "table_scorer") return load_table_scorer(path);
  refuse(in_file(path), "it holds a model of kind ", excerpt(kind), ", which does not read tables",
         cure("pass one from pairrank classify or pairrank fair"));
}

void save_table_model(const std::string& path, const TableModel& model) {
  std::visit([&](const auto& held) { save_model(path, held); }, model);
}

TableClassifierFit train_classifier(const Table& table, const std::string& label,
                                    const std::vector<std::string>& places, const std::vector<double>& weights,
                                    const TableClassifierOptions& options) {
  if (places.empty()) return fit_table_classifier(table, label, weights, options);
  return fit_table_classifier_from_places(table, places, weights, options);
}

const std::vector<std::string>& classes_of(const TableClassifier& model) {
  return *std::visit([](const auto& ranker) { return &ranker.classes(); }, model.ranker);
}

TableRankings rank_rows(const Table& table, const TableClassifier& model, const RankLabelsOptions& options,
                        const std::vector<Index>& rows) {
  return rank_table(table, model, options, rows);
}

RankingQuality quality_of(const LabelRankings<std::string>& ranked, const std::vector<std::string>& labels,
                          const std::vector<double>& weights) {
  RankingQuality quality{.rows = std::ssize(labels)};
  for (const Index k : {Index(1), Index(2), kDeepestTop})
    if (k < std::ssize(ranked.classes) && k <= std::ssize(ranked.rankings.at(0)))
      quality.top_errors[k] = top_k_error(ranked, labels, weights, k);
  return quality;
}

RankingQuality quality_of(const LabelRankings<std::string>& ranked, const RowMatrix<double>& places,
                          const std::vector<double>& weights) {
  return {.rows = places.rows(), .against_places = true, .kendall_tau = mean_kendall_tau(ranked, places, weights)};
}

FairTableFit train_fair_score(const Table& table, const GroupedLabels& labels, const FairConstraint& constraint,
                              const FairTableOptions& options) {
  return fit_fair_table_score(table, labels, constraint, options);
}

TableScores score_rows(const Table& table, const TableScorer& model) {
  TableFeatures features = model.encoder.transform(table);
  return {item_scores(features.rows, model.network), std::move(features.notes)};
}

FairnessAudit audit_groups(std::span<const double> scores, const GroupedLabels& labels, const AuditOptions& options) {
  return audit_scores(scores, labels, options);
}

std::vector<GapCurve> gap_curves(std::span<const double> scores, const GroupedLabels& labels,
                                 const std::vector<double>& weights) {
  constexpr int kSteps = 200;  // finer than a plot can show
  const GroupedScores sorted = grouped_scores(scores, labels, weights);
  std::vector<GapCurve> curves;
  for (Index group = 1; group < labels.groups(); ++group) {
    GapCurve& curve = curves.emplace_back();
    for (int step = 1; step < kSteps; ++step) {
      const double level = curve.levels.emplace_back(double(step) / kSteps);
      curve.negatives.push_back(sorted.roc_gap(ClassSide::negatives, level, {0, group}).value_or(NAN));
      curve.positives.push_back(sorted.roc_gap(ClassSide::positives, level, {0, group}).value_or(NAN));
    }
  }
  return curves;
}

}  // namespace pairrank::app
