#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/thinned.hpp>
#include <pairrank/roc/detail/count/highest_pairs.hpp>
#include <pairrank/roc/detail/pass/passes.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>
#include <pairrank/roc/detail/pass/source.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank::detail {

/// The `count` highest scores of a source, or all if it has fewer, highest first.
template <Real Score>
std::vector<ScoredPair> highest_scores(Passes& passes, const Source<Score>& source, Index count,
                                       std::string_view stage = {}) {
  HighestPairs<Score> highest(source, count, -kInfiniteScore<Score>, PairNames::none, passes.threads());
  if (stage.empty()) {
    passes.run_here(stage, source, {&highest});
  } else {
    passes.run(stage, source, {&highest});
  }
  return highest.highest_first();
}

/// Counting goes down to where a pilot puts this many times the FPR that is needed, since the pilot is rough.
inline constexpr double kPilotMargin = 3;

template <Real Score>
struct PilotFloor {
  Score score = -kInfiniteScore<Score>;
  double rate = 1;  ///< The share of the pilot's pairs that reach it.
};

/// A score that about the share `rate` of the pairs reach, or a few more. It scores a thousandth of them, or less.
template <Real Score>
PilotFloor<Score> pilot_floor(Passes& passes, const Source<Score>& source, double rate) {
  constexpr Index kLeastStride = 32;
  constexpr Index kMostRows = 4096;  // of a square with the pilot's pairs
  constexpr Index kSteadyRank = 16;  // a higher score would say little about its own rate
  if (rate >= 0.5) return {};
  const Index stride = std::max(kLeastStride, Index(std::sqrt(double(source.pairs)) / kMostRows));
  const Source<Score> pilot = source.part(one_in_each_stride(*source.set, stride, stride));
  const Index rank = Index(rate * double(pilot.pairs)) + kSteadyRank;
  if (2 * rank > pilot.pairs) return {};
  return {Score(highest_scores(passes, pilot, rank).back().score), double(rank) / double(pilot.pairs)};
}

}  // namespace pairrank::detail
