// What a step of the pointwise-ROC solver costs beside its matrix products, and beside a step on a tenth of the rows;
// and the memory of a whole fit.

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include <pairrank/proc/fit_proc.hpp>

#include "dealt_rows.hpp"
#include "support/memory.hpp"
#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

constexpr Index kTimedSteps = 100;

/// The solver's own steps on made-up identities: the draw, the model, the loss, the backward pass and Adam.
class Steps {
 public:
  Steps(Index count, Index columns, Index people, double fpr, Index hidden)
      : options_{.fpr = fpr, .hidden = std::vector<Index>(hidden > 0 ? 1 : 0, hidden), .threads = 1},
        rows_(dealt_rows(count, columns, people)),
        task_("bench", view_, dealt(count, people), options_),
        schedule_("bench", task_.training, options_),
        plan_(schedule_.plan()),
        start_(random_network<float>(detail::embedding_shape("bench", columns, options_))) {
    detail::LossRef<float> total;
    total.add = [this](Batch<float> batch, BatchGradient<float>& gradient) {
      const std::vector<int> identities = take_entries(task_.codes, batch.rows);
      batch.identities = identities;
      return loss_.add(batch, gradient, {}, team_);
    };
    objective_ = std::make_unique<Objective>("bench", view_, plan_, total, detail::LossRef<float>{}, train_);
  }

  void run() { benchmark::DoNotOptimize(fit_objective(start_, *objective_, train_).step); }

  /// Only the products of those steps, on the same kernels: each layer's forward and backward, the upper triangle of
  /// the scores, and the square product that takes their slopes back.
  void run_products() const {
    constexpr Index kPanel = 64;
    const Index size = schedule_.batch_size();
    const RowMatrix<float> batch = rows_.topRows(size);
    const RowMatrix<float> map = rows_.topRows(batch.cols());
    const Index width = options_.hidden.empty() ? 0 : options_.hidden[0];
    const RowMatrix<float> wide = RowMatrix<float>::Ones(batch.cols(), width);
    RowMatrix<float> points = batch, square = map, scores = RowMatrix<float>::Zero(size, size);
    RowMatrix<float> units(size, width), wide_slopes = wide;
    for (Index step = 0; step <= kTimedSteps; ++step) {
      detail::multiply(batch, map, points);
      for (Index first = 0; first < size; first += kPanel) {
        const Index columns = std::min(kPanel, size - first);
        detail::multiply(batch.topRows(first + columns), batch.middleRows(first, columns).transpose(),
                         scores.block(0, first, first + columns, columns));
      }
      detail::multiply(scores, batch, points);
      detail::multiply(batch.transpose(), points, square);
      if (width == 0) continue;
      detail::multiply(batch, wide, units);
      detail::multiply(units, wide.transpose(), points);
      detail::multiply(batch, wide, units);
      detail::multiply(batch.transpose(), units, wide_slopes);
      detail::multiply(batch.transpose(), units, wide_slopes);
    }
  }

 private:
  using Objective = detail::BatchObjective<Network<float>>;

  EmbeddingFitOptions options_;
  TrainOptions train_{.steps = kTimedSteps};
  RowMatrix<float> rows_;
  RowsRef<float> view_{rows_};
  detail::HeldOutSplit task_;
  detail::EmbeddingSchedule schedule_;
  TrainingPlan plan_;
  Network<float> start_;
  detail::ThreadTeam team_{"bench", 1};
  detail::AnyEmbeddingLoss<float> loss_{detail::solver_loss(options_.fpr)};
  std::unique_ptr<Objective> objective_;
};

void fit_memory(benchmark::State& state) {
  const Index count = state.range(0);
  const RowMatrix<float> rows = dealt_rows(count, 128, count / 5);
  const std::vector<int> identities = dealt(count, count / 5);
  const EmbeddingFitOptions options{.fpr = 1e-4, .steps = 10, .learning_rate = 1e-3, .threads = 1};
  for ([[maybe_unused]] auto turn : state)
    state.counters["extra_MB"] =
        megabytes_of([&] { benchmark::DoNotOptimize(fit_proc(rows, identities, options).step); });
  state.counters["rows_MB"] = double(rows.size()) * sizeof(float) / 1e6;
}
BENCHMARK(fit_memory)->Arg(20'000)->Arg(200'000)->Iterations(1)->Unit(benchmark::kMillisecond);

void fit_with_weights(benchmark::State& state, Index people) {
  constexpr Index kRows = 10'000;
  const RowMatrix<float> rows = dealt_rows(kRows, 64, people);
  const std::vector<int> identities = dealt(kRows, people);
  const EmbeddingFitOptions plain{.learning_rate = 1e-3, .threads = 1};
  EmbeddingFitOptions weighted = plain;
  for (Index row = 0; row < kRows; ++row) weighted.weights.push_back(std::exp(RandomStream(row).normal()));
  const auto fitting = [&](const EmbeddingFitOptions& options) {
    return [&] { benchmark::DoNotOptimize(fit_proc(rows, identities, options).step); };
  };
  report_ratio(state, fitting(weighted), fitting(plain));
}
BENCHMARK_CAPTURE(fit_with_weights, many_people, 2000)->Apply(in_turns<3>);
BENCHMARK_CAPTURE(fit_with_weights, fifty_people, 50)->Apply(in_turns<3>);

void step_over_products(benchmark::State& state, Index columns, Index people, double fpr, Index hidden) {
  Steps steps(20'000, columns, people, fpr, hidden);
  report_ratio(state, [&] { steps.run(); }, [&] { steps.run_products(); });
}
BENCHMARK_CAPTURE(step_over_products, faces_128, 128, 4000, 1e-4, 0)->Apply(in_turns<>);
BENCHMARK_CAPTURE(step_over_products, faces_512, 512, 4000, 1e-4, 0)->Apply(in_turns<2>);
BENCHMARK_CAPTURE(step_over_products, ten_classes_64, 64, 10, 1e-2, 0)->Apply(in_turns<>);
BENCHMARK_CAPTURE(step_over_products, ten_classes_64_mlp, 64, 10, 1e-2, 256)->Apply(in_turns<>);

void step_with_ten_times_the_rows(benchmark::State& state) {
  Steps many(200'000, 128, 40'000, 1e-4, 0);
  Steps few(20'000, 128, 4000, 1e-4, 0);
  report_ratio(state, [&] { many.run(); }, [&] { few.run(); });
}
BENCHMARK(step_with_ten_times_the_rows)->Apply(in_turns<>);

}  // namespace
}  // namespace pairrank::bench
