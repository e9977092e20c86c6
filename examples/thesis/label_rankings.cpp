// Section 8.2.2: duels learned from whole and from partial rankings, on three benchmarks.

#include <array>
#include <cmath>
#include <iostream>
#include <limits>
#include <string>
#include <vector>

#include <pairrank/labelrank/places.hpp>
#include <pairrank/learn/logistic.hpp>
#include <pairrank/learn/mlp.hpp>
#include <pairrank/learn/standardise.hpp>
#include <pairrank/tables/places.hpp>

#include "experiment.hpp"

namespace pairrank::thesis {
namespace {

struct RankingBenchmark {
  const char* name;
  double reference_tau;  ///< Of scikit-learn's logistic duels on the same folds, ranked by summed probabilities.
};

constexpr std::array<RankingBenchmark, 3> kRankingBenchmarks{{{"iris", 0.876}, {"housing", 0.658}, {"segment", 0.930}}};

struct RankedRows {
  RowMatrix<float> rows;
  RowMatrix<double> places;
};

/// The columns A1, A2, ... are features, and L1, L2, ... places.
RankedRows read_ranked_rows(const std::filesystem::path& path) {
  const Table table = read_table(path);
  std::vector<Index> features;
  std::vector<std::string> labels;
  for (const std::string& name : table.names()) {
    if (name.starts_with('L')) labels.push_back(name);
    if (name.starts_with('A')) features.push_back(table.column(name));
  }
  return {table.matrix(features).cast<float>(), places_in(table, labels)};
}

RowMatrix<double> with_gaps(RowMatrix<double> places, double unknown_share, RandomStream random) {
  for (Index i = 0; i < places.size(); ++i)
    if (random.uniform() < unknown_share) places.data()[i] = std::numeric_limits<double>::quiet_NaN();
  return places;
}

/// Row i is in fold i mod 5. The duels are judged against whole rankings, even if they learn from partial ones.
double cross_validated_tau(const RankedRows& data, double unknown_share, const auto& learner, const Run& run) {
  constexpr Index kFolds = 5;
  double mean = 0;
  for (Index fold = 0; fold < kFolds; ++fold) {
    RowSplit split;
    for (Index row = 0; row < data.rows.rows(); ++row)
      (row % kFolds == fold ? split.held_out : split.training).push_back(row);
    const RowMatrix<float> rows = fit_standardiser(take_rows(data.rows, split.training)).model.transform(data.rows);
    const auto known = with_gaps(take_rows(data.places, split.training), unknown_share, RandomStream(run.seed, fold));
    const auto fit = fit_ovo_from_places(take_rows(rows, split.training), known, learner,
                                         {.seed = run.seed, .threads = run.threads});
    const auto ranked = rank_labels(take_rows(rows, split.held_out), fit.model, {.threads = run.threads});
    mean += mean_kendall_tau(ranked, take_rows(data.places, split.held_out)).value() / kFolds;
  }
  return mean;
}

void run_label_rankings(Run& run) {
  for (const auto& [name, reference_tau] : kRankingBenchmarks) {
    const std::filesystem::path path = run.data / "label-rankings" / (std::string(name) + ".csv");
    const bool is_largest = std::string(name) == "segment";
    if ((run.quick && std::string(name) != "iris") || run.skipped_without(path)) continue;
    const RankedRows data = read_ranked_rows(path);
    TextTable table({name, "whole rankings", "half the places unknown"});
    const auto measure = [&](const char* title, const auto& learner) {
      const double whole = cross_validated_tau(data, 0, learner, run);
      table.add({title, fixed(whole, 3), fixed(cross_validated_tau(data, 0.5, learner, run), 3)});
      return whole;
    };
    const double logistic = measure("logistic duels", LogisticLearner{});
    const double mlp = measure("MLP duels", MlpLearner{.steps = run.size(100, 1000)});
    std::cout << table;
    run.expect(std::abs(logistic - reference_tau) <= 0.01,
               "logistic duels are within 0.01 of " + fixed(reference_tau, 3));
    if (is_largest) run.expect(mlp > logistic, "MLP duels are better");
  }
}

const Experiment label_rankings_experiment("label-rankings", "8.2.2: Kendall's tau from whole and partial rankings",
                                           run_label_rankings);

}  // namespace
}  // namespace pairrank::thesis
