#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/learn/batch.hpp>
#include <pairrank/pairs/product.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank::detail {

/// For rows listed by identity, where each row's identity ends: row i is genuine with i + 1 to ends[i] - 1.
inline std::vector<Index> identity_ends(std::span<const int> identities) {
  std::vector<Index> ends(identities.size());
  const RowsByClass grouped = RowsByClass::of(identities);
  for (Index code = 0; code < grouped.classes(); ++code)
    for (const Index row : grouped.rows_of(code)) ends[row] = grouped.rows_of(code).back() + 1;
  return ends;
}

/// The step from a batch of embeddings to the scores of its pairs, and back for the gradient. It lists the rows by
/// identity, and multiplies only the upper triangle.
template <Real Scalar>
class PairBatch {
 public:
  /// The batch of pairs, valid until the next call. `slopes()` is then zero.
  Batch<Scalar> score(const Batch<Scalar>& embeddings, Comparison comparison, ThreadTeam& team) {
    comparison_ = comparison;
    gather(embeddings);
    const Index count = points_.rows();
    if (scores_.rows() != count) {
      scores_.setZero(count, count);
      slopes_.scores.setZero(count, count);
    }
    team.for_each(divide_up(count, kColumns), [&](Index panel, int) {
      const Index first = panel * kColumns;
      const Index width = std::min(kColumns, count - first);
      multiply(points_.topRows(first + width), points_.middleRows(first, width).transpose(),
               scores_.block(0, first, first + width, width));
    });
    for (Index row = 0; row < count; ++row) {
      const Index from = row - row % kRows;
      slopes_.scores.row(row).tail(count - from).setZero();
      if (comparison == Comparison::euclidean) {
        auto later = scores_.row(row).tail(count - row).array();
        later = (2 * later - sizes_.tail(count - row).transpose() - sizes_[row]).min(Scalar(0));
      }
    }
    slopes_.threshold = slopes_.bandwidth = 0;
    return {.step = embeddings.step, .rows = rows_, .weights = weights_, .scores = scores_, .identities = identities_};
  }

  [[nodiscard]] BatchGradient<Scalar>& slopes() { return slopes_; }

  /// Adds to `gradient` what `slopes()` means for the embeddings, in their own order.
  void backward(RowMatrix<Scalar>& gradient, ThreadTeam& team) {
    const Index count = points_.rows();
    const RowMatrix<Scalar>& slopes = slopes_.scores;
    pulls_.resize(count, points_.cols());
    team.for_each(divide_up(count, kRows), [&](Index panel, int) {
      const Index first = panel * kRows;
      const Index height = std::min(kRows, count - first);
      auto pull = pulls_.middleRows(first, height);
      multiply(slopes.block(first, first, height, count - first), points_.bottomRows(count - first), pull);
      multiply(slopes.block(0, first, first + height, height).transpose(), points_.topRows(first + height), pull,
               Into::add);
    });
    Eigen::ArrayX<Scalar> totals = Eigen::ArrayX<Scalar>::Zero(count);
    for (Index row = 0; row < count; ++row) {
      auto target = gradient.row(order_[row]);
      if (comparison_ == Comparison::cosine) {
        target += sizes_[row] * (pulls_.row(row) - pulls_.row(row).dot(points_.row(row)) * points_.row(row));
      } else if (comparison_ == Comparison::euclidean) {
        const auto later = slopes.row(row).tail(count - row - 1);
        totals.tail(later.size()) += later.transpose().array();
        target += 2 * (pulls_.row(row) - (totals[row] + later.sum()) * points_.row(row));
      } else {
        target += pulls_.row(row);
      }
    }
  }

 private:
  static constexpr Index kColumns = 64;
  static constexpr Index kRows = 48;

  void gather(const Batch<Scalar>& embeddings) {
    order_ = RowsByClass::of(embeddings.identities).rows;
    rows_.clear();
    weights_.clear();
    identities_.clear();
    points_.resize(embeddings.scores.rows(), embeddings.scores.cols());
    sizes_.resize(points_.rows());
    for (Index row = 0; row < points_.rows(); ++row) {
      rows_.push_back(embeddings.rows[order_[row]]);
      weights_.push_back(embeddings.weights[order_[row]]);
      identities_.push_back(embeddings.identities[order_[row]]);
      const auto source = embeddings.scores.row(order_[row]);
      if (comparison_ == Comparison::cosine) {
        const double squares = simd::kernels<Scalar>().sum_of_squares(source.data(), source.size());
        sizes_[row] = squares > 0 ? Scalar(1 / std::sqrt(squares)) : 0;
        points_.row(row) = sizes_[row] * source;
      } else {
        // Distances do not move with the origin, and near it their expanded square cancels less.
        points_.row(row) = source;
        if (comparison_ == Comparison::euclidean) points_.row(row) -= embeddings.scores.row(0);
        sizes_[row] = points_.row(row).squaredNorm();
      }
    }
  }

  Comparison comparison_ = Comparison::cosine;
  std::vector<Index> order_;
  std::vector<Index> rows_;
  std::vector<double> weights_;
  std::vector<int> identities_;
  RowMatrix<Scalar> points_;
  Eigen::ArrayX<Scalar> sizes_;  ///< For cosine, 1 / length; otherwise the squared length.
  RowMatrix<Scalar> scores_;
  BatchGradient<Scalar> slopes_;
  RowMatrix<Scalar> pulls_;
};

}  // namespace pairrank::detail
