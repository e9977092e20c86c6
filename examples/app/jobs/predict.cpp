#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <ostream>
#include <utility>

#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/csv.hpp>
#include <pairrank/tables/places.hpp>

#include "app/checks/targets.hpp"
#include "app/engine/tables.hpp"
#include "app/predict.hpp"

namespace pairrank::app {
namespace {

/// The model knows whether its table had a header, so nothing is guessed.
Table table_for(const PredictRequest& request, const TableEncoder& encoder) {
  TableOptions options{.decimal = request.decimal};
  if (encoder.unnamed_columns() > 0) {
    options.header = TableHeader::absent;
  } else {
    for (const ColumnCoding& column : encoder.columns()) options.expected_names.push_back(column.name);
  }
  return read_table(request.path, options);
}

/// The places of the model's `labels`, in its order. Those of a label that the table leaves out are unknown.
RowMatrix<double> places_of_labels(TablePlaces given, const std::vector<std::string>& labels, LabelSpelling spelling) {
  respell_as(labels, given.labels, "labels", spelling);
  RowMatrix<double> places = RowMatrix<double>::Constant(given.places.rows(), std::ssize(labels), NAN);
  for (Index k = 0; k < given.places.cols(); ++k) {
    const auto label = std::ranges::find(labels, given.labels[k]);
    if (label == labels.end())
      refuse(option("places"), " names ", excerpt(given.labels[k]), ", which is no label of the model",
             cure("name the labels as in training"));
    places.col(label - labels.begin()) = given.places.col(k);
  }
  return places;
}

/// What a model says of each row, as the cells of a table.
struct Predictions {
  std::vector<std::string> header{};
  std::function<std::string(Index row, Index column)> cell{};
  PredictResult result{};  ///< Without what every model's has.
};

Predictions predictions_of(const TableScorer& model, const Table& table, const PredictRequest& request,
                           const Context& /*context*/) {
  if (request.top > 0 || !request.label.empty() || !request.places.empty() || request.probabilities)
    refuse(in_file(request.model), "it gives a score, not labels",
           cure("leave out ", option("top"), ", ", option("probabilities"), ", ", option("label"), " and ",
                option("places"), ", and measure it with pairrank audit"));
  const TableScores scored = score_rows(table, model);
  for (Index row = 0; row < table.rows(); ++row)
    if (!std::isfinite(scored.scores[row]))
      refuse(in_file(request.path, table.line(row)), "its score overflows", cure("repair the row"));
  return {{"score"},
          [scores = scored.scores](Index row, Index /*column*/) { return csv_cell(scores[row]); },
          {.has_scores = true, .warnings = scored.notes}};
}

/// The measures of whole or cut rankings, with the doubts about them.
PredictResult judged(const LabelRankings<std::string>& ranked, const Table& table, const PredictRequest& request,
                     LabelSpelling spelling) {
  const std::vector<double> equal_weights(table.rows(), 1.0);
  if (!request.places.empty()) {
    const RowMatrix<double> places = places_of_labels(rankings_in(table, request.places, spelling), ranked.classes, spelling);
    const RankingQuality quality = quality_of(ranked, places, equal_weights);
    return {.quality = quality, .warnings = missing_tau(quality)};
  }
  if (request.label.empty()) return {};
  std::vector<std::string> labels = table.labels(table.column(request.label));
  respell_as(ranked.classes, labels, "classes", spelling);
  return {.quality = quality_of(ranked, labels, equal_weights), .warnings = unknown_labels(labels, ranked.classes)};
}

Predictions predictions_of(const TableClassifier& model, const Table& table, const PredictRequest& request,
                           const Context& context) {
  const bool has_duels = !std::holds_alternative<SoftmaxClassifier<std::string, float>>(model.ranker);
  if (request.probabilities && has_duels && !model.gives_odds)
    refuse(in_file(request.model), "its duels give no probabilities: they are SVMs, or from places, or of pairrank 0.1",
           cure("fit logistic or mlp duels to labels"), cure("leave out ", option("probabilities")));
  // Kendall's tau needs whole rankings, however few labels are written.
  const Index top = request.places.empty() ? request.top : 0;
  auto [ranked, notes] = rank_rows(table, model, {.top = top, .threads = context.threads, .progress = context.progress});
  Predictions made{.result = judged(ranked, table, request, model.encoder.spelling())};
  made.result.warnings.insert(made.result.warnings.begin(), notes.begin(), notes.end());
  if (has_duels) made.result.cyclic_rows = std::count(ranked.cyclic.begin(), ranked.cyclic.end(), true);

  const Index classes = std::ssize(ranked.classes);
  const Index places = request.top > 0 ? std::min(request.top, classes) : classes;
  for (Index place = 1; place <= places; ++place) made.header.push_back(concatenate("rank_", place));
  RowMatrix<double> chances;
  if (request.probabilities) {
    chances = probabilities_of(table, model);
    for (const std::string& label : ranked.classes) made.header.push_back("probability_" + label);
  }
  made.cell = [places, labels = std::move(ranked), chances = std::move(chances)](Index row, Index column) {
    return column < places ? csv_cell(labels.label(row, column)) : csv_cell(chances(row, column - places));
  };
  return made;
}

std::vector<Index> key_columns(const Table& table, const TableEncoder& encoder, const PredictRequest& request) {
  std::vector<Index> keys;
  keys.reserve(request.keys.size());
  for (const std::string& name : request.keys) keys.push_back(table.column(name));
  if (!keys.empty()) return keys;
  for (Index column = 0; column < table.columns(); ++column) {
    const auto is_this = [&](const std::string& name) { return !name.empty() && table.find_column(name) == column; };
    if (!names_rows(table.names()[column]) || is_this(request.label)) continue;
    if (std::ranges::none_of(encoder.columns(), is_this, &ColumnCoding::name)) keys.push_back(column);
  }
  return keys;
}

void write_predictions(std::ostream& out, const Table& table, const std::vector<Index>& keys, const Predictions& made) {
  const Index width = std::ssize(made.header);
  const auto end_of = [width](Index column) { return column + 1 < width ? ',' : '\n'; };
  for (const Index key : keys) out << csv_cell(table.names()[key]) << ',';
  for (Index column = 0; column < width; ++column) out << csv_cell(made.header[column]) << end_of(column);
  for (Index row = 0; row < table.rows(); ++row) {
    for (const Index key : keys) out << csv_cell(table.cell(row, key)) << ',';
    for (Index column = 0; column < width; ++column) out << made.cell(row, column) << end_of(column);
  }
}

}  // namespace

PredictResult predict(const PredictRequest& request, const Context& context) {
  TableModel model = load_table_model(request.model);
  TableEncoder& encoder = *std::visit([](auto& held) { return &held.encoder; }, model);
  if (request.spelling != LabelSpelling::refuse)
    encoder = TableEncoder(encoder.columns(), encoder.unnamed_columns(), request.spelling);
  const Table table = table_for(request, encoder);
  const std::vector<Index> keys = key_columns(table, encoder, request);
  const auto apply = [&](const auto& held) { return predictions_of(held, table, request, context); };
  const Predictions made = naming_file(request.path, [&] { return std::visit(apply, model); });

  std::vector<ColumnNote> used;
  if (!request.label.empty()) used.push_back({request.label, "label"});
  for (const std::string& name : request.places) used.push_back({name, "place"});
  for (const Index key : keys) used.push_back({table.names()[key], "key"});
  PredictResult result = made.result;
  result.out = request.out;
  result.rows = table.rows();
  result.inputs = {record_of(table, encoder, used)};
  write_atomically(request.out, [&](std::ostream& out) { write_predictions(out, table, keys, made); });
  return result;
}

}  // namespace pairrank::app
