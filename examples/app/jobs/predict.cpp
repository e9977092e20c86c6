#include <algorithm>
#include <cmath>
#include <iterator>
#include <ostream>

#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/csv.hpp>
#include <pairrank/tables/places.hpp>

#include "app/append.hpp"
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

/// The places of the model's labels, in its order. Those of a label that `names` leaves out are unknown.
RowMatrix<double> places_of_labels(const Table& table, const std::vector<std::string>& names,
                                   const std::vector<std::string>& labels) {
  const RowMatrix<double> given = places_in(table, names);
  RowMatrix<double> places = RowMatrix<double>::Constant(table.rows(), std::ssize(labels), NAN);
  for (Index k = 0; k < given.cols(); ++k) {
    const Index column = table.column(names[k]);
    const auto label =
        std::ranges::find_if(labels, [&](const auto& name) { return table.find_column(name) == column; });
    if (label == labels.end())
      refuse(option("places"), " names ", excerpt(names[k]), ", which is no label of the model",
             cure("name the columns as in training"));
    places.col(label - labels.begin()) = given.col(k);
  }
  return places;
}

/// A line for each ranking, with its first `top` labels in the columns rank_1, rank_2, ...
void write_rankings(std::ostream& out, const LabelRankings<std::string>& ranked, Index top) {
  std::vector<std::string> cells = ranked.classes;
  for (std::string& cell : cells) cell = csv_cell(cell);
  const Index places = top > 0 ? std::min(top, std::ssize(cells)) : std::ssize(cells);
  const auto end_of = [places](Index place) { return place + 1 < places ? ',' : '\n'; };
  for (Index place = 0; place < places; ++place) out << "rank_" << place + 1 << end_of(place);
  for (const Ranking& ranking : ranked.rankings)
    for (Index place = 0; place < places; ++place) out << cells[ranking[place]] << end_of(place);
}

PredictResult predict_with(const TableScorer& model, const PredictRequest& request, const Context& /*context*/) {
  if (request.top > 0 || !request.label.empty() || !request.places.empty())
    refuse(in_file(request.model), "it gives a score, not labels",
           cure("leave out ", option("top"), ", ", option("label"), " and ", option("places"),
                ", and measure it with pairrank audit"));
  const Table table = table_for(request, model.encoder);
  const TableScores scored = naming_file(request.path, [&] { return score_rows(table, model); });
  for (Index row = 0; row < table.rows(); ++row)
    if (!std::isfinite(scored.scores[row]))
      refuse(in_file(request.path, table.line(row)), "its score overflows", cure("repair the row"));
  write_atomically(request.out, [&](std::ostream& out) {
    out << "score\n";
    for (const double score : scored.scores) out << csv_cell(score) << '\n';
  });
  return {.out = request.out,
          .rows = table.rows(),
          .has_scores = true,
          .inputs = {record_of(table, model.encoder, {})},
          .warnings = scored.notes};
}

PredictResult predict_with(const TableClassifier& model, const PredictRequest& request, const Context& context) {
  const Table table = table_for(request, model.encoder);
  // Kendall's tau needs whole rankings, however few labels are written.
  const Index top = request.places.empty() ? request.top : 0;
  const TableRankings all =
      rank_rows(table, model, {.top = top, .threads = context.threads, .progress = context.progress});
  const LabelRankings<std::string>& ranked = all.ranked;
  PredictResult result{.out = request.out, .rows = table.rows(), .warnings = all.notes};
  if (!std::holds_alternative<SoftmaxClassifier<std::string, float>>(model.ranker))
    result.cyclic_rows = std::count(ranked.cyclic.begin(), ranked.cyclic.end(), true);

  const std::vector<double> equal_weights(table.rows(), 1.0);
  std::vector<ColumnNote> used;
  if (!request.label.empty()) {
    used.push_back({request.label, "label"});
    const std::vector<std::string> labels = table.labels(table.column(request.label));
    result.quality = quality_of(ranked, labels, equal_weights);
    append(result.warnings, unknown_labels(labels, ranked.classes));
  } else if (!request.places.empty()) {
    for (const std::string& name : request.places) used.push_back({name, "place"});
    result.quality = quality_of(ranked, places_of_labels(table, request.places, ranked.classes), equal_weights);
    append(result.warnings, missing_tau(result.quality));
  }
  result.inputs = {record_of(table, model.encoder, used)};
  write_atomically(request.out, [&](std::ostream& out) { write_rankings(out, ranked, request.top); });
  return result;
}

}  // namespace

PredictResult predict(const PredictRequest& request, const Context& context) {
  const TableModel model = load_table_model(request.model);
  return std::visit([&](const auto& held) { return predict_with(held, request, context); }, model);
}

}  // namespace pairrank::app
