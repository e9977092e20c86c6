#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include <pairrank/core/threads.hpp>
#include <pairrank/learn/detail/embedding/embedding_run.hpp>
#include <pairrank/learn/detail/holdout/held_out_split.hpp>
#include <pairrank/learn/embedding_fit.hpp>
#include <pairrank/learn/fit_model.hpp>
#include <pairrank/learn/model.hpp>
#include <pairrank/proc/loss.hpp>

namespace pairrank {
namespace detail {

/// The `Objective` of the pointwise-ROC loss on a similarity's scores of each batch's pairs. It refers to its
/// arguments.
template <DifferentiableSimilarity S>
class SimilarityObjective {
  using Scalar = typename S::Scalar;

 public:
  SimilarityObjective(const HeldOutSplit& task, const EmbeddingSchedule& schedule, const RowsRef<Scalar>& rows)
      : task_(task),
        rows_(rows),
        plan_(schedule.plan()),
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
    batch.weights_of = task_.options.weights_of.value_or(WeightsOf::rows);
    slopes_.scores.setZero(scores_.rows(), scores_.cols());
    const double loss = solver_loss(task_.options.fpr, task_.options.max_fpr).on_pairs(batch, slopes_);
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

  const HeldOutSplit& task_;
  const RowsRef<Scalar>& rows_;
  TrainingPlan plan_;
  std::vector<double> weights_;
  BatchSource<Scalar> source_;  ///< Its batches are listed by identity, as the loss needs.
  ThreadTeam team_;
  RowMatrix<Scalar> scores_;
  BatchGradient<Scalar> slopes_;
};

inline constexpr std::string_view kFitProcSimilarity = "fit_proc_similarity";

/// Tries the pairs of the first few rows in both orders. Training scores a pair in one order only, so a model that
/// favours its first argument would learn the order of the rows.
template <DifferentiableSimilarity S, class Scalar = typename S::Scalar>
void check_symmetric(const RowsRef<typename S::Scalar>& rows, const S& similarity) {
  constexpr Index kRowsTried = 16;
  constexpr double kRounding = 1e-4;  // as a share of the largest score, and ample for `float`
  const RowMatrix<Scalar> tried = rows.topRows(std::min(kRowsTried, rows.rows()));
  RowMatrix<double> scores = RowMatrix<double>::Zero(tried.rows(), tried.rows());
  for (Index a = 0; a < tried.rows(); ++a)
    for (Index b = 0; b < tried.rows(); ++b)
      if (a != b) scores(a, b) = similarity(row_at(tried, a), row_at(tried, b));
  if (!scores.allFinite())
    reject(kFitProcSimilarity, option("start"), " gives a score that is not finite", cure("pass a sound model"));
  Index first = 0;
  Index second = 0;
  if ((scores - scores.transpose()).maxCoeff(&first, &second) > kRounding * scores.cwiseAbs().maxCoeff())
    reject(kFitProcSimilarity, option("start"), " scores rows ", first, " and ", second, " as ", scores(first, second),
           " but as ", scores(second, first), " when they are swapped",
           cure("make it symmetric, by adding both orders"));
}

}  // namespace detail

/// `fit_proc` for a similarity of your own, in its precision. The rows reach it as they are. Each step scores every
/// pair of a batch with one call, so a model that compares embeddings trains much faster through `fit_embedding`. Ends
/// as `step_limit`, `converged`, `stopped`, `diverged`, or `no_improvement`, with `start`.
/// @throws std::invalid_argument as `fit_proc` does, or if `start` is not symmetric on the first rows.
template <RealMatrix Matrix, LabelRange Identities, DifferentiableSimilarity S>
[[nodiscard]] ValidatedFit<S> fit_proc_similarity(const Matrix& rows, const Identities& identities, const S& start,
                                                  const EmbeddingFitOptions& options = {}) {
  using Scalar = typename S::Scalar;
  const RowsRef<Scalar> data(rows.matrix().template cast<Scalar>());
  detail::check_no_shape(detail::kFitProcSimilarity, options);
  const detail::HeldOutSplit task(detail::kFitProcSimilarity, data, identities, options);
  detail::check_symmetric(data, start);
  const detail::EmbeddingSchedule schedule(task.function, task.training, options);
  detail::SimilarityObjective<S> objective(task, schedule, data);
  const TrainOptions common{
      .optimiser = options.optimiser, .weight_decay = options.weight_decay, .progress = options.progress};
  const auto run_once = [&](double rate, Index steps, bool) {
    return fit_objective(start, objective, detail::decaying_run(common, rate, steps));
  };
  ValidatedFit<S> fit = detail::fit_at_best_rate<S>(options.learning_rate, detail::lowest_embedding_rate(data.cols()),
                                                    schedule.steps(), false, run_once);
  task.judge(fit, data, start);
  return fit;
}

}  // namespace pairrank
