#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include <pairrank/metric/pair_losses.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/proc/fit_proc.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>
#include <pairrank/treerank/fit_tree.hpp>
#include <pairrank/weighting/shares.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

/// People of two countries, with three rows each. Each country's rows are sharp in its own half of the columns.
struct TwoCountries {
  static constexpr Index kColumns = 12;
  RowMatrix<float> rows;
  std::vector<int> identities;
  std::vector<int> countries;

  TwoCountries(int people, double share_of_second, std::uint64_t seed) : rows(3 * people, kColumns) {
    RandomStream random(seed);
    for (int person = 0; person < people; ++person) {
      const int country = int(person < share_of_second * people);
      identities.insert(identities.end(), 3, person);
      countries.insert(countries.end(), 3, country);
      for (Index column = 0; column < kColumns; ++column) {
        const double centre = random.normal();
        const double noise = (column < kColumns / 2) == (country == 0) ? 0.3 : 0.8 + 0.6 * country;
        for (int row = 3 * person; row < 3 * person + 3; ++row)
          rows(row, column) = float(centre + noise * random.normal());
      }
    }
  }

  [[nodiscard]] std::vector<double> weights_for(double share_of_second) const {
    return stratum_weights(countries, {{0, 1 - share_of_second}, {1, share_of_second}});
  }
  [[nodiscard]] bool are_mates(Index i, Index j) const { return identities[i] == identities[j]; }

  /// Of `score(i, j)`, with each pair's weight written out.
  [[nodiscard]] RocCurve curve(const std::vector<double>& weights, const auto& score) const {
    std::array<std::vector<double>, 2> scores;
    std::array<std::vector<double>, 2> masses;
    for (Index i = 0; i < rows.rows(); ++i)
      for (Index j = i + 1; j < rows.rows(); ++j) {
        scores[are_mates(i, j)].push_back(score(rows.row(i), rows.row(j)));
        masses[are_mates(i, j)].push_back(are_mates(i, j) ? weights[i] : weights[i] * weights[j]);
      }
    return roc_curve(scores[1], scores[0], masses[1], masses[0]);
  }
};

}  // namespace

TEST_CASE("with people's weights a genuine pair weighs w, and an impostor pair w w'") {
  const TwoCountries sample(40, 0.2, 1);
  const std::vector<double> weights = sample.weights_for(0.5);
  const RocCurve curve = pair_roc(sample.rows, sample.identities, weights, Cosine{}, {.weights_of = WeightsOf::people});
  const RocCurve expected = sample.curve(weights, Cosine{});
  CHECK_THAT(curve.auc(), WithinAbs(expected.auc(), 1e-12));
  CHECK_THAT(curve.at_fpr(0.05).tpr, WithinAbs(expected.at_fpr(0.05).tpr, 1e-12));

  const SimilarityTree tree = fit_similarity_tree(sample.rows, sample.identities,
                                                  {.depth = 2, .weights = weights, .weights_of = WeightsOf::people})
                                  .model;
  CHECK_THAT(tree.ranker().training_auc(), WithinAbs(sample.curve(weights, tree).auc(), 1e-12));
}

TEST_CASE("people's weights give the TPR of a population that is drawn as the target") {
  const TwoCountries sample(2500, 0.2, 2);
  const TwoCountries target(2500, 0.5, 3);
  const auto tpr_by = [&](WeightsOf drawn) {
    const PairRocOptions options{.max_fpr = 0.01, .weights_of = drawn};
    return pair_roc(sample.rows, sample.identities, sample.weights_for(0.5), Cosine{}, options).at_fpr(0.01).tpr;
  };
  const double truth = pair_roc(target.rows, target.identities, Cosine{}, {.max_fpr = 0.01}).at_fpr(0.01).tpr;
  CHECK_THAT(tpr_by(WeightsOf::people), WithinAbs(truth, 0.02));
  CHECK(tpr_by(WeightsOf::rows) < truth - 0.05);
}

TEST_CASE("the losses on pairs count a person's weight once") {
  const TwoCountries sample(10, 0.3, 4);
  const std::vector<double> weights = sample.weights_for(0.7);
  const auto loss_of = [&](auto loss, const std::vector<double>& given) {
    return embedding_loss(sample.rows, sample.identities, loss, given, WeightsOf::people).value;
  };
  const auto squared = [&](Index i, Index j) {
    return 2 - 2 * double(Cosine{}(sample.rows.row(i), sample.rows.row(j)));
  };
  std::array<double, 3> sums{};  // over the genuine pairs, the impostor pairs and the triplets
  std::array<double, 3> totals{};
  const auto add = [&](int kind, double weight, double loss) {
    sums[kind] += weight * std::max(loss, 0.0);
    totals[kind] += weight;
  };
  for (Index i = 0; i < 30; ++i)
    for (Index j = 0; j < 30; ++j) {
      if (!sample.are_mates(i, j)) add(1, weights[i] * weights[j], 1 - std::sqrt(squared(i, j)));
      if (!sample.are_mates(i, j) || i == j) continue;
      add(0, weights[i], std::sqrt(squared(i, j)));
      for (Index k = 0; k < 30; ++k)
        if (!sample.are_mates(i, k)) add(2, weights[i] * weights[k], squared(i, j) - squared(i, k) + 0.2);
    }
  CHECK_THAT(loss_of(ContrastiveLoss{}, weights), WithinAbs(sums[0] / totals[0] + sums[1] / totals[1], 1e-5));
  CHECK_THAT(loss_of(TripletLoss{}, weights), WithinAbs(sums[2] / totals[2], 1e-5));
}

