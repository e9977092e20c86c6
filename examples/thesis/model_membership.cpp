// Beyond the thesis: whether the rows that a model stores tell who was in its training set.

#include <algorithm>
#include <array>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include <pairrank/backends/fit_score_norm.hpp>
#include <pairrank/backends/fit_whitening.hpp>
#include <pairrank/learn/pca.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "experiment.hpp"
#include "identity_halves.hpp"

namespace pairrank::thesis {
namespace {

/// Takes one row away from each person who has three or more, and returns those rows.
RowMatrix<float> withhold_probes(IdentityHalf& half) {
  const auto identities = detail::RowsByClass::of(half.identities);
  std::vector<Index> probes;
  for (Index code = 0; code < identities.classes(); ++code)
    if (identities.rows_of(code).size() >= 3) probes.push_back(identities.rows_of(code).front());
  const RowSplit split = detail::split_at_rows("model-membership", probes, half.rows.rows());
  RowMatrix<float> withheld = take_rows(half.rows, split.held_out);
  half = {take_rows(half.rows, split.training), take_entries(half.identities, split.training), {}};
  return withheld;
}

void run_model_membership(Run& run) {
  constexpr std::array kSets{"lfw", "omniglot"};
  TextTable table({"set", "stored", "by the nearest row", "by the likelihood"});
  double worst = 0;
  for (const char* name : std::span(kSets).first(run.size(1, 2))) {
    if (run.skipped_without(run.data / name / "embeddings.npy")) continue;
    auto halves = read_identity_halves(run.data / name);
    const std::array probes{withhold_probes(halves[0]), withhold_probes(halves[1])};
    const IdentityHalf& members = halves[0];
    const auto model = fit_whitening(members.rows, members.identities, {.threads = run.threads}).model;
    const auto measure = [&](const char* kind, const RowMatrix<float>& stored) {
      const Pca normal_law = fit_pca(stored, {.whiten = true, .threads = run.threads}).model;
      std::array<Eigen::VectorXf, 2> nearness;
      std::array<Eigen::VectorXf, 2> likelihood;
      for (const int half : {0, 1}) {
        const RowMatrix<float> units = model.embed(probes[half]).rowwise().normalized();
        nearness[half] = detail::product(units, stored.transpose()).rowwise().maxCoeff();
        likelihood[half] = -normal_law.transform(units).rowwise().squaredNorm();
      }
      const double by_row = roc_curve(nearness[0], nearness[1]).auc();
      const double by_law = roc_curve(likelihood[0], likelihood[1]).auc();
      table.add({name, kind, fixed(by_row, 3), fixed(by_law, 3)});
      worst = std::max({worst, by_row, by_law, 1 - by_law});
    };
    measure("cohort",
            fit_score_norm(members.rows, members.identities, model, {.seed = run.seed}).model.cohort_norm()->cohort());
    measure("prototypes",
            detail::fit_prototypes(members.rows, detail::RowsByClass::of(members.identities), model, run.seed));
  }
  if (worst == 0) return;
  std::cout << "  The AUC with which another row of a person tells members from others\n" << table;
  run.expect(worst <= 0.6, "no AUC is above 0.6");
}

const Experiment model_membership_experiment("model-membership", "Whether a model tells who it was fitted on",
                                             run_model_membership);

}  // namespace
}  // namespace pairrank::thesis
