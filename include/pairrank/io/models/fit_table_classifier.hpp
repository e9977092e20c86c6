#pragma once
// From a table to a label ranker that can be saved, with an honest measure of it.

#include <iterator>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/io/fit_table_encoder.hpp>
#include <pairrank/io/models/detail/table_targets.hpp>
#include <pairrank/io/models/rank_table.hpp>
#include <pairrank/io/models/table_classifier_fit.hpp>
#include <pairrank/weighting/weights.hpp>

namespace pairrank {
namespace detail {

/// A library error without the "pairrank::function: " that it starts with.
inline std::string_view cause_of(const std::invalid_argument& error) {
  const std::string_view message = error.what();
  return message.starts_with("pairrank::") ? message.substr(message.find(' ') + 1) : message;
}

/// `Targets` is `ClassTargets` or `PlaceTargets`.
template <class Targets>
class TableClassifierFitter {
 public:
  TableClassifierFitter(std::string_view function, const Table& table, Targets targets, std::vector<double> weights,
                        TableClassifierOptions options)
      : function_(function),
        table_(table),
        targets_(std::move(targets)),
        weights_(std::move(weights)),
        options_(std::move(options)) {
    check_length(function, "weights", std::ssize(weights_), "table", table.rows());
    if (options_.validation_share != 0) check_level(function, "validation_share", options_.validation_share);
    for (const std::string& column : targets_.columns()) options_.encoding.ignore.push_back(column);
  }

  [[nodiscard]] TableClassifierFit run() const {
    std::vector<Index> rows = all_rows(table_.rows());
    TableClassifierFit fit = fit_on(rows);
    fit.effective_rows = effective_sample_size(weights_);
    std::erase_if(rows, [&](Index row) { return weights_[row] == 0; });
    targets_.add_doubts(rows, fit.notes);
    for (const ColumnCoding& column : fit.model.encoder.columns())
      note_respelling(column.name, column.categories, fit.notes);
    // A network is meant to use all its steps.
    if (fit.status == FitStatus::step_limit && !std::holds_alternative<MlpLearner>(options_.learner))
      fit.notes.emplace_back("the fit had not converged at its last step; raise `steps` or `l2`");
    if (options_.validation_share > 0) validate(rows, fit);
    return fit;
  }

 private:
  [[nodiscard]] Fit<TableRanker> train(const CodedTable& coded, const std::vector<Index>& rows) const {
    try {
      return targets_.train(coded, rows, take_entries(weights_, rows), options_);
    } catch (const std::invalid_argument& error) {
      reject(function_, table_.path().string(), ": ", cause_of(error));
    }
  }

  [[nodiscard]] TableClassifierFit fit_on(const std::vector<Index>& rows) const {
    TableEncoderOptions encoding = options_.encoding;
    encoding.rows = rows;
    auto [encoder, notes] = fit_table_encoder(table_, encoding);
    const CodedTable coded(table_, encoder);
    notes.insert(notes.end(), coded.notes().begin(), coded.notes().end());
    Fit<TableRanker> ranker = train(coded, rows);
    if (ranker.status == FitStatus::diverged)
      reject(function_, table_.path().string(), ": training diverged", cure("lower ", option("learning_rate")));
    return {.model = {std::move(encoder), std::move(ranker.model)}, .status = ranker.status, .notes = std::move(notes)};
  }

  /// Fits again on some of `rows`, and ranks the others.
  void validate(const std::vector<Index>& rows, TableClassifierFit& fit) const {
    try {
      const RowSplit positions = targets_.split(rows, {options_.validation_share, options_.classifier.seed});
      const std::vector<Index> held_out = take_entries(rows, positions.held_out);
      if (held_out.empty()) return;
      const TableClassifier second = fit_on(take_entries(rows, positions.training)).model;
      const RankLabelsOptions ranking{.top = Targets::kPlacesJudged, .threads = options_.classifier.threads};
      fit.held_out_rankings = rank_coded_rows(CodedTable(table_, second.encoder), held_out, second.ranker, ranking);
      fit.held_out_weights = take_entries(weights_, held_out);
      targets_.record_held_out(held_out, fit);
    } catch (const std::invalid_argument& error) {
      // The model is sound even where a part of its table is too small to fit on.
      fit.notes.push_back(concatenate("the model could not be validated: ", cause_of(error)));
    }
  }

  std::string_view function_;
  const Table& table_;
  Targets targets_;
  std::vector<double> weights_;
  TableClassifierOptions options_;
};

}  // namespace detail

/// Learns to rank the values of the column `label` from the other columns. `weights` has one entry for each row.
/// @throws std::invalid_argument if the table has no such column or a single class, or if training diverges.
[[nodiscard]] inline TableClassifierFit fit_table_classifier(const Table& table, const std::string& label,
                                                             const std::vector<double>& weights,
                                                             const TableClassifierOptions& options = {}) {
  detail::ClassTargets targets(table, label);
  return detail::TableClassifierFitter("fit_table_classifier", table, std::move(targets), weights, options).run();
}

/// The same from whole or partial rankings. Each of the columns `places` is a label, and gives its place in each row,
/// as for `places_in` and `fit_ovo_from_places`. The model ranks the names of those columns.
[[nodiscard]] inline TableClassifierFit fit_table_classifier_from_places(const Table& table,
                                                                         const std::vector<std::string>& places,
                                                                         const std::vector<double>& weights,
                                                                         const TableClassifierOptions& options = {}) {
  constexpr std::string_view kName = "fit_table_classifier_from_places";
  if (places.size() < 2) reject(kName, option("places"), " needs two columns or more, one for each label");
  return detail::TableClassifierFitter(kName, table, detail::PlaceTargets(table, places), weights, options).run();
}

}  // namespace pairrank
