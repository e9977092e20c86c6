#pragma once

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/learn/embedding_loss.hpp>
#include <pairrank/proc/detail/smoothed_fnr.hpp>

namespace pairrank {
namespace detail {

/// What each row weighs as the second of a pair, and the sum of that from each row to the last.
template <Real Scalar>
struct PartnerWeights {
  std::vector<Scalar> each;
  std::vector<double> from;

  PartnerWeights(std::span<const double> weights, WeightsOf drawn) : each(weights.size()), from(weights.size() + 1) {
    for (Index row = std::ssize(weights) - 1; row >= 0; --row) {
      each[row] = Scalar(mate_weight(drawn, weights[row]));
      from[row] = from[row + 1] + double(each[row]);
    }
  }
};

/// The FPR at which a batch accepts all but its hardest genuine pairs. Those get no gradient from a lower rate.
template <Real Scalar>
double rate_of_hard_pairs(const ScoreClass<Scalar>& genuine, const ScoreClass<Scalar>& impostor) {
  constexpr double kAccepted = 0.95;
  constexpr double kChance = 0.5;
  const Scalar cut = upper_quantile<Scalar>(genuine.runs, kAccepted * genuine.weight, 1);
  ScoreWindow<Scalar> above{cut, std::numeric_limits<Scalar>::max()};
  measure_window<Scalar>(impostor.runs, above);
  return std::min(above.weight / impostor.weight, kChance);
}

template <Real Scalar>
double add_proc_loss(const auto& loss, const ScoreClass<Scalar>& genuine, const ScoreClass<Scalar>& impostor,
                     const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient, const PenaltyCall<Scalar>& penalty) {
  if (genuine.weight == 0 || impostor.weight == 0)
    reject("ProcLoss", "the batch has no ", genuine.weight == 0 ? "genuine" : "impostor", " pair of weight above 0",
           cure("draw several identities, with two rows or more of some"));
  check_above_zero("ProcLoss", "smoothing", loss.smoothing);
  TargetRates target("ProcLoss", loss.fpr, loss.max_fpr);
  if (loss.max_fpr == 0 && !penalty) target.high = std::max(target.low, rate_of_hard_pairs(genuine, impostor));
  return SmoothedFnr<Scalar>(genuine, impostor, target, loss.smoothing).add(batch, gradient, penalty);
}

}  // namespace detail

/// The pointwise-ROC loss: a smoothed FNR at the threshold that gives the batch the target FPR. It is unchanged by a
/// shift or a scaling of the scores. A batch of N impostor pairs aims no lower than about 16 / N. Models `PairLoss`.
struct ProcLoss {
  double fpr = 1e-3;
  /// The loss is the mean from `fpr` up to this, on a logarithmic scale. With 0, that top follows each batch of pairs,
  /// and so narrows as their scores separate. On items, and under a penalty, which needs one threshold, it is `fpr`.
  double max_fpr = 0;
  double smoothing = 0.3;  ///< The sigmoid's bandwidth, as a share of the fall in threshold that triples the FPR.
  Comparison comparison = Comparison::cosine;

