#pragma once
// From a table to a label ranker, and from that to the rankings of another table's rows.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/labelrank/places.hpp>
#include <pairrank/tables/detail/sparse_learning.hpp>
#include <pairrank/tables/places.hpp>
#include <pairrank/tables/table_models.hpp>

namespace pairrank {
namespace detail {

/// Trains on some rows of a table: on a matrix of their features, or without one if it would be sparse.
class TableTrainer {
 public:
  /// `targets` are the columns that say what to learn.
  TableTrainer(std::string_view function, const Table& table, std::span<const std::string> targets,
               const std::vector<double>& weights, const TableClassifierOptions& options)
      : function_(function),
        options_(options),
        encoding_(fit_table_encoder(table, without(targets, options.encoding))),
        coded_(table, encoding_.model),
        rows_(options.encoding.rows.empty() ? all_rows(table.rows()) : options.encoding.rows) {
    check_length(function, "weights", std::ssize(weights), "table", table.rows());
    weights_ = weights_as_counts(function, take_entries(weights, rows_), std::ssize(rows_));
  }

  [[nodiscard]] TableClassifierFit from_labels(const std::vector<std::string>& labels) const {
    const auto counted = counted_classes(function_, std::ssize(rows_), take_entries(labels, rows_), weights_);
    const auto& [classes, sample] = counted;
    return options_.softmax ? train_softmax(classes, sample) : train_duels_of(classes, duels_of_classes(sample));
  }

  [[nodiscard]] TableClassifierFit from_places(const std::vector<std::string>& labels,
                                               const RowMatrix<double>& all_places) const {
    if (options_.softmax)
      reject(function_, "a softmax learns from one label for each row", cure("fit duels to learn from places"));
    const RowMatrix<double> places = take_rows(all_places, rows_);
    const PlacedDuels placed(function_, places, weights_);
    if (const auto label = placed.unplaced_label())
      reject(function_, "no row orders ", excerpt(labels[*label]), " against another label",
             cure("leave it out of ", option("places")));
    return train_duels_of(labels, placed.duels());
  }

 private:
  static TableEncoderOptions without(std::span<const std::string> targets, TableEncoderOptions encoding) {
    encoding.ignore.insert(encoding.ignore.end(), targets.begin(), targets.end());
    return encoding;
  }

  /// Whether a matrix of these rows would be both large and mostly zeros, as with a column of many categories.
  [[nodiscard]] bool is_sparse(std::span<const Index> rows) const {
    constexpr Index kSmallMatrix = Index(1) << 22;  // entries
    constexpr Index kZerosForEachValue = 12;
    Index most_values = 0;
    for (const ColumnCoding& coding : encoding_.model.columns()) most_values += 1 + coding.ramps();
    return std::ssize(rows) * width() > kSmallMatrix && width() > (kZerosForEachValue + 1) * most_values;
  }

  template <class Learner>
  [[nodiscard]] auto train_sparse_duels(const Duels& duels, const Learner& learner) const {
    check_duels_fit<float>(function_, duels.classes, width(), learner, options_.classifier);
    ThreadTeam team(function_, options_.classifier.threads);
    const auto train = [&](Index position, int /*thread*/, std::uint64_t seed) {
      const DuelRows own = duels.rows_of(DuelCursor(position));
      const SparseRows rows(coded_, take_entries(rows_, own.rows));
      return train_learner(learner, SparseSample{rows, own.positive, own.weights, seed});
    };
    return train_each<ClassifierOf<Learner, float>>(duel_count(duels.classes), team, options_.classifier, train);
  }

  /// The rows of `duels` are positions in `rows_`.
  [[nodiscard]] TableClassifierFit train_duels_of(const std::vector<std::string>& classes, const Duels& duels) const {
    const auto with = [&]<class Learner>(const Learner& learner) {
      auto all = is_sparse(rows_)
                     ? train_sparse_duels(duels, learner)
                     : train_duels<float>(function_, coded_.dense(rows_), duels, learner, options_.classifier);
      using Ranker = OvoRanker<std::string, ClassifierOf<Learner, float>>;
      return result(Ranker(classes, width(), std::move(all.model)), all.status);
    };
    return std::visit(with, options_.learner);
  }

