#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include <pairrank/labelrank/ova.hpp>
#include <pairrank/labelrank/ovo.hpp>
#include <pairrank/learn/logistic.hpp>
#include <pairrank/learn/mlp.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

using LinearDuels = OvoRanker<int, LinearScore>;

/// Three classes whose duels (0, 1), (0, 2) and (1, 2) have these margins everywhere.
LabelRankings<int> ranked_under(double first, double second, double third) {
  const Eigen::VectorXd flat = Eigen::VectorXd::Zero(1);
  return rank_labels(RowMatrix<double>(RowMatrix<double>::Ones(1, 1)),
                     LinearDuels({10, 20, 30}, 1, {{flat, first}, {flat, second}, {flat, third}}));
}

TEST_CASE("labels are ranked by duels won, then by summed margins, then by label") {
  CHECK(ranked_under(1, 1, 1).rankings[0] == Ranking{2, 1, 0});
  CHECK(ranked_under(1, 1, 1).label(0) == 30);
  CHECK(ranked_under(-0.1, -0.1, -50).rankings[0] == Ranking{0, 1, 2});
  CHECK(!ranked_under(0, 0, 0).cyclic[0]);
  CHECK(ranked_under(0, 0, 0).rankings[0] == Ranking{0, 1, 2});
  CHECK(ranked_under(5, -1, 2).cyclic[0]);
  CHECK(ranked_under(5, -1, 2).rankings[0] == Ranking{1, 2, 0});
  CHECK(ranked_under(1, -1, 1).rankings[0] == Ranking{0, 1, 2});
}

TEST_CASE("the ranker is its duels, each fitted and asked alone") {
  constexpr int kClasses = 34;  // more duels than are scored at once
  const auto data = blobs(400, 3, kClasses, 2, 1);
  const LinearDuels model = fit_ovo(data.rows, data.labels, LogisticLearner{}, {.threads = 3}).model;
  std::vector<Index> two;
  std::vector<int> positive;
  for (Index row = 0; row < 400; ++row)
    if (data.labels[row] == 5 || data.labels[row] == 33) {
      two.push_back(row);
      positive.push_back(int(data.labels[row] == 33));
    }
  CHECK(model.duel(5, 33).coefficients() ==
        fit_binary(take_rows(data.rows, two), positive, LogisticLearner{}).model.coefficients());

  const auto ranked = rank_labels(data.rows, model, {.threads = 2});
  const auto best_three = rank_labels(data.rows, model, {.top = 3, .threads = 1});
  for (Index row = 0; row < 400; row += 13) {
    std::array<std::array<bool, kClasses>, kClasses> beats{};
    std::vector<double> standing(kClasses);
    for (int high = 0; high < kClasses; ++high)
      for (int low = 0; low < high; ++low) {
        const double margin = model.duel(low, high)(Row<double>(&data.rows(row, 0), 3));
        (margin > 0 ? beats[high][low] : beats[low][high]) = true;
        standing[margin > 0 ? high : low] += 1e4;
        standing[high] += margin;
        standing[low] -= margin;
      }
    bool cycle = false;
    for (int a = 0; a < kClasses; ++a)
      for (int b = 0; b < kClasses; ++b)
        for (int c = 0; c < kClasses; ++c) cycle = cycle || (beats[a][b] && beats[b][c] && beats[c][a]);
    const Ranking expected = ranking_by_score(standing);
    CHECK(ranked.rankings[row] == expected);
    CHECK(ranked.cyclic[row] == cycle);
    CHECK(best_three.rankings[row] == Ranking(expected.begin(), expected.begin() + 3));
  }
}

TEST_CASE("a row ranked alone has the ranking that it has among others") {
  const auto data = blobs(200, 5, 40, 1, 1);
  const auto model = fit_ovo(data.rows, data.labels, LogisticLearner{}).model;
  const std::vector<Ranking> together = rank_labels(data.rows, model).rankings;
  for (const Index row : {0, 7, 199})
    CHECK(rank_labels(RowMatrix<double>(data.rows.row(row)), model).rankings[0] == together[row]);
}

TEST_CASE("a row alone wins and loses the duels that it barely decides, in features of any units") {
  constexpr int kClasses = 30;
  RandomStream random(1);
  const Eigen::ArrayXd units = Eigen::ArrayXd::LinSpaced(11, -1, 1) * GENERATE(0.0, 200.0);
  const Eigen::VectorXd row = units.exp() * Eigen::ArrayXd::NullaryExpr(11, [&] { return random.normal(); });
  std::vector<LinearScore> duels;
  while (duels.size() < kClasses * (kClasses - 1) / 2) {
    const Eigen::VectorXd own = (-units).exp() * Eigen::ArrayXd::NullaryExpr(11, [&] { return random.normal(); });
    duels.emplace_back(own, random.normal() * std::pow(0.1, random.below(8)) - own.dot(row));
  }
  std::vector<int> classes(kClasses);
  std::iota(classes.begin(), classes.end(), 0);
  const LinearDuels model(classes, 11, duels);
  const RowMatrix<double> copies = row.transpose().replicate(20, 1);
  CHECK(rank_labels(copies.topRows(1), model).rankings[0] == rank_labels(copies, model).rankings[0]);
}

