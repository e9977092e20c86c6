#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/learn/detail/embedding/embedding_run.hpp>
#include <pairrank/learn/detail/holdout/verdict.hpp>
#include <pairrank/learn/detail/optimise/rate_search.hpp>
#include <pairrank/learn/differentiable_similarity.hpp>
#include <pairrank/learn/embedding_fit_options.hpp>
#include <pairrank/learn/fit_objective.hpp>
#include <pairrank/proc/detail/similarity_objective.hpp>
#include <pairrank/roc/detail/identities.hpp>

namespace pairrank {

/// A learned similarity, for `pair_roc`, with its threshold. The members mean what those of `EmbeddingFit` do.
template <DifferentiableSimilarity S>
struct ProcSimilarityFit {
  S model;
  FitStatus status = FitStatus::step_limit;
  std::vector<HistoryEntry> history{};
  Index step = 0;
  double learning_rate = 0;
  OperatingPoint validation{};
  OperatingPoint start_validation{};
  std::vector<Index> validation_rows{};
  Holdout holdout = Holdout::identities;
  std::vector<std::string> warnings{};
};

namespace detail {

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

template <DifferentiableSimilarity S>
RatedFit<S> train_similarity(const EmbeddingTask& task, const RowsRef<typename S::Scalar>& rows, const S& start) {
  const EmbeddingFitOptions& options = task.options;
  SimilarityObjective<S> objective(task, rows);
  const TrainOptions common{
      .optimiser = options.optimiser, .weight_decay = options.weight_decay, .progress = options.progress};
  const auto run_once = [&](double rate, Index steps, bool) {
    return fit_objective(start, objective, decaying_run(common, rate, steps));
  };
  return fit_at_best_rate<S>(options.learning_rate, lowest_embedding_rate(rows.cols()), task.schedule.steps(), false,
                             run_once);
}

}  // namespace detail

/// `fit_proc` for a similarity of your own, in its precision. The rows reach it as they are. Each step scores every
/// pair of a batch with one call, so a model that compares embeddings trains much faster through `fit_embedding`. Ends
/// as `step_limit`, `converged`, `stopped`, `diverged`, or `no_improvement`, with `start`.
/// @throws std::invalid_argument as `fit_proc` does, or if `start` is not symmetric on the first rows.
template <RealMatrix Matrix, LabelRange Identities, DifferentiableSimilarity S>
[[nodiscard]] ProcSimilarityFit<S> fit_proc_similarity(const Matrix& rows, const Identities& identities, const S& start,
                                                       const EmbeddingFitOptions& options = {}) {
  using Scalar = typename S::Scalar;
  constexpr std::string_view kName = detail::kFitProcSimilarity;
  const RowsRef<Scalar> data(rows.matrix().template cast<Scalar>());
  detail::check_training_rows<Scalar>(kName, "rows", data, 4);
  if (options.dimensions != 0 || options.rank != 0 || !options.hidden.empty())
    reject(kName, option("dimensions"), ", ", option("hidden"), " and ", option("rank"), " shape the model of ",
           option("fit_proc"), cure("drop them"));
  detail::check_symmetric(data, start);
  const detail::EmbeddingTask task(kName, detail::identity_codes(kName, rows, identities), options);
  const auto point_of = [&](const S& similarity) { return task.curve(data, similarity).at_fpr(options.fpr); };

  detail::RatedFit<S> run = detail::train_similarity(task, data, start);
  const OperatingPoint learned = point_of(run.fit.model);
  ProcSimilarityFit<S> fit{.model = std::move(run.fit.model),
                           .status = run.fit.status,
                           .history = std::move(run.fit.history),
                           .step = run.fit.step,
                           .learning_rate = run.rate,
                           .validation = learned,
                           .start_validation = point_of(start),
                           .validation_rows = task.split.held_out,
                           .holdout = task.holdout};
  if (task.holdout == Holdout::rows) fit.warnings.emplace_back(detail::kKnownClassesWarning);
  if (fit.status == FitStatus::stopped) return fit;
  if (!detail::is_clear_gain(task.figures(data, start, fit.start_validation), task.figures(data, fit.model, learned)))
    detail::fall_back(fit, start);
  return fit;
}

}  // namespace pairrank
