// The experiment of Vogel, Bellet and Clémençon (ICML 2018) on MNIST: MMC loses almost nothing when its impostor pairs
// are sampled. Here the 10,000 test images of MNIST are split for training and testing.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include <pairrank/metric/fit_mmc.hpp>
#include <pairrank/ustat/risks.hpp>

#include "../support/idx_images.hpp"
#include "experiment.hpp"

namespace pairrank::thesis {
namespace {

void run_mmc_subsampling(Run& run) {
  if (run.skipped_without(run.data / "mnist-test")) return;
  const auto images = examples::read_images(run.data / "mnist-test", "t10k");
  RowSplit split = split_within_classes(images.labels, {.share = run.size(0.05, 0.2), .seed = run.seed});
  RandomStream(run.seed).shuffle(split.training);
  if (run.quick) split.training.resize(300);
  const Pca pca =
      fit_pca(take_rows(images.pixels, split.training),
              {.components = run.size(20, 0), .variance_share = 0.9, .whiten = true, .threads = run.threads})
          .model;
  const RowMatrix<float> rows = pca.transform(images.pixels);
  const std::vector<int> test_labels = take_entries(images.labels, split.held_out);

  TextTable table({"impostors", "n", "steps", "test objective", "test constraint", "objective at constraint 1"});
  const auto fitted = [&](const std::string& name, Index count, MmcImpostors impostors, double draws_per_row) {
    const auto some = std::span(split.training).first(count);
    const auto fit = fit_mmc(take_rows(rows, some), take_entries(images.labels, some),
                             {.impostors = impostors,
                              .draws = Index(draws_per_row * double(count)),
                              .seed = run.seed,
                              .threads = run.threads});
    const RowMatrix<double> points = fit.model.embed(take_rows(rows, split.held_out));
    const auto mean = [&](bool root) {
      const auto distance = [root](const Row<double>& a, const Row<double>& b) {
        return root ? (a - b).norm() : (a - b).squaredNorm();
      };
      return similarity_risks(points, test_labels, distance, {.threads = run.threads});
    };
    const double objective = mean(true).impostor.value;
    const double constraint = mean(false).genuine.value;
    table.add({name, with_commas(count), std::to_string(fit.step), fixed(objective, 3), fixed(constraint, 3),
               fixed(objective / std::sqrt(constraint), 3)});
    return objective / std::sqrt(constraint);
  };
  double loss = 0;
  for (const Index count : run.quick ? std::vector<Index>{300} : std::vector<Index>{500, 1000, 5000}) {
    const double all = fitted("all pairs", count, MmcImpostors::all, 0);
    for (const double share : {0.15, 1.0})
      loss = std::max(loss, 1 - fitted(significant(share) + " n tuples", count, MmcImpostors::tuples, share) / all);
  }
  std::cout << "  " << pca.components() << " whitened components\n" << table;
  run.compare("largest share of the objective lost by sampling", fixed(loss, 3), "almost none");
  run.expect(loss < 0.03, "sampling loses under 3% of the test objective");
}

const Experiment mmc_subsampling_experiment("mmc-subsampling-images", "MMC with sampled impostor pairs, on MNIST",
                                            run_mmc_subsampling);

}  // namespace
}  // namespace pairrank::thesis
