#pragma once
// Runs the gate on subsets of real people, and checks what it says against the others and against larger subsets.

#include <cmath>
#include <vector>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/requirements.hpp>

#include "real_people.hpp"
#include "study.hpp"

namespace pairrank::coverage {

inline constexpr double kGateFpr = 1e-3;

/// The gate on many subsets of one size. Shares are in percent of all the runs.
struct GateRuns {
  int identities = 0;
  std::vector<Evaluation> evaluations{};
  double passed = 0;
  double passed_wrongly = 0;     ///< With a threshold that misses the FPR on the people who were left out.
  double certified_wrongly = 0;  ///< The highest threshold that misses it there, which is the hardest to refuse.
  double shown_tpr = 0;          ///< The least TPR that half the runs pass, so the one that needs so many identities.
};

/// The highest threshold that misses the FPR among the people of `all` for whom `is_new` holds.
inline double highest_miss(const People& all, const std::vector<ScoredPair>& highest_impostors, auto is_new) {
  std::vector<double> rows_of(all.count());
  double rows = 0;
  double pairs = 0;
  for (const int identity : all.identities)
    if (is_new(identity)) pairs += rows++ - rows_of[identity]++;
  double accepted = 0;
  for (const auto [first, second, score] : highest_impostors)
    if (is_new(all.identities[first]) && is_new(all.identities[second]) && ++accepted > kGateFpr * pairs) return score;
  return highest_impostors.back().score;
}

/// At 100 identities and each double of that, up to half the set.
inline std::vector<GateRuns> study_gate(const People& all, int repeats) {
  const auto enough = Index(kGateFpr * std::pow(all.rows.rows(), 2));
  const Evaluation whole =
      evaluate(all.rows, all.identities, Cosine{}, {.fprs = {}, .max_fpr = 0, .worst_pairs = enough, .threads = 1});
  std::vector<GateRuns> sizes;
  for (int identities = 100; 2 * identities <= all.count(); identities *= 2) {
    GateRuns& runs = sizes.emplace_back(identities);
    std::vector<double> shown;
    for (int repeat = 0; repeat < repeats; ++repeat) {
      const std::vector<int> places = shuffled_places(all, identities, repeat);
      const double miss =
          highest_miss(all, whole.highest_impostors, [&](int identity) { return places[identity] >= identities; });
      const People people = draw_subsets(all, identities, repeat).first;
      const Evaluation& found = runs.evaluations.emplace_back(
          evaluate(people.rows, people.identities, Cosine{},
                   {.fprs = {kGateFpr}, .thresholds = {miss}, .max_fpr = kGateFpr, .guard = true, .threads = 1}));
      const Judgement gate = judge(found, {.min_tpr = 0});
      const bool has_passed = gate.verdict == Verdict::met;
      shown.push_back(has_passed ? gate.checks[0].measured.interval->low : 0);
      if (has_passed) runs.passed += 100.0 / repeats;
      if (has_passed && gate.threshold <= miss) runs.passed_wrongly += 100.0 / repeats;
      if (judge(found, {.certify = miss}).verdict == Verdict::met) runs.certified_wrongly += 100.0 / repeats;
    }
    runs.shown_tpr = quantile(shown, 0.5);
  }
  return sizes;
}

/// The median of the identities that the undecided runs of `tested` ask for, over those that `needed` has.
inline double asked_over_needed(const GateRuns& tested, const GateRuns& needed) {
  std::vector<double> asked;
  for (const Evaluation& found : tested.evaluations)
    if (const auto identities = judge(found, {.min_tpr = needed.shown_tpr}).identities_needed)
      asked.push_back(double(*identities));
  return quantile(asked, 0.5) / needed.identities;
}

}  // namespace pairrank::coverage