  /// @throws std::invalid_argument if the batch has no genuine pair or no impostor pair.
  template <Real Scalar>
  double on_pairs(const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient,
                  const detail::PenaltyCall<Scalar>& penalty = {}) const {
    const Index count = batch.scores.rows();
    const detail::PartnerWeights<Scalar> as_mate(batch.weights, batch.weights_of);
    const detail::PartnerWeights<Scalar> as_stranger(batch.weights, WeightsOf::rows);
    const std::vector<Index> ends = detail::identity_ends(batch.identities);
    detail::ScoreClass<Scalar> genuine;
    detail::ScoreClass<Scalar> impostor;
    for (Index row = 0; row < count; ++row) {
      const auto weight = Scalar(batch.weights[row]);
      const auto append = [&](detail::ScoreClass<Scalar>& side, const auto& partners, Index begin, Index end) {
        side.append({batch.scores.row(row).data() + begin, gradient.scores.row(row).data() + begin,
                     partners.each.data() + begin, weight, end - begin},
                    double(weight) * (partners.from[begin] - partners.from[end]));
      };
      append(genuine, as_mate, row + 1, ends[row]);
      append(impostor, as_stranger, ends[row], count);
    }
    return detail::add_proc_loss(*this, genuine, impostor, batch, gradient, penalty);
  }
};

namespace detail {

/// For the library's own solvers. They start from a matcher that works, so without a `max_fpr` they aim at `fpr` alone.
inline ProcLoss solver_loss(double fpr, double max_fpr = 0, Comparison comparison = Comparison::cosine) {
  return {.fpr = fpr, .max_fpr = max_fpr == 0 ? fpr : max_fpr, .comparison = comparison};
}

/// `ProcLoss` on the scores of items. `is_positive` has an entry for each row of the data.
template <Real Scalar>
double add_item_proc_loss(std::string_view function, const Batch<Scalar>& batch, const std::vector<bool>& is_positive,
                          const ProcLoss& loss, BatchGradient<Scalar>& gradient, const PenaltyCall<Scalar>& penalty) {
  if (batch.scores.cols() != 1)
    reject(function, "there are ", batch.scores.cols(), " scores for each row", cure("give one"));
  struct Items {
    std::vector<Index> places;
    std::vector<Scalar> scores, weights, slopes;
    ScoreClass<Scalar> view;
  };
  std::array<Items, 2> sides;
  for (Index i = 0; i < batch.scores.rows(); ++i) {
    if (batch.weights[i] == 0) continue;
    Items& side = sides[is_positive[batch.rows[i]] ? 1 : 0];
    side.places.push_back(i);
    side.scores.push_back(batch.scores(i, 0));
    side.weights.push_back(Scalar(batch.weights[i]));
  }
  for (Items& side : sides) {
    side.slopes.resize(side.scores.size());
    side.view.append({side.scores.data(), side.slopes.data(), side.weights.data(), 1, std::ssize(side.scores)},
                     std::accumulate(side.weights.begin(), side.weights.end(), 0.0));
  }
  if (sides[0].view.weight == 0 || sides[1].view.weight == 0)
    reject(function, "there is no ", sides[0].view.weight == 0 ? "negative" : "positive", " of weight above 0",
           cure("pass items of both classes"));
  check_above_zero(function, "smoothing", loss.smoothing);
  const double value =
      SmoothedFnr<Scalar>(sides[1].view, sides[0].view, {function, loss.fpr, loss.max_fpr}, loss.smoothing)
          .add(batch, gradient, penalty);
  for (const Items& side : sides)
    for (Index k = 0; k < std::ssize(side.places); ++k) gradient.scores(side.places[k], 0) += side.slopes[k];
  return value;
}

template <LabelRange Labels>
std::vector<bool> positive_flags(const Labels& labels, const LabelOf<Labels>& positive) {
  std::vector<bool> flags;
  flags.reserve(std::size(labels));
  for (const auto& label : labels) flags.push_back(positive == label);
  return flags;
}

}  // namespace detail

/// The pointwise-ROC loss of a column of item scores, and its gradient with respect to them.
template <RealMatrix Scores, LabelRange Labels, class Scalar = typename Scores::Scalar>
[[nodiscard]] LossAndGradient<Scalar> item_proc_loss(const Scores& scores, const Labels& labels,
                                                     const LabelOf<Labels>& positive, const ProcLoss& loss,
                                                     std::span<const double> weights = {}) {
  constexpr std::string_view kName = "item_proc_loss";
  const RowMatrix<Scalar> column = scores.matrix();
  detail::check_training_rows<Scalar>(kName, "scores", column, 2);
  detail::check_length(kName, "labels", Index(std::size(labels)), "scores", column.rows());
  const std::vector<double> all_weights = detail::weights_or_ones(kName, weights, column.rows());
  const std::vector<Index> rows = detail::all_rows(column.rows());
  BatchGradient<Scalar> gradient{.scores = RowMatrix<Scalar>::Zero(column.rows(), 1)};
  const double value = detail::add_item_proc_loss<Scalar>(kName, {0, rows, all_weights, column},
                                                          detail::positive_flags(labels, positive), loss, gradient, {});
  return {.value = value, .gradient = std::move(gradient.scores)};
}

}  // namespace pairrank
