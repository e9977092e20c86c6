#pragma once
// A batch's scores by cell, and the two smoothed quantities from which every fair loss is built.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/fairness/detail/auc_terms.hpp>
#include <pairrank/learn/batch.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>

namespace pairrank::detail {

/// Whether a batch's rows are told apart by class alone, or by class and group.
enum class CellSplit { sides, groups };

template <Real Scalar>
class SmoothedCells {
  using Array = Eigen::ArrayX<std::common_type_t<Scalar, double>>;

 public:
  SmoothedCells(std::string_view function, const Batch<Scalar>& batch, const GroupedLabels& labels, CellSplit split)
      : cells_(codes_of(function, batch.rows, batch.scores.cols(), labels, split), 2 * labels.groups()),
        totals_(cells_.classes()),
        scores_(batch.scores.rows()),
        weights_(scores_.size()),
        slopes_(Array::Zero(scores_.size())) {
    for (Index i = 0; i < scores_.size(); ++i) {
      scores_[i] = double(batch.scores(cells_.rows[i], 0));
      weights_[i] = batch.weights[cells_.rows[i]];
    }
    for (Index cell = 0; cell < cells_.classes(); ++cell) totals_[cell] = part(weights_, cell).sum();
  }

  [[nodiscard]] const std::vector<double>& totals() const { return totals_; }
  [[nodiscard]] bool has(Index cell) const { return totals_[cell] > 0; }
  [[nodiscard]] auto scores(Index cell) const { return scores_.segment(cells_.offsets[cell], size(cell)); }
  [[nodiscard]] auto weights(Index cell) const { return weights_.segment(cells_.offsets[cell], size(cell)); }

  /// To weighted mean 0 and deviation 1, before any term is added. The gradient passes through both.
  void standardise() {
    const double total = weights_.sum();
    if (total == 0) return;
    scores_ -= (weights_ * scores_).sum() / total;
    const double deviation = std::sqrt((weights_ * scores_.square()).sum() / total);
    if (deviation == 0) return;
    deviation_ = deviation;
    scores_ /= deviation;
  }

  /// `weight` times the mean of sigmoid((s - threshold) / bandwidth) over a cell. Keeps its gradient.
  double add_share_above(Index cell, double threshold, double bandwidth, double weight) {
    const Array passed = sigmoid((scores(cell) - threshold) / bandwidth);
    part(slopes_, cell) += weight / (bandwidth * totals_[cell]) * weights(cell) * passed * (1 - passed);
    return weight / totals_[cell] * (weights(cell) * passed).sum();
  }

  /// The term with sigmoid((higher - lower) / bandwidth) for a win, over all its pairs. Keeps its gradient.
  double add_auc(const AucTerm& term, double bandwidth) {
    if (term.lower == term.higher) return 0;
    // The longer cell is the one to vectorise over.
    if (size(term.lower) < size(term.higher)) return add_auc({term.higher, term.lower, -term.weight}, bandwidth);
    // Within this span the exponentials can be taken once a row, which leaves one division a pair.
    constexpr double kWidestSpan = 600;
    const double top = scores_.maxCoeff();
    const bool narrow = top - scores_.minCoeff() < kWidestSpan * bandwidth;
    const Array lower = (scores(term.lower) - top) / bandwidth;
    const Array lower_powers = lower.exp();
    const double scale = term.weight / (totals_[term.lower] * totals_[term.higher]);
    Array wins(lower.size());
    Array lower_slopes = Array::Zero(lower.size());
    double sum = 0;
    for (Index i = cells_.offsets[term.higher]; i < cells_.offsets[term.higher + 1]; ++i) {
      const double higher = (scores_[i] - top) / bandwidth;
      if (narrow) {
        const double power = std::exp(higher);
        wins = power / (power + lower_powers);
      } else {
        wins = sigmoid(higher - lower);
      }
      sum += weights_[i] * (weights(term.lower) * wins).sum();
      wins *= weights_[i] * weights(term.lower) * (1 - wins);
      lower_slopes += wins;
      slopes_[i] += scale / bandwidth * wins.sum();
    }
    part(slopes_, term.lower) -= scale / bandwidth * lower_slopes;
    return scale * sum - term.weight / 2;
  }

  /// The same from `pairs` pairs drawn with replacement, without bias; from all of them if that is 0.
  double add_auc(const AucTerm& term, double bandwidth, Index pairs, std::uint64_t seed, std::uint64_t step) {
    if (pairs == 0 || term.lower == term.higher) return add_auc(term, bandwidth);
    const std::uint64_t key = RandomStream(seed, term.lower, term.higher).bits();
    const TupleSampler sampler({{size(term.lower), 1}, {size(term.higher), 1}}, {.seed = key, .step = step});
    const double scale = term.weight * double(size(term.lower)) / totals_[term.lower] * double(size(term.higher)) /
                         totals_[term.higher] / double(pairs);
    double sum = 0;
    for (Index k = 0; k < pairs; ++k) {
      std::array<Index, 2> drawn{};
      sampler.draw(k, drawn);
      const Index lower = cells_.offsets[term.lower] + drawn[0];
      const Index higher = cells_.offsets[term.higher] + drawn[1];
      const double win = 1 / (1 + std::exp((scores_[lower] - scores_[higher]) / bandwidth));
      const double weight = scale * weights_[lower] * weights_[higher];
      sum += weight * (win - 0.5);
      slopes_[higher] += weight * win * (1 - win) / bandwidth;
      slopes_[lower] -= weight * win * (1 - win) / bandwidth;
    }
    return sum;
  }

  /// Adds the gradient of the terms so far, with respect to the batch's own scores.
  void add_gradient(RowMatrix<Scalar>& gradient) const {
    Array slopes = slopes_;
    if (deviation_ > 0)
      slopes =
          (slopes_ - weights_ / weights_.sum() * (slopes_.sum() + (slopes_ * scores_).sum() * scores_)) / deviation_;
    for (Index i = 0; i < slopes.size(); ++i) gradient(cells_.rows[i], 0) += Scalar(slopes[i]);
  }

 private:
  static std::vector<int> codes_of(std::string_view function, std::span<const Index> rows, Index columns,
                                   const GroupedLabels& labels, CellSplit split) {
    if (columns != 1) reject(function, "there are ", columns, " scores for each row", cure("give one"));
    check_row_numbers(function, "batch", rows, labels.rows());
    std::vector<int> codes;
    codes.reserve(rows.size());
    for (const Index row : rows)
      codes.push_back(split == CellSplit::sides ? labels.cells()[row] % 2 : labels.cells()[row]);
    return codes;
  }

  static Array sigmoid(const Array& margins) {
    constexpr double kSaturated = 60;
    return (1 + (-margins).max(-kSaturated).min(kSaturated).exp()).inverse();
  }

  [[nodiscard]] Index size(Index cell) const { return cells_.positions(cell).size(); }
  Eigen::VectorBlock<Array> part(Array& values, Index cell) const {
    return values.segment(cells_.offsets[cell], size(cell));
  }

  RowsByClass cells_;
  std::vector<double> totals_;
  Array scores_;
  Array weights_;
  Array slopes_;
  double deviation_ = 0;  ///< Above 0 once standardised.
};

}  // namespace pairrank::detail
