#pragma once

#include <iterator>
#include <type_traits>

#include <pairrank/proc/detail/score_trainer.hpp>
#include <pairrank/proc/score_fit.hpp>

namespace pairrank {

/// Learns the score on items with the highest TPR at `options.fpr` (thesis, 7.2.2), starting from a logistic score,
/// and finds its threshold on rows held out. Features are standardised inside; the model takes the rows as they are.
/// Ends as `step_limit`, `stopped`, `diverged`, or `no_improvement`, with the logistic score.
/// @throws std::invalid_argument if the held-out rows have too few negatives for `fpr`; it names the least rate.
template <RealMatrix Matrix, LabelRange Labels>
[[nodiscard]] ScoreFit fit_proc_score(const Matrix& rows, const Labels& labels, const LabelOf<Labels>& positive,
                                      const ScoreFitOptions& options = {}) {
  using Double = std::common_type_t<typename Matrix::Scalar, double>;  // dependent, so that only callers compile it
  detail::check_length("fit_proc_score", "labels", Index(std::size(labels)), "rows", rows.rows());
  return detail::fit_network_score<Double>(rows.matrix().template cast<double>(),
                                           detail::positive_flags(labels, positive), options);
}

/// The same from a model of your own, in its precision. The rows reach it as they are, so standardise them first. It
/// is warmed up on the logistic loss, at a rate found by trial. The descent starts from the better of `start` and that
/// model, which is also what `start_validation` measures and what `no_improvement` returns.
template <RealMatrix Matrix, LabelRange Labels, DifferentiableModel Model>
[[nodiscard]] ProcScoreFit<Model> fit_proc_score(const Matrix& rows, const Labels& labels,
                                                 const LabelOf<Labels>& positive, const Model& start,
                                                 const ScoreFitOptions& options = {}) {
  detail::check_length("fit_proc_score", "labels", Index(std::size(labels)), "rows", rows.rows());
  return detail::fit_given_score(rows.matrix().template cast<typename Model::Scalar>(),
                                 detail::positive_flags(labels, positive), start, options);
}

}  // namespace pairrank