  /// Likewise those of `sample`.
  [[nodiscard]] TableClassifierFit train_softmax(const std::vector<std::string>& classes,
                                                 const WeightedClasses& sample) const {
    const std::vector<Index> rows = take_entries(rows_, sample.rows);
    const ClassifierOptions& options = options_.classifier;
    const auto with = [&]<class Learner>(const Learner& learner) -> TableClassifierFit {
      if constexpr (std::same_as<Learner, SvmLearner>) {
        reject(function_, "an SVM has no softmax form", cure("fit duels"), cure("choose another learner"));
      } else {
        check_logits_fit<float, Learner>(sample, width(), options);
        auto fit = is_sparse(rows) ? fit_logits<float>(SparseRows(coded_, rows), sample, learner, options)
                                   : fit_logits<float>(RowsRef<float>(coded_.dense(rows)), sample, learner, options);
        return result(SoftmaxClassifier<std::string, float>(classes, std::move(fit.model)), fit.status);
      }
    };
    return std::visit(with, options_.learner);
  }

  [[nodiscard]] Index width() const { return encoding_.model.width(); }

  [[nodiscard]] TableClassifierFit result(TableRanker ranker, FitStatus status) const {
    if (status == FitStatus::diverged) reject(function_, "training diverged", cure("lower ", option("learning_rate")));
    std::vector<Warning> notes = encoding_.notes;
    notes.insert(notes.end(), coded_.notes().begin(), coded_.notes().end());
    return {{encoding_.model, std::move(ranker)}, status, std::move(notes)};
  }

  std::string_view function_;
  const TableClassifierOptions& options_;
  TableEncoderFit encoding_;
  CodedTable<float> coded_;
  std::vector<Index> rows_;
  std::vector<double> weights_;  ///< Those of `rows_`.
};

}  // namespace detail

/// Learns to rank the values of the column `label` from the other columns. `weights` has one entry for each row,
/// which counts as that many rows. Weights that average under 1 are first scaled to average 1.
/// @throws std::invalid_argument if the table has no such column or a single class, or if training diverges.
[[nodiscard]] inline TableClassifierFit fit_table_classifier(const Table& table, const std::string& label,
                                                             const std::vector<double>& weights,
                                                             const TableClassifierOptions& options = {}) {
  const std::vector<std::string> labels = labels_in(table, label, "classes", options.encoding.spelling);
  TableClassifierFit fit =
      detail::TableTrainer("fit_table_classifier", table, {&label, 1}, weights, options).from_labels(labels);
  fit.model.gives_odds = !std::holds_alternative<SvmLearner>(options.learner);
  return fit;
}

/// The same from whole or partial rankings. `places` names their columns, as for `rankings_in`.
[[nodiscard]] inline TableClassifierFit fit_table_classifier_from_places(const Table& table,
                                                                         const std::vector<std::string>& places,
                                                                         const std::vector<double>& weights,
                                                                         const TableClassifierOptions& options = {}) {
  const TablePlaces given = rankings_in(table, places, options.encoding.spelling);
  return detail::TableTrainer("fit_table_classifier_from_places", table, places, weights, options)
      .from_places(given.labels, given.places);
}

/// Ranks the labels of the chosen `rows` of a table, or else of all. Only a block of a few MiB has its features in
/// memory at any time. It throws as `TableEncoder::transform` and `rank_labels` do.
[[nodiscard]] inline TableRankings rank_table(const Table& table, const TableClassifier& model,
                                              const RankLabelsOptions& options = {}, std::vector<Index> rows = {}) {
  constexpr Index kBlockEntries = Index(1) << 20;
  constexpr Index kFewestRows = 1024;  // enough to share among threads
  detail::check_row_numbers("rank_table", "rows", rows, table.rows());
  if (rows.empty()) rows = detail::all_rows(table.rows());
  const detail::CodedTable<float> coded(table, model.encoder);
  const Index step = std::max(kBlockEntries / model.encoder.width(), kFewestRows);
  LabelRankings<std::string> all;
  for (Index first = 0; first < std::ssize(rows); first += step) {
    detail::report_or_cancel(options.progress, {"rows ranked", first, std::ssize(rows)});
    const RowMatrix<float> features =
        coded.dense(std::span(rows).subspan(first, std::min(step, std::ssize(rows) - first)));
    auto block = rank_labels(features, model.ranker, {.top = options.top, .threads = options.threads});
    all.classes = std::move(block.classes);
    for (Ranking& ranking : block.rankings) all.rankings.push_back(std::move(ranking));
    all.cyclic.insert(all.cyclic.end(), block.cyclic.begin(), block.cyclic.end());
  }
  return {std::move(all), coded.notes()};
}

}  // namespace pairrank
