// What a saved model must do for people, rows and files that its fit never saw.

#include <cmath>
#include <cstdint>
#include <variant>
#include <vector>

#include <pairrank/matcher/drift.hpp>
#include <pairrank/matcher/fit_matcher.hpp>
#include <pairrank/matcher/fit_validated.hpp>
#include <pairrank/matcher/index_vectors.hpp>
#include <pairrank/proc/fit_proc.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {
namespace {

struct SomePeople {
  RowMatrix<float> rows;
  std::vector<int> identities{};
};

/// People differ in the first `traits` columns, and each row has noise in all of them, and an `offset`.
SomePeople some_people(Index people, Index rows_each, Index columns, Index traits, float noise, float offset,
                       std::uint64_t seed) {
  const RowMatrix<float> centres = normal_rows<float>(people, traits, 2 * seed);
  SomePeople data{noise * normal_rows<float>(people * rows_each, columns, 2 * seed + 1)};
  for (Index row = 0; row < data.rows.rows(); ++row) {
    data.identities.push_back(int(row / rows_each));
    for (Index k = 0; k < columns; ++k) data.rows(row, k) += offset + (k < traits ? centres(row / rows_each, k) : 0);
  }
  return data;
}

const EmbeddingSimilarity<Network<float>>& embedding_of(const MatcherFit& fit) { return std::get<0>(fit.model); }

OperatingPoint when_deployed(const MatcherFit& fit, const SomePeople& fresh) {
  const double threshold = fit.calibration.value().threshold;
  return pair_roc(fresh.rows, fresh.identities, Matcher(fit.model), {.max_fpr = fit.fpr, .thresholds = {threshold}})
      .at_threshold(threshold);
}

}  // namespace

TEST_CASE("the threshold of PLDA from few rows is that of the model that is kept") {
  const SomePeople data = some_people(160, 2, 64, 8, 0.6F, 1, 1);
  const MatcherFit fit =
      fit_matcher(data.rows, data.identities, {.fpr = 1e-2, .backend = Backend::plda, .insist = true});
  const double fpr = when_deployed(fit, some_people(600, 2, 64, 8, 0.6F, 1, 2)).fpr;
  CHECK(fit.calibration.value().fpr_interval.value().contains(fpr));
  CHECK((fpr > 1e-2 / 3 && fpr < 2e-2));
  CHECK(fit.training_rows == 288);
}

TEST_CASE("a learned model from too few people for witnesses has no interval, and is not supported") {
  const SomePeople data = some_people(30, 6, 6, 3, 0.5F, 0, 1);
  const MatcherFit fit =
      fit_matcher(data.rows, data.identities, {.fpr = 0.05, .backend = Backend::whitening, .insist = true});
  CHECK(fit.training_rows == 180);
  CHECK_FALSE(fit.calibration.value().fpr_interval);
  CHECK_FALSE(fit.calibration.value().supported);
}

TEST_CASE("a method that is named gives way to cosine where it would harm new people") {
  const SomePeople data = some_people(100, 3, 24, 24, 0.7F, 0, 1);  // alike in every direction
  const SomePeople fresh = some_people(200, 3, 24, 24, 0.7F, 0, 2);
  const auto kind = GENERATE(LearnerKind::proc, LearnerKind::bilinear, LearnerKind::mmc, LearnerKind::tree);
  const auto fitted = [&](bool insist) {
    if (kind == LearnerKind::proc)
      return fit_matcher(data.rows, data.identities,
                         {.fpr = 0.02, .backend = Backend::lda, .dimensions = 8, .insist = insist});
    return fit_validated(data.rows, data.identities,
                         {.kind = kind, .embedding = {.fpr = 0.02, .insist = insist}, .depth = 2, .max_pairs = 2000});
  };
  const MatcherFit fit = fitted(false);
  CHECK((fit.name == "cosine" && fit.status == FitStatus::no_improvement && fit.validation_rows == 300));
  CHECK_THAT(fit.warnings.at(0), says("did not beat cosine") && says("`insist`"));
  const auto tpr_of = [&](const MatcherFit& kept) {
    return pair_roc(fresh.rows, fresh.identities, Matcher(kept.model)).at_fpr(0.02).tpr;
  };
  CHECK(tpr_of(fit) > tpr_of(fitted(true)));
}

