#pragma once
// What a table says of each row's labels: its one class, or the places of several.

#include <algorithm>
#include <iterator>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/io/label_spelling.hpp>
#include <pairrank/io/models/detail/table_ranker_training.hpp>
#include <pairrank/io/places_table.hpp>
#include <pairrank/labelrank/places.hpp>

namespace pairrank::detail {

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

class ClassTargets {
 public:
  /// The top-5 error is the deepest that is commonly quoted.
  static constexpr Index kPlacesJudged = 5;

  ClassTargets(const Table& table, std::string label)
      : label_(std::move(label)), labels_(table.labels(table.column(label_))) {}

  [[nodiscard]] std::vector<std::string> columns() const { return {label_}; }

  /// `weights` are those of `rows`.
  [[nodiscard]] Fit<TableRanker> train(const CodedTable& coded, std::span<const Index> rows,
                                       const std::vector<double>& weights,
                                       const TableClassifierOptions& options) const {
    const auto [classes, sample] = counted_classes("fit_ovo", std::ssize(rows), take_entries(labels_, rows), weights);
    if (options.softmax) return train_table_softmax(coded, rows, classes, sample, options);
    return train_table_duels(coded, rows, classes, duels_of_classes(sample), options);
  }

  void add_doubts(std::span<const Index> rows, std::vector<std::string>& notes) const {
    const auto [codes, classes] = encode_labels(take_entries(labels_, rows));
    note_respelling(label_, classes, notes);
    const std::vector<Index> sizes = class_sizes(codes, std::ssize(classes));
    if (const auto alone = std::ranges::find(sizes, 1); alone != sizes.end())
      notes.push_back(concatenate("only one row stands for ", std::ranges::count(sizes, 1), " of the ", classes.size(),
                                  " classes, such as ", excerpt(classes[alone - sizes.begin()]),
                                  "; check that `label` names classes, spelt alike"));
  }

  /// Splits the positions in `rows`. Each class keeps one to train on.
  [[nodiscard]] RowSplit split(std::span<const Index> rows, const SplitOptions& options) const {
    const auto [codes, classes] = encode_labels(take_entries(labels_, rows));
    std::vector<Index> left = class_sizes(codes, std::ssize(classes));
    const RowSplit drawn = split_within_classes(codes, options);
    RowSplit kept{.training = drawn.training};
    for (const Index position : drawn.held_out)
      (--left[codes[position]] > 0 ? kept.held_out : kept.training).push_back(position);
    return kept;
  }

  void record_held_out(std::span<const Index> rows, TableClassifierFit& fit) const {
    fit.held_out_labels = take_entries(labels_, rows);
  }

 private:
  static std::vector<Index> class_sizes(std::span<const int> codes, Index classes) {
    std::vector<Index> sizes(classes);
    for (const int code : codes) ++sizes[code];
    return sizes;
  }

  std::string label_;
  std::vector<std::string> labels_;
};

/// The members are those of `ClassTargets`.
class PlaceTargets {
 public:
  static constexpr Index kPlacesJudged = 0;  // all

  PlaceTargets(const Table& table, std::vector<std::string> names) : names_(std::move(names)) {
    for (std::string& name : names_) name = table.names()[table.column(name)];
    std::ranges::sort(names_);
    places_ = places_in(table, names_);
  }

  [[nodiscard]] std::vector<std::string> columns() const { return names_; }

  [[nodiscard]] Fit<TableRanker> train(const CodedTable& coded, std::span<const Index> rows,
                                       const std::vector<double>& weights,
                                       const TableClassifierOptions& options) const {
    if (options.softmax)
      reject(kName, "a softmax learns from one label for each row", cure("fit duels to learn from places"));
    const RowMatrix<double> places = take_rows(places_, rows);
    const std::vector<double> checked = given_weights(kName, weights, places.rows());
    const PlacedDuels placed(kName, places, checked);
    if (const auto label = placed.unplaced_label())
      reject(kName, "no row orders ", excerpt(names_[*label]), " against another label",
             cure("leave it out of ", option("places")));
    return train_table_duels(coded, rows, names_, placed.duels(), options);
  }

  void add_doubts(std::span<const Index> rows, std::vector<std::string>& notes) const {
    std::vector<DuelCursor> unseen;
    for (Index position = 0; position < duel_count(places_.cols()); ++position) {
      const DuelCursor duel(position);
      const auto orders = [&](Index row) { return are_ordered(places_(row, duel.low), places_(row, duel.high)); };
      if (std::ranges::none_of(rows, orders)) unseen.push_back(duel);
    }
    if (unseen.empty()) return;
    notes.push_back(concatenate("no row orders ", unseen.size(), " of the ", duel_count(places_.cols()),
                                " pairs of labels, such as ", excerpt(names_[unseen[0].low]), " and ",
                                excerpt(names_[unseen[0].high]),
                                "; the one that wins more often against the other labels is favoured"));
  }

  [[nodiscard]] static RowSplit split(std::span<const Index> rows, const SplitOptions& options) {
    return split_within_classes(std::vector<int>(rows.size()), options);
  }

  void record_held_out(std::span<const Index> rows, TableClassifierFit& fit) const {
    fit.held_out_places = take_rows(places_, rows);
  }

 private:
  static constexpr const char* kName = "fit_ovo_from_places";
  std::vector<std::string> names_;  ///< Ascending, as a ranker's classes are.
  RowMatrix<double> places_;
};

}  // namespace pairrank::detail
