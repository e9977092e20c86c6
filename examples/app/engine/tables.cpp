#include <algorithm>
#include <cmath>
#include <iterator>
#include <ostream>
#include <utility>

#include <pairrank/io/csv.hpp>
#include <pairrank/io/models/table_file.hpp>
#include <pairrank/tables/fit_fair_table_score.hpp>
#include <pairrank/tables/fit_table_classifier.hpp>

#include "app/engine/tables.hpp"

namespace pairrank::app {
namespace {

RowMatrix<double> chances_by(const SoftmaxClassifier<std::string, float>& ranker, const RowMatrix<float>& features) {
  return class_probabilities(features, ranker);
}

/// If each duel gives the odds p_j / p_i, then 1 / p_i is 1 plus their sum (Price and others, 1995). Duels that were
/// fitted apart agree only roughly, so the result is scaled to sum to 1.
template <class Classifier>
RowMatrix<double> chances_by(const OvoRanker<std::string, Classifier>& ranker, const RowMatrix<float>& features) {
  constexpr double kLargestMargin = 500;  // keeps the sums finite
  RowMatrix<double> sums = RowMatrix<double>::Ones(features.rows(), std::ssize(ranker.classes()));
  for (Index high = 1; high < sums.cols(); ++high)
    for (Index low = 0; low < high; ++low) {
      const Eigen::VectorXd margins = classifier_margins(features, ranker.duel(low, high));
      for (Index row = 0; row < sums.rows(); ++row) {
        const double odds = std::exp(std::clamp(margins[row], -kLargestMargin, kLargestMargin));
        sums(row, low) += odds;
        sums(row, high) += 1 / odds;
      }
    }
  RowMatrix<double> chances = sums.cwiseInverse();
  for (Index row = 0; row < chances.rows(); ++row) chances.row(row) /= chances.row(row).sum();
  return chances;
}

}  // namespace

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

RowMatrix<double> probabilities_of(const Table& table, const TableClassifier& model) {
  const RowMatrix<float> features = model.encoder.transform(table).rows.cast<float>();
  return std::visit([&](const auto& ranker) { return chances_by(ranker, features); }, model.ranker);
}

RankingQuality quality_of(const LabelRankings<std::string>& ranked, const Targets& truth, std::vector<double> weights) {
  weights.resize(ranked.rankings.size(), 1.0);
  RankingQuality quality{.rows = std::ssize(weights), .against_places = truth.labels.empty()};
  if (quality.against_places) {
    quality.kendall_tau = mean_kendall_tau(ranked, truth.rankings.places, weights);
    return quality;
  }
  for (const Index k : {Index(1), Index(2), kDeepestTop})
    if (k < std::ssize(ranked.classes) && k <= std::ssize(ranked.rankings.at(0)))
      quality.top_errors[k] = top_k_error(ranked, truth.labels, weights, k);
  return quality;
}

FairTableFit train_fair_score(const Table& table, const GroupedLabels& labels, const FairConstraint& constraint,
                              const FairTableOptions& options) {
  return fit_fair_table_score(table, labels, constraint, options);
}

Predictions score_rows(const Table& table, const TableScorer& model) {
  const TableFeatures features = model.encoder.transform(table);
  Predictions made{.scores = item_scores(features.rows, model.network), .notes = features.notes};
  for (Index row = 0; row < table.rows(); ++row)
    if (!std::isfinite(made.scores[row]))
      refuse(in_file(table.path().string(), table.line(row)), "its score overflows", cure("repair the row"));
  return made;
}

void write_predictions(const std::string& path, const Table& table, const std::vector<Index>& keys,
                       const Predictions& made) {
  write_atomically(path, [&](std::ostream& out) {
    std::string line;
    const auto add = [&](const auto& value) { line.append(csv_cell(value)).push_back(','); };
    const auto end_line = [&] {
      line.back() = '\n';
      out << line;
      line.clear();
    };
    for (const Index key : keys) add(table.names()[key]);
    if (made.scores.size() > 0) add("score");
    for (Index place = 1; place <= made.places; ++place) add(concatenate("rank_", place));
    for (Index k = 0; k < made.probabilities.cols(); ++k) add("probability_" + made.ranked.classes[k]);
    end_line();
    std::vector<std::string> class_cells = made.ranked.classes;
    for (std::string& name : class_cells) name = csv_cell(name) + ',';
    for (Index row = 0; row < table.rows(); ++row) {
      for (const Index key : keys) add(table.cell(row, key));
      if (made.scores.size() > 0) add(made.scores[row]);
      for (Index place = 0; place < made.places; ++place) line += class_cells[made.ranked.rankings[row][place]];
      for (Index k = 0; k < made.probabilities.cols(); ++k) add(made.probabilities(row, k));
      end_line();
    }
  });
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

TradeOff trade_off_of(std::span<const double> scores, const GroupedTable& data, const std::vector<Index>& chosen,
                      const FairConstraint& constraint) {
  const std::vector<double> own = take_entries(scores, chosen);
  const std::vector<double> weights = data.weights.empty() ? data.weights : take_entries(data.weights, chosen);
  const GroupedScores sorted = grouped_scores(std::span(own), data.labels.subset(chosen), weights);
  TradeOff point{.auc = sorted.auc().value()};
  for (const std::optional<double> gap : sorted.gaps(constraint))
    point.gap = std::max(point.gap.value_or(0), std::abs(point.gaps.emplace_back(gap.value())));
  return point;
}

}  // namespace pairrank::app
