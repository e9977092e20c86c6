// Many classes in little memory, duels as one product, and one row among many labels.

#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <pairrank/labelrank/ovo.hpp>
#include <pairrank/learn/logistic.hpp>

#include "support/embeddings.hpp"
#include "support/memory.hpp"
#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

constexpr Index kDuelFeatures = 64;

/// The peak memory of a fit and of ranking its rows, over the bytes of the coefficients.
void many_classes(benchmark::State& state) {
  const Index classes = state.range(0);
  const LabelledRows data = synthetic_embeddings(8 * classes, kDuelFeatures);
  const double model_megabytes = double(classes * (classes - 1)) / 2 * (kDuelFeatures + 1) * sizeof(double) / 1e6;
  for ([[maybe_unused]] auto turn : state) {
    const double peak = megabytes_of([&] {
      std::optional<OvoRanker<int, LinearScore>> model;
      state.counters["fit_s"] =
          seconds_of([&] { model = fit_ovo(data.rows, data.identities, LogisticLearner{}, {.threads = 1}).model; });
      state.counters["rank_s"] =
          seconds_of([&] { benchmark::DoNotOptimize(rank_labels(data.rows, *model, {.threads = 1})); });
    });
    state.counters["model_MB"] = model_megabytes;
    state.counters["peak_over_model"] = peak / model_megabytes;
  }
}
BENCHMARK(many_classes)->Arg(300)->Iterations(1)->Unit(benchmark::kSecond);

/// Whole rankings, against only the margins of each duel in turn.
void product_against_each_duel(benchmark::State& state) {
  constexpr Index kClasses = 50;
  const LabelledRows data = synthetic_embeddings(8 * kClasses, kDuelFeatures);
  const RowMatrix<double> rows = synthetic_embeddings(4000, kDuelFeatures).rows.cast<double>();
  const auto model = fit_ovo(data.rows, data.identities, LogisticLearner{}).model;
  report_ratio(
      state, [&] { benchmark::DoNotOptimize(rank_labels(rows, model, {.threads = 1})); },
      [&] {
        for (Index high = 1; high < kClasses; ++high)
          for (Index low = 0; low < high; ++low) {
            const LinearScore duel = model.duel(low, high);
            const Eigen::VectorXd margins = rows * duel.coefficients();
            benchmark::DoNotOptimize(margins.data());
          }
      });
}
BENCHMARK(product_against_each_duel)->Apply(in_turns<>);

/// One row among 1,000 labels, against reading the model's coefficients once.
void one_row_against_reading(benchmark::State& state) {
  constexpr int kClasses = 1000;
  constexpr Index kDuels = kClasses * (kClasses - 1) / 2;
  const RowMatrix<float> row = synthetic_embeddings(8, state.range(0)).rows.topRows(1);
  const Eigen::MatrixXd coefficients = Eigen::MatrixXd::Random(row.cols(), kDuels);
  std::vector<LinearScore> duels;
  duels.reserve(kDuels);
  for (const auto& own : coefficients.colwise()) duels.emplace_back(own, 0);
  std::vector<int> classes(kClasses);
  std::iota(classes.begin(), classes.end(), 0);
  const OvoRanker<int, LinearScore> model(classes, row.cols(), std::move(duels));
  report_ratio(
      state, [&] { benchmark::DoNotOptimize(rank_labels(row, model, {.threads = 1})); },
      [&] { benchmark::DoNotOptimize(coefficients.sum()); });
}
BENCHMARK(one_row_against_reading)->Arg(16)->Arg(64)->Apply(in_turns<>);

}  // namespace
}  // namespace pairrank::bench