TEST_CASE("a tree and a bilinear form have a threshold that holds, and refuse rows of another scale") {
  const SomePeople data = some_people(1000, 3, 6, 3, 0.5F, 0, 1);
  SomePeople fresh = some_people(400, 2, 6, 3, 0.5F, 0, 2);
  const auto kind = GENERATE(LearnerKind::bilinear, LearnerKind::tree);
  const MatcherFit fit = fit_validated(
      data.rows, data.identities,
      {.kind = kind, .embedding = {.fpr = 1e-2, .insist = true}, .multiplier = 1, .depth = 1, .max_pairs = 4000});
  CHECK(fit.calibration.value().supported);
  CHECK_THAT(when_deployed(fit, fresh).fpr, WithinRel(1e-2, 0.4));
  fresh.rows.rowwise().normalize();
  CHECK_THROWS_WITH(when_deployed(fit, fresh), says("depend on that scale"));
}

TEST_CASE("with people's weights, the threshold holds for the people that they describe") {
  // Those of the crowded kind look alike. They are a tenth of the training people, and half of the users.
  const auto with_crowd = [](Index one_in, std::uint64_t seed) {
    SomePeople data = some_people(600, 2, 12, 12, 0.3F, 0, seed);
    for (Index row = 0; row < 1200; ++row) data.rows(row, 0) += row / 2 % one_in == 0 ? 4.0F : 0.0F;
    return data;
  };
  const SomePeople data = with_crowd(10, 1);
  MatcherFitOptions options{.fpr = 1e-2, .backend = GENERATE(Backend::cosine, Backend::whitening), .shrinkage = 0.8};
  CHECK(when_deployed(fit_matcher(data.rows, data.identities, options), with_crowd(2, 2)).fpr > 4e-2);
  for (Index row = 0; row < 1200; ++row) options.weights.push_back(row / 2 % 10 == 0 ? 0.9 : 0.1);
  CHECK_THROWS_WITH(fit_matcher(data.rows, data.identities, options), says("`weights_of`"));
  options.weights_of = WeightsOf::people;
  const MatcherFit fit = fit_matcher(data.rows, data.identities, options);
  const double fpr = when_deployed(fit, with_crowd(2, 2)).fpr;
  CHECK((fpr > 1e-2 / 2 && fpr < 2e-2));
  CHECK(fit.calibration.value().fpr_interval.value().contains(fpr));
}

TEST_CASE("near copies do not lift the threshold above the impostors' quantile") {
  const SomePeople frames = some_people(300, 3, 32, 32, 0.05F, 0, 1);
  const MatcherFit fit = fit_matcher(frames.rows, frames.identities, {.backend = Backend::cosine});
  const OperatingPoint point = when_deployed(fit, some_people(300, 3, 32, 32, 0.5F, 0, 2));
  CHECK(fit.calibration.value().supported);
  CHECK(point.tpr > 0.99);
  CHECK_THAT(point.fpr, WithinRel(1e-3, 0.3));
}

TEST_CASE("a cohort of the training rows does not meet the held-out people") {
  const SomePeople data = some_people(60, 8, 24, 24, 0.4F, 0, 1);
  // Copies of half of the rows are trained on, and the cohort has the people's other rows too.
  std::vector<Index> half = detail::all_rows(data.rows.rows());
  std::erase_if(half, [](Index row) { return row % 2 == 1; });
  const MatcherFit fit = fit_matcher(
      take_rows(data.rows, half), take_entries(data.identities, half),
      {.fpr = 1e-2, .backend = Backend::cosine, .norm = ScoreNorm::s, .cohort_top = 40, .cohort = data.rows});
  const double fpr = when_deployed(fit, some_people(400, 2, 24, 24, 0.4F, 0, 2)).fpr;
  CHECK((fpr > 1e-2 / 3 && fpr < 2e-2));
  CHECK(stored_embeddings(fit.model) > 400);
  CHECK_THAT(fit.warnings.front(), says("can be recognised"));
}