TEST_CASE("weights that sum to 1 give the model of weights that average 1") {
  const auto data = blobs(128, 3, 3, 2, 1);
  const std::vector<double> shares(128, 1.0 / 128);
  const LogisticLearner learner;
  CHECK(fit_ovo(data.rows, data.labels, shares, learner).model.duel(0, 2).coefficients() ==
        fit_ovo(data.rows, data.labels, learner).model.duel(0, 2).coefficients());
  CHECK(fit_softmax(data.rows, data.labels, shares, learner).model.network().parameters() ==
        fit_softmax(data.rows, data.labels, learner).model.network().parameters());
}

TEST_CASE("duels that draw at random do not depend on the threads") {
  const auto data = blobs(120, 3, 4, 2, 2);
  const MlpLearner learner{.hidden = {4}, .steps = 20};
  const auto duel = [&](std::uint64_t seed, int threads) {
    return fit_ovo(data.rows, data.labels, learner, {.seed = seed, .threads = threads}).model.duel(1, 3);
  };
  CHECK(duel(1, 1).parameters() == duel(1, 3).parameters());
  CHECK(duel(1, 1).parameters() != duel(2, 1).parameters());
}

TEST_CASE("every kind of ranker finds well separated classes") {
  const auto training = blobs(300, 6, 5, 3, 3);
  const auto test = blobs(500, 6, 5, 3, 4);
  const auto error = [&](const auto& fit) { return top_k_error(rank_labels(test.rows, fit.model), test.labels); };
  CHECK(error(fit_ovo(training.rows, training.labels, LogisticLearner{})) < 0.02);
  CHECK(error(fit_ova(training.rows, training.labels, LogisticLearner{})) < 0.02);
  CHECK(error(fit_softmax(training.rows, training.labels, LogisticLearner{})) < 0.02);
  CHECK(error(fit_ovo(training.rows, training.labels, MlpLearner{.hidden = {8}, .steps = 200, .learning_rate = 0.02})) <
        0.02);
}

TEST_CASE("a class of one row takes part, and a class without weight does not") {
  const RowMatrix<double> rows = Eigen::Vector<double, 6>(0, 1, 10, 11, 20, 30);
  const std::vector<std::string> labels{"low", "low", "middle", "middle", "high", "unused"};
  const auto fit = fit_ovo(rows, labels, std::vector{1.0, 1.0, 1.0, 1.0, 1.0, 0.0}, LogisticLearner{.folds = 3});
  CHECK(fit.model.classes() == std::vector<std::string>{"high", "low", "middle"});
  const auto ranked = rank_labels(rows, fit.model);
  CHECK(ranked.label(4) == "high");
  CHECK(top_k_error(ranked, labels, 3) == 1.0 / 6);
}

TEST_CASE("the top-k error is the weighted share of labels that come too late") {
  const LabelRankings<int> ranked{.classes = {5, 6, 7}, .rankings = {{0, 1, 2}, {0, 1, 2}, {2, 1, 0}, {1, 0, 2}}};
  const std::vector labels{5, 6, 5, 6};
  CHECK(top_k_error(ranked, labels) == 0.5);
  CHECK(top_k_error(ranked, labels, 2) == 0.25);
  CHECK(top_k_error(ranked, labels, 9) == 0);
  CHECK(top_k_error(ranked, labels, std::vector{1, 1, 5, 1}, 2) == 0.625);
  CHECK_THROWS_WITH(top_k_error(LabelRankings<int>{{5, 6}, {{0}}}, std::vector{5}, 2), says("raise `top`"));
}

TEST_CASE("300 classes fit and rank") {
  const auto data = blobs(900, 8, 300, 10, 5);
  const auto fit = fit_ovo(data.rows, data.labels, LogisticLearner{}, {.memory_limit = 8 << 20});
  CHECK(fit.status == FitStatus::converged);
  const auto test = blobs(300, 8, 300, 10, 6);
  CHECK(top_k_error(rank_labels(test.rows, fit.model, {.top = 1}), test.labels) < 0.02);
}

TEST_CASE("a ranker refuses what it cannot fit or rank") {
  const auto many = blobs(40000, 2, 20000, 1, 7);
  CHECK_THROWS_WITH(fit_ovo(many.rows, many.labels, LogisticLearner{}),
                    says("20000 classes would need 9155 MiB and `memory_limit` is 1024 MiB"));
  const auto data = blobs(12, 2, 3, 1, 8);
  CHECK_THROWS_WITH(fit_ovo(data.rows, std::vector(12, 4), LogisticLearner{}), says("has the label '4'"));
  const auto stop = [](const Progress&) { return Flow::stop; };
  CHECK_THROWS_AS(fit_ovo(data.rows, data.labels, LogisticLearner{}, {.threads = 1, .progress = stop}), Cancelled);
  const LinearDuels model = fit_ovo(data.rows, data.labels, LogisticLearner{}).model;
  CHECK_THROWS_WITH(rank_labels(blobs(2, 3, 1, 1, 9).rows, model), says("3 columns but the model takes 2"));
  CHECK_THROWS_WITH(LinearDuels({1, 2, 3}, 2, {model.duel(0, 1)}), says("1 duels for 3 classes"));
  CHECK_THROWS_WITH(model.duel(1, 1), says("no duel (1, 1)"));
}

}  // namespace
}  // namespace pairrank::testing
