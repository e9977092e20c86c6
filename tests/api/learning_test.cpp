// The manual's names for learning a matcher and for the solvers, used as it shows them.

#include <cmath>
#include <string>
#include <vector>

#include <pairrank/backends/fit_lda.hpp>
#include <pairrank/backends/fit_llr.hpp>
#include <pairrank/backends/fit_score_norm.hpp>
#include <pairrank/learn/fit_auc.hpp>
#include <pairrank/learn/least_squares.hpp>
#include <pairrank/learn/minimise.hpp>
#include <pairrank/learn/one_hot.hpp>
#include <pairrank/matcher/fit_matcher.hpp>
#include <pairrank/matcher/fit_validated.hpp>
#include <pairrank/matcher/index_vectors.hpp>
#include <pairrank/proc/fit_proc.hpp>

#include "support/catch.hpp"
#include "support/noisy_identities.hpp"

namespace pairrank::testing {

TEST_CASE("the manual: back ends, a cohort and vectors for an index") {
  const NoisyIdentities people = noisy_identities(60, 20, 4, 1, 1);
  const RowMatrix<float> rows = people.rows.cast<float>();
  const auto whitened = fit_whitening(rows, people.identities, {.shrinkage = 0.5, .total_share = 0.5});
  CHECK(fit_centring(rows, ColumnCentring::standardise).model.comparison() == Comparison::cosine);
  CHECK(fit_lda(rows, people.identities, {.dimensions = 2}).model.embed(rows).cols() == 2);
  CHECK(index_vectors(rows, fit_plda(rows, people.identities).model, PairSide::query).two_sided);
  CHECK(stored_embeddings(fit_score_norm(rows, whitened.model, {.top = 5}).model) == 60);
}

TEST_CASE("the manual: choosing a matcher, and running one learner") {
  const NoisyIdentities people = noisy_identities(120, 30, 4, 2, 1);
  const RowMatrix<float> rows = people.rows.cast<float>();
  const MatcherFitOptions options{.fpr = 0.05,
                                  .backend = Backend::whitening,
                                  .holdout = Holdout::identities,
                                  .shrinkage = 0.1,
                                  .embeddings = false};
  const MatcherFit fit = fit_matcher(rows, people.identities, options);
  CHECK(fit.name == "whitening");
  CHECK(fit.validation.tpr > fit.start_validation.tpr);
  CHECK(fit.candidates.at(1).chosen);
  CHECK(fit.calibration.value().threshold == fit.validation.threshold);
  for (const std::string& warning : fit.warnings) CHECK_THAT(warning, says("too few to support"));

  const MatcherFit tree = fit_validated(
      rows, people.identities, LearnerOptions{.kind = LearnerKind::tree, .embedding = {.fpr = 0.2}, .depth = 2});
  CHECK(tree.name == "tree");
  CHECK(tree.validation.fpr <= 0.2);

  const EmbeddingFit<Network<float>> solved =
      fit_proc(rows, people.identities, {.fpr = 0.05, .steps = 5, .learning_rate = 0.01});
  CHECK(solved.validation_rows == split_for_validation(people.identities).held_out);
  CHECK(solved.history.back().step == 5);
}

TEST_CASE("the manual: building blocks") {
  const RowMatrix<double> rows{{0}, {1}, {2}, {3}};
  const Fit<LinearScore> line = fit_least_squares(rows, std::vector{1.0, 3.0, 5.0, 7.0});
  CHECK_THAT(classifier_margins(rows, line.model)[3], WithinAbs(7, 1e-9));
  CHECK_THAT(fit_standardiser(rows).model.transform(rows).squaredNorm(), WithinAbs(4, 1e-12));
  CHECK(fit_one_hot(std::vector{7, 3}).model.transform(std::vector{7})(0, 1) == 1);

  const auto bowl = [](const Eigen::VectorXd& point, Eigen::VectorXd& gradient) {
    gradient[0] = 2 * (point[0] - 3);
    return std::pow(point[0] - 3, 2);
  };
  CHECK_THAT(minimise(Eigen::VectorXd::Zero(1), bowl).point[0], WithinAbs(3, 1e-6));

  const RowMatrix<double> above = rows.bottomRows(2);
  const RowMatrix<double> below = rows.topRows(2);
  const auto ranked = fit_auc(above, below, Network<double>({.inputs = 1}), HingeLoss{},
                              {.steps = 5, .pairs = 4, .repartition_every = 1});
  CHECK(item_scores(rows, ranked.model)[3] > item_scores(rows, ranked.model)[0]);

  const LlrModel ratios = fit_llr(rows, std::vector{0, 1, 0, 1}).model;
  CHECK_THAT(match_probability(ratios.llrs(RowMatrix<double>{{1.5}})[0], 0.5), WithinAbs(0.5, 1e-6));
}

}  // namespace pairrank::testing
