#pragma once

#include <atomic>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include <pairrank/core/threads.hpp>
#include <pairrank/learn/detail/embedding/embedding_task.hpp>
#include <pairrank/learn/detail/optimise/batch_objective.hpp>
#include <pairrank/learn/differentiable_similarity.hpp>
#include <pairrank/proc/loss.hpp>

namespace pairrank::detail {

/// The `Objective` of the pointwise-ROC loss on a similarity's scores of each batch's pairs. It refers to its
/// arguments.
template <DifferentiableSimilarity S>
class SimilarityObjective {
  using Scalar = typename S::Scalar;

 public:
  SimilarityObjective(const EmbeddingTask& task, const RowsRef<Scalar>& rows)
      : task_(task),
        rows_(rows),
        plan_(task.schedule.plan()),
        weights_(weights_or_ones(task.function, plan_.weights, rows.rows())),
        source_(task.function, "training", rows, weights_, plan_.training),
        team_(task.function, task.options.threads) {}

  double operator()(const S& similarity, Index step, Eigen::VectorX<Scalar>& gradient) {
    const RandomStream random(task_.options.seed, step);
    if (plan_.sampler) {
      source_.draw(plan_.sampler, random);
    } else {
      source_.draw(0, random);
    }
    score_pairs(similarity);
    if (!scores_.allFinite()) return kNotFinite;
    Batch<Scalar> batch = source_.batch(step, scores_);
    const std::vector<int> identities = take_entries(task_.codes, batch.rows);
    batch.identities = identities;
    slopes_.scores.setZero(scores_.rows(), scores_.cols());
    const double loss = ProcLoss{task_.options.fpr, task_.options.max_fpr}.on_pairs(batch, slopes_);
    add_gradients(similarity, gradient);
    return loss;
  }

  /// The loss on the monitored rows, or NaN if the score of one of their pairs is not finite.
  [[nodiscard]] std::optional<double> validate(const S& similarity, Index /*step*/) const {
    std::atomic<bool> finite = true;
    const auto watched = [&](const Row<Scalar>& a, const Row<Scalar>& b) {
      const double score = similarity(a, b);
      if (std::isfinite(score)) return score;
      finite = false;
      return 0.0;
    };
    const double loss = task_.figures(rows_, watched, {}).loss;
    return finite ? loss : kNotFinite;
  }

 private:
  static constexpr double kNotFinite = std::numeric_limits<double>::quiet_NaN();

  void score_pairs(const S& similarity) {
    const RowMatrix<Scalar>& inputs = source_.inputs();
    if (scores_.rows() != inputs.rows()) scores_.setZero(inputs.rows(), inputs.rows());
    team_.for_each(inputs.rows(), [&](Index first, int) {
      for (Index second = first + 1; second < inputs.rows(); ++second)
        scores_(first, second) = Scalar(similarity(row_at(inputs, first), row_at(inputs, second)));
    });
  }

  /// Only the genuine pairs and the impostors near the threshold have a slope. They are few, so one thread adds them,
  /// in an order that is always the same.
  void add_gradients(const S& similarity, Eigen::VectorX<Scalar>& gradient) const {
    const RowMatrix<Scalar>& inputs = source_.inputs();
    for (Index first = 0; first < inputs.rows(); ++first)
      for (Index second = first + 1; second < inputs.rows(); ++second) {
        const Scalar slope = slopes_.scores(first, second);
        if (slope != 0) similarity.add_gradient(row_at(inputs, first), row_at(inputs, second), slope, gradient);
      }
  }

  const EmbeddingTask& task_;
  const RowsRef<Scalar>& rows_;
  TrainingPlan plan_;
  std::vector<double> weights_;
  BatchSource<Scalar> source_;  ///< Its batches are listed by identity, as the loss needs.
  ThreadTeam team_;
  RowMatrix<Scalar> scores_;
  BatchGradient<Scalar> slopes_;
};

}  // namespace pairrank::detail
