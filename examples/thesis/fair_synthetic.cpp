// Table 10.2: Algorithms 2 and 3 on the two synthetic examples, with the thesis's settings and with our defaults.

#include <array>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <numeric>
#include <string>
#include <vector>

#include <pairrank/fairness/fit_fair_forest.hpp>
#include <pairrank/fairness/fit_fair_score.hpp>
#include <pairrank/synthetic/two_groups.hpp>

#include "distributions.hpp"
#include "experiment.hpp"

namespace pairrank::thesis {
namespace {

enum class FairToy { square, rings, rings_by_area };
enum class FairMethod { none, algorithm_2, algorithm_3, algorithm_3_as_printed, default_intra, default_roc, forest };

/// AUC, |intra-group AUC gap| and |Delta_H at 3/4|.
using ToyFigures = std::array<double, 3>;

struct ToyCase {
  const char* name;
  FairToy toy;
  FairMethod method;
  const char* in_thesis;
  ToyFigures population;  ///< Of the best linear score; below 0 where it is not compared.
};

constexpr std::array<ToyCase, 11> kToyCases{
    {{"10.11, no constraint", FairToy::square, FairMethod::none, "0.79 / 0.28", {0.787, 0.274, -1}},
     {"10.11, Algorithm 2", FairToy::square, FairMethod::algorithm_2, "0.73 / 0.00", {0.733, 0, -1}},
     {"10.11, fit_fair_score", FairToy::square, FairMethod::default_intra, "", {0.733, 0, -1}},
     {"10.11, fit_fair_forest", FairToy::square, FairMethod::forest, "", {0.733, 0, -1}},
     {"10.12, no constraint", FairToy::rings, FairMethod::none, "0.80 / 0.02", {0.804, 0.023, 0.371}},
     {"10.12, Algorithm 2", FairToy::rings, FairMethod::algorithm_2, "0.80 / 0.02 / 0.38", {0.804, 0.023, 0.371}},
     {"10.12, Algorithm 3, step 0.02",
      FairToy::rings,
      FairMethod::algorithm_3,
      "0.75 / 0.06 / 0.00",
      {0.751, 0.063, 0}},
     {"10.12, Algorithm 3, step 0.001", FairToy::rings, FairMethod::algorithm_3_as_printed, "", {0.804, 0.023, 0.371}},
     {"10.12, fit_fair_score", FairToy::rings, FairMethod::default_roc, "", {0.751, 0.063, 0}},
     {"10.12 by area, no constraint", FairToy::rings_by_area, FairMethod::none, "", {0.813, 0.011, 0.325}},
     {"10.12 by area, Algorithm 3", FairToy::rings_by_area, FairMethod::algorithm_3, "", {0.773, 0.029, 0}}}};

constexpr double kToyLevel = 0.75;

synthetic::GroupedSample draw_fair_toy(FairToy toy, Index count, std::uint64_t seed) {
  if (toy == FairToy::square) return synthetic::GroupedSquare::sample(count, seed);
  return synthetic::GroupedRings{toy == FairToy::rings_by_area}.sample(count, seed);
}

Network<float> fit_fair_toy(const synthetic::GroupedSample& data, FairMethod method, std::uint64_t seed) {
  const RowMatrix<float> rows = data.rows.cast<float>();
  const GroupedLabels labels(data.labels, 1, data.groups);
  const RocLevels levels{.negatives = {kToyLevel}, .positives = {}};
  const auto start = random_network<float>({.inputs = 2, .normalise_outputs = true}, {.deviation = 0.01, .seed = seed});
  if (method == FairMethod::default_intra || method == FairMethod::default_roc) {
    const FairConstraint constraint = method == FairMethod::default_roc ? FairConstraint(levels) : AucParity::intra;
    return fit_fair_score(rows, labels, start, constraint, {.weight_decays = {0.01}, .seed = seed, .threads = 1}).model;
  }
  TrainingPlan plan{.adaptation = std::vector<Index>(labels.rows() * 2 / 5)};
  std::iota(plan.adaptation.begin(), plan.adaptation.end(), Index(0));
  const AucLoss loss(labels, {.pairs = 100, .seed = seed});
  const TrainOptions options{.steps = 10'000, .batch_size = 100, .weight_decay = 0.01, .seed = seed};
  if (method == FairMethod::none) return fit_model(rows, plan, start, loss, options).model;
  if (method == FairMethod::algorithm_2) {
    AucPenalty penalty(labels, AucParity::intra,
                       {.rule = MultiplierRule::sign, .multiplier_rate = 0.01, .pairs = 100, .seed = seed});
    return fit_model(rows, plan, start, loss, penalty, options).model;
  }
  const double threshold_rate = method == FairMethod::algorithm_3 ? 0.02 : 0.001;
  RocPenalty penalty(
      labels, levels,
      {.rule = MultiplierRule::sign, .multiplier_rate = 0.01, .bandwidth = 1, .threshold_rate = threshold_rate});
  return fit_model(rows, plan, start, loss, penalty, options).model;
}

Eigen::VectorXd fair_toy_scores(const synthetic::GroupedSample& data, const RowMatrix<double>& test_rows,
                                FairMethod method, std::uint64_t seed) {
  if (method != FairMethod::forest) return item_scores(test_rows, fit_fair_toy(data, method, seed)).cast<double>();
  const GroupedLabels labels(data.labels, 1, data.groups);
  return item_scores(test_rows,
                     fit_fair_forest(data.rows, labels, AucParity::intra, {.seed = seed, .threads = 1}).model);
}

std::string toy_text(const ToyFigures& figures) {
  return fixed(figures[0], 3) + " / " + fixed(figures[1], 3) + (figures[2] < 0 ? "" : " / " + fixed(figures[2], 3));
}

void run_fair_synthetic(Run& run) {
  const int runs = run.size(1, 10);
  // Between runs the AUC has a deviation of up to 0.01 and a gap of up to 0.03, which also lifts a mean of |gap|.
  const double auc_slack = 0.01 + 0.02 / std::sqrt(runs);
  const double gap_slack = 0.025 + 0.06 / std::sqrt(runs);
  TextTable table({"case", "ours", "best linear score", "thesis"});
  bool near = true;
  for (const ToyCase& toy : kToyCases) {
    const bool is_quick =
        toy.method == FairMethod::algorithm_3 || (toy.toy == FairToy::square && toy.method != FairMethod::forest);
    if (run.quick && !is_quick) continue;
    ToyFigures mean{};
    for (int k = 0; k < runs; ++k) {
      const std::uint64_t seed = 2 * (run.seed * runs + k);
      const auto test = draw_fair_toy(toy.toy, 20'000, seed + 1);
      const Eigen::VectorXd scores = fair_toy_scores(draw_fair_toy(toy.toy, 10'000, seed), test.rows, toy.method, seed);
      const auto measured = grouped_scores(scores, GroupedLabels(test.labels, 1, test.groups));
      mean[0] += measured.auc().value() / runs;
      mean[1] += std::abs(measured.auc_gap(AucParity::intra).value()) / runs;
      mean[2] += std::abs(measured.roc_gap(ClassSide::negatives, kToyLevel).value()) / runs;
    }
    if (toy.population[2] < 0) mean[2] = toy.population[2];
    for (std::size_t k = 0; k < mean.size(); ++k)
      near = near && std::abs(mean[k] - toy.population[k]) <= (k == 0 ? auc_slack : gap_slack);
    table.add({toy.name, toy_text(mean), toy_text(toy.population), toy.in_thesis});
  }
  std::cout << "  AUC / |intra-group AUC gap| / |Delta_H at 3/4| on 20,000 test points, means of " << runs << " runs\n"
            << table;
  run.expect(near, "each is near the best linear score's; at the printed step of 0.001, the unconstrained one's");
}

const Experiment fair_synthetic_experiment("fair-synthetic", "Table 10.2: fair scores on two synthetic examples",
                                           run_fair_synthetic);

}  // namespace
}  // namespace pairrank::thesis