TEST_CASE("with sessions, only pairs across them are validated on") {
  const SomePeople data = some_people(20, 6, 8, 8, 0.6F, 0, 1);
  std::vector<int> videos;
  videos.reserve(data.identities.size());
  for (Index row = 0; row < data.rows.rows(); ++row) videos.push_back(int(row / 3));
  const MatcherFit fit =
      fit_matcher(data.rows, data.identities, {.fpr = 0.05, .backend = Backend::cosine, .sessions = videos});
  const OperatingPoint across =
      pair_roc(data.rows, data.identities, embedding_of(fit), {.sessions = videos}).at_fpr(0.05);
  CHECK(fit.validation.tpr == across.tpr);
  CHECK(fit.validation.false_rejects == across.false_rejects);
  const auto solved =
      fit_proc(data.rows, data.identities, {.fpr = 0.05, .steps = 1, .learning_rate = 1e-3, .sessions = videos});
  CHECK_THAT(solved.validation.false_rejects, WithinAbs(solved.validation.fnr * 4 * 9, 1e-9));
  CHECK_THROWS_WITH(fit_matcher(data.rows, data.identities, {.sessions = data.identities}),
                    says("leaves no genuine pair"));

  std::vector<Index> rows{0, 1, 2, 3};
  detail::drop_repeats_of_one_session(rows, std::vector{0, 0, 1, 1}, std::vector{0, 0, 1, 2});
  CHECK(rows == std::vector<Index>{0, 2, 3});
}

TEST_CASE("a model that depends on the rows' scale refuses another, and one that does not takes any") {
  const SomePeople data = some_people(40, 4, 16, 16, 0.5F, 1, 1);
  const RowMatrix<float> units = data.rows.rowwise().normalized();
  for (const auto& model : {fit_centring(data.rows).model, fit_plda(data.rows, data.identities).model,
                            fit_score_norm(data.rows, fit_lda(data.rows, data.identities).model).model}) {
    CHECK_THROWS_WITH(pair_roc(units, data.identities, model), says("depend on that scale"));
    CHECK_THROWS_WITH(model.embed(RowMatrix<float>(3 * data.rows)), says("depend on that scale"));
    for (Index row = 0; row < data.rows.rows(); ++row) CHECK_NOTHROW(model.embed(take_rows(data.rows, {&row, 1})));
  }
  auto own = random_network<float>({.inputs = 16, .outputs = 4});
  own.biases(0).setOnes();
  CHECK(fit_embedding(data.rows, data.identities, own, ProcLoss{}, {.fpr = 0.1, .steps = 1, .learning_rate = 1e-3})
            .model.lengths());
  const auto whitened = fit_whitening(data.rows, data.identities).model;
  CHECK_THAT(whitened(units.row(0), units.row(9)), WithinAbs(whitened(data.rows.row(0), data.rows.row(9)), 1e-5));
}

TEST_CASE("an offset is told without labels, and few new people are not taken for one") {
  const float noise = GENERATE(0.5F, 1.5F);  // a strong matcher, and a weak one
  const SomePeople data = some_people(300, 3, 24, 24, noise, 0, 1);
  const MatcherFit fit =
      fit_matcher(data.rows, data.identities, {.backend = Backend::whitening, .shrinkage = 0.5, .insist = true});
  const auto drifts = [&](Index people, Index rows_each, float offset, std::uint64_t seed) {
    const SomePeople fresh = some_people(people, rows_each, 24, 24, noise, offset, seed);
    return check_drift(fresh.rows, embedding_of(fit), fit.calibration.value().drift.value()).detected;
  };
  CHECK(drifts(200, 2, noise, 2));
  CHECK(drifts(200, 2, 4 * noise, 2));
  int alarms = 0;
  for (const Index people : {1, 2, 5, 20, 100})
    for (std::uint64_t seed = 2; seed < 10; ++seed) alarms += int(drifts(people, 4, 0, seed));
  CHECK(alarms <= 2);
}

TEST_CASE("a model with two sides gives no vectors until the side is named") {
  const SomePeople data = some_people(20, 4, 4, 4, 0.5F, 0, 1);
  const auto model = fit_score_norm(data.rows, fit_plda(data.rows, data.identities).model, {.top = 20}).model;
  CHECK_THROWS_WITH(index_vectors(data.rows, model), says("say with `side`"));
  const auto vectors = [&](PairSide side) { return std::get<0>(index_vectors(data.rows, model, side).vectors); };
  CHECK_THAT(vectors(PairSide::query).row(0).dot(vectors(PairSide::gallery).row(5)),
             WithinRel(model(data.rows.row(0), data.rows.row(5)), 1e-3F));
}

TEST_CASE("clusters grow until their centres tell no member, however many directions people differ in") {
  const SomePeople data = some_people(600, 3, 256, 256, 0.3F, 0, 1);
  const auto cosine = fit_centring(data.rows, ColumnCentring::none).model;
  const detail::IdentityDirections<float> people(data.rows, detail::RowsByClass::of(data.identities), cosine);
  CHECK(detail::tells_members(people, 24, 0));
  CHECK(detail::coarse_clusters(people, 24, 0).centres.rows() <= 3);
}

}  // namespace pairrank::testing
