#include "everything.hpp"
#include "support/noisy_identities.hpp"

#ifdef PAIRRANK_WITH_JSON
#include <pairrank/io/findings/matcher_fit.hpp>
#endif

namespace user {

static_assert(int(Backend::automatic) == 0 && int(Backend::cosine) == 1 && int(Backend::centring) == 2 &&
              int(Backend::whitening) == 3 && int(Backend::lda) == 4 && int(Backend::plda) == 5);
static_assert(int(ColumnCentring::none) == 0 && int(ColumnCentring::mean) == 1 &&
              int(ColumnCentring::standardise) == 2);
static_assert(int(ScoreNorm::z) == 0 && int(ScoreNorm::t) == 1 && int(ScoreNorm::s) == 2);
static_assert(int(LearnerKind::proc) == 0 && int(LearnerKind::contrastive) == 1 && int(LearnerKind::triplet) == 2 &&
              int(LearnerKind::softmax) == 3 && int(LearnerKind::center) == 4 && int(LearnerKind::bilinear) == 5 &&
              int(LearnerKind::mmc) == 6 && int(LearnerKind::tree) == 7 && int(LearnerKind::forest) == 8);

TEST_CASE("the back ends") {
  const auto people = pairrank::testing::noisy_identities(60, 20, 4, 1, 1);
  const RowMatrix<float> rows = people.rows.cast<float>();
  const BackendFit<float> whitened = fit_whitening(
      rows, people.identities,
      WhiteningOptions{.shrinkage = 0.5, .centring = ColumnCentring::mean, .total_share = 0, .threads = 1});
  CHECK(fit_centring(rows).model.comparison() == Comparison::cosine);

  const LdaOptions lda{.dimensions = 2, .shrinkage = 0.1, .centring = ColumnCentring::mean, .threads = 1};
  CHECK(fit_lda(rows, people.identities, lda).model.embed(rows).cols() == 2);
  const auto scored = fit_plda(rows, people.identities, PldaOptions{.lda = lda, .rounds = 2}).model;
  const Plda<float> plda = scored.plda().value();
  const Plda<float> copy(plda.mean(), plda.transform(), plda.between());
  CHECK(copy.row_terms(copy.project(rows.leftCols(2))).probe_scales[0] == 0.5);

  const ScoreNormOptions norm{.kind = ScoreNorm::z, .top = 5, .seed = 0};
  CHECK(stored_embeddings(fit_score_norm(rows, people.identities, whitened.model, norm).model) == 20);
  const CohortNorm<float> own = fit_score_norm(rows, whitened.model, norm).model.cohort_norm().value();
  CHECK(CohortNorm<float>(own.cohort(), own.kind(), own.top()).row_terms(rows).gallery_scales.isZero());
}

TEST_CASE("choosing a matcher") {
  const auto people = pairrank::testing::noisy_identities(120, 30, 4, 2, 1);
  const RowMatrix<float> rows = people.rows.cast<float>();
  const MatcherFitOptions options{.fpr = 0.05,
                                  .backend = Backend::whitening,
                                  .holdout = Holdout::identities,
                                  .validation_share = 0.2,
                                  .centring = ColumnCentring::none,
                                  .shrinkage = 0.1,
                                  .norm = {},
                                  .cohort_top = 0,
                                  .dimensions = 0,
                                  .cohort = {},
                                  .embeddings = false,
                                  .groups = {},
                                  .parity = {},
                                  .seed = 0,
                                  .threads = 1,
                                  .progress = {}};
  const MatcherFit fit = fit_matcher(rows, people.identities, options);
  const MatcherCandidate kept = fit.candidates.at(1);
  CHECK((kept.chosen && kept.name == fit.name && !kept.settings.empty() && !kept.fpr_ratio));
  CHECK((kept.tpr == fit.validation.tpr && kept.mean_tpr > kept.gain_error));
  CHECK((fit.start_name == "cosine" && fit.fpr == 0.05 && fit.folds == 15 && fit.training_rows == fit.validation_rows));
  CHECK((fit.notes.empty() && fit.history.empty() && fit.groups.empty() && fit.by_group.groups.empty()));
  const CalibratedThreshold calibration = fit.calibration.value();
  CHECK((calibration.identities == 30 && calibration.holdout == fit.holdout && calibration.fpr_interval));
  CHECK((calibration.supported && threshold_warnings(calibration) == fit.warnings));

  const LearnerOptions learner{.kind = LearnerKind::tree,
                               .embedding = {.fpr = 0.2},
                               .comparison = Comparison::cosine,
                               .groups = {},
                               .parity = {},
                               .level = {},
                               .multiplier = {},
                               .ridge = 0,
                               .trees = 1,
                               .depth = 2,
                               .min_leaf = 5,
                               .max_pairs = 500};
  const MatcherFit tree = fit_validated(rows, people.identities, learner);
  CHECK((tree.name == kLearnerNames.at(7) && tree.details.empty() && tree.start_by_group.groups.empty()));
#ifdef PAIRRANK_WITH_JSON
  Findings findings;
  add_matcher_fit(findings, "model.json", fit);
  CHECK(findings.json["chosen"] == "whitening");
#endif
}

}  // namespace user
