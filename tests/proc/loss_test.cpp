#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <pairrank/learn/check_gradient.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/proc/loss.hpp>
#include <pairrank/proc/loss_with_memory.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "support/catch.hpp"
#include "support/noisy_identities.hpp"

namespace pairrank::testing {
namespace {

std::vector<double> uneven_weights(Index count) {
  std::vector<double> weights(count);
  for (Index row = 0; row < count; ++row) weights[row] = 0.5 + double(row % 7) / 5;
  return weights;
}

}  // namespace

TEST_CASE("the pointwise-ROC gradient on pairs matches finite differences") {
  const auto comparison = GENERATE(Comparison::cosine, Comparison::dot, Comparison::euclidean);
  const double max_fpr = GENERATE(0.0, 0.03, 0.3);
  CAPTURE(comparison, max_fpr);
  auto data = noisy_identities(70, 20, 4, 1, 1);  // more rows than one panel of the products
  const ProcLoss loss{.fpr = 0.03, .max_fpr = max_fpr, .comparison = comparison};
  const auto evaluate = [&] { return embedding_loss(data.rows, data.identities, loss, uneven_weights(70)); };
  CHECK(check_gradient(data.rows, evaluate().gradient, [&] { return evaluate().value; }, {.step = 1e-7}).error < 1e-5);
}

TEST_CASE("a penalty's slopes reach the scores that set the threshold and the bandwidth") {
  struct Penalised {
    double on_pairs(const Batch<double>& batch, BatchGradient<double>& gradient) const {
      return loss.on_pairs<double>(batch, gradient, [](const Batch<double>& seen, BatchGradient<double>& slopes) {
        slopes.threshold += 2;
        slopes.bandwidth += 3;
        return 2 * seen.threshold.value_or(NAN) + 3 * seen.bandwidth;
      });
    }
    ProcLoss loss{.fpr = 0.05};
  };
  auto data = noisy_identities(40, 10, 4, 1, 2);
  const auto evaluate = [&] { return embedding_loss(data.rows, data.identities, Penalised{}); };
  CHECK(check_gradient(data.rows, evaluate().gradient, [&] { return evaluate().value; }, {.step = 1e-7}).error < 1e-5);
}

TEST_CASE("the pointwise-ROC gradient on items matches finite differences") {
  RowMatrix<double> scores = normal_rows<double>(300, 1, 3);
  std::vector<int> labels(300);
  for (Index row = 0; row < 300; row += 3) scores(row, 0) += labels[row] = 1;
  const auto evaluate = [&] { return item_proc_loss(scores, labels, 1, {.fpr = 0.1}, uneven_weights(300)); };
  CHECK(check_gradient(scores, evaluate().gradient, [&] { return evaluate().value; }, {.step = 1e-7}).error < 1e-5);
  const double before = evaluate().value;
  scores = 40 * scores.array() - 7;
  CHECK_THAT(evaluate().value, WithinAbs(before, 1e-7));
}

TEST_CASE("with little smoothing the loss is the FNR near the target") {
  const auto data = noisy_identities(600, 150, 8, 0.7, 4);
  const RocCurve curve = pair_roc(data.rows, data.identities, Cosine{});
  for (const double fpr : {1e-3, 1e-2, 1e-1}) {
    const double loss = embedding_loss(data.rows, data.identities, ProcLoss{fpr, fpr, 0.01}).value;
    CHECK(loss < curve.at_fpr(fpr / 1.5).fnr);
    CHECK(loss > curve.at_fpr(fpr * 1.5).fnr);
  }
}

TEST_CASE("by default the range reaches to where 95% of a batch's genuine pairs are accepted") {
  double earlier_top = 1;
  for (const double noise : {1.0, 0.6, 0.4}) {
    const auto data = noisy_identities(600, 150, 8, noise, 4);
    const std::vector<RocPoint> points = pair_roc(data.rows, data.identities, Cosine{}).points();
    const double top = std::ranges::find_if(points, [](const RocPoint& point) { return point.tpr >= 0.95; })->fpr;
    CHECK(top < std::exchange(earlier_top, top));
    CHECK_THAT(
        embedding_loss(data.rows, data.identities, ProcLoss{}).value,
        WithinRel(embedding_loss(data.rows, data.identities, ProcLoss{.max_fpr = std::min(top, 0.5)}).value, 0.01));
  }
}

TEST_CASE("with a memory, small batches have the loss at a rate that none of them can show") {
  const auto data = noisy_identities(2400, 600, 8, 0.7, 4);
  const detail::RowsByClass people(data.identities);
  const ProcLoss loss{.fpr = 1e-3, .max_fpr = 1e-3, .smoothing = 0.05};
  ProcLossWithMemory<double> remembering(loss, 2000);
  double with_memory = 0;
  double without = 0;
  for (Index batch = 0; batch < 75; ++batch) {
    const std::span<const Index> rows = std::span(people.rows).subspan(32 * batch, 32);
    const RowMatrix<double> points = take_rows(data.rows, rows);
    const std::vector<int> identities = detail::values_at<int>(data.identities, rows);
    const double value = embedding_loss(points, identities, remembering).value;
    if (batch < 25) continue;
    with_memory += value / 50;
    without += embedding_loss(points, identities, loss).value / 50;
  }
  const double fnr = pair_roc(data.rows, data.identities, Cosine{}).at_fpr(1e-3).fnr;
  CHECK_THAT(with_memory, WithinAbs(fnr, 0.03));
  CHECK(without < fnr - 0.2);
}

TEST_CASE("an empty memory's gradient matches finite differences") {
  auto data = noisy_identities(70, 20, 4, 1, 1);
  const auto evaluate = [&] {
    return embedding_loss(data.rows, data.identities, ProcLossWithMemory<double>({.fpr = 0.03, .max_fpr = 0.03}, 9));
  };
  CHECK(check_gradient(data.rows, evaluate().gradient, [&] { return evaluate().value; }, {.step = 1e-7}).error < 1e-5);
  CHECK_THROWS_WITH(ProcLossWithMemory({.comparison = Comparison::dot}, 9), says("to cosine"));
}

TEST_CASE("the pointwise-ROC loss is finite when all scores tie, and names a missing kind of pair") {
  const RowMatrix<double> rows = RowMatrix<double>::Ones(6, 2);
  const auto tied = embedding_loss(rows, std::vector{0, 0, 1, 1, 2, 2}, ProcLoss{});
  CHECK_THAT(tied.value, WithinAbs(0.5, 1e-3));
  CHECK(tied.gradient.allFinite());
  CHECK_THROWS_WITH(embedding_loss(rows, std::vector{0, 1, 2, 3, 4, 5}, ProcLoss{}), says("no genuine pair"));
  CHECK_THROWS_WITH(embedding_loss(rows, std::vector(6, 0), ProcLoss{}), says("no impostor pair"));
}

}  // namespace pairrank::testing