TEST_CASE("the pointwise-ROC loss is the FNR, smoothed, with each person's weight counted once") {
  const TwoCountries sample(20, 0.3, 4);
  const std::vector<double> weights = sample.weights_for(0.7);
  const std::vector<Index> rows = detail::all_rows(60);
  RowMatrix<double> scores(60, 60);
  for (const Index i : rows)
    for (const Index j : rows) scores(i, j) = double(Cosine{}(sample.rows.row(i), sample.rows.row(j)));
  double errors = 0;
  double total = 0;
  const auto count_errors = [&](const Batch<double>& shown, BatchGradient<double>&) {
    for (const Index i : rows)
      for (Index j = i + 1; j < 60 && sample.are_mates(i, j); ++j) {
        errors += weights[i] / (1 + std::exp((scores(i, j) - shown.threshold.value()) / shown.bandwidth));
        total += weights[i];
      }
    return 0.0;
  };
  const Batch<double> batch{.step = 0,
                            .rows = rows,
                            .weights = weights,
                            .scores = scores,
                            .identities = sample.identities,
                            .weights_of = WeightsOf::people};
  BatchGradient<double> gradient{.scores = RowMatrix<double>::Zero(60, 60)};
  const double loss = ProcLoss{.fpr = 0.02}.on_pairs<double>(batch, gradient, count_errors);
  CHECK_THAT(loss, WithinRel(errors / total, 1e-9));
}

TEST_CASE("fit_proc with people's weights beats a fit without them on the target, and validates for the target") {
  const TwoCountries sample(1500, 0.15, 5);
  const TwoCountries target(1500, 0.7, 6);
  const auto tpr_on_target = [&](const auto& model) {
    return pair_roc(target.rows, target.identities, model, {.max_fpr = 0.01}).at_fpr(0.01).tpr;
  };
  EmbeddingFitOptions options{.fpr = 0.01, .steps = 100, .batch_size = 288, .learning_rate = 0.03};
  const double plain = tpr_on_target(fit_proc(sample.rows, sample.identities, options).model);
  options.weights = sample.weights_for(0.7);
  options.weights_of = WeightsOf::people;
  const auto fit = fit_proc(sample.rows, sample.identities, options);
  CHECK(tpr_on_target(fit.model) > plain + 0.03);

  const RocCurve held_out =
      pair_roc(take_rows(sample.rows, fit.validation_rows), take_entries(sample.identities, fit.validation_rows),
               take_entries(options.weights, fit.validation_rows), fit.model, {.weights_of = WeightsOf::people});
  CHECK_THAT(fit.validation.tpr, WithinAbs(held_out.at_fpr(0.01).tpr, 1e-9));
}

TEST_CASE("weights that could be a row's or a person's are refused until the caller says which") {
  const TwoCountries sample(200, 0.2, 7);
  std::vector<double> weights = sample.weights_for(0.5);
  const auto asks = says("could weigh w or w squared; set `weights_of` to people");
  CHECK_THROWS_WITH(pair_roc(sample.rows, sample.identities, weights, Cosine{}), asks);
  CHECK_THROWS_WITH(fit_proc(sample.rows, sample.identities, {.fpr = 0.01, .weights = weights}), asks);
  CHECK_THROWS_WITH(fit_similarity_tree(sample.rows, sample.identities, {.weights = weights}), asks);
  CHECK_THROWS_WITH(embedding_loss(sample.rows, sample.identities, TripletLoss{}, weights), asks);
  weights[0] = 0;  // a row that is left out settles nothing
  CHECK_THROWS_WITH(pair_roc(sample.rows, sample.identities, weights, Cosine{}), asks);
  weights[0] = 9;
  CHECK_NOTHROW(pair_roc(sample.rows, sample.identities, weights, Cosine{}));
  CHECK_THROWS_WITH(pair_roc(sample.rows, sample.identities, weights, Cosine{}, {.weights_of = WeightsOf::people}),
                    says("one identity weighs 9 and, at row 1"));
  CHECK_NOTHROW(pair_roc(sample.rows, sample.identities, std::vector(600, 2.0), Cosine{}));
}

}  // namespace pairrank::testing
