#pragma once

#include <algorithm>
#include <iterator>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/learn/detail/class_sums.hpp>
#include <pairrank/learn/detail/holdout/target_rates.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>

namespace pairrank::detail {

/// At most about `limit` of the rows, and at most `limit_each` of an identity. Identities keep two rows if they can.
inline std::vector<Index> thinned_rows(const RowsByClass& identities, Index limit, Index limit_each,
                                       std::uint64_t seed) {
  std::vector<Index> order = all_rows(identities.classes());
  RandomStream random(seed);
  random.shuffle(order);
  // So that there is a genuine pair.
  const auto repeated = std::ranges::find_if(order, [&](Index code) { return identities.positions(code).size() > 1; });
  if (repeated != order.end()) std::iter_swap(order.begin(), repeated);
  const double share = std::min(1.0, double(limit) / double(identities.rows.size()));
  std::vector<Index> rows;
  for (Index taken = 0; taken < std::ssize(order) && (taken < 2 || std::ssize(rows) < limit); ++taken) {
    std::vector<Index> own(identities.rows_of(order[taken]).begin(), identities.rows_of(order[taken]).end());
    random.shuffle(own);
    const Index wanted = std::clamp<Index>(Index(share * double(own.size())), 2, limit_each);
    rows.insert(rows.end(), own.begin(), own.begin() + std::min(wanted, std::ssize(own)));
  }
  std::ranges::sort(rows);
  return rows;
}

/// Held-out rows, over all of whose pairs embeddings are measured.
class ValidationPairs {
 public:
  /// `weights` is empty, or has an entry for each row of the data, as `codes` has.
  ValidationPairs(std::vector<Index> rows, std::span<const int> codes, std::span<const double> weights,
                  TargetRates target, int threads)
      : rows_(std::move(rows)),
        identities_(take_entries(codes, rows_)),
        counts_(RowsByClass::of(identities_)),
        target_(target),
        threads_(threads) {
    if (!weights.empty()) weights_ = take_entries(weights, rows_);
  }

  [[nodiscard]] const std::vector<Index>& rows() const { return rows_; }
  [[nodiscard]] const PairCounts& counts() const { return counts_; }

  /// NaN if the embeddings have vanished or overflowed.
  template <Real Scalar>
  [[nodiscard]] double loss(const RowMatrix<Scalar>& embeddings, Comparison comparison) const {
    const Eigen::ArrayX<Scalar> squares = embeddings.rowwise().squaredNorm();
    const Scalar least = comparison == Comparison::cosine ? std::numeric_limits<Scalar>::min() : 0;
    if (!(squares >= least && squares < std::numeric_limits<Scalar>::max() / 32).all())
      return std::numeric_limits<double>::quiet_NaN();
    return target_.validation_loss(curve(embeddings, comparison, target_.reach(counts_.impostor)), counts_.impostor);
  }

  template <Real Scalar>
  [[nodiscard]] OperatingPoint point(const RowMatrix<Scalar>& embeddings, Comparison comparison) const {
    return curve(embeddings, comparison, target_.low).at_fpr(target_.low);
  }

 private:
  struct Compared {
    Comparison how;
    [[nodiscard]] Comparison comparison() const { return how; }
  };

  template <Real Scalar>
  [[nodiscard]] RocCurve curve(const RowMatrix<Scalar>& embeddings, Comparison comparison, double max_fpr) const {
    if (weights_.empty())
      return pair_roc(embeddings, identities_, Compared{comparison}, {.max_fpr = max_fpr, .threads = threads_});
    // pair_roc takes only a few distinct weights, so here the scores are listed.
    const LabelledPairs pairs = pairs_within(Cohort(identities_));
    ThreadTeam team("pair_roc", threads_);
    const ProgressCallback silent;
    return with_scorer("pair_roc", embeddings, Compared{comparison}, [&](const Scorer<Scalar>& scorer) {
      return roc_curve(all_scores(scorer, pairs.genuine, {team, silent}),
                       all_scores(scorer, pairs.impostor, {team, silent}), pair_weights(pairs.genuine),
                       pair_weights(pairs.impostor));
    });
  }

  [[nodiscard]] std::vector<double> pair_weights(const PairSet& set) const {
    std::vector<double> products;
    for (Index row = 0; row < std::ssize(set.row_ids); ++row) {
      const Span columns = set.regions.front().columns[row];
      for (Index column = columns.begin; column < columns.end; ++column)
        products.push_back(weights_[set.row_ids[row]] * weights_[set.column_ids[column]]);
    }
    return products;
  }

  std::vector<Index> rows_;
  std::vector<int> identities_;
  std::vector<double> weights_;
  PairCounts counts_;
  TargetRates target_;
  int threads_;
};

}  // namespace pairrank::detail
