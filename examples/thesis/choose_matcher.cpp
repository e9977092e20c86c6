// Beyond the thesis: `fit_matcher` with its defaults on real sets, tested on people whom it never saw, and on rows
// unlike its training rows.

#include <algorithm>
#include <array>
#include <iostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/matcher/fit_matcher.hpp>
#include <pairrank/pairs/stock_similarities.hpp>

#include "experiment.hpp"
#include "identity_halves.hpp"

namespace pairrank::thesis {
namespace {

using ChosenModel = EmbeddingSimilarity<Network<float>>;

struct EmbeddingSet {
  std::string_view name;
  double fpr;
  int halves;  ///< That are fitted on.
};

constexpr std::array<EmbeddingSet, 8> kEmbeddingSets{{{"orl", 1e-3, 2},
                                                      {"voxceleb1-ecapa", 1e-3, 2},
                                                      {"voxceleb1-xvectors", 1e-3, 2},
                                                      {"vivos-xvectors", 1e-3, 2},
                                                      {"lfw", 1e-4, 2},
                                                      {"nfi-glass", 1e-3, 1},
                                                      {"aalto-keystrokes", 1e-3, 1},
                                                      {"omniglot", 1e-3, 1}}};

/// Whether the model refuses the rows, or the check finds a drift in them.
bool is_flagged(const RowMatrix<float>& rows, const MatcherFit& fit) {
  try {
    return check_drift(rows, std::get<ChosenModel>(fit.model), fit.calibration.value().drift.value(), 1).detected;
  } catch (const Error&) {
    return true;
  }
}

/// Of `draws` sets of all the rows of 1, 3, 10, 30 and 300 new people, in turn.
int false_alarms(const IdentityHalf& test, const MatcherFit& fit, int draws) {
  constexpr std::array<Index, 5> kPeople{1, 3, 10, 30, 300};
  const auto identities = detail::RowsByClass::of(test.identities);
  std::vector<Index> order = detail::all_rows(identities.classes());
  int alarms = 0;
  for (int draw = 0; draw < draws; ++draw) {
    RandomStream(draw).shuffle(order);
    std::vector<Index> rows;
    for (const Index code : std::span(order).first(std::min(kPeople[draw % kPeople.size()], identities.classes())))
      for (const Index row : identities.rows_of(code)) rows.push_back(row);
    alarms += int(is_flagged(take_rows(test.rows, rows), fit));
  }
  return alarms;
}

/// The FPR over its target that some of the rows would have with no guard, once scaled to length 1, and once moved in
/// one random direction by a share of their length.
std::vector<std::string> drift_cells(const IdentityHalf& test, const MatcherFit& fit, const Run& run) {
  const std::vector<Index> some = detail::thinned_rows(detail::RowsByClass::of(test.identities), 2000, run.seed);
  const RowMatrix<float> rows = take_rows(test.rows, some);
  const Matcher unguarded(std::get<ChosenModel>(fit.model).with_lengths({}));
  const auto cell = [&](const RowMatrix<float>& changed) {
    const IdentityHalf half{changed, take_entries(test.identities, some), {}};
    const double excess = half.test(unguarded, fit.fpr, run.threads, fit.calibration.value().threshold).second;
    return significant(excess, 2) + (is_flagged(changed, fit) ? " *" : "");
  };
  RandomStream random(run.seed);
  Eigen::RowVectorXf offset(rows.cols());
  for (float& entry : offset) entry = float(random.normal());
  offset *= rows.rowwise().norm().mean() / offset.norm();
  std::vector<std::string> cells{cell(rows.rowwise().normalized())};
  for (const float size : {0.1F, 0.2F, 0.4F}) cells.push_back(cell(rows.rowwise() + size * offset));
  return cells;
}

void run_choose_matcher(Run& run) {
  TextTable table({"set", "target FPR", "fitted on", "chosen", "cosine's TPR", "its TPR",
                   "FPR at its threshold, over the target", "supported"});
  TextTable drifts({"set", "length 1", "offset 0.1", "0.2", "0.4", "false alarms"});
  const int draws = run.size(20, 100);
  int sets = 0;
  int alarms = 0;
  bool harmless = true;
  bool honest = true;
  for (const auto& [name, fpr, halves_fitted] : std::span(kEmbeddingSets).first(run.size(1, 8))) {
    if (run.skipped_without(run.data / name / "embeddings.npy")) continue;
    const auto halves = read_identity_halves(run.data / name, false, name == "omniglot");
    for (int half = 0; half < halves_fitted; ++half) {
      const IdentityHalf& test = halves[1 - half];
      const MatcherFit fit = fit_matcher(halves[half].rows, halves[half].identities,
                                         {.fpr = fpr, .seed = run.seed, .threads = run.threads});
      const CalibratedThreshold saved = fit.calibration.value();
      const double cosine = test.test(Matcher(Cosine{}), fpr, run.threads).first;
      const auto [learned, excess] = test.test(Matcher(fit.model), fpr, run.threads, saved.threshold);
      table.add({std::string(name), significant(fpr), kHalfNames.at(half), fit.name, fixed(cosine, 3),
                 fixed(learned, 3), fixed(excess, 2), saved.supported ? "yes" : "no"});
      harmless = harmless && learned >= cosine - 0.01;
      honest = honest && (!saved.supported || (excess >= 1.0 / 3 && excess <= 2));
      if (half > 0) continue;
      const int found = false_alarms(test, fit, draws);
      std::vector<std::string> cells = drift_cells(test, fit, run);
      cells.emplace(cells.begin(), name);
      cells.push_back(concatenate(found, " of ", draws));
      drifts.add(cells);
      alarms += found;
      sets += draws;
    }
  }
  if (sets == 0) return;
  std::cout << "  Over all pairs of the other identities\n" << table;
  std::cout << "  The FPR over its target on changed rows, with * where they were refused or detected\n" << drifts;
  run.expect(harmless, "no model is more than 0.01 below cosine");
  run.expect(honest, "each threshold that is supported gives from a third of the target FPR to twice it");
  run.expect(alarms <= 0.05 * sets, "at most 5% of the sets of new people raise an alarm");
}

const Experiment choose_matcher_experiment("choose-matcher", "The matcher that is chosen, on eight real sets",
                                           run_choose_matcher);

}  // namespace
}  // namespace pairrank::thesis
