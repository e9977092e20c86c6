// Section 6.5, Fig. 6.6: SGD for the AUC on 100 workers, with the rows dealt again every n_r steps.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <numeric>
#include <string>
#include <vector>

#include <pairrank/io/table.hpp>
#include <pairrank/learn/fit_auc.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/learn/standardise.hpp>

#include "experiment.hpp"

namespace pairrank::thesis {
namespace {

/// Standardised rows: the normal ones, then the anomalies.
struct ShuttleRows {
  std::array<RowMatrix<double>, 2> training;
  std::array<RowMatrix<double>, 2> test;
};

ShuttleRows read_shuttle(const std::filesystem::path& path, std::uint64_t seed) {
  const Table table = read_table(path);
  std::vector<Index> features(table.columns());
  std::iota(features.begin(), features.end(), 0);
  std::erase(features, table.column("anomaly"));
  const RowMatrix<double> raw = table.matrix(features);
  const std::vector<std::string> labels = table.labels(table.column("anomaly"));
  const RowSplit split = split_within_classes(labels, {.share = 0.2, .seed = seed});
  const RowMatrix<double> rows = fit_standardiser(take_rows(raw, split.training)).model.transform(raw);
  const auto by_class = [&](const std::vector<Index>& part) {
    std::array<std::vector<Index>, 2> members;
    for (const Index row : part) members[labels[row] == "1" ? 1 : 0].push_back(row);
    return std::array{take_rows(rows, members[0]), take_rows(rows, members[1])};
  };
  return {by_class(split.training), by_class(split.held_out)};
}

double quantile_of_runs(Eigen::ArrayXd values, double level) {
  std::sort(values.begin(), values.end());
  const double place = level * double(values.size() - 1);
  return std::lerp(values[Index(place)], values[Index(std::ceil(place))], place - std::floor(place));
}

/// A row for each run and a column for each checkpoint.
struct LearningCurves {
  Eigen::ArrayXXd test_auc;
  Eigen::ArrayXXd loss;
};

/// The test rows go in as validation rows to be followed along the run. Only the history is read, so they choose
/// nothing.
LearningCurves learn_on_shuttle(const Run& run, const ShuttleRows& data, UStatisticFitOptions options, Index runs) {
  options.validation_positives = data.test[1];
  options.validation_negatives = data.test[0];
  const Index checkpoints = options.steps / options.check_every + 1;
  LearningCurves curves{Eigen::ArrayXXd(runs, checkpoints), Eigen::ArrayXXd(runs, checkpoints)};
  for (Index number = 0; number < runs; ++number) {
    options.seed = RandomStream(run.seed, number).bits();
    const auto start = random_network<double>({.inputs = data.test[0].cols()}, {.deviation = 1, .seed = options.seed});
    const auto fit = fit_auc(data.training[1], data.training[0], start, HingeLoss{}, LocalWorkers(100), options);
    for (Index at = 0; at < checkpoints; ++at) {
      curves.test_auc(number, at) = 1 - fit.history.at(at).validation.value_or(NAN);
      curves.loss(number, at) = fit.history.at(at).loss;
    }
  }
  return curves;
}

PlotSeries median_and_band(const std::string& name, const Eigen::ArrayXXd& runs, Index check_every) {
  PlotSeries series{.name = name};
  for (Index at = 2; at < runs.cols(); ++at) {  // the random start would dwarf the differences
    series.x.push_back(double(at * check_every));
    series.y.push_back(quantile_of_runs(runs.col(at), 0.5));
    series.low.push_back(quantile_of_runs(runs.col(at), 0.05));
    series.high.push_back(quantile_of_runs(runs.col(at), 0.95));
  }
  return series;
}

void repartitioned_sgd(Run& run) {
  const std::filesystem::path path = run.data / "shuttle" / "shuttle.csv";
  if (run.skipped_without(path)) return;
  const ShuttleRows data = read_shuttle(path, run.seed);
  const Index runs = run.size(2, 20);
  UStatisticFitOptions options{
      .steps = run.size(200, 5000), .pairs = 100, .weight_decay = 2 * 0.05, .check_every = 100, .threads = run.threads};
  Plot aucs{.title = "Test AUC on shuttle", .x = {.label = "step"}, .y = {.label = "AUC: median, 5% to 95%"}};
  Plot losses{.title = "Workers' loss on shuttle", .x = {.label = "step"}, .y = {.label = "loss: median, 5% to 95%"}};
  TextTable table({"n_r, over " + std::to_string(runs) + " runs", "last test AUC: median", "5%", "95%", "deviation",
                   "workers' loss: median", "deviation"});
  const auto deviation = [](const Eigen::ArrayXd& values) {
    return std::sqrt((values - values.mean()).square().sum() / double(values.size() - 1));
  };
  double lowest_auc = 1;
  std::vector<double> medians;
  for (const Index every : {1, 5, 25, 125, 0}) {
    options.repartition_every = every;
    const LearningCurves curves = learn_on_shuttle(run, data, options, runs);
    const std::string name = every == 0 ? "never" : std::to_string(every);
    const Eigen::ArrayXd auc = curves.test_auc.rightCols(1);
    const Eigen::ArrayXd loss = curves.loss.rightCols(1);
    table.add({name, fixed(quantile_of_runs(auc, 0.5), 5), fixed(quantile_of_runs(auc, 0.05), 5),
               fixed(quantile_of_runs(auc, 0.95), 5), fixed(deviation(auc), 5), fixed(quantile_of_runs(loss, 0.5), 5),
               fixed(deviation(loss), 5)});
    aucs.series.push_back(median_and_band("n_r: " + name, curves.test_auc, options.check_every));
    losses.series.push_back(median_and_band("n_r: " + name, curves.loss, options.check_every));
    medians.push_back(quantile_of_runs(auc, 0.5));
    lowest_auc = std::min(lowest_auc, auc.minCoeff());
  }
  std::cout << table;
  Run::compare("median AUC lost by never repartitioning", fixed(medians.front() - medians.back(), 5), "significant");
  run.expect(lowest_auc > 0.97, "every run ends with a test AUC above 0.97");
  run.save_figure("repartitioned-sgd-auc", aucs);
  run.save_figure("repartitioned-sgd-loss", losses);
}

const Experiment repartitioned_sgd_experiment("repartitioned-sgd", "6.5, SGD for the AUC on 100 workers",
                                              repartitioned_sgd);

}  // namespace
}  // namespace pairrank::thesis
