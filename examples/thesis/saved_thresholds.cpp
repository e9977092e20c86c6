// Beyond the thesis: whether the threshold that is saved with a model holds on new people, for every method.

#include <array>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/matcher/fit_matcher.hpp>
#include <pairrank/matcher/fit_validated.hpp>

#include "experiment.hpp"
#include "identity_halves.hpp"

namespace pairrank::thesis {
namespace {

constexpr double kStudiedFpr = 1e-3;
constexpr std::array kStudiedBackends{"auto", "cosine", "centring", "whitening", "lda", "plda"};
constexpr std::array<Index, 5> kStudiedPeople{50, 160, 400, 1000, 2000};

/// People differ in 12 directions. The noise is uneven over all of them, some people are noisier, and all is offset.
class SimulatedPeople {
 public:
  SimulatedPeople(Index width, std::uint64_t seed) : random_(seed), mixing_(kTraits + width, width) {
    for (Index row = 0; row < mixing_.rows(); ++row) {
      const double gain =
          row < kTraits ? 0.8 / std::sqrt(kTraits) : (0.3 + random_.uniform()) / std::sqrt(double(width));
      for (Index k = 0; k < width; ++k) mixing_(row, k) = float(gain * random_.normal());
    }
  }

  IdentityHalf draw(Index people, Index rows_each) {
    IdentityHalf drawn;
    RowMatrix<float> causes(people * rows_each, mixing_.rows());
    for (Index row = 0; row < causes.rows(); ++row) {
      if (row % rows_each == 0) noise_ = std::exp(0.15 * random_.normal());
      drawn.identities.push_back(int(row / rows_each));
      for (Index k = 0; k < kTraits; ++k)
        causes(row, k) = row % rows_each == 0 ? float(random_.normal()) : causes(row - 1, k);
      for (Index k = kTraits; k < causes.cols(); ++k) causes(row, k) = float(noise_ * random_.normal());
    }
    drawn.rows = detail::product(causes, mixing_).array() + 1;
    return drawn;
  }

 private:
  static constexpr Index kTraits = 12;
  RandomStream random_;
  RowMatrix<float> mixing_;
  double noise_ = 1;
};

struct ThresholdTally {
  int fits = 0;
  int supported = 0;
  int held = 0;  ///< Of those supported.
  int intervals = 0;
  int covered = 0;

  void add(const std::optional<CalibratedThreshold>& saved, double fpr) {
    ++fits;
    if (!saved) return;
    supported += int(saved->supported);
    held += int(saved->supported && fpr >= kStudiedFpr / 3 && fpr <= 2 * kStudiedFpr);
    intervals += int(saved->fpr_interval.has_value());
    covered += int(saved->fpr_interval && saved->fpr_interval->contains(fpr));
  }

  [[nodiscard]] std::vector<std::string> cells(const std::string& name) const {
    return {name, std::to_string(fits), std::to_string(supported), std::to_string(held),
            concatenate(covered, " of ", intervals)};
  }
};

/// The learners' runs are cut short, which changes their TPR and not how their threshold is set. None may give way to
/// cosine, whose threshold would then be tested in its place.
MatcherFit fit_by_method(const IdentityHalf& data, Index method, std::uint64_t seed, int threads) {
  if (method < std::ssize(kStudiedBackends))
    return fit_matcher(
        data.rows, data.identities,
        {.fpr = kStudiedFpr, .backend = Backend(method), .seed = seed, .threads = threads, .insist = true});
  return fit_validated(
      data.rows, data.identities,
      {.kind = LearnerKind(method - std::ssize(kStudiedBackends)),
       .embedding = {.fpr = kStudiedFpr, .steps = 30, .seed = seed, .threads = threads, .insist = true},
       .ridge = 0.1,
       .trees = 5,
       .max_pairs = 10'000});
}

/// The rows of each person and their width, from a grid. It leaves out what would take minutes, and what would leave a
/// learner too few held-out pairs to show the rate at all.
std::pair<Index, Index> draw_case(Index people, bool is_backend, Index most_numbers, RandomStream& random) {
  constexpr std::array<Index, 3> kRowsEach{2, 5, 20};
  constexpr std::array<Index, 4> kWidths{16, 48, 128, 512};
  for (;;) {
    const Index rows_each = kRowsEach[random.below(std::ssize(kRowsEach))];
    const Index width = kWidths[random.below(std::ssize(kWidths) - Index(!is_backend))];
    if (people * rows_each * width <= most_numbers && (is_backend || people * rows_each >= 300))
      return {rows_each, width};
  }
}

void run_saved_thresholds(Run& run) {
  std::vector<std::string> methods(kStudiedBackends.begin(), kStudiedBackends.end());
  methods.insert(methods.end(), kLearnerNames.begin(), kLearnerNames.end());
  std::vector<ThresholdTally> by_method(methods.size());
  std::array<ThresholdTally, kStudiedPeople.size()> by_people{};
  ThresholdTally all;
  for (Index method = run.size(1, 0); method < run.size<Index>(4, std::ssize(methods)); ++method) {
    const bool is_backend = method < std::ssize(kStudiedBackends);
    const Index trials = run.size(3, is_backend && method > 0 ? 15 : 5);
    for (Index trial = 0; trial < trials; ++trial) {
      RandomStream random(run.seed, method, trial);
      const Index size = trial % std::ssize(kStudiedPeople);
      const Index people = kStudiedPeople[size];
      const auto [rows_each, width] =
          draw_case(people, is_backend, run.size(20'000, is_backend ? 500'000 : 200'000), random);
      SimulatedPeople world(width, random.bits());
      const MatcherFit fit = fit_by_method(world.draw(people, rows_each), method, run.seed, run.threads);
      const double threshold = fit.calibration ? fit.calibration->threshold : HUGE_VAL;
      const double fpr =
          kStudiedFpr * world.draw(1000, 2).test(Matcher(fit.model), kStudiedFpr, run.threads, threshold).second;
      for (ThresholdTally* tally : {&by_method[method], &by_people[size], &all}) tally->add(fit.calibration, fpr);
    }
  }
  TextTable table({"", "fits", "supported", "of those, within a third to twice the target", "intervals that cover"});
  for (std::size_t k = 0; k < methods.size(); ++k) table.add(by_method[k].cells(methods[k]));
  for (std::size_t k = 0; k < by_people.size(); ++k)
    table.add(by_people[k].cells(concatenate(kStudiedPeople[k], " people")));
  table.add(all.cells("all"));
  std::cout << "  Thresholds for an FPR of 1e-3, tested on 1,000 new people\n" << table;
  run.expect(all.supported > 0 && all.held >= 0.95 * all.supported, "95% of the supported thresholds hold");
}

const Experiment saved_thresholds_experiment("saved-thresholds", "Whether a saved threshold holds on new people",
                                             run_saved_thresholds);

}  // namespace
}  // namespace pairrank::thesis
