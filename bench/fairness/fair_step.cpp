// What a step of fair training costs beside its matrix products, what share of a run its checks take, and what an
// audit's resamples cost.

#include <utility>
#include <vector>

#include <pairrank/fairness/audit.hpp>
#include <pairrank/fairness/fit_fair_score.hpp>

#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

constexpr Index kCensusRows = 32'561;
constexpr Index kCensusColumns = 107;

struct Census {
  RowMatrix<float> rows;
  GroupedLabels labels;
};

/// Rows with the shares of classes and groups that the Adult data have.
Census made_up_census(Index count, Index columns) {
  RandomStream random(1);
  RowMatrix<float> rows(count, columns);
  std::vector<int> classes;
  std::vector<int> groups;
  for (Index row = 0; row < count; ++row) {
    groups.push_back(int(random.uniform() < 0.67));
    classes.push_back(int(random.uniform() < 0.11 + 0.2 * groups.back()));
    for (Index k = 0; k < columns; ++k)
      rows(row, k) = float(random.normal() + 0.3 * (k % 3 == 0 ? classes.back() : groups.back()));
  }
  return {rows, {classes, 1, groups}};
}

/// The thesis's network and batches for Adult.
FairOptions thesis_options() {
  return {.hidden = {kCensusColumns, kCensusColumns}, .steps = 10'000, .batch_size = 100, .adapt_every = 50};
}

/// One run of `fit_fair_score`, with its checks on the validation rows timed apart.
class FairRun {
 public:
  FairRun(FairConstraint constraint, FairOptions options, bool normalise)
      : constraint_(std::move(constraint)),
        options_(std::move(options)),
        start_(random_network<float>(
            {.inputs = kCensusColumns, .hidden = options_.hidden, .normalise_outputs = normalise})) {}

  struct Seconds {
    double steps = 0;
    double checks = 0;
  };

  Seconds run() {
    AucLoss loss(data_.labels);
    detail::AnyFairPenalty penalty(data_.labels, constraint_, 1, {}, 0);
    const TrainOptions train = task_.train_options(0.05);
    TimedChecks timed{
        {"bench", view_, task_.plan, detail::refer_to_loss<float>(loss), penalty.reference<float>(), train}};
    Network<float> model = start_;
    const double steps = seconds_of([&] { model = fit_objective(start_, timed, train).model; }) - timed.seconds;
    const double last_check = seconds_of([&] {
      const Eigen::VectorXd scores = item_scores(held_out_, model);
      benchmark::DoNotOptimize(
          detail::trade_off(task_, task_.validation, {scores.data(), std::size_t(scores.size())}, 1, 0).auc);
    });
    return {steps, timed.seconds + last_check};
  }

  /// Only the products of those steps, on the same kernels.
  void run_products() const {
    const RowMatrix<float> batch = data_.rows.topRows(options_.batch_size);
    const RowMatrix<float> layer = data_.rows.topRows(kCensusColumns);
    const RowMatrix<float> last = layer.leftCols(1);
    RowMatrix<float> units = batch, layer_slopes = layer, last_slopes = last, scores = batch.leftCols(1);
    for (Index step = 0; step <= options_.steps; ++step) {
      for (std::size_t k = 0; k < options_.hidden.size(); ++k) {
        detail::multiply(batch, layer, units);
        detail::multiply(batch.transpose(), units, layer_slopes);
        if (k > 0) detail::multiply(batch, layer.transpose(), units);
      }
      detail::multiply(batch, last, scores);
      detail::multiply(batch.transpose(), scores, last_slopes);
      detail::multiply(scores, last.transpose(), units);
    }
  }

 private:
  struct TimedChecks {
    detail::BatchObjective<Network<float>> objective;
    double seconds = 0;

    double operator()(Network<float>& model, Index step, Eigen::VectorXf& gradient) {
      return objective(model, step, gradient);
    }
    bool adapt(const Network<float>& model, Index step) {
      seconds += seconds_of([&] { objective.adapt(model, step); });
      return true;
    }
  };

  FairConstraint constraint_;
  FairOptions options_;
  Network<float> start_;
  Census data_ = made_up_census(kCensusRows, kCensusColumns);
  RowsRef<float> view_{data_.rows};
  detail::FairTask task_{data_.labels, constraint_, options_};
  RowMatrix<float> held_out_ = take_rows(data_.rows, task_.validation);
};

void fair_step_over_products(benchmark::State& state, const FairConstraint& constraint) {
  FairRun fit(constraint, thesis_options(), true);
  for ([[maybe_unused]] auto turn : state) {
    const double products = seconds_of([&] { fit.run_products(); });
    const auto [steps, checks] = fit.run();
    state.counters["ratio"] = steps / products;
    state.counters["share_of_checks"] = checks / (steps + checks);
    state.SetIterationTime(steps + checks);
  }
}
BENCHMARK_CAPTURE(fair_step_over_products, xauc, AucParity::xauc)->Apply(in_turns<1>);
BENCHMARK_CAPTURE(fair_step_over_products, roc, RocLevels{})->Apply(in_turns<1>);

void fair_checks_by_default(benchmark::State& state, const FairConstraint& constraint) {
  FairRun fit(constraint, {}, false);
  for ([[maybe_unused]] auto turn : state) {
    const auto [steps, checks] = fit.run();
    state.counters["share_of_checks"] = checks / (steps + checks);
    state.SetIterationTime(steps + checks);
  }
}
BENCHMARK_CAPTURE(fair_checks_by_default, xauc, AucParity::xauc)->Apply(in_turns<1>);
BENCHMARK_CAPTURE(fair_checks_by_default, roc, RocLevels{})->Apply(in_turns<1>);

/// A hundred resamples of 500,000 rows in four groups, against the exact figures alone.
void audit_against_its_figures(benchmark::State& state) {
  RandomStream random(2);
  std::vector<double> scores;
  std::vector<int> classes;
  std::vector<int> groups;
  for (int row = 0; row < 500'000; ++row) {
    classes.push_back(int(random.below(2)));
    groups.push_back(int(random.below(4)));
    scores.push_back(classes.back() + random.normal());
  }
  const GroupedLabels labels(classes, 1, groups);
  const auto audit = [&](Index resamples) {
    benchmark::DoNotOptimize(audit_scores(scores, labels, {.resamples = resamples, .threads = 1}));
  };
  report_ratio(state, [&] { audit(100); }, [&] { audit(0); });
}
BENCHMARK(audit_against_its_figures)->Apply(in_turns<1>);

}  // namespace
}  // namespace pairrank::bench
