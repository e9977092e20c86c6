#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/batch.hpp>
#include <pairrank/pairs/product.hpp>
#include <pairrank/proc/detail/smoothed_fnr.hpp>
#include <pairrank/proc/loss.hpp>

namespace pairrank {

/// `ProcLoss` on cosines, where the rows of recent batches are further impostors. A batch of b rows with a memory of m
/// can then aim down to an FPR of about 16 / (b m). It is for fine-tuning: where a network moves fast, the stale rows
/// do harm. An identity must have one number in all batches. Models `BatchLoss`.
template <Real Scalar = float>
class ProcLossWithMemory {
 public:
  /// @throws std::invalid_argument for fewer than 1 `rows`, or a comparison other than the cosine.
  ProcLossWithMemory(ProcLoss loss, Index rows) : loss_(loss), most_rows_(rows) {
    detail::check_at_least(kName, "memory", rows, 1);
    if (loss.comparison != Comparison::cosine)
      reject(kName, option("memory"), " holds only directions", cure("set ", option("comparison"), " to cosine"));
  }

  /// @throws std::invalid_argument as `ProcLoss` does, or for rows of another length than those remembered.
  double operator()(const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) {
    const Index count = batch.scores.rows();
    const Eigen::VectorX<Scalar> inverse_lengths = remember(batch);
    const auto own = rows_.topRows(count);
    const RowMatrix<Scalar> scores = detail::product(own, rows_.transpose());
    RowMatrix<Scalar> slopes = RowMatrix<Scalar>::Zero(count, rows_.rows());
    RowMatrix<Scalar> as_mates = RowMatrix<Scalar>::Zero(count, count);
    RowMatrix<Scalar> as_strangers = slopes;
    detail::ScoreClass<Scalar> genuine;
    detail::ScoreClass<Scalar> impostor;
    for (Index row = 0; row < count; ++row) {
      for (Index other = 0; other < rows_.rows(); ++other) {
        const bool is_mate = identities_[other] == identities_[row];
        as_strangers(row, other) = is_mate ? 0 : weights_[other];
        if (is_mate && other < count && other != row) as_mates(row, other) = Scalar(batch.mate_weight(other));
      }
      const auto append = [&](detail::ScoreClass<Scalar>& side, const RowMatrix<Scalar>& partners) {
        side.append(
            {scores.row(row).data(), slopes.row(row).data(), partners.row(row).data(), weights_[row], partners.cols()},
            double(weights_[row] * partners.row(row).sum()));
      };
      append(genuine, as_mates);
      append(impostor, as_strangers);
    }
    const double value = detail::add_proc_loss<Scalar>(loss_, genuine, impostor, batch, gradient, {});
    // Only the first row of each pair is moved, so it moves for both.
    const RowMatrix<Scalar> pulls = detail::product(slopes, rows_);
    for (Index row = 0; row < count; ++row)
      gradient.scores.row(row) +=
          2 * inverse_lengths[row] * (pulls.row(row) - pulls.row(row).dot(own.row(row)) * own.row(row));
    return value;
  }

 private:
  static constexpr const char* kName = "ProcLossWithMemory";

  /// Puts the batch, scaled to length 1, before the rows that are kept. Returns what each was multiplied by.
  Eigen::VectorX<Scalar> remember(const Batch<Scalar>& batch) {
    const RowMatrix<Scalar>& fresh = batch.scores;
    const Index kept = std::min(rows_.rows(), most_rows_);
    if (kept > 0 && fresh.cols() != rows_.cols())
      reject(kName, "the batch has ", fresh.cols(), " columns, and the earlier ones had ", rows_.cols(),
             cure("give each network a loss of its own"));
    RowMatrix<Scalar> rows(fresh.rows() + kept, fresh.cols());
    Eigen::VectorX<Scalar> inverse_lengths(fresh.rows());
    for (Index row = 0; row < fresh.rows(); ++row) {
      const Scalar length = fresh.row(row).norm();
      inverse_lengths[row] = length > 0 ? 1 / length : 0;
      rows.row(row) = inverse_lengths[row] * fresh.row(row);
    }
    if (kept > 0) rows.bottomRows(kept) = rows_.topRows(kept);
    rows_.swap(rows);
    identities_.resize(kept);
    identities_.insert(identities_.begin(), batch.identities.begin(), batch.identities.end());
    weights_.resize(kept);
    weights_.insert(weights_.begin(), batch.weights.begin(), batch.weights.end());
    return inverse_lengths;
  }

  ProcLoss loss_;
  Index most_rows_;
  RowMatrix<Scalar> rows_;  ///< The newest first, as are the next two.
  std::vector<int> identities_;
  std::vector<Scalar> weights_;
};

}  // namespace pairrank
