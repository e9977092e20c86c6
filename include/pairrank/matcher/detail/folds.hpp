#pragma once
// The folds of the cross-validation. A pair can be judged only by a model that saw neither of its identities, so plain
// folds judge only the pairs within each fold. Small data cannot spare the others: it is dealt into parts, and every
// two parts are held out together.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/learn/detail/holdout/held_out_pairs.hpp>
#include <pairrank/learn/holdout.hpp>
#include <pairrank/learn/splits.hpp>

namespace pairrank::detail {

/// Six parts make 15 folds, each of which trains on two thirds of the data. It is also the fewest identities to fold.
inline constexpr Index kFoldParts = 6;

/// The most rows that one fold judges, which bounds the cost of a candidate however large the data.
inline Index judged_limit(double fpr) {
  constexpr double kPlentyOfAccepts = 2000;  // more false accepts than this only cost memory
  constexpr double kEnoughAccepts = 100;     // at a low rate, the rows must grow to give these
  constexpr Index kFewestRows = 600;         // for the genuine pairs' sake
  constexpr Index kUsualRows = 2400;
  const Index usual = std::clamp(rows_for_false_accepts(kPlentyOfAccepts, fpr), kFewestRows, kUsualRows);
  return std::max(usual, rows_for_false_accepts(kEnoughAccepts, fpr));
}

class FoldPlanner {
 public:
  /// It deals `rows`, among which are at least `kFoldParts` of the units to hold out. `sessions` may be empty.
  FoldPlanner(std::span<const int> codes, std::span<const int> sessions, std::span<const Index> rows,
              const HoldoutOptions& options)
      : codes_(codes), sessions_(sessions), rows_(rows), options_(options) {}

  /// The folds, and how many of the first are enough for a trial run.
  [[nodiscard]] std::pair<std::vector<Fold>, Index> plan() const {
    constexpr Index kFewIdentities = 100;  // among fewer, a few pairs of people make most of the false accepts
    constexpr double kFewErrors = 60;      // fewer chances of either error leave its rate unsure by over an eighth
    if (options_.holdout == Holdout::rows || RowsByClass::of(codes_, rows_).classes() >= kFewIdentities) {
      const HeldOutPairs plain(plain_folds(), codes_, {}, options_.holdout, sessions_);
      if (plain.impostor() * options_.fpr >= kFewErrors && plain.genuine() >= kFewErrors) return {plain.folds(), 1};
    }
    return {paired_folds(), kFoldParts / 2};
  }

 private:
  [[nodiscard]] std::vector<RowSplit> deal(Index count) const {
    const std::vector<int> codes = take_entries(codes_, rows_);
    std::vector<RowSplit> splits =
        options_.holdout == Holdout::rows
            ? folds_within_classes(codes, {std::min(count, std::ssize(codes)), options_.seed})
            : folds_by_identity(codes, {count, options_.seed});
    for (RowSplit& split : splits) split = {take_entries(rows_, split.training), take_entries(rows_, split.held_out)};
    return splits;
  }

  [[nodiscard]] std::vector<Index> thinned(std::span<const Index> rows, Index limit) const {
    return thinned_rows(RowsByClass::of(codes_, rows), limit, options_.seed);
  }

  [[nodiscard]] std::vector<Fold> plain_folds() const {
    constexpr double kMostFolds = 20;
    std::vector<Fold> folds;
    for (RowSplit& split : deal(Index(std::min(std::ceil(1 / options_.share), kMostFolds))))
      folds.push_back({std::move(split.training), thinned(split.held_out, judged_limit(options_.fpr))});
    return folds;
  }

  [[nodiscard]] std::vector<Fold> paired_folds() const {
    const std::vector<RowSplit> parts = deal(kFoldParts);
    std::vector<Fold> folds;
    // These hold each part out once, so they judge the pairs within the parts too.
    for (Index first = 0; first < kFoldParts; first += 2) {
      folds.push_back(without(parts[first], parts[first + 1]));
      folds.back().sides.clear();
    }
    for (Index first = 0; first < kFoldParts; ++first)
      for (Index second = first + (first % 2 == 0 ? 2 : 1); second < kFoldParts; ++second)
        folds.push_back(without(parts[first], parts[second]));
    return folds;
  }

  [[nodiscard]] Fold without(const RowSplit& first, const RowSplit& second) const {
    const std::vector<Index> left = thinned(first.held_out, judged_limit(options_.fpr) / 2);
    const std::vector<Index> right = thinned(second.held_out, judged_limit(options_.fpr) / 2);
    Fold fold;
    std::ranges::set_intersection(first.training, second.training, std::back_inserter(fold.training));
    std::ranges::merge(left, right, std::back_inserter(fold.judged));
    for (const Index row : fold.judged) fold.sides.push_back(int(std::ranges::binary_search(right, row)));
    return fold;
  }

  std::span<const int> codes_;
  std::span<const int> sessions_;
  std::span<const Index> rows_;
  HoldoutOptions options_;
};

}  // namespace pairrank::detail
