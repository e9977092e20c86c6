#pragma once
// The losses on distances between embeddings. With `Comparison::cosine` the embeddings are first scaled to length 1.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iterator>
#include <numeric>
#include <ranges>
#include <string_view>
#include <vector>

#include <pairrank/learn/embedding_loss.hpp>

namespace pairrank {
namespace detail {

/// A pair's squared distance as a function of its score.
struct SquaredDistance {
  double offset;
  double slope;

  SquaredDistance(std::string_view function, Comparison comparison)
      : offset(comparison == Comparison::cosine ? 2 : 0), slope(comparison == Comparison::cosine ? -2 : -1) {
    if (comparison == Comparison::dot)
      reject(function, "a dot product gives no distance", cure("use cosine or euclidean"));
  }
  double operator()(double score) const { return offset + slope * score; }
};

/// The weights of a row's partners in genuine pairs, and in impostor pairs.
struct Partners {
  double mates;
  double strangers;
};

/// For rows listed by identity.
template <Real Scalar>
std::vector<Partners> partners_of_rows(const Batch<Scalar>& batch, const std::vector<Index>& ends) {
  const double all = std::accumulate(batch.weights.begin(), batch.weights.end(), 0.0);
  std::vector<Partners> partners(ends.size());
  for (Index begin = 0; begin < std::ssize(ends); begin = ends[begin]) {
    double own = 0;
    double as_mates = 0;
    for (Index row = begin; row < ends[begin]; ++row) {
      own += batch.weights[row];
      as_mates += batch.mate_weight(row);
    }
    for (Index row = begin; row < ends[begin]; ++row) partners[row] = {as_mates - batch.mate_weight(row), all - own};
  }
  return partners;
}

}  // namespace detail

/// Thesis (7.2): the mean of max(0, distance - genuine_margin) over the genuine pairs, plus the mean of
/// max(0, impostor_margin - distance) over the impostor pairs. Models `PairLoss`.
struct ContrastiveLoss {
  double genuine_margin = 0;
  double impostor_margin = 1;
  Comparison comparison = Comparison::cosine;

  template <Real Scalar>
  double on_pairs(const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) const {
    constexpr double kLeastDistance = 1e-4;  // the root has no slope at 0, and under this a float holds only rounding
    detail::check_zero_or_more("ContrastiveLoss", "genuine_margin", genuine_margin);
    detail::check_zero_or_more("ContrastiveLoss", "impostor_margin", impostor_margin);
    const detail::SquaredDistance squared("ContrastiveLoss", comparison);
    const std::vector<Index> ends = detail::identity_ends(batch.identities);
    const std::vector<detail::Partners> partners = detail::partners_of_rows(batch, ends);
    double genuine_weight = 0;
    double impostor_weight = 0;
    for (Index i = 0; i < std::ssize(ends); ++i) {
      genuine_weight += batch.weights[i] * partners[i].mates / 2;
      impostor_weight += batch.weights[i] * partners[i].strangers / 2;
    }
    double value = 0;
    const auto add = [&](Index i, detail::Span others, double sign, double margin, double total) {
      for (Index j = others.begin; j < others.end && total > 0; ++j) {
        const double square = std::max(0.0, squared(batch.scores(i, j)));
        if (sign * (square - margin * margin) <= 0) continue;
        const double distance = std::sqrt(square);
        const double share = sign * batch.weights[i] * (j < ends[i] ? batch.mate_weight(j) : batch.weights[j]) / total;
        value += share * (distance - margin);
        if (distance > kLeastDistance) gradient.scores(i, j) += Scalar(share * squared.slope / (2 * distance));
      }
    };
    for (Index i = 0; i < std::ssize(ends); ++i) {
      add(i, {i + 1, ends[i]}, 1, genuine_margin, genuine_weight);
      add(i, {ends[i], std::ssize(ends)}, -1, impostor_margin, impostor_weight);
    }
    return value;
  }
};

/// Thesis (7.3): the mean of max(0, |a - p|^2 - |a - n|^2 + margin) over every anchor a, other row p of its identity
/// and row n of another. A batch of b rows takes O(b^2 log b) time, not b^3. Models `PairLoss`.
struct TripletLoss {
  double margin = 0.2;
  Comparison comparison = Comparison::cosine;

  template <Real Scalar>
  double on_pairs(const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) const {
    detail::check_zero_or_more("TripletLoss", "margin", margin);
    const detail::SquaredDistance squared("TripletLoss", comparison);
    const std::vector<Index> ends = detail::identity_ends(batch.identities);
    const std::vector<detail::Partners> partners = detail::partners_of_rows(batch, ends);
    double total = 0;
    for (Index i = 0; i < std::ssize(ends); ++i) total += batch.weights[i] * partners[i].mates * partners[i].strangers;
    double value = 0;
    for (Index begin = 0; begin < std::ssize(ends) && total > 0; begin = ends[begin])
      for (Index anchor = begin; anchor < ends[begin] && ends[begin] - begin > 1; ++anchor)
        value += add_anchor(batch, gradient, squared, anchor, {begin, ends[begin]}, batch.weights[anchor] / total);
    return value;
  }

 private:
  struct Mate {
    double reach;  ///< An outsider whose squared distance is under this makes a loss with it.
    Index row;
    double weight_so_far = 0;  ///< Of the mates that reach at least as far.
    double outsiders = 0;      ///< The weight of those that it is the last to reach.
  };

  template <Real Scalar>
  double add_anchor(const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient, detail::SquaredDistance squared,
                    Index anchor, detail::Span own, double share) const {
    const auto with = [anchor](auto& matrix, Index row) -> auto& {
      return matrix(std::min(anchor, row), std::max(anchor, row));
    };
    std::vector<Mate> mates;
    for (Index row = own.begin; row < own.end; ++row)
      if (row != anchor) mates.push_back({squared(with(batch.scores, row)) + margin, row});
    std::ranges::sort(mates, std::greater{}, &Mate::reach);
    double running = 0;
    for (Mate& mate : mates) mate.weight_so_far = running += batch.mate_weight(mate.row);
    double value = 0;
    const auto add = [&](Index row, double square, double weight) {
      const bool is_mate = row >= own.begin && row < own.end;
      const double factor = share * (is_mate ? batch.mate_weight(row) : batch.weights[row]) * weight;
      value += factor * square;
      with(gradient.scores, row) += Scalar(factor * squared.slope);
    };
    for (const detail::Span others : std::array<detail::Span, 2>{{{0, own.begin}, {own.end, batch.scores.rows()}}})
      for (Index row = others.begin; row < others.end; ++row) {
        const double square = squared(with(batch.scores, row));
        if (!(square < mates.front().reach)) continue;
        Mate& last = *(std::ranges::lower_bound(mates, square, std::greater{}, &Mate::reach) - 1);
        last.outsiders += batch.weights[row];
        add(row, square, -last.weight_so_far);
      }
    running = 0;
    for (const Mate& mate : std::views::reverse(mates)) add(mate.row, mate.reach, running += mate.outsiders);
    return value;
  }
};

}  // namespace pairrank
