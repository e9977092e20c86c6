// Thesis 9.5.4, on Fashion-MNIST: classifiers are trained on a sample whose broad kinds of clothing are biased, with
// and without weights, and measured on the balanced test set.

#include <array>
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

#include <pairrank/weighting/biased_subsample.hpp>

#include "fashion_components.hpp"

namespace pairrank::thesis {
namespace {

/// The law of the author's code: in a random order, the stratum at place j of K has its share divided by 0.05^(j / K).
Shares<int> tilted_shares(Shares<int> shares, RandomStream& random) {
  std::vector<Index> places = detail::all_rows(std::ssize(shares));
  random.shuffle(places);
  double total = 0;
  for (auto& [stratum, share] : shares) {
    share /= std::pow(0.05, double(places[stratum]) / double(places.size()));
    total += share;
  }
  for (auto& entry : shares) entry.second /= total;
  return shares;
}

void run_biased_strata(Run& run) {
  if (run.skipped_without(examples::kFashionMnistFolder, "apt-get install dataset-fashion-mnist")) return;
  const FashionComponents data(run);
  // Broad kinds, as ImageNet's are in the thesis: tops, trousers, dresses and coats, shoes, bags.
  constexpr std::array kKinds{0, 1, 0, 2, 2, 3, 0, 3, 4, 3};
  std::vector<int> strata = data.labels;
  for (int& stratum : strata) stratum = kKinds.at(stratum);
  const Index runs = run.size(2, 3);
  TextTable table({"model, weights", "missed", "not in top 5", "runs better than unweighted"});
  const auto study = [&](const std::string& name, const auto& learner) {
    const std::array<std::string, 3> names{", none", ", by stratum", ", by class"};
    Eigen::Array<double, 2, 3> sums = Eigen::Array<double, 2, 3>::Zero();
    std::array<int, 3> better{};
    for (Index repeat = 0; repeat < runs; ++repeat) {
      RandomStream random(run.seed, repeat);
      const Shares<int> biased = tilted_shares(shares_of(strata), random);
      const std::vector<Index> kept = biased_subsample(strata, biased, {.seed = random.bits()});
      const RowMatrix<float> rows = take_rows(data.rows, kept);
      const std::vector<int> labels = take_entries(data.labels, kept);
      const std::array weights{std::vector(kept.size(), 1.0),
                               stratum_weights(take_entries(strata, kept), shares_of(strata)),
                               class_weights(labels, uniform_shares(labels))};
      double unweighted = 0;
      for (Index k = 0; k < 3; ++k) {
        const Eigen::Array2d errors =
            data.errors_of(fit_softmax(rows, labels, weights[k], learner, {.seed = run.seed}).model);
        if (k == 0) unweighted = errors[0];
        better[k] += int(errors[0] < unweighted);
        sums.col(k) += errors;
      }
    }
    for (Index k = 0; k < 3; ++k)
      table.add({name + names[k], fixed(sums(0, k) / double(runs)), fixed(sums(1, k) / double(runs)),
                 k == 0 ? "" : std::to_string(better[k])});
    const Eigen::Array2d unbiased =
        data.errors_of(fit_softmax(data.rows, data.labels, learner, {.seed = run.seed}).model);
    table.add({name + ", all rows", fixed(unbiased[0]), fixed(unbiased[1])});
    run.expect(unbiased[0] < sums(0, 0) / double(runs), name + ": the biased sample misses more than all rows do");
  };
  study("linear", LogisticLearner{});
  if (!run.quick) study("MLP", MlpLearner{});
  std::cout << "  biased strata, means of " << runs << " runs\n" << table;
}

const Experiment biased_strata_experiment("biased-strata-images", "Weights for biased strata (9.5.4)",
                                          run_biased_strata);

}  // namespace
}  // namespace pairrank::thesis
