#pragma once
// Weights for a target population that is known only by an unlabelled sample.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/threads.hpp>
#include <pairrank/learn/binary_learner.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/weighting/shares.hpp>
#include <pairrank/weighting/weights.hpp>

namespace pairrank {

struct EstimateWeightsOptions {
  Index folds = 5;  ///< Each row's weight comes from a classifier fitted without its fold.
  std::uint64_t seed = 0;
  int threads = 0;
  ProgressCallback progress{};
};

/// For a target that differs in the law of the features, but not in that of the label given them. `learner` is trained
/// to tell `target_rows` from `rows`, and a row's weight is its odds, scaled to mean 1. Its margin must be a log-odds,
/// as for `LogisticLearner` and `MlpLearner`. A small `effective_sample_size` shows that the two hardly overlap.
/// @throws std::invalid_argument if a sample has fewer rows than `folds`, the widths differ, or a row is not finite.
/// @throws Cancelled if the progress callback stops it.
template <RealMatrix Matrix, RealMatrix Target, BinaryLearner<typename Matrix::Scalar> Learner>
[[nodiscard]] std::vector<double> estimate_weights(const Matrix& rows, const Target& target_rows,
                                                   const Learner& learner, const EstimateWeightsOptions& options = {}) {
  using Scalar = typename Matrix::Scalar;
  constexpr std::string_view kName = "estimate_weights";
  const Index count = rows.rows();
  if (target_rows.cols() != rows.cols())
    reject(kName, option("rows"), " has ", rows.cols(), " columns and ", option("target_rows"), " has ",
           target_rows.cols(), cure("pass the same features"));
  detail::check_at_least(kName, "folds", options.folds, 2);
  RowMatrix<Scalar> both(count + target_rows.rows(), rows.cols());
  both.topRows(count) = rows.matrix();
  both.bottomRows(target_rows.rows()) = target_rows.matrix().template cast<Scalar>();
  detail::check_training_rows<Scalar>(kName, "rows", both.topRows(count), options.folds);
  detail::check_training_rows<Scalar>(kName, "target_rows", both.bottomRows(target_rows.rows()), options.folds);
  std::vector<int> in_target(both.rows(), 1);
  std::fill_n(in_target.begin(), count, 0);
  const std::vector<RowSplit> folds = folds_within_classes(in_target, {.folds = options.folds, .seed = options.seed});
  std::vector<double> odds(count);
  detail::ThreadTeam(kName, options.threads).for_each(options.folds, [&](Index fold, int thread) {
    if (thread == 0) detail::report_or_cancel(options.progress, {"folds", fold, options.folds});
    const std::vector<int> sides = take_entries(in_target, folds[fold].training);
    const auto fit = fit_binary(take_rows(both, folds[fold].training), sides, learner,
                                {.seed = RandomStream(options.seed, 1, fold).bits()});
    std::vector<Index> own = folds[fold].held_out;
    std::erase_if(own, [&](Index row) { return row >= count; });
    const Eigen::VectorXd margins = detail::margins_of<Scalar>(kName, take_rows(both, own), fit.model);
    // Folds differ a little in the ratio of their two samples, which each classifier's odds include.
    const auto targets = double(std::ranges::count(sides, 1));
    for (Index k = 0; k < margins.size(); ++k)
      odds[own[k]] = margins[k] - std::log(targets / (double(sides.size()) - targets));
  });
  const double highest = std::ranges::max(odds);
  for (double& value : odds) value = std::exp(value - highest);
  return detail::with_mean_one(kName, std::move(odds));
}

struct EstimateSharesOptions {
  Index steps = 1000;
  double tolerance = 1e-8;  ///< Converged when a step changes no share by more.
  ProgressCallback progress{};
};

/// For a target that differs only in the shares of its classes: those of greatest likelihood, by EM, ready for
/// `class_weights`. `probabilities` are a calibrated classifier's on the target's rows, with a column for each class of
/// `training_shares`, ascending. Ends as `converged`, `step_limit` or `stopped`.
/// @throws std::invalid_argument unless each row and `training_shares` sum to 1, and each of those shares is above 0.
template <RealMatrix Matrix, class Label>
[[nodiscard]] Fit<Shares<Label>> estimate_shares(const Matrix& probabilities, const Shares<Label>& training_shares,
                                                 const EstimateSharesOptions& options = {}) {
  constexpr std::string_view kName = "estimate_shares";
  detail::check_shares(kName, training_shares);
  detail::check_at_least(kName, "steps", options.steps, 1);
  detail::check_above_zero(kName, "tolerance", options.tolerance);
  RowMatrix<double> likelihoods = probabilities.matrix().template cast<double>();
  detail::check_training_rows<double>(kName, "probabilities", likelihoods, 1);
  if (likelihoods.cols() != std::ssize(training_shares))
    reject(kName, option("probabilities"), " has ", likelihoods.cols(), " columns for ", training_shares.size(),
           " classes", cure("pass one for each"));
  for (Index row = 0; row < likelihoods.rows(); ++row)
    if (likelihoods.row(row).minCoeff() < 0 || std::abs(likelihoods.row(row).sum() - 1) > 1e-3)
      reject(kName, option("probabilities"), " is no distribution ", detail::at_row(row),
             cure("pass chances that sum to 1"));
  Eigen::RowVectorXd shares(likelihoods.cols());
  for (Index k = 0; const auto& entry : training_shares) {
    detail::check_above_zero(kName, "training_shares", entry.second);
    shares[k] = entry.second;
    likelihoods.col(k++) /= entry.second;
  }
  Fit<Shares<Label>> fit{.model = training_shares, .status = FitStatus::step_limit};
  while (fit.status == FitStatus::step_limit && fit.step < options.steps) {
    Eigen::RowVectorXd next = Eigen::RowVectorXd::Zero(shares.size());
    for (Index row = 0; row < likelihoods.rows(); ++row)
      next += likelihoods.row(row) / likelihoods.row(row).dot(shares);
    next = next.cwiseProduct(shares) / double(likelihoods.rows());
    if (detail::asks_to_stop(options.progress, {"EM steps", ++fit.step, options.steps}))
      fit.status = FitStatus::stopped;
    if ((next - shares).cwiseAbs().maxCoeff() <= options.tolerance) fit.status = FitStatus::converged;
    shares = next;
  }
  for (Index k = 0; auto& entry : fit.model) entry.second = std::min(shares[k++], 1.0);
  return fit;
}

}  // namespace pairrank
