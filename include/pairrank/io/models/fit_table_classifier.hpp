#pragma once
// From a table to a label ranker that can be saved, with an honest measure of it.

#include <algorithm>
#include <concepts>
#include <iterator>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/io/detail/label_doubts.hpp>
#include <pairrank/io/fit_table_encoder.hpp>
#include <pairrank/io/grouped_table.hpp>
#include <pairrank/io/models/table_classifier_fit.hpp>
#include <pairrank/io/table.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/weighting/weights.hpp>

namespace pairrank {
namespace detail {

/// Values are matched as typed, so Yes and yes would be two classes or two categories.
inline void note_respelling(const std::string& column, std::span<const std::string> values,
                            std::vector<std::string>& notes) {
  std::map<std::string, std::string_view> first_spellings;
  for (const std::string& value : values) {
    const auto [first, is_new] = first_spellings.try_emplace(plain_label(value), value);
    if (is_new) continue;
    notes.push_back(concatenate("column ", excerpt(column), " has both ", excerpt(first->second), " and ",
                                excerpt(value), ", which count as two values; if they are one, spell them alike"));
    return;
  }
}

/// A library error without the "pairrank::function: " that it starts with.
inline std::string_view cause_of(const std::invalid_argument& error) {
  const std::string_view message = error.what();
  return message.starts_with("pairrank::") ? message.substr(message.find(' ') + 1) : message;
}

class TableClassifierFitter {
 public:
  TableClassifierFitter(const Table& table, const std::string& label, std::vector<double> weights,
                        TableClassifierOptions options)
      : table_(table),
        label_(label),
        labels_(table.labels(table.column(label))),
        weights_(std::move(weights)),
        options_(std::move(options)) {
    check_length(kFunction, "weights", std::ssize(weights_), "table", table.rows());
    if (options_.validation_share != 0) check_level(kFunction, "validation_share", options_.validation_share);
    options_.encoding.ignore.push_back(label);
  }

  [[nodiscard]] TableClassifierFit run() const {
    TableClassifierFit fit = fit_on(all_rows(table_.rows()));
    fit.effective_rows = effective_sample_size(weights_);
    note_respelling(label_, std::visit([](const auto& ranker) { return ranker.classes(); }, fit.model.ranker),
                    fit.notes);
    for (const ColumnCoding& column : fit.model.encoder.columns())
      note_respelling(column.name, column.categories, fit.notes);
    // A network is meant to use all its steps.
    if (fit.status == FitStatus::step_limit && !std::holds_alternative<MlpLearner>(options_.learner))
      fit.notes.emplace_back("the fit had not converged at its last step; raise `steps` or `l2`");
    validate(fit);
    return fit;
  }

 private:
  static constexpr const char* kFunction = "fit_table_classifier";

  [[nodiscard]] Fit<TableRanker> fit_ranker(const RowMatrix<float>& features, const std::vector<Index>& rows) const {
    const std::vector<std::string> labels = take_entries(labels_, rows);
    const std::vector<double> weights = take_entries(weights_, rows);
    const auto held = [](auto typed) { return Fit<TableRanker>{std::move(typed.model), typed.status}; };
    const auto with = [&]<class Learner>(const Learner& learner) -> Fit<TableRanker> {
      if (!options_.softmax) return held(fit_ovo(features, labels, weights, learner, options_.classifier));
      if constexpr (std::same_as<Learner, SvmLearner>) {
        reject(kFunction, "an SVM has no softmax form; fit duels, or choose another learner");
      } else {
        return held(fit_softmax(features, labels, weights, learner, options_.classifier));
      }
    };
    try {
      return std::visit(with, options_.learner);
    } catch (const std::invalid_argument& error) {
      reject(kFunction, table_.path().string(), ": ", cause_of(error));
    }
  }

  [[nodiscard]] TableClassifierFit fit_on(const std::vector<Index>& rows) const {
    TableEncoderOptions encoding = options_.encoding;
    encoding.rows = rows;
    auto [encoder, notes] = fit_table_encoder(table_, encoding);
    const TableFeatures features = encoder.transform(table_);
    notes.insert(notes.end(), features.notes.begin(), features.notes.end());
    Fit<TableRanker> ranker = fit_ranker(take_rows(features.rows.cast<float>(), rows), rows);
    if (ranker.status == FitStatus::diverged)
      reject(kFunction, table_.path().string(), ": training diverged; lower `learning_rate`");
    return {.model = {std::move(encoder), std::move(ranker.model)}, .status = ranker.status, .notes = std::move(notes)};
  }

  /// Splits the rows whose weight is above 0. Each class keeps one to train on.
  [[nodiscard]] RowSplit split(std::vector<std::string>& notes) const {
    std::vector<Index> counted = all_rows(table_.rows());
    std::erase_if(counted, [&](Index row) { return weights_[row] == 0; });
    const auto [codes, classes] = encode_labels(take_entries(labels_, counted));
    std::vector<Index> training_rows(classes.size());
    for (const int code : codes) ++training_rows[code];
    if (const auto alone = std::ranges::find(training_rows, 1); alone != training_rows.end())
      notes.push_back(concatenate("only one row stands for ", std::ranges::count(training_rows, 1), " of the ",
                                  classes.size(), " classes, such as ", excerpt(classes[alone - training_rows.begin()]),
                                  "; check that `label` names classes, spelt alike"));
    if (options_.validation_share == 0) return {};

    RowSplit places = split_within_classes(codes, {options_.validation_share, options_.classifier.seed});
    std::vector<Index> held_out;
    for (const Index place : places.held_out) {
      Index& left = training_rows[codes[place]];
      if (left > 1) {
        --left;
        held_out.push_back(place);
      } else {
        places.training.push_back(place);
      }
    }
    return {.training = take_entries(counted, places.training), .held_out = take_entries(counted, held_out)};
  }

  void validate(TableClassifierFit& fit) const {
    constexpr Index kTop = 5;  // the top-5 error is the deepest that is commonly quoted
    const RowSplit rows = split(fit.notes);
    if (rows.held_out.empty()) return;
    try {
      const TableClassifier second = fit_on(rows.training).model;
      const RowMatrix<float> features = take_rows(second.encoder.transform(table_).rows.cast<float>(), rows.held_out);
      fit.held_out_rankings =
          rank_labels(features, second.ranker, {.top = kTop, .threads = options_.classifier.threads});
      fit.held_out_labels = take_entries(labels_, rows.held_out);
      fit.held_out_weights = take_entries(weights_, rows.held_out);
    } catch (const std::invalid_argument& error) {
      // The model is sound even where a part of its table is too small to fit on.
      fit.notes.push_back(concatenate("the model could not be validated: ", cause_of(error)));
    }
  }

  const Table& table_;
  std::string label_;
  std::vector<std::string> labels_;
  std::vector<double> weights_;
  TableClassifierOptions options_;
};

}  // namespace detail

/// Learns to rank the values of the column `label` from the other columns. `weights` has one entry for each row.
/// @throws std::invalid_argument if the table has no such column or a single class, or if training diverges.
[[nodiscard]] inline TableClassifierFit fit_table_classifier(const Table& table, const std::string& label,
                                                             const std::vector<double>& weights,
                                                             const TableClassifierOptions& options = {}) {
  return detail::TableClassifierFitter(table, label, weights, options).run();
}

}  // namespace pairrank
