// Beyond the thesis: the default matcher on real sets, and what it does with rows unlike its training rows.

#include <algorithm>
#include <array>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/matcher/drift.hpp>
#include <pairrank/matcher/fit_matcher.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "experiment.hpp"
#include "identity_halves.hpp"

namespace pairrank::thesis {
namespace {

using DeployedModel = EmbeddingSimilarity<Network<float>>;
constexpr double kDeployedFpr = 1e-3;

/// The even identities and the odd ones; for Omniglot, its own two parts, which share no alphabet.
std::array<IdentityHalf, 2> training_and_test(const std::filesystem::path& folder) {
  if (folder.filename() != "omniglot") return read_identity_halves(folder);
  const RowMatrix<float> rows = read_npy<float>(folder / "embeddings.npy");
  const Table labels = read_table(folder / "labels.csv");
  std::array<IdentityHalf, 2> parts;
  for (const int part : {0, 1}) {
    std::vector<Index> members;
    for (Index row = 0; row < labels.rows(); ++row) {
      if ((labels.cell(row, labels.column("split")) == "background") != (part == 0)) continue;
      members.push_back(row);
      parts[part].identities.push_back(int(labels.number(row, labels.column("identity"))));
    }
    parts[part].rows = take_rows(rows, members);
  }
  return parts;
}

/// Whether the model refuses the rows, or the check finds a drift in them.
bool is_flagged(const RowMatrix<float>& rows, const DeployedModel& model, const DriftReference& reference) {
  try {
    return check_drift(rows, model, reference, 1).detected;
  } catch (const Error&) {
    return true;
  }
}

/// Of `draws` sets of all the rows of so many new people.
int false_alarms(const IdentityHalf& test, const DeployedModel& model, const DriftReference& reference, Index people,
                 int draws) {
  const auto identities = detail::RowsByClass::of(test.identities);
  std::vector<Index> order = detail::all_rows(identities.classes());
  int alarms = 0;
  for (int draw = 0; draw < draws; ++draw) {
    RandomStream(people, draw).shuffle(order);
    std::vector<Index> rows;
    for (const Index code : std::span(order).first(people))
      for (const Index row : identities.rows_of(code)) rows.push_back(row);
    alarms += int(is_flagged(take_rows(test.rows, rows), model, reference));
  }
  return alarms;
}

/// The rows moved in one random direction, by the share `size` of their usual length.
RowMatrix<float> with_offset(RowMatrix<float> rows, double size, std::uint64_t seed) {
  RandomStream random(seed);
  Eigen::RowVectorXf offset(rows.cols());
  for (float& entry : offset) entry = float(random.normal());
  rows.rowwise() += float(size) * rows.rowwise().norm().mean() * offset.normalized();
  return rows;
}

void run_deployed_matcher(Run& run) {
  constexpr std::array kSets{"nfi-glass", "voxceleb1-xvectors", "lfw", "aalto-keystrokes", "omniglot"};
  constexpr std::array<Index, 5> kPeople{1, 3, 10, 30, 300};
  const int draws = run.size(4, 20);
  int sets = 0;
  int alarms = 0;
  for (const char* name : std::span(kSets).first(run.size(1, 5))) {
    if (run.skipped_without(run.data / name / "embeddings.npy")) continue;
    const auto parts = training_and_test(run.data / name);
    const IdentityHalf& test = parts[1];
    const MatcherFit fit = fit_matcher(parts[0].rows, parts[0].identities,
                                       {.fpr = kDeployedFpr,
                                        .backend = run.size(Backend::whitening, Backend::automatic),
                                        .seed = run.seed,
                                        .threads = run.threads});
    const auto& model = std::get<DeployedModel>(fit.model);
    const CalibratedThreshold saved = fit.calibration.value();
    const PairRocOptions counting{.max_fpr = kDeployedFpr, .thresholds = {saved.threshold}, .threads = run.threads};
    const RocCurve curve = pair_roc(test.rows, test.identities, model, counting);
    std::cout << "  " << name << ", " << fit.name << ": TPR " << fixed(curve.at_fpr(kDeployedFpr).tpr, 3)
              << " at FPR 1e-3, and cosine's "
              << fixed(pair_roc(test.rows, test.identities, Cosine{}, counting).at_fpr(kDeployedFpr).tpr, 3) << "; "
              << fixed(curve.at_threshold(saved.threshold).fpr / kDeployedFpr, 2)
              << " times the target at its threshold\n";

    TextTable table({"rows", "FPR over the target, with no guard", "refused or detected"});
    for (const Index people : kPeople) {
      const int found = false_alarms(test, model, saved.drift.value(), people, draws);
      table.add({concatenate("of ", people, " new people"), "", concatenate(found, " of ", draws)});
      alarms += found;
      sets += draws;
    }
    const auto add_changed = [&](const std::string& change, const RowMatrix<float>& rows) {
      const double fpr =
          pair_roc(rows, test.identities, model.with_lengths({}), counting).at_threshold(saved.threshold).fpr;
      table.add({change, significant(fpr / kDeployedFpr), is_flagged(rows, model, *saved.drift) ? "yes" : "no"});
    };
    add_changed("scaled to length 1", test.rows.rowwise().normalized());
    for (const double size : {0.1, 0.2, 0.4})
      add_changed(concatenate("offset by ", size, " of their length"), with_offset(test.rows, size, run.seed));
    std::cout << table << std::flush;
  }
  if (sets > 0) run.expect(alarms <= 0.05 * sets, "at most 5% of the sets of new people raise an alarm");
}

const Experiment deployed_matcher_experiment("deployed-matcher", "The default matcher on new, scaled and shifted rows",
                                             run_deployed_matcher);

}  // namespace
}  // namespace pairrank::thesis
