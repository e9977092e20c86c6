#include <algorithm>
#include <iterator>
#include <utility>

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

Predictions predictions_of(const TableScorer& model, const Table& table, const PredictRequest& request,
                           const Context& /*context*/) {
  if (request.top > 0 || !request.label.empty() || !request.places.empty() || request.probabilities)
    refuse(in_file(request.model), "it gives a score, not labels",
           cure("leave out ", option("top"), ", ", option("probabilities"), ", ", option("label"), " and ",
                option("places"), ", and measure it with pairrank audit"));
  return score_rows(table, model);
}

bool has_duels(const TableClassifier& model) {
  return !std::holds_alternative<SoftmaxClassifier<std::string, float>>(model.ranker);
}

Predictions predictions_of(const TableClassifier& model, const Table& table, const PredictRequest& request,
                           const Context& context) {
  if (request.probabilities && has_duels(model) && !model.gives_odds)
    refuse(in_file(request.model), "its duels give no probabilities: they are SVMs, or from places, or of pairrank 0.1",
           cure("fit logistic or mlp duels to labels"), cure("leave out ", option("probabilities")));
  // Kendall's tau needs whole rankings, however few labels are written.
  const Index top = request.places.empty() ? request.top : 0;
  TableRankings all = rank_rows(table, model, {.top = top, .threads = context.threads, .progress = context.progress});
  const Index classes = std::ssize(all.ranked.classes);
  return {.ranked = std::move(all.ranked),
          .places = request.top > 0 ? std::min(request.top, classes) : classes,
          .probabilities = request.probabilities ? probabilities_of(table, model) : RowMatrix<double>(),
          .notes = all.notes};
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
  const auto* const classifier = std::get_if<TableClassifier>(&model);
  PredictResult result{.out = request.out,
                       .rows = table.rows(),
                       .has_scores = classifier == nullptr,
                       .inputs = {record_of(table, encoder, used)},
                       .warnings = made.notes};
  const LabelRankings<std::string>& ranked = made.ranked;
  if (classifier != nullptr && has_duels(*classifier))
    result.cyclic_rows = std::count(ranked.cyclic.begin(), ranked.cyclic.end(), true);
  if (!request.label.empty() || !request.places.empty())
    naming_file(request.path, [&] {
      const Targets truth = read_targets_for(ranked.classes, table, request.label, request.places, encoder.spelling());
      result.quality = quality_of(ranked, truth);
      append(result.warnings, unknown_labels(truth.labels, ranked.classes));
      append(result.warnings, missing_tau(result.quality));
    });
  write_predictions(request.out, table, keys, made);
  return result;
}

}  // namespace pairrank::app
