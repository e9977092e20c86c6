#pragma once
// Which pairs a model is judged on. Nothing here depends on a model, so one of these serves every candidate.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/learn/holdout.hpp>

namespace pairrank::detail {

/// The rows that one model is fitted on, and the held-out rows over whose pairs it is judged.
struct Fold {
  std::vector<Index> training{};
  std::vector<Index> judged{};
  /// Empty, or a side for each judged row. Then only pairs across sides count, since another fold has the others.
  std::vector<int> sides{};

  /// For two places in `judged`.
  [[nodiscard]] bool counts(Index first, Index second) const { return sides.empty() || sides[first] != sides[second]; }
};

/// The pairs of some folds. No pair is in two of them.
class HeldOutPairs {
 public:
  /// `codes` and `weights`, which may be empty, have an entry for each row of the data and must outlive this.
  HeldOutPairs(std::vector<Fold> folds, std::span<const int> codes, std::span<const double> weights, Holdout holdout)
      : folds_(std::move(folds)), codes_(codes), weights_(weights), holdout_(holdout) {
    genuine_by_row_ = pairs_by_row([&](Index row) { return codes[row]; });
    impostor_by_row_ = pairs_by_row([](Index) { return 0; });
    std::vector<bool> met(codes.size());
    for (Index row = 0; row < std::ssize(codes); ++row) {
      if (impostor_by_row_[row] > 0) {
        ++rows_;
        met[codes[row]] = true;
      }
      impostor_by_row_[row] -= genuine_by_row_[row];
      genuine_ += genuine_by_row_[row] / 2;
      impostor_ += impostor_by_row_[row] / 2;
      mated_rows_ += Index(genuine_by_row_[row] > 0);
    }
    identities_ = std::count(met.begin(), met.end(), true);
  }

  [[nodiscard]] const std::vector<Fold>& folds() const { return folds_; }
  [[nodiscard]] std::span<const int> codes() const { return codes_; }
  [[nodiscard]] Holdout holdout() const { return holdout_; }
  [[nodiscard]] bool weighted() const { return !weights_.empty(); }
  [[nodiscard]] double weight(Index row) const { return weighted() ? weights_[row] : 1; }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index mated_rows() const { return mated_rows_; }
  [[nodiscard]] Index identities() const { return identities_; }
  /// The number of pairs of each kind, or their weight; and the same for those that a row is in.
  [[nodiscard]] double genuine() const { return genuine_; }
  [[nodiscard]] double impostor() const { return impostor_; }
  [[nodiscard]] const std::vector<double>& genuine_by_row() const { return genuine_by_row_; }
  [[nodiscard]] const std::vector<double>& impostor_by_row() const { return impostor_by_row_; }

  /// What is drawn independently, and so what noise is measured over: a row's identity or, for known classes, the row.
  [[nodiscard]] Index unit_of(Index row) const { return holdout_ == Holdout::rows ? row : codes_[row]; }

  /// For each row of the data, the weight of its pairs with the rows that have the same `key_of(row)`.
  [[nodiscard]] std::vector<double> pairs_by_row(auto&& key_of) const {
    std::vector<double> pairs(codes_.size());
    for (const Fold& fold : folds_) {
      std::map<std::pair<std::int64_t, int>, double> totals;  // by key and side
      const auto side_of = [&](Index place) { return fold.sides.empty() ? 0 : fold.sides[place]; };
      for (Index place = 0; place < std::ssize(fold.judged); ++place)
        totals[{key_of(fold.judged[place]), side_of(place)}] += weight(fold.judged[place]);
      for (Index place = 0; place < std::ssize(fold.judged); ++place) {
        const Index row = fold.judged[place];
        const double partners =
            fold.sides.empty() ? totals[{key_of(row), 0}] - weight(row) : totals[{key_of(row), 1 - side_of(place)}];
        pairs[row] += weight(row) * partners;
      }
    }
    return pairs;
  }

 private:
  std::vector<Fold> folds_;
  std::span<const int> codes_;
  std::span<const double> weights_;
  Holdout holdout_;
  std::vector<double> genuine_by_row_;
  std::vector<double> impostor_by_row_;
  double genuine_ = 0;
  double impostor_ = 0;
  Index rows_ = 0;
  Index mated_rows_ = 0;
  Index identities_ = 0;
};

}  // namespace pairrank::detail
