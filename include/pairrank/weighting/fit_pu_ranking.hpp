#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/weighting/fit_weighted.hpp>
#include <pairrank/weighting/positive_unlabelled.hpp>

namespace pairrank {

/// A scoring function, and each training row's chance of being positive under it.
template <class Model>
struct PuRankingFit : Fit<Model> {
  std::vector<double> posteriors{};
};

/// Bipartite ranking from positive and unlabelled rows, by iterated weighting (thesis 9.4). A first fit takes every
/// unlabelled row for a negative. Each of `rounds` more turns the scores into `pu_posteriors`, those into `pu_weights`,
/// and goes on training by `fit_weighted_pairs` with `options`. The rounds need not converge. The history runs through
/// all of them; a round that is `stopped` or `diverged` is the last.
template <RealMatrix Matrix, NumberRange L, DifferentiableModel Model, MarginLoss Loss>
[[nodiscard]] PuRankingFit<Model> fit_pu_ranking(const Matrix& rows, const L& labelled, double positive_share,
                                                 Index rounds, Model start, const Loss& loss,
                                                 const TrainOptions& options = {}) {
  constexpr std::string_view kName = "fit_pu_ranking";
  const RowsRef<typename Model::Scalar> data(rows.matrix().template cast<typename Model::Scalar>());
  detail::check_at_least(kName, "rounds", rounds, 0);
  detail::check_length(kName, "labelled", std::ssize(labelled), "rows", data.rows());
  const detail::PuSample sample(kName, labelled, positive_share);
  PuRankingFit<Model> fit{{.model = std::move(start)}, std::vector(data.rows(), 0.0)};
  TrainOptions training = options;
  for (Index round = 0; round <= rounds; ++round) {
    training.seed = RandomStream(options.seed, round).bits();
    Fit<Model> latest = detail::fit_graded_pairs(kName, data, detail::as_doubles(sample.labelled),
                                                 pu_weights(sample.labelled, positive_share, fit.posteriors),
                                                 std::move(fit.model), loss, training);
    for (const HistoryEntry& point : latest.history) fit.history.push_back({fit.step + point.step, point.loss});
    fit.model = std::move(latest.model);
    fit.status = latest.status;
    fit.step += latest.step;
    fit.posteriors = pu_posteriors(item_scores(data, fit.model), sample.labelled, positive_share);
    if (fit.status == FitStatus::stopped || fit.status == FitStatus::diverged) break;
  }
  return fit;
}

}  // namespace pairrank
